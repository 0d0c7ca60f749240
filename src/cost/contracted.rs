//! An organisation's own rates, as `modelPricing` in Claude Code's managed settings states them.

use serde_json::Value;

use super::model_prices::{ModelPrices, Rates};
use super::price_file::Millionths;

const HIGHEST_RATE: f64 = 10_000.0;
const HIGHEST_MULTIPLIER: f64 = 10.0;

/// The valid parts of a `modelPricing` value. Claude Code skips an invalid row or multiplier, and applies the rest.
#[derive(Default)]
pub(super) struct ContractedRates<'a> {
    pub multiplier: Option<Millionths>,
    /// Each model's id as it was written, with its rates.
    pub rows: Vec<(&'a str, ModelPrices)>,
    /// What was skipped, and why.
    pub problems: Vec<String>,
}

impl<'a> ContractedRates<'a> {
    pub fn read(setting: &'a Value) -> Self {
        let mut contract = Self::default();
        if !setting.is_object() {
            contract.problems.push("`modelPricing` is not an object, so it is skipped".to_owned());
        }
        if let Some(multiplier) = setting.get("multiplier") {
            let valid = multiplier.as_f64().filter(|&factor| factor > 0.0 && factor <= HIGHEST_MULTIPLIER);
            contract.multiplier = valid.map(Millionths::from_number);
            let problem = "`modelPricing.multiplier` is not a number above 0 and up to 10, so it is skipped";
            contract.problems.extend(valid.is_none().then(|| problem.to_owned()));
        }
        let overrides = setting.get("overrides");
        if overrides.is_some_and(|overrides| !overrides.is_object()) {
            contract.problems.push("`modelPricing.overrides` is not an object, so it is skipped".to_owned());
        }
        for (id, row) in overrides.and_then(Value::as_object).into_iter().flatten() {
            match read_row(row) {
                Ok(prices) => contract.rows.push((id, prices)),
                Err(problem) => contract.problems.push(format!("`modelPricing` for `{id}` is skipped: {problem}")),
            }
        }
        contract
    }
}

fn read_row(row: &Value) -> Result<ModelPrices, String> {
    let read_long_prompt = |long: &Value| {
        let size = long["abovePromptTokens"].as_u64().filter(|&size| size > 0);
        let size = size.ok_or("`longPrompt` needs `abovePromptTokens`, a whole number above 0")?;
        Ok::<_, String>((size, read_rates(long).map_err(|problem| format!("in `longPrompt`, {problem}"))?))
    };
    Ok(ModelPrices::contracted(read_rates(row)?, row.get("longPrompt").map(read_long_prompt).transpose()?))
}

fn read_rates(row: &Value) -> Result<Rates, String> {
    let rate = |key: &str| {
        // The older `cacheWrite` stands for whichever of the two lifetimes has no rate.
        let value = row.get(key).or(row.get("cacheWrite").filter(|_| key.starts_with("cacheWrite")));
        let number = value.and_then(Value::as_f64).filter(|number| (0.0..=HIGHEST_RATE).contains(number));
        number.map(Millionths::from_number).ok_or_else(|| format!("`{key}` must be a number from 0 to {HIGHEST_RATE}"))
    };
    Ok([rate("input")?, rate("output")?, rate("cacheWrite5m")?, rate("cacheWrite1h")?, rate("cacheRead")?])
}
