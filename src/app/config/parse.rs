//! `config.toml`: the user's own settings for cch-top.

mod assignments;
mod file;
mod prices;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use assignments::{Assignment, assignments};
use clap::ValueEnum;
pub(crate) use file::{ConfigFile, Flags};
use foldhash::HashSet;
use prices::OwnPrices;
use toml::Value;

use crate::cost::{Money, Prices};
use crate::{lint, text};

/// A file with more is something other than a config file.
const MOST_MISTAKES: usize = 50;
const IGNORED: &str = "It is ignored";
#[rustfmt::skip]
const KEYS: [&str; 8] = [
    "screen.ascii", "screen.mouse", "alerts.on", "alerts.by", "alerts.daily_budget", "alerts.monthly_budget",
    "lint.profile", "lint.ignore",
];

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub prices: Arc<Prices>,
    pub lint: lint::Options,
    pub screen: Screen,
    pub alerts: Alerts,
    /// The mistakes in the file.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Screen {
    pub ascii: bool,
    pub mouse: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Alerts {
    pub on: Vec<Occasion>,
    pub by: Vec<Signal>,
    pub daily_budget: Option<Budget>,
    pub monthly_budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Occasion {
    /// A session needs you
    Waiting,
    /// A session has finished its turn
    Finished,
    /// A hook starts failing
    Hook,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Signal {
    Bell,
    Notification,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget(pub Money);

impl TryFrom<f64> for Budget {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_amount = dollars > 0.0 && dollars.is_finite();
        is_amount.then(|| Self(Money::from_dollars(dollars))).ok_or("expected a number of dollars above 0")
    }
}

impl Default for Alerts {
    fn default() -> Self {
        Self { on: Vec::new(), by: vec![Signal::Bell], daily_budget: None, monthly_budget: None }
    }
}

struct Mistake {
    line: usize,
    key: String,
    problem: String,
    /// What follows from it, as a sentence without its full stop.
    effect: &'static str,
}

impl Config {
    /// A mistake affects only its own key. `file` is named in the warnings.
    fn parse(source: &str, file: &Path) -> Self {
        let mut config = Self::default();
        let mut own_prices = OwnPrices::default();
        let mut mistakes = Vec::new();
        let mut seen = HashSet::default();
        for assignment in assignments(source) {
            let key = assignment.path.join(".");
            if mistakes.len() >= MOST_MISTAKES {
                let problem = "there are too many mistakes before it".to_owned();
                mistakes.push(Mistake { line: assignment.line, key, problem, effect: "The rest is not read" });
                break;
            }
            let table = assignment.path.first().map_or("", String::as_str);
            let is_price = assignment.path.len() > 1 && strsim::osa_distance(&table.to_lowercase(), "prices") <= 2;
            let outcome = match table {
                _ if !seen.insert(key.clone()) => Err("it is set twice".to_owned()),
                "prices" if is_price => own_prices.add(&assignment),
                _ if is_price => Err("there is no such table: did you mean `prices`?".to_owned()),
                _ => config.set(&key, &assignment),
            };
            if let Err(problem) = outcome {
                let effect = if is_price { own_prices.reject(&assignment.path) } else { IGNORED };
                mistakes.push(Mistake { line: assignment.line, key, problem, effect });
            }
        }
        own_prices.apply(Arc::make_mut(&mut config.prices), &mut mistakes);
        mistakes.sort_by_key(|mistake| mistake.line);
        for Mistake { line, key, problem, effect } in mistakes.into_iter().take(MOST_MISTAKES + 1) {
            let (key, problem) = (text::excerpt(&key, 100), text::excerpt(&problem, 300));
            let stop = if problem.ends_with('?') { "" } else { "." };
            config.warnings.push(format!("{}: line {line}: `{key}`: {problem}{stop} {effect}", file.display()));
        }
        config
    }

    fn set(&mut self, key: &str, assignment: &Assignment) -> Result<(), String> {
        let value = assignment.value.as_ref();
        let switch = || value.and_then(Value::as_bool).ok_or("expected true or false");
        let budget = || {
            let dollars = value.and_then(|value| value.as_float().or(value.as_integer().map(|whole| whole as f64)));
            Budget::try_from(dollars.unwrap_or(f64::NAN))
        };
        match key {
            "screen.ascii" => self.screen.ascii = switch()?,
            "screen.mouse" => self.screen.mouse = switch()?,
            "alerts.daily_budget" => self.alerts.daily_budget = Some(budget()?),
            "alerts.monthly_budget" => self.alerts.monthly_budget = Some(budget()?),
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
                return joined(rules.filter_map(Result::err).map(|error| error.to_string()));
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

/// Keeps the names that are right, and reports the others.
fn set_choices<T: ValueEnum>(choices: &mut Vec<T>, value: Option<&Value>) -> Result<(), String> {
    let possible = T::value_variants().iter().filter_map(T::to_possible_value);
    let possible = possible.map(|choice| choice.get_name().to_owned()).collect::<Vec<_>>().join(", ");
    let names = names_in(value).ok_or_else(|| format!("expected a list of names in quotes, out of {possible}"))?;
    let known: Vec<T> = names.iter().filter_map(|name| T::from_str(name, true).ok()).collect();
    if !known.is_empty() || names.is_empty() {
        *choices = known;
    }
    let unknown = names.iter().filter(|name| T::from_str(name, true).is_err());
    joined(unknown.map(|name| format!("`{name}` is not one of {possible}")))
}

fn joined(problems: impl Iterator<Item = String>) -> Result<(), String> {
    let problems: Vec<_> = problems.collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            prices: Arc::new(Prices::builtin()),
            lint: lint::Options::default(),
            screen: Screen::default(),
            alerts: Alerts::default(),
            warnings: Vec::new(),
        }
    }
}
