//! The severity of a missing agent, server or program, and hooks that Claude Code never reaches.

use serde_json::json;

use crate::configured::*;
use crate::support::Home;

const PLUGIN: &str = "~/.claude/skills/kit";

#[test]
fn what_other_projects_may_have_is_a_notice_in_user_settings() {
    let call = json!({"type": "mcp_tool", "server": "policy", "tool": "check"});
    for (settings, code) in
        [(hook("PreToolUse", "Bash", call), "CCH018"), (hook("SubagentStop", "tester", command("true")), "CCH008")]
    {
        for (file, severity) in [(PROJECT, "warning"), (USER, "notice")] {
            let home = Home::trusted();
            home.write_json(file, settings.clone());
            assert_eq!(report(&home.client_places()), [format!("{code} {severity}")]);
        }
    }
}

#[test]
fn a_handler_that_is_skipped_needs_no_server() {
    let call = json!({"type": "mcp_tool", "server": "policy", "tool": "check"});
    for (event, matcher, expected) in [("SessionStart", "startup", "CCH049 error"), ("SessionEnd", "", "CCH017 error")]
    {
        let home = Home::trusted();
        home.write_json(PROJECT, hook(event, matcher, call.clone()));
        assert_eq!(report(&home.client_places()), [expected]);
    }
}

#[test]
fn a_server_that_awaits_approval_or_is_a_connector_is_known() {
    for server in ["policy", "claude.ai Linear"] {
        let home = Home::trusted();
        home.write_json(".mcp.json", json!({"mcpServers": {"policy": {"command": "true"}}}));
        home.write_json(PROJECT, hook("Stop", "", json!({"type": "mcp_tool", "server": server, "tool": "check"})));
        assert_eq!(report(&home.client_places()), [""; 0], "{server}");
    }
}

#[test]
fn a_program_for_another_system_need_not_be_here() {
    let home = Home::trusted();
    home.write_json(PROJECT, hook("Stop", "", command("case $(uname) in Darwin) shop-say done ;; esac")));
    assert_eq!(report(&home.client_places()), [""; 0]);
}

#[test]
fn hooks_under_another_setting_are_reported_unless_disabled_on_purpose() {
    for (key, expected) in [("permissions", &["CCH007 error"][..]), ("_disabled", &[]), ("oldHooks", &[])] {
        let home = Home::trusted();
        home.write_json(PROJECT, json!({key: echo("lost")}));
        assert_eq!(report(&home.client_places()), expected, "{key}");
    }
    let home = Home::trusted();
    home.write_json(PROJECT, json!({"hooks": {"PreToolUse": null}}));
    assert_eq!(report(&home.client_places()), ["CCH007 notice"]);
}

#[test]
fn a_folder_among_the_skills_needs_a_manifest_and_no_lock_to_be_a_plugin() {
    let home = Home::trusted();
    home.write_json(&format!("{PLUGIN}/hooks/hooks.json"), echo("kit"));
    assert!(home.complaints().iter().any(|finding| finding.code() == "CCH040"));
    home.write_json(&format!("{PLUGIN}/.claude-plugin/plugin.json"), json!({"name": "kit"}));
    assert_eq!(report(&home.client_places()), [""; 0]);
    home.write_json(PROJECT, echo("kit"));
    assert_eq!(report(&home.client_places()), ["CCH051 notice"]);
    home.write_json(PROJECT, json!({}));
    home.write_json(MANAGED, json!({"strictPluginOnlyCustomization": ["hooks"]}));
    assert!(home.complaints().iter().any(|finding| finding.code() == "CCH013"));
}
