//! Totals behind a gateway that changes ids, and at an organisation's rates.

use serde_json::{Value, json};

use crate::rig::Rig;

#[test]
fn the_total_is_claude_codes_whatever_a_gateway_does_with_ids() {
    let step = |id: &str, request_id: &str| json!({"think": "Hm.", "say": "Done.", "message": {"id": id}, "headers": {"request-id": request_id}});
    let same = step("msg_000000000000000000000000", "req_1");
    let mut with_call = same.clone();
    with_call["tools"] = json!([["Read", {"file_path": "/home/dev/shop/notes"}]]);
    let rates = json!({"input": 7, "output": 11, "cacheRead": 0.3, "cacheWrite": 9});
    let rig = Rig::start(&json!({
        "files": {
            "notes": "Some notes.",
            "/etc/claude-code/managed-settings.json":
                {"modelPricing": {"multiplier": 0.85, "overrides": {"team-model": rates}}},
        },
        "threads": {"own": [step("chatcmpl-1", "")], "none": [step("", "")], "same": [with_call, same]},
    }));
    let mut claude_codes = Value::Null;
    for arguments in [
        "'@thread:own' --model claude-opus-4-5-thinking",
        "'@thread:none' -c --fork-session --model team-model",
        "'@thread:same' -c --fork-session --model claude-sonnet-4-6",
    ] {
        // A fork's total includes that of its original.
        claude_codes = rig.json(&format!("claude --output-format json -p {arguments}"))["total_cost_usd"].clone();
    }
    let total = &rig.json("cch-top cost --json")["total"];
    assert_eq!(total["requests"], 4);
    let difference = total["cost_usd"].as_f64().unwrap() - claude_codes.as_f64().unwrap();
    assert!(difference.abs() < 1e-6, "{total} against {claude_codes}");
}
