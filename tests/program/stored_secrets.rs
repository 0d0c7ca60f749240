//! The secrets of the configuration are masked wherever they turn up, and what `history.db` holds is masked again.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::lines::*;
use crate::support::{Home, repository};

/// Nothing but the configuration tells that this is a secret.
const WORD: &str = "zebraswordfish";
const START: &str = "zebra";

fn stored(home: &Home) -> String {
    let files = home.database().parent().unwrap().read_dir().unwrap();
    String::from_utf8_lossy(&files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect::<Vec<_>>())
        .into_owned()
}

/// A session in `~/api`, which is not the current project. It says the secret in every place, and across each cut.
fn write_session(home: &Home) {
    let run = json!({
        "type": "hook_non_blocking_error", "hookName": "Stop", "hookEvent": "Stop", "toolUseID": "1",
        "command": format!("notify {WORD}"), "exitCode": 1, "stderr": format!("refused {WORD}"),
    });
    let lines = [
        prompt(&format!("Deploy {WORD} {} {WORD}", "x".repeat(68))),
        call("1", "Bash", json!({"command": format!("login {WORD}")})),
        result("1", &format!("got {WORD} {} {WORD}", "x".repeat(272))),
        call("2", "Agent", json!({"description": format!("Check {WORD}"), "prompt": "Check"})),
        record("attachment", json!({"uuid": "run", "attachment": run})),
    ];
    home.write(TRANSCRIPT, jsonl(lines.map(|line| ago(5, with(line, json!({"cwd": home.path("~/api")}))))));
}

#[test]
fn a_configured_secret_is_masked_in_transcripts_whichever_file_holds_it() {
    let env = json!({"env": {"SHOP": WORD}});
    let server =
        json!({"mcpServers": {"stock": {"type": "http", "url": "https://mcp.example/", "headers": {"X-Shop": WORD}}}});
    let skill = format!(
        "---\nhooks:\n  Stop:\n    - hooks:\n        - type: http\n          headers: {{X-Shop: {WORD}}}\n---\n"
    );
    for (file, text) in [
        ("~/.claude/settings.json", env.to_string()),
        (".claude/settings.json", format!("{{\"env\": {{\n// \"SHOP\": \"{WORD}\"\n}}}}")),
        ("~/api/.claude/settings.local.json", env.to_string()),
        ("~/api/.mcp.json", server.to_string()),
        ("~/.claude.json", json!({"projects": {"/elsewhere": server}}).to_string()),
        ("~/.claude/skills/audit/SKILL.md", skill),
    ] {
        let home = Home::new();
        home.write(file, text);
        write_session(&home);
        for (line, shown) in [
            ("sessions --json", "Deploy ***"),
            ("sessions --json --no-store", "Deploy ***"),
            ("cost --by session --csv", "Deploy ***"),
            ("tail aaaa --no-follow", "got ***"),
            ("tail aaaa --no-follow --json", "notify ***"),
            ("--once --size 300x60", "refused ***"),
        ] {
            let printed = home.run(&line.split(' ').collect::<Vec<_>>()).stdout;
            assert!(printed.contains(shown) && !printed.contains(START), "{file}, {line}: {printed}");
        }
        assert!(stored(&home).contains("Check ***") && !stored(&home).contains(START), "{file}");
    }
}

#[test]
fn a_configured_secret_is_masked_in_the_rest_of_the_configuration() {
    let home = Home::new();
    home.write("~/.claude/settings.json", json!({"env": {"SHOP": WORD}}).to_string());
    let handlers = json!([{"type": "command", "command": format!("./{WORD}.sh {WORD}")}]);
    let matcher = format!("{}{WORD}", "x".repeat(40));
    let groups = json!([{"matcher": matcher, "hooks": handlers}]);
    home.write(".claude/settings.json", json!({"hooks": {"PreToolUse": groups, "stop": groups}}).to_string());
    home.write(".mcp.json", json!({"mcpServers": {"stock": {"command": "stock", "args": [WORD]}}}).to_string());
    for line in [
        "lint",
        "lint --format sarif",
        "lint --diff --unsafe-fixes",
        "hooks",
        "hooks --json",
        "hooks which PreToolUse Bash --json",
        "inventory --json",
    ] {
        let outcome = home.run(&line.split(' ').collect::<Vec<_>>());
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains("***") && !printed.contains(START), "{line}: {printed}");
    }
}

#[test]
fn a_commented_out_value_is_masked_where_lint_quotes_it() {
    for (text, shown) in [
        ("{\"env\": {\n// \"SHOP\": \"zebra\",\n\"B\": \"x\"\n}}", "// \"SHOP\": \"***\","),
        ("{\"headers\": {\n/* \"X-Shop\": \"zebra\" */\n\"B\": \"x\"\n}}", "/* \"X-Shop\": \"***\" */"),
        ("{\"env\": {\n\"B\": \"x\" // SHOP=zebra\n}}", "// SHOP=***"),
        ("{\n// \"env\": {\n//   \"shop\": \"zebra\"\n// },\n\"model\": \"opus\"\n}", "// \"env\": {"),
        ("{\"env\": {},\n// \"SHOP\": \"zebra\", as before\n\"model\": \"opus\"\n}", "\"***\", as before"),
    ] {
        let home = Home::new();
        home.write(".claude/settings.json", text);
        for arguments in [&["lint"][..], &["lint", "--diff", "--unsafe-fixes"]] {
            let printed = home.run(arguments).stdout;
            assert!(printed.contains(shown) && !printed.contains(START), "{printed}");
        }
    }
}

#[test]
fn a_stored_title_is_masked_once_the_configuration_names_its_secret() {
    let home = Home::new();
    write_session(&home);
    home.run(&["sessions"]);
    assert!(stored(&home).contains(WORD));
    fs::remove_file(home.path(TRANSCRIPT)).unwrap();
    home.write("~/api/.claude/settings.json", json!({"env": {"SHOP": WORD}}).to_string());
    // While another connection is open, closing ours does not remove the log.
    let other = Connection::open(home.database()).unwrap();
    other.query_row("SELECT count(*) FROM sessions", [], |row| row.get::<_, u32>(0)).unwrap();

    assert_eq!(home.run(&["cost"]).code, 0);
    assert!(stored(&home).contains("Deploy ***") && !stored(&home).contains(START));
}

#[test]
fn a_database_of_an_earlier_release_is_masked_and_wiped_once() {
    let home = Home::new();
    fs::create_dir_all(home.database().parent().unwrap()).unwrap();
    fs::create_dir_all(home.path("~/.claude")).unwrap();
    fs::write(home.database(), fs::read(repository().join("fixtures/history/1.db")).unwrap()).unwrap();
    let database = Connection::open(home.database()).unwrap();
    database.execute("UPDATE folders SET path = ?", [home.path("~/.claude").as_os_str().as_encoded_bytes()]).unwrap();
    database
        .execute_batch(
            "UPDATE sessions SET outline = replace(outline, 'Try every hook.', 'Use DB_PASSWORD=zebra7(9!');
             UPDATE sessions SET outline = replace(outline, 'Check from a subagent', 'the token is zebra7x9Qk');
             UPDATE sessions SET title = 'Use DB_PASSWORD=zebra7(9!';
             UPDATE threads SET description = 'the token is zebra7x9Qk' WHERE description IS NOT NULL;
             CREATE TABLE freed AS SELECT replace(hex(zeroblob(9000)), '00', 'zebra');
             DROP TABLE freed;",
        )
        .unwrap();
    drop(database);

    let session = &home.json(&["sessions", "--json"])["sessions"][0];
    let facts: Value = json!([session["title"], session["agents"][0]["description"], session["cost_usd"]]);
    assert_eq!(facts, json!(["Use DB_PASSWORD=*** @thread:main", "the token is ***", 0.586278]));
    assert!(!stored(&home).contains(START));

    let before = fs::read(home.database()).unwrap();
    home.run(&["sessions"]);
    assert!(fs::read(home.database()).unwrap() == before, "it was rewritten again");
}
