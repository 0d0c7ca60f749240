//! Expands the variables in a word, as far as their values are known.

use std::collections::HashMap;

use crate::analysis::shell::{Quoting, Word, WordPart};

/// Longer command lines are not read, and longer values of variables are unknown.
pub const LONGEST_TEXT: usize = 16 * 1024;
/// Exec form has no shell. Claude Code substitutes only these variables, and only when they are written with braces.
pub const PLACEHOLDERS: [&str; 2] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"];

/// A word after expansion.
#[derive(Clone, Debug)]
pub struct ExpandedWord {
    /// The text, without the parts that are not known.
    pub text: String,
    pub is_known: bool,
    /// An unquoted variable held a space, so the word was cut short there.
    pub is_split: bool,
}

impl ExpandedWord {
    pub fn file_name(&self) -> &str {
        self.text.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// The file's name without the ending that programs have on Windows.
    pub fn program_name(&self) -> &str {
        self.file_name().strip_suffix(".exe").unwrap_or(self.file_name())
    }
}

/// Expands an argument in exec form.
pub fn fill_in(argument: &str, variables: &HashMap<String, String>) -> ExpandedWord {
    let mut text = argument.to_owned();
    for name in PLACEHOLDERS {
        if let Some(value) = variables.get(name) {
            text = text.replace(&format!("${{{name}}}"), value);
        }
    }
    let is_known = !text.contains("${CLAUDE_") && !text.contains("${user_config.");
    ExpandedWord { text, is_known, is_split: false }
}

/// The words that one written word becomes.
pub fn expand(word: &Word, variables: &HashMap<String, String>) -> Vec<ExpandedWord> {
    let blank = || ExpandedWord { text: String::new(), is_known: true, is_split: false };
    let (mut fields, mut field) = (Vec::new(), blank());
    for (index, part) in word.parts.iter().enumerate() {
        match part {
            WordPart::Text(text, Quoting::Bare) if index == 0 && text.starts_with('~') => {
                let home = variables.get("HOME").filter(|_| text == "~" || text.starts_with("~/"));
                field.is_known = home.is_some();
                field.text = format!("{}{}", home.map_or("", String::as_str), &text[1..]);
            }
            WordPart::Text(text, _) => field.text.push_str(text),
            WordPart::Variable(name, quoting) | WordPart::VariableOr(name, quoting) => match variables.get(name) {
                None => field.is_known = false,
                Some(value) if field.text.len() + value.len() > LONGEST_TEXT || fields.len() > 64 => {
                    field.is_known = false
                }
                Some(value) if value.is_empty() && matches!(part, WordPart::VariableOr(..)) => field.is_known = false,
                Some(value) if *quoting == Quoting::Quoted => field.text.push_str(value),
                Some(value) => {
                    let mut pieces = value.splitn(64, [' ', '\t', '\n']);
                    field.text.extend(pieces.next());
                    for piece in pieces {
                        fields.push(ExpandedWord { is_split: true, ..std::mem::replace(&mut field, blank()) });
                        field.text.push_str(piece);
                    }
                }
            },
            WordPart::Computed => field.is_known = false,
        }
        let is_pattern = |text: &str| {
            text.contains(['*', '?'])
                || text.contains('{') && text.contains(',')
                || text.contains('[') && text.contains(']')
        };
        field.is_known &= !matches!(part, WordPart::Text(text, Quoting::Bare) if is_pattern(text));
    }
    fields.push(field);
    fields
}
