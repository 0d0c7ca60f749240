//! `context`, `why`, and the cost of the configuration in `inventory`.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

/// Writes a conversation whose lines follow each other, and whose usage is a token for four bytes of tool results.
#[derive(Clone)]
struct Conversation {
    lines: Vec<Value>,
    seconds_ago: i64,
    cached: u64,
    tokens: u64,
}

impl Conversation {
    fn new() -> Self {
        Self { lines: Vec::new(), seconds_ago: 40_000, cached: 0, tokens: 10_000 }
    }

    fn add(&mut self, line: Value) -> &mut Self {
        self.seconds_ago -= 1;
        let parent = self.lines.last().map(|last| last["uuid"].clone());
        let ids = json!({"uuid": format!("line-{}", self.lines.len()), "parentUuid": parent});
        self.lines.push(with(ago(self.seconds_ago, line), ids));
        self
    }

    fn answer(&mut self, line: Value) -> &mut Self {
        let usage = json!({"input_tokens": 0, "output_tokens": 10, "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": self.tokens - self.cached});
        (self.cached, self.tokens) = (self.tokens, self.tokens + 10);
        self.add(with(line, json!({"message": {"usage": usage}})))
    }

    fn say(&mut self) -> &mut Self {
        self.answer(reply(&self.lines.len().to_string()))
    }

    fn run(&mut self, tool: &str, input: Value, tokens: u64, is_error: bool) -> &mut Self {
        let id = self.lines.len().to_string();
        self.answer(call(&id, tool, input)).tokens += tokens;
        let mut line = result(&id, &"word".repeat(tokens as usize));
        line["message"]["content"][0]["is_error"] = json!(is_error);
        self.add(line)
    }

    fn read(&mut self, file: &str, tokens: u64) -> &mut Self {
        self.run("Read", json!({"file_path": format!("/shop/{file}")}), tokens, false)
    }

    fn home(&self) -> Home {
        let home = Home::new();
        home.write(TRANSCRIPT, jsonl(self.lines.clone()));
        home
    }
}

fn part(report: &Value, kind: &str, name: &str, figure: &str) -> f64 {
    let found = report["parts"].as_array().unwrap().iter().find(|part| part["kind"] == kind && part["name"] == name);
    found.map_or(0.0, |part| part[figure].as_f64().unwrap())
}

fn context(home: &Home) -> Value {
    home.json(&["context", "aaaa", "--json"])
}

/// Also checks that everything adds up to what `cost` reports.
fn why(home: &Home, scope: &[&str]) -> Value {
    let report = home.json(&[&["why", "--json"], scope].concat());
    let micro = |amount: &Value| (amount.as_f64().unwrap() * 1e6).round() as i64;
    for list in ["prompts", "parts"] {
        let costs: Vec<i64> = report[list].as_array().unwrap().iter().map(|row| micro(&row["cost_usd"])).collect();
        assert_eq!(costs.iter().sum::<i64>() + micro(&report["unexplained_usd"]), micro(&report["cost_usd"]), "{list}");
        assert!(costs.is_sorted_by(|a, b| a >= b), "{list}");
    }
    if scope.first().is_none_or(|first| first.starts_with("--")) {
        assert_eq!(report["cost_usd"], home.json(&[&["cost", "--json"], scope].concat())["total"]["cost_usd"]);
    }
    report
}

#[test]
fn every_recording_is_explained_in_full_with_and_without_a_store() {
    for name in ["edges", "hooks", "inventory", "lifecycle", "subagents"] {
        let home = Home::recorded(name);
        let stored = why(&home, &["--since", "2020-01-01"]);
        assert_eq!(stored["unexplained_usd"], 0.0, "{name}");
        assert_eq!(why(&home, &["--since", "2020-01-01", "--no-store"]), stored, "{name}");
    }
}

#[test]
fn a_file_that_is_read_early_is_paid_for_by_every_later_request() {
    let mut conversation = Conversation::new();
    conversation.add(prompt("Study")).read("api.json", 60_000);
    for _ in 0..10 {
        conversation.read("small.py", 100);
    }
    let home = conversation.say().home();
    let parts = context(&home);
    assert_eq!((&parts["tokens"], parts["requests"].as_array().unwrap().len()), (&json!(71_110), 12));
    assert_eq!(part(&parts, "tool_result", "Read api.json", "tokens"), 60_000.0);
    assert_eq!(part(&parts, "unknown", "", "tokens"), 9999.0);
    // It is written once at $1.25 for a million tokens, and read ten times at $0.10.
    let report = why(&home, &[]);
    assert_eq!(part(&report, "tool_result", "Read api.json", "cost_usd"), 0.135);
    assert_eq!(report["findings"], json!(["Read api.json returned 60k tokens in all, which cost $0.14 to carry."]));
}

#[test]
fn a_rebuild_has_its_cause_and_its_extra_cost() {
    let mut conversation = Conversation::new();
    conversation.add(prompt("Study")).read("api.json", 90_000).say();
    (conversation.cached, conversation.seconds_ago) = (0, 30_000);
    conversation.add(prompt("After lunch")).say().cached = 0;
    conversation.answer(with(reply("other"), json!({"message": {"model": "claude-sonnet-4-6"}}))).cached = 0;
    conversation.add(record("system", json!({"subtype": "compact_boundary"}))).say();
    let report = why(&conversation.home(), &[]);
    let rebuilds = report["rebuilds"].as_array().unwrap().iter();
    let rebuilds: Value = rebuilds.map(|it| json!([it["cause"], it["tokens"], it["extra_usd"]])).collect();
    assert_eq!(rebuilds, json!([["model", 100_020, 0.345069], ["idle", 100_010, 0.115012]]));
    assert!(report["findings"].to_string().contains("1 rebuild after a break of over an hour cost $0.12."), "{report}");
}

#[test]
fn a_rewind_drops_what_it_went_back_over() {
    let mut conversation = Conversation::new();
    let before = conversation.add(prompt("Start")).read("kept.py", 1000).say().clone();
    conversation.add(prompt("Wrong turn")).read("dropped.py", 50_000).say().add(prompt("Again"));
    conversation.lines.last_mut().unwrap()["parentUuid"] = before.lines.last().unwrap()["uuid"].clone();
    (conversation.cached, conversation.tokens) = (before.cached, before.tokens + 1);
    let home = conversation.read("new.py", 70_000).say().home();
    let tokens = ["kept.py", "dropped.py", "new.py"].map(|file| format!("Read {file}"));
    assert_eq!(tokens.map(|name| part(&context(&home), "tool_result", &name, "tokens")), [1000.0, 0.0, 70_000.0]);
    assert!(part(&why(&home, &[]), "tool_result", "Read dropped.py", "cost_usd") > 0.0);
}

#[test]
fn what_is_damaged_is_unknown_and_what_is_deleted_is_unexplained() {
    let mut conversation = Conversation::new();
    let home = conversation.add(prompt("Start")).read("lost.py", 5000).read("kept.py", 1000).say().home();
    let torn = jsonl(conversation.lines.clone()).replacen("wordword\"", "wordword", 1);
    home.write(TRANSCRIPT, format!("\u{feff}{}", torn.replace('\n', "\r\n")));
    let parts = context(&home);
    assert_eq!(
        [part(&parts, "unknown", "", "tokens"), part(&parts, "tool_result", "Read kept.py", "tokens")],
        [14_999.0, 1000.0]
    );
    assert!(parts["warnings"].to_string().contains("skipped 1 line"), "{parts}");

    let cost = why(&home, &[])["cost_usd"].clone();
    std::fs::remove_file(home.path(TRANSCRIPT)).unwrap();
    assert_eq!(why(&home, &["aaaa"])["unexplained_usd"], cost);
    assert!(home.run(&["context", "aaaa"]).stderr.contains("has no transcript"));
}

#[test]
fn a_fork_pays_only_for_its_own_requests() {
    let mut conversation = Conversation::new();
    let home = conversation.add(prompt("Original")).read("api.json", 60_000).say().home();
    let original = why(&home, &[])["cost_usd"].as_f64().unwrap();
    let fork = conversation.add(prompt("Forked")).say().lines.iter();
    let fork = fork.map(|line| with(line.clone(), json!({"sessionId": "fork"})));
    home.write("~/.claude/projects/-shop/fork.jsonl", jsonl(fork));
    let report = why(&home, &["fork"]);
    assert_eq!((report["prompts"].as_array().unwrap().len(), &report["prompts"][0]["text"]), (1, &json!("Forked")));
    assert_eq!(part(&report, "tool_result", "Read api.json", "cost_usd"), 0.006);
    let both = why(&home, &[])["cost_usd"].as_f64().unwrap();
    assert!((both - original - report["cost_usd"].as_f64().unwrap()).abs() < 2e-6);
}

#[test]
fn a_call_that_keeps_failing_is_a_loop_unless_the_code_changes_in_between() {
    let mut conversation = Conversation::new();
    conversation.add(prompt("Fix it with PASSWORD=hunter2hunter2"));
    for round in 0..4 {
        conversation.run("Bash", json!({"command": "pytest -q"}), 10, true).run("Edit", json!({"n": round}), 10, false);
    }
    for round in 0..5 {
        conversation.run("Bash", json!({"command": "cd web && npm test", "description": round}), 10, true);
    }
    let report = why(&conversation.say().home(), &[]);
    let loops: Value =
        report["loops"].as_array().unwrap().iter().map(|it| json!([it["name"], it["failures"]])).collect();
    assert_eq!(loops, json!([["Bash npm", 5]]));
    assert!(!report.to_string().contains("hunter2"));
}

#[test]
fn output_without_a_final_count_is_estimated_outside_the_total() {
    let unfinished =
        json!({"message": {"stop_reason": null, "content": [{"type": "text", "text": "word".repeat(20_010)}]}});
    let home = Conversation::new().add(prompt("Write")).answer(with(reply("1"), unfinished)).home();
    let report = why(&home, &[]);
    assert_eq!([&report["cost_usd"], &report["hidden_output_usd"]], [0.01255, 0.1]);
    assert!(home.run(&["why"]).stdout.contains("Not in the total: roughly $0.10 of output"));
}

#[test]
fn the_text_report_fits_one_screen() {
    let printed = Home::new().run(&["why", "--demo"]).stdout;
    assert!(printed.lines().count() <= 24 && printed.lines().last().unwrap().starts_with('▸'), "{printed}");
}

#[test]
fn the_inventory_says_what_each_item_costs_and_what_is_never_used() {
    let listing = format!("- used: {}\n- idle: {}\n- bare", "a".repeat(391), "b".repeat(791));
    let listing = json!({"attachment": {"type": "skill_listing", "content": listing, "names": ["used", "idle", "bare"]},
        "rendered": [{"content": listing}]});
    let mut conversation = Conversation::new();
    conversation.add(prompt("Go")).add(record("attachment", listing));
    for _ in 0..2 {
        conversation.run("Skill", json!({"skill": "used"}), 5, false);
    }
    let home = conversation.say().home();
    for name in ["used", "idle", "bare", "new"] {
        home.write(&format!("~/.claude/skills/{name}/SKILL.md"), "---\ndescription: Helps.\n---\n");
    }
    let skills = |arguments: &[&str]| -> Value {
        let report = home.json(&[&["inventory", "--json"], arguments].concat());
        let own = report["skills"].as_array().unwrap().iter().filter(|skill| skill["scope"] == "user");
        own.map(|it| json!([it["name"], it["uses"], it["context_tokens"], it["cost_usd"], it["description_dropped"]]))
            .collect()
    };
    let unused = json!([["idle", 0, 200, 0.00029, null], ["bare", 0, 1, 0.000001, true], ["new", 0, null, null, null]]);
    assert_eq!(skills(&["--unused"]), unused);
    assert!(skills(&[]).as_array().unwrap().contains(&json!(["used", 2, 100, 0.000145, null])), "{}", skills(&[]));
    assert!(home.run(&["inventory", "--unused"]).stdout.contains("idle/SKILL.md"));
}

#[test]
fn many_small_results_are_shown_together_and_the_rows_add_up() {
    let report = Home::new().run(&["--demo", "why", "1715"]).stdout;
    assert!(report.contains("▸ 70 small results of Read held 210k tokens in all"), "{report}");
    let rows = report.split("DEAREST PARTS").nth(1).unwrap().lines().skip(1).take_while(|row| !row.is_empty());
    let dollars: f64 = rows.map(|row| row.split(['$', ' ']).find_map(|it| it.parse::<f64>().ok()).unwrap()).sum();
    assert!(report.contains("cost $4.32") && (dollars - 4.32).abs() < 0.03, "{report}");
}
