//! A placeholder for part of the event, in a command.

use crate::analysis::{launch, shell};
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, quote};
use crate::lint::variables::VARIABLES;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH021",
    name: "template-placeholder",
    explanation: "A command is not a template. `{{tool_input.file_path}}` reaches the program as it is written, and \
        `${tool_input.file_path}`, which only an `mcp_tool` handler fills in, is an error to the shell. \
        Templates of other programs, such as `{{.Names}}`, are not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
  {"type": "command", "command": "echo {{tool_input.file_path}} >> ~/edited.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
  {"type": "command", "command": "cat >> ~/edited.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(placeholder).collect()
}

fn placeholder(checked: CheckedHook<'_>) -> Option<Finding> {
    let (written, field, severity, consequence) = match shell_placeholder(checked) {
        Some((written, field)) => (written, field, Severity::Error, "the shell rejects it as a bad substitution"),
        None => {
            let (written, field) = checked
                .command_texts()
                .find_map(braced_placeholder)
                .or_else(|| foreign_word(checked))
                .or_else(|| quoted_placeholder(checked))?;
            (written, field, Severity::Warning, "the command does not get the event's value")
        }
    };
    let finding = checked.finding(severity, format!("{} is not filled in", quote(written)));
    let help = match field {
        "" => "write a variable as `$NAME` or `${NAME:-default}`, and read the event from the JSON on stdin".to_owned(),
        _ => format!("read the JSON on stdin, as in `jq -r .{field}`"),
    };
    Some(finding.with_consequence(consequence).with_help(help))
}

/// The field is empty for an expression that stands for none, such as `${process.env.CI}`.
fn shell_placeholder(checked: CheckedHook<'_>) -> Option<(&str, &'static str)> {
    let line = checked.command_line()?;
    shell::parse(line)?.expansions.iter().find_map(|used| {
        let rest =
            line.get(used.modifier.clone()).filter(|rest| rest.starts_with('.') && used.name != "user_config")?;
        Some((line.get(used.span.clone())?, field_meant_by(&format!("{}{rest}", used.name)).unwrap_or("")))
    })
}

/// `'${tool.input}'`, which the shell passes on as it is. An interpreter may have such templates of its own.
fn quoted_placeholder(checked: CheckedHook<'_>) -> Option<(&str, &'static str)> {
    let line = checked.command_line().filter(|line| !line.contains('`'))?;
    let statements = shell::parse(line)?.statements;
    let plain =
        statements.iter().filter(|it| !launch::is_runner(it.program()) && !matches!(it.program(), "sed" | "grep"));
    plain.flat_map(|statement| statement.operands()).find_map(|word| {
        let written = line.get(word.span.clone())?;
        let from_start = &written[written.find("${")?..];
        let placeholder = &from_start[..=from_start.find('}')?];
        let path = Some(&placeholder[2..placeholder.len() - 1]).filter(|path| path.contains('.'))?;
        Some((placeholder, field_meant_by(path)?))
    })
}

fn braced_placeholder(text: &str) -> Option<(&str, &'static str)> {
    // These have templates of their own, or double their braces to escape them.
    if ["sed ", ".replace(", ".format(", "jinja", "mustache", "grep "].iter().any(|sign| text.contains(sign)) {
        return None;
    }
    text.match_indices("{{").find_map(|(at, _)| {
        let written = &text[at..text.floor_char_boundary(at + 80)];
        let end = written.find("}}")?;
        Some((&written[..end + 2], field_meant_by(written[2..end].trim())?))
    })
}

/// A whole operand in the syntax of another program or shell: `{file}`, `%CLAUDE_FILE%` or `$env:CLAUDE_FILE`.
fn foreign_word(checked: CheckedHook<'_>) -> Option<(&str, &'static str)> {
    let line = checked.command_line()?;
    let statements = shell::parse(line)?.statements;
    let plain = statements.iter().filter(|it| !matches!(it.program(), "xargs" | "jq" | "sed" | "grep" | "parallel"));
    plain.flat_map(|statement| statement.operands()).find_map(|word| {
        let written = line.get(word.span.clone())?.trim_matches(['"', '\'']);
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let variable = || VARIABLES.field_meant_by(between("%", "%").or(between("$env:", ""))?);
        let is_file = |field: &&str| field.ends_with("file_path");
        Some((written, between("{", "}").and_then(field_meant_by).filter(is_file).or_else(variable)?))
    })
}

fn field_meant_by(path: &str) -> Option<&'static str> {
    let is_path = path.chars().all(|character| character.is_ascii_alphanumeric() || "._".contains(character));
    let mut starts = std::iter::successors(is_path.then_some(path), |start| Some(start.rsplit_once('.')?.0));
    starts.find_map(|start| VARIABLES.field_named(&start.replace('.', "_")))
}
