//! An exit status that is meant to block, and does not.

use crate::analysis::launch::{Launch, Need};
use crate::hook::channels::CHANNELS;
use crate::lint::checked::CheckedHook;
use crate::lint::code::exits::{ExitPoint, Intent, exits, subshell_of, translates_status};
use crate::lint::code::{Code, CodeOrigin, answers, caught_exit, opening};
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH027",
    name: "status-does-not-block",
    explanation: "Only status 2 blocks. After status 1 Claude Code notes an error and goes ahead, unless the handler \
        has `\"onFailure\": \"block\"`. PermissionRequest ignores status 2 as well, and needs an answer in JSON. A \
        script's status is lost in a pipe, behind `xargs`, in a subshell, in the background, or when another \
        command follows. An uncaught exception gives status 1, and Python's bare `except:` catches an exit. An exit \
        that reports the hook's own trouble, or only warns, is not reported; one that may mean either is a notice.",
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
    let awaited = context.command_hooks().filter(|checked| !checked.hook.handler().is_async());
    let findings = awaited.filter_map(|checked| {
        let checks = [ignored_exit, changed_by_xargs, lost_status, lost_in_subshell, caught, unblockable];
        checks.iter().find_map(|check| check(context, checked))
    });
    findings.collect()
}

fn ignored_exit(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let (handler, channels) = (checked.hook.handler(), CHANNELS.get(&checked.event.name)?);
    let fails_closed =
        checked.event.name.starts_with("Worktree") || handler.text("onFailure") == Some("block") && !channels.loops;
    let status_can_block = channels.blocks.is_some();
    if fails_closed || !(status_can_block || checked.event.guard) {
        return None;
    }
    let all = context.code_of(checked.index);
    if all.iter().any(|code| answers::may_decide(code) || status_can_block && translates_status(code)) {
        return None;
    }
    let found: Vec<_> = all.iter().flat_map(|code| exits(code).into_iter().map(move |exit| (code, exit))).collect();
    let blockers = || found.iter().filter(|(_, exit)| status_can_block && exit.status == 2).map(|(code, _)| code);
    let suspects = found.iter().filter(|(code, exit)| {
        let may_be_translated = !matches!(code.origin, CodeOrigin::CommandLine)
            && blockers().any(|blocker| matches!(blocker.origin, CodeOrigin::CommandLine));
        let is_overruled = code.launch().is_some_and(|launch| launch.need == Need::OrBlocks);
        (exit.status != 2 || !status_can_block) && !may_be_translated && !is_overruled
    });
    let (code, exit) = suspects.min_by_key(|(_, exit)| exit.intent)?;
    let severity = match exit.intent {
        Intent::Refusal if context.is_shared(checked, code) => Severity::Notice,
        // A script that is also run by hand has a status for each use.
        Intent::Refusal if takes_arguments(code) && blockers().next().is_some() => Severity::Notice,
        Intent::Refusal => code.max_severity(),
        // An author who exits with 2 elsewhere knows that only 2 blocks, so this status is deliberate.
        _ if blockers().next().is_some() => return None,
        Intent::Unstated if checked.event.guard && code.launch().is_none() => Severity::Warning,
        Intent::Unstated if checked.event.guard && !context.is_shared(checked, code) && !takes_arguments(code) => {
            Severity::Warning
        }
        Intent::Unstated | Intent::Failure if checked.event.guard || checked.event.name == "UserPromptSubmit" => {
            Severity::Notice
        }
        _ => return None,
    };
    let place = code.place(context, exit.at);
    let message = format!("{place} exits with {}, which does not block {}", exit.status, checked.event.name);
    let finding = checked.finding(severity, message);
    let finding = finding.with_consequence(checked.failure_to_block());
    Some(if status_can_block {
        checked.with_command(finding.with_help("exit with 2 to block"), Safety::Unsafe, exiting_with_2(code, exit))
    } else {
        finding.with_help("answer with `\"decision\": {\"behavior\": \"deny\"}` inside `hookSpecificOutput`")
    })
}

fn takes_arguments(code: &Code<'_>) -> bool {
    ["argv", "argparse", "isatty", "$#"].iter().any(|sign| code.text.contains(sign))
}

/// A script that blocks, in a command line that ends with another command's status.
fn lost_status(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    CHANNELS.get(&checked.event.name)?.blocks.as_ref().filter(|_| checked.event.guard)?;
    let (line, scripts) = context.code_of(checked.index).split_first()?;
    let passes_it_on = ["$?", "set -", "exec ", "exit 2", "wait"].iter().any(|sign| line.text.contains(sign));
    checked.command_line().filter(|_| !passes_it_on)?;
    scripts.iter().filter(|code| !answers::may_decide(code)).find_map(|code| {
        let (launch, exit) = (code.launch()?, exits(code).into_iter().find(ExitPoint::blocks)?);
        let statements = &line.syntax.statements;
        let index = statements.iter().rposition(|it| launch.is_named_in(it))?;
        let (statement, next) = (&statements[index], statements.get(index + 1));
        let goes_on = next.is_some_and(|next| next.keywords.is_empty() && !next.ends_block());
        let (severity, how) = match statement.followed_by {
            _ if statement.is_captured || launch.interpreter.as_deref() == Some(".") => return None,
            "|" => (Severity::Warning, "a pipe"),
            "&" => (Severity::Warning, "`&`"),
            ";" | "\n" if goes_on => (Severity::Warning, "the next command"),
            // A fallback after `||` is usually there in case the script is missing, so this is only a notice.
            "||" => (Severity::Notice, "`||`"),
            _ => return None,
        };
        let severity = if context.is_shared(checked, code) { Severity::Notice } else { severity };
        let message = format!("{} exits with 2, but {how} hides that status", code.place(context, exit.at));
        let finding = checked.finding(severity, message).with_consequence("lets the call through");
        Some(finding.with_help("end the command with the script, so that its status is the hook's"))
    })
}

/// `xargs` turns any failure of its command into status 123.
fn changed_by_xargs(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    CHANNELS.get(&checked.event.name)?.blocks.as_ref().filter(|_| checked.event.guard)?;
    let (line, others) = context.code_of(checked.index).split_first()?;
    checked.command_line().filter(|_| checked.hook.handler().text("onFailure") != Some("block"))?;
    let xargs = line.syntax.statements.last().filter(|last| last.program() == "xargs")?;
    let is_named = |name: &str| xargs.words.iter().any(|word| word.text().contains(name));
    let runs_a_blocker = |code: &Code<'_>| {
        let name = code.launch().map(Launch::file_name);
        name.is_some_and(is_named) && !answers::may_decide(code) && exits(code).iter().any(ExitPoint::blocks)
    };
    (is_named("exit 2") || others.iter().any(runs_a_blocker)).then(|| {
        let finding = checked.finding(Severity::Warning, "`xargs` turns status 2 into 123, which does not block");
        finding.with_consequence(checked.failure_to_block()).with_help("end the command with `|| exit 2`")
    })
}

fn lost_in_subshell(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    CHANNELS.get(&checked.event.name)?.blocks.as_ref()?;
    // zsh runs the end of a pipe in the shell itself, and under `-e` a subshell's failure ends the script.
    let is_kept = |code: &Code<'_>| {
        let script = code.launch().and_then(|launch| opening(launch.path.as_deref()?));
        script
            .as_deref()
            .into_iter()
            .chain(checked.command_texts())
            .any(|text| ["zsh", "sh -e"].iter().any(|sign| text.contains(sign)))
    };
    context.code_of(checked.index).iter().filter(|code| !answers::may_decide(code)).find_map(|code| {
        let mut blockers = exits(code).into_iter().filter(ExitPoint::blocks);
        let (at, subshell) =
            blockers.find_map(|exit| Some((exit.at, subshell_of(code, exit.at)?))).filter(|_| !is_kept(code))?;
        let message = format!("{} exits with 2, but that ends only {subshell}", code.place(context, at));
        let finding = checked.finding(Severity::Warning, message).with_consequence(checked.failure_to_block());
        Some(finding.with_help("group commands with `{ …; }`, and follow a piped loop's `done` with `|| exit 2`"))
    })
}

fn caught(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    CHANNELS.get(&checked.event.name)?.blocks.as_ref()?;
    context.code_of(checked.index).iter().filter(|code| !answers::may_decide(code)).find_map(|code| {
        let message =
            format!("{} exits with 2, but `except:` catches that", code.place(context, caught_exit::find(code)?));
        let finding = checked.finding(Severity::Warning, message).with_consequence(checked.failure_to_block());
        Some(finding.with_help("write `except Exception:`, which lets an exit through"))
    })
}

/// A refusal on an event that comes too late, or too early, to stop anything.
fn unblockable(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let (consequence, help) = match checked.event.name.as_str() {
        "PostToolUse" => ("the call has already run, and the model is only told", "to prevent it, use PreToolUse"),
        "SessionStart" => ("the session starts all the same", "to refuse work, use UserPromptSubmit"),
        _ => return None,
    };
    context.code_of(checked.index).iter().find_map(|code| {
        let is_ineffective =
            |exit: &ExitPoint| exit.blocks() && (exit.intent == Intent::Refusal || !checked.event.matches_tools());
        let exit = exits(code).into_iter().find(is_ineffective).filter(|_| !context.is_shared(checked, code))?;
        let message =
            format!("{} exits with 2, which does not block {}", code.place(context, exit.at), checked.event.name);
        Some(checked.finding(Severity::Notice, message).with_consequence(consequence).with_help(help))
    })
}

/// The command line, with status 2 in every exit that has the same intent.
fn exiting_with_2(code: &Code<'_>, reported: &ExitPoint) -> Option<String> {
    // A fix is offered only for a single command line. Comments are blanked out in `code.text`, so a rewrite would lose
    // them.
    let is_verbatim = matches!(code.origin, CodeOrigin::CommandLine) && !code.text.contains('\n');
    let mut line = is_verbatim.then(|| code.text.clone())?;
    for exit in exits(code).iter().filter(|exit| exit.status == 1 && exit.intent == reported.intent) {
        let digit = exit.at + line.get(exit.at..)?.find('1')?;
        // The status of `exit $NAME` is written elsewhere.
        if line[exit.at..digit].contains('$') {
            return None;
        }
        line.replace_range(digit..=digit, "2");
    }
    Some(line)
}
