//! Values that follow their names with only spaces or words between: in sentences, in SQL and in commands.

use std::ops::Range;

use super::name::{Kind, Name, is_fact};
use super::value::{Value, line_after, line_before, run_end, skip_spaces};
use super::{Confidence, Secret, shape, words};

/// As in "the password for the staging admin user is …".
const MOST_WORDS_BETWEEN: usize = 7;
/// The words that a value can follow.
const LINKS: &[&str] = &["is", "was", "are", "to", "be", "as", "=", "-", "->", "—", "–", "→", "|"];
/// The words that can stand between a link and the value.
const FILLERS: &[&str] = &["now", "still", "just", "currently", "actually", "probably", "simply", "this", "set"];

pub fn secret(text: &str, word: &Range<usize>, name: Name) -> Option<Secret> {
    let after_name = word.end + text[word.end..].strip_prefix("'s").map_or(0, |_| 2);
    let mut at = run_end(text, after_name, |byte| byte == b',' || byte == b':');
    let has_punctuation = at > after_name;
    let mut is_linked = after_name > word.end;
    for words_between in 0..=MOST_WORDS_BETWEEN {
        let start = run_end(text, at, |byte| byte.is_ascii_whitespace());
        // Only a colon leads on to the next line.
        let is_on_next_line = text[at..start].contains('\n');
        if start == at || is_on_next_line && !text[..at].ends_with(':') {
            return None;
        }
        let whole = Value::at(text, start);
        let (passed, is_quoted) = (whole.text(), whole.quoted);
        at = whole.span.end + usize::from(is_quoted && text[whole.span.end..].starts_with(['"', '\'', '`']));
        let value = whole.in_sentence();
        let is_secret = match words_between {
            // After a colon on the same line, the value has been judged as that of an assignment.
            0 if has_punctuation && !is_on_next_line => false,
            0 if !is_linked => is_secret_after_name(text, word, name, &value),
            _ => is_linked && is_secret_after_link(name, &value),
        };
        if is_secret && !value.is_expression() {
            return value.secret(Confidence::Possible);
        }
        let is_about_else = words_between == 0 && is_fact(passed) && passed != "at";
        if is_on_next_line
            || is_about_else
            || passed.ends_with(['.', '?', '!'])
            || !name.is_clear() && words_between >= 1
        {
            return None;
        }
        is_linked = LINKS.contains(&passed) || passed.ends_with(':') || is_linked && FILLERS.contains(&passed);
    }
    None
}

/// As in `WITH PASSWORD '…'`, `ENV API_TOKEN …` and "here is the token …".
fn is_secret_after_name(text: &str, word: &Range<usize>, name: Name, value: &Value<'_>) -> bool {
    if !name.is_clear() {
        return name.kind == Kind::Doubtful && shape::is_random(value.text());
    }
    let command = line_before(text, word.start).split_whitespace().next_back().unwrap_or_default();
    let is_set = name.is_setting && ["ENV", "set", "setx", "setenv", "-x", "-gx"].contains(&command)
        || &text[word.clone()] == "requirepass";
    let is_given = is_set || value.quoted && name.kind == Kind::Password;
    let is_plain_value = !words::is_english(value.text()) && words::parts(value.text()).next().is_some();
    shape::looks_like(name.kind, value.text()) || is_given && is_plain_value
}

fn is_secret_after_link(name: Name, value: &Value<'_>) -> bool {
    let text = value.text();
    if name.kind != Kind::Password {
        let least = if name.kind == Kind::Credential { 0 } else { 16 };
        return text.len() >= least && shape::looks_like(name.kind, text);
    }
    let is_said = value.rest().trim_start_matches(['.', '!']).trim().is_empty() || value.rest().starts_with(',');
    let is_lone_word = is_said && text.len() >= 8 && words::is_letters(text) && Name::of(text).is_none();
    shape::looks_like(name.kind, text)
        || words::is_digits(text) && text.len() >= 5
        || (value.quoted || is_lone_word) && !words::is_english(text)
}

/// SQL's `IDENTIFIED BY '…'`, also with a plugin between the two words, and `SET PASSWORD FOR user = '…'`.
pub fn in_sql(text: &str, word: &Range<usize>) -> Option<Secret> {
    let written = &text[word.clone()];
    let (middle, link) = match written {
        "IDENTIFIED" | "identified" => (" with ", " by "),
        "PASSWORD" | "password" => (" for ", " = "),
        _ => return None,
    };
    let line = line_after(text, word.end).to_ascii_lowercase();
    let is_near =
        |&at: &usize| at == 0 && link == " by " || line.starts_with(middle) && line[..at].split(' ').count() == 3;
    let value = Value::at(text, skip_spaces(text, word.end + line.find(link).filter(is_near)? + link.len()));
    let earlier = line_before(text, word.start);
    let is_sql = written.starts_with(char::is_uppercase)
        || ["create user ", "alter user ", "grant ", "set "].iter().any(|start| earlier.contains(start));
    let is_secret = is_sql && !words::is_common(value.text()) || shape::looks_like(Kind::Password, value.text());
    is_secret.then(|| value.secret(Confidence::Possible))?
}
