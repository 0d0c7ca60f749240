//! Reads a PowerShell command line, as far as it is one plain command. Anything more complex is not analysed.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use super::expansion::{ExpandedWord, PLACEHOLDERS};

/// The words of the command after expansion. `variables` holds the environment variables whose values are known.
pub fn expand_line(line: &str, variables: &HashMap<String, String>) -> Option<Vec<ExpandedWord>> {
    let line = line.trim();
    let command = match line.strip_prefix('&') {
        Some(called) => called,
        // Without the call operator this is a value, which PowerShell prints.
        None if line.starts_with(['"', '\'', '$']) => return None,
        None => line,
    };
    let mut characters = command.chars().peekable();
    let mut fields = Vec::new();
    loop {
        while characters.next_if_eq(&' ').is_some() {}
        if characters.peek().is_none() {
            return Some(fields);
        }
        fields.push(word(&mut characters, variables)?);
    }
}

fn word(characters: &mut Peekable<Chars>, variables: &HashMap<String, String>) -> Option<ExpandedWord> {
    // Whether `~` is expanded depends on the version of PowerShell.
    let mut field = ExpandedWord { text: String::new(), is_known: characters.peek() != Some(&'~'), is_split: false };
    let mut open_quote = None;
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, ' ') => break,
            (None, '"' | '\'') => open_quote = Some(character),
            (Some(quote), _) if character == quote => open_quote = None,
            (Some('\''), _) => field.text.push(character),
            (_, '`') | (None, ';' | '|' | '&' | '(' | ')' | '{' | '}' | '\n' | '#' | ',' | '@') => return None,
            (_, '$') => match variable(characters, variables) {
                Some(value) => field.text.push_str(value),
                None => field.is_known = false,
            },
            _ => field.text.push(character),
        }
    }
    open_quote.is_none().then_some(field)
}

/// The value of the variable whose name follows a `$`.
fn variable<'a>(characters: &mut Peekable<Chars>, variables: &'a HashMap<String, String>) -> Option<&'a str> {
    let has_braces = characters.next_if_eq(&'{').is_some();
    let name: String =
        std::iter::from_fn(|| characters.next_if(|it| it.is_alphanumeric() || "_:".contains(*it))).collect();
    if has_braces {
        characters.next_if_eq(&'}')?;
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
        let shown = |field: ExpandedWord| if field.is_known { field.text } else { "?".to_owned() };
        Some(expand_line(line, &variables)?.into_iter().map(shown).collect())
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
