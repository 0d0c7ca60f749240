//! One pass over a text, which looks at each word and at what follows it.

use std::ops::Range;

use super::value::{Value, run_end};
use super::{Confidence, Secret, shape, url};

/// Programs that take a secret after a flag which means something else to others.
const SECRET_FLAGS: &[(&str, &str)] =
    &[("docker login", "-p"), ("podman login", "-p"), ("az login", "-p"), ("mongosh ", "-p"), ("redis-cli", "-a")];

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
    if let Some(secret) = after_short_flag(text, word) {
        return Some(secret);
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
    if rest.starts_with(" is ") && confidence == Confidence::Likely {
        return Some(Value::at(text, word.end + " is ".len()))
            .filter(Value::is_generated)?
            .secret(Confidence::Possible);
    }
    labelled(text, word, confidence)
}

/// A secret after a flag whose name does not say so.
fn after_short_flag(text: &str, word: &Range<usize>) -> Option<Secret> {
    let flag = Some(&text[word.clone()]).filter(|flag| flag.starts_with('-'))?;
    let earlier = &text[text.floor_char_boundary(word.start.saturating_sub(120))..word.start];
    let statement = earlier.rsplit([';', '|', '&']).next().unwrap_or_default();
    let next = if text[word.end..].starts_with('=') { word.end + 1 } else { skip_spaces(text, word.end) };
    let operand = || (next > word.end).then(|| Value::at(text, next)).filter(|value| !value.text().starts_with('-'));
    let glued = || Value::at(text, word.start + 2);
    match flag {
        "-u" | "--user" | "--proxy-user" => password_of(&operand()?),
        // The program that sshpass starts may have a `-p` of its own.
        "-p" if earlier.trim_end().ends_with("sshpass") => operand()?.secret(Confidence::Likely),
        "-b" if statement.contains("curl") => {
            operand().filter(|it| it.text().contains('='))?.secret(Confidence::Possible)
        }
        _ if flag.starts_with("-u") && statement.contains("curl") => password_of(&glued()),
        _ if flag.starts_with("-p")
            && flag.len() > 2
            && ["mysql", "mariadb"].iter().any(|program| earlier.contains(program)) =>
        {
            glued().secret(Confidence::Likely)
        }
        _ => {
            SECRET_FLAGS.iter().find(|(program, known)| flag == *known && statement.contains(program))?;
            operand()?.secret(Confidence::Likely)
        }
    }
}

fn password_of(login: &Value<'_>) -> Option<Secret> {
    let (user, password) = login.text().split_once(':')?;
    // `docker -u 1000:1000` and `date -u +%H:%M` hold no password.
    let is_login = !user.starts_with('+') && user.parse::<u32>().is_err() && !password.starts_with("//");
    is_login.then(|| login.skip(user.len() + 1).secret(Confidence::Likely))?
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
