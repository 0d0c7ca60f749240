//! Invariants of the parsers that read configuration.

use std::path::Path;

use serde_json::json;

use crate::analysis::condition::{CallContext, Condition};
use crate::analysis::shell::{self, Word};
use crate::hook::catalogue::CATALOGUE;
use crate::hook::matcher::{Matcher, alternatives};
use crate::inventory::frontmatter::Markdown;

/// Every span lies in the source, a plain word is what its span says, and quoting makes any text one word.
pub fn shell(source: &str) {
    let syntax = shell::parse(source);
    let commands = syntax.as_ref().and_then(shell::ShellSyntax::commands);
    assert!(commands.is_none() || !shell::has_unclosed_block(source));
    assert!(syntax.is_none() || !shell::has_unclosed_quote(source));
    for command in commands.iter().flatten() {
        assert!(command.words.iter().all(|word| source.get(word.span.clone()).is_some()));
        assert!(command.assignments.iter().all(|word| source.get(word.assignment().unwrap().1.span).is_some()));
    }
    if let Some(syntax) = syntax {
        let is_as_written =
            |word: &Word| word.bare().is_none_or(|text| source[word.span.clone()].replace("\\\n", "") == text);
        for statement in &syntax.statements {
            assert!(source.is_char_boundary(statement.at) && statement.words.iter().all(is_as_written));
            assert!(syntax.here_document(statement).is_none_or(|body| source.get(body).is_some()));
        }
        assert!(syntax.operators.iter().all(|(operator, span)| source[span.clone()] == **operator));
        for used in &syntax.expansions {
            assert!(source[used.span.clone()].starts_with('$') && source.get(used.modifier.clone()).is_some());
        }
        assert!(shell::bashisms(source, &syntax).iter().all(|bashism| source.is_char_boundary(bashism.at)));
    }

    let quoted = shell::parse(&format!("'{}'", source.replace('\'', r"'\''"))).unwrap();
    assert_eq!(Vec::from_iter(quoted.statements.iter().flat_map(|command| &command.words).map(Word::text)), [source]);
}

/// Frontmatter has fields or a fault, and every place in it can be shown.
pub fn frontmatter(source: &str) {
    let markdown = Markdown::parse(Path::new("SKILL.md"), source);
    if let Some(error) = &markdown.error {
        assert!(markdown.fields().value.is_null() && error.location.line() <= source.lines().count());
    }
    let mut pending = vec![markdown.fields()];
    // Aliases can make far more values than there are places.
    for _ in 0..200 {
        let Some(node) = pending.pop() else { break };
        let (key, value) = (node.key_location(), node.location());
        assert!(source.get(value.span()).is_some() && key.span().start <= value.span().start && value.column() > 0);
        assert!(value.shown_line(&Default::default()).is_none_or(|(line, marked)| line.get(marked).is_some()));
        pending.extend(node.items().chain(node.members().map(|(_, member)| member)));
    }
}

/// A matcher is answered or refused, and matches what any of its alternatives does.
pub fn matcher(text: &str, value: &str) {
    let event = CATALOGUE.event("PreToolUse").unwrap();
    let matcher = Matcher::new(event, Some(text));
    let answer = matcher.matches(value);
    assert!(!matcher.matches_everything() || matcher.matches("Bash") == Some(true));
    let Matcher::Pattern(pattern) = &matcher else { return };
    assert!(pattern.mcp_fragments().is_none_or(|fragments| fragments.len() <= 256));

    let parts = alternatives(text);
    assert!(!parts.is_empty() && text.contains(&parts.join("|")));
    // A back reference means something else without the groups of the other alternatives.
    if parts.join("|") == text && !text.contains('\\') {
        let alone = |part: &&str| Matcher::new(event, Some(&format!("(?:{part})"))).matches(value);
        let answers: Option<Vec<_>> = parts.iter().map(alone).collect();
        assert!(answer.zip(answers).is_none_or(|(answer, answers)| answer == answers.contains(&true)));
    }
}

/// A rule holds for its own tool only, and a leading wildcard takes nothing from a rule about commands.
pub fn condition(specifier: &str, operand: &str) {
    let input = json!({"command": operand, "file_path": operand});
    let holds = |rule: String, tool| {
        let call =
            CallContext { tool, input: Some(&input), project: "/home/dev/shop".as_ref(), home: "/home/dev".as_ref() };
        Condition::parse(&rule).holds(&call)
    };
    for (tool, other) in [("Bash", "Edit"), ("Edit", "Bash")] {
        assert_eq!(holds(format!("{tool}({specifier})"), other), Some(false));
    }
    let is_wildcard = !matches!(specifier, "" | "*") && !specifier.trim().ends_with(":*");
    if holds(format!("Bash({specifier})"), "Bash") == Some(true) && is_wildcard {
        assert_ne!(holds(format!("Bash(*{})", specifier.trim()), "Bash"), Some(false));
    }
    if holds(format!("Edit({specifier})"), "Edit") == Some(true)
        && specifier.ends_with(|last| !matches!(last, '/' | '*'))
    {
        assert_ne!(holds(format!("Edit({specifier}*)"), "Edit"), Some(false));
    }
}
