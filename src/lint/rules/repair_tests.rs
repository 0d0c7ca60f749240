//! The edits that rules about a hook's structure offer.

use serde_json::{Value, json};

use crate::lint::fix::{Change, Safety};
use crate::lint::{self, Finding, Options};
use crate::settings::document::apply_edits;
use crate::settings::{Settings, SettingsText};
use crate::{Places, Setup};

fn findings(text: &str) -> Vec<Finding> {
    let settings = Settings::from_texts([SettingsText::project("settings.json", text)]);
    let setup = Setup::from_settings(&Places::new("/home/dev", "/home/dev/shop"), settings);
    lint::check(&setup, &Options::default())
}

/// The group after the first fix that is offered for it.
fn repaired(group: Value) -> Option<(Safety, Value)> {
    let text = format!("{:#}", json!({"hooks": {"PostToolUse": [group]}}));
    let fix = findings(&text).into_iter().find_map(|finding| finding.fix)?;
    let Change::Edits(edits) = fix.change else { return None };
    let mut settings: Value = serde_json::from_str(&apply_edits(&text, &edits)).unwrap();
    Some((fix.safety, settings["hooks"]["PostToolUse"][0].take()))
}

fn group(matcher: impl Into<Value>, key: &str, value: impl Into<Value>) -> Value {
    let mut handler = json!({"type": "command", "command": "true"});
    handler[key] = value.into();
    json!({"matcher": matcher.into(), "hooks": [handler]})
}

fn plain(matcher: impl Into<Value>) -> Value {
    group(matcher, "type", "command")
}

#[test]
fn what_has_one_reading_is_fixed_safely() {
    let post = json!({"type": "http", "url": "https://a.example/", "headers": {"X-Team": "$TEAM"}});
    let mut allowed = post.clone();
    allowed["allowedEnvVars"] = json!(["TEAM"]);
    let holding = |handler: Value| json!({"matcher": "Bash", "hooks": [handler]});
    for (before, after) in [
        (group("Bash", "timeout", "30"), group("Bash", "timeout", 30)),
        (group("Bash", "timeout", 30000), group("Bash", "timeout", 30)),
        (group("Bash", "type", "Command"), plain("Bash")),
        (holding(json!({"command": "true"})), plain("Bash")),
        (holding(post), holding(allowed)),
    ] {
        assert_eq!(repaired(before), Some((Safety::Safe, after)));
    }
    assert_eq!(repaired(holding(json!({"prompt": "Is it done?"}))), None);
}

#[test]
fn what_changes_the_calls_that_a_hook_sees_is_unsafe() {
    let mut if_on_group = plain("Bash");
    if_on_group["if"] = json!("Bash(git *)");
    for (before, after) in [
        (plain("bash"), plain("Bash")),
        (plain("Edit Write"), plain("Edit|Write")),
        (plain(["Edit", "Write"]), plain("Edit|Write")),
        (plain("mcp__notes"), plain("mcp__notes__.*")),
        (plain("(?!Bash).*"), plain("^(?!Bash).*")),
        (plain("Bash(git *)"), group("Bash", "if", "Bash(git *)")),
        (group("Bash", "if", "bash (git *)"), group("Bash", "if", "Bash(git *)")),
        (if_on_group, group("Bash", "if", "Bash(git *)")),
    ] {
        assert_eq!(repaired(before), Some((Safety::Unsafe, after)));
    }
    assert_eq!(repaired(plain("Bash(a *)|Bash(b *)")), None);
}

#[cfg(unix)]
#[test]
fn a_status_is_changed_only_where_it_is_written_out() {
    let has_fix = |status: &str| {
        let line = format!("B=1; if read x; then echo Blocked >&2; exit {status}; fi; echo 2>&1");
        let text = json!({"hooks": {"PreToolUse": [group("Bash", "command", line)]}}).to_string();
        findings(&text).iter().find(|it| it.code() == "CCH027").unwrap().fix.is_some()
    };
    assert!(has_fix("1"));
    assert!(!has_fix("$B"));
}
