//! `lint --fix` writes no fix after which less loads, or a new error appears.

use std::collections::BTreeSet;
use std::fs;

use cch_top::lint::{self, Options, Severity};
use cch_top::{Places, Setup};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use similar::TextDiff;

use crate::support::Home;

const SETTINGS: &str = ".claude/settings.json";
const USER: &str = "~/.claude/settings.json";

fn command(text: &str) -> Value {
    json!({"type": "command", "command": text})
}

fn groups(handler: Value) -> Value {
    json!([{"matcher": "Bash", "hooks": [handler]}])
}

/// The text of the project's settings after `lint --fix` with these flags, and what it said on stderr.
fn fixed(home: &Home, text: &str, flags: &[&str]) -> (String, String) {
    let file = home.write(SETTINGS, text);
    let outcome = home.run(&[&["lint", "--fix"], flags].concat());
    assert!(outcome.code < 2, "{}", outcome.stderr);
    (fs::read_to_string(file).unwrap(), outcome.stderr)
}

#[test]
fn a_rename_that_would_get_the_file_skipped_is_withheld_and_the_rest_is_fixed() {
    let hooks = json!({"preToolUse": [{"command": "echo hi"}], "postToolUse": groups(command("true"))});
    let text = json!({"permissions": {"deny": ["Bash(touch *)"]}, "hooks": hooks}).to_string();
    for flags in [&[][..], &["--unsafe-fixes"], &["--ignore", "CCH007"]] {
        let home = Home::new();
        let (after, said) = fixed(&home, &text, flags);
        assert_eq!(after, text.replace("postToolUse", "PostToolUse"));
        for part in ["withheld the fix for CCH002 at ", "settings.json:1: Claude Code would skip all of", "CCH007"] {
            assert!(said.contains(part), "{said}");
        }
        assert!(!home.run(&["lint"]).stdout.contains("` fixes "));
    }
}

#[test]
fn a_fix_is_applied_when_the_errors_that_it_uncovers_have_fixes_too() {
    let settings = |event: &str, matcher: &str, timeout: Value| {
        let handler = json!({"type": "command", "command": "true", "timeout": timeout});
        json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}).to_string()
    };
    let (home, right) = (Home::new(), settings("PreToolUse", "Bash", json!(30)));
    assert_eq!(fixed(&home, &settings("preToolUse", "Bash", json!("30")), &[]).0, right);

    let with_dead_matcher = settings("preToolUse", "bash", json!("30"));
    let (after, said) = fixed(&home, &with_dead_matcher, &[]);
    assert!(after == with_dead_matcher && said.contains("lint would report CCH008"), "{said}");
    assert!(home.run(&["lint"]).stdout.ends_with("notices.\n`--fix --unsafe-fixes` fixes 1.\n"));
    assert_eq!(fixed(&home, &with_dead_matcher, &["--unsafe-fixes"]).0, right);
}

#[test]
fn a_fix_that_would_switch_off_or_disarm_a_hook_of_another_file_is_withheld() {
    let home = Home::new();
    home.write(USER, json!({"hooks": {"PreToolUse": groups(command("true"))}}).to_string());
    let weaker_copy = json!({"type": "command", "command": "true", "async": true});
    for (text, reason) in [
        (r#"{"disableAllHooks": true,}"#.to_owned(), "would no longer run (`disableAllHooks` is set"),
        (json!({"hooks": {"preToolUse": groups(weaker_copy)}}).to_string(), "CCH043"),
    ] {
        let (after, said) = fixed(&home, &text, &[]);
        assert!(after == text && said.contains(reason), "{said}");
    }
}

#[test]
fn a_fix_that_trades_one_error_for_another_is_withheld() {
    let text = r#"{"cleanupPeriodDays": "0"}"#;
    let (after, said) = fixed(&Home::new(), text, &["--unsafe-fixes"]);
    assert!(after == text && said.contains("lint would report CCH006"), "{said}");
}

#[test]
fn no_key_is_written_twice_even_with_equal_values() {
    let home = Home::new();
    for second in ["true", "echo log"] {
        let hooks = json!({"preToolUse": groups(command("true")), "pre_tool_use": groups(command(second))});
        let text = json!({"hooks": hooks}).to_string();
        let (after, said) = fixed(&home, &text, &[]);
        assert_eq!(after, text.replace("preToolUse", "PreToolUse"));
        assert!(said.contains("the key `PreToolUse` would be there twice"), "{said}");
    }
    let group = json!({"Matcher": "Bash", "matchers": "Bash", "hooks": [command("true")]});
    let text = json!({"hooks": {"PreToolUse": [group]}}).to_string();
    assert_eq!(fixed(&home, &text, &["--unsafe-fixes"]).0, text.replace("Matcher", "matcher"));
}

#[test]
fn an_event_that_only_looks_like_another_gets_no_guess() {
    for name in ["PostCommand", "PRClosed"] {
        let (home, text) = (Home::new(), json!({"hooks": {name: [{"hooks": [command("true")]}]}}).to_string());
        assert_eq!(fixed(&home, &text, &["--unsafe-fixes"]), (text, String::new()));
        let finding = &home.json(&["lint", "--format", "json"])["findings"][0];
        assert_eq!(finding["message"], format!("unknown event `{name}`: its hooks never run"));
        assert_eq!(finding["help"], "use one of the events that `cch-top spec show` lists");
    }
}

#[cfg(unix)]
#[test]
fn a_script_of_a_renamed_event_gets_its_execute_bit_only_if_it_then_starts() {
    use std::os::unix::fs::PermissionsExt;

    let text = json!({"hooks": {"preToolUse": groups(command("\"$CLAUDE_PROJECT_DIR\"/guard.sh"))}}).to_string();
    for (source, is_fixed) in [("#!/bin/sh\ntrue\n", true), ("#!/bin/sh\r\ntrue\n", false), ("#!/no/sh\n", false)] {
        let home = Home::new();
        let script = home.write("guard.sh", source);
        fs::set_permissions(&script, fs::Permissions::from_mode(0o644)).unwrap();
        let is_renamed = fixed(&home, &text, &[]).0 != text;
        let is_executable = script.metadata().unwrap().permissions().mode() & 0o100 != 0;
        assert_eq!((is_renamed, is_executable), (is_fixed, is_fixed), "{source}");
    }
}

fn any_handler() -> impl Strategy<Value = Value> {
    let sound = (0..1000).prop_map(|number| command(&format!("echo {number}")));
    let changes = vec![
        json!({}),
        json!({}),
        json!({"timeout": "30"}),
        json!({"timeout": 30000}),
        json!({"timeout": "30", "shell": "zsh"}),
        json!({"type": "Command", "async": "true"}),
        json!({"type": "script"}),
        json!({"if": "bash(git *)"}),
        json!({"command": "\"$CLAUDE_PROJECT_DIR\"/missing.sh"}),
    ];
    let changed = (sound, select(changes)).prop_map(|(handler, changes)| crate::support::lines::with(handler, changes));
    prop_oneof![8 => changed, 1 => Just(json!({"command": "echo untyped"})), 1 => Just(json!("echo text"))]
}

fn any_group() -> impl Strategy<Value = Value> {
    let keys = vec![
        json!({"matcher": "Bash"}),
        json!({"matcher": "Bash"}),
        json!({"matcher": "bash"}),
        json!({"matcher": "Bash(git *)"}),
        json!({"matcher": "*.rs"}),
        json!({"matcher": ["Edit", "Write"]}),
        json!({"Matcher": "Bash", "matchers": "Edit"}),
        json!({"tool": "*.rs"}),
        json!({"if": "Bash(git *)"}),
    ];
    let group = (select(keys), prop::collection::vec(any_handler(), 1..3)).prop_map(|(mut group, handlers)| {
        group["hooks"] = handlers.into();
        group
    });
    prop_oneof![6 => group, 1 => any_handler()]
}

/// Faulty settings. All have the event `sessionEnd`, whose fix is harmless.
fn any_settings() -> impl Strategy<Value = Value> {
    let names = vec!["PreToolUse", "preToolUse", "pre_tool_use", "PreTolUse", "postToolUse", "PostToolUse", "stop"];
    let events = (subsequence(names, 1..4), prop::collection::vec(prop::collection::vec(any_group(), 1..3), 3));
    let others = vec![
        json!({}),
        json!({}),
        json!({"model": "opus"}),
        json!({"cleanupPeriodDays": "30"}),
        json!({"cleanupPeriodDays": "0"}),
        json!({"disableAllHooks": "true"}),
        json!({"disableAllHooks": true}),
    ];
    (events, select(others)).prop_map(|((names, groups), mut settings)| {
        settings["permissions"] = json!({"deny": ["Bash(touch *)"]});
        settings["hooks"] = Value::from_iter(names.into_iter().zip(groups));
        settings["hooks"]["sessionEnd"] = json!([{"hooks": [command("true")]}]);
        settings
    })
}

/// What loads and what is wrong, as the library sees it.
struct State {
    settings: Vec<Option<Value>>,
    commands: BTreeSet<String>,
    errors: BTreeSet<String>,
}

impl State {
    fn of(home: &Home, settings: &Value) -> Self {
        let setup = Setup::load(&Places::new(home.home(), home.project()).with_managed_dir(home.managed()));
        let mut errors = BTreeSet::new();
        for finding in lint::check(&setup, &Options::default()).iter().filter(|it| it.severity() == Severity::Error) {
            for location in finding.repeats().chain([finding.location()]) {
                // A fix may rename an event, which keeps its position.
                let mut keys: Vec<_> = location.pointer().split('/').map(str::to_owned).collect();
                if let Some(event) = keys.get_mut(2) {
                    *event =
                        format!("{:?}", settings["hooks"].as_object().unwrap().keys().position(|key| key == event));
                }
                errors.insert(format!("{} {}", finding.code(), keys.join("/")));
            }
        }
        Self {
            settings: ["permissions", "model", "disableAllHooks"].map(|key| setup.settings().get(key)).into(),
            commands: setup.hooks().iter().filter(|it| it.is_active()).map(|it| it.handler().label()).collect(),
            errors,
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_fix_does_harm(
        settings in any_settings(),
        ending in select(vec!["\n}\n", "\n}\n", ",\n}\n", "\n  // A note\n}\n"]),
        flags in select(vec![&[][..], &["--unsafe-fixes"]]),
    ) {
        let home = Home::new();
        home.write(USER, json!({"hooks": {"Stop": [{"hooks": [command("echo user")]}]}}).to_string());
        let text = format!("{settings:#}").strip_suffix("\n}").unwrap().to_owned() + ending;
        home.write(SETTINGS, &text);
        let before = State::of(&home, &settings);
        let preview = home.run(&[&["lint", "--diff"], flags].concat()).stdout;
        let (written, _) = fixed(&home, &text, flags);
        let strict = written.replace(",\n}", "\n}").replace("// A note", "");
        let written_settings: Value = serde_json::from_str(&strict).unwrap();
        let after = State::of(&home, &written_settings);

        for (before, after) in before.settings.iter().zip(&after.settings) {
            prop_assert!(before.is_none() || before == after, "{written}");
        }
        prop_assert!(after.commands.is_superset(&before.commands), "{written}");
        prop_assert!(after.errors.is_subset(&before.errors), "{:?} in {written}", after.errors);
        // Parsing keeps one of two equal keys.
        prop_assert_eq!(strict.matches("\":").count(), written_settings.to_string().matches("\":").count());
        prop_assert!(written_settings["hooks"]["SessionEnd"].is_array(), "{written}");

        let hunks = preview.splitn(3, '\n').nth(2).unwrap_or_default();
        prop_assert_eq!(hunks, TextDiff::from_lines(&text, &written).unified_diff().to_string());
        prop_assert_eq!(&fixed(&home, &written, flags).0, &written);
    }
}
