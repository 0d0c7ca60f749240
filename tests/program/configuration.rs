//! `inventory`, `hooks` and `lint`.

use serde_json::{Value, json};

use crate::support::Home;

const SETTINGS: &str = ".claude/settings.json";

fn guard(command: &str) -> Value {
    json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}})
}

#[test]
fn inventory_lists_what_loads_and_why_the_rest_does_not() {
    let home = Home::recorded("inventory");
    let inventory = home.json(&["inventory", "--json"]);
    let kinds: Vec<_> = inventory.as_object().unwrap().keys().collect();
    assert_eq!(kinds, ["plugins", "skills", "commands", "agents", "mcp_servers", "instructions", "warnings"]);
    let sleepy = &inventory["plugins"][1];
    assert_eq!(
        [&sleepy["name"], &sleepy["scope"], &sleepy["reason"]],
        ["sleepy@acme", "user", "disabled in user settings"]
    );
    assert_eq!(inventory["mcp_servers"][0]["config"]["env"], json!({"STOCK_TOKEN": "***"}));

    let health = |name: &str| {
        let servers = inventory["mcp_servers"].as_array().unwrap();
        &servers.iter().find(|server| server["name"] == name).unwrap()["health"]
    };
    assert_eq!([health("offline"), health("plugin:toolkit:depot")], ["failed", "connected"]);

    let text = home.run(&["inventory"]).stdout;
    let row = text.lines().find(|line| line.contains("git:sync")).unwrap();
    assert!(
        row.split_whitespace().eq(["command", "git:sync", "user", "active", "0", "~/.claude/commands/git/sync.md"]),
        "{row}"
    );
}

#[test]
fn hooks_are_listed_with_their_place_and_state() {
    let home = Home::new();
    home.write(SETTINGS, format!("{:#}", guard("API_KEY=made-up ./guard.sh")));
    let hook = &home.json(&["hooks", "--json"])["hooks"][0];
    assert_eq!(hook["handler"], json!({"type": "command", "command": "API_KEY=*** ./guard.sh"}));
    let place = json!([hook["event"], hook["matcher"], hook["source"], hook["file"], hook["line"], hook["active"]]);
    assert_eq!(place, json!(["PreToolUse", "Bash", "project", home.path(SETTINGS), 7, true]));

    let text = home.run(&["hooks", "--settings", r#"{"disableAllHooks": true}"#]).stdout;
    assert!(
        text.contains("guard.sh") && text.contains("inactive: `disableAllHooks` is set in flag settings"),
        "{text}"
    );
}

#[test]
fn lint_shows_the_line_and_its_status_says_whether_there_are_errors() {
    let home = Home::new();
    home.write(SETTINGS, format!("{:#}", guard("./guard.sh")));
    let outcome = home.run(&["lint", "--ignore", "CCH014"]);
    let expected = r#"error[CCH009]: guard.sh does not exist
 --> .claude/settings.json:9:24
  |
9 |             "command": "./guard.sh"
  |                        ^^^^^^^^^^^^ lets every call through
  |
  = help: create the script, or correct the path

Checked 1 hook: 1 error, 0 warnings, 0 notices.
"#;
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, expected));
    assert_eq!(
        home.json(&["lint", "--format", "json"])["findings"][0]["pointer"],
        "/hooks/PreToolUse/0/hooks/0/command"
    );
    assert_eq!(home.run(&["lint", "--profile", "policy", "--ignore", "CCH009,CCH001"]).code, 0);
    assert_eq!(home.run(&["lint", "--ignore", "CCH999"]).code, 2);
    assert_eq!(home.run(&["lint", "--profile", "strict"]).code, 2);
}

#[test]
fn no_output_holds_a_secret_or_an_escape() {
    let home = Home::new();
    // Nothing about this value says that it is secret: only its place does.
    let secret = "opensesame";
    let handler = json!({"type": "command", "command": "gone\u{202e}\u{1b}[2J", "args": ["--token", secret]});
    let hooks = json!({"Stop": [{"hooks": [handler]}]});
    home.write(SETTINGS, format!(r#"{{"env": {{"A": "{secret}"}}, "env": {{"B": "{secret}"}}, "hooks": {hooks}}}"#));
    home.write(".claude/settings.local.json", format!(r#"{{"env": {{"A": "{secret}" ]"#));
    home.write(".mcp.json", json!({"mcpServers": {"a\u{1b}[2J": {"url": "x", "headers": {"X": secret}}}}).to_string());
    let post = format!("      - {{type: http, url: 'https://a.example', headers: {{X: {secret}}}}}");
    let skill = if cfg!(windows) { "a\u{202e}" } else { "a\u{1b}[2J" };
    home.write(
        &format!(".claude/skills/{skill}/SKILL.md"),
        format!("---\nhooks:\n  Stop:\n    - hooks:\n  {post}\n---\n"),
    );
    for arguments in ["lint", "lint --format json", "hooks", "hooks --json", "inventory", "inventory --json"] {
        let outcome = home.run(&arguments.split(' ').collect::<Vec<_>>());
        let shown = outcome.stdout + &outcome.stderr;
        assert!(outcome.code < 2 && !shown.contains(secret) && !shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    }
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let home = Home::new();
    for (arguments, cause) in [
        (&["--mouse", "cost"][..], "are for the interface"),
        (&["status", "--project", "gone"], "is not a folder"),
        (&["hooks", "which", "Stop", "--project", "gone"], "is not a folder"),
    ] {
        let outcome = home.run(arguments);
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{arguments:?}: {}", outcome.stderr);
    }
}

#[test]
fn a_server_is_connected_whichever_part_of_a_tools_name_holds_the_separator() {
    use crate::support::lines::{TRANSCRIPT, jsonl, record};

    let home = Home::new();
    let servers = json!({"stock": {"command": "a"}, "my__depot": {"command": "b"}, "other": {"command": "c"}});
    home.write("~/.claude.json", json!({"mcpServers": servers}).to_string());
    let tools =
        json!({"type": "deferred_tools_delta", "addedNames": ["mcp__stock__items__list", "mcp__my__depot__get"]});
    home.write(TRANSCRIPT, jsonl([record("attachment", json!({"cwd": home.project(), "attachment": tools}))]));
    let inventory = home.json(&["inventory", "--json"]);
    for server in inventory["mcp_servers"].as_array().unwrap() {
        assert_eq!(server["health"], if server["name"] == "other" { "unknown" } else { "connected" }, "{server}");
    }
    assert_eq!(inventory["mcp_servers"].as_array().unwrap().len(), 3);
}
