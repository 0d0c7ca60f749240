//! One pass over a text, which looks at each word and at what follows it.

use std::ops::Range;

use super::name::{self, NameKind, SecretName};
use super::span::{Confidence, SecretSpan};
use super::value::{Candidate, is_word_byte, run_end, skip_spaces, text_before};
use super::{assignment, flag, markup, prose, shape, token, url, words};

/// The secrets of a text. They may overlap.
pub fn secrets(text: &str) -> Vec<SecretSpan> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(offset) = text.as_bytes()[at..].iter().position(|&byte| is_word_byte(byte)) {
        let start = at + offset;
        let word = start..run_end(text, start, is_word_byte);
        at = word.end;
        // A URL has only one slash after its scheme if some program has normalised it as a path.
        if let Some(rest) = text[at..].strip_prefix("://").or(text[at..].strip_prefix(":/")) {
            let known = found.len();
            url::secrets(text, &text[word.clone()], text.len() - rest.len(), &mut found);
            // In `https://x-access-token:…@host`, the user name must not be taken for the name of another secret.
            if let Some(password) = found.get(known).filter(|secret| text[secret.span.end..].starts_with('@')) {
                at = password.span.end;
                continue;
            }
        }
        if !text[at..].starts_with("://")
            && let Some(secret) =
                token::secret(text, &word).or_else(|| introduced_by(text, &word)).or_else(|| random_value(text, &word))
        {
            at = at.max(secret.span.end);
            found.push(secret);
        }
    }
    found
}

/// Finds a random-looking value under a name that does not suggest a secret. With no name, it must look more random.
fn random_value(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    let value = Some(&text[word.clone()]).filter(|value| shape::is_opaque(value))?;
    let earlier = text_before(text, word.start, 64);
    let label = earlier.trim_end().strip_suffix(':').and_then(|label| label.rsplit([' ', '"', '\'']).next());
    let is_named =
        earlier.trim_end_matches(['"', '\'', '\\']).ends_with('=') || label.is_some_and(|it| it.starts_with("X-"));
    let is_alone = earlier.chars().next_back().is_none_or(|last| last.is_whitespace() || "\"'`".contains(last));
    (is_named || is_alone && shape::is_random(value)).then(|| SecretSpan {
        span: word.start..run_end(text, word.end, |byte| is_word_byte(byte) || b"+/=%".contains(&byte)),
        confidence: Confidence::Possible,
    })
}

/// Finds the secret that this word introduces, as a name, a flag or a scheme such as `Bearer`.
fn introduced_by(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    let written = &text[word.clone()];
    if let Some(secret) =
        flag::secret(text, word).or_else(|| prose::in_sql(text, word)).or_else(|| markup::changed_value(text, word))
    {
        return Some(secret);
    }
    let spaced = || Some(skip_spaces(text, word.end)).filter(|&start| start > word.end);
    if written.eq_ignore_ascii_case("bearer") || written == "Basic" {
        let value = Candidate::at(text, spaced()?).in_sentence();
        let is_encoded = value.text().len() >= 8 && value.text().ends_with('=');
        let is_opaque = written != "Basic" && value.text().len() >= 20;
        let is_token = shape::looks_generated(value.text()) || is_encoded || is_opaque;
        return is_token.then(|| value.secret(Confidence::Likely))?;
    }

    let name = name_at(text, word)?;
    let rest = &text[word.end..];
    // The user of a URL is not a name. `url` has already judged the password, which may be masked or a variable.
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
        after_flag(next_argument(text, word.end)?, written, name)
    } else {
        assignment::labelled(text, word, name)
            .or_else(|| markup::secret(text, word, name))
            .or_else(|| prose::secret(text, word, name))
    };
    secret.filter(|secret| !assignment::is_scheme_alone(&text[secret.span.clone()]))
}

/// The name that ends with this word. In prose it can have two words, as "API key" does.
fn name_at(text: &str, word: &Range<usize>) -> Option<SecretName> {
    let name = SecretName::of(&text[word.clone()])?;
    if text[word.start..].starts_with("KEY BLOCK-") {
        return None;
    }
    let earlier = text_before(text, word.start, 16).strip_suffix([' ', '.']);
    if text[word.clone()].eq_ignore_ascii_case("key") && earlier.is_some_and(name::is_key_qualifier) {
        return Some(SecretName { kind: NameKind::Credential, ..name });
    }
    Some(SecretName { is_setting: name.is_setting || text[..word.start].ends_with('.'), ..name })
}

/// The argument after a flag that ends at `end`: on the same line, on a continued one, or as the next item of a list.
fn next_argument(text: &str, end: usize) -> Option<Candidate<'_>> {
    let is_quote = |byte: u8| b"\"'\\".contains(&byte);
    let skip_blanks = |start| run_end(text, start, |byte| byte.is_ascii_whitespace());
    let (after_quote, after_spaces) = (run_end(text, end, is_quote), skip_spaces(text, end));
    if after_quote > end && text[after_quote..].starts_with(',') {
        // In code that declares a flag, the next item is another flag or a description.
        let is_value = |item: &Candidate| item.quoted && !item.text().starts_with('-') && !item.text().contains(' ');
        return Some(Candidate::at(text, skip_blanks(after_quote + 1))).filter(is_value);
    }
    let is_continued = ["\\\n", "\\\r\n"].iter().any(|ending| text[after_spaces..].starts_with(ending));
    (after_spaces > end)
        .then(|| Candidate::at(text, if is_continued { skip_blanks(after_spaces + 1) } else { after_spaces }))
}

fn after_flag(value: Candidate<'_>, flag: &str, name: SecretName) -> Option<SecretSpan> {
    let is_syntax = value.text().starts_with(['-', '|', '&', '>']) && !shape::looks_like(name.kind, value.text())
        || value.text().starts_with("--");
    let takes_value = !flag.starts_with("--no-") && (value.quoted || !is_syntax);
    // For example, "the --password flag".
    let is_prose = !value.quoted
        && ["flag", "flags", "option", "options", "argument", "is", "and", "or", "to"].contains(&value.text());
    let is_secret = match name.kind {
        NameKind::Related => shape::looks_secret(value.text()),
        _ if name.confidence == Confidence::Likely => true,
        NameKind::Password => !words::is_english(value.text()),
        _ => shape::looks_generated(value.text()),
    };
    (takes_value && !is_prose && is_secret).then(|| value.secret(name.confidence))?
}
