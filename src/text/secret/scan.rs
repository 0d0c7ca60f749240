//! One pass over a text, which looks at each word and at what follows it.

use std::ops::Range;

use super::name::{self, Kind, Name};
use super::value::{Value, is_word_byte, run_end, skip_spaces, text_before};
use super::{Confidence, Secret, assignment, flag, markup, prose, shape, token, url, words};

pub fn secrets(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(offset) = text.as_bytes()[at..].iter().position(|&byte| is_word_byte(byte)) {
        let start = at + offset;
        let word = start..run_end(text, start, is_word_byte);
        at = word.end;
        // A URL that was taken for a path has lost a slash.
        if let Some(rest) = text[at..].strip_prefix("://").or(text[at..].strip_prefix(":/")) {
            let known = found.len();
            url::secrets(text, &text[word.clone()], text.len() - rest.len(), &mut found);
            // In `https://x-access-token:…@host`, the user's name announces nothing more.
            if let Some(password) = found.get(known).filter(|secret| text[secret.span.end..].starts_with('@')) {
                at = password.span.end;
                continue;
            }
        }
        if !text[at..].starts_with("://")
            && let Some(secret) =
                token::secret(text, &word).or_else(|| announced(text, &word)).or_else(|| opaque(text, &word))
        {
            at = at.max(secret.span.end);
            found.push(secret);
        }
    }
    found
}

/// A value that no one would make up, under a name that says nothing. One that stands alone must look more random.
fn opaque(text: &str, word: &Range<usize>) -> Option<Secret> {
    let value = Some(&text[word.clone()]).filter(|value| shape::is_opaque(value))?;
    let earlier = text_before(text, word.start, 64);
    let label = earlier.trim_end().strip_suffix(':').and_then(|label| label.rsplit([' ', '"', '\'']).next());
    let is_named =
        earlier.trim_end_matches(['"', '\'', '\\']).ends_with('=') || label.is_some_and(|it| it.starts_with("X-"));
    let is_alone = earlier.chars().next_back().is_none_or(|last| last.is_whitespace() || "\"'`".contains(last));
    (is_named || is_alone && shape::is_random(value)).then(|| Secret {
        span: word.start..run_end(text, word.end, |byte| is_word_byte(byte) || b"+/=%".contains(&byte)),
        confidence: Confidence::Possible,
    })
}

/// A secret that the word before it announces.
fn announced(text: &str, word: &Range<usize>) -> Option<Secret> {
    let written = &text[word.clone()];
    if let Some(secret) = flag::secret(text, word).or_else(|| prose::in_sql(text, word)) {
        return Some(secret);
    }
    let spaced = || Some(skip_spaces(text, word.end)).filter(|&start| start > word.end);
    if written.eq_ignore_ascii_case("bearer") || written == "Basic" {
        let value = Value::at(text, spaced()?).in_sentence();
        let is_encoded = value.text().len() >= 8 && value.text().ends_with('=');
        let is_opaque = written != "Basic" && value.text().len() >= 20;
        let is_token = shape::looks_generated(value.text()) || is_encoded || is_opaque;
        return is_token.then(|| value.secret(Confidence::Likely))?;
    }

    let name = name_at(text, word)?;
    let rest = &text[word.end..];
    // The user of a URL has been dealt with, and its password may be masked or a variable.
    if text[..word.start].ends_with("://") && rest.starts_with(':') {
        return None;
    }
    let is_default = text[..word.start].ends_with('{') && (rest.starts_with(":-") || rest.starts_with(":="));
    let is_operator = ["== ", "=== ", "=='", "==\"", "=> ", "=>'", "=>\"", "=~ ", "= "]
        .iter()
        .any(|operator| rest.starts_with(operator));
    let secret = if is_default || rest.starts_with('=') && !is_operator {
        assignment::variable(text, word, name)
    } else if written.starts_with('-') && !rest.starts_with(':') && !rest.starts_with(" = ") {
        after_flag(Value::at(text, spaced()?), written, name)
    } else {
        assignment::labelled(text, word, name)
            .or_else(|| markup::secret(text, word, name))
            .or_else(|| prose::secret(text, word, name))
    };
    secret.filter(|secret| !assignment::is_scheme_alone(&text[secret.span.clone()]))
}

/// The name that ends with this word. In prose, as in "API key", it has two.
fn name_at(text: &str, word: &Range<usize>) -> Option<Name> {
    let name = Name::of(&text[word.clone()])?;
    if text[word.start..].starts_with("KEY BLOCK-") {
        return None;
    }
    let earlier = text_before(text, word.start, 16).strip_suffix([' ', '.']);
    if text[word.clone()].eq_ignore_ascii_case("key") && earlier.is_some_and(name::is_key_qualifier) {
        return Some(Name { kind: Kind::Credential, ..name });
    }
    Some(Name { is_setting: name.is_setting || text[..word.start].ends_with('.'), ..name })
}

fn after_flag(value: Value<'_>, flag: &str, name: Name) -> Option<Secret> {
    let is_syntax = value.text().starts_with(['-', '|', '&', '>']) && !shape::looks_like(name.kind, value.text())
        || value.text().starts_with("--");
    let takes_value = !flag.starts_with("--no-") && (value.quoted || !is_syntax);
    // As in "the --password flag".
    let is_prose = !value.quoted
        && ["flag", "flags", "option", "options", "argument", "is", "and", "or", "to"].contains(&value.text());
    let is_secret = match name.kind {
        Kind::Related => shape::looks_secret(value.text()),
        _ if name.confidence == Confidence::Likely => true,
        Kind::Password => !words::is_english(value.text()),
        _ => shape::looks_generated(value.text()),
    };
    (takes_value && !is_prose && is_secret).then(|| value.secret(name.confidence))?
}
