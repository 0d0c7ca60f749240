//! Where comments, strings, regular expressions and names begin and end.

use super::language::Language;

const LONGEST_REGEX: usize = 1024;

/// Blanks out comments, and Python's triple-quoted strings, which are mostly documentation. Such a string leaves
/// a pair of parentheses, so that its lines stay one statement.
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
            let is_string = open == close;
            code.extend(rest[..length].bytes().enumerate().map(|(at, byte)| match byte {
                b'\n' => '\n',
                _ if is_string && at == 0 => '(',
                _ if is_string && at == length - 1 => ')',
                _ => ' ',
            }));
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

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The result is empty if the text does not start with a name.
pub fn leading_name(text: &str) -> &str {
    text.split(|character| !is_name_character(character)).next().unwrap_or_default()
}

/// The result is empty if the text does not end with a name.
pub fn trailing_name(text: &str) -> &str {
    text.rsplit(|character| !is_name_character(character)).next().unwrap_or_default()
}

/// The offsets at which `name` stands as a whole word.
pub fn mentions(text: &str, name: &str) -> impl Iterator<Item = usize> {
    let is_whole = move |at: &usize| {
        !text[..*at].ends_with(is_name_character) && !text[at + name.len()..].starts_with(is_name_character)
    };
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}

/// The text after each `NAME=` in shell code.
pub fn assigned_values<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    mentions(text, name).filter_map(|at| text[at + name.len()..].strip_prefix('='))
}
