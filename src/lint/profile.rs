//! The profiles, which make some rules stricter or quieter.

use std::str::FromStr;

use crate::text;

/// What the hooks are for, which decides how strict some rules are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Any use.
    #[default]
    Default,
    /// Hooks that log or measure, for which seeing every call is the point.
    Observability,
    /// Hooks that enforce rules, which should say exactly what they cover.
    Policy,
}

/// A name that is neither a profile's nor a rule's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnknownName {
    /// No profile has this name.
    #[error("`{0}` is not a profile: use default, observability or policy")]
    Profile(String),
    /// No rule has this code or name.
    #[error("`{0}` is not the code or name of a rule: `cch-top explain` lists them")]
    Rule(String),
}

impl Profile {
    /// Its name, as `--profile` takes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Observability => "observability",
            Self::Policy => "policy",
        }
    }
}

impl FromStr for Profile {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let named = [Self::Default, Self::Observability, Self::Policy].into_iter().find(|known| known.as_str() == name);
        named.ok_or_else(|| UnknownName::Profile(text::excerpt(name, 40)))
    }
}
