//! The settings that do not merge as the rest do.

use cch_top::settings::{Settings, SettingsText};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

fn settings(user: Value, local: Value, managed: Value) -> Settings {
    Settings::from_texts([
        SettingsText::user("user.json", user.to_string()),
        SettingsText::local("local.json", local.to_string()),
        SettingsText::managed("managed.json", managed.to_string()),
    ])
}

/// The values are the user's, the local one and the managed one. Null leaves one out.
fn merged(key: &str, values: [Value; 3]) -> Value {
    let [user, local, managed] = values.map(|value| if value.is_null() { json!({}) } else { json!({key: value}) });
    settings(user, local, managed).get(key).unwrap()
}

fn active(settings: &Settings) -> Vec<&str> {
    settings.hooks().iter().filter(|hook| hook.is_active()).map(|hook| hook.source().as_str()).collect()
}

fn http(url: &str) -> Value {
    hook("Stop", "", json!({"type": "http", "url": url}))
}

#[test]
fn a_managed_list_of_models_stands_alone() {
    assert_eq!(merged("availableModels", [json!(["a"]), json!(["b"]), Value::Null]), json!(["a", "b"]));
    assert_eq!(merged("availableModels", [json!(["a"]), json!(["b"]), json!(["c"])]), json!(["c"]));
}

#[test]
fn any_source_can_disable_connectors() {
    assert_eq!(merged("disableClaudeAiConnectors", [json!(true), json!(false), json!(false)]), true);
    assert_eq!(merged("disableClaudeAiConnectors", [json!(false), json!(false), Value::Null]), false);
}

#[test]
fn a_marketplace_is_replaced_whole_where_other_objects_merge() {
    let source = json!({"source": "github", "repo": "acme/tools"});
    let lower = json!({"a": {"source": source, "autoUpdate": true}, "b": {"source": source}});
    let values = [lower.clone(), json!({"a": {"source": source}}), Value::Null];
    assert_eq!(
        merged("extraKnownMarketplaces", values.clone()),
        json!({"a": {"source": source}, "b": {"source": source}})
    );
    assert_eq!(merged("other", values), lower);
}

#[test]
fn an_invalid_managed_setting_is_dropped_and_the_rest_still_applies() {
    let settings = settings(json!({"model": "a"}), json!({}), with(echo("managed"), "model", 1));
    assert_eq!((settings.get("model"), active(&settings)), (Some(json!("a")), vec!["managed"]));
}

#[test]
fn a_file_that_cannot_be_parsed_reports_the_consequence() {
    let broken = format!("// note\n{}", echo("a"));
    let settings = Settings::from_texts([SettingsText::managed("managed.json", broken)]);
    assert!(settings.hooks()[0].reason().unwrap().starts_with("Claude Code refuses to start"));
}

#[test]
fn a_url_has_to_fit_an_allowed_pattern() {
    for (pattern, url, is_allowed) in [
        ("https://example.com/a", "https://example.com/a", true),
        ("https://example.com/a", "https://example.com/ab", false),
        ("https://example.com/*", "https://EXAMPLE.com./a", true),
        ("https://example.com:81/*", "https://example.com.:81/a", true),
        ("https://example.com/*", "https://example.org/a", false),
        ("https://example.com/*/b/*/d", "https://example.com/a/b/c/d", true),
        ("https://example.com/*/b/*/d", "https://example.com/a/b/d", false),
    ] {
        let settings = settings(http(url), json!({"allowedHttpHookUrls": [pattern]}), json!({}));
        assert_eq!(settings.hooks()[0].is_active(), is_allowed, "{pattern} {url}");
    }
}

#[test]
fn lists_of_urls_unite_and_only_a_managed_one_binds_managed_hooks() {
    let (key, hook) = ("allowedHttpHookUrls", http("https://example.com/"));
    let none_allowed = with(hook.clone(), key, json!([]));
    assert_eq!(active(&settings(none_allowed.clone(), echo("local"), hook.clone())), ["local", "managed"]);
    assert_eq!(active(&settings(hook.clone(), echo("local"), none_allowed.clone())), ["local"]);
    assert_eq!(active(&settings(hook, json!({key: ["*"]}), none_allowed)), ["user", "managed"]);
}

#[test]
fn the_highest_managed_lock_decides() {
    let locked = |locks: &[Value]| {
        let lock =
            |lock| SettingsText::managed("managed.json", json!({"strictPluginOnlyCustomization": lock}).to_string());
        let user = SettingsText::user("user.json", echo("user").to_string());
        !Settings::from_texts(locks.iter().map(lock).chain([user])).hooks()[0].is_active()
    };
    assert!(locked(&[json!(true)]) && locked(&[json!(false), json!(true)]) && locked(&[json!(true), json!(["mcp"])]));
    assert!(!locked(&[json!(true), json!(false)]) && !locked(&[json!(["mcp"])]));
}

#[test]
fn a_managed_copy_of_a_handler_does_not_replace_the_users() {
    assert_eq!(active(&settings(echo("a"), echo("a"), echo("a"))), ["local", "managed"]);
}

#[test]
fn a_copy_behind_a_pattern_replaces_only_the_same_pattern() {
    let guard = |matcher| hook("PreToolUse", matcher, command("guard"));
    assert_eq!(active(&settings(guard("^Bash"), guard("^Bash"), json!({}))), ["local"]);
    assert_eq!(active(&settings(guard("Bash"), guard("^Edit"), json!({}))), ["user", "local"]);
}

#[test]
fn a_managed_source_without_a_valid_setting_is_passed_over() {
    let home = Home::trusted();
    home.write_json(MANAGED, echo("file"));
    home.write_json("~/.claude/remote-settings.json", json!({"$schema": "a", "model": 1}));
    assert_eq!(running(&home.setup()), ["file"]);
    plist::to_file_binary(home.managed().join("com.anthropic.claudecode.plist"), &json!(["a"])).unwrap();
    assert!(home.setup().problems().iter().any(|problem| problem.message().contains("not a property list")));
}

#[test]
fn a_folder_is_trusted_only_once_that_was_accepted() {
    assert_eq!([Home::new(), Home::trusted()].map(|home| home.setup().settings().is_trusted()), [false, true]);
}

#[test]
fn a_project_cannot_approve_its_own_servers_before_it_is_trusted() {
    let is_approved = |home: Home, file| {
        home.write_json(".mcp.json", json!({"mcpServers": {"notes": {"command": "notes"}}}));
        home.write_json(file, json!({"enableAllProjectMcpServers": true}));
        home.setup().inventory().mcp_servers()[0].is_active()
    };
    assert!(!is_approved(Home::new(), PROJECT));
    assert!(is_approved(Home::new(), USER) && is_approved(Home::trusted(), PROJECT));
}

#[test]
fn debug_output_names_the_files_and_not_their_text() {
    let text = SettingsText::user("user.json", r#"{"model": ["unshown"]}"#);
    for shown in [format!("{text:?}"), format!("{:?}", Settings::from_texts([text]))] {
        assert!(shown.contains("user.json") && !shown.contains("unshown"), "{shown}");
    }
}
