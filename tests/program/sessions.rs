use serde_json::{Value, json};

use crate::support::lines::*;
use crate::support::{Home, repository};

fn sessions(home: &Home) -> Vec<Value> {
    let stored = home.json(&["sessions", "--json"])["sessions"].as_array().unwrap().clone();
    let outline = |sessions: &[Value]| {
        sessions.iter().map(|session| pick(session, &["id", "title", "state", "cost_usd"])).collect::<Vec<_>>()
    };
    assert_eq!(
        outline(&stored),
        outline(home.json(&["sessions", "--json", "--no-store"])["sessions"].as_array().unwrap())
    );
    stored
}

fn pick(value: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| value[key].clone()).collect()
}

fn agents(session: &Value, keys: &[&str]) -> Value {
    session["agents"].as_array().unwrap().iter().map(|agent| pick(agent, keys)).collect()
}

fn of_agent(id: &str, line: Value) -> Value {
    with(line, json!({"isSidechain": true, "agentId": id}))
}

fn agent_file(name: &str) -> String {
    format!("{}/subagents/{name}", TRANSCRIPT.trim_end_matches(".jsonl"))
}

#[test]
fn agents_are_what_the_client_reported() {
    for name in ["subagents", "edges", "hooks"] {
        let expected = std::fs::read(repository().join(format!("fixtures/recorded/{name}/expected.json"))).unwrap();
        let expected = serde_json::from_slice::<Value>(&expected).unwrap()["subagents"].clone();
        let all: Vec<Value> = sessions(&Home::recorded(name))
            .iter()
            .flat_map(|session| session["agents"].as_array().unwrap().clone())
            .collect();
        assert_eq!(all.len(), expected.as_object().unwrap().len());
        for agent in &all {
            let told = &expected[agent["id"].as_str().unwrap()];
            assert_eq!(
                pick(agent, &["type", "description", "state", "background"]),
                pick(told, &["subagent_type", "description", "status", "is_backgrounded"])
            );
            assert_eq!(agent["parent_id"].is_null(), told["spawn_depth"] == 1);
        }
    }
}

#[test]
fn a_session_has_its_facts_and_the_clients_own_total() {
    let home = Home::recorded("subagents");
    let keys = [
        "title",
        "cwd",
        "branch",
        "model",
        "context_tokens",
        "context_window",
        "cost_usd",
        "client_cost_usd",
        "print_mode",
        "state",
    ];
    let expected = json!([
        "Add discounts to the shop. @thread:main",
        home.project(),
        "main",
        "claude-opus-5-6",
        28333,
        400_000,
        0.221193,
        0.221193,
        true,
        "ended"
    ]);
    assert_eq!(pick(&sessions(&home)[0], &keys), expected);
}

#[test]
fn stopped_and_resumed_agents_and_a_cleared_session() {
    let all = sessions(&Home::recorded("live"));
    let titles: Vec<_> = all.iter().map(|session| pick(session, &["title", "state"])).collect();
    assert_eq!(
        json!(titles),
        json!([["Discounts for the shop", "ended"], ["my-session", "ended"], ["my-session", "ended"]])
    );
    assert_eq!(agents(&all[2], &["state"]), json!([["stopped"], ["completed"], ["stopped"], ["completed"]]));
}

#[test]
fn a_fork_pays_only_for_its_own_requests() {
    let costs: Vec<_> =
        sessions(&Home::recorded("lifecycle")).iter().map(|session| pick(session, &["title", "cost_usd"])).collect();
    assert_eq!(json!(costs), json!([["What does the cart do? @thread:first", 0.21374], ["another-way", 0.015134]]));
}

#[test]
fn a_session_in_two_folders_is_one() {
    let home = Home::new();
    home.write(
        TRANSCRIPT,
        jsonl([
            prompt("go"),
            reply("1"),
            at("2026-11-10T13:00:00Z", reply("2")),
            json!({"type": "ai-title", "aiTitle": "New"}),
        ]),
    );
    home.write(
        &TRANSCRIPT.replace("-shop", "-tree"),
        jsonl([prompt("go"), reply("1"), json!({"type": "ai-title", "aiTitle": "Old"})]),
    );
    assert_eq!(
        sessions(&home).iter().map(|session| pick(session, &["title", "cost_usd"])).collect::<Vec<_>>(),
        [json!(["New", 2.0])]
    );
}

#[test]
fn inline_sidechains_of_1_0_are_linked_by_their_prompt_even_across_runs() {
    let home = Home::new();
    let side = |uuid: &str, parent: Option<&str>, line| {
        with(line, json!({"isSidechain": true, "uuid": uuid, "parentUuid": parent}))
    };
    let task = |id, text| {
        call(id, "Task", json!({"description": format!("Do {text}"), "subagent_type": "Explore", "prompt": text}))
    };
    home.write(
        TRANSCRIPT,
        jsonl([task("1", "one"), task("2", "two"), side("b", None, prompt("two")), side("a", None, prompt("one"))]),
    );
    sessions(&home);
    let done = with(result("1", "ok"), json!({"toolUseResult": {"totalToolUseCount": 0}}));
    let failed = record(
        "user",
        json!({"message": {"content": [{"type": "tool_result", "tool_use_id": "toolu_2", "is_error": true, "content": "no"}]}}),
    );
    home.append(
        TRANSCRIPT,
        jsonl([side("c", Some("a"), with(reply("3"), json!({"message": {"stop_reason": null}}))), done, failed]),
    );
    assert_eq!(
        agents(&sessions(&home)[0], &["id", "description", "state", "cost_usd"]),
        json!([["a", "Do one", "completed", 1.0], ["b", "Do two", "failed", 0.0]])
    );
}

#[test]
fn agents_beside_the_session_in_workflows_and_in_progress_lines_are_found() {
    let home = Home::new();
    let launched = with(result("1", "ok"), json!({"toolUseResult": {"status": "completed", "agentId": "beside"}}));
    let progress = record(
        "progress",
        json!({"parentToolUseID": "toolu_2", "data": {"type": "agent_progress", "agentId": "gone", "message": reply("5")}}),
    );
    home.write(
        TRANSCRIPT,
        jsonl([
            call("1", "Task", json!({"description": "Old"})),
            launched,
            call("2", "Agent", json!({"description": "Lost"})),
            progress,
        ]),
    );
    home.write("~/.claude/projects/-shop/agent-beside.jsonl", jsonl([of_agent("beside", reply("3"))]));
    home.write(
        &agent_file("workflows/wf_1/agent-w.jsonl"),
        jsonl([of_agent("w", prompt("Step")), of_agent("w", with(reply("4"), json!({"sessionId": "own"})))]),
    );
    home.write(&agent_file("workflows/wf_1/agent-w.meta.json"), r#"{"agentType": "workflow-subagent"}"#);
    home.write(&agent_file("workflows/wf_1/journal.jsonl"), r#"{"type": "started", "agentId": "w"}"#);

    let all = sessions(&home);
    assert_eq!((all.len(), &all[0]["cost_usd"]), (1, &json!(5.0)));
    let expected = json!([
        ["beside", "general-purpose", "Old", "completed", 1.0],
        ["gone", "general-purpose", "Lost", "unknown", 1.0],
        ["w", "workflow-subagent", null, "completed", 1.0]
    ]);
    assert_eq!(agents(&all[0], &["id", "type", "description", "state", "cost_usd"]), expected);
}

#[test]
fn a_launch_is_no_end_and_a_resumed_agent_runs_again() {
    let home = Home::new();
    let launched = with(result("1", "started"), json!({"toolUseResult": {"status": "async_launched", "agentId": "a"}}));
    home.write(TRANSCRIPT, jsonl([call("1", "Agent", json!({})), launched, reply("2")].map(|line| ago(60, line))));
    home.write(
        &agent_file("agent-a.jsonl"),
        jsonl([ago(50, of_agent("a", call("3", "Bash", json!({"command": "make"}))))]),
    );
    let states = || {
        sessions(&home)
            .iter()
            .map(|session| json!([session["state"], agents(session, &["state", "action"])]))
            .next()
            .unwrap()
    };
    assert_eq!(states(), json!(["working", [["running", "Bash make"]]]));

    let notification = "<task-notification><task-id>a</task-id><status>killed</status></task-notification>";
    home.append(
        TRANSCRIPT,
        jsonl([ago(40, record("queue-operation", json!({"operation": "enqueue", "content": notification})))]),
    );
    assert_eq!(states(), json!(["idle", [["stopped", null]]]));
    home.append(&agent_file("agent-a.jsonl"), jsonl([ago(5, of_agent("a", prompt("Again")))]));
    assert_eq!(states()[1][0][0], "running");
}

#[test]
fn agents_that_name_each_other_as_parent_are_still_listed() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("go")]));
    home.write(&agent_file("agent-a.meta.json"), r#"{"parentAgentId": "b"}"#);
    home.write(&agent_file("agent-b.meta.json"), r#"{"parentAgentId": "a"}"#);
    assert_eq!(agents(&sessions(&home)[0], &["id", "parent_id"]), json!([["a", null], ["b", "a"]]));
}

#[test]
fn without_a_state_file_the_transcript_tells() {
    let state = |lines: Vec<Value>| {
        let home = Home::new();
        home.write(TRANSCRIPT, jsonl(lines));
        pick(&sessions(&home)[0], &["state", "action"])
    };
    let question = call("1", "AskUserQuestion", json!({"questions": [{"question": "Which?"}]}));
    assert_eq!(
        state(vec![ago(5, call("1", "Read", json!({"file_path": "/shop/a.py"})))]),
        json!(["working", "Read a.py"])
    );
    assert_eq!(state(vec![ago(5, question)]), json!(["waiting", "Which?"]));
    assert_eq!(state(vec![ago(5, reply("1"))]), json!(["idle", "Reply 1."]));
    assert_eq!(state(vec![ago(9, prompt("go")), ago(5, prompt("[Request interrupted by user]"))])[0], "idle");
    assert_eq!(state(vec![ago(5, reply("1")), json!({"type": "cost-state"})])[0], "ended");
    assert_eq!(state(vec![ago(7200, prompt("go"))])[0], "ended");
}

#[test]
fn a_plan_limit_says_until_when() {
    let until = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + 3600).unwrap();
    let limit = |text: String, quota| {
        with(
            reply("1"),
            json!({"isApiErrorMessage": true, "quotaLimits": quota, "message": {"model": "<synthetic>", "content": text}}),
        )
    };
    let new = limit("Limit".to_owned(), json!({"rateLimitType": "five_hour", "resetsAt": until.as_second()}));
    for line in [new, limit(format!("Claude AI usage limit reached|{}", until.as_second()), Value::Null)] {
        let home = Home::new();
        home.write(TRANSCRIPT, jsonl([ago(60, line)]));
        let session = &sessions(&home)[0];
        assert_eq!(session["limited_until"], json!(until));
        assert!(session["action"].as_str().unwrap().starts_with("plan limit until "));
        home.append(TRANSCRIPT, jsonl([ago(5, reply("2"))]));
        assert_eq!(sessions(&home)[0]["limited_until"], Value::Null);
    }
}

#[test]
fn a_state_file_counts_only_while_its_own_process_lives() {
    let state = |changes: Value| {
        let home = Home::new();
        home.write(TRANSCRIPT, jsonl([ago(7200, call("1", "Bash", json!({"command": "rm -r build"})))]));
        home.write_client(changes);
        pick(&sessions(&home)[0], &["state", "waiting_for", "action"])
    };
    let waiting = json!({"status": "waiting", "waitingFor": "permission prompt"});
    assert_eq!(state(waiting.clone()), json!(["waiting", "permission prompt", "Bash rm -r build"]));
    assert_eq!(state(json!({"status": "busy"})), json!(["working", null, "Bash rm -r build"]));
    assert_eq!(state(json!({"status": "shell"})), json!(["idle", null, "a background shell is running"]));
    let reused = if cfg!(target_os = "linux") { json!({"procStart": "1"}) } else { json!({"startedAt": 1000}) };
    for changes in [reused, json!({"pid": 99_999_999}), json!({"pidDomain": "linux::pid:[1]"})] {
        assert_eq!(state(with(waiting.clone(), changes)), json!(["ended", null, null]));
    }
}

#[test]
fn a_client_shows_before_its_first_prompt_and_a_torn_file_costs_only_itself() {
    let home = Home::new();
    home.write_client(json!({"name": "shop-94"}));
    home.write("~/.claude/sessions/2.json", r#"{"pid": 2, "sess"#);
    assert_eq!(pick(&sessions(&home)[0], &["title", "state", "cwd"]), json!(["shop-94", "idle", "/shop"]));
    assert!(home.run(&["sessions"]).stderr.contains("2.json is not a state file of Claude Code"));
}

#[test]
fn an_agent_that_runs_through_clear_has_its_whole_span_and_finished_ones_stay_behind() {
    let home = Home::new();
    let meta = |call: &str, finished: bool| json!({"toolUseId": call, "finished": finished}).to_string();
    home.write(TRANSCRIPT, jsonl([call("1", "Agent", json!({})), call("2", "Agent", json!({}))]));
    home.write(&agent_file("agent-a.meta.json"), meta("toolu_1", false));
    home.write(&agent_file("agent-a.jsonl"), jsonl([of_agent("a", call("3", "Bash", json!({})))]));
    let later = |line| with(at("2026-11-10T12:00:30Z", line), json!({"sessionId": "next"}));
    home.write("~/.claude/projects/-shop/next.jsonl", jsonl([later(prompt("Afresh"))]));
    home.write("~/.claude/projects/-shop/next/subagents/agent-a.meta.json", meta("toolu_1", true));
    home.write("~/.claude/projects/-shop/next/subagents/agent-b.meta.json", meta("toolu_2", true));
    home.write("~/.claude/projects/-shop/next/subagents/agent-a.jsonl", jsonl([later(of_agent("a", reply("4")))]));
    let listed: Vec<_> =
        sessions(&home).iter().map(|session| agents(session, &["id", "state", "duration_ms", "cost_usd"])).collect();
    assert_eq!(listed, [(); 2].map(|()| json!([["a", "completed", 30_000, 1.0]])));
}

#[test]
fn a_clock_that_was_set_back_does_not_freeze_a_session() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(-600, prompt("<ide_opened_file>a.py</ide_opened_file> Mend it"))]));
    assert_eq!(pick(&sessions(&home)[0], &["title", "state"]), json!(["Mend it", "working"]));
    home.append(
        TRANSCRIPT,
        jsonl([ago(0, reply("1")), json!({"type": "ai-title", "aiTitle": "New"}), json!({"type": "cost-state"})]),
    );
    assert_eq!(pick(&sessions(&home)[0], &["title", "state"]), json!(["New", "ended"]));
}

#[test]
fn an_idle_session_shows_how_its_turn_ended() {
    let home = Home::new();
    let error = with(
        reply("2"),
        json!({"isApiErrorMessage": true, "message": {"model": "<synthetic>", "content": "API Error: 400"}}),
    );
    home.write(TRANSCRIPT, jsonl([reply("1"), prompt("again"), error].map(|line| ago(5, line))));
    assert_eq!(pick(&sessions(&home)[0], &["state", "action"]), json!(["idle", "API Error: 400"]));
}
