//! A plugin's variable in a hook that no plugin or skill declares.

use crate::analysis::shell;
use crate::lint::checked::CheckedHook;
use crate::lint::context::Context;
use crate::lint::variables::VARIABLES;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH022",
    name: "plugin-variable-outside-plugin",
    explanation: "`CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA` belong to plugins. In settings, Claude Code refuses to \
        run a command that names either in braces; without braces the variable is empty. This mostly follows \
        from copying a plugin's hooks into a project.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}\"/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "#!/bin/sh\nexit 0\n"),
    ],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "#!/bin/sh\nexit 0\n"),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| misplaced(context, checked)).collect()
}

fn misplaced(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let finding = match checked.refused_plugin_variable() {
        Some(name) => checked
            .finding(Severity::Error, format!("Claude Code refuses `${{{name}}}` outside a plugin"))
            .with_consequence(checked.failure_to_run()),
        None => checked
            .finding(Severity::Warning, format!("`{}` is not set outside a plugin", empty_variable(context, checked)?))
            .with_consequence("it is always empty"),
    };
    Some(finding.with_help("use `$CLAUDE_PROJECT_DIR`, or move the hook into the plugin"))
}

fn empty_variable(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<&'static str> {
    let line = checked.command_line().filter(|_| checked.hook.plugin_root().is_none())?;
    let expansions = shell::parse(line)?.expansions;
    let name = VARIABLES.in_plugins.iter().find(|name| {
        // If the name appears twice, the command probably sets or tests the variable itself.
        line.matches(name.as_str()).count() == 1
            && expansions.iter().any(|used| used.name == **name && used.modifier.is_empty())
            && !context.is_in_env(name)
    })?;
    // A script that cannot be found for this reason is reported as missing.
    let mut scripts = context.setup.launches(checked.index).iter().filter_map(|launch| launch.path.as_ref());
    (!scripts.any(|path| !path.exists())).then_some(name)
}
