use cch_top::hook::event::{self, PermissionMode, SessionSource};
use cch_top::hook::tool::Bash;
use cch_top::hook::{Event, Tool, sample};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::lines::with;
use crate::support::repository;

fn decode(payload: &Value) -> Event {
    let event = Event::decode(payload.to_string().as_bytes()).unwrap();
    assert_eq!(event.to_json(), *payload);
    assert_eq!(through_serde::<Event>(payload), event);
    event
}

/// Deserialises `json`, and checks that serialising the result gives it back.
fn through_serde<T: Serialize + DeserializeOwned>(json: &Value) -> T {
    let value: T = serde_json::from_str(&json.to_string()).unwrap();
    assert_eq!(serde_json::to_value(&value).unwrap(), *json);
    value
}

fn tool(changes: Value) -> Tool {
    let Event::PreToolUse(event) =
        decode(&with(with(sample("PreToolUse", None).unwrap(), json!({"tool_input": null})), changes))
    else {
        panic!()
    };
    event.tool
}

#[test]
fn every_recorded_payload_is_typed_and_goes_back_unchanged() {
    let files: Vec<_> =
        repository().join("fixtures/payloads").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() > 100);
    for file in files {
        let payload: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let shown = format!("{:?}", decode(&payload));
        assert!(shown.starts_with(&format!("{}(", payload["hook_event_name"].as_str().unwrap())), "{file:?}");
        assert!(!shown.contains("Unrecognised") && !shown.contains("OtherTool"), "{shown}");
    }
}

#[test]
fn every_event_has_a_sample_that_decodes() {
    let catalogue: Value =
        serde_json::from_slice(&std::fs::read(repository().join("assets/hook-answers.json")).unwrap()).unwrap();
    let names: Vec<_> = catalogue.as_object().unwrap().keys().collect();
    assert_eq!(names.len(), 35);
    for (name, tool) in
        names.into_iter().flat_map(|name| [None, Some("Edit"), Some("mcp__a__b")].map(|tool| (name, tool)))
    {
        assert!(!matches!(decode(&sample(name, tool).unwrap()), Event::Unrecognised(_)), "{name}");
    }
}

#[test]
fn the_struct_of_each_event_round_trips_through_serde() {
    macro_rules! check {
        ($($name:ident)*) => {$(
            let payload = with(sample(stringify!($name), None).unwrap(), json!({"new": {"a": [1.5]}}));
            assert_eq!(Event::$name(through_serde::<event::$name>(&payload)), decode(&payload));
        )*};
    }
    check! {
        PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied PreSkillShellCommand
        Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Setup Stop StopFailure Interrupt
        SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch TeammateIdle TaskCreated
        TaskCompleted Elicitation ElicitationResult ConfigChange InstructionsLoaded WorktreeCreate WorktreeRemove
        CwdChanged MessageDisplay FileChanged DirectoryAdded
    }
    let error = serde_json::from_value::<event::Stop>(sample("SubagentStop", None).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "`hook_event_name` is not Stop");
}

#[test]
fn tool_inputs_round_trip_through_serde() {
    let bash: Bash = through_serde(&json!({"command": "ls", "timeout": null, "new": true}));
    assert_eq!((bash.command.as_str(), &bash.extra["new"]), ("ls", &json!(true)));

    let samples: Value =
        serde_json::from_slice(&std::fs::read(repository().join("assets/hook-samples.json")).unwrap()).unwrap();
    for (name, recorded) in samples["tools"].as_object().unwrap() {
        let tool: Tool = through_serde(&json!({"tool_name": name, "tool_input": recorded["tool_input"]}));
        assert_eq!(tool.name(), name);
    }
}

#[test]
fn what_is_not_known_yet_is_kept() {
    let mut payload = with(
        sample("SessionStart", None).unwrap(),
        json!({"source": "teleport", "permission_mode": "plan", "new": {"a": [1.5]}, "context_tokens": "many"}),
    );
    payload["session_title"] = Value::Null;
    let Event::SessionStart(event) = decode(&payload) else { panic!() };
    assert_eq!(
        (event.source, event.common.permission_mode),
        (SessionSource::Unrecognised("teleport".to_owned()), Some(PermissionMode::Plan))
    );
    assert_eq!((event.context_tokens, &event.extra["new"]), (None, &json!({"a": [1.5]})));

    let future = decode(&with(payload, json!({"hook_event_name": "Teleported"})));
    assert!(matches!(&future, Event::Unrecognised(event) if event.extra["source"] == "teleport"));
    assert_eq!((future.name(), future.common().cwd.as_str()), ("Teleported", "/home/dev/shop"));
}

#[test]
fn an_error_names_the_path_and_quotes_nothing() {
    let error = |payload: Value| Event::decode(payload.to_string().as_bytes()).unwrap_err();
    let mut batch = sample("PostToolBatch", None).unwrap();
    batch["tool_calls"][0]["tool_use_id"] = json!(["private"]);
    assert_eq!(error(batch.clone()).path(), "tool_calls[0].tool_use_id");
    assert_eq!(error(batch).to_string(), "`tool_calls[0].tool_use_id` is not a string");
    assert_eq!(error(with(sample("Stop", None).unwrap(), json!({"cwd": null}))).to_string(), "`cwd` is missing");
    assert_eq!(error(json!("private")).to_string(), "the payload is not an object");
    assert!(!Event::decode(br#"{"private": private}"#).unwrap_err().to_string().contains("private"));
}

#[test]
fn nesting_past_64_levels_is_refused() {
    let nested = |levels: usize| {
        let payload = sample("Stop", None).unwrap().to_string();
        Event::decode(
            format!("{{\"deep\":{}{},{}", "[".repeat(levels - 1), "]".repeat(levels - 1), &payload[1..]).as_bytes(),
        )
    };
    assert!(nested(64).is_ok());
    assert_eq!(nested(65).unwrap_err().to_string(), "`deep` is nested more than 64 levels deep");
    assert!(nested(200_000).unwrap_err().to_string().ends_with("more than 64 levels deep"));
}

#[test]
fn a_lone_surrogate_does_not_hide_a_command() {
    let payload = sample("PreToolUse", None).unwrap().to_string().replace(r#""ls""#, r#""rm -rf x # \ud83d""#);
    assert!(
        matches!(Event::decode(payload.as_bytes()), Ok(Event::PreToolUse(event)) if event.tool.input()["command"] == "rm -rf x # \u{fffd}")
    );
}

#[test]
fn a_changed_input_goes_back_under_its_own_keys() {
    let Tool::Grep(mut grep) =
        tool(json!({"tool_name": "Grep", "tool_input": {"pattern": "a", "-A": 2, "type": "rust", "new": true}}))
    else {
        panic!()
    };
    (grep.lines_after, grep.ignore_case) = (None, Some(true));
    assert_eq!(Tool::from(grep).input(), json!({"pattern": "a", "-i": true, "type": "rust", "new": true}));
}

#[test]
fn old_names_mcp_tools_and_unknown_tools() {
    assert!(matches!(
        tool(json!({"tool_name": "Task", "tool_input": {"description": "d", "prompt": "p"}})),
        Tool::Agent(_)
    ));
    let parts =
        |changes| match tool(with(json!({"tool_name": "mcp__plugin_a_b__c__d", "tool_input": {"x": 1}}), changes)) {
            Tool::Mcp(call) => format!("{} {} {}", call.server(), call.tool(), call.input),
            other => panic!("{other:?}"),
        };
    assert_eq!(parts(json!({})), r#"plugin_a_b c__d {"x":1}"#);
    assert_eq!(
        parts(json!({"mcp_server": {"name": "plugin:a:b__c", "source": "plugin"}})),
        r#"plugin_a_b__c d {"x":1}"#
    );
    let unknown = tool(json!({"tool_name": "Teleport", "tool_input": [1]}));
    assert!(matches!(unknown, Tool::Other(_)) && unknown.name() == "Teleport" && unknown.input() == json!([1]));
}
