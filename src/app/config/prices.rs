//! The `[prices]` of `config.toml`. A model with a faulty price is unpriced, since its list price would be wrong too.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Table, Value};

use super::assignments::Assignment;
use super::mistake::{ConfigMistake, IGNORED};
use crate::cost::Prices;
use crate::cost::price_file::PriceEntry;

/// The keys of a `PriceEntry`.
#[rustfmt::skip]
const PRICE_KEYS: [&str; 11] = [
    "input", "output", "cache_write_5m", "cache_write_1h", "cache_read", "context", "compact_window", "fast", "us",
    "long_prompt", "earlier",
];

#[derive(Default)]
pub(super) struct UserPrices {
    models: IndexMap<String, UserModel>,
}

#[derive(Default)]
struct UserModel {
    /// The model's values by key, each with its line number.
    values: IndexMap<String, (usize, Value)>,
    is_faulty: bool,
}

impl UserPrices {
    /// Takes an assignment whose path starts with the table's name. The error says what is wrong with it.
    pub fn add(&mut self, assignment: &Assignment) -> Result<(), String> {
        let (model, keys) = model_and_keys(&assignment.path);
        let values = &mut self.models.entry(model).or_default().values;
        let Some(value) = assignment.value.clone() else {
            return Err(match keys {
                [] => r#"expected a header such as [prices."my-model"], or a table such as { input = 3, output = 15 }"#,
                _ => "this is not valid TOML: write a price as a plain number, such as `input = 3.75`",
            }
            .to_owned());
        };
        match keys {
            [key] => drop(values.insert(key.clone(), (assignment.line, value))),
            [key, inner] => match values.entry(key.clone()).or_insert((assignment.line, Table::new().into())) {
                (_, Value::Table(table)) => drop(table.insert(inner.clone(), value)),
                _ => return Err("it is set twice".to_owned()),
            },
            _ => return Err("expected a table of prices, such as { input = 3, output = 15 }".to_owned()),
        }
        Ok(())
    }

    /// Records a mistake at this path, and returns its effect for the warning.
    pub fn reject(&mut self, path: &[String]) -> &'static str {
        let (model, keys) = model_and_keys(path);
        self.models.entry(model).or_default().reject(keys.first().map_or("", String::as_str))
    }

    pub fn apply(self, prices: &mut Prices, mistakes: &mut Vec<ConfigMistake>) {
        let mut models = Vec::from_iter(self.models);
        models.sort_by_key(|(id, _)| !prices.covers_all_spellings(id));
        for (id, mut model) in models {
            let first_line = model.values.first().map_or(0, |(_, (line, _))| *line);
            let mut valid = Table::new();
            for (key, (line, value)) in std::mem::take(&mut model.values) {
                let alone = Table::from_iter([(key.clone(), value)]);
                match PriceEntry::deserialize(alone.clone()) {
                    Ok(_) => valid.extend(alone),
                    Err(error) => mistakes.push(ConfigMistake {
                        line,
                        key: format!("prices.{id}.{key}"),
                        problem: error.message().replace("unknown field", "there is no key").replace("field", "key"),
                        effect: model.reject(&key),
                    }),
                }
            }
            let is_empty = valid.is_empty();
            let added = prices.add(&id, PriceEntry::deserialize(valid).unwrap_or_default());
            match added {
                _ if model.is_faulty => prices.withdraw(&id),
                Err(problem) if !is_empty => mistakes.push(ConfigMistake {
                    line: first_line,
                    key: format!("prices.{id}"),
                    problem: problem.to_owned(),
                    effect: UNPRICED,
                }),
                _ => {}
            }
        }
    }
}

const UNPRICED: &str = "The model is left unpriced";

impl UserModel {
    fn reject(&mut self, key: &str) -> &'static str {
        let is_price = !["context", "compact_window"].contains(&key);
        self.is_faulty |= is_price;
        if is_price { UNPRICED } else { IGNORED }
    }
}

/// Splits a path into a model's name and the keys below it. TOML splits an unquoted `gpt-4.1` at its dot, so all the
/// parts before a price key are joined to make the name.
fn model_and_keys(path: &[String]) -> (String, &[String]) {
    let below = path.get(1..).unwrap_or_default();
    let known = below.iter().skip(1).position(|name| PRICE_KEYS.contains(&name.as_str())).map(|index| index + 1);
    let (model, keys) = below.split_at(known.unwrap_or(below.len().saturating_sub(1).max(1)).min(below.len()));
    (model.join("."), keys)
}
