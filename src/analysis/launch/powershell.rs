//! Reads a PowerShell command line, as far as it is one plain command. Anything more is left unjudged.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use super::expansion::{Field, PLACEHOLDERS};

/// The words of the command after expansion. `variables` holds the environment variables whose values are known.
pub fn fields(line: &str, variables: &HashMap<String, String>) -> Option<Vec<Field>> {
    let line = line.trim();
    let command = match line.strip_prefix('&') {
        Some(called) => called,
        // Without the call operator this is a value, which PowerShell prints.
        None if line.starts_with(['"', '\'', '$']) => return None,
        None => line,
    };
    let mut letters = command.chars().peekable();
    let mut fields = Vec::new();
    loop {
        while letters.next_if_eq(&' ').is_some() {}
        if letters.peek().is_none() {
            return Some(fields);
        }
        fields.push(word(&mut letters, variables)?);
    }
}

fn word(letters: &mut Peekable<Chars>, variables: &HashMap<String, String>) -> Option<Field> {
    // Whether `~` is expanded depends on the version of PowerShell.
    let mut field = Field { text: String::new(), is_known: letters.peek() != Some(&'~'), is_split: false };
    let mut open_quote = None;
    while let Some(letter) = letters.next() {
        match (open_quote, letter) {
            (None, ' ') => break,
            (None, '"' | '\'') => open_quote = Some(letter),
            (Some(quote), _) if letter == quote => open_quote = None,
            (Some('\''), _) => field.text.push(letter),
            (_, '`') | (None, ';' | '|' | '&' | '(' | ')' | '{' | '}' | '\n' | '#' | ',' | '@') => return None,
            (_, '$') => match variable(letters, variables) {
                Some(value) => field.text.push_str(value),
                None => field.is_known = false,
            },
            _ => field.text.push(letter),
        }
    }
    open_quote.is_none().then_some(field)
}

/// The value of the variable whose name follows a `$`.
fn variable<'a>(letters: &mut Peekable<Chars>, variables: &'a HashMap<String, String>) -> Option<&'a str> {
    let has_braces = letters.next_if_eq(&'{').is_some();
    let name: String =
        std::iter::from_fn(|| letters.next_if(|it| it.is_alphanumeric() || "_:".contains(*it))).collect();
    if has_braces {
        letters.next_if_eq(&'}')?;
    }
    let name = name.to_uppercase();
    let is_placeholder = PLACEHOLDERS.contains(&name.as_str());
    match name.strip_prefix("ENV:") {
        // Windows has no such environment variable unless the user has set one.
        Some("HOME") => None,
        Some(name) => variables.get(name).map(String::as_str),
        // Claude Code fills in only the form with braces. The bare one is a PowerShell variable that was never set.
        None if is_placeholder && !has_braces => Some(""),
        None if is_placeholder || name == "HOME" => variables.get(&name).map(String::as_str),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Option<Vec<String>> {
        let variables = HashMap::from([("CLAUDE_PROJECT_DIR".to_owned(), r"C:\my shop".to_owned())]);
        let shown = |field: Field| if field.is_known { field.text } else { "?".to_owned() };
        Some(fields(line, &variables)?.into_iter().map(shown).collect())
    }

    #[test]
    fn one_plain_command_is_expanded() {
        assert_eq!(words(r#"& "$env:CLAUDE_PROJECT_DIR\a.ps1" 'b $c'"#).unwrap(), [r"C:\my shop\a.ps1", "b $c"]);
        assert_eq!(words("node ${CLAUDE_PROJECT_DIR}/a.js $other").unwrap(), ["node", r"C:\my shop/a.js", "?"]);
        assert_eq!(words(r#"node "$CLAUDE_PROJECT_DIR/a.js""#).unwrap(), ["node", "/a.js"]);
    }

    #[test]
    fn anything_else_is_not_read() {
        for line in ["a; b", "a | b", "if (Test-Path a) { ./a }", r#""a.ps1""#, "a 'b", "a `\"b", "$x = 1"] {
            assert_eq!(words(line), None, "{line}");
        }
    }
}
