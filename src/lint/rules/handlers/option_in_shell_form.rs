//! A plugin's option, written into a command that a shell would read.

use crate::lint::checked::CheckedHook;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH023",
    name: "option-in-shell-form",
    explanation: "`${user_config.KEY}` is filled in only in exec form, where no shell can misread the value. In shell \
        form the hook fails. The same option is in the variable `CLAUDE_PLUGIN_OPTION_KEY`.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/skills/kit/hooks/hooks.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "echo \"${user_config.team}\" >> ~/turns.log"}
]}]}}"#,
        ),
        ("~/.claude/skills/kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}"),
    ],
    good: &[
        (
            "~/.claude/skills/kit/hooks/hooks.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "echo \"$CLAUDE_PLUGIN_OPTION_TEAM\" >> ~/turns.log"}
]}]}}"#,
        ),
        ("~/.claude/skills/kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}"),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(option).collect()
}

fn option(checked: CheckedHook<'_>) -> Option<Finding> {
    let (_, rest) = checked.command_line()?.split_once("${user_config.")?;
    let (key, _) = rest.split_once('}')?;
    let help = match checked.hook.plugin_id() {
        Some(_) => {
            format!(
                "use `$CLAUDE_PLUGIN_OPTION_{}`, or pass it in `args`",
                crate::text::excerpt(key, 32).to_uppercase()
            )
        }
        None => "only a plugin has options: use a variable from `env`".to_owned(),
    };
    let finding = checked.finding(Severity::Error, "`${user_config.…}` is not allowed in a shell command");
    Some(finding.with_consequence(checked.failure_to_run()).with_help(help))
}
