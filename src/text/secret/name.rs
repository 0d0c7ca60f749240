//! What the name of a variable, flag, header or key says about its value.

use super::span::Confidence;

/// Only the end of a longer name is looked at.
const LONGEST_NAME: usize = 96;

const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "passcode", "requirepass", "masterauth"];
/// These mean a password after another word, as in `DB_PASS`. Alone they often mean something else.
const SHORT_PASSWORDS: &[&str] = &["pass", "pwd", "pw", "psk", "pin"];
const CREDENTIAL_ENDINGS: &[&str] = &["token", "secret", "authorization", "credential", "credentials"];
#[rustfmt::skip]
const KEY_QUALIFIERS: &[&str] = &[
    "api", "access", "secret", "private", "auth", "license", "licence", "signing", "subscription", "master",
    "encryption",
];
/// After one of these words, `key` may also mean the name of a file or of an entry.
const WEAK_KEY_QUALIFIERS: &[&str] =
    &["account", "app", "client", "shared", "admin", "deploy", "hmac", "jwt", "consumer"];
const AMBIGUOUS_WORDS: &[&str] = &["key", "auth", "pass", "pat", "cookie", "sig", "signature"];
const RELATED_WORDS: &[&str] = &["pin", "salt", "pepper", "jwt", "creds", "secrets", "passwords", "keys"];
/// Last words that only say which variant of a secret is meant, as in `SECRET_KEY_BASE` or `TOKEN_PROD`.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "base", "value", "prod", "production", "staging", "dev", "test", "live", "old", "new", "plain", "raw", "hex", "b64",
    "base64", "confirmation", "data",
];
/// A name that ends in one of these words describes a property of a secret and not the secret itself, as `TOKEN_URL`
/// does.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "file", "path", "dir", "url", "uri", "endpoint", "name", "id", "arn", "ref", "type", "count", "length", "size",
    "limit", "ttl", "expiry", "at", "ms", "seconds", "policy", "pattern", "regex", "header", "field", "helper", "stdin",
    "env", "var", "command", "algorithm", "version", "budget", "usage",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// People choose these, so even a plain word may be one.
    Password,
    /// A token, a secret or an API key.
    Credential,
    /// A word such as `key`, which has many other uses.
    Ambiguous,
    /// The name mentions a secret, but only the form of the value can show whether the value is one.
    Related,
}

#[derive(Clone, Copy, Debug)]
pub struct SecretName {
    pub kind: NameKind,
    pub confidence: Confidence,
    /// Whether it has several words or is in capitals. That suggests a setting's name and not a word of prose.
    pub is_setting: bool,
}

impl SecretName {
    /// `None` if the name has nothing to do with secrets.
    pub fn of(written: &str) -> Option<Self> {
        let written = &written[written.ceil_char_boundary(written.len().saturating_sub(LONGEST_NAME))..];
        if !has_stem(written) {
            return None;
        }
        let mut words = words_of(written);
        let all_words = words.len();
        let is_variant = |word: &String| VARIANTS.contains(&word.as_str()) || word.bytes().all(|b| b.is_ascii_digit());
        while words.len() > 1 && words.last().is_some_and(is_variant) {
            words.pop();
        }
        let (kind, confidence) = match kind_of(&words) {
            Some((NameKind::Ambiguous, _)) if words.len() < all_words => (NameKind::Related, Confidence::Possible),
            Some((kind, _)) if words.len() < all_words => (kind, Confidence::Possible),
            Some(found) => found,
            None if mentions_secret(&words) => (NameKind::Related, Confidence::Possible),
            None => return None,
        };
        let is_setting = all_words > 1 || !written.bytes().any(|byte| byte.is_ascii_lowercase());
        Some(Self { kind, confidence, is_setting })
    }

    /// Whether the name alone says that the value is a secret.
    pub fn implies_secret(self) -> bool {
        matches!(self.kind, NameKind::Password | NameKind::Credential)
    }
}

/// Whether the name has the first letters of any word about secrets. This quickly rules out nearly all words.
fn has_stem(name: &str) -> bool {
    name.as_bytes().windows(2).any(|pair| pair.eq_ignore_ascii_case(b"pw"))
        || name.as_bytes().windows(3).any(|three| {
            matches!(
                &[three[0] | 0x20, three[1] | 0x20, three[2] | 0x20],
                b"tok"
                    | b"sec"
                    | b"pas"
                    | b"key"
                    | b"aut"
                    | b"cre"
                    | b"pat"
                    | b"coo"
                    | b"sig"
                    | b"psk"
                    | b"pin"
                    | b"sal"
                    | b"pep"
                    | b"jwt"
            )
        })
}

/// The words of a name in snake, kebab or camel case, in lower case.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || follows_lower_case && letter.is_uppercase() {
            words.push(String::new());
        }
        if letter.is_alphanumeric()
            && let Some(word) = words.last_mut()
        {
            word.push(letter.to_ascii_lowercase());
        }
        follows_lower_case = letter.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

fn kind_of(words: &[String]) -> Option<(NameKind, Confidence)> {
    let (last, earlier) = words.split_last()?;
    let last = last.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let ends_with_any = |word: &str, endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let qualifier = match last.strip_suffix("key") {
        Some("") => earlier.last().map(String::as_str),
        glued => glued,
    };
    if ends_with_any(last, PASSWORD_ENDINGS) {
        Some((NameKind::Password, Confidence::Likely))
    } else if ends_with_any(last, CREDENTIAL_ENDINGS)
        || qualifier.is_some_and(|word| ends_with_any(word, KEY_QUALIFIERS))
    {
        Some((NameKind::Credential, Confidence::Likely))
    } else if qualifier.is_some_and(|word| ends_with_any(word, WEAK_KEY_QUALIFIERS)) {
        Some((NameKind::Credential, Confidence::Possible))
    } else if SHORT_PASSWORDS.contains(&last) && !earlier.is_empty()
        || ["pwd", "pw", "psk", "sshpass", "storepass", "keypass", "dbpass"].contains(&last)
    {
        Some((NameKind::Password, Confidence::Possible))
    } else {
        AMBIGUOUS_WORDS.contains(&last).then_some((NameKind::Ambiguous, Confidence::Possible))
    }
}

/// Whether the word names a property of the secret before it, as in "token limit".
pub fn is_property(word: &str) -> bool {
    PROPERTIES.contains(&word)
}

/// Whether the word makes a `key` after it a secret one.
pub fn is_key_qualifier(word: &str) -> bool {
    KEY_QUALIFIERS.iter().chain(WEAK_KEY_QUALIFIERS).any(|qualifier| {
        let ending = word.len().checked_sub(qualifier.len()).and_then(|start| word.get(start..));
        ending.is_some_and(|ending| ending.eq_ignore_ascii_case(qualifier))
    })
}

fn mentions_secret(words: &[String]) -> bool {
    let Some(last) = words.last() else { return false };
    let names_secret = |length| kind_of(&words[..length]).is_some_and(|(kind, _)| kind != NameKind::Ambiguous);
    RELATED_WORDS.contains(&last.as_str()) || !PROPERTIES.contains(&last.as_str()) && (1..words.len()).any(names_secret)
}
