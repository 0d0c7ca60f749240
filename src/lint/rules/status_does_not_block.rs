//! An exit status that is meant to block, and does not.

use crate::hook::channels::CHANNELS;
use crate::lint::code::exits::{Exit, Intent, exits};
use crate::lint::code::{self, Code, Origin, answers};
use crate::lint::context::{Checked, Context};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    code: "CCH027",
    name: "status-does-not-block",
    explanation: "Only status 2 blocks. After status 1 the client notes an error and goes ahead, unless the handler \
        has `\"onFailure\": \"block\"`. PermissionRequest ignores status 2 as well, and needs an answer in \
        JSON. An exit that reports the hook's own trouble, or only warns, is not reported; one in a script \
        that does not say what it means is a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case $(cat) in *.env*) echo 'Blocked: .env' >&2; exit 1 ;; esac"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case $(cat) in *.env*) echo 'Blocked: .env' >&2; exit 2 ;; esac"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| ignored_exit(context, checked)).collect()
}

fn ignored_exit(context: &Context<'_>, checked: Checked<'_>) -> Option<Finding> {
    let (handler, channels) = (checked.hook.handler(), CHANNELS.get(&checked.event.name)?);
    let fails_closed =
        checked.event.name.starts_with("Worktree") || handler.text("onFailure") == Some("block") && !channels.loops;
    let heeds_status = channels.blocks.is_some();
    if handler.is_async() || fails_closed || !(heeds_status || checked.event.guard) {
        return None;
    }
    let all = context.code_of(checked);
    if all.iter().any(answers::may_decide) {
        return None;
    }
    let found: Vec<_> = all.iter().flat_map(|code| exits(code).into_iter().map(move |exit| (code, exit))).collect();
    let blockers = || found.iter().filter(|(_, exit)| heeds_status && exit.status == 2).map(|(code, _)| code);
    let suspects = found.iter().filter(|(code, exit)| {
        let may_be_translated = !matches!(code.origin, Origin::CommandLine)
            && blockers().any(|blocker| matches!(blocker.origin, Origin::CommandLine));
        (exit.status == 1 || !heeds_status) && !may_be_translated && !code::is_overruled(code)
    });
    let (code, exit) = suspects.min_by_key(|(_, exit)| exit.intent)?;
    let severity = match exit.intent {
        Intent::Refusal if context.is_shared(checked, code) => Severity::Notice,
        Intent::Refusal => code.gravest(),
        // Whoever uses 2 elsewhere knows the difference.
        Intent::Unstated if blockers().next().is_some() || !checked.event.guard => return None,
        Intent::Unstated if code.launch().is_some() => Severity::Notice,
        Intent::Unstated => Severity::Warning,
        Intent::Mishap => return None,
    };
    let place = code.place(context, exit.at);
    let message = format!("{place} exits with {}, which does not block {}", exit.status, checked.event.name);
    let finding = checked.finding(severity, message);
    let finding = finding.costing(if checked.event.guard { "lets the call through" } else { "all goes on as before" });
    Some(match heeds_status {
        true => {
            checked.with_command(finding.mended_by("exit with 2 to block"), Safety::Unsafe, exiting_with_2(code, exit))
        }
        false => finding.mended_by("answer with `\"decision\": {\"behavior\": \"deny\"}` inside `hookSpecificOutput`"),
    })
}

/// The command line, with every exit that has the same intent mended.
fn exiting_with_2(code: &Code<'_>, reported: &Exit) -> Option<String> {
    // Blanked comments would be lost.
    let is_verbatim = matches!(code.origin, Origin::CommandLine) && !code.text.contains('\n');
    let mut line = is_verbatim.then(|| code.text.clone())?;
    for exit in exits(code).iter().filter(|exit| exit.status == 1 && exit.intent == reported.intent) {
        let digit = exit.at + line.get(exit.at..)?.find('1')?;
        line.replace_range(digit..=digit, "2");
    }
    Some(line)
}
