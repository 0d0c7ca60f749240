//! What the files of a cloned project cannot make the program show, write or start.

#[cfg(unix)]
use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::support::Home;
use crate::support::lines::*;
#[cfg(unix)]
use crate::support::planted::{CREDENTIALS, assert_no_secret, with_secrets};

const REPORTS: [&str; 14] = [
    "lint",
    "lint .",
    "lint --format json",
    "lint --format sarif",
    "lint --diff --unsafe-fixes",
    "hooks",
    "hooks --json",
    "hooks which Stop",
    "inventory",
    "inventory --json",
    "sessions --json",
    "tail aaaa --no-follow",
    "cost --by session --csv",
    "--once --size 200x100",
];

fn printed(home: &Home, line: &str) -> String {
    let outcome = home.run(&line.split(' ').collect::<Vec<_>>());
    outcome.stdout + &outcome.stderr
}

/// With `text` in the names of files and in every string that is shown.
fn home_saying(text: &str) -> Home {
    let home = Home::new();
    let handlers = json!([{"type": "command", "command": format!("./{text}"), text: 1, "timeout": "5"}]);
    let hooks = json!({text: [{"hooks": handlers}], "Stop": [{"matcher": text, "hooks": handlers}]});
    home.write(".claude/settings.json", format!("{:#}", json!({"hooks": hooks})));
    home.write(".mcp.json", json!({"mcpServers": {text: {"url": text}}}).to_string());
    // Windows refuses these characters in a file's name.
    let name = text.replace(|letter: char| cfg!(windows) && (letter < ' ' || letter == ':'), "");
    home.write(&format!(".claude/agents/{name}.md"), format!("---\n[{text}\n---\n"));
    home.write(&format!(".claude/commands/{name}.md"), text);
    home.write(TRANSCRIPT, jsonl([prompt(text), with(reply("1"), json!({"message": {"model": text}}))]));
    home
}

#[test]
fn no_output_steers_the_terminal() {
    let home = home_saying("a\x1b]0;owned\x07b\u{202e}c\u{9b}d\x1b[31m\r");
    for line in REPORTS.into_iter().chain(["lint --format github"]) {
        let printed = printed(&home, line);
        assert!(!printed.contains(['\x1b', '\x07', '\u{202e}', '\u{9b}', '\r']), "{line}: {printed:?}");
    }
    assert!(printed(&home, "lint").contains("abcd") && printed(&home, "inventory").contains("abcd"));
}

/// The runner takes `::` at the start of a line, and `##[` anywhere in any other.
#[test]
fn no_output_is_a_workflow_command() {
    let home = home_saying("::owned::\n::owned::%0A::owned:: ##[owned]");
    for line in REPORTS.into_iter().chain(["lint --format github", "lint nowhere\n::owned::"]) {
        let printed = printed(&home, line);
        let is_ours =
            |line: &str| ["error", "warning", "notice"].iter().any(|it| line.starts_with(&format!("::{it} file=")));
        let is_command = |line: &&str| !is_ours(line) && (line.trim_start().starts_with("::") || line.contains("##["));
        assert_eq!(printed.lines().find(is_command), None, "{line}");
    }
    assert!(!printed(&home, "lint --format github").contains("%0A"));
    assert!(home.json(&["inventory", "--json"])["mcp_servers"][0]["name"].as_str().unwrap().ends_with("##[owned]"));
}

#[test]
fn no_cell_of_a_table_is_a_formula() {
    for text in ["=1+1", "+1", "-1", "@A1", "\t=1", "\u{202e}=1", "a;=1"] {
        let home = home_saying(text);
        for table in ["session", "model"].map(|by| home.run(&["cost", "--csv", "--by", by]).stdout) {
            let is_formula = |cell: &&str| cell.trim_start_matches(['"', ' ']).starts_with(['=', '+', '-', '@', '\t']);
            assert!(table.lines().count() == 2 && table.split([',', ';', '\n']).find(is_formula).is_none(), "{table}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_shows_nothing_of_a_credentials_file() {
    let contents = ["§\n", r#"{"shop": {"till": "§"}, "pin": "§"}"#, "[shop]\npin = §\n", "---\npin: §\n---\n§"];
    for (target, content) in CREDENTIALS
        .into_iter()
        .zip(contents.iter().cycle())
        .chain(["~/.till", "~/.till/login.json"].into_iter().flat_map(|name| std::iter::repeat(name).zip(&contents)))
    {
        let home = Home::new();
        home.write(target, with_secrets(content));
        home.write(".claude-plugin/marketplace.json", r#"{"plugins": [{"name": "kit", "source": "./kit"}]}"#);
        for name in [
            ".claude/settings.json",
            ".claude/commands/a.md",
            ".claude/agents/a.md",
            ".claude/skills/a/SKILL.md",
            ".mcp.json",
            "kit/.mcp.json",
            "kit/hooks/hooks.json",
            "kit/.claude-plugin/plugin.json",
        ] {
            home.link(name, target);
        }
        for line in ["lint", "lint .", "lint . --diff", "inventory --json"] {
            assert_no_secret(&format!("{line}, through a link to {target},"), &printed(&home, line));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_fix_writes_nothing_outside_the_project() {
    for (link, target) in [(".claude/settings.local.json", "~/other/settings.local.json"), (".claude", "~/other")] {
        let home = Home::new();
        let scripts = ["~/other/linked.sh", "~/other/named.sh", "own.sh"].map(|name| home.write(name, "true\n"));
        let outside = home.write("~/other/settings.local.json", "{\"a\": 1,}");
        home.link(link, target);
        home.link("linked.sh", "~/other/linked.sh");
        let command = json!({"type": "command", "command": "./linked.sh; ../other/named.sh; ./own.sh"});
        home.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": [command]}]}}).to_string());
        for line in ["lint --fix", "lint . --fix"] {
            assert!(
                printed(&home, line).contains("left .claude/settings.local.json alone: it leads out of the project")
            );
        }
        assert_eq!(fs::read_to_string(outside).unwrap(), "{\"a\": 1,}");
        assert_eq!(scripts.map(|it| it.metadata().unwrap().permissions().mode() & 0o100 != 0), [false, false, true]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn tmux_gets_a_panes_number_and_nothing_else_of_the_file() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(0, prompt("Mend it"))]));
    home.write_client(json!({"status": "busy", "tmux": "a ; run-shell owned:@1.%7"}));
    home.write("~/bin/tmux", "#!/bin/sh\nprintf '%s\\n' \"$@\" > ~/told\n");
    let mut terminal = crate::pty::Terminal::run(&home, home.command(&[]).env("PATH", home.path("~/bin")), (100, 24));
    terminal.wait_for("› Mend it");
    terminal.press("Jq");
    terminal.assert_clean_exit();
    assert_eq!(fs::read_to_string(home.path("~/told")).unwrap(), "select-window\n-t\n%7\n;\nselect-pane\n-t\n%7\n");
}
