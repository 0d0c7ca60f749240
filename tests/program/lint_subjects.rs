//! What `lint` and `inventory` look at, with and without a path.

use serde_json::{Value, json};

use crate::support::Home;

fn dead_hook() -> String {
    json!({"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [{"type": "command", "command": "echo hi"}]}]}})
        .to_string()
}

fn plugin(home: &Home, folder: &str, name: &str) {
    home.write(&format!("{folder}/.claude-plugin/plugin.json"), json!({"name": name}).to_string());
    home.write(&format!("{folder}/hooks/hooks.json"), dead_hook());
    home.write(&format!("{folder}/skills/tidy/SKILL.md"), "---\ndescription: Tidies\n---\n");
}

/// The files with errors, relative to the project, and the warnings.
fn checked(home: &Home, arguments: &[&str]) -> (Vec<String>, Value) {
    let report = home.json(&[&["lint", "--format", "json"], arguments].concat());
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let relative = |file: &str| file.replace('\\', "/").split_once("/shop/").unwrap().1.to_owned();
    (errors.map(|finding| relative(finding["file"].as_str().unwrap())).collect(), report["warnings"].clone())
}

#[test]
fn without_a_path_it_checks_the_plugin_that_it_stands_in() {
    let home = Home::new();
    plugin(&home, ".", "demo");
    home.write(".claude/settings.json", dead_hook());
    assert_eq!(checked(&home, &[]), (vec![".claude/settings.json".into(), "hooks/hooks.json".into()], json!([])));
    let summary = home.run(&["lint", "--ignore", "CCH014"]).stdout;
    assert!(summary.contains("Checked 2 hooks, 1 plugin, 1 skill: 2 errors"), "{summary}");
    assert_eq!(home.run(&["lint", "--fix", "--unsafe-fixes"]).code, 0);
}

#[test]
fn without_a_path_it_names_the_plugins_below() {
    let home = Home::new();
    plugin(&home, "plugins/demo", "demo");
    let (errors, warnings) = checked(&home, &[]);
    assert!(
        errors.is_empty() && warnings[0].as_str().unwrap().contains("plugins/demo: run `cch-top lint .`"),
        "{warnings}"
    );
}

#[test]
fn a_path_is_checked_with_all_that_is_nested_in_it() {
    let home = Home::new();
    plugin(&home, "plugins/listed", "listed");
    plugin(&home, "plugins/unlisted", "unlisted");
    home.write(
        ".claude-plugin/marketplace.json",
        json!({"plugins": [{"name": "listed", "source": "./plugins/listed"}]}).to_string(),
    );
    for file in ["service/.claude", "dot_claude", "node_modules/a/.claude", "tests/broken/.claude"] {
        home.write(&format!("{file}/settings.json"), dead_hook());
    }
    let (mut errors, warnings) = checked(&home, &["."]);
    errors.sort();
    let expected = [
        "dot_claude/settings.json",
        "plugins/listed/hooks/hooks.json",
        "plugins/unlisted/hooks/hooks.json",
        "service/.claude/settings.json",
    ];
    assert_eq!(errors, expected);
    assert_eq!(warnings, json!(["left out what looks like test data in tests/broken: name a folder to check it"]));

    let skills = home.json(&["inventory", ".", "--json"])["skills"].clone();
    assert_eq!(
        Vec::from_iter(skills.as_array().unwrap().iter().map(|it| &it["name"])),
        ["listed:tidy", "unlisted:tidy"]
    );
}

#[cfg(unix)]
#[test]
fn dotfiles_are_checked_with_the_scripts_that_they_hold() {
    let home = Home::new();
    let settings = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/.claude/hooks/ding.sh"}]}]}});
    for folder in ["stow/.claude", "claude"] {
        home.write(&format!("{folder}/settings.json"), settings.to_string());
        home.write(&format!("{folder}/hooks/ding.sh"), "#!/bin/sh\nexit 0\n");
    }
    for path in [".", "stow", "claude"] {
        assert_eq!(home.json(&["lint", path, "--format", "json"])["findings"], json!([]), "{path}");
    }
}

#[test]
fn inventory_says_how_to_list_the_plugin_that_it_is_run_in() {
    let home = Home::new();
    assert!(!home.run(&["inventory"]).stderr.contains("inventory ."));
    home.write(".claude-plugin/plugin.json", r#"{"name": "tidy"}"#);
    assert!(home.run(&["inventory"]).stderr.contains("run `cch-top inventory .`"));
}

#[test]
fn each_fault_of_a_marketplace_is_named() {
    let home = Home::new();
    let plugins = json!([{"name": "far", "source": "https://example.com/a.git"}, {"name": "near", "source": "./near"}]);
    let catalogue = json!({"name": "shop", "owner": {"name": "Shop"}, "plugins": plugins});
    home.write(".claude-plugin/marketplace.json", catalogue.to_string());
    home.write("near/.claude-plugin/plugin.json", r#"{"name": "near"}"#);
    home.write("near/.claude-plugin/commands/a.md", "Tidy up.");
    home.write("near/.claude-plugin/agents/b.md", "Tidy up.");
    let report = home.run(&["lint", "."]).stdout;
    for fault in ["an address in `source`", "commands/ is inside", "agents/ is inside"] {
        assert!(report.contains(fault), "{fault}: {report}");
    }
}

#[test]
fn a_folder_without_configuration_gets_no_pass() {
    let home = Home::new();
    home.write("README.md", "");
    let outcome = home.run(&["lint", "."]);
    assert!(outcome.stdout.starts_with("Nothing was checked") && outcome.stderr.contains("found no configuration"));
}
