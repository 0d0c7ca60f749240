//! What `hooks which` predicts, against the handlers that Claude Code then starts.

use serde_json::{Value, json};

use crate::rig::Rig;

#[rustfmt::skip]
const MATCHERS: &[&str] = &[
    "", "*", "Bash", "bash", "Edit, Write", "Edit Write", "Wri.*", "^(?!Bash).*", "(?!Bash).*", "Bash(touch *)", "Bash(*)",
];
#[rustfmt::skip]
const RULES: &[&str] = &[
    "Bash", "Bash()", "Bash(touch *)", "Bash(touch:*)", "Bash(touch)", "Bash(touch a b)", "Bash(tou *)", "Bash(cat)",
    "Bash(echo * | cat)", "Bash(touch *)|Bash(echo *)", "bash(touch *)", "Bash (touch *)", "touch *", "*", "Edit|Write",
    "Write", "Edit(*.ts)", "Write(*.ts)", "Write(**/*.ts)", "Write(src/**)", "Write(/src/**)", "Write(./src/**)",
    "Write(deep/**)", "Write(src/*.ts)", "Write(src)", "Write(*.{ts,js})", "Write(~/shop/src/**)",
    "Write(//home/dev/shop/src/**)", "Write(/home/dev/shop/src/**)", "Bash(tou*:*)", "Bash(tou* a *)",
];

/// A handler that notes its name under the tool that it fired for.
fn marking(name: &str) -> Value {
    json!({"type": "command", "command": format!("echo {name} >> ~/$(grep -o -e Bash -e Write | head -n 1)")})
}

fn group(matcher: &str, handler: Value) -> Value {
    json!({"matcher": matcher, "hooks": [handler]})
}

#[test]
fn claude_code_starts_exactly_the_predicted_handlers() {
    let by_matcher =
        MATCHERS.iter().enumerate().map(|(index, matcher)| group(matcher, marking(&format!("matcher{index}"))));
    let by_rule = RULES.iter().enumerate().map(|(index, rule)| {
        let mut handler = marking(&format!("rule{index}"));
        handler["if"] = json!(rule);
        group("", handler)
    });
    let settings = |groups: Vec<Value>| json!({"hooks": {"PreToolUse": groups}});
    let copy = |matcher| group(matcher, marking("copy"));
    let files = json!({
        ".claude/settings.json": settings(by_matcher.chain(by_rule).chain([copy("Bash")]).collect()),
        "~/.claude/settings.json": settings(vec![copy("Bash|Write")]),
        "/etc/claude-code/managed-settings.json": settings(vec![copy("Write")]),
        ".claude/hooks.json": settings(vec![group("", marking("unread"))]),
    });
    let calls = [
        ("Bash", json!({"command": "echo x | cat && A=1 touch a \"b\""})),
        ("Write", json!({"file_path": "/home/dev/shop/src/deep/a.ts", "content": "x"})),
    ];
    let steps: Vec<_> = calls.iter().map(|call| json!({"tools": [call]})).collect();
    let rig = Rig::start(&json!({"files": files, "threads": {"main": steps}}));
    rig.run("claude -p 'Go @thread:main' --allowedTools Bash Write");

    for (tool, input) in calls {
        let answer = rig.json(&format!("cch-top hooks which PreToolUse {tool} --json --input '{input}'"));
        let handlers = answer["handlers"].as_array().unwrap();
        assert!(handlers.iter().all(|handler| handler["fires"].is_boolean()), "{answer:#}");
        let firing = handlers.iter().filter(|handler| handler["fires"] == true);
        let mut foretold: Vec<_> =
            firing.filter_map(|handler| handler["handler"]["command"].as_str()?.split(' ').nth(1)).collect();
        let marks = std::fs::read_to_string(rig.project("..").join(tool)).unwrap();
        let mut fired: Vec<_> = marks.lines().collect();
        foretold.sort_unstable();
        fired.sort_unstable();
        assert_eq!(foretold, fired, "{tool}");
    }
}
