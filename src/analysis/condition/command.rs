//! The specifier of a Bash rule, which is tried on each simple command of a line.

use crate::analysis::shell::{self, Word, WordPart};
use crate::text::wildcard;

/// Programs that start another program. Claude Code may match a rule against the inner command, in ways that are not
/// modelled here.
const WRAPPERS: [&str; 10] = ["timeout", "time", "nice", "nohup", "stdbuf", "env", "xargs", "command", "exec", "sudo"];

/// Returns `None` when the line holds something that Claude Code cannot analyse either. The hook may then fire anyway.
pub(super) fn fits(specifier: &str, line: &str) -> Option<bool> {
    let mut answer = Some(false);
    for command in shell::parse(line)?.commands()? {
        if command.starts_for_loop() {
            answer = None;
            continue;
        }
        let words: Option<Vec<_>> = command.words.iter().map(literal).collect();
        let as_written: Vec<_> = command.words.iter().filter_map(|word| line.get(word.span.clone())).collect();
        match words {
            Some(words) if fits_simple(specifier, &words.join(" ")) => return Some(true),
            _ if fits_simple(specifier, &as_written.join(" ")) => return Some(true),
            Some(words) if words.first().is_some_and(|program| WRAPPERS.contains(&program.as_str())) => answer = None,
            Some(_) if !command.flow.is_nested && command.assignments.iter().all(|word| literal(word).is_some()) => {}
            _ => answer = None,
        }
    }
    answer
}

/// Whether a specifier is itself a pipeline or a list. Such a specifier cannot match a simple command.
pub fn spans_commands(specifier: &str) -> bool {
    shell::parse(specifier).and_then(|syntax| syntax.commands()).is_some_and(|commands| commands.len() > 1)
}

/// Whether the specifier covers one simple command.
pub fn fits_simple(specifier: &str, command: &str) -> bool {
    let glob = |pattern: &str| wildcard::matches(pattern, command);
    let specifier = specifier.trim();
    match specifier.strip_suffix(":*") {
        // In this older form the rest is literal, stars included.
        Some(prefix) => command.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
        None => glob(specifier) || specifier.strip_suffix(" *").is_some_and(glob),
    }
}

fn literal(word: &Word) -> Option<String> {
    word.parts.iter().map(|part| if let WordPart::Text(text, _) = part { Some(text.as_str()) } else { None }).collect()
}
