use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::outcomes::outcomes;

fn verdict(arguments: &[&str], stdout: &str) -> String {
    let home = Home::new();
    let input = std::fs::File::open(home.write("stdout", stdout)).unwrap();
    String::from_utf8(
        home.command(&[&["hooks", "verdict"], arguments].concat()).stdin(Stdio::from(input)).output().unwrap().stdout,
    )
    .unwrap()
}

#[test]
fn verdicts_on_pre_tool_use_agree_with_claude_code() {
    for outcome in outcomes() {
        let status = outcome.status.to_string();
        let mut arguments = vec!["PreToolUse", "--json", "--exit", &status];
        arguments.extend(
            outcome
                .options
                .get("onFailure")
                .map(|_| "--on-failure=block")
                .or(outcome.options.get("async").map(|_| "--async")),
        );
        let said: Value = serde_json::from_str(&verdict(&arguments, &outcome.stdout)).unwrap();
        assert_eq!(said["blocked"], outcome.is_blocked, "{} {arguments:?}", outcome.stdout);
    }
}

#[test]
fn a_verdict_says_who_hears_what_and_what_is_dropped() {
    let answer = json!({"decision": "block", "reason": "Test first", "systemMessage": "Hm", "additionalContext": "x"})
        .to_string();
    let expected = "Blocked: the agent keeps working.\nTo the model, from `reason`: Test first\nTo the user, from `systemMessage`: Hm\n\
                    Dropped `additionalContext`: it belongs inside `hookSpecificOutput`.\n";
    assert_eq!(verdict(&["Stop"], &answer), expected);
    assert!(verdict(&["SessionStart"], "Today: discounts\n").contains("To the model, from stdout: Today: discounts"));
    assert!(verdict(&["PostToolUse"], "formatted").contains("only to the debug log"));
    assert!(verdict(&["PermissionRequest", "--exit", "2"], "").starts_with("Not blocked"));
    assert!(
        verdict(&["UserPromptSubmit", "--exit", "2", "--stderr", "No"], "").contains("To the user, from stderr: No")
    );
    assert!(verdict(&["WorktreeCreate"], "").starts_with("Blocked: no worktree"));
    assert!(
        verdict(&["PreToolUse"], r#"{"hookSpecificOutput": {"permissionDecision": "deny"}}"#)
            .contains(r#"needs `"hookEventName": "PreToolUse"`"#)
    );
}

#[test]
fn a_verdict_on_a_contradiction_has_one_outcome() {
    let specific = |fields: &str| format!(r#""hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}"#);
    let (allow, input) = (specific(r#""permissionDecision": "allow""#), specific(r#""updatedInput": {}"#));
    for (arguments, fields, first_line) in [
        (&["Stop"][..], r#""decision": "block", "continue": false"#.to_owned(), "Not blocked: the agent stops."),
        (&["PreToolUse"], format!(r#""decision": "block", {allow}"#), "Blocked: the call is denied."),
        (&["PreToolUse"], format!(r#""decision": "block", {input}"#), "Blocked: the call is denied."),
        (&["PreToolUse"], r#""continue": false"#.to_owned(), "Not blocked: the call still runs; the agent stops."),
        (&["PreSkillShellCommand"], input.clone(), "Blocked: the command is skipped."),
        (&["WorktreeRemove", "--exit", "1"], String::new(), "Blocked: the removal fails."),
    ] {
        assert_eq!(verdict(arguments, &format!("{{{fields}}}")).lines().next(), Some(first_line));
    }
}

#[test]
fn a_payload_is_for_the_tool_and_the_project() {
    let home = Home::new();
    let payload = home.json(&["hooks", "payload", "PostToolUse", "--tool", "Write"]);
    assert_eq!(
        json!([payload["hook_event_name"], payload["tool_name"], payload["cwd"]]),
        json!(["PostToolUse", "Write", home.project()])
    );
    assert!(
        payload["tool_input"]["file_path"].as_str().unwrap().starts_with(home.project().to_str().unwrap())
            && payload["tool_response"]["type"].is_string()
    );
    for (arguments, message) in [
        (&["preToolUse"][..], "the nearest is PreToolUse"),
        (&["Stop", "--tool", "Bash"], "Stop is not about a tool call"),
    ] {
        let outcome = home.run(&[&["hooks", "payload"], arguments].concat());
        assert!(outcome.code == 2 && outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn a_payload_can_have_the_input_that_a_guard_is_to_refuse() {
    let (home, input) = (Home::new(), r#"{"command": "rm -rf /home/dev/shop"}"#);
    let payload = home.json(&["hooks", "payload", "PreToolUse", "--input", input]);
    assert_eq!(payload["tool_input"], json!({"command": "rm -rf /home/dev/shop"}));
    assert_eq!(home.run(&["hooks", "payload", "Stop", "--input", input]).code, 2);
}
