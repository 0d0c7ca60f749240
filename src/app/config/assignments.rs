//! Splits `config.toml` into its assignments. Each is parsed by itself, so a mistake in one cannot hide the others.

use toml::{Table, Value};

/// An array or inline table that is not closed within these limits counts as a mistake.
const MAX_STATEMENT_LINES: usize = 200;
const MAX_STATEMENT_BYTES: usize = 16 << 10;

pub(super) struct Assignment {
    /// Counted from 1.
    pub line: usize,
    /// The key, with the names of the tables that it is in.
    pub path: Vec<String>,
    /// `None` if the assignment is not valid TOML. The value is never a table.
    pub value: Option<Value>,
}

/// The iterator is lazy, so that the caller can stop early. Going through a whole file that is not TOML is slow.
pub(super) fn assignments(source: &str) -> impl Iterator<Item = Assignment> {
    let lines: Vec<&str> = source.lines().collect();
    let mut reader = StatementReader { lines, next: 0, table: Vec::new(), follows_mistake: false };
    std::iter::from_fn(move || reader.statement()).flatten()
}

struct StatementReader<'a> {
    lines: Vec<&'a str>,
    next: usize,
    /// The path of the last header.
    table: Vec<String>,
    follows_mistake: bool,
}

impl StatementReader<'_> {
    fn statement(&mut self) -> Option<Vec<Assignment>> {
        let text = self.lines.get(self.next)?.trim();
        self.next += 1;
        let line = self.next;
        // After a mistake, a line without a key is taken to be the rest of the faulty value.
        let is_rest_of_mistake = self.follows_mistake && !text.contains('=') && !text.starts_with('[');
        if text.is_empty() || text.starts_with('#') || is_rest_of_mistake {
            return Some(Vec::new());
        }
        self.follows_mistake = false;
        if text.starts_with('[') {
            let path = path_of(text);
            let is_valid = path.is_some();
            self.table = path.unwrap_or_else(|| guessed_header(text));
            return Some(if is_valid {
                Vec::new()
            } else {
                vec![Assignment { line, path: self.table.clone(), value: None }]
            });
        }
        let mut found = Vec::new();
        match self.parse_from(line - 1) {
            Some(table) => flatten(table, &self.table, line, &mut found),
            None => {
                self.follows_mistake = text.contains(['[', '{']);
                let key = text.split(['=', ':']).next().unwrap_or(text).trim();
                let key = path_of(&format!("{key} = 0")).unwrap_or_else(|| vec![first_word(key)]);
                found.push(Assignment { line, path: [self.table.clone(), key].concat(), value: None });
            }
        }
        Some(found)
    }

    /// Parses the fewest lines from `first` on that make a whole statement, and moves past them.
    fn parse_from(&mut self, first: usize) -> Option<Table> {
        let value = self.lines[first].split_once('=').map_or("", |(_, value)| value.trim_start());
        let may_continue = ["[", "{", r#"""""#, "'''"].iter().any(|opening| value.starts_with(opening));
        let mut statement = String::new();
        for (end, line) in self.lines.iter().enumerate().skip(first) {
            statement.extend([*line, "\n"]);
            if let Ok(table) = statement.parse() {
                self.next = end + 1;
                return Some(table);
            }
            if !may_continue || end - first >= MAX_STATEMENT_LINES || statement.len() > MAX_STATEMENT_BYTES {
                break;
            }
        }
        None
    }
}

/// The path that one header or one assignment names.
fn path_of(statement: &str) -> Option<Vec<String>> {
    let mut value = Value::Table(statement.parse().ok()?);
    let mut path = Vec::new();
    while let Value::Table(table) = value {
        let Some((key, inner)) = table.into_iter().next() else { break };
        path.push(key);
        value = inner;
    }
    Some(path)
}

/// What a faulty header, such as `[prices.my/model`, was meant to name.
fn guessed_header(text: &str) -> Vec<String> {
    let names = text.trim_start_matches('[').split([']', '#']).next().unwrap_or_default();
    names.splitn(2, '.').map(|name| name.trim_matches([' ', '"', '\'']).to_owned()).collect()
}

fn first_word(text: &str) -> String {
    text.split_whitespace().next().unwrap_or_default().to_owned()
}

fn flatten(table: Table, above: &[String], line: usize, found: &mut Vec<Assignment>) {
    for (key, value) in table {
        let path = [above, &[key]].concat();
        match value {
            Value::Table(inner) => flatten(inner, &path, line, found),
            value => found.push(Assignment { line, path, value: Some(value) }),
        }
    }
}
