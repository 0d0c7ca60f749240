//! A matcher in code that cannot match is a failure of the hook.

use cch_top::hook::event::*;
use cch_top::hook::{EventType, Fail, Output, Response, Runner, sample};

fn output<E: EventType>(fail: Fail, matcher: &str) -> Output {
    Runner::new(fail).on(matcher, |_: &E| Response::default()).respond_to(sample(E::NAME, None).unwrap().to_string())
}

/// Each matcher comes with a part of the advice that it must get.
#[track_caller]
fn assert_dead<E: EventType>(matchers: &[(&str, &str)]) {
    for (matcher, advice) in matchers {
        let output = output::<E>(Fail::Open, matcher);
        let names_it = output.stderr.starts_with("The hook failed: ") && output.stderr.contains(matcher.trim());
        assert!(output.status == 1 && names_it && output.stderr.contains(advice), "{matcher}: {output:?}");
    }
}

#[track_caller]
fn assert_valid<E: EventType>(matchers: &[&str]) {
    for matcher in matchers {
        assert_eq!(output::<E>(Fail::Closed, matcher), Output::default(), "{matcher}");
    }
}

const DEAD_FOR_TOOLS: &[(&str, &str)] = &[
    ("bash", "`Bash`"),
    ("BASH", "`Bash`"),
    ("^bash$", "`Bash`"),
    ("bash.*", "`Bash`"),
    ("(bash|edit)", "`Bash`"),
    ("Bash(rm *)", "write `Bash`, and test its input in the closure"),
    ("Bash(rm:*)", "write `Bash`"),
    ("Bash(*)", "write `Bash`"),
    ("bash(rm *)", "write `Bash`"),
    ("Bash (rm *)", "write `Bash`"),
    ("Bash.*rm", "write `Bash`"),
    ("WebFetch(domain:a.example)", "write `WebFetch`"),
    ("Bash Edit", "`Bash|Edit`"),
    ("rm -rf", "in the closure"),
    ("Bash;Edit", "`Edit|Write`"),
    ("(Edit | Write)", "`Edit|Write`"),
    ("/Bash/", "`Edit|Write`"),
    ("!Bash", "`Edit|Write`"),
    ("(?i)bash", "without flags"),
    ("Bash|(", "not a regular expression"),
    (r"\ABash\z", "`^` and `$`"),
    ("**", "`.*`"),
    ("*.rs", "the file's path"),
    ("src/**/*.rs", "the file's path"),
    (r".*\.rs$", "the file's path"),
    ("mcp", "`mcp__.*`"),
    ("mcp__notes", "`mcp__notes__.*`"),
    ("mcp__notes__", "`mcp__notes__.*`"),
    ("mcp__*__save", "regular expression"),
    ("MCP__notes__save", "name a tool"),
    ("--force", "name a tool"),
    ("MultiEdit", "no longer"),
    (" ", "`*`"),
    ("|", "`*`"),
    ("Edit|bash", "`bash` in the matcher"),
    ("Edit|bash|BASH", "`bash` in the matcher"),
    ("Teleport|bash", "`bash` in the matcher"),
    ("Bash, mcp__notes", "`mcp__notes` in the matcher"),
    ("Edit|Bash(rm *)", "`Bash(rm *)` in the matcher"),
    ("bash|mcp__notes__.*", "`Bash`"),
    ("^(Edit|bash)$", "`bash` in the matcher"),
    ("^(Bash|mcp__notes)$", "`mcp__notes` in the matcher"),
];

#[test]
fn a_guard_with_a_dead_matcher_blocks_or_reports_as_its_author_chose() {
    assert_dead::<PreToolUse>(DEAD_FOR_TOOLS);
    assert_dead::<PostToolUse>(DEAD_FOR_TOOLS);
    for (matcher, _) in DEAD_FOR_TOOLS {
        assert_eq!(output::<PreToolUse>(Fail::Closed, matcher).status, 2, "{matcher}");
        let answer = output::<PermissionRequest>(Fail::Closed, matcher).json();
        assert_eq!(answer["hookSpecificOutput"]["decision"]["behavior"], "deny", "{matcher}");
    }
}

#[test]
fn a_matcher_that_can_match_is_valid_even_for_a_tool_that_is_not_known() {
    assert_valid::<PreToolUse>(&["", "*", ".*", "Bash", "Read", "Task", "Edit, Write", "Edit|Write|", "Bash(.*)"]);
    assert_valid::<PreToolUse>(&["Edit|MultiEdit|Write", "Bash|bash", "[Bb]ash", "^(?!Read)", "Bash|PowerShell"]);
    assert_valid::<PreToolUse>(&["Teleport", "^Teleport$", "Teleport.*", "^(Bash|Teleport)$", "Bash|ReadPdf"]);
    assert_valid::<PreToolUse>(&["mcp__notes__save", "mcp__my-notes__.*", "mcp__*", "mcp__.*__(read|write)"]);
    assert_valid::<PreToolUse>(&[".*write.*", ".*_file$", "read(_file|_dir)", "github.*", "^(Bash|mcp__.*)$"]);
}

#[test]
fn other_events_are_judged_by_the_values_that_they_send() {
    assert_dead::<SessionStart>(&[("start", "startup"), ("Startup", "startup"), ("startup|boot", "`boot`")]);
    assert_dead::<SessionEnd>(&[("exit", "prompt_input_exit"), ("^Bash$", "logout")]);
    assert_dead::<StopFailure>(&[("rate_limit, overloaded", "rate_limit")]);
    assert_dead::<PreSkillShellCommand>(&[("Edit", "PowerShell")]);
    assert_dead::<Notification>(&[("Idle_Prompt", "`idle_prompt`"), ("idle-prompt", "`idle_prompt`")]);
    assert_dead::<SubagentStop>(&[("Task", "general-purpose")]);
    assert_dead::<UserPromptExpansion>(&[("/deploy", "without its `/`")]);
    assert_dead::<PreModelSwitch>(&[("opus", "`claude-opus-.*`"), ("claude-haiku-4-5-20251001", "`claude-haiku-4-5`")]);
    assert_dead::<FileChanged>(&[("*.env", "`.*`"), ("src/main.rs", "without their folders")]);

    assert_valid::<SessionStart>(&["resume", "clear, compact", "^(startup|fork)$"]);
    assert_valid::<Notification>(&["idle_prompt", "a_later_kind", "elicitation_.*"]);
    assert_valid::<SubagentStop>(&["Explore", "my-reviewer", "^kit:reviewer$"]);
    assert_valid::<UserPromptExpansion>(&["deploy"]);
    assert_valid::<PreModelSwitch>(&["claude-opus-9", ".*opus.*"]);
    assert_valid::<FileChanged>(&[".env|.envrc", r".*\.rs$", "[^/]+"]);
    assert_valid::<Elicitation>(&["notes"]);
}

#[test]
fn the_live_members_of_a_faulty_list_still_deny() {
    let mut guard = Runner::new(Fail::Open).on("Bash|edit", |event: &PreToolUse| event.respond().deny("no"));
    let answer = guard.respond_to(sample("PreToolUse", Some("Bash")).unwrap().to_string()).json();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(answer["systemMessage"].as_str().unwrap().contains("`edit` in the matcher"), "{answer}");
}

#[test]
fn a_dead_matcher_fails_only_its_own_event() {
    let mut hook = Runner::new(Fail::Closed).on("bash", |event: &PreToolUse| event.respond());
    assert_eq!(hook.respond_to(sample("UserPromptSubmit", None).unwrap().to_string()), Output::default());
}
