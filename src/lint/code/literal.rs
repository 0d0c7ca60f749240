//! Reads an object that is written out in JSON, Python, JavaScript or jq.

use serde_json::{Map, Value};

use super::lexical::string_length;

const LONGEST_OBJECT: usize = 4096;
const MAX_DEPTH: usize = 4;

/// The object that `text` starts with, and what follows it. Returns `None` if any value but a message is computed.
pub fn object(text: &str) -> Option<(Value, &str)> {
    let window = &text[..text.floor_char_boundary(LONGEST_OBJECT)];
    let (value, rest) = members(window, 0)?;
    Some((value, &text[window.len() - rest.len()..]))
}

fn members(text: &str, depth: usize) -> Option<(Value, &str)> {
    let mut rest = text.trim_start().strip_prefix('{').filter(|_| depth < MAX_DEPTH)?;
    let mut object = Map::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix('}') {
            return Some((object.into(), after));
        }
        let (key, after) = rest.split_once(':')?;
        let key = key.trim().trim_matches(['"', '\'']);
        if !key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
            return None;
        }
        let (value, after) = member(key, after.trim_start(), depth)?;
        object.insert(key.to_owned(), value);
        rest = after.trim_start().strip_prefix(',').unwrap_or(after);
    }
}

fn member<'a>(key: &str, text: &'a str, depth: usize) -> Option<(Value, &'a str)> {
    if text.starts_with('{') {
        return members(text, depth + 1);
    }
    let (written, rest) = text.split_at(expression_length(text)?);
    let is_prose = ["reason", "message", "context"].iter().any(|ending| key.to_lowercase().ends_with(ending));
    let value = match written.trim() {
        _ if is_prose => "…".into(),
        "true" | "True" => true.into(),
        "false" | "False" => false.into(),
        written => {
            let word = written.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
            word.chars().all(|character| character.is_ascii_alphabetic()).then_some(word)?.into()
        }
    };
    Some((value, rest))
}

/// The length of the text up to the comma or brace that ends a member.
fn expression_length(text: &str) -> Option<usize> {
    let (mut at, mut open) = (0, 0_usize);
    loop {
        let character = text[at..].chars().next()?;
        match character {
            ',' | '}' if open == 0 => return Some(at),
            '(' | '[' | '{' => open += 1,
            ')' | ']' | '}' => open = open.checked_sub(1)?,
            _ => {}
        }
        at += string_length(&text[at..]).unwrap_or(character.len_utf8());
    }
}
