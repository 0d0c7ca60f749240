//! One pass over a text, which looks at each word and at what follows it.

use std::ops::Range;

use super::{Confidence, Secret, shape, url};

/// A value this long is hidden unread, which keeps the scan linear.
const LONGEST_HARMLESS_VALUE: usize = 512;

pub fn secrets(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(offset) = text.as_bytes()[at..].iter().position(|&byte| is_word_byte(byte)) {
        let start = at + offset;
        let word = start..run_end(text, start, is_word_byte);
        at = word.end;
        // A URL that was taken for a path has lost a slash.
        if let Some(rest) = text[at..].strip_prefix("://").or(text[at..].strip_prefix(":/")) {
            url::secrets(text, &text[word.clone()], text.len() - rest.len(), &mut found);
        }
        if !text[at..].starts_with("://")
            && let Some(secret) = token(text, &word).or_else(|| announced(text, &word)).or_else(|| opaque(text, &word))
        {
            at = at.max(secret.span.end);
            found.push(secret);
        }
    }
    found
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// `test` must treat all bytes above ASCII alike, so that the end is a character boundary.
fn run_end(text: &str, start: usize, test: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| test(byte)).count()
}

fn skip_spaces(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte == b' ' || byte == b'\t')
}

/// A secret that shows by its own form.
fn token(text: &str, word: &Range<usize>) -> Option<Secret> {
    // The dash of `${KEY:-default}` is not part of the default.
    let name = text[word.clone()].trim_start_matches('-');
    let start = word.end - name.len();
    let span = if shape::is_issued_token(name) {
        start..word.end
    } else if name.len() >= 10 && name.starts_with("eyJ") && text[word.end..].starts_with('.') {
        start..run_end(text, word.end, |byte| is_word_byte(byte) || byte == b'.')
    } else if name == "KEY-----" && text[..start].ends_with("PRIVATE ") {
        let end = text[word.end..].find("-----END").map_or(text.len(), |length| word.end + length);
        let opens = text[text.floor_char_boundary(start.saturating_sub(32))..start].contains("BEGIN ");
        (opens && end - word.end > 16).then_some(word.end..end)?
    } else {
        return None;
    };
    Some(Secret { confidence: shape::value_confidence(&text[span.clone()], Confidence::Likely), span })
}

/// A value that no one would make up, under a name that says nothing. One that stands alone must look more random.
fn opaque(text: &str, word: &Range<usize>) -> Option<Secret> {
    let value = Some(&text[word.clone()]).filter(|value| shape::is_opaque(value))?;
    let earlier = &text[text.floor_char_boundary(word.start.saturating_sub(64))..word.start];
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
    let name = &text[word.clone()];
    let spaced = || Some(skip_spaces(text, word.end)).filter(|&start| start > word.end);
    if matches!(name, "-u" | "--user" | "--proxy-user") {
        let start = if text[word.end..].starts_with('=') { word.end + 1 } else { spaced()? };
        let value = Value::at(text, start);
        let (user, password) = value.text().split_once(':')?;
        // `docker -u 1000:1000` and `date -u +%H:%M` hold no password.
        let is_login = !user.starts_with('+') && user.parse::<u32>().is_err() && !password.starts_with("//");
        return is_login.then(|| value.skip(user.len() + 1).secret(Confidence::Likely))?;
    }
    // Database clients take the password straight after `-p`, and sshpass as the next word.
    let earlier = &text[text.floor_char_boundary(word.start.saturating_sub(120))..word.start];
    if name.starts_with("-p") && name.len() > 2 && ["mysql", "mariadb"].iter().any(|program| earlier.contains(program))
    {
        return Value::at(text, word.start + 2).secret(Confidence::Likely);
    }
    if name == "-p" && earlier.trim_end().ends_with("sshpass") {
        return Value::at(text, spaced()?).secret(Confidence::Likely);
    }
    if name.eq_ignore_ascii_case("bearer") || name == "Basic" {
        let value = Value::at(text, spaced()?);
        let is_encoded = value.text().len() >= 8 && value.text().ends_with('=');
        let is_opaque = name != "Basic" && value.text().len() >= 20;
        let is_token = shape::looks_generated(value.text()) || is_encoded || is_opaque;
        return is_token.then(|| value.secret(Confidence::Likely))?;
    }

    let confidence = shape::name_confidence(name)?;
    let before = text[..word.start].bytes().next_back();
    let rest = &text[word.end..];
    let is_flag = name.starts_with('-');
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    if rest.starts_with(":-") || rest.starts_with(":=") && before == Some(b'{') {
        return Value::at(text, word.end + 2).secret(confidence);
    }
    if rest.starts_with('=') && !rest[1..].starts_with(['=', '>', '~']) {
        let value = Value::at(text, word.end + 1);
        let is_setting = is_flag || is_variable || matches!(before, Some(b'?' | b'&'));
        let is_credential = confidence == Confidence::Likely && !value.is_identifier_in_call();
        return (is_setting || is_credential || value.is_generated()).then(|| value.secret(confidence))?;
    }
    if is_flag {
        let value = Value::at(text, spaced()?);
        let takes_value = !value.text().starts_with('-') && !name.starts_with("--no-");
        return (takes_value && (confidence == Confidence::Likely || value.is_generated()))
            .then(|| value.secret(confidence))?;
    }
    labelled(text, word, confidence)
}

/// `"name": "value"`, `Name: value` and `name = "value"`, which prose and code are full of too.
fn labelled(text: &str, word: &Range<usize>, confidence: Confidence) -> Option<Secret> {
    let name = &text[word.clone()];
    let separator = skip_spaces(text, run_end(text, word.end, |byte| matches!(byte, b'"' | b'\'' | b'\\')));
    let after = text[separator..].strip_prefix([':', '='])?;
    if after.starts_with([':', '=', '>']) {
        return None;
    }
    let mut value = Value::at(text, skip_spaces(text, separator + 1));
    let is_cookie = name.eq_ignore_ascii_case("cookie");
    let is_header = text[separator..].starts_with(':')
        && (name.eq_ignore_ascii_case("authorization") || name.contains('-') || is_cookie);
    if let Some(scheme) = value.text().split(' ').next().filter(|word| shape::is_scheme(word) && is_header) {
        let start = skip_spaces(text, value.span.start + scheme.len());
        value = if value.quoted {
            value.skip((start - value.span.start).min(value.span.len()))
        } else {
            Value::at(text, start)
        };
        return value.secret(Confidence::Likely);
    }
    let is_header_argument = is_header && text[..word.start].ends_with(['"', '\'']);
    if is_cookie && is_header_argument && !value.quoted {
        value.span.end = run_end(text, value.span.start, |byte| !matches!(byte, b'"' | b'\'' | b'\\' | b'\n'));
    }
    let is_credential = confidence == Confidence::Likely && value.quoted;
    (is_credential || is_header_argument || value.is_generated()).then(|| value.secret(confidence))?
}

/// The word or quoted string at some place in a text.
struct Value<'a> {
    source: &'a str,
    span: Range<usize>,
    quoted: bool,
}

impl<'a> Value<'a> {
    fn at(source: &'a str, start: usize) -> Self {
        // Inside JSON or a quoted command, the quotes are themselves escaped.
        let escapes = run_end(source, start, |byte| byte == b'\\') - start;
        let Some(&quote @ (b'"' | b'\'')) = source.as_bytes().get(start + escapes) else {
            let refers = source[start..].starts_with('$');
            let ends = |byte: u8| byte.is_ascii_whitespace() || b"\"'`\\;&|<>(),[]}".contains(&byte);
            let end = if refers { start } else { run_end(source, start, |byte| !ends(byte)) };
            return Self { source, span: start..end, quoted: false };
        };
        let start = start + escapes + 1;
        let mut end = run_end(source, start, |byte| byte != quote && byte != b'\n');
        while escapes == 0 && quote == b'"' && source[start..end].ends_with('\\') && source[end..].starts_with('"') {
            end = run_end(source, end + 1, |byte| byte != quote && byte != b'\n');
        }
        let inner = source[start..end].trim_end_matches('\\');
        // After `"TOKEN="` the quote closes a string: what follows it is not a value.
        let closes = inner.starts_with([' ', ',', ')', ';']);
        Self { source, span: start..if closes { start } else { start + inner.len() }, quoted: true }
    }

    fn text(&self) -> &'a str {
        &self.source[self.span.clone()]
    }

    fn skip(&self, bytes: usize) -> Self {
        Self { source: self.source, span: self.span.start + bytes..self.span.end, quoted: self.quoted }
    }

    fn is_followed_by(&self, characters: &[char]) -> bool {
        !self.quoted && self.source[self.span.end..].starts_with(characters)
    }

    fn is_generated(&self) -> bool {
        self.span.len() > LONGEST_HARMLESS_VALUE || shape::looks_generated(self.text()) && !self.is_followed_by(&['<'])
    }

    /// As in `connect(token=self.token)`.
    fn is_identifier_in_call(&self) -> bool {
        self.is_followed_by(&[',', ')']) && self.text().chars().all(|c| c.is_ascii_alphabetic() || "_.".contains(c))
    }

    fn secret(&self, by_place: Confidence) -> Option<Secret> {
        let is_literal = shape::is_literal(self.text()) && !self.is_followed_by(&['(', '[']);
        (is_literal || self.span.len() > LONGEST_HARMLESS_VALUE)
            .then(|| Secret { span: self.span.clone(), confidence: shape::value_confidence(self.text(), by_place) })
    }
}
