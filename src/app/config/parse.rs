//! Turns the text of `config.toml` into a [`Config`], with a warning for each mistake.

use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use foldhash::HashSet;
use toml::Value;

use super::assignments::{Assignment, assignments};
use super::mistake::{ConfigMistake, IGNORED};
use super::prices::UserPrices;
use super::values::{Budget, Config};
use crate::lint;

/// Reading stops after this many mistakes, since the file is then probably not a config file at all.
pub(super) const MAX_MISTAKES: usize = 50;
#[rustfmt::skip]
const KEYS: [&str; 9] = [
    "screen.ascii", "screen.mouse", "alerts.on", "alerts.by", "alerts.daily_budget", "alerts.monthly_budget",
    "alerts.limit_percent", "lint.profile", "lint.ignore",
];

impl Config {
    /// Applies the text of a config file. A mistake affects only its own key. `file` is named in the warnings.
    pub(super) fn apply(&mut self, source: &str, file: &Path) {
        let mut user_prices = UserPrices::default();
        let mut mistakes = Vec::new();
        let mut seen = HashSet::default();
        for assignment in assignments(source) {
            let key = assignment.path.join(".");
            if mistakes.len() >= MAX_MISTAKES {
                let problem = "there are too many mistakes before it".to_owned();
                mistakes.push(ConfigMistake { line: assignment.line, key, problem, effect: "The rest is not read" });
                break;
            }
            let table = assignment.path.first().map_or("", String::as_str);
            let is_price = assignment.path.len() > 1 && strsim::osa_distance(&table.to_lowercase(), "prices") <= 2;
            let outcome = match table {
                _ if !seen.insert(key.clone()) => Err("it is set twice".to_owned()),
                "prices" if is_price => user_prices.add(&assignment),
                _ if is_price => Err("there is no such table: did you mean `prices`?".to_owned()),
                _ => self.set(&key, &assignment),
            };
            if let Err(problem) = outcome {
                let effect = if is_price { user_prices.reject(&assignment.path) } else { IGNORED };
                mistakes.push(ConfigMistake { line: assignment.line, key, problem, effect });
            }
        }
        user_prices.apply(Arc::make_mut(&mut self.prices), &mut mistakes);
        mistakes.sort_by_key(|mistake| mistake.line);
        self.warnings.extend(mistakes.iter().take(MAX_MISTAKES + 1).map(|mistake| mistake.warning(file)));
    }

    fn set(&mut self, key: &str, assignment: &Assignment) -> Result<(), String> {
        let value = assignment.value.as_ref();
        let switch = || value.and_then(Value::as_bool).ok_or("expected true or false");
        let number = value.and_then(|value| value.as_float().or(value.as_integer().map(|whole| whole as f64)));
        let budget = || Budget::try_from(number.unwrap_or(f64::NAN));
        match key {
            "screen.ascii" => self.screen.ascii = switch()?,
            "screen.mouse" => self.screen.mouse = switch()?,
            "alerts.daily_budget" => self.alerts.daily_budget = Some(budget()?),
            "alerts.monthly_budget" => self.alerts.monthly_budget = Some(budget()?),
            "alerts.limit_percent" => {
                let percent = number.filter(|percent| (1.0..=100.0).contains(percent));
                self.alerts.limit_percent = percent.ok_or("expected a number from 1 to 100")?;
            }
            "alerts.on" => return set_choices(&mut self.alerts.on, value),
            "alerts.by" => return set_choices(&mut self.alerts.by, value),
            "lint.profile" => {
                let name = value.and_then(Value::as_str).ok_or(r#"expected "default", "observability" or "policy""#)?;
                let profile = name.parse().map_err(|error: lint::UnknownName| error.to_string())?;
                self.lint = self.lint.clone().with_profile(profile);
            }
            "lint.ignore" => {
                let names = names_in(value).ok_or(r#"expected a list of rules, such as ["CCH004", "no-matcher"]"#)?;
                let rules = names.into_iter().map(lint::rule);
                self.lint = rules.clone().flatten().fold(self.lint.clone(), lint::Options::ignoring);
                return combine_problems(rules.filter_map(Result::err).map(|error| error.to_string()));
            }
            "screen" | "alerts" | "lint" | "prices" => return Err(format!("expected a header, written as [{key}]")),
            _ => {
                let is_near =
                    |known: &&str| strsim::osa_distance(known, key) <= 2 || known.ends_with(&format!(".{key}"));
                let hint = KEYS.into_iter().find(is_near).map(|known| format!(": did you mean `{known}`?"));
                return Err(format!("there is no such key{}", hint.unwrap_or_default()));
            }
        }
        Ok(())
    }
}

/// A list of names. One name may stand without brackets.
fn names_in(value: Option<&Value>) -> Option<Vec<&str>> {
    match value? {
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        single => Some(vec![single.as_str()?]),
    }
}

/// Keeps the valid names, and returns an error about the others.
fn set_choices<T: ValueEnum>(choices: &mut Vec<T>, value: Option<&Value>) -> Result<(), String> {
    let possible = T::value_variants().iter().filter_map(T::to_possible_value);
    let possible = possible.map(|choice| choice.get_name().to_owned()).collect::<Vec<_>>().join(", ");
    let names = names_in(value).ok_or_else(|| format!("expected a list of names in quotes, out of {possible}"))?;
    let known: Vec<T> = names.iter().filter_map(|name| T::from_str(name, true).ok()).collect();
    if !known.is_empty() || names.is_empty() {
        *choices = known;
    }
    let unknown = names.iter().filter(|name| T::from_str(name, true).is_err());
    combine_problems(unknown.map(|name| format!("`{name}` is not one of {possible}")))
}

fn combine_problems(problems: impl Iterator<Item = String>) -> Result<(), String> {
    let problems: Vec<_> = problems.collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
}
