//! Which settings apply, and which of their hooks run.

use cch_top::settings::{Settings, SettingsText, Source};
use cch_top::{SettingSource, Setup};
use serde_json::json;

use crate::configured::*;
use crate::support::Home;

fn every_source() -> Home {
    let home = Home::trusted();
    for (file, name) in [(USER, "user"), (PROJECT, "project"), (LOCAL, "local"), (MANAGED, "managed")] {
        home.write_json(file, echo(name));
    }
    home.write_json("~/.claude/skills/kit/hooks/hooks.json", echo("plugin"));
    home.write_json("~/.claude/skills/kit/.claude-plugin/plugin.json", json!({"name": "kit"}));
    home.write(".claude/skills/ship/SKILL.md", format!("---\nhooks: {}\n---\n", echo("skill")["hooks"]));
    home.write(
        ".claude/agents/a.md",
        format!("---\nname: a\ndescription: d\nhooks: {}\n---\n", echo("agent")["hooks"]),
    );
    home
}

#[test]
fn hooks_of_all_sources_add_up() {
    let home = every_source();
    let places = home.client_places().with_flag_settings(echo("flag").to_string());
    let setup = Setup::load(&places);
    let sources: Vec<_> = setup.hooks().iter().map(|hook| hook.source().as_str()).collect();
    assert_eq!(sources, ["user", "project", "local", "flag", "managed", "plugin", "skill", "agent"]);
    assert_eq!(running(&setup), sources);
    assert_eq!(setup.hooks()[5].plugin_id(), Some("kit@skills-dir"));
    assert_eq!(
        running(&Setup::load(&places.with_setting_sources(&[SettingSource::Local]))),
        ["local", "flag", "managed"]
    );
}

#[test]
fn switches_follow_claude_codes_precedence() {
    let all = "user project local managed plugin skill agent";
    let off = "disableAllHooks";
    for (switches, expected) in [
        (vec![(PROJECT, off, json!(true))], "managed"),
        (vec![(USER, off, json!(true)), (PROJECT, off, json!(false))], "managed"),
        (vec![(USER, off, json!(false)), (PROJECT, off, json!(true))], "managed"),
        (vec![(USER, off, json!(true)), (LOCAL, off, json!(false))], all),
        (vec![(LOCAL, off, json!(true)), (MANAGED, off, json!(false))], all),
        (vec![(MANAGED, off, json!(true)), (LOCAL, off, json!(false))], ""),
        (vec![(USER, "allowManagedHooksOnly", json!(true))], all),
        (vec![(MANAGED, "allowManagedHooksOnly", json!(true))], "managed"),
        (vec![(MANAGED, "allowManagedHooksOnly", json!("invalid"))], "managed"),
        (vec![(MANAGED, "strictPluginOnlyCustomization", json!(["hooks"]))], "managed"),
        (vec![(MANAGED, "strictPluginOnlyCustomization", json!(["skills"]))], "user project local managed agent"),
    ] {
        let home = every_source();
        for (file, key, value) in &switches {
            let before = serde_json::from_slice(&std::fs::read(home.path(file)).unwrap()).unwrap();
            home.write_json(file, with(before, key, value.clone()));
        }
        assert_eq!(running(&home.setup()).join(" "), expected, "{switches:?}");
    }
}

#[test]
fn a_plugin_that_managed_settings_enable_counts_as_managed() {
    let home = every_source();
    home.write_json(MANAGED, json!({"allowManagedHooksOnly": true, "enabledPlugins": {"kit@skills-dir": true}}));
    assert_eq!(running(&home.setup()), ["plugin"]);
}

#[test]
fn a_hook_knows_where_it_is_written() {
    let home = Home::trusted();
    let text =
        "\u{feff}{\"hooks\": {\r\n \"Stop\": [{\"é\": 1, \"hooks\": [{\"type\": \"command\", \"command\": \"a\"}]}]}}";
    home.write(PROJECT, text);
    let skill = "---\nname: s\nhooks:\n  Stop:\n  - hooks:\n      # first\n      - type: command\n        command: |\n          a: b\n      - {type: command, command: c}\n---\n";
    home.write(".claude/skills/s/SKILL.md", skill);
    let setup = home.setup();
    let places: Vec<_> =
        setup.hooks().iter().map(|hook| hook.location()).map(|at| (at.line(), at.column(), at.pointer())).collect();
    assert_eq!(
        places,
        [(2, 30, "/hooks/Stop/0/hooks/0"), (7, 9, "/hooks/Stop/0/hooks/0"), (10, 9, "/hooks/Stop/0/hooks/1")]
    );
    assert_eq!(&text[3..][setup.hooks()[0].location().span()], r#"{"type": "command", "command": "a"}"#);
}

#[test]
fn a_malformed_entry_is_dropped_and_under_a_guard_the_whole_file_is() {
    let faults = [json!([{"hooks": [{"type": "Command"}]}]), json!([command("x")]), json!([null]), json!({"a": 1})];
    for (event, survivors) in [("PostToolUse", 1), ("PreToolUse", 0), ("PermissionRequest", 0)] {
        for fault in &faults {
            let mut text = echo("sound");
            text["hooks"][event] = fault.clone();
            let settings =
                Settings::from_texts([SettingsText::user("a.json", with(text, "model", "opus").to_string())]);
            assert_eq!(settings.hooks().iter().filter(|hook| hook.is_active()).count(), survivors, "{event} {fault}");
            assert_eq!(settings.get("model").iter().count(), survivors);
            assert_eq!(settings.problems().len(), 1);
        }
    }
}

#[test]
fn a_skipped_file_is_listed_and_its_switch_is_lost() {
    let home = Home::trusted();
    home.write_json(USER, echo("user"));
    home.write(PROJECT, format!("// note\n{}", with(echo("project"), "disableAllHooks", true)));
    let setup = home.setup();
    assert_eq!(running(&setup), ["user"]);
    assert_eq!(setup.hooks()[1].reason(), Some("the whole file is skipped: invalid JSON: JSON allows no comments"));
}

#[test]
fn the_later_copy_of_a_handler_wins_where_it_covers_the_earlier() {
    let active = |user: &str, project: serde_json::Value| {
        let user = SettingsText::user("u", hook("PreToolUse", user, command("guard")).to_string());
        let settings = Settings::from_texts([SettingsText::project("p", project.to_string()), user]);
        settings.hooks().iter().filter(|hook| hook.is_active()).map(|hook| hook.source()).collect::<Vec<_>>()
    };
    let both = [Source::User, Source::Project];
    assert_eq!(
        active("Bash", hook("PreToolUse", "Edit|Bash", with(command("guard"), "async", true))),
        [Source::Project]
    );
    assert_eq!(active("Bash", hook("PreToolUse", ".*", command("guard"))), [Source::Project]);
    assert_eq!(active("Bash|Edit", hook("PreToolUse", "Bash", command("guard"))), both);
    assert_eq!(active("Bash", hook("PreToolUse", "Bash", with(command("guard"), "if", "Bash(rm *)"))), both);
}

#[test]
fn values_merge_by_kind_and_come_back_masked() {
    let user =
        json!({"model": "a", "permissions": {"allow": ["Read", "Edit"]}, "fallbackModel": ["x"], "env": {"A": "b"}});
    let local = json!({"model": "b", "permissions": {"allow": ["Edit", "Bash"], "deny": []}, "fallbackModel": ["y"]});
    let settings =
        Settings::from_texts([SettingsText::local("l", local.to_string()), SettingsText::user("u", user.to_string())]);
    assert_eq!(settings.get("model").unwrap(), "b");
    assert_eq!(settings.get("permissions").unwrap(), json!({"allow": ["Read", "Edit", "Bash"], "deny": []}));
    assert_eq!(settings.get("fallbackModel").unwrap(), json!(["y"]));
    assert_eq!(settings.get("env").unwrap(), json!({"A": "***"}));
}

#[test]
fn the_first_managed_source_is_the_whole_tier_unless_it_merges() {
    let home = Home::trusted();
    home.write_json(MANAGED, with(echo("file"), "model", 1));
    for (name, label) in [("10.json", "drop-in"), (".hidden.json", "hidden"), ("20.txt", "text")] {
        home.write_json(&format!("/etc/claude-code/managed-settings.d/{name}"), echo(label));
    }
    home.write("~/.claude/remote-settings.json", "{}");
    assert_eq!(running(&home.setup()), ["file", "drop-in"]);
    plist::to_file_binary(home.managed().join("com.anthropic.claudecode.plist"), &echo("plist")).unwrap();
    assert_eq!(running(&home.setup()), ["plist"]);
    home.write_json("~/.claude/remote-settings.json", echo("remote"));
    assert_eq!(running(&home.setup()), ["remote"]);
    home.write_json("~/.claude/remote-settings.json", with(echo("remote"), "managedSourcesBehavior", "merge"));
    assert_eq!(running(&home.setup()), ["file", "drop-in", "plist", "remote"]);
}

#[cfg_attr(windows, ignore = "local settings stay in the project there")]
#[test]
fn only_local_settings_come_from_the_repositorys_root() {
    let home = every_source();
    let from = |folder| {
        running(&Setup::load(
            &home
                .client_places()
                .with_project(home.path(folder))
                .with_setting_sources(&[SettingSource::Project, SettingSource::Local]),
        ))
    };
    home.write("api/x", "");
    assert_eq!(from("api"), ["managed", "skill"]);
    home.write(".git/worktrees/fix/HEAD", "");
    assert_eq!(from("api"), ["local", "managed", "skill", "agent"]);
    home.write("~/fix/.git", "gitdir: ../shop/.git/worktrees/fix\n");
    assert_eq!(from("~/fix"), ["local", "managed", "skill", "agent"]);
}

#[test]
fn in_the_home_folder_the_users_file_is_read_once() {
    let home = every_source();
    let setup = Setup::load(&home.client_places().with_project(home.home()));
    assert_eq!(setup.hooks().len(), 3);
}

#[test]
fn encodings_are_accepted_as_claude_code_accepts_them() {
    let home = Home::trusted();
    let text = format!("\u{feff}{}", echo("é"));
    home.write(USER, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    home.write(PROJECT, text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let setup = home.setup();
    assert_eq!(running(&setup), ["é"]);
    assert!(setup.problems()[0].message().contains("big-endian"));
}

#[cfg(unix)]
#[test]
fn a_hostile_file_is_reported_with_its_cause_and_the_others_still_load() {
    use std::os::unix::fs::symlink;
    type Plant = fn(&Home);
    let cases: [(Plant, &str); 6] = [
        (|home| drop(home.write(PROJECT, "[".repeat(200_000))), "64 levels"),
        (|home| drop(home.write(PROJECT, format!("{{\"a\":{}{}}}", "[".repeat(70), "]".repeat(70)))), "64 levels"),
        (|home| drop(home.write(PROJECT, " ".repeat(3 << 20))), "over 2 MiB"),
        (
            |home| assert!(std::process::Command::new("mkfifo").arg(home.path(PROJECT)).status().unwrap().success()),
            "regular file",
        ),
        (|home| symlink("settings.json", home.path(PROJECT)).unwrap(), "symbolic links"),
        (|home| symlink(home.write("~/.claude/.credentials.json", "{}"), home.path(PROJECT)).unwrap(), "credentials"),
    ];
    for (plant, cause) in cases {
        let home = Home::trusted();
        home.write_json(LOCAL, echo("local"));
        plant(&home);
        let setup = home.setup();
        assert_eq!(running(&setup), ["local"]);
        assert!(setup.problems()[0].message().contains(cause), "{:?}", setup.problems());
    }
}

#[test]
fn watched_paths_include_what_does_not_exist_yet() {
    let home = Home::trusted();
    home.write_json(PROJECT, hook("Stop", "", command("python3 \"$CLAUDE_PROJECT_DIR/tools/done.py\"")));
    let setup = home.setup();
    for name in
        [USER, LOCAL, MANAGED, "tools/done.py", ".mcp.json", "~/.claude.json", "~/.claude/skills", ".claude/agents"]
    {
        assert!(setup.watched_paths().contains(&home.path(name)), "{name}");
    }
    assert_eq!(setup.hooks()[0].handler().label(), "done.py");
}
