//! What the screen shows of limits, workflows, teams and slow hooks, in a small pane and in a large one.

use serde_json::{Value, json};

use crate::rig::Rig;

const WINDOWS: [(&str, (u16, u16)); 2] = [("small", (60, 20)), ("large", (160, 45))];

fn watched(scenario: Value) -> Rig {
    let rig = Rig::start(&scenario);
    for (window, size) in WINDOWS {
        rig.open(window, size, "cch-top");
    }
    rig
}

fn both_show(rig: &Rig, texts: &[&str]) {
    for (window, _) in WINDOWS {
        // Whether a row has a star depends on when its turn ended.
        let shows_all = |screen: &str| texts.iter().all(|text| screen.replace("★ ", "").contains(text));
        println!("{}", rig.wait_for(window, &texts.join(", "), shows_all));
    }
}

fn bash(command: &str) -> Value {
    json!({"tools": [["Bash", {"command": command}]]})
}

#[test]
fn the_limits_go_from_the_status_line_to_the_screen() {
    let headers = |status: &str, used: &str| {
        let values = [
            ("status", status),
            ("reset", "+7230"),
            ("representative-claim", "five_hour"),
            ("5h-utilization", used),
            ("5h-reset", "+7230"),
            ("7d-utilization", "0.41"),
            ("7d-reset", "+300000"),
        ];
        Value::from_iter(values.map(|(name, value)| (format!("anthropic-ratelimit-unified-{name}"), value)))
    };
    let rig = watched(json!({
        "files": {"~/.claude/settings.json": {"statusLine": {"type": "command", "command": "cch-top statusline"}}},
        // Every reply replaces the limits, also the one that gives the session its title.
        "asides": {"title": {"when": "\"title\"", "say": "{}", "headers": headers("allowed", "0.24")}},
        "threads": {
            "low": [{"say": "Fine.", "headers": headers("allowed", "0.24")}],
            "hit": [{"fail": [429, 429, 429], "headers": headers("rejected", "1.0")}],
        },
    }));
    // Given in this way, the rig's made-up token passes for a subscription's.
    let subscriber = "export CLAUDE_CODE_OAUTH_TOKEN=$ANTHROPIC_AUTH_TOKEN HTTPS_PROXY=$ANTHROPIC_BASE_URL \
        NO_PROXY=127.0.0.1; unset ANTHROPIC_AUTH_TOKEN; claude --permission-mode default";
    rig.open("client", (140, 30), subscriber);
    rig.prompt("client", "Go @thread:low");
    println!("{}", rig.wait_for("client", "our status line", |screen| screen.contains("5h 24% ↻2h0")));
    both_show(&rig, &["5h 24%", "week 41%"]);
    let limits = &rig.json("cch-top status --json")["limits"];
    assert_eq!((&limits[0]["window"], &limits[0]["used_percent"]), (&json!("five_hour"), &json!(24.0)));
    assert_eq!(rig.json("cch-top cost --json")["active_block"]["end"], limits[0]["resets_at"]);

    rig.prompt("client", "More @thread:hit");
    both_show(&rig, &["continues by itself at"]);
}

#[test]
fn the_agents_of_a_workflow_have_their_phase_and_end() {
    let script = "export const meta = {name: 'audit', description: 'Audit', phases: [{title: 'Scan'}, {title: 'Sum'}]}
        phase('Scan')
        await agent('Scan the cart. @thread:scan', {label: 'cart'})
        phase('Sum')
        const schema = {type: 'object', properties: {ok: {type: 'boolean'}}, required: ['ok']}
        return await agent('Write it up. @thread:report', {label: 'report', schema})";
    let allowed = json!({"permissions": {"allow": ["Workflow", "Bash(sh wait.sh)"]}});
    let rig = watched(json!({
        "files": {"~/.claude/settings.json": allowed, "wait.sh": "until [ -e go ]; do sleep 0.1; done"},
        "threads": {
            "flow": [{"tools": [["Workflow", {"script": script}]]}, {"say": "It runs."}],
            "scan": [bash("sh wait.sh"), {"say": "Scanned."}],
            "report": [{"tools": [["StructuredOutput", {"ok": true}]]}],
        },
    }));
    rig.open("client", (100, 30), "claude --permission-mode default");
    rig.prompt("client", "Run a workflow @thread:flow");
    both_show(&rig, &["● audit › Scan › cart", "› Scan the cart."]);
    rig.run("touch go");
    both_show(&rig, &["✔ 2 finished", "○ shop"]);
    let agents = &rig.json("cch-top sessions --json")["sessions"][0]["agents"];
    assert_eq!([&agents[1]["workflow"], &agents[1]["phase"], &agents[1]["state"]], ["audit", "Sum", "completed"]);
}

#[test]
fn teammates_in_panes_are_under_their_lead_and_the_one_that_asks_is_marked() {
    let spawn = |name: &str| {
        let prompt = format!("Do your part. @thread:{name}");
        json!(["Agent", {"description": "Work", "subagent_type": "general-purpose", "name": name, "prompt": prompt}])
    };
    let rig = watched(json!({
        "files": {"~/.claude/settings.json": {"permissions": {"allow": ["Agent"]}}},
        "threads": {
            "team": [{"tools": [spawn("scout"), spawn("builder")]}, {"say": "The team is at work."}],
            "scout": [{"say": "All clear."}],
            "builder": [{"tools": [["Bash", {"command": "touch built"}]], "wait": 3}],
            "stop": [
                {"tools": [["ToolSearch", {"query": "select:TaskStop"}]]},
                {"tools": [["TaskStop", {"task_id": "scout"}]]},
            ],
        },
    }));
    let lead = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude --teammate-mode tmux --permission-mode default";
    rig.open("client", (220, 60), lead);
    rig.prompt("client", "Form a team @thread:team");
    both_show(&rig, &["◆ 1 needs you", "↳ ○ scout", "↳ ◆ builder", "permission: Bash touch built"]);

    // The lead shows its teammate's question. Keys that come at once are ignored.
    rig.wait_for("client", "the question", |screen| screen.contains("touch built"));
    rig.wait_for("client", "the answer", |_| {
        rig.press("client", "Enter");
        rig.project("built").exists()
    });
    both_show(&rig, &["↳ ○ builder", "○ shop"]);
    rig.prompt("client", "Stop one @thread:stop");
    both_show(&rig, &["↳ ■ scout", "↳ ○ builder", "○ shop"]);
    // The lead may still answer a teammate between the two commands.
    rig.wait_for("client", "the team to cost what all sessions cost", |_| {
        let sessions = rig.json("cch-top sessions --json")["sessions"].as_array().unwrap().clone();
        let lead = sessions.iter().find(|session| session["lead_id"].is_null()).unwrap();
        lead["group_cost_usd"] == rig.json("cch-top cost --json")["total"]["cost_usd"]
    });
}

#[test]
fn a_silent_hook_is_timed_and_named() {
    let hooks = json!({"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sleep 2"}]}]});
    let rig = watched(json!({
        "files": {".claude/settings.json": {"hooks": hooks}},
        "threads": {"main": [bash("touch a"), bash("touch b"), bash("touch c")]},
    }));
    rig.run("claude -p 'Go. @thread:main' --allowedTools Bash");
    both_show(&rig, &["hooks 2.", "PreToolUse hooks add 2."]);
    let finding = &rig.json("cch-top lint --format json")["findings"][0];
    assert_eq!(finding["severity"], "warning");
    assert!(rig.run("cch-top lint").contains("waits for `sleep 2`"));
}
