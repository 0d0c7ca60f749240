//! What the inventory lists as active, against what the real client reports as loaded.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::rig::{Rig, scenario};

fn prepared(name: &str) -> Rig {
    let scenario = scenario(name);
    let rig = Rig::start(&scenario);
    for line in scenario["run"].as_array().unwrap() {
        rig.run(line.as_str().unwrap());
    }
    rig
}

fn compare_in(folder: &str, rig: &Rig) {
    let fired = rig.log("fired.txt");
    let _ = std::fs::remove_file(&fired);
    let messages = rig.run(&format!("cd {folder}; claude -p 'hi @thread:main' --output-format stream-json --verbose"));
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let loaded = messages.find(|message| message["subtype"] == "init").unwrap();
    let inventory = rig.json(&format!("cd {folder}; cch-top inventory --json"));
    let ours = |lists: &[&str]| -> BTreeSet<String> {
        let items = lists.iter().flat_map(|list| inventory[list].as_array().unwrap());
        let active = items.filter(|item| item["active"] == true && item["scope"] != "builtin");
        active.map(|item| item["name"].as_str().unwrap().to_owned()).collect()
    };
    let theirs = |list: &str| loaded[list].as_array().unwrap().iter();

    let plugins = theirs("plugins").map(|plugin| plugin["source"].as_str().unwrap().to_owned());
    assert_eq!(ours(&["plugins"]), plugins.filter(|id| !id.ends_with("@builtin")).collect(), "{folder}");
    // Claude Code's own skills, commands and agents have no prefix, and the scenarios give theirs one of these.
    let is_added = |name: &String| name.contains(':') || name.starts_with("main") || name == "own";
    let added = |list| theirs(list).map(|name| name.as_str().unwrap().to_owned()).filter(is_added).collect();
    let mut commands = ours(&["skills", "commands"]);
    // Synced skills load only with an account.
    commands.retain(|name| !name.starts_with("anthropic-skills:"));
    assert_eq!(commands, added("slash_commands"), "{folder}");
    assert_eq!(ours(&["agents"]), added("agents"), "{folder}");

    let hooks = rig.json(&format!("cd {folder}; cch-top hooks --json"));
    let active = hooks["hooks"].as_array().unwrap().iter().filter(|hook| hook["active"] == true);
    let word_of = |hook: &Value| hook.to_string().split("echo ").nth(1).unwrap().split(' ').next().unwrap().to_owned();
    let fired = std::fs::read_to_string(fired).unwrap();
    assert_eq!(active.map(word_of).collect::<BTreeSet<_>>(), fired.lines().map(str::to_owned).collect(), "{folder}");
}

#[test]
fn plugins_load_as_the_inventory_says() {
    compare_in("~/shop", &prepared("plugin-loading"));
}

#[test]
fn policy_and_worktrees_work_as_the_inventory_says() {
    let rig = prepared("plugin-policy");
    for folder in ["~/shop", "~/wt", "~/partly", "~/shop/.claude/worktrees/in"] {
        compare_in(folder, &rig);
    }
}
