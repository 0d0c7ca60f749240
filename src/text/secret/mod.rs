//! Finds and hides literal secrets. References such as `$TOKEN` are not secrets, and stay.
//!
//! `scan` goes through a text word by word. It asks `name` whether a word introduces a secret, and one module for each
//! syntax (`assignment`, `flag`, `markup`, `prose`, `url`) where the value is. `token` recognises secrets that need no
//! name. `shape`, `code` and `words` judge what a value looks like. Separately, `configured` collects the secret values
//! of the configuration, and `known` finds those in any text.
//!
//! After making masking hide more, raise `MASKING_VERSION` in the store, so that stored text is masked again.

mod assignment;
pub mod code;
mod configured;
mod detect;
mod flag;
mod known;
pub mod literals;
mod markup;
mod masking;
pub mod name;
mod prose;
mod scan;
mod shape;
mod span;
#[cfg(test)]
mod tests;
mod token;
mod url;
mod value;
mod words;

pub use configured::SecretValues;
pub use detect::*;
pub use known::KnownSecrets;
pub use masking::*;
pub use span::MASK;
