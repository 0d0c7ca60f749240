//! Files as people save them. What is accepted and refused here is what Claude Code 2.1.358 accepts and refuses.

use std::ffi::OsStr;
use std::fs;
#[cfg(unix)]
use std::{os::unix::fs::symlink, process::Command};

use serde_json::{Value, json};

use crate::run::Outcome;
use crate::support::Home;
use crate::support::lines::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Saved {
    Plain,
    Bom,
    Crlf,
    Tabs,
    NoFinalNewline,
    Utf16Le,
    Utf16Be,
}
use Saved::*;

const EVERY_WAY: [Saved; 7] = [Plain, Bom, Crlf, Tabs, NoFinalNewline, Utf16Le, Utf16Be];

impl Saved {
    fn bytes(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Plain => text.into(),
            Bom => marked.into(),
            Crlf => text.replace('\n', "\r\n").into(),
            Tabs => text.replace("  ", "\t").into(),
            NoFinalNewline => text.trim_end().into(),
            Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn hooks() -> String {
    format!("{:#}\n", json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo café 日本"}]}]}}))
}

fn servers() -> String {
    format!("{:#}\n", json!({"mcpServers": {"depot": {"command": "dépôt"}}}))
}

/// Saves `text` in every way. `is_loaded` is shown the JSON of `command`.
fn check(file: &str, text: &str, refused: &[Saved], command: &str, is_loaded: impl Fn(&Value) -> bool) {
    for saved in EVERY_WAY {
        let home = Home::new();
        home.write("~/.claude/settings.json", r#"{"enableAllProjectMcpServers": true}"#);
        home.write(
            "~/.claude.json",
            json!({"projects": {home.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}}}).to_string(),
        );
        home.write("~/.claude/skills/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
        let path = home.write(file, saved.bytes(text));
        let Outcome { stdout, stderr, .. } = home.run(&[command, "--json"]);
        let is_refused = refused.contains(&saved);
        assert_eq!(
            is_loaded(&serde_json::from_str(&stdout).unwrap()),
            !is_refused,
            "{file} as {saved:?}: {stdout}{stderr}"
        );
        let cause = if saved == Bom { "byte order mark" } else { "UTF-16" };
        let is_told = stderr.lines().any(|line| line.contains(path.to_str().unwrap()) && line.contains(cause));
        assert!(if is_refused { is_told } else { stderr.is_empty() }, "{file} as {saved:?}: {stderr}");
    }
}

fn has_the_hook(listed: &Value) -> bool {
    listed["hooks"][0]["active"] == true && listed["hooks"][0]["handler"]["command"] == "echo café 日本"
}

fn has_active(kind: &str, name: &str) -> impl Fn(&Value) -> bool {
    move |listed| listed[kind].as_array().unwrap().iter().any(|item| item["name"] == name && item["active"] == true)
}

#[test]
fn settings() {
    check(".claude/settings.json", &hooks(), &[Utf16Be], "hooks", has_the_hook);
}

#[test]
fn mcp_servers() {
    for file in [".mcp.json", "~/.claude.json"] {
        check(file, &servers(), &[Utf16Le, Utf16Be], "inventory", has_active("mcp_servers", "depot"));
    }
}

#[test]
fn the_files_of_a_plugin() {
    let (manifest, refused) = ("~/.claude/skills/kit/.claude-plugin/plugin.json", [Bom, Utf16Le, Utf16Be]);
    check(manifest, "{\n  \"name\": \"kit\"\n}\n", &refused[1..], "inventory", has_active("plugins", "kit@skills-dir"));
    check("~/.claude/skills/kit/hooks/hooks.json", &hooks(), &refused, "hooks", has_the_hook);
    check(
        "~/.claude/skills/kit/.mcp.json",
        &servers(),
        &refused,
        "inventory",
        has_active("mcp_servers", "plugin:kit:depot"),
    );
}

#[test]
fn frontmatter() {
    let text = "---\nname: révision\ndescription: Relit\nhooks:\n  Stop:\n    - hooks: [{type: command, command: echo café 日本}]\n---\n";
    check("~/.claude/skills/review/SKILL.md", text, &[Utf16Le, Utf16Be], "hooks", has_the_hook);
    check("~/.claude/agents/review.md", text, &[Utf16Le, Utf16Be], "inventory", has_active("agents", "révision"));
}

#[test]
fn an_accent_in_a_legacy_encoding_costs_only_itself() {
    let home = Home::new();
    home.write(
        ".claude/settings.json",
        b"{\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"echo caf\xe9\"}]}]}}",
    );
    let hook = &home.json(&["hooks", "--json"])["hooks"][0];
    assert_eq!((&hook["active"], &hook["handler"]["command"]), (&json!(true), &json!("echo caf\u{fffd}")));
}

#[test]
fn utf_16_without_a_mark_is_named() {
    let home = Home::new();
    home.write(".claude/settings.json", &Utf16Le.bytes(&hooks())[2..]);
    let stderr = home.run(&["hooks"]).stderr;
    assert!(stderr.contains("settings.json") && stderr.contains("NUL bytes"), "{stderr}");
}

#[test]
fn a_place_in_the_state_file_counts_what_was_left_out() {
    let home = Home::new();
    home.write("~/.claude.json", "\u{feff}{\"a\": [\r\n1],\r\n\"é\": \"日本\", \"mcpServers\": {\"depot\": 7}}");
    let stderr = home.run(&["inventory"]).stderr;
    assert!(stderr.contains(".claude.json:3:36"), "{stderr}");
}

#[test]
fn our_own_configuration() {
    for saved in EVERY_WAY {
        let home = Home::new();
        home.write(".claude/settings.json", hooks().replace("echo", "./gone.sh"));
        assert_eq!(home.run(&["lint"]).code, 1);
        home.write_config(saved.bytes("# Réglages\n[lint]\n  ignore = [\"missing-script\"]\n"));
        let Outcome { code, stderr, .. } = home.run(&["lint"]);
        assert_eq!((code, stderr.as_str()), (0, ""), "{saved:?}");
    }
}

#[test]
fn transcripts() {
    for saved in [Bom, Crlf, NoFinalNewline] {
        let home = Home::new();
        home.write(TRANSCRIPT, saved.bytes(&jsonl([reply("1"), reply("2")])));
        let cost = home.json(&["cost", "--json"]);
        assert_eq!(
            (cost["total"]["cost_usd"].as_f64(), cost["skipped_lines"].as_u64()),
            (Some(2.0), Some(0)),
            "{saved:?}"
        );
    }
}

fn furnished() -> Home {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(0, reply("1"))]));
    home.write("~/.claude/settings.json", hooks().replace("Stop", "Stopp"));
    home.write("~/.claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\n");
    home.write("~/.claude.json", servers());
    home
}

fn assert_every_command_answers(run: impl Fn(&[&str]) -> Outcome) {
    let answers: [(&[&str], &str); 16] = [
        (&["sessions"], "$1.00"),
        (&["sessions", "--json"], SESSION),
        (&["status"], "hooks ✖ 1"),
        (&["tail", SESSION, "--no-follow"], "Reply 1."),
        (&["cost"], "$1.00"),
        (&["cost", "--by", "project", "--json"], r#""cost_usd": 1"#),
        (&["inventory"], "deploy"),
        (&["inventory", "--json"], "depot"),
        (&["hooks"], "echo café 日本"),
        (&["hooks", "--json"], "echo café 日本"),
        (&["hooks", "payload", "Stop"], "transcript_path"),
        (&["lint"], "Stopp"),
        (&["lint", "--format", "json"], "Stopp"),
        (&["lint", "--format", "sarif"], "Stopp"),
        (&["lint", "--format", "github"], "Stopp"),
        (&["--once"], "Reply 1."),
    ];
    for (arguments, answer) in answers {
        let Outcome { code, stdout, stderr } = run(arguments);
        assert!(
            code == i32::from(arguments[0] == "lint") && stdout.contains(answer),
            "{arguments:?}: {code}\n{stdout}{stderr}"
        );
    }
}

#[test]
fn paths_with_spaces_other_scripts_and_bytes_that_are_no_text() {
    let names = [
        OsStr::new("My Documents/Ψ 日本 'é'"),
        // Other systems refuse this one.
        #[cfg(target_os = "linux")]
        <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9"),
    ];
    for name in names {
        let home = furnished();
        let (moved, projects) = (home.path("/users").join(name), home.path("~/.claude/projects"));
        for (from, to) in [(projects.join("-shop"), projects.join(name)), (home.home(), moved.clone())] {
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            fs::rename(from, to).unwrap();
        }
        let run = |arguments: &[&str], path: Option<&str>| {
            let mut command = home.command(arguments);
            command
                .env("HOME", &moved)
                .env("USERPROFILE", &moved)
                .current_dir(moved.join("shop"))
                .args(path.map(|path| moved.join(path)));
            Outcome::of(command)
        };
        assert_every_command_answers(|arguments| run(arguments, None));
        fs::write(moved.join("shop/extra.json"), hooks().replace("Stop", "Halt")).unwrap();
        for arguments in [&["lint"][..], &["hooks", "--settings"]] {
            assert!(run(arguments, Some("shop/extra.json")).stdout.contains("Halt"), "{arguments:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn dotfiles_that_are_links() {
    let home = furnished();
    fs::create_dir(home.path("/dotfiles")).unwrap();
    let linked = [
        TRANSCRIPT,
        "~/.claude/projects",
        "~/.claude/settings.json",
        "~/.claude/skills/deploy",
        "~/.claude",
        "~/.claude.json",
    ];
    for (number, link) in linked.into_iter().enumerate() {
        let target = home.path(&format!("/dotfiles/{number}"));
        fs::rename(home.path(link), &target).unwrap();
        symlink(target, home.path(link)).unwrap();
    }
    assert_every_command_answers(|arguments| home.run(arguments));
}

#[cfg(unix)]
#[test]
fn a_home_without_write_access() {
    let home = furnished();
    let chmod = |mode| assert!(Command::new("chmod").args(["-R", mode]).arg(home.home()).status().unwrap().success());
    chmod("a=rX");
    assert_every_command_answers(|arguments| home.run_unprivileged(arguments));
    let stderr = home.run_unprivileged(&["cost"]).stderr;
    chmod("u+w");
    assert!(stderr.contains("history.db: Permission denied"), "{stderr}");
}
