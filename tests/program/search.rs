//! `cch-top search`.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

fn matches(home: &Home, arguments: &[&str]) -> Vec<Value> {
    home.json(&[&["search", "--json"], arguments].concat())["matches"].as_array().unwrap().clone()
}

fn found(home: &Home, key: &str, arguments: &[&str]) -> Vec<String> {
    matches(home, arguments).iter().map(|found| found[key].as_str().unwrap_or("null").to_owned()).collect()
}

fn second(second: u32, line: Value) -> Value {
    at(format!("2026-11-10T12:{:02}:{:02}Z", second / 60, second % 60), line)
}

fn write_session(home: &Home, id: &str, lines: impl IntoIterator<Item = Value>) {
    let lines = lines.into_iter().map(|line| with(line, json!({"sessionId": id})));
    home.write(&format!("~/.claude/projects/-shop/{id}.jsonl"), jsonl(lines));
}

#[test]
fn each_kind_of_text_is_found_newest_first_with_its_session() {
    let home = Home::new();
    let said = |text: &str| with(reply(text), json!({"message": {"content": [{"type": "text", "text": text}]}}));
    let thought = with(reply("t"), json!({"message": {"content": [{"type": "thinking", "thinking": "a walrus?"}]}}));
    let title = json!({"type": "ai-title", "aiTitle": "Sea life", "sessionId": SESSION});
    let nested = json!({"todos": [{"content": "feed the walrus"}]});
    let lines =
        [prompt("A Walrus"), thought, said("The walrus"), call("1", "TodoWrite", nested), result("1", "WALRUS")];
    home.write(TRANSCRIPT, jsonl((0..).zip(lines).map(|(n, line)| second(2 * n, line)).chain([title])));
    let agent = TRANSCRIPT.replace(".jsonl", "/subagents/agent-a1.jsonl");
    home.write(&agent, jsonl([second(5, prompt("Count walruses"))]));

    assert_eq!(found(&home, "kind", &["walrus"]), ["tool_result", "tool_call", "prompt", "reply", "prompt"]);
    assert_eq!(found(&home, "text", &["Walrus"]), ["A Walrus"]);
    assert_eq!(found(&home, "kind", &["walrus", "--kind", "thinking,reply"]), ["reply", "thinking"]);
    assert_eq!(found(&home, "kind", &["walrus", "--limit", "1"]), ["tool_result"]);
    assert_eq!(found(&home, "kind", &["walrus", "--since", "2026-11-11"]), [""; 0]);
    let resume = if cfg!(windows) {
        "cd -LiteralPath /shop; if ($?) { claude --resume ID }"
    } else {
        "cd /shop && claude --resume ID"
    };
    let resume = resume.replace("ID", SESSION);
    assert_eq!(
        matches(&home, &["count", "walrus"]),
        [json!({
            "session_id": SESSION, "agent_id": "a1", "cwd": "/shop", "title": "Sea life", "time": "2026-11-10T12:00:05Z",
            "kind": "prompt", "text": "Count walruses", "resume": resume,
        })]
    );
    let text = home.run(&["search", "^the w.*s$", "--regex"]).stdout;
    assert!(text.starts_with(&format!("aaaaaaaa  Sea life\n  {resume}\n  That folder is gone.\n")), "{text}");
    assert!(text.ends_with("reply   The walrus\n"), "{text}");
}

#[test]
fn what_was_said_matches_and_the_json_around_it_does_not() {
    let home = Home::new();
    let command = prompt("<command-name>/review</command-name>\n<command-args>the cart</command-args>");
    let lines =
        [prompt("say \"hi\" to C:\\new\nline café 🧾 a/b"), call("1", "Read", json!({"file_path": "x"})), command];
    let escaped = jsonl(lines).replace('é', r"\u00E9").replace('🧾', r"\ud83e\uddfe").replace("a/b", r"\u0061\/b");
    home.write(TRANSCRIPT, format!("\u{feff}{}", escaped.replace('\n', "\r\n")));
    for text in [r#"say "hi""#, r"C:\new", "new\nline", "café", "🧾", "a/b", "/review the cart"] {
        assert_eq!(matches(&home, &[text]).len(), 1, "{text}");
    }
    for text in ["file_path", "sessionId", "u00e9", r#"\"hi"#, "nline", "/shop"] {
        let outcome = home.run(&["search", text]);
        let message = if text.contains(char::is_uppercase) {
            "Nothing matches. Case matters, since the text has a capital.\n"
        } else {
            "Nothing matches.\n"
        };
        assert_eq!((outcome.code, outcome.stdout.as_str()), (1, message), "{text}");
    }
}

#[test]
fn a_message_is_found_once_in_the_session_that_it_was_written_in() {
    let home = Home::new();
    let copied = with(reply("1"), json!({"requestSessionId": "origin"}));
    write_session(&home, "fork", [prompt("Reply now"), copied]);
    let renamed = json!({"uuid": "new", "forkedFrom": {"sessionId": "origin", "messageUuid": "reply-1"}});
    write_session(&home, "sdk", [with(reply("1"), renamed)]);
    let own_copies = [
        record("queue-operation", json!({"operation": "enqueue", "content": "Reply now"})),
        record("last-prompt", json!({"lastPrompt": "Reply now"})),
        record("api-request-blob", json!({"message": {"content": "Reply now"}})),
        record("attachment", json!({"attachment": {"type": "prompt_snapshot"}, "rendered": "Reply now"})),
    ];
    write_session(&home, "origin", own_copies.into_iter().chain([prompt("Reply now"), reply("1")]));
    assert_eq!(found(&home, "session_id", &["reply"]), ["origin", "origin"]);
}

#[test]
fn saved_output_is_searched_and_belongs_to_its_result() {
    let home = Home::new();
    let saved = |name: &str| TRANSCRIPT.replace(".jsonl", &format!("/tool-results/{name}"));
    home.write(&saved("b1.txt"), format!("first\n{}needle\n", "filler\n".repeat(300_000)));
    home.write(&saved("m1.json"), json!([{"type": "text", "text": "a \"needle\""}]).to_string());
    let told =
        |id, name| result(id, &format!("Full output saved to: /elsewhere/tool-results/{name}\n\nPreview:\nfirst"));
    home.write(TRANSCRIPT, jsonl([second(1, told("1", "b1.txt")), second(2, told("2", "m1.json"))]));
    assert_eq!(found(&home, "time", &["needle"]), ["2026-11-10T12:00:02Z", "2026-11-10T12:00:01Z"]);
    assert_eq!(found(&home, "text", &["\"needle"]), ["a \"needle\""]);
    assert_eq!(matches(&home, &["first"]).len(), 2);
}

#[test]
fn a_session_whose_transcript_is_gone_is_found_by_its_title() {
    let home = Home::new();
    write_session(&home, "old", [prompt("Migrate billing"), reply("1")]);
    write_session(&home, "older", [prompt("Other work"), reply("2")]);
    home.run(&["sessions"]);
    std::fs::remove_dir_all(home.path("~/.claude/projects/-shop")).unwrap();
    let report = home.json(&["search", "billing", "--json"]);
    let only = &report["matches"][0];
    assert_eq!([&only["session_id"], &only["kind"], &only["resume"]], [&json!("old"), &json!("title"), &Value::Null]);
    assert_eq!(report["title_only_sessions"], 2);
    assert!(home.run(&["search", "zebra"]).stdout.contains("2 sessions with no transcript left"));
}

#[test]
fn a_project_limits_the_search() {
    let home = Home::new();
    write_session(&home, "in", [with(prompt("topic one"), json!({"cwd": home.project()}))]);
    write_session(&home, "out", [prompt("topic two")]);
    assert_eq!(found(&home, "session_id", &["topic", "--project", "."]), ["in"]);
}

#[test]
fn a_match_within_a_secret_shows_only_the_mask() {
    let home = Home::new();
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(60)
    );
    let lines = [prompt(&format!("{key} MIIE end")), call("1", "mcp__db__login", json!({"password": "Tr0ub4dor9x"}))];
    home.write(TRANSCRIPT, jsonl(lines));
    for text in ["ADANBg", "end", "4dor"] {
        let shown = found(&home, "text", &[text]).concat();
        assert!(shown.contains("***") && !shown.contains("ADANBg") && !shown.contains("4dor"), "{shown}");
    }
}

#[test]
fn a_faulty_regex_and_a_damaged_line_are_named() {
    let home = Home::new();
    home.write(TRANSCRIPT, format!("{{\"type\":\"user\",\"torn needle\n{}", jsonl([prompt("needle")])));
    let outcome = home.run(&["search", "--regex", "ab(c"]);
    assert_eq!(
        (outcome.code, outcome.stderr.as_str()),
        (2, "error: the regex is faulty at character 3: unclosed group\n")
    );
    let report = home.json(&["search", "needle", "--json"]);
    assert_eq!(report["matches"].as_array().unwrap().len(), 1);
    assert!(report["warnings"][0].as_str().unwrap().contains("skipped 1 line"), "{report}");
}

#[test]
fn the_order_holds_across_many_pieces_of_files_that_were_just_copied() {
    let home = Home::new();
    let filler = "x".repeat(60_000);
    for (id, parity) in [("even", 0), ("odd", 1)] {
        let numbers = (0..600).filter(|number| number % 2 == parity);
        write_session(
            &home,
            id,
            numbers.flat_map(|n| [prompt(&format!("mark {n}")), result("1", &filler)].map(|it| second(5 * n, it))),
        );
    }
    assert_eq!(found(&home, "text", &["mark"]), Vec::from_iter((0..600).rev().map(|number| format!("mark {number}"))));
}

#[test]
fn a_subagent_of_the_first_release_is_named_as_elsewhere() {
    let home = Home::new();
    let side = |parent: Value, line| with(line, json!({"isSidechain": true, "parentUuid": parent}));
    home.write(
        TRANSCRIPT,
        jsonl([prompt("Go"), side(Value::Null, prompt("Task")), side(json!("prompt-Task"), reply("7"))]),
    );
    assert_eq!(found(&home, "agent_id", &["reply 7"]), ["prompt-Task"]);
    assert!(home.run(&["show", SESSION, "--agent", "prompt-Task"]).stdout.ends_with("\nReply 7.\n"));
}
