//! An argument in exec form that only a shell would understand.

use crate::analysis::launch;
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, quote};
use crate::lint::fix::Safety;
use crate::lint::variables::VARIABLES;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH031",
    name: "shell-syntax-in-args",
    explanation: "With `args` there is no shell. Pipes, redirections, `~` and `$NAME` reach the program as they are \
        written; only `${CLAUDE_PROJECT_DIR}` and a plugin's placeholders, in braces, are filled in. \
        Arguments of a shell or an interpreter that is given code are not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "touch", "args": ["$CLAUDE_PROJECT_DIR/.done"]}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "touch", "args": ["${CLAUDE_PROJECT_DIR}/.done"]}
]}]}}"#,
    )],
    check,
};

const OPERATORS: &[&str] = &["|", "&&", "||", ">", ">>", "2>&1", "2>/dev/null", ">/dev/null"];
const ROOTS: &[&str] = &["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| literal_argument(context, checked)).collect()
}

fn literal_argument(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let arguments = checked.hook.handler().arguments()?;
    let takes_code =
        |argument: &&str| argument.starts_with('-') && argument.len() < 5 && argument.ends_with(['c', 'e']);
    let is_script = |argument: &str| context.setup.launches(checked.index).iter().any(|launch| launch.name == argument);
    let mut plain = arguments.iter().take_while(|argument| !takes_code(argument)).enumerate();
    plain.find_map(|(index, argument)| {
        let root = ROOTS.iter().find_map(|root| Some((root, argument.strip_prefix('$')?.strip_prefix(root)?)));
        let root = root.filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'));
        let (severity, help) = match root {
            // The rule for missing scripts reports this case.
            _ if is_script(argument) => return None,
            Some(_) => (Severity::Warning, "write the variable in braces"),
            None if OPERATORS.contains(argument) => (Severity::Warning, "drop `args`, and write one command line"),
            None if is_quoted_path(argument) => (Severity::Warning, "remove the quotes: spaces are safe without them"),
            None if names_payload(argument) => (Severity::Warning, "read the JSON on stdin"),
            None if ["$HOME/", "${HOME}/"].iter().any(|home| argument.starts_with(home)) => {
                (Severity::Warning, "write the path in full")
            }
            // Many programs expand `~` themselves.
            None if argument.starts_with("~/") => {
                let is_plain = checked.hook.handler().command().is_some_and(launch::takes_plain_paths);
                (if is_plain { Severity::Warning } else { Severity::Notice }, "write the path in full")
            }
            None => return None,
        };
        let location = checked.hook.location().below(&["args", &index.to_string()]);
        let root = root
            .filter(|(root, _)| checked.is_editable() && (**root == ROOTS[0] || checked.hook.plugin_id().is_some()));
        let edit = root.map(|(root, rest)| location.replace_with(format!("${{{root}}}{rest}")));
        let finding =
            Finding::new(severity, location, format!("with `args` there is no shell to read {}", quote(argument)));
        let finding =
            finding.with_consequence("the program gets it as it is written").with_help(help).about(checked.index);
        Some(finding.with_fix(Safety::Safe, edit))
    })
}

fn is_quoted_path(argument: &str) -> bool {
    argument.strip_prefix(['"', '\'']).is_some_and(|rest| rest.starts_with("${CLAUDE_") || rest.starts_with("$CLAUDE_"))
}

fn names_payload(argument: &str) -> bool {
    argument.strip_prefix('$').and_then(|name| VARIABLES.field_meant_by(name.trim_matches(['{', '}']))).is_some()
}
