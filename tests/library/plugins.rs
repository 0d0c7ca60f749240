//! The plugins, skills and agents that Claude Code refuses, or loads in an unusual way.

use cch_top::Setup;
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::{Home, portable};

const SKILL: &str = "---\ndescription: Does it\n---\n";

/// A marketplace in `~/market` with these entries, each enabled, and in a folder of its name unless it says otherwise.
fn with_marketplace(entries: Value) -> Home {
    let (home, mut entries, mut enabled) = (Home::trusted(), entries, json!({}));
    for entry in entries.as_array_mut().unwrap() {
        let name = entry["name"].as_str().unwrap().to_owned();
        entry.as_object_mut().unwrap().entry("source").or_insert(json!(format!("./{name}")));
        home.write_json(&format!("~/market/{name}/hooks/hooks.json"), echo(&name));
        enabled[format!("{name}@acme")] = json!(true);
    }
    home.write_json("~/market/.claude-plugin/marketplace.json", json!({"name": "acme", "plugins": entries}));
    let source = json!({"source": "directory", "path": portable(&home.path("~/market"))});
    home.write_json("~/.claude/plugins/known_marketplaces.json", json!({"acme": {"source": source}}));
    home.write_json(USER, json!({"enabledPlugins": enabled}));
    home
}

fn manifest(home: &Home, name: &str, fields: Value) {
    let fields = crate::support::lines::with(json!({"name": name}), fields);
    home.write_json(&format!("~/market/{name}/.claude-plugin/plugin.json"), fields);
}

fn skills(setup: &Setup) -> Vec<&str> {
    setup.inventory().skills().iter().filter(|skill| skill.is_active()).map(|skill| skill.name()).collect()
}

#[test]
fn one_fault_in_a_manifest_loses_the_whole_plugin() {
    let option = json!({"type": "string", "title": "t", "description": "d"});
    for (fields, loads) in [
        (json!({"skills": "extra"}), false),
        (json!({"commands": {"a": {"source": "a.md"}}}), false),
        (json!({"agents": ["./hooks"]}), false),
        (json!({"hooks": "hooks/hooks.json"}), false),
        (json!({"name": "My Plugin"}), false),
        (json!({"userConfig": {"token": {"description": "d"}}}), false),
        (json!({"userConfig": {"api-token": option}}), false),
        (json!({"dependencies": ["absent"]}), false),
        (
            json!({"userConfig": {"token": option}, "skills": ".", "hooks": "./hooks/hooks.json", "author": "Team"}),
            true,
        ),
    ] {
        let home = with_marketplace(json!([{"name": "a"}]));
        manifest(&home, "a", fields.clone());
        assert_eq!(running(&home.setup()) == ["a"], loads, "{fields}");
        assert_eq!(report(&home.client_places()), ["CCH012 error"][..usize::from(!loads)], "{fields}");
    }
}

#[test]
fn a_plugin_falls_with_what_it_depends_on() {
    let home = with_marketplace(json!([{"name": "a"}, {"name": "b"}, {"name": "c"}]));
    manifest(&home, "a", json!({"dependencies": ["b@^1.0"]}));
    manifest(&home, "b", json!({"dependencies": [{"name": "c"}]}));
    assert_eq!(running(&home.setup()), ["a", "b", "c"]);
    home.write_json(LOCAL, json!({"enabledPlugins": {"c@acme": false}}));
    assert_eq!(running(&home.setup()), [""; 0]);
}

#[test]
fn an_entry_for_the_whole_marketplace_picks_its_skills() {
    let entry =
        |name: &str| json!({"name": name, "source": "./", "strict": false, "skills": [format!("./skills/{name}")]});
    let home = with_marketplace(json!([entry("one"), entry("two"), {"name": "sub", "skills": "./more"}]));
    for folder in ["skills/one", "skills/two", "skills/three", "sub/skills/own", "sub/more/added"] {
        home.write(&format!("~/market/{folder}/SKILL.md"), SKILL);
    }
    assert_eq!(skills(&home.setup()), ["one:one", "two:two", "sub:own", "sub:added"]);
}

#[test]
fn policy_and_a_damaged_record_keep_plugins_out() {
    let home = with_marketplace(json!([{"name": "a"}]));
    let own = json!([{"source": "directory", "path": portable(&home.path("~/market"))}]);
    for (policy, loads) in [
        (json!({"strictKnownMarketplaces": []}), false),
        (json!({"strictKnownMarketplaces": [{"source": "github", "repo": "acme/plugins"}]}), false),
        (json!({"blockedMarketplaces": own}), false),
        (json!({"strictKnownMarketplaces": own}), true),
        (json!({"strictKnownMarketplaces": [{"source": "pathPattern", "pathPattern": "market$"}]}), true),
    ] {
        home.write_json(MANAGED, policy.clone());
        assert_eq!((running(&home.setup()) == ["a"], home.complaints().is_empty()), (loads, loads), "{policy}");
    }
    let record = "~/.claude/plugins/known_marketplaces.json";
    home.write(record, format!("\u{feff}{}", std::fs::read_to_string(home.path(record)).unwrap()));
    assert_eq!(running(&home.setup()), [""; 0]);
}

#[test]
fn synced_skills_are_in_a_folder_for_each_account() {
    let home = Home::trusted();
    home.write("~/.claude/skills/synced/1111_2222/docx/SKILL.md", SKILL);
    assert_eq!(skills(&home.setup()), ["anthropic-skills:docx"]);
}

#[test]
fn parts_that_do_not_work_as_written_are_reported() {
    let agent = |field: &str| format!("---\nname: a\ndescription: d\n{field}\n---\n");
    for (file, text, expected) in [
        (".claude/agents/a.md", agent("allowed-tools: Read"), Some("CCH012 warning")),
        (".claude/agents/a.md", agent("tools: Read\npermissionMode: plan"), None),
        ("~/market/a/agents/a.md", agent("permissionMode: plan"), Some("CCH012 warning")),
        (".claude/agents/checker.md", "# Checker\n".to_owned(), Some("CCH012 notice")),
        (".claude/skills/tidy.md", "# Tidy\n".to_owned(), Some("CCH012 notice")),
        (".claude/agents/README.md", "# Our agents\n".to_owned(), None),
        (
            "~/market/a/.claude-plugin/plugin.json",
            json!({"name": "a", "skills": "./hooks/hooks.json"}).to_string(),
            Some("CCH012 warning"),
        ),
    ] {
        let home = with_marketplace(json!([{"name": "a"}]));
        home.write(file, text);
        assert_eq!(report(&home.client_places()), expected.as_slice(), "{file}");
    }
}

#[test]
fn half_of_a_surrogate_pair_does_not_lose_a_file() {
    let home = Home::trusted();
    home.write(
        PROJECT,
        with(echo("kept"), "model", "HALF").to_string().replace("HALF", r"\ud83d \\ud83d \ud83e\uddfe"),
    );
    let setup = home.setup();
    assert_eq!((running(&setup), setup.problems()), (vec!["kept".to_owned()], &[][..]));
    assert_eq!(setup.settings().get("model").unwrap(), "\u{fffd} \\ud83d 🧾");
}
