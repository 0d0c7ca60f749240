//! The masking of secrets that only the program needs.

use std::borrow::Cow;

use crate::text::secret::KnownSecrets;
use crate::text::secret::code::is_literal;
use crate::text::secret::name::SecretName;

/// Masking a text that was cut can reveal more to mask, but the result stops changing within a few rounds.
const MAX_MASKING_ROUNDS: usize = 8;

impl KnownSecrets {
    pub(crate) fn is_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// Masks a text repeatedly, until masking it again would change nothing.
    pub(crate) fn mask_for_storage(&self, text: &mut String) {
        for _ in 0..MAX_MASKING_ROUNDS {
            match self.mask(text) {
                Cow::Owned(masked) if masked != *text => *text = masked,
                _ => return,
            }
        }
    }
}

/// Whether a field's name marks it as a secret, and its value is a literal, not a reference or a placeholder.
pub(crate) fn is_secret_field(name: &str, value: &str) -> bool {
    SecretName::of(name).is_some_and(SecretName::implies_secret) && is_literal(value)
}
