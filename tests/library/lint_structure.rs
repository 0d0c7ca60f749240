//! The linter's rules about where hooks are written, their keys, matchers and `if` rules.

use cch_top::Setup;
use cch_top::lint::{self, Options, Severity};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

fn codes(home: &Home) -> String {
    home.complaints().iter().map(|finding| finding.code()).collect::<Vec<_>>().join(" ")
}

fn codes_of(settings: Value) -> String {
    let home = Home::trusted();
    home.write_json(PROJECT, settings);
    codes(&home)
}

#[test]
fn hooks_in_unread_files_are_reported_unless_they_also_load() {
    for file in [
        ".claude/hooks/hooks.json",
        ".claude/settings.jsonc",
        ".claude.json",
        "settings.json",
        "~/.claude/settings.local.json",
        "~/.config/claude/settings.json",
        "/etc/claude-code/managed-settings.d/.10.json",
        "/etc/claude-code/managed-settings.d/team/10.json",
    ] {
        let home = Home::trusted();
        home.write_json(file, echo("lost"));
        assert_eq!(codes(&home), "CCH040", "{file}");
        home.write_json(PROJECT, echo("lost"));
        assert_eq!(codes(&home), "", "{file}");
    }
}

#[test]
fn a_parents_settings_count_only_within_the_checkout() {
    let home = Home::trusted();
    home.write_json(PROJECT, echo("top"));
    home.write("api/README.md", "");
    let is_reported = || {
        let setup = Setup::load(&home.client_places().with_project(home.path("api")));
        lint::check(&setup, &Options::default()).iter().any(|finding| finding.severity() > Severity::Notice)
    };
    assert!(is_reported());
    home.write("api/.git/HEAD", "");
    assert!(!is_reported());
}

#[test]
fn if_rules_are_judged_as_claude_code_reads_them() {
    #[rustfmt::skip]
    let dead = [
        "Edit|Write", "*", "*.ts", "bash(touch *)", "Bash(touch *", "Bash (touch *)", " Bash", "!Bash", "tool == 'Bash'",
        "Bash(a *), Bash(b *)", "Bash(a *|b *)", "Bash(^git.*)", "Bash(git (push|pull) *)", "Edit(*.{ts,js})",
        "Agent(general-purpose)", "mcp__notes", "mcp__notes__*", "Skill(deploy)", "WebFetch(domain:localhost)",
        "Bash(echo * > *)", "Bash(git * push:*)", "Bash(git push.*)", "Bash(!git *)", "Bash(git {push,pull} *)",
        "Edit(*.ts, *.js)", r"Edit(.*\.ts)",
    ];
    #[rustfmt::skip]
    let live = [
        "", "Bash()", "Bash(*)", "Task", "mcp__my-notes__save", "Bash(grep 'a|b' *)", "Bash(git * main)", "Read(.*)",
        "Write(app/(shop)/**)", "Glob(*.md)", "Bash(git add .*)", "Bash(rm .*)",
    ];
    for (rules, expected) in [(&dead[..], "CCH046"), (&live, "")] {
        for rule in rules {
            assert_eq!(codes_of(hook("PreToolUse", "*", with(command("true"), "if", *rule))), expected, "{rule}");
        }
    }
}

#[test]
fn alternatives_are_judged_one_by_one() {
    for (matcher, expected) in [
        ("^(Edit|write)$", "CCH008"),
        ("bash|mcp__notes__.*", "CCH008"),
        ("Edit|Wirte", "CCH008"),
        ("Bash|apply_patch|Shell", ""),
        ("Edit.*|", "CCH045"),
        ("[Edit|Write]", "CCH045"),
        ("^(Edit|MultiEdit|Write)$", ""),
        ("Bash|mcp__.*__(write|edit).*", ""),
        ("mcp__notes__(read|write)", ""),
        ("^(?!Read|Grep).*", ""),
        ("(Bash)|(Edit)", ""),
        ("Bash|bash|mcp__.*", ""),
    ] {
        assert_eq!(codes_of(hook("PreToolUse", matcher, command("true"))), expected, "{matcher}");
    }
}

#[test]
fn only_keys_that_mislead_are_reported() {
    for (key, value, expected) in [
        ("disabled", json!(true), "CCH041"),
        ("matcher", json!("Edit"), "CCH041"),
        ("timout", json!(5), "CCH041"),
        ("timeout", json!(5000), "CCH048"),
        ("timeout", json!(7200), ""),
        ("enabled", json!(true), ""),
        ("matcher", json!("Bash"), ""),
        ("comment", json!("Logs calls"), ""),
    ] {
        assert_eq!(codes_of(hook("PostToolUse", "Bash", with(command("true"), key, value))), expected, "{key}");
    }
    assert_eq!(codes_of(json!({"hooks": {"PreToolUse": [{"Matcher": "Bash", "hooks": [command("true")]}]}})), "CCH041");
}

#[test]
fn a_variable_must_pass_both_lists_and_stay_out_of_the_url() {
    let post = json!({"type": "http", "url": "https://a.example/?$top=1", "headers": {"X-Team": "${TEAM}"}, "allowedEnvVars": ["TEAM"]});
    assert_eq!(codes_of(hook("Stop", "", post.clone())), "");
    assert_eq!(codes_of(with(hook("Stop", "", post.clone()), "httpHookAllowedEnvVars", json!(["OTHER"]))), "CCH047");
    assert_eq!(codes_of(hook("Stop", "", with(post, "url", "https://a.example/$TEAM"))), "CCH047");
}

#[test]
fn mistakes_that_have_fixes_in_json_are_reported_in_frontmatter_too() {
    let home = Home::trusted();
    let groups = "    - matcher: Bash(git *)\n      hooks:\n        - command: echo é\n";
    home.write(".claude/skills/a/SKILL.md", format!("---\ndescription: b\nhooks:\n  PostToolUse:\n{groups}---\n"));
    assert_eq!(codes(&home), "CCH007");
}
