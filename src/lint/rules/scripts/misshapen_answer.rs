//! A JSON answer that Claude Code rejects or overlooks.

use crate::analysis::verdict::{self, FinishedHook, Verdict};
use crate::lint::checked::CheckedHook;
use crate::lint::code::Code;
use crate::lint::code::answers::{Delivery, PrintedAnswer, answers, may_decide};
use crate::lint::code::exits::exits;
use crate::lint::code::preamble::text_before;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH028",
    name: "misshapen-answer",
    explanation: "Each event takes answers of one shape. `{\"decision\": \"deny\"}`, a `permissionDecision` at the top \
        level, and a `hookSpecificOutput` without `hookEventName` all let the call through, as \
        does an answer on stderr, after other output, or printed without being turned into JSON. Answers that are \
        written out in `echo`, `printf`, `jq`, a here-document, `json.dumps` or `JSON.stringify` are judged \
        as `cch-top hooks verdict` would judge them.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q secret; then echo '{\"decision\": \"deny\"}'; fi"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q secret; then echo '{\"decision\": \"block\"}'; fi"}
]}]}}"#,
    )],
    check,
};

/// An object with none of these is not meant for Claude Code.
const ANSWER_KEYS: &[&str] = &["decision", "permissionDecision", "hookSpecificOutput", "additionalContext", "block"];

struct JudgedAnswer<'a> {
    code: &'a Code<'a>,
    answer: PrintedAnswer,
    verdict: Verdict,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| misshapen(context, checked)).collect()
}

fn misshapen(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let handler = checked.hook.handler();
    if handler.is_async() || handler.text("onFailure") == Some("block") {
        return None;
    }
    let all = context.code_of(checked.index);
    let inline = all.iter().filter(|code| code.launch().is_none());
    let is_piped_on = inline
        .flat_map(|code| &code.syntax.statements)
        .any(|statement| statement.preceded_by == "|" && statement.program() == "jq");
    let mut judged = Vec::new();
    for code in all {
        if context.is_shared(checked, code) || is_piped_on && code.launch().is_some() {
            continue;
        }
        for answer in answers(code) {
            let has_answer_key = ANSWER_KEYS.iter().any(|key| answer.json.get(key).is_some());
            if (has_answer_key || answer.refuses() && !may_decide(code))
                && let Some(verdict) = judge(checked, &answer)
            {
                judged.push(JudgedAnswer { code, answer, verdict });
            }
        }
    }
    let exits_with_2 = all.iter().flat_map(exits).any(|exit| exit.status == 2);
    let refusals = || judged.iter().filter(|it| it.verdict.blocked && !exits_with_2);
    if let Some(finding) = refusals().find_map(|it| unread_refusal(context, checked, it.code, &it.answer)) {
        return Some(finding);
    }
    // A script for several coding agents has an answer for each, and status 2 blocks whatever was printed.
    let blocks_otherwise = exits_with_2 || refusals().next().is_some();
    let is_heard_otherwise = judged.iter().any(|it| it.code.text.contains("hookSpecificOutput"));
    let on_stdout = judged.iter().filter(|it| it.answer.delivery != Delivery::Stderr);
    let faults = on_stdout.filter_map(|JudgedAnswer { code, answer, verdict }| {
        let is_effective = verdict.blocked || answer.json["continue"] == false && !verdict.failed;
        let is_misplaced = ["permissionDecision", "additionalContext"].iter().any(|key| answer.json.get(key).is_some());
        // An approval that is rejected leaves things as they would have been, unless the user is then asked.
        let is_harmless = answer.json["decision"].is_string() && checked.event.name != "PermissionRequest";
        let (severity, consequence) = match answer.refuses() {
            _ if is_effective => return None,
            true if blocks_otherwise => return None,
            true if checked.event.guard => (code.max_severity(), "lets the call through"),
            true => (Severity::Warning, "it blocks nothing"),
            false if verdict.failed && is_harmless => (Severity::Notice, "the hook counts as failed"),
            false if verdict.failed => (Severity::Warning, "the hook counts as failed, and its answer is lost"),
            false if is_misplaced && !is_heard_otherwise => (Severity::Warning, "the answer has no effect"),
            false => return None,
        };
        let place = code.place(context, answer.at);
        let message = format!("{place} prints an answer that is dropped ({})", verdict.dropped.first()?);
        Some(checked.finding(severity, message).with_consequence(consequence).with_help(help(checked, answer)))
    });
    faults.min_by_key(|finding| std::cmp::Reverse(finding.severity()))
}

/// A refusal of the right shape that Claude Code does not get to read.
fn unread_refusal(
    context: &Context<'_>,
    checked: CheckedHook<'_>,
    code: &Code<'_>,
    answer: &PrintedAnswer,
) -> Option<Finding> {
    let (at, fault, help) = match answer.delivery {
        Delivery::Unquoted => (
            answer.at,
            "prints its answer without quotes, which the shell removes",
            "put single quotes around the JSON",
        ),
        Delivery::Unserialised => (
            answer.at,
            "prints its answer as an object, which is not JSON",
            "pass it through `json.dumps` or `JSON.stringify`",
        ),
        Delivery::Stderr => (answer.at, "prints its answer to stderr", "remove `>&2`: an answer is read from stdout"),
        Delivery::Stdout => (
            text_before(code, answer.at)?,
            "prints text before its answer, which is then not read as JSON",
            "send the text to stderr: stdout must hold the answer alone",
        ),
    };
    let finding = checked.finding(Severity::Warning, format!("{} {fault}", code.place(context, at)));
    Some(finding.with_consequence(checked.failure_to_block()).with_help(help))
}

fn judge(checked: CheckedHook<'_>, answer: &PrintedAnswer) -> Option<Verdict> {
    verdict::judge(&checked.event.name, FinishedHook { stdout: &answer.json.to_string(), ..FinishedHook::default() })
}

fn help(checked: CheckedHook<'_>, answer: &PrintedAnswer) -> String {
    let event = checked.event.name.as_str();
    let member = match event {
        "PreToolUse" if answer.refuses() => r#""permissionDecision": "deny""#,
        "PermissionRequest" => r#""decision": {"behavior": …}"#,
        _ if answer.refuses() => {
            return r#"where the event can be blocked, print `{"decision": "block", "reason": …}`"#.into();
        }
        _ if answer.json["decision"].is_string() => return "to raise no objection, print nothing".to_owned(),
        _ => "…",
    };
    format!(r#"print `{{"hookSpecificOutput": {{"hookEventName": "{event}", {member}}}}}`"#)
}
