//! Hooks in a folder that the user has not trusted yet.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::hook::Cause;
use crate::text;

pub const RULE: Rule = Rule {
    code: "CCH014",
    name: "untrusted-folder",
    explanation: "An interactive session holds back every settings hook, the user's too, until the folder or a \
        parent is trusted; `claude -p` runs them regardless. The hooks of a project's own agents and \
        plugins wait in both.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
        ),
        ("~/.claude.json", r#"{"projects": {}}"#),
    ],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
        ),
        ("~/.claude.json", r#"{"projects": {"/": {"hasTrustDialogAccepted": true}}}"#),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let settings = context.setup.settings();
    let hooks = context.setup.hooks().iter();
    let held = hooks
        .filter(|hook| hook.cause() == Some(&Cause::Untrusted) || hook.is_active() && !settings.is_trusted())
        .count();
    let location = settings.workspace.state_location();
    let finding = Finding::new(Severity::Notice, location, "this folder is not trusted yet")
        .with_consequence(format!("an interactive session holds back {}", text::count(held, "hook")))
        .with_help("start `claude` here, and accept the trust dialog");
    Vec::from_iter((held > 0).then_some(finding))
}
