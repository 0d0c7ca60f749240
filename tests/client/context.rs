//! The parts of a context against what the scripted API really received.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::rig::Rig;

const SESSION: &str = "11111111-1111-4111-8111-111111111111";
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn filler(word: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("{word} line {line} says \"how\" the shop is run.\n")).collect()
}

fn ledger(rig: &Rig) -> Vec<Value> {
    let text = std::fs::read_to_string(rig.log("ledger.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Compares the context with the last request of the scripted thread, and returns the context.
fn assert_parts_are_true(rig: &Rig, arguments: &str, thread: &str) -> Value {
    let context = rig.json(&format!("cch-top context {arguments} --json"));
    let mut found = BTreeMap::<String, f64>::new();
    for part in context["parts"].as_array().unwrap() {
        let (kind, name) = (part["kind"].as_str().unwrap(), part["name"].as_str().unwrap());
        let label = match kind {
            "tool_call" | "tool_result" => format!("{kind} {}", name.split(' ').next().unwrap()),
            "tools" | "system" | "thinking" | "reply" | "unknown" => kind.to_owned(),
            _ => "added".to_owned(),
        };
        *found.entry(label).or_default() += part["tokens"].as_f64().unwrap();
    }
    let request = ledger(rig).into_iter().rfind(|request| request["thread"] == thread).unwrap();
    let truth = request["parts"].as_object().unwrap();
    let total: f64 = truth.values().filter_map(Value::as_f64).sum();
    assert_eq!((context["tokens"].as_f64().unwrap(), found.values().sum::<f64>()), (total, total), "{thread}");
    for (label, tokens) in truth.iter().map(|(label, tokens)| (label, tokens.as_f64().unwrap())) {
        let share = found.get(label).unwrap_or(&0.0) / tokens;
        assert!(tokens <= 500.0 || (0.95..=1.05).contains(&share), "{thread}: {label}: {found:?} against {truth:?}");
    }
    context
}

#[test]
fn each_part_is_within_a_twentieth_of_what_was_sent() {
    let read = |file: &str| json!(["Read", {"file_path": format!("/home/dev/shop/{file}")}]);
    let shell = |command: &str| json!(["Bash", {"command": command, "description": "Run it"}]);
    let agent = json!(["Agent", {"description": "Look", "prompt": "@thread:agent", "run_in_background": false}]);
    let rig = Rig::start(&json!({
        "metered": true,
        "files": {"CLAUDE.md": filler("Rule", 100), "cart.py": filler("Cart", 300), "tax.py": filler("Tax", 80)},
        "threads": {
            "work": [
                {"think": filler("Thought", 70), "say": filler("Plan", 60), "tools": [read("cart.py"), shell("seq 900")]},
                {"tools": [shell(&format!("echo {PIXEL} | base64 -d > dot.png; seq 20000"))]},
                {"tools": [read("dot.png"), ["Write", {"file_path": "/home/dev/shop/new", "content": filler("New", 90)}]]},
                {"tools": [agent]},
                {"say": "Done."},
            ],
            "agent": [{"tools": [read("tax.py")]}, {"say": "Seen."}],
            "cold": [{"cold": true, "tools": [read("tax.py")]}, {"say": "Done."}],
            "after": [{"tools": [shell("seq 800")]}, {"say": "Done."}],
            "fork": [{"tools": [read("cart.py")]}, {"say": "Done."}],
        },
    }));
    let claude = |arguments: &str| {
        rig.json(&format!("claude --output-format json --allowedTools Bash,Read,Write,Agent {arguments}"))
    };
    claude(&format!("--session-id {SESSION} -p @thread:work"));
    let context = assert_parts_are_true(&rig, SESSION, "work");
    let rules = context["parts"].as_array().unwrap().iter().find(|part| part["name"] == "/home/dev/shop/CLAUDE.md");
    let share = rules.unwrap()["tokens"].as_f64().unwrap() * 4.0 / filler("Rule", 100).len() as f64;
    assert!((0.95..=1.05).contains(&share), "{context}");
    let agent = rig.json("cch-top sessions --json")["sessions"][0]["agents"][0]["id"].clone();
    assert_parts_are_true(&rig, &format!("{SESSION} --agent {}", agent.as_str().unwrap()), "agent");

    claude("-c -p @thread:cold");
    assert_parts_are_true(&rig, SESSION, "cold");
    claude("-c -p /compact");
    claude("-c -p @thread:after");
    assert_parts_are_true(&rig, SESSION, "after");
    let fork = claude("-c --fork-session -p @thread:fork");
    assert_parts_are_true(&rig, fork["session_id"].as_str().unwrap(), "fork");

    let why = rig.json("cch-top why --json");
    assert_eq!(why["cost_usd"], rig.json("cch-top cost --json")["total"]["cost_usd"]);
    assert_eq!((&why["unexplained_usd"], why["rebuilds"].as_array().unwrap().len()), (&json!(0.0), 1), "{why}");
}
