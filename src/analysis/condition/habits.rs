//! Recognises notations that people bring to a specifier from elsewhere, and that Claude Code reads as plain text.

use super::Operand;
use crate::hook::catalogue::CATALOGUE;

/// Programs whose second word is the name of a subcommand.
const WITH_SUBCOMMANDS: [&str; 8] = ["git", "gh", "npm", "pnpm", "yarn", "cargo", "docker", "kubectl"];

/// Whether the specifier runs on into further rules, as in `Bash(a)|Bash(b)`.
pub fn holds_several_rules(specifier: &str) -> bool {
    specifier.split(')').skip(1).any(|after| {
        let next =
            after.trim_start_matches([' ', '|', ',', '&', ';']).trim_start_matches("or ").trim_start_matches("OR ");
        next.split_once('(').is_some_and(|(tool, _)| CATALOGUE.tool_names().any(|known| known == tool))
    })
}

/// Inside quotes, any notation may be an argument that is meant literally.
pub fn has_quotes(specifier: &str) -> bool {
    specifier.contains(['\'', '"'])
}

pub fn looks_like_regex(specifier: &str, operand: Operand) -> bool {
    let has_regex_syntax = specifier.starts_with('^')
        || specifier.contains("\\s+")
        || specifier.contains(".*") && (specifier.ends_with('$') || specifier.contains("\\."))
        || operand == Operand::Command && repeats_any(specifier)
        || encloses(specifier, '(', '|', ')') && !specifier.contains("$(");
    has_regex_syntax && !has_quotes(specifier)
}

/// Whether the specifier has a list such as `{a,b}`.
pub fn has_brace_list(specifier: &str) -> bool {
    encloses(specifier, '{', ',', '}')
}

/// Whether the specifier of a path rule is a list of paths.
pub fn lists_paths(specifier: &str) -> bool {
    has_brace_list(specifier)
        || specifier.contains('|')
        || [", *", ",*", "*,", ", .", ",.", ", ~", ", /"].iter().any(|joint| specifier.contains(joint))
}

pub fn takes_subcommand(program: &str) -> bool {
    WITH_SUBCOMMANDS.contains(&program)
}

fn encloses(text: &str, open: char, separator: char, close: char) -> bool {
    text.split(open).skip(1).any(|rest| rest.split_once(close).is_some_and(|(inner, _)| inner.contains(separator)))
}

/// Whether a `.*` stands for any text, and not for hidden files or the ending of a file's name.
fn repeats_any(specifier: &str) -> bool {
    let program = specifier.split([' ', '.']).next().unwrap_or_default();
    specifier.starts_with(".*")
        || takes_subcommand(program)
            && specifier.ends_with(".*")
            && specifier.split(' ').count() <= 3
            && !specifier.contains(" add ")
}
