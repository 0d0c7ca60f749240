//! `forget`, when sessions go on or are forked.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

fn total(home: &Home) -> Value {
    home.json(&["cost", "--json"])["total"]["cost_usd"].clone()
}

fn write_session(home: &Home, id: &str, folder: &str, lines: &[Value]) {
    let lines = lines.iter().map(|line| with(line.clone(), json!({"sessionId": id, "cwd": home.path(folder)})));
    home.write(&format!("~/.claude/projects/-shop/{id}.jsonl"), jsonl(lines));
}

fn is_stored(home: &Home, text: &str) -> bool {
    String::from_utf8_lossy(&std::fs::read(home.database()).unwrap()).contains(text)
}

fn past() -> Vec<Value> {
    let title = json!({"type": "ai-title", "aiTitle": "A secret title"});
    vec![prompt("The secret plan"), reply("1"), reply("2"), title]
}

#[test]
fn what_was_forgotten_comes_back_through_no_resume_and_no_fork() {
    for scope in [["--project", "../secret"], ["--before", "2026-11-11"]] {
        let home = Home::new();
        write_session(&home, "a", "~/secret", &past());
        assert_eq!(home.run(&[&["forget"][..], &scope].concat()).stdout, "Forgot 1 session and 2 requests.\n");
        write_session(&home, "a", "~/secret", &[past(), vec![ago(0, reply("3"))]].concat());
        assert_eq!(total(&home), 1.0);
        write_session(&home, "fork", "~/other", &[past(), vec![ago(0, reply("4"))]].concat());
        assert_eq!(total(&home), 2.0);
        let title = json!({"type": "ai-title", "aiTitle": "secret title", "sessionId": "fork"});
        home.append("~/.claude/projects/-shop/fork.jsonl", jsonl([title]));
        assert_eq!(total(&home), 2.0);
        assert!(!is_stored(&home, "secret plan") && !is_stored(&home, "secret title"));
    }
}

#[test]
fn forgetting_a_fork_leaves_the_spend_of_its_original() {
    let home = Home::new();
    write_session(&home, "a", "~/kept", &past());
    let copies = past().into_iter().map(|line| with(line, json!({"requestSessionId": "a"})));
    write_session(&home, "fork", "~/secret", &copies.chain([reply("3")]).collect::<Vec<_>>());
    assert_eq!(home.run(&["forget", "--project", "../secret"]).stdout, "Forgot 1 session and 1 request.\n");
    write_session(&home, "a", "~/kept", &past());
    assert_eq!(total(&home), 2.0);
}

#[test]
fn a_running_session_loses_its_spend_and_title_but_not_its_state() {
    let home = Home::new();
    let question = call("q", "AskUserQuestion", json!({"questions": [{"question": "Which one?"}]}));
    write_session(&home, "a", "~/shop", &[ago(5, prompt("The secret plan")), ago(2, question)]);
    home.run(&["forget", "--project", "."]);
    let session = &home.json(&["sessions", "--json", "--running"])["sessions"][0];
    let facts = json!([session["state"], session["awaited_call"]["summary"], session["title"], session["cost_usd"]]);
    assert_eq!(facts, json!(["waiting", "Which one?", null, 0.0]));
    assert!(!is_stored(&home, "secret plan"));
}
