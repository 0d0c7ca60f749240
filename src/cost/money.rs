//! Exact amounts of money.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

const PICO_PER_MICRO: u128 = 1_000_000;

/// US dollars, as a whole number of picodollars (10⁻¹²). Every list price per token is a whole number of picodollars,
/// so sums are exact.
///
/// It displays as `$1.23`, or with the precision that you ask for, up to six places.
/// It serialises as a number of dollars, rounded to six places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(u128);

impl Money {
    /// Zero dollars.
    pub const ZERO: Self = Self(0);

    /// An exact amount.
    pub const fn from_picodollars(picodollars: u128) -> Self {
        Self(picodollars)
    }

    /// The exact amount.
    pub const fn picodollars(self) -> u128 {
        self.0
    }

    /// Dollars, rounded to six places.
    pub fn dollars(self) -> f64 {
        self.in_units_of(PICO_PER_MICRO) as f64 / 1e6
    }

    /// Converts a floating-point number of dollars to the nearest amount. A negative number gives zero.
    pub fn from_dollars(dollars: f64) -> Self {
        Self((dollars * 1e12).round() as u128)
    }

    pub(crate) fn scaled(self, numerator: u128, denominator: u128) -> Self {
        Self(self.0.saturating_mul(numerator) / denominator.max(1))
    }

    /// The difference, or zero if `other` is larger.
    #[must_use]
    pub fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    fn in_units_of(self, unit: u128) -> u128 {
        self.0.saturating_add(unit / 2) / unit
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let places = formatter.precision().unwrap_or(2).min(6);
        let per_dollar = 10u128.pow(places as u32);
        let units = self.in_units_of(PICO_PER_MICRO * 1_000_000 / per_dollar);
        let fraction = if places == 0 { String::new() } else { format!(".{:0places$}", units % per_dollar) };
        formatter.pad_integral(true, "", &format!("${}{fraction}", units / per_dollar))
    }
}

impl serde::Serialize for Money {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.dollars())
    }
}
