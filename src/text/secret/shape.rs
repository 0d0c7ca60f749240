//! What the values of secrets look like.

use super::code;
use super::name::NameKind;
use super::span::Confidence;
use super::words::{is_digits, is_english, is_letters, is_word, is_word_with_number, parts};

/// Words that dummy values for tests are made of.
#[rustfmt::skip]
const DUMMY_WORDS: &[&str] = &[
    "example", "dummy", "fake", "test", "testing", "dev", "ci", "key", "secret", "token", "unset", "missing", "default",
];
const PLACEHOLDERS: &[&str] = &["your", "xxxx", "changeme", "placeholder", "redacted", "replace", "...", "…"];

/// Whether it is a word that opens the value of an `Authorization` header.
pub fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "bot", "apikey", "digest"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

/// Whether it mixes letters and digits, which words of prose do not.
pub fn looks_generated(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 6 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) && !value.contains(' ')
}

/// Whether it is opaque enough to be a secret even with no name beside it.
pub fn is_long_and_random(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'='))
        && value.split(['-', '_', '=']).any(|part| part.len() >= 24 && looks_generated(part))
        && !value.starts_with('-')
}

/// A UUID, or a long run of letters and digits.
pub fn is_opaque(value: &str) -> bool {
    let is_uuid = || value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    value.len() >= 16 && (value.split(['-', '_']).any(|part| part.len() >= 16 && looks_generated(part)) || is_uuid())
}

/// Like [`is_long_and_random`], but the value must also have more capitals than a name in code has. That excludes
/// hashes, which have no capitals. The API's ids are excluded too.
pub fn is_random(value: &str) -> bool {
    is_long_and_random(value)
        && value.bytes().filter(u8::is_ascii_uppercase).count() * 5 >= value.len()
        && !["toolu_", "msg_", "req_"].iter().any(|id| value.starts_with(id))
}

/// Whether it is unusual enough that the same text elsewhere must be the same secret.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 12 || value.len() >= 7 && looks_generated(value)
}

/// Whether a value looks like an invented secret, and not like a word, a path, a date or a name in code.
pub fn looks_secret(value: &str) -> bool {
    if value.len() < 6 || value.contains(char::is_whitespace) || value.contains("://") || code::is_constant(value) {
        return false;
    }
    if is_digits(value) {
        return value.len() >= 8;
    }
    // Punctuation at either end is ignored, since it may end a sentence or be Markdown emphasis.
    let inner = value.trim_matches(|letter: char| !letter.is_alphanumeric());
    let has_symbol = inner.contains(['!', '#', '$', '%', '^', '&', '*', '~', '?'])
        || inner.contains(['(', '[', '{', '<', '>', '|', ';', '"', '@', '+'])
            && looks_generated(inner)
            && !inner.contains('.');
    let odd_bytes: usize = parts(value).filter(|part| !is_word(part)).map(str::len).sum();
    is_opaque(value) && odd_bytes > 0
        || odd_bytes >= 5
        || has_symbol && value.len() >= 8 && inner.contains(char::is_alphabetic)
}

/// Like [`looks_secret`], but a password may also be a word with a number, or several words.
pub fn looks_like(kind: NameKind, value: &str) -> bool {
    let is_chosen = || !value.contains(['/', '.', ' ']) && value.len() >= 6 && parts(value).any(is_word_with_number);
    let unusual_words = value.split('-').filter(|word| is_letters(word) && !is_english(word)).count();
    let is_phrase = value.len() >= 18 && value.split('-').count() >= 3 && unusual_words >= 2;
    looks_secret(value)
        || kind == NameKind::Password && is_chosen()
        || is_phrase && (kind == NameKind::Password || value.starts_with(char::is_uppercase))
}

/// A path of ordinary words. Base64 can start with a slash too.
pub fn is_path(value: &str) -> bool {
    let is_rooted = value.starts_with(['/', '~']) || value.starts_with("./") || value.get(1..3) == Some(":\\");
    let odd_bytes: usize = parts(value).filter(|part| !is_word(part)).map(str::len).sum();
    is_rooted && value.contains(['/', '\\']) && odd_bytes * 2 < value.len()
}

/// Base64 or hexadecimal, on any number of lines.
pub fn is_encoded(value: &str) -> bool {
    value.split_whitespace().all(|line| line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)))
        && value.split_whitespace().next().is_some_and(is_opaque)
}

/// Adjusts `by_position`, the confidence that comes from the value's name or position. It is lowered if the value reads
/// like an example, and raised if the value is long and looks generated.
pub fn value_confidence(value: &str, by_position: Confidence) -> Confidence {
    let lower = value.to_lowercase();
    let is_example = value.len() < 5
        || value.starts_with('/') && !is_long_and_random(&value.replace('/', ""))
        || lower.split(['-', '_']).all(|word| DUMMY_WORDS.contains(&word))
        || PLACEHOLDERS.iter().any(|word| lower.starts_with(word) || lower.ends_with(word));
    match by_position {
        _ if is_example => Confidence::Possible,
        Confidence::Possible if value.len() >= 16 && looks_generated(value) && !value.contains(['/', '.']) => {
            Confidence::Likely
        }
        _ => by_position,
    }
}
