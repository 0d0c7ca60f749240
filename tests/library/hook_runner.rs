use cch_top::hook::event::*;
use cch_top::hook::{Event, EventType, Fail, Output, Response, Runner, Tool, sample};
use serde_json::{Value, json};

use crate::support::lines::with;

fn payload<E: EventType>(changes: Value) -> String {
    with(sample(E::NAME, None).unwrap(), changes).to_string()
}

fn combined<E: EventType + Clone>(answers: Vec<Response<E>>) -> Output {
    let runner = answers
        .into_iter()
        .fold(Runner::new(Fail::Closed), |runner, answer| runner.on("", move |_: &E| answer.clone()));
    { runner }.respond_to(payload::<E>(json!({})))
}

fn neutral<E: EventType>() -> Response<E> {
    Response::default()
}

#[test]
fn the_default_says_nothing() {
    assert_eq!(combined(vec![neutral::<PreToolUse>(); 2]), Output::default());
    assert_eq!(
        Runner::new(Fail::Closed)
            .on("*", |event: &Stop| event.respond().block("no"))
            .respond_to(payload::<Setup>(json!({}))),
        Output::default()
    );
}

#[test]
fn answers_have_the_shapes_that_claude_code_reads() {
    let specific = |event: &str, fields| json!({"hookSpecificOutput": with(json!({"hookEventName": event}), fields)});
    assert_eq!(
        neutral::<Stop>().block("Test first").system_message("Hm").to_json().unwrap(),
        json!({"decision": "block", "reason": "Test first", "systemMessage": "Hm"})
    );
    assert_eq!(
        neutral::<PostToolUse>().stop("Enough").to_json().unwrap(),
        json!({"continue": false, "stopReason": "Enough"})
    );
    assert_eq!(
        neutral::<PermissionDenied>().retry().to_json().unwrap(),
        specific("PermissionDenied", json!({"retry": true}))
    );
    assert_eq!(
        neutral::<ElicitationResult>().decline().to_json().unwrap(),
        specific("ElicitationResult", json!({"action": "decline"}))
    );
    assert_eq!(
        neutral::<Notification>().notify_terminal("a\x07\nb").to_json().unwrap(),
        json!({"terminalSequence": "\x1b]9;a b\x07\x07"})
    );
    let update = PermissionUpdate::add_rules(
        Behavior::Allow,
        vec![PermissionRule::new("Bash", Some("ls"))],
        Destination::Session,
    );
    let updates = json!([{"type": "addRules", "behavior": "allow", "destination": "session", "rules": [{"toolName": "Bash", "ruleContent": "ls"}]}]);
    let expected =
        specific("PermissionRequest", json!({"decision": {"behavior": "allow", "updatedPermissions": updates}}));
    assert_eq!(neutral::<PermissionRequest>().allow_with_permissions([update]).to_json().unwrap(), expected);
}

#[test]
fn some_events_answer_in_plain_text_or_by_exit_status() {
    let parts = |output: Output| (output.stdout, output.stderr, output.status);
    assert_eq!(
        parts(neutral::<WorktreeCreate>().worktree_path("/trees/a").output()),
        ("/trees/a\n".to_owned(), String::new(), 0)
    );
    assert_eq!(
        parts(neutral::<PreCompact>().instruct_summary("Keep the plan").output()),
        ("Keep the plan\n".to_owned(), String::new(), 0)
    );
    assert_eq!(
        parts(neutral::<TaskCompleted>().block("Not done").output()),
        (String::new(), "Not done\n".to_owned(), 2)
    );
}

#[test]
fn the_strongest_decision_wins_in_any_order_and_context_adds_up() {
    let start = neutral::<PreToolUse>;
    let ranked = [start().allow("allow"), start().ask("ask"), start().defer(), start().deny("deny")];
    for (strong, word) in ["allow", "ask", "defer", "deny"].into_iter().enumerate() {
        for weak in 0..strong {
            for pair in [[weak, strong], [strong, weak]] {
                let answer = &combined(pair.map(|index| ranked[index].clone()).to_vec()).json()["hookSpecificOutput"];
                assert_eq!(
                    (answer["permissionDecision"].as_str(), answer["permissionDecisionReason"].as_str()),
                    (Some(word), Some(word).filter(|_| strong != 2))
                );
            }
        }
    }
    let both = combined(vec![start().add_context("one").deny("no"), start().add_context("two")]).json();
    assert_eq!(
        both["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "additionalContext": "one\ntwo", "permissionDecision": "deny", "permissionDecisionReason": "no"})
    );
    let request = neutral::<PermissionRequest>;
    for answers in [vec![request().allow(), request().deny("no")], vec![request().deny("no"), request().allow()]] {
        assert_eq!(
            combined(answers).json()["hookSpecificOutput"]["decision"],
            json!({"behavior": "deny", "message": "no"})
        );
    }
}

#[test]
fn matchers_work_as_in_settings() {
    fn fires<E: EventType>(matcher: &str, changes: Value) -> bool {
        let mut has_fired = false;
        let mut note = |_: &E| {
            has_fired = true;
            Response::default()
        };
        Runner::new(Fail::Open).on(matcher, &mut note).respond_to(payload::<E>(changes));
        has_fired
    }
    let tool = |matcher, name: &str| fires::<PostToolUse>(matcher, json!({"tool_name": name}));
    assert!(
        tool("Edit, Write", "Write")
            && tool("Edit.*", "NotebookEdit")
            && tool("Task", "Agent")
            && tool("Agent", "Task")
            && tool("^(?!Read)", "Bash")
    );
    assert!(!tool("Edit", "NotebookEdit") && !tool("bash", "Bash") && !tool("mcp__notes", "mcp__notes__save"));
    assert!(
        fires::<SessionStart>("resume|startup", json!({}))
            && !fires::<SessionStart>("resume", json!({}))
            && fires::<Stop>("anything", json!({}))
    );
    assert!(fires::<FileChanged>("Makefile", json!({"file_path": "/shop/Makefile"})));
    assert!(fires::<PreModelSwitch>("claude-haiku-4-5", json!({"to_model": "claude-haiku-4-5-20251001[1m]"})));
}

#[test]
fn a_failure_is_open_or_closed_as_the_author_chose() {
    for (fail, status) in [(Fail::Open, 1), (Fail::Closed, 2)] {
        let (bash, fine) = (payload::<PreToolUse>(json!({})), |event: &PreToolUse| event.respond());
        let Ok(Event::PreToolUse(read)) = Event::from_json(&sample("PreToolUse", Some("Read")).unwrap()) else {
            panic!()
        };
        let Tool::Read(read) = read.tool else { panic!() };
        let failures = [
            (Runner::new(fail).on("*", |_: &PreToolUse| panic!("oh")).respond_to(&bash), "it panicked"),
            (Runner::new(fail).try_on("*", |_: &PreToolUse| Err("no disk")).respond_to(&bash), "no disk"),
            (Runner::new(fail).on("*", fine).respond_to("{"), "is not JSON"),
            (Runner::new(fail).on("Bash(*)", fine).respond_to(&bash), "not a regular expression"),
            (
                Runner::new(fail)
                    .on("Bash", fine)
                    .respond_to(payload::<PreToolUse>(json!({"tool_input": {"command": ["rm"]}}))),
                "`tool_input.command` is not a string",
            ),
            (
                Runner::new(fail)
                    .on("*", |event: &PreToolUse| event.respond().update_input(read.clone()))
                    .respond_to(&bash),
                "another tool",
            ),
        ];
        for (output, cause) in failures {
            assert!(output.status == status && output.stdout.is_empty() && output.stderr.contains(cause), "{output:?}");
        }
    }
}

#[test]
fn failing_closed_denies_where_exit_2_is_ignored_and_never_loops() {
    for input in [payload::<PermissionRequest>(json!({})), String::new()] {
        let output = Runner::new(Fail::Closed).try_on("*", |_: &PermissionRequest| Err("no disk")).respond_to(input);
        assert_eq!((output.status, &output.json()["hookSpecificOutput"]["decision"]["behavior"]), (0, &json!("deny")));
    }
    assert_eq!(
        Runner::new(Fail::Closed).try_on("*", |_: &Stop| Err("no disk")).respond_to(payload::<Stop>(json!({}))).status,
        1
    );
}

#[test]
fn one_failure_does_not_cost_anothers_denial_and_an_observer_sees_everything() {
    let mut seen = Vec::new();
    let mut runner = Runner::new(Fail::Open)
        .try_on("*", |_: &PreToolUse| Err("no disk"))
        .on("*", |event: &PreToolUse| event.respond().deny("no"))
        .observe(|event| seen.push(event.name().to_owned()));
    assert_eq!(
        runner.respond_to(payload::<PreToolUse>(json!({}))).json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    assert_eq!(runner.respond_to(payload::<Stop>(json!({"hook_event_name": "Teleported"}))), Output::default());
    drop(runner);
    assert_eq!(seen, ["PreToolUse", "Teleported"]);
}

#[test]
fn a_stop_denies_the_call_and_a_refusal_has_no_json() {
    let stopped = neutral::<PreToolUse>().allow("fine").stop("Enough").output().json();
    assert_eq!(
        json!([stopped["continue"], stopped["hookSpecificOutput"]["permissionDecision"]]),
        json!([false, "deny"])
    );
    assert_eq!(neutral::<TaskCompleted>().block("Not done").to_json(), None);
}

#[test]
fn an_allowance_outlives_neither_a_failure_nor_its_input() {
    let output = Runner::new(Fail::Open)
        .on("*", |event: &PreToolUse| event.respond().allow("fine").add_context("Checked"))
        .try_on("*", |_: &PreToolUse| Err("no disk"))
        .respond_to(payload::<PreToolUse>(json!({})));
    let kept = json!({"hookEventName": "PreToolUse", "additionalContext": "Checked"});
    assert_eq!(output.json(), json!({"systemMessage": "The hook failed: no disk", "hookSpecificOutput": kept}));

    let running = |command| {
        let changes = json!({"tool_input": {"command": command}});
        let Ok(Event::PreToolUse(event)) = Event::decode(payload::<PreToolUse>(changes).as_bytes()) else { panic!() };
        neutral::<PreToolUse>().update_input(event.tool)
    };
    assert_eq!(
        combined(vec![running("ls").allow("harmless"), running("rm x")]).json()["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "updatedInput": {"command": "rm x", "description": "List the files"}})
    );
}
