//! `hooks which`.

use serde_json::{Value, json};

use crate::support::Home;

fn write_hooks(home: &Home, file: &str, groups: &[(&str, &str, &str)]) {
    let group = |(matcher, rule, command): &(&str, &str, &str)| json!({"matcher": matcher, "hooks": [{"type": "command", "command": command, "if": rule}]});
    home.write(file, json!({"hooks": {"PreToolUse": Value::from_iter(groups.iter().map(group))}}).to_string());
}

fn which(home: &Home, arguments: &[&str]) -> Vec<String> {
    let answer = home.json(&[&["hooks", "which", "--json", "PreToolUse"], arguments].concat());
    let handlers = answer["handlers"].as_array().unwrap().iter();
    handlers.map(|handler| format!("{}: {}", handler["fires"], handler["reason"].as_str().unwrap())).collect()
}

#[test]
fn each_handler_gets_its_reason_and_none_is_run() {
    let home = Home::new();
    write_hooks(&home, "~/.claude/settings.json", &[("Bash|Edit", "", "touch ran")]);
    let groups = [("Bash", "", "touch ran"), ("Edit", "", "true"), ("Bash", "Bash(git push *)", "true")];
    write_hooks(&home, ".claude/settings.json", &groups);
    write_hooks(&home, ".claude/hooks.json", &[("Bash", "", "false")]);
    assert_eq!(
        which(&home, &["Bash", "--input", r#"{"command": "git status"}"#]),
        [
            "false: duplicate: it runs once, as written at .claude/settings.json:1",
            "true: it matches",
            "false: matcher `Edit` does not match `Bash`",
            "false: `if` rule `Bash(git push *)` does not fit the call",
            "false: Claude Code does not read this file",
        ]
    );
    assert_eq!(which(&home, &["Edit"])[0], "true: it matches");
    assert_eq!(which(&home, &["Bash"])[3], "null: `if` rule `Bash(git push *)` depends on the call's input");
    let text = home.run(&["hooks", "which", "PreToolUse", "Bash"]).stdout;
    let answers = text.lines().skip(1).filter_map(|row| row.split_whitespace().next());
    assert!(answers.eq(["yes", "maybe", "no", "no", "no"]), "{text}");
    assert!(!home.path("ran").exists());

    home.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(which(&home, &["Bash"])[1], "false: `disableAllHooks` is set in local settings");
}

#[test]
fn input_that_cannot_be_used_is_refused() {
    for arguments in [["PreToolUse", "--input", "{"], ["PreToolUse", "--input", "[]"], ["Stop", "--input", "{}"]] {
        let outcome = Home::new().run(&[&["hooks", "which"], &arguments[..]].concat());
        assert!(outcome.code == 2 && outcome.stderr.contains("--input"), "{}", outcome.stderr);
    }
}
