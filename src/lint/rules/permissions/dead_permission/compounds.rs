//! Bash rules for a pipeline, a list of commands or a redirection.
//!
//! Such a rule always matches the line that it spells out. With a wildcard, an allow rule is tried on each command of a
//! line alone. The other rules are also tried on the whole line, which Claude Code first rewrites: it drops the
//! redirections, and puts a space on both sides of each operator. It skips that test if every command only reads.

use crate::analysis::condition::command;
use crate::analysis::permission::List;
use crate::lint::rules::permissions::fault::{Advice, Certainty, Fault};

/// Programs that are useless at the start of a pipeline without an address.
const DOWNLOADERS: &[&str] = &["curl", "wget"];
/// Programs that Claude Code runs without asking, as long as they only read inside the project.
const READERS: &[&str] =
    &["base64", "cat", "cut", "echo", "find", "grep", "head", "jq", "ls", "ps", "sort", "tail", "uniq", "wc"];
/// With one of these, `find` or `sort` no longer only reads.
const WRITING_OPTIONS: &[&str] = &[" -delete", " -exec", " -fprint", " -o", " --output"];

pub fn diagnose(specifier: &str, list: List) -> Option<Fault> {
    if list == List::Allow {
        diagnose_allow(specifier)
    } else {
        diagnose_redirection(specifier).or_else(|| diagnose_readers(specifier)).or_else(|| diagnose_pipeline(specifier))
    }
}

fn diagnose_allow(specifier: &str) -> Option<Fault> {
    const SPANS_COMMANDS: &str = "spans several commands, but is tried on each alone";
    let one_each = || Advice::text("write one rule for each command");
    if let Some(prefix) = specifier.strip_suffix(":*") {
        let fault = Fault::new(Certainty::Possible, SPANS_COMMANDS, one_each());
        return command::spans_commands(prefix).then(|| fault.with_consequence("it allows no further arguments"));
    }
    // A `*` inside a word is more likely the shell's own, in a line that was saved as it was run.
    let is_meant_as_wildcard = specifier.split(' ').any(|word| word == "*")
        || specifier.strip_suffix('*').is_some_and(|stem| stem.ends_with(char::is_alphanumeric));
    if !is_meant_as_wildcard {
        None
    } else if command::spans_commands(specifier) {
        Some(Fault::new(Certainty::Likely, SPANS_COMMANDS, one_each()))
    } else {
        has_redirection(specifier).then(|| lost_redirection("leave the redirection out"))
    }
}

fn has_redirection(specifier: &str) -> bool {
    specifier.contains('>') || specifier.contains(" < ")
}

fn lost_redirection(advice: &str) -> Fault {
    Fault::new(Certainty::Likely, "has a redirection, which is removed before the test", Advice::text(advice))
}

fn diagnose_redirection(specifier: &str) -> Option<Fault> {
    let has_wildcard = specifier.trim_end_matches(":*").contains('*');
    (has_wildcard && has_redirection(specifier) || specifier.starts_with('>'))
        .then(|| lost_redirection("guard the file with `Edit(PATH)`, or test the whole line in a PreToolUse hook"))
}

fn diagnose_readers(specifier: &str) -> Option<Fault> {
    let commands = specifier.split(['|', '&', ';']).map(str::trim).filter(|command| !command.is_empty());
    let mut programs = commands.map(|command| command.split([' ', '*', ':']).next().unwrap_or_default());
    let only_reads = command::spans_commands(specifier) && programs.all(|program| READERS.contains(&program));
    let may_write = WRITING_OPTIONS.iter().any(|option| specifier.contains(option));
    (only_reads && !may_write && specifier.contains('*')).then(|| {
        let advice = Advice::text("write a rule for one of the commands, or test the whole line in a PreToolUse hook");
        Fault::new(Certainty::Likely, "spans commands that only read, which are each allowed alone", advice)
            .with_consequence("it does not stop them inside the project")
    })
}

fn diagnose_pipeline(specifier: &str) -> Option<Fault> {
    let stages: Vec<_> = specifier.split('|').collect();
    let [first, .., last] = stages[..] else { return None };
    if stages.iter().any(|stage| stage.is_empty()) {
        return None;
    }
    let lacks_address = DOWNLOADERS.contains(&first.trim());
    let is_open = |edge: Option<char>| matches!(edge, Some(' ' | '*'));
    let lacks_space =
        stages.windows(2).any(|pair| !is_open(pair[0].chars().next_back()) || !is_open(pair[1].chars().next()));
    let has_wildcard = specifier.trim_end_matches(":*").contains('*');
    let complaint = match () {
        () if lacks_address => format!("has no `*` for the arguments of `{}`", first.trim()),
        () if has_wildcard && specifier.contains(":*") => "has `:*`, which works only after plain text".to_owned(),
        () if has_wildcard && lacks_space => "lacks the spaces that Claude Code puts around each `|`".to_owned(),
        () => return None,
    };
    let mut meant: Vec<_> = stages.iter().map(|stage| stage.trim().replace(":*", " *")).collect();
    if lacks_address {
        meant[0].push_str(" *");
    }
    // Beside another wildcard, a final ` *` no longer matches the bare command.
    if let Some(prefix) = last.trim().strip_suffix(":*") {
        meant[stages.len() - 1] = format!("{prefix}*");
    }
    Some(Fault::new(Certainty::Likely, complaint, Advice::Write(format!("Bash({})", meant.join(" | ")))))
}
