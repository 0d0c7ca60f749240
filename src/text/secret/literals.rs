//! Finds the literal values of `env` and `headers` in configuration.

use std::ops::Range;

use serde_json::Value;

use super::value::{run_end, skip_spaces, text_before};

const SECTIONS: [&str; 2] = ["env", "headers"];

/// A value that is written out in `env` or `headers`. It has no `Debug`, since the value may be a secret.
pub struct Literal {
    /// Empty for an item of a list.
    pub name: String,
    pub value: String,
    /// Where the value is written, without its quotes.
    pub span: Range<usize>,
}

/// The literals of a JSON text. It is not parsed, so that those in comments and in a broken file are found too.
pub fn in_text(text: &str) -> Vec<Literal> {
    let mut literals = Vec::new();
    for section in SECTIONS {
        let key = format!("\"{section}\"");
        let mut read_to = 0;
        for at in memchr::memmem::find_iter(text.as_bytes(), &key) {
            if at < read_to {
                continue;
            }
            let colon = run_end(text, at + key.len(), |byte| byte.is_ascii_whitespace());
            if text[colon..].starts_with(':') {
                let is_commented_out = text_before(text, at, 64).trim_end_matches([' ', '\t']).ends_with("//");
                read_to = SectionReader::new(text, is_commented_out, &mut literals).read(colon + 1, 0);
            }
        }
    }
    literals
}

/// The values in a comment whose names are in capitals, like those of environment variables.
pub fn in_comment(comment: &str) -> Vec<Literal> {
    let mut literals = Vec::new();
    SectionReader::new(comment, false, &mut literals).read(0, 1);
    literals
        .retain(|it| it.name.len() > 1 && !it.name.contains(char::is_lowercase) && !super::words::is_common(&it.name));
    literals.retain(|it| !["NOTE", "FIXME", "WARNING"].contains(&it.name.as_str()));
    literals
}

/// The literals of a parsed document, which have no spans.
pub fn in_value(value: &Value, literals: &mut Vec<Literal>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| in_value(item, literals)),
        Value::Object(members) => {
            for (key, member) in members {
                if SECTIONS.contains(&key.as_str()) {
                    leaves("", member, literals);
                } else {
                    in_value(member, literals);
                }
            }
        }
        _ => {}
    }
}

fn leaves(name: &str, value: &Value, literals: &mut Vec<Literal>) {
    let literal = |value: String| Literal { name: name.to_owned(), value, span: 0..0 };
    match value {
        Value::String(text) => literals.push(literal(text.clone())),
        Value::Number(number) => literals.push(literal(number.to_string())),
        Value::Array(items) => items.iter().for_each(|item| leaves(name, item, literals)),
        Value::Object(members) => members.iter().for_each(|(name, member)| leaves(name, member, literals)),
        _ => {}
    }
}

/// Reads the value of one `env` or `headers`.
struct SectionReader<'a> {
    text: &'a str,
    /// Whether the whole section is commented out. Brackets in comments then count towards its depth.
    is_commented_out: bool,
    /// What ends the comment that is being read.
    comment_end: Option<&'static str>,
    /// The name that the next value belongs to.
    name: Option<String>,
    literals: &'a mut Vec<Literal>,
}

impl<'a> SectionReader<'a> {
    fn new(text: &'a str, is_commented_out: bool, literals: &'a mut Vec<Literal>) -> Self {
        Self { text, is_commented_out, comment_end: None, name: None, literals }
    }

    /// Returns where the section ends. `depth` is the number of brackets that are open at `at`.
    fn read(mut self, mut at: usize, mut depth: usize) -> usize {
        while let Some(letter) = self.text[at..].chars().next() {
            let rest = &self.text[at..];
            let counts = self.comment_end.is_none() || self.is_commented_out;
            let mut next = at + letter.len_utf8();
            match letter {
                _ if self.comment_end.is_some_and(|end| rest.starts_with(end)) => {
                    next = at + self.comment_end.take().map_or(1, str::len);
                }
                '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    self.comment_end.get_or_insert(if rest.starts_with("//") { "\n" } else { "*/" });
                    next = at + 2;
                }
                '{' | '[' if counts => depth += 1,
                '}' | ']' if counts && depth <= 1 => return next,
                '}' | ']' if counts => depth -= 1,
                ',' if counts && depth == 0 => return next,
                ',' => self.name = None,
                '"' | '\'' => next = self.string(at),
                _ if letter.is_whitespace() || ":={}[]".contains(letter) => {}
                _ => next = self.word(at).max(next),
            }
            at = next;
        }
        at
    }

    fn string(&mut self, opening: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut end = opening + 1;
        while end < bytes.len() && bytes[end] != bytes[opening] && bytes[end] != b'\n' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let span = opening + 1..end.min(bytes.len());
        let after = span.end + usize::from(bytes.get(end) == Some(&bytes[opening]));
        let decoded = serde_json::from_str(&self.text[opening..after]);
        self.take(decoded.unwrap_or_else(|_| self.text[span.clone()].to_owned()), span, after);
        after
    }

    /// Reads an unquoted word, and returns where it ends. It is kept if it is a value, such as a number, or a name in a
    /// comment. Other words of a comment are prose.
    fn word(&mut self, start: usize) -> usize {
        let is_value = self.name.is_some();
        let ends = |byte: u8| byte.is_ascii_whitespace() || !is_value && b":=\"*{}[],".contains(&byte);
        let mut end = run_end(self.text, start, |byte| !ends(byte));
        if self.comment_end.is_none() {
            end = start + self.text[start..end].find([',', '}', ']']).unwrap_or(end - start);
        }
        end = start + self.text[start..end].trim_end_matches("*/").trim_end_matches(',').len();
        if is_value || self.is_name(end) {
            self.take(self.text[start..end].to_owned(), start..end, end);
        }
        end
    }

    fn is_name(&self, after: usize) -> bool {
        self.text[skip_spaces(self.text, after)..].starts_with([':', '='])
    }

    fn take(&mut self, text: String, span: Range<usize>, after: usize) {
        if self.is_name(after) {
            self.name = Some(text);
        } else {
            self.literals.push(Literal { name: self.name.take().unwrap_or_default(), value: text, span });
        }
    }
}
