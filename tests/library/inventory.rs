//! Finding plugins, skills, commands, agents and MCP servers.

use std::collections::BTreeSet;

use cch_top::inventory::Item;
use cch_top::settings::Scope;
use cch_top::{Places, Setup};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::{Home, repository};

fn active(items: &[Item]) -> BTreeSet<&str> {
    items.iter().filter(|item| item.is_active()).map(Item::name).collect()
}

/// Each item as `name scope`, followed by the first word of its reason.
fn listed(items: &[Item]) -> Vec<String> {
    let line = |item: &Item| {
        let reason = item.reason().and_then(|reason| reason.split([' ', ':']).next()).unwrap_or_default();
        format!("{} {} {reason}", item.name(), item.scope().as_str()).trim_end().to_owned()
    };
    items.iter().filter(|item| item.scope() != Scope::Builtin).map(line).collect()
}

fn agent(name: &str) -> String {
    format!("---\nname: {name}\ndescription: d\n---\n")
}

#[test]
fn the_recorded_home_gives_claude_codes_own_listings() {
    let expected = std::fs::read(repository().join("fixtures/recorded/inventory/expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let names = |key: &str| expected["init"][key].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let home = Home::recorded("inventory");
    let setup = home.setup();
    let inventory = setup.inventory();

    let plugins = expected["plugin-list"].as_array().unwrap().iter();
    let plugins: BTreeSet<_> =
        plugins.map(|plugin| (plugin["id"].as_str().unwrap(), plugin["enabled"] == true)).collect();
    assert_eq!(
        inventory.plugins().iter().map(|plugin| (plugin.name(), plugin.is_active())).collect::<BTreeSet<_>>(),
        plugins
    );
    assert_eq!(inventory.plugins()[0].path().unwrap(), home.path("~/market/plugins/toolkit"));
    assert_eq!(active(inventory.agents()), names("agents").collect());
    // Claude Code's own commands follow those from files, apart from `compact`.
    let from_files = names("slash_commands").take_while(|name| *name != "clear").filter(|name| *name != "compact");
    assert_eq!(&active(inventory.skills()) | &active(inventory.commands()), from_files.collect());
    let lines = expected["mcp-list"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    let servers = lines.filter(|line| line.contains(['✔', '✘'])).map(|line| line.split_once(": ").unwrap().0);
    assert_eq!(active(inventory.mcp_servers()), servers.collect());
    assert_eq!(Vec::from_iter(setup.problems().iter().map(|it| it.message())), ["the file has no frontmatter"]);
}

#[test]
fn what_does_not_load_is_listed_with_its_reason() {
    let setup = Home::recorded("inventory").setup();
    let inventory = setup.inventory();
    let all =
        [inventory.plugins(), inventory.skills(), inventory.commands(), inventory.agents(), inventory.mcp_servers()];
    let inactive: Vec<_> = all.concat().into_iter().filter(|item| !item.is_active()).collect();
    let expected = [
        "sleepy@acme user disabled",
        "deploy project shadowed",
        "sleepy:nap plugin disabled",
        "release project shadowed",
        "ship project shadowed",
        "nameless user malformed",
        "reviewer user shadowed",
        "pending project unapproved",
        "refused project disabled",
        "stock user shadowed",
    ];
    assert_eq!(listed(&inactive), expected);
    assert!(!format!("{setup:?}").contains("made-up-token"));
}

#[test]
fn a_copied_config_folder_finds_the_state_file_beside_it() {
    let home = Home::recorded("inventory");
    let places = Places::new(home.path("~/elsewhere"), home.project()).with_managed_dir(home.managed());
    let setup = Setup::load(&places.with_config_dir(home.path("~/.claude")));
    assert!(listed(setup.inventory().mcp_servers()).contains(&"stock local".to_owned()));
}

#[test]
fn frontmatter_is_accepted_where_claude_code_accepts_it() {
    let accepted =
        ["a: b", "@x y", "`x` y", "*x y", "{a} b", "> a", "a: b # c", "d\ndescription: again", "d\ntools:\n\t- Read"];
    let refused = ["\"a\" b", "[a, b]", "12", "a: b\n  more", "a\n  user: b", "a\nmore", "Examples:", "", "- a"];
    for (descriptions, loads) in [(accepted, true), (refused, false)] {
        for description in descriptions {
            let home = Home::trusted();
            let text = format!("\u{feff}--- \nname: a\ndescription: {description}\n---\n");
            home.write("~/.claude/agents/x.md", &text);
            home.write(".claude/agents/x.md", text.replace("name: a", "name: b").replace('\n', "\r\n"));
            let setup = home.setup();
            let names = active(setup.inventory().agents());
            assert_eq!([names.contains("a"), names.contains("b")], [loads; 2], "{description}");
        }
    }
}

#[test]
fn hostile_frontmatter_is_refused_and_the_skill_still_loads() {
    let wide = format!("a: &a [{}]\nb:\n{}", "x,".repeat(9000), "- *a\n".repeat(8000));
    for yaml in [wide, format!("a:\n  b: {}", "[".repeat(60_000)), format!("a:\n{}b", "- ".repeat(20_000))] {
        let home = Home::trusted();
        home.write(".claude/skills/s/SKILL.md", format!("---\n{yaml}\n---\n"));
        let setup = home.setup();
        assert_eq!(listed(setup.inventory().skills()), ["s project"]);
        assert_eq!(setup.problems().len(), 1);
    }
}

fn marketplace(home: &Home) {
    let entry = json!({"name": "kit", "source": "./kit", "hooks": echo("entry")["hooks"]});
    home.write_json("market/.claude-plugin/marketplace.json", json!({"name": "acme", "plugins": [entry]}));
    home.write_json("market/kit/.claude-plugin/plugin.json", json!({"name": "tools"}));
    home.write("market/kit/skills/folder/SKILL.md", agent("front"));
    home.write("market/kit/commands/db/migrate.md", "Migrate.");
    home.write("market/kit/agents/team/file.md", agent("named"));
    home.write("market/kit/agents/bare.md", "No frontmatter.");
    home.write_json("market/kit/.mcp.json", json!({"flat": {"command": "serve"}}));
    let declared = json!({"acme": {"source": {"source": "directory", "path": "./market"}}});
    home.write_json(PROJECT, json!({"extraKnownMarketplaces": declared, "enabledPlugins": {"kit@acme": true}}));
}

#[test]
fn a_plugin_of_a_declared_marketplace_loads_under_its_manifests_name() {
    let home = Home::trusted();
    marketplace(&home);
    let setup = home.setup();
    let inventory = setup.inventory();
    let all =
        [inventory.plugins(), inventory.skills(), inventory.commands(), inventory.agents(), inventory.mcp_servers()]
            .concat();
    let parts = ["tools:folder", "tools:db:migrate", "tools:bare", "tools:team:named", "plugin:tools:flat"];
    assert_eq!(listed(&all)[0], "kit@acme project");
    assert_eq!(listed(&all)[1..], parts.map(|name| format!("{name} plugin")));
    assert_eq!(running(&setup), ["entry"]);

    home.write("~/.claude.json", "{}");
    assert_eq!(listed(home.setup().inventory().plugins()), ["kit@acme project unapproved"]);
}

#[test]
fn a_malformed_guard_stops_its_whole_plugin_from_loading() {
    let home = Home::trusted();
    marketplace(&home);
    home.write_json("market/kit/hooks/hooks.json", hook("PreToolUse", "Bash", json!({"type": "command"})));
    let setup = home.setup();
    assert_eq!(listed(setup.inventory().plugins()), ["kit@acme project malformed"]);
    assert!(running(&setup).is_empty() && active(setup.inventory().skills()).is_empty());
}

#[test]
fn a_stale_or_unenabled_plugin_does_not_affect_the_others() {
    let home = Home::trusted();
    home.write("~/cache/commands/go.md", "Go.");
    let record = |folder| json!([{"scope": "user", "installPath": home.path(folder)}]);
    let plugins = json!({"gone@m": record("~/gone"), "here@m": record("~/cache"), "idle@m": record("~/cache")});
    home.write_json("~/.claude/plugins/installed_plugins.json", json!({"version": 2, "plugins": plugins}));
    home.write_json(USER, json!({"enabledPlugins": {"gone@m": true, "here@m": true, "new@m": true}}));
    let setup = home.setup();
    let expected = ["gone@m user missing", "here@m user", "idle@m user disabled", "new@m user missing"];
    assert_eq!(listed(setup.inventory().plugins()), expected);
    assert_eq!(listed(setup.inventory().commands()), ["here:go plugin", "idle:go plugin disabled"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    use std::os::unix::fs::symlink;
    let home = Home::trusted();
    home.write(".claude/skills/real/SKILL.md", "Steps.");
    home.write(".claude/agents/a.md", agent("a"));
    symlink("real", home.path(".claude/skills/same")).unwrap();
    symlink("nowhere", home.path(".claude/skills/stale")).unwrap();
    symlink(".", home.path(".claude/agents/loop")).unwrap();
    let setup = home.setup();
    assert_eq!(
        listed(setup.inventory().skills()),
        ["real project", "same project shadowed", "stale project malformed"]
    );
    assert_eq!(listed(setup.inventory().agents()), ["a project"]);
}

#[cfg(unix)]
#[test]
fn a_file_is_recognised_behind_a_link_at_any_level() {
    use std::os::unix::fs::symlink;
    let home = Home::trusted();
    home.write("kept/first/SKILL.md", "Steps.");
    home.write("kept/by-file/notes.txt", "");
    home.write(".claude/commands/other.md", "Steps.");
    symlink("../kept", home.path(".claude/skills")).unwrap();
    symlink("../first/SKILL.md", home.path("kept/by-file/SKILL.md")).unwrap();
    symlink("../../kept/first/SKILL.md", home.path(".claude/commands/again.md")).unwrap();
    let key_folder = home.write("~/.ssh/SKILL.md", "Steps.").parent().unwrap().to_owned();
    symlink(key_folder, home.path("kept/keys")).unwrap();
    let setup = home.setup();
    assert_eq!(
        listed(setup.inventory().skills()),
        ["by-file project", "first project shadowed", "keys project malformed"]
    );
    assert_eq!(listed(setup.inventory().commands()), ["again project shadowed", "other project"]);
}

#[test]
fn servers_obey_approval_and_policy() {
    let home = Home::trusted();
    let remote = |host: &str| json!({"type": "http", "url": format!("https://{host}/mcp")});
    let servers =
        json!({"docs": remote("Docs.example"), "other": remote("other.example"), "typeless": {"url": "https://x"}});
    home.write_json(".mcp.json", json!({"mcpServers": servers}));
    home.write_json("~/.mcp.json", json!({"mcpServers": {"above": {"command": "a"}, "denied": {"command": "b"}}}));
    let allowed = json!([{"serverUrl": "https://docs.example/*"}, {"serverName": "other"}, {"serverName": "above"}, {"serverName": "denied"}]);
    home.write_json(LOCAL, json!({"enableAllProjectMcpServers": true, "allowedMcpServers": allowed, "deniedMcpServers": [{"serverCommand": ["b"]}]}));
    let expected = [
        "docs project",
        "other project disabled",
        "typeless project malformed",
        "above project",
        "denied project disabled",
    ];
    assert_eq!(listed(home.setup().inventory().mcp_servers()), expected);

    home.write_json("/etc/claude-code/managed-mcp.json", json!({"mcpServers": {"company": {"command": "c"}}}));
    assert_eq!(active(home.setup().inventory().mcp_servers()), ["company"].into());
}
