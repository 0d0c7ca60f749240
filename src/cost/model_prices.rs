//! The rates of one model, and what a call costs at them.

use super::call::{PriceClass, Tokens};
use super::money::Money;
use super::price_file::{Earlier, LongPrompt, Millionths, PriceEntry};
use crate::system::time::Millis;

const US_FACTOR: Millionths = Millionths(1_100_000);
const BATCH_FACTOR: Millionths = Millionths(500_000);
/// The usual cache rates as multiples of the input rate, for a new model whose entry leaves them out.
const CACHE_FACTORS: [Millionths; 3] = [Millionths(1_250_000), Millionths(2_000_000), Millionths(100_000)];

/// Dollars per million tokens, in the order of `Tokens::counts`.
pub(super) type Rates = [Millionths; 5];

#[derive(Clone, Debug)]
pub(crate) struct ModelPrices {
    rates: Rates,
    /// An organisation's multiplier, for each rate. It does not apply to a rate that the user states.
    multipliers: [Millionths; 5],
    pub(super) is_withdrawn: bool,
    pub(super) window: Option<ModelWindow>,
    fast: Option<Millionths>,
    us: Millionths,
    batch: Millionths,
    long_prompt: Option<LongPrompt>,
    /// An organisation's rates for a prompt of over this many tokens.
    long_prompt_rates: Option<(u64, Rates)>,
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

impl ModelPrices {
    fn new(rates: Rates) -> Self {
        Self {
            rates,
            multipliers: [Millionths::ONE; 5],
            is_withdrawn: false,
            window: None,
            fast: None,
            us: US_FACTOR,
            batch: BATCH_FACTOR,
            long_prompt: None,
            long_prompt_rates: None,
            earlier: None,
        }
    }

    pub(super) fn for_new_model(entry: &PriceEntry) -> Option<Self> {
        let (input, output) = (entry.input?, entry.output?);
        let [short, long, read] = CACHE_FACTORS.map(|factor| Millionths(factor.of(input.0.into()) as u64));
        Some(Self::new([input, output, short, long, read]))
    }

    /// An organisation's rates. Claude Code charges them as written, whatever the speed, region or tier.
    pub(super) fn contracted(rates: Rates, long_prompt_rates: Option<(u64, Rates)>) -> Self {
        let one = Millionths::ONE;
        Self { fast: Some(one), us: one, batch: one, long_prompt_rates, ..Self::new(rates) }
    }

    pub(super) fn set_multiplier(&mut self, multiplier: Millionths) {
        self.multipliers = [multiplier; 5];
    }

    pub(super) fn changed_by(self, entry: PriceEntry) -> Self {
        // Rates that a user states hold for all dates.
        let states_rates = entry.rates().iter().any(Option::is_some);
        // A window that the user states replaces both built-in sizes.
        let window = entry.context.map(|largest| ModelWindow { largest: largest.0, usual: None }).or(self.window);
        let usual = entry.compact_window.map(|usual| usual.0);
        Self {
            rates: overlaid(self.rates, entry.rates()),
            multipliers: overlaid(self.multipliers, entry.rates().map(|rate| rate.map(|_| Millionths::ONE))),
            window: window.map(|window| ModelWindow { usual: usual.or(window.usual), ..window }),
            fast: entry.fast.or(self.fast),
            us: entry.us.unwrap_or(self.us),
            long_prompt: entry.long_prompt.or(self.long_prompt),
            long_prompt_rates: self.long_prompt_rates.filter(|_| !states_rates),
            earlier: entry.earlier.or(self.earlier.filter(|_| !states_rates)),
            ..self
        }
    }

    pub(super) fn has_fast_rate(&self) -> bool {
        self.fast.is_some()
    }

    /// The prompt size above which an organisation's rates change.
    pub(super) fn contracted_tier(&self) -> Option<u64> {
        self.long_prompt_rates.map(|(size, _)| size)
    }

    /// What each kind of token cost, in the order of `Tokens::counts`. The prompt is known to be larger than
    /// `prompt_over`.
    pub(super) fn charges(&self, class: PriceClass, prompt_over: u64, tokens: &Tokens, time: Millis) -> [Money; 5] {
        if class.has(PriceClass::FREE) {
            return [Money::ZERO; 5];
        }
        let rates = match (&self.long_prompt_rates, &self.earlier) {
            (Some((size, rates)), _) if prompt_over >= *size => *rates,
            (_, Some(earlier)) if time < earlier.before.0 => overlaid(self.rates, earlier.rates()),
            _ => self.rates,
        };
        let fast = self.fast.filter(|_| class.has(PriceClass::FAST));
        let long = (self.long_prompt.as_ref())
            .filter(|long| fast.is_none() && prompt_over >= long.over && long.before.is_none_or(|day| time < day.0));
        let us = class.has(PriceClass::US).then_some(self.us);
        let batch = class.has(PriceClass::BATCH).then_some(self.batch);
        let counts = tokens.counts();
        std::array::from_fn(|index| {
            let is_output = index == 1;
            let long = long.map(|long| long.output_factor.filter(|_| is_output).unwrap_or(long.factor));
            let multiplier = Some(self.multipliers[index]).filter(|&factor| factor != Millionths::ONE);
            let plain = u128::from(counts[index]) * u128::from(rates[index].0);
            let factors = [long, fast, us, batch, multiplier].into_iter().flatten();
            Money::from_picodollars(factors.fold(plain, |sum, factor| factor.of(sum)))
        })
    }
}

fn overlaid(values: [Millionths; 5], changes: [Option<Millionths>; 5]) -> [Millionths; 5] {
    std::array::from_fn(|index| changes[index].unwrap_or(values[index]))
}
