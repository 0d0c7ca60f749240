use cch_top::builder::{Agent, Command, Error, Handler, Hooks, Http, McpTool, Prompt};
use cch_top::hook::event::{PreToolUse, SessionStart, Stop};
use serde_json::json;

use crate::support::Home;

fn guarding(handler: impl Into<Handler>) -> Hooks {
    Hooks::new().on::<PreToolUse>("Bash", handler)
}

fn refusal<T: std::fmt::Debug>(built: Result<T, Error>) -> Vec<&'static str> {
    let Err(Error::Refused(findings)) = built else { panic!("{built:?}") };
    findings.iter().map(|finding| finding.code()).collect()
}

#[test]
fn each_type_of_handler_is_written_with_its_options() {
    let http =
        Http::post("https://audit.example/").header("Authorization", "Bearer ${TOKEN}").header("X-Team", "$TEAM-1");
    let hooks = guarding(Command::program("guard", ["-v"]).only_if("Bash(git *)").block_on_failure())
        .on::<PreToolUse>("Bash", http.timeout(5))
        .on::<Stop>("", McpTool::call("notes", "save").input("id", "${session_id}"))
        .on::<Stop>("", Prompt::new("Done?").model("haiku").continue_on_block())
        .on::<Stop>("", Agent::new("Test it").status_message("Testing"));
    let expected = json!({"hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [
            {"type": "command", "command": "guard", "args": ["-v"], "if": "Bash(git *)", "onFailure": "block"},
            {"type": "http", "url": "https://audit.example/", "timeout": 5, "allowedEnvVars": ["TOKEN", "TEAM"],
             "headers": {"Authorization": "Bearer ${TOKEN}", "X-Team": "$TEAM-1"}},
        ]}],
        "Stop": [{"hooks": [
            {"type": "mcp_tool", "server": "notes", "tool": "save", "input": {"id": "${session_id}"}},
            {"type": "prompt", "prompt": "Done?", "model": "haiku", "continueOnBlock": true},
            {"type": "agent", "prompt": "Test it", "statusMessage": "Testing"},
        ]}],
    }});
    assert_eq!(hooks.build().unwrap().to_json(), expected);
}

#[test]
fn errors_and_written_out_secrets_are_refused() {
    assert_eq!(refusal(Hooks::new().on::<PreToolUse>("Bash(*)", Command::shell("true")).build()), ["CCH008"]);
    assert_eq!(refusal(Hooks::new().on::<SessionStart>("", Prompt::new("Ready?")).build()), ["CCH017"]);
    assert_eq!(refusal(guarding(Command::shell("true").timeout(0)).build()), ["CCH007"]);
    let leaky = guarding(Http::post("https://audit.example/").header("Authorization", "Bearer made-up-4f9a8b7c6d5e"));
    assert!(!format!("{leaky:?} {:?}", leaky.clone().build()).contains("made-up"));
    assert_eq!(refusal(leaky.build()), ["CCH005"]);

    let (home, script) = (Home::new(), guarding(Command::shell("\"$CLAUDE_PROJECT_DIR\"/guard.sh")));
    assert!(script.clone().build().is_ok());
    assert_eq!(refusal(script.build_for(&home.client_places())), ["CCH009"]);
}

#[test]
fn a_merge_only_inserts_and_a_second_adds_nothing() {
    let fragment = guarding(Command::shell("true")).build().unwrap();
    let group = &fragment.to_json()["hooks"]["PreToolUse"][0];
    for text in [
        "",
        "\u{feff}{\r\n\t\"model\":   \"opus\"\r\n}\r\n",
        r#"{"hooks": {}, "z": 1.50}"#,
        "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\"hooks\": []}\n    ]\n  }\n}",
    ] {
        let merged = fragment.merge_into(text).unwrap();
        let same = text.bytes().zip(merged.bytes()).take_while(|(old, new)| old == new).count();
        assert!(merged.ends_with(&text[same..]), "{merged}");
        assert_eq!(merged.contains('\r'), !merged.replace("\r\n", "").contains('\n') && text.contains('\r'));
        let settings: serde_json::Value = serde_json::from_str(merged.trim_start_matches('\u{feff}')).unwrap();
        assert_eq!(settings["hooks"]["PreToolUse"].as_array().unwrap().last(), Some(group));
        assert_eq!(fragment.merge_into(&merged).unwrap(), merged);
    }
    for text in ["{,}", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"PreToolUse": {}}}"#] {
        assert!(matches!(fragment.merge_into(text), Err(Error::Unmergeable(_))), "{text}");
    }
}
