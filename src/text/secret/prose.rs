//! Values that follow their names with only spaces or words between: in sentences, in SQL and in commands.

use std::ops::Range;

use super::name::{NameKind, SecretName, is_property};
use super::span::{Confidence, SecretSpan};
use super::value::{Candidate, line_after, line_before, run_end, skip_spaces};
use super::{shape, words};

/// How many words may come between a name and its value, as in "the password for the staging admin user is …".
const MAX_WORDS_BETWEEN: usize = 7;
/// The words that a value can follow.
const LINKING_WORDS: &[&str] = &["is", "was", "are", "to", "be", "as", "=", "-", "->", "—", "–", "→", "|"];
/// The words that can stand between a linking word and the value.
const FILLERS: &[&str] = &["now", "still", "just", "currently", "actually", "probably", "simply", "this", "set"];

pub fn secret(text: &str, word: &Range<usize>, name: SecretName) -> Option<SecretSpan> {
    let after_name = word.end + text[word.end..].strip_prefix("'s").map_or(0, |_| 2);
    let mut at = run_end(text, after_name, |byte| byte == b',' || byte == b':');
    let has_punctuation = at > after_name;
    let mut is_linked = after_name > word.end;
    for words_between in 0..=MAX_WORDS_BETWEEN {
        let start = run_end(text, at, |byte| byte.is_ascii_whitespace());
        // The value can be on the next line only after a colon.
        let is_on_next_line = text[at..start].contains('\n');
        if start == at || is_on_next_line && !text[..at].ends_with(':') {
            return None;
        }
        let whole = Candidate::at(text, start);
        let current_word = whole.text();
        let is_quoted = whole.quoted;
        at = whole.span.end + usize::from(is_quoted && text[whole.span.end..].starts_with(['"', '\'', '`']));
        let value = whole.in_sentence();
        let is_secret = match words_between {
            // After a colon on the same line, the value has already been judged as an assignment.
            0 if has_punctuation && !is_on_next_line => false,
            0 if !is_linked => is_secret_after_name(text, word, name, &value),
            _ => is_linked && is_secret_after_link(name, &value),
        };
        if is_secret && !value.is_expression() {
            return value.secret(Confidence::Possible);
        }
        let is_about_property = words_between == 0 && is_property(current_word) && current_word != "at";
        if is_on_next_line
            || is_about_property
            || current_word.ends_with(['.', '?', '!'])
            || !name.implies_secret() && words_between >= 1
        {
            return None;
        }
        is_linked = LINKING_WORDS.contains(&current_word)
            || current_word.ends_with(':')
            || is_linked && FILLERS.contains(&current_word);
    }
    None
}

/// As in `WITH PASSWORD '…'`, `ENV API_TOKEN …` and "here is the token …".
fn is_secret_after_name(text: &str, word: &Range<usize>, name: SecretName, value: &Candidate<'_>) -> bool {
    if !name.implies_secret() {
        return name.kind == NameKind::Ambiguous && shape::is_random(value.text());
    }
    let command = line_before(text, word.start).split_whitespace().next_back().unwrap_or_default();
    let is_set = name.is_setting && ["ENV", "set", "setx", "setenv", "-x", "-gx"].contains(&command)
        || &text[word.clone()] == "requirepass";
    let is_given = is_set || value.quoted && name.kind == NameKind::Password;
    let is_plain_value = !words::is_english(value.text()) && words::parts(value.text()).next().is_some();
    shape::looks_like(name.kind, value.text()) || is_given && is_plain_value
}

fn is_secret_after_link(name: SecretName, value: &Candidate<'_>) -> bool {
    let text = value.text();
    if name.kind != NameKind::Password {
        let min_length = if name.kind == NameKind::Credential { 0 } else { 16 };
        return text.len() >= min_length && shape::looks_like(name.kind, text);
    }
    let ends_clause = value.rest().trim_start_matches(['.', '!']).trim().is_empty() || value.rest().starts_with(',');
    let is_lone_word = ends_clause && text.len() >= 8 && words::is_letters(text) && SecretName::of(text).is_none();
    shape::looks_like(name.kind, text)
        || words::is_digits(text) && text.len() >= 5
        || (value.quoted || is_lone_word) && !words::is_english(text)
}

/// SQL's `IDENTIFIED BY '…'`, also with a plugin between the two words, and `SET PASSWORD FOR user = '…'`.
pub fn in_sql(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    let written = &text[word.clone()];
    let (middle, link) = match written {
        "IDENTIFIED" | "identified" => (" with ", " by "),
        "PASSWORD" | "password" => (" for ", " = "),
        _ => return None,
    };
    let line = line_after(text, word.end).to_ascii_lowercase();
    let is_near =
        |&at: &usize| at == 0 && link == " by " || line.starts_with(middle) && line[..at].split(' ').count() == 3;
    let value = Candidate::at(text, skip_spaces(text, word.end + line.find(link).filter(is_near)? + link.len()));
    let earlier = line_before(text, word.start);
    let is_sql = written.starts_with(char::is_uppercase)
        || ["create user ", "alter user ", "grant ", "set "].iter().any(|start| earlier.contains(start));
    let is_secret = is_sql && !words::is_common(value.text()) || shape::looks_like(NameKind::Password, value.text());
    is_secret.then(|| value.secret(Confidence::Possible))?
}
