//! Text and values that stay in their line, and are decoded only if someone asks for them.

use std::borrow::Cow;
use std::fmt;

use crate::text::json::Json;

/// A piece of text from a transcript. It is empty if the line had none.
///
/// Nothing in it is masked. Its `Debug` output gives only the length, since any text can hold a secret.
#[derive(Clone, Default)]
pub struct Text<'a>(TextSource<'a>);

#[derive(Clone)]
enum TextSource<'a> {
    /// A string, or a list of blocks that have a `text`.
    Encoded(Json<'a>),
    Decoded(Cow<'a, str>),
}

impl Default for TextSource<'_> {
    fn default() -> Self {
        Self::Encoded(Json::default())
    }
}

impl<'a> Text<'a> {
    pub(in crate::transcript) fn encoded(value: Json<'a>) -> Self {
        Self(TextSource::Encoded(value))
    }

    pub(in crate::transcript) fn decoded(text: impl Into<Cow<'a, str>>) -> Self {
        Self(TextSource::Decoded(text.into()))
    }

    /// The text. Lone surrogates and bytes that are not UTF-8 become U+FFFD.
    pub fn decode(&self) -> Cow<'_, str> {
        match &self.0 {
            TextSource::Decoded(text) => Cow::Borrowed(text),
            TextSource::Encoded(blocks) if blocks.raw().starts_with(b"[") => {
                let texts: Vec<_> = blocks.items().into_iter().filter_map(|block| block.get("text").text()).collect();
                texts.join("\n").into()
            }
            TextSource::Encoded(string) => string.text().unwrap_or_default(),
        }
    }

    /// The text as an owned string, or `None` if it is empty.
    pub fn non_empty(&self) -> Option<String> {
        Some(self.decode().into_owned()).filter(|text| !text.is_empty())
    }

    /// The bytes with their JSON escapes left in. Ids and names have no escapes, so this is a quick way to compare
    /// them.
    pub fn as_written(&self) -> &[u8] {
        match &self.0 {
            TextSource::Encoded(string) => string.word(),
            TextSource::Decoded(text) => text.as_bytes(),
        }
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Text({} bytes)", self.decode().len())
    }
}

/// A tool's input, or a part of it. Each tool has its own shape, so this is the one thing that stays untyped.
///
/// Looking up a member that does not exist gives an absent value. The `Debug` output gives only the length.
#[derive(Clone, Copy, Default)]
pub struct InputValue<'a>(pub(in crate::transcript) Json<'a>);

impl<'a> InputValue<'a> {
    /// Whether there is a value other than `null`.
    pub fn is_present(self) -> bool {
        self.0.is_present()
    }

    /// The string, unless it is empty or the value is something else.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.0.text()
    }

    /// A member of an object.
    pub fn get(self, key: &str) -> Self {
        Self(self.0.get(key))
    }

    /// The members of an object, in order.
    pub fn members(self) -> Vec<(Cow<'a, str>, Self)> {
        self.0.members().into_iter().map(|(key, value)| (key, Self(value))).collect()
    }

    /// The items of a list.
    pub fn items(self) -> Vec<Self> {
        self.0.items().into_iter().map(Self).collect()
    }

    pub(crate) fn as_written(self) -> &'a [u8] {
        self.0.raw()
    }

    /// The value as JSON, for decoding into a type of your own.
    pub fn to_json(self) -> String {
        crate::text::repair_json(self.0.raw())
    }
}

impl fmt::Debug for InputValue<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "InputValue({} bytes)", self.0.raw().len())
    }
}
