//! The price table, and how a model's id finds its prices in it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use toml::Spanned;

use super::call::{Call, PROMPT_TIERS};
use super::contracted::ContractedRates;
use super::model_prices::{ModelPrices, ModelWindow};
use super::money::Money;
use super::price_file::{Millionths, PriceEntry};
use crate::text::model_name::{claude_model_name, is_official_spelling, without_window_suffix};
use crate::text::toml_text::{self, TomlError};

const WEB_SEARCH_FEE: Money = Money::from_picodollars(10_000_000_000);

/// A price table. The default is empty.
///
/// ```
/// use cch_top::cost::{Call, Prices, Tokens};
///
/// let prices = Prices::builtin().with_toml("my-model = { input = 1, output = 4 }")?;
/// let call = Call::new("my-model", Tokens::new(1_000_000, 500_000));
/// assert_eq!(prices.price(&call, jiff::Timestamp::now()).unwrap().to_string(), "$3.00");
/// # Ok::<(), cch_top::cost::TomlError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Prices {
    models: BTreeMap<PriceKey, ModelPrices>,
    /// An organisation's multiplier. The models hold it already, so it is kept here for the search fee.
    multiplier: Option<Millionths>,
}

/// Which ids an entry of the table applies to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PriceKey {
    /// Every spelling of the Claude model with this short name.
    ClaudeModel(String),
    /// This id alone, in lower case.
    Exact(String),
}

impl PriceKey {
    fn exact(id: &str) -> Self {
        Self::Exact(id.trim().to_lowercase())
    }
}

impl Prices {
    /// Anthropic's list prices, as of this release.
    pub fn builtin() -> Self {
        Self::default().with_toml(include_str!("../../assets/prices.toml")).expect("a test reads the built-in prices")
    }

    /// Adds models, or changes the keys given for models that the table has. Each top-level key is a model's id, with
    /// `input`, `output`, `cache_write_5m`, `cache_write_1h` and `cache_read` in dollars per million tokens.
    /// The manual's page on configuration lists the other keys.
    ///
    /// A Claude model's plain name, such as `claude-opus-4-6`, covers all its spellings. Any other id covers itself.
    pub fn with_toml(mut self, text: &str) -> Result<Self, TomlError> {
        let mut entries = Vec::from_iter(toml_text::parse::<BTreeMap<Spanned<String>, PriceEntry>>(text)?);
        entries.sort_by_key(|(id, _)| !self.covers_all_spellings(id.get_ref()));
        for (id, entry) in entries {
            self.add(id.get_ref(), entry).map_err(|problem| TomlError::at(text, id.span().start, problem))?;
        }
        Ok(self)
    }

    /// Applies the value of `modelPricing` from Claude Code's managed settings. Returns a message for each invalid
    /// part, which is skipped as in Claude Code.
    pub fn apply_model_pricing(&mut self, setting: &serde_json::Value) -> Vec<String> {
        let contract = ContractedRates::read(setting);
        for (id, mut prices) in contract.rows {
            let name = claude_model_name(id).filter(|_| is_official_spelling(id));
            prices.window = self.window(id);
            // Two spellings of one model may have different rates. Each then keeps its own.
            self.models.insert(PriceKey::exact(id), prices.clone());
            if let Some(name) = name {
                self.models.insert(PriceKey::ClaudeModel(name), prices);
            }
        }
        if let Some(multiplier) = contract.multiplier {
            self.multiplier = Some(multiplier);
            for model in self.models.values_mut() {
                model.set_multiplier(multiplier);
            }
        }
        contract.problems
    }

    /// Add the entries for which this holds first, since an entry for one spelling starts from its model's prices.
    pub(crate) fn covers_all_spellings(&self, id: &str) -> bool {
        matches!(self.key_for_entry(id), PriceKey::ClaudeModel(_))
    }

    fn key_for_entry(&self, id: &str) -> PriceKey {
        let plain = id.trim().to_lowercase().replace('.', "-");
        let key = PriceKey::ClaudeModel(plain.strip_prefix("claude-").unwrap_or(&plain).to_owned());
        let is_plain_name = claude_model_name(&plain).is_some_and(|name| plain == format!("claude-{name}"));
        if is_plain_name || self.models.contains_key(&key) { key } else { PriceKey::exact(id) }
    }

    pub(crate) fn add(&mut self, id: &str, entry: PriceEntry) -> Result<(), &'static str> {
        let key = self.key_for_entry(id);
        let known = self.models.get(&key).or(self.entry_for(id)).cloned().or(ModelPrices::for_new_model(&entry));
        let known = known.ok_or("this model has no built-in prices, so it needs both `input` and `output`")?;
        self.replace(id, key, known.changed_by(entry));
        Ok(())
    }

    /// Makes a model unpriced. Its window stays known.
    pub fn withdraw(&mut self, id: &str) {
        let key = self.key_for_entry(id);
        // An entry is made even for an unknown model, so that the requested model's price does not stand in for it.
        let known = self.models.get(&key).or(self.entry_for(id)).cloned();
        let mut model = known.unwrap_or(ModelPrices::contracted([Millionths(0); 5], None));
        model.is_withdrawn = true;
        self.replace(id, key, model);
    }

    fn replace(&mut self, id: &str, key: PriceKey, model: ModelPrices) {
        // An organisation's row for the same id would otherwise win, as the exact match.
        self.models.remove(&PriceKey::exact(id));
        self.models.insert(key, model);
    }

    /// What `call` cost at `time`, or `None` if the table does not have its model.
    pub fn price(&self, call: &Call, time: Timestamp) -> Option<Money> {
        let model = self.model(&call.model, call.requested_model.as_deref())?;
        let prompt_over = call.tokens.prompt().saturating_sub(1);
        let charges = model.charges(call.class, prompt_over, &call.tokens, time.as_millisecond());
        Some(charges.into_iter().sum::<Money>() + self.search_fees(call.web_searches.into()))
    }

    pub(super) fn search_fees(&self, searches: u64) -> Money {
        let fees = WEB_SEARCH_FEE.scaled(searches.into(), 1);
        self.multiplier.map_or(fees, |multiplier| Money::from_picodollars(multiplier.of(fees.picodollars())))
    }

    /// The prompt sizes at which a model's rates change, other than those that a `PriceClass` records.
    pub(crate) fn unusual_tiers(&self) -> Vec<u64> {
        let sizes = self.models.values().filter_map(ModelPrices::contracted_tier);
        sizes.filter(|size| !PROMPT_TIERS.contains(size)).collect()
    }

    /// The prices of the model that answered. If there are none, those of the requested model apply, as they do in
    /// Claude Code.
    pub(crate) fn model(&self, answered: &str, requested: Option<&str>) -> Option<&ModelPrices> {
        // A regional id or a gateway's alias is often in the request alone. Its price holds unless the answer shows
        // that another model took over.
        let is_same_model = |requested: &&str| {
            claude_model_name(answered)
                .is_some_and(|answered| claude_model_name(requested).is_none_or(|requested| requested == answered))
        };
        let found = (requested.filter(is_same_model).and_then(|requested| self.exact_entry(requested)))
            .or_else(|| self.entry_for(answered))
            .or_else(|| self.entry_for(requested?));
        found.filter(|model| !model.is_withdrawn)
    }

    fn exact_entry(&self, id: &str) -> Option<&ModelPrices> {
        [id, without_window_suffix(id)].into_iter().find_map(|id| self.models.get(&PriceKey::exact(id)))
    }

    fn entry_for(&self, id: &str) -> Option<&ModelPrices> {
        self.exact_entry(id).or_else(|| self.models.get(&PriceKey::ClaudeModel(claude_model_name(id)?)))
    }

    /// The name to show for a model. All spellings of a Claude model that the table has get the same name. Any other
    /// model keeps the id that was recorded.
    pub fn display_name(&self, id: &str) -> String {
        let name = claude_model_name(id).filter(|name| self.models.contains_key(&PriceKey::ClaudeModel(name.clone())));
        name.map_or_else(|| id.to_owned(), |name| format!("claude-{name}"))
    }

    /// A model's context window, if the table has it.
    pub fn window(&self, id: &str) -> Option<ModelWindow> {
        self.entry_for(id)?.window
    }
}
