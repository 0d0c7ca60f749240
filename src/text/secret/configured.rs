//! Decides which values of `env` and `headers` look secret. Masking `production` or a model's name wherever it turns
//! up would make everything else unreadable.

use std::collections::BTreeSet;

use super::detect::find;
use super::literals::{self, Literal};
use super::name::{NameKind, SecretName, words_of};
use super::{code, shape, words};

/// A shorter value would appear in other text by chance.
const MIN_LENGTH: usize = 6;
/// Last words of names whose values are harmless, unless they are random.
#[rustfmt::skip]
const HARMLESS_NAMES: &[&str] = &[
    "model", "region", "zone", "path", "dir", "file", "home", "root", "url", "uri", "endpoint", "host", "hostname",
    "proxy", "port", "env", "environment", "stage", "level", "name", "user", "username", "email", "version", "lang",
    "tz", "type", "accept", "agent", "encoding", "beta", "profile", "project", "branch", "mode", "options", "opts",
    "flags", "editor", "shell", "term", "org", "team", "repo", "bucket", "database", "db", "namespace", "id", "ms",
    "timeout", "tokens", "bytes", "size", "limit", "tag", "image", "target", "toolchain", "log",
];
/// Passwords of development setups, which are also ordinary words.
#[rustfmt::skip]
const DEFAULT_VALUES: &[&str] = &[
    "postgres", "changeme", "placeholder", "localhost", "development", "production", "staging", "ollama", "docker",
    "unused", "enabled", "disabled", "testing",
];

/// The secret values of some configuration. It has no `Debug`, so that it cannot be printed by mistake.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct SecretValues(BTreeSet<String>);

impl SecretValues {
    /// Adds the secret values of a JSON text, which need not be valid.
    pub fn add_text(&mut self, text: &str) {
        self.add_literals(literals::in_text(text));
    }

    pub fn add_document(&mut self, document: &serde_json::Value) {
        let mut found = Vec::new();
        literals::in_value(document, &mut found);
        self.add_literals(found);
    }

    /// The words that a shell makes of the secrets in a command. A message may quote one of them as a program's name.
    pub fn in_command(command: &str) -> Self {
        let mut values = Self::default();
        for secret in find(command) {
            for word in command[secret.span].split(|letter: char| letter.is_whitespace() || "&;|()<>".contains(letter))
            {
                if shape::is_distinctive(word) {
                    values.0.insert(word.to_owned());
                } else if !word.is_empty() {
                    values.0.insert(format!("`{word}`"));
                }
            }
        }
        values
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    /// The values, in sorted order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn add_literals(&mut self, literals: Vec<Literal>) {
        for Literal { name, value, .. } in literals {
            let value = value.trim();
            self.add_if_secret(&name, value);
            for secret in find(value) {
                self.add(&value[secret.span]);
            }
            if let Some(default) = code::default_in(value) {
                self.add_if_secret(&name, &value[default]);
            }
            // A list of cookies or headers, or the lines of a key.
            for piece in value.split([';', ',', '\n']).map(str::trim).filter(|piece| !piece.contains("://")) {
                match piece.trim_end_matches('=').split_once(['=', ':']) {
                    Some((inner, _)) if words::parts(inner).all(words::is_word) => {
                        self.add_if_secret(inner, piece[inner.len() + 1..].trim());
                    }
                    _ if piece.len() < value.len() && shape::is_opaque(piece) => self.add(piece),
                    _ => {}
                }
            }
        }
    }

    fn add_if_secret(&mut self, name: &str, value: &str) {
        let value = match value.split_once(' ') {
            Some((scheme, token)) if shape::is_scheme(scheme) => return self.add(token.trim()),
            _ => value,
        };
        if looks_secret(name, value) {
            self.add(value);
        }
    }

    /// Adds the value, and the forms that it takes in JSON, in a URL and on one line.
    fn add(&mut self, value: &str) {
        let is_default =
            words::is_common(value) || DEFAULT_VALUES.iter().any(|stock| stock.eq_ignore_ascii_case(value));
        if value.len() < MIN_LENGTH || is_default || !code::is_literal(value) {
            return;
        }
        let quoted = serde_json::Value::from(value).to_string();
        let mut in_url = String::new();
        for byte in value.bytes() {
            if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
                in_url.push(char::from(byte));
            } else {
                in_url += &format!("%{byte:02X}");
            }
        }
        let on_one_line = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let forms = [value.to_owned(), quoted[1..quoted.len() - 1].to_owned(), in_url, on_one_line];
        self.0.extend(forms.into_iter().filter(|form| form.len() >= MIN_LENGTH));
    }
}

fn looks_secret(name: &str, value: &str) -> bool {
    let kind = SecretName::of(name).map(|name| name.kind);
    // Only the secret parts of a URL or a key block are kept, since harmless ones share the rest.
    if shape::is_path(value) || value.contains("://") || value.starts_with("-----") {
        return false;
    }
    if matches!(kind, Some(NameKind::Password | NameKind::Credential)) {
        return true;
    }
    if value.contains(char::is_whitespace) || value.starts_with("--") {
        return false;
    }
    if words_of(name).last().is_some_and(|last| HARMLESS_NAMES.contains(&last.as_str())) {
        return shape::is_random(value);
    }
    if words::is_digits(value) {
        return value.len() >= 10 || kind.is_some();
    }
    let is_made_up_word = words::is_letters(value) && value.len() >= 12 && !words::is_english(value);
    let is_passphrase = value.len() >= 20 && value.split('-').filter(|word| words::is_letters(word)).count() >= 4;
    let has_numbered_word = words::parts(value).any(|part| part.len() >= 7 && words::is_word_with_number(part));
    let is_under_key = kind.is_some() && (value.len() >= 12 || shape::looks_generated(value));
    // For example, `claude-haiku-4-5-20251001`.
    let is_dated_name = value.contains('-') && words::parts(value).all(|part| words::is_word(part) || is_date(part));
    shape::looks_secret(value) && !is_dated_name
        || is_made_up_word
        || is_passphrase
        || has_numbered_word
        || is_under_key
}

fn is_date(part: &str) -> bool {
    part.len() == 8 && part.starts_with("20") && words::is_digits(part)
}
