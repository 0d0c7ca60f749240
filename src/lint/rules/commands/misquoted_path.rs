//! A folder or file whose quoting keeps the shell from finding it.

use std::path::Path;

use crate::analysis::launch;
use crate::analysis::shell::{self, Quoting, Word, WordPart};
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH033",
    name: "misquoted-path",
    explanation: "`~` is not expanded in quotes, and no variable is in single quotes. An unquoted variable is split \
        where its value has a space, which is reported only if the real path has one. This rule covers \
        redirections and arguments; the script that a command starts is covered by `missing-script`.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> \"~/turns.log\""}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> ~/turns.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| misquoted(context, checked)).collect()
}

fn misquoted(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let line = checked.command_line()?;
    let is_reported = context.setup.launches(checked.index).iter().any(|launch| launch.is_split);
    shell::parse(line)?.statements.iter().find_map(|statement| {
        let redirections = statement.redirections.iter().filter(|(operator, _)| !operator.starts_with("<<"));
        let files = statement.operands().iter().filter(|_| launch::takes_plain_paths(statement.program()));
        if let Some(word) = redirections.map(|(_, target)| target).chain(files).find(|word| is_unexpanded(word)) {
            let written = line.get(word.span.clone())?;
            let finding =
                checked.finding(Severity::Warning, format!("{} is not expanded in these quotes", quote(written)));
            let finding = finding
                .with_consequence("it names the wrong file")
                .with_help("use `$HOME` or the variable in double quotes");
            return Some(with_quoting_fix(checked, finding, word));
        }
        // These either do not split their operands, or work the same if they are split.
        let is_sensitive = !is_reported && !matches!(statement.program(), "echo" | "[[" | "case" | "export" | "local");
        let word = statement.operands().iter().find(|word| is_sensitive && is_split(context, checked, word))?;
        let message = format!("{} is split at a space in the path", quote(line.get(word.span.clone())?));
        let finding = checked.finding(Severity::Warning, message).with_consequence("the program gets two wrong paths");
        Some(with_quoting_fix(checked, finding.with_help("put the variable in double quotes"), word))
    })
}

fn with_quoting_fix(checked: CheckedHook<'_>, finding: Finding, word: &Word) -> Finding {
    let command = checked.command_line().and_then(|line| {
        let (before, after) = (line.get(..word.span.start)?, line.get(word.span.end..)?);
        Some(format!("{before}{}{after}", shell::requoted(line.get(word.span.clone())?)?))
    });
    checked.with_command(finding, Safety::Safe, command)
}

fn is_unexpanded(word: &Word) -> bool {
    let starts = ["~/", "$HOME/", "${HOME}/", "$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}"];
    matches!(word.parts.first(), Some(WordPart::Text(text, Quoting::Quoted)) if starts.iter().any(|start| text.starts_with(start)))
}

fn is_split(context: &Context<'_>, checked: CheckedHook<'_>, word: &Word) -> bool {
    let places = context.setup.places();
    let value = |name: &str| match name {
        "CLAUDE_PROJECT_DIR" => Some(places.project()),
        "CLAUDE_PLUGIN_ROOT" => checked.hook.plugin_root(),
        "HOME" => Some(places.home()),
        _ => None,
    };
    let has_space = |path: &Path| path.to_string_lossy().contains(' ');
    word.parts
        .iter()
        .any(|part| matches!(part, WordPart::Variable(name, Quoting::Bare) | WordPart::VariableOr(name, Quoting::Bare) if value(name).is_some_and(has_space)))
}
