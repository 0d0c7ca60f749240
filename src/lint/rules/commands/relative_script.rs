//! A script that is named from the working folder.

use crate::analysis::launch::Launch;
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH030",
    name: "relative-script",
    explanation: "A hook starts in the folder that the conversation is in. A relative path works until the first `cd`, \
        and then the script is missing: a guard lets calls through, or behind `sh` or `python3` blocks them \
        all.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": ".claude/hooks/guard.sh"}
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
    let relative = context.required_launches().filter(|(checked, launch)| {
        let fires_at_start = matches!(checked.event.name.as_str(), "SessionStart" | "Setup");
        let is_found =
            launch.path.as_ref().is_some_and(|path| path.is_file()) && !context.is_plugins_own(*checked, launch);
        launch.follows_conversation && !fires_at_start && is_found
    });
    let findings = relative.map(|(checked, launch)| {
        let finding = checked
            .finding(Severity::Notice, format!("{} is a relative path", quote(&launch.name)))
            .with_consequence(format!("after a `cd` in the conversation, it {}", checked.failure_when_missing(launch)))
            .with_help("begin it with `\"${CLAUDE_PROJECT_DIR}\"/`, without the quotes if there is `args`");
        // In a worktree, the relative path names the worktree's own copy, which may be what is wanted.
        checked.with_command(finding, Safety::Unsafe, anchored(checked, launch))
    });
    findings.collect()
}

fn anchored(checked: CheckedHook<'_>, launch: &Launch) -> Option<String> {
    checked.rewritten_line(|word| {
        (word == launch.name).then(|| format!("\"$CLAUDE_PROJECT_DIR\"/{}", word.trim_start_matches("./")))
    })
}
