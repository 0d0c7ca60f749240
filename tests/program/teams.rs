//! Sessions that belong together: teams, and conversations that go on under a new id.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

fn write_session(home: &Home, id: &str, changes: Value, lines: impl IntoIterator<Item = Value>) {
    let lines = lines.into_iter().map(|line| with(with(line, json!({"sessionId": id})), changes.clone()));
    home.write(&format!("~/.claude/projects/-shop/{id}.jsonl"), jsonl(lines));
}

fn session(home: &Home, id: &str) -> Value {
    let report = home.json(&["sessions", "--json"]);
    report["sessions"].as_array().unwrap().iter().find(|session| session["id"] == id).unwrap().clone()
}

#[test]
fn a_teammate_has_its_name_its_lead_and_its_messages() {
    let home = Home::new();
    write_session(&home, SESSION, json!({}), [ago(90, reply("1"))]);
    let message = prompt("<teammate-message teammate_id=\"team-lead\">\nCheck the cart.\n</teammate-message>");
    let member = json!({"teamName": "session-aaaaaaaa", "agentName": "scout"});
    write_session(&home, "mate", member, [ago(60, message), ago(50, reply("2"))]);
    let mate = session(&home, "mate");
    assert_eq!([&mate["title"], &mate["lead_id"], &mate["state"]], ["scout", SESSION, "idle"]);
    assert_eq!([&session(&home, SESSION)["cost_usd"], &session(&home, SESSION)["group_cost_usd"]], [1.0, 2.0]);
    assert!(home.run(&["tail", "mate", "--no-follow"]).stdout.contains("message  team-lead: Check the cart."));

    home.append(TRANSCRIPT, jsonl([ago(10, call("3", "TaskStop", json!({"task_id": "scout"})))]));
    assert_eq!([&session(&home, "mate")["state"], &session(&home, "mate")["action"]], ["ended", "stopped"]);
}

#[test]
fn a_conversation_that_went_to_the_background_is_linked_and_names_its_repository() {
    let home = Home::new();
    let place = json!({"cwd": "/shop/.claude/worktrees/trial"});
    let moved = json!({"type": "continued-in", "continuedInSessionId": "later"});
    write_session(&home, "earlier", place.clone(), [ago(90, reply("1")), moved]);
    write_session(&home, "later", place, [ago(5, reply("2"))]);
    assert_eq!(session(&home, "earlier")["continued_in"], "later");
    let later = session(&home, "later");
    assert_eq!((&later["group_cost_usd"], &later["repository"]), (&json!(2.0), &json!("/shop")));
    assert!(home.run(&["sessions"]).stdout.contains("shop:trial"));
}

#[test]
fn a_state_file_that_kept_the_old_id_after_clear_counts_once() {
    let home = Home::new();
    write_session(&home, SESSION, json!({}), [ago(100, prompt("Before")), ago(90, reply("1"))]);
    let question = call("2", "AskUserQuestion", json!({"questions": [{"question": "Which?"}]}));
    let clear = prompt("<command-name>/clear</command-name>");
    write_session(&home, "after", json!({}), [ago(60, clear), ago(50, prompt("After")), ago(40, question)]);
    let started = jiff::Timestamp::now().as_millisecond() - 200_000;
    home.write_client(json!({"status": "waiting", "waitingFor": "approve AskUserQuestion", "startedAt": started}));
    let status = home.json(&["status", "--json"]);
    assert_eq!((&status["waiting"], &status["needs_you"][0]["id"]), (&json!(1), &json!("after")));
}
