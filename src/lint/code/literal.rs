//! Just enough of Python, JavaScript and jq to tell comments from code, and to read an object that is written out.

use serde_json::{Map, Value};

use super::language::Language;

const LONGEST_OBJECT: usize = 4096;
const LONGEST_REGEX: usize = 1024;
const MAX_DEPTH: usize = 4;

/// Blanks out comments, and Python's triple-quoted strings, which are mostly documentation.
pub fn without_comments(source: &str, language: Language) -> String {
    let comments: &[(&str, &str)] = match language {
        Language::Python => &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''")],
        _ => &[("//", "\n"), ("/*", "*/")],
    };
    let mut code = String::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let length = if let Some((open, close)) = comments.iter().find(|(open, _)| rest.starts_with(open)) {
            let length = rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len());
            code.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            length
        } else {
            let regex = || regex_length(&code, rest).filter(|_| language == Language::Node);
            let length = string_length(rest).or_else(regex).unwrap_or(first.len_utf8());
            code.push_str(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    code
}

/// The length of the JavaScript regular expression that `text` starts with. After a value, a `/` divides.
pub fn regex_length(before: &str, text: &str) -> Option<usize> {
    let mut characters = text.strip_prefix('/')?.char_indices().take(LONGEST_REGEX);
    let before = before.trim_end();
    if !(before.is_empty() || before.ends_with(|last| "(,=:[!&|?{;>".contains(last)) || before.ends_with("return")) {
        return None;
    }
    let mut is_in_class = false;
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '[' | ']' => is_in_class = character == '[',
            '/' if !is_in_class => return Some(at + 2),
            '\n' => break,
            _ => {}
        }
    }
    None
}

/// The length of the string that `text` starts with. One that is left open ends with its line.
pub fn string_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|first| "\"'`".contains(*first))?;
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote || character == '\n' && quote != '`' {
            return Some(at + 1);
        }
    }
    Some(text.len())
}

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

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The result is empty if the text does not start with a name.
pub fn leading_name(text: &str) -> &str {
    text.split(|character| !is_name_character(character)).next().unwrap_or_default()
}
