//! Turns tokens into money.

use std::collections::BTreeMap;

use jiff::Timestamp;
use toml::Spanned;

use super::call::{Call, PROMPT_TIERS, PriceClass, Tokens};
use super::money::Money;
use super::price_file::{Earlier, LongPrompt, Millionths, PriceEntry};
use crate::system::time::Millis;
use crate::text::model_name::short_model_name;
use crate::text::toml_text::{self, TomlError};

const WEB_SEARCH_FEE: Money = Money::from_picodollars(10_000_000_000);
const US_FACTOR: Millionths = Millionths(1_100_000);
const BATCH_FACTOR: Millionths = Millionths(500_000);
/// The usual cache rates as multiples of the input rate, for a new model whose entry leaves them out.
const CACHE_FACTORS: [Millionths; 3] = [Millionths(1_250_000), Millionths(2_000_000), Millionths(100_000)];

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
    models: BTreeMap<String, ModelPrices>,
}

#[derive(Clone, Debug)]
pub(crate) struct ModelPrices {
    rates: [Millionths; 5],
    is_withdrawn: bool,
    window: Option<ModelWindow>,
    fast: Option<Millionths>,
    us: Millionths,
    long_prompt: Option<LongPrompt>,
    earlier: Option<Earlier>,
}

/// The sizes of a model's context window, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelWindow {
    /// The most that the model takes, unless it is asked for with `[1m]`.
    pub largest: u64,
    /// A smaller window that Claude Code uses by default.
    pub usual: Option<u64>,
}

impl Prices {
    /// Anthropic's list prices, as of this release.
    pub fn builtin() -> Self {
        Self::default().with_toml(include_str!("../../assets/prices.toml")).expect("a test reads the built-in prices")
    }

    /// Adds models, or changes the keys given for models that the table has. Each top-level key is a model's id, with
    /// `input`, `output`, `cache_write_5m`, `cache_write_1h` and `cache_read` in dollars per million tokens.
    /// The manual's page on cost lists the other keys.
    pub fn with_toml(mut self, text: &str) -> Result<Self, TomlError> {
        for (id, entry) in toml_text::parse::<BTreeMap<Spanned<String>, PriceEntry>>(text)? {
            self.add(id.get_ref(), entry).map_err(|problem| TomlError::at(text, id.span().start, problem))?;
        }
        Ok(self)
    }

    pub(crate) fn add(&mut self, id: &str, entry: PriceEntry) -> Result<(), &'static str> {
        let name = short_model_name(id);
        let known = self.models.remove(&name).or_else(|| ModelPrices::for_new_model(&entry));
        let known = known.ok_or("this model has no built-in prices, so it needs both `input` and `output`")?;
        self.models.insert(name, known.changed_by(entry));
        Ok(())
    }

    /// Makes a model unpriced. Its window stays known.
    pub fn withdraw(&mut self, id: &str) {
        if let Some(model) = self.models.get_mut(&short_model_name(id)) {
            model.is_withdrawn = true;
        }
    }

    /// What `call` cost at `time`, or `None` if the table does not have its model.
    pub fn price(&self, call: &Call, time: Timestamp) -> Option<Money> {
        let prompt_over = call.tokens.prompt().saturating_sub(1);
        let tokens = self.model(&call.model)?.charges(call.class, prompt_over, &call.tokens, time.as_millisecond());
        Some(tokens.into_iter().sum::<Money>() + search_fees(call.web_searches.into()))
    }

    /// The prompt sizes at which a model's rates change, other than those that a `PriceClass` records.
    pub(crate) fn unusual_tiers(&self) -> Vec<u64> {
        let sizes = self.models.values().filter_map(|model| Some(model.long_prompt.as_ref()?.over));
        sizes.filter(|size| !PROMPT_TIERS.contains(size)).collect()
    }

    pub(crate) fn model(&self, id: &str) -> Option<&ModelPrices> {
        self.models.get(&short_model_name(id)).filter(|model| !model.is_withdrawn)
    }

    /// The name to show for a model. All spellings of a Claude model that the table has get the same name. Any other
    /// model keeps the id that was recorded.
    pub fn display_name(&self, id: &str) -> String {
        let is_claude = id.to_lowercase().contains("claude-") && self.models.contains_key(&short_model_name(id));
        if is_claude { format!("claude-{}", short_model_name(id)) } else { id.to_owned() }
    }

    /// A model's context window, if the table has it.
    pub fn window(&self, id: &str) -> Option<ModelWindow> {
        self.models.get(&short_model_name(id))?.window
    }
}

pub(super) fn search_fees(searches: u64) -> Money {
    WEB_SEARCH_FEE.scaled(searches.into(), 1)
}

impl ModelPrices {
    fn for_new_model(entry: &PriceEntry) -> Option<Self> {
        let (input, output) = (entry.input?, entry.output?);
        let [short, long, read] = CACHE_FACTORS.map(|factor| Millionths(factor.of(input.0.into()) as u64));
        let rates = [input, output, short, long, read];
        Some(Self {
            rates,
            is_withdrawn: false,
            window: None,
            fast: None,
            us: US_FACTOR,
            long_prompt: None,
            earlier: None,
        })
    }

    fn changed_by(self, entry: PriceEntry) -> Self {
        // Rates that a user states hold for all dates.
        let states_rates = entry.rates().iter().any(Option::is_some);
        // A window that the user states replaces both built-in sizes.
        let window = entry.context.map(|largest| ModelWindow { largest: largest.0, usual: None }).or(self.window);
        let usual = entry.compact_window.map(|usual| usual.0);
        Self {
            rates: overlaid(self.rates, entry.rates()),
            is_withdrawn: self.is_withdrawn,
            window: window.map(|window| ModelWindow { usual: usual.or(window.usual), ..window }),
            fast: entry.fast.or(self.fast),
            us: entry.us.unwrap_or(self.us),
            long_prompt: entry.long_prompt.or(self.long_prompt),
            earlier: entry.earlier.or(self.earlier.filter(|_| !states_rates)),
        }
    }

    pub(super) fn has_fast_rate(&self) -> bool {
        self.fast.is_some()
    }

    /// What each kind of token cost, in the order of `Tokens::counts`.
    pub(super) fn charges(&self, class: PriceClass, prompt_over: u64, tokens: &Tokens, time: Millis) -> [Money; 5] {
        if class.has(PriceClass::FREE) {
            return [Money::ZERO; 5];
        }
        let earlier = self.earlier.as_ref().filter(|earlier| time < earlier.before.0);
        let rates = earlier.map_or(self.rates, |earlier| overlaid(self.rates, earlier.rates()));
        let fast = self.fast.filter(|_| class.has(PriceClass::FAST));
        let long = self
            .long_prompt
            .as_ref()
            .filter(|long| fast.is_none() && prompt_over >= long.over && long.before.is_none_or(|day| time < day.0));
        let us = class.has(PriceClass::US).then_some(self.us);
        let batch = class.has(PriceClass::BATCH).then_some(BATCH_FACTOR);
        let counts = tokens.counts();
        std::array::from_fn(|index| {
            let is_output = index == 1;
            let long = long.map(|long| long.output_factor.filter(|_| is_output).unwrap_or(long.factor));
            let plain = u128::from(counts[index]) * u128::from(rates[index].0);
            Money::from_picodollars(
                [long, fast, us, batch].into_iter().flatten().fold(plain, |sum, factor| factor.of(sum)),
            )
        })
    }
}

fn overlaid(rates: [Millionths; 5], changes: [Option<Millionths>; 5]) -> [Millionths; 5] {
    std::array::from_fn(|index| changes[index].unwrap_or(rates[index]))
}
