//! `cch-top show`, and a session on the command line.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use crate::support::Home;
use crate::support::lines::*;

#[test]
fn a_conversation_is_printed_in_order_with_its_edits_as_diffs() {
    let home = Home::new();
    let edit = call("2", "Edit", json!({"file_path": "cart.py", "old_string": "a\nb", "new_string": "a\nc"}));
    let started = record("call-started", json!({"toolUseId": "toolu_2", "name": "Edit", "input": {}}));
    let lines = [
        prompt("Fix *it*"),
        reply("1"),
        started,
        edit,
        call("3", "Bash", json!({"command": "make"})),
        result("2", "Updated"),
    ];
    home.write(TRANSCRIPT, jsonl(lines));
    let expected = format!(
        "# Fix \\*it\\*\n\n- Session: `{SESSION}`\n- Folder: `/shop`\n- Cost: $3.00\n\n\
         ## You · 2026-11-10 12:00:00\n\n```text\nFix *it*\n```\n\n## Claude · 2026-11-10 12:00:00\n\nReply 1.\n\n\
         ### Edit\n\n`file_path`:\n```text\ncart.py\n```\n\n`change`:\n```diff\n a\n-b\n+c\n```\n\n\
         ### Bash\n\n`command`:\n```text\nmake\n```\n\n### Result of `Edit cart.py +1 -1`\n\n`output`:\n```text\nUpdated\n```\n"
    );
    assert_eq!(home.run(&["show", "aaaa"]).stdout, expected);
    assert_eq!(
        home.run(&["show", "aaaa", "--json"]).stdout,
        home.run(&["tail", "aaaa", "--no-follow", "--json"]).stdout
    );
}

#[test]
fn no_text_changes_the_structure_around_it() {
    let structure = |text: &str| {
        let home = Home::new();
        let said = with(reply("1"), json!({"message": {"content": [{"type": "text", "text": text}]}}));
        let lines = [prompt(text), said, call("2", text, json!({text: text})), result("2", text), prompt("Next")];
        home.write(TRANSCRIPT, jsonl(lines));
        let printed = home.run(&["show", "aaaa"]).stdout;
        let shape = |event| match event {
            Event::Start(Tag::Heading { level, .. }) => Some(level.to_string()),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => Some("unsafe".to_owned()),
            _ => None,
        };
        Parser::new(&printed).filter_map(shape).collect::<Vec<_>>()
    };
    let texts = [
        "```\n# out",
        "````\n```\n# out",
        "~~~\n# out",
        "<!-- open",
        "a\r```\r# out",
        "![x](http://a.test) <b>",
        "``\u{1b}[0m`\n# out",
    ];
    for text in texts {
        assert_eq!(structure(text), structure("plain"), "{text:?}");
    }
}

#[test]
fn the_screen_opens_on_the_session_that_is_named() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("The old one"), reply("1")]));
    home.write("~/.claude/projects/-shop/new.jsonl", jsonl([with(ago(5, reply("2")), json!({"sessionId": "new"}))]));
    assert!(home.run(&["aaaa", "--once"]).stdout.contains("Reply 1."));
    assert!(!home.run(&["--once"]).stdout.contains("Reply 1."));
    let outcome = home.run(&["serach"]);
    assert_eq!((outcome.code, outcome.stderr.contains("Did you mean `search`?")), (2, true));
}

#[test]
fn a_reply_cannot_pass_for_a_turn_and_a_repeated_line_is_printed_once() {
    let home = Home::new();
    let said = with(reply("1"), json!({"message": {"content": [{"type": "text", "text": "## You\n\nYes"}]}}));
    home.write(TRANSCRIPT, jsonl([prompt("Go"), said.clone(), said]));
    let printed = home.run(&["show", "aaaa"]).stdout;
    assert_eq!(printed.matches("\n## You").count(), 1);
    assert_eq!(printed.matches("\n#### You\n").count(), 1);
}

#[test]
fn a_secret_that_stands_apart_from_its_name_is_masked() {
    let home = Home::new();
    let pair = |value: &str| format!("- name: DB_PASSWORD\n  value: {value}");
    let key = format!("-----BEGIN {0}-----\n{1}hidden7\n-----END {0}-----", "PRIVATE KEY", "abcd\n".repeat(1500));
    let lines = [
        call("1", "Edit", json!({"file_path": "k.yml", "old_string": pair("hidden1"), "new_string": pair("hidden2")})),
        call("2", "mcp__env__set", json!({"name": "DB_PASSWORD", "value": "hidden3x"})),
        call("3", "mcp__run__tool", json!({"args": ["--password", "hidden4x"]})),
        result("3", " - name: DB_PASSWORD\n-  value: hidden5x\n+  value: hidden6x\n"),
        result("2", &key),
        call("4", "Bash", json!({"command": "login --password \\\n  hidden8x"})),
    ];
    home.write(TRANSCRIPT, jsonl(lines));
    for arguments in [&["show", "aaaa"][..], &["search", "hidden"], &["tail", "aaaa", "--no-follow"]] {
        let printed = home.run(arguments).stdout;
        assert!(printed.contains("***") && !printed.contains("hidden"), "{printed}");
    }
}
