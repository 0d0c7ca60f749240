//! Values that are assigned to the name of a secret, in a shell, in configuration and in code.

use std::ops::Range;

use super::name::{NameKind, SecretName, words_of};
use super::span::{Confidence, SecretSpan};
use super::value::{Candidate, ValueContext, line_after, line_before, run_end, skip_spaces};
use super::{code, shape, words};

/// `NAME=value`, with no space, and the default of `${NAME:-value}`.
pub fn variable(text: &str, word: &Range<usize>, name: SecretName) -> Option<SecretSpan> {
    let written = &text[word.clone()];
    let rest = &text[word.end..];
    let before = text[..word.start].bytes().next_back();
    if before == Some(b'{') && (rest.starts_with(":-") || rest.starts_with(":=")) {
        let default = word.end + 2..word.end + line_after(text, word.end).find('}')?;
        let value = Candidate::at(text, default.start);
        let value = if value.quoted { value } else { Candidate::enclosed(text, default) };
        return (name.kind != NameKind::Related || shape::looks_secret(value.text()))
            .then(|| value.secret(name.confidence))?;
    }
    let is_variable = !written.bytes().any(|byte| byte.is_ascii_lowercase());
    let context = match before {
        Some(b'?' | b'&') if line_before(text, word.start).contains('?') => ValueContext::Query,
        Some(b'&' | b';' | b',') => ValueContext::List,
        _ if is_variable || written.starts_with('-') => ValueContext::Text,
        _ if code::has_many_symbols(Candidate::at(text, word.end + 1).text()) => ValueContext::Text,
        _ => ValueContext::List,
    };
    let mut value = Candidate::within(text, word.end + 1, context);
    if let Some(secret) = after_scheme(text, &value).filter(|_| name.implies_secret()) {
        return Some(secret);
    }
    if let Some(end) = end_of_quoted_argument(text, word).filter(|_| !value.quoted) {
        value = Candidate::enclosed(text, value.span.start..end);
    }
    let is_setting = is_variable || written.starts_with('-') || context == ValueContext::Query;
    // For example, `connect(token=token)`.
    let is_argument = !value.quoted && code::is_identifier(value.text()) && value.rest().starts_with([',', ')']);
    let is_secret = match name.kind {
        _ if value.is_overlong() => true,
        NameKind::Related => shape::looks_secret(value.text()) && !value.is_expression(),
        // More likely a comparison.
        _ if value.text().starts_with('=') => shape::looks_like(name.kind, value.text()) && !value.is_expression(),
        _ if name.confidence == Confidence::Possible && shape::is_path(value.text()) => false,
        _ if is_setting => true,
        NameKind::Ambiguous => looks_generated(&value),
        _ => !is_argument && !value.is_expression(),
    };
    is_secret.then(|| value.secret(name.confidence))?
}

/// In `-e "PASSWORD=two words"`, the value goes on to the closing quote.
fn end_of_quoted_argument(text: &str, word: &Range<usize>) -> Option<usize> {
    let earlier = line_before(text, word.start);
    let quote = earlier.chars().next_back().filter(|quote| matches!(quote, '"' | '\''))?;
    let flag = earlier[..earlier.len() - 1].split_whitespace().next_back()?;
    let takes_variable =
        ["-e", "--env", "--build-arg", "--from-literal=", "export", "-", "Environment="].contains(&flag);
    Some(word.end + line_after(text, word.end).find(quote).filter(|_| takes_variable)?)
}

/// `"name": "value"`, `name: value`, `name = value` and similar forms. These are also common in prose and code, so the
/// value must pass stricter checks.
pub fn labelled(text: &str, word: &Range<usize>, name: SecretName) -> Option<SecretSpan> {
    let written = &text[word.clone()];
    // The name may be quoted, an index, or bold in Markdown.
    let separator = skip_spaces(text, run_end(text, word.end, |byte| b"\"'`\\]*".contains(&byte)));
    let signs = ["===", "!==", "==", "!=", "=>", ":=", "?=", "||=", "::", ":**", ":", "="];
    let sign = signs.into_iter().find(|sign| text[separator..].starts_with(sign))?;
    let mut value = Candidate::within(text, skip_spaces(text, separator + sign.len()), list_or_text(text, word));
    match sign {
        "::" => return None,
        _ if value.is_overlong() => return value.secret(Confidence::Possible),
        "===" | "!==" | "==" | "!=" => {
            let is_secret = value.quoted && name.implies_secret() && shape::looks_like(name.kind, value.text());
            return is_secret.then(|| value.secret(Confidence::Possible))?;
        }
        ":" => {
            if let Some(secret) = header(text, word, &value) {
                return Some(secret);
            }
            if let Some(block) = block_scalar(text, word, &value) {
                return name.implies_secret().then(|| block.secret(Confidence::Possible))?;
            }
            if let Some(assigned) = after_type(text, &value) {
                value = Some(assigned).filter(|assigned| assigned.quoted)?;
            }
        }
        _ => {}
    }
    if value.quoted {
        let is_message = value.text().split(' ').filter(|word| words::is_english(word)).count() >= 2;
        let is_secret = match name.kind {
            NameKind::Password | NameKind::Credential => !is_message || !value.text().starts_with(char::is_uppercase),
            NameKind::Ambiguous => looks_generated(&value),
            NameKind::Related => shape::looks_secret(value.text()),
        };
        return is_secret.then(|| value.secret(name.confidence))?;
    }
    if value.is_expression() {
        return None;
    }
    if name.kind != NameKind::Related && looks_generated(&value) {
        return value.secret(name.confidence);
    }
    let value = value.in_sentence();
    if ["self.", "this."].iter().any(|owner| text[..word.start].ends_with(owner)) {
        return None;
    }
    let is_secret =
        shape::looks_secret(value.text()) || name.implies_secret() && is_plain_secret(written, name, &value);
    is_secret.then(|| with_further_words(text, word, value).secret(Confidence::Possible))?
}

fn list_or_text(text: &str, word: &Range<usize>) -> ValueContext {
    if line_before(text, word.start).contains(['{', '(', ';']) { ValueContext::List } else { ValueContext::Text }
}

fn looks_generated(value: &Candidate<'_>) -> bool {
    let is_term = code::is_constant(value.text()) && !value.quoted
        || words::parts(value.text()).all(|part| words::is_word(part) && !words::is_word_with_number(part));
    shape::looks_generated(value.text()) && !value.is_expression() && !is_term
}

/// Whether an unquoted value that does not look random is still a secret, and not a variable, a type or prose.
fn is_plain_secret(written: &str, name: SecretName, value: &Candidate<'_>) -> bool {
    let text = value.text();
    let is_password = name.kind == NameKind::Password;
    if words::is_digits(text) {
        return text.len() >= if is_password { 4 } else { 6 };
    }
    let bare = text.trim_matches(|letter: char| !letter.is_alphanumeric());
    if bare.chars().count() < 4 || words::is_common(bare) || shape::is_path(text) || text.contains("://") {
        return false;
    }
    let next_word = value.rest().strip_prefix(' ').and_then(|rest| words::parts(rest).next());
    if !name.is_setting && (words::is_english(bare) || words::is_letters(bare) && next_word.is_some_and(is_prose)) {
        return false;
    }
    if code::is_identifier(text) {
        let is_in_capitals = !written.contains(char::is_lowercase);
        let has_several_words = words_of(text).len() > 1;
        let names_secret = SecretName::of(text).is_some() && (!is_in_capitals || !text.contains(char::is_lowercase));
        let is_in_code = value.rest().starts_with([',', ';', ')']) || value.rest().starts_with(" = ");
        let is_snake_case = text.contains('_') && !is_in_capitals && words_of(text).len() <= 2;
        if is_in_code || has_several_words && (names_secret || is_snake_case) || words::is_english(bare) && !is_password
        {
            return false;
        }
    }
    is_password || name.is_setting && bare.len() >= 8 || bare.len() >= 12 && !text.contains('_')
}

fn is_prose(word: &str) -> bool {
    words::is_english(word) && !["and", "then", "please", "for"].contains(&word)
}

/// In YAML and INI files, an unquoted passphrase goes on to the end of its line.
fn with_further_words<'a>(text: &'a str, word: &Range<usize>, value: Candidate<'a>) -> Candidate<'a> {
    let starts_line = !line_before(text, word.start).trim_start_matches([' ', '-', '+']).contains(' ');
    let further = value.rest().split(" #").next().unwrap_or_default().trim_end();
    let is_phrase = further.starts_with(' ')
        && words::is_letters(value.text())
        && further
            .split_whitespace()
            .all(|word| word.trim_end_matches('!').chars().all(char::is_alphanumeric) && !words::is_common(word));
    if starts_line && is_phrase {
        Candidate::enclosed(text, value.span.start..value.span.end + further.len())
    } else {
        value
    }
}

/// Finds the value in `password: &str = "…"`. `kind` is the type annotation.
fn after_type<'a>(text: &'a str, kind: &Candidate<'a>) -> Option<Candidate<'a>> {
    let line = line_after(text, kind.span.start);
    let (written, _) = line.split_once(" = ").filter(|_| !kind.quoted)?;
    let is_type = written.split(' ').count() <= 3
        && !written.replace("::", "").contains([',', ';', ':', '('])
        && words::parts(written).all(code::is_name);
    is_type.then(|| Candidate::at(text, kind.span.start + written.len() + " = ".len()))
}

/// The lines that are indented below YAML's `name: |` or `name: >`.
fn block_scalar<'a>(text: &'a str, word: &Range<usize>, indicator: &Candidate<'a>) -> Option<Candidate<'a>> {
    if indicator.quoted || !["|", "|-", "|+", ">", ">-", ">+"].contains(&indicator.text()) {
        return None;
    }
    let start = run_end(text, indicator.span.end, |byte| byte.is_ascii_whitespace());
    if !text[indicator.span.end..start].contains('\n') {
        // The text may be a session's title, whose line breaks were removed.
        return Some(Candidate::at(text, start)).filter(|value| !words::is_common(value.text()));
    }
    let mut end = run_end(text, start, |byte| byte != b'\n');
    let indent = line_before(text, start).len();
    if indent <= line_before(text, word.start).len() || text[start..end].starts_with(['$', '{', '*']) {
        return None;
    }
    while end < text.len() && skip_spaces(text, end + 1) - (end + 1) >= indent {
        end = run_end(text, end + 1, |byte| byte != b'\n');
    }
    Some(Candidate::enclosed(text, start..end))
}

/// The value of an HTTP header, which may have a scheme or be a list of cookies.
fn header(text: &str, word: &Range<usize>, value: &Candidate<'_>) -> Option<SecretSpan> {
    let written = text[word.clone()].trim_start_matches('-');
    let is_cookie = written.eq_ignore_ascii_case("cookie") || written.eq_ignore_ascii_case("set-cookie");
    if !(is_cookie || written.eq_ignore_ascii_case("authorization") || written.contains('-')) {
        return None;
    }
    let name = SecretName::of(written).filter(|name| name.kind != NameKind::Related)?;
    if let Some(secret) = after_scheme(text, value) {
        return Some(secret);
    }
    let is_argument = text[..word.start].ends_with(['"', '\'']);
    if is_cookie && !value.quoted && (is_argument || value.text().contains('=')) {
        value.secret(name.confidence)?;
        let end = run_end(text, value.span.start, |byte| !matches!(byte, b'"' | b'\'' | b'\\' | b'\n'));
        let span = value.span.start..end;
        return Some(SecretSpan { confidence: shape::value_confidence(&text[span.clone()], name.confidence), span });
    }
    (is_argument && !starts_with_scheme(value)).then(|| value.secret(name.confidence))?
}

fn starts_with_scheme(value: &Candidate<'_>) -> bool {
    value.text().split(' ').next().is_some_and(shape::is_scheme)
}

/// What follows `Bearer` or its like at the start of the value.
fn after_scheme(text: &str, value: &Candidate<'_>) -> Option<SecretSpan> {
    let scheme = value.text().split(' ').next().filter(|word| shape::is_scheme(word))?;
    let start = skip_spaces(text, value.span.start + scheme.len());
    let token = if value.quoted {
        value.skip((start - value.span.start).min(value.span.len()))
    } else {
        Candidate::at(text, start)
    };
    (start > value.span.start + scheme.len() && !words::is_common(token.text()))
        .then(|| token.secret(Confidence::Likely))?
}

/// Whether the value is a scheme followed by no literal, as in `Bearer $TOKEN`.
pub fn is_scheme_alone(secret: &str) -> bool {
    let mut words = secret.splitn(2, ' ');
    words.next().is_some_and(shape::is_scheme) && words.next().is_none_or(|rest| !code::is_literal(rest))
}
