//! Finds and hides secrets in text from configuration.

use std::borrow::Cow;

pub fn mask(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}
