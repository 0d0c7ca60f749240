//! What PreToolUse hooks print and how they exit, with whether the real client then blocks the call.

use serde_json::{Value, json};

pub struct Outcome {
    pub stdout: String,
    pub status: u8,
    /// Further keys of the handler.
    pub options: Value,
    pub is_blocked: bool,
}

pub fn outcomes() -> Vec<Outcome> {
    let decided = |word: &str| {
        json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": word}}).to_string()
    };
    let (deny, allow, none) = (decided("deny"), decided("allow"), json!({}));
    let table = [
        ("", 0, &none, false),
        ("", 2, &none, true),
        ("", 1, &none, false),
        ("", 127, &none, false),
        ("", 1, &json!({"onFailure": "block"}), true),
        (&allow, 1, &json!({"onFailure": "block"}), true),
        ("", 2, &json!({"async": true}), false),
        (&deny, 0, &none, true),
        (&deny, 1, &none, true),
        (&allow, 2, &none, true),
        (r#"{"decision": "block"}"#, 0, &none, true),
        (r#"{"decision": "deny"}"#, 0, &none, false),
        (r#"{"decision": "deny"}"#, 2, &none, true),
        (r#"{"permissionDecision": "deny"}"#, 0, &none, false),
        (r#"{"hookSpecificOutput": {"permissionDecision": "deny"}}"#, 0, &none, false),
        (&deny.replace("PreToolUse", "PostToolUse"), 0, &none, false),
        (&decided("block"), 0, &none, false),
        (&format!("Checking\n{deny}"), 0, &none, false),
        (&format!("{deny}\nDone"), 0, &none, false),
        (&format!("{deny}\n{deny}"), 0, &none, false),
        (&format!("\n  {deny}\n\n"), 0, &none, true),
        (r#"{"decision": "block", "reason": 7}"#, 0, &none, false),
        (r#"{"decision": "block", "novel": 7}"#, 0, &none, true),
    ];
    table
        .map(|(stdout, status, options, is_blocked)| Outcome {
            stdout: stdout.to_owned(),
            status,
            options: options.clone(),
            is_blocked,
        })
        .into()
}
