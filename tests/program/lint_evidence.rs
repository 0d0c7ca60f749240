//! The rules that read transcripts.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::Home;
use crate::support::lines::{TRANSCRIPT, ago, call, jsonl, record, result};

const DAY: i64 = 24 * 60 * 60;
const COMMAND: &str = "~/check.sh";

fn loud(home: &Home) -> Vec<String> {
    home.lint(&["--ignore", "CCH014"]).into_iter().filter(|finding| !finding.contains("notice")).collect()
}

/// A rule's example, with runs that have just happened.
fn home_of_example(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    for (name, text) in files {
        home.write(name, text.replace(r#""uuid""#, &format!(r#""timestamp":"{}","uuid""#, jiff::Timestamp::now())));
    }
    home
}

#[test]
fn their_examples_hold() {
    let reads_transcripts =
        |rule: &&cch_top::lint::Rule| rule.bad_example().iter().any(|(name, _)| name.ends_with(".jsonl"));
    let rules: Vec<_> = cch_top::lint::rules().iter().filter(reads_transcripts).collect();
    assert_eq!(rules.len(), 4);
    for rule in rules {
        let [bad, good] = [rule.bad_example(), rule.good_example()].map(|files| loud(&home_of_example(files)));
        assert_eq!((bad, good), (vec![format!("{} warning settings.json", rule.code())], vec![]));
    }
}

#[test]
fn a_timeout_that_the_command_explains_is_reported_once() {
    let home = Home::new();
    for (name, text) in cch_top::lint::rule("times-out").unwrap().bad_example() {
        let text = text.replace("du -s ~", "sleep 2");
        home.write(name, text.replace(r#""uuid""#, &format!(r#""timestamp":"{}","uuid""#, jiff::Timestamp::now())));
    }
    assert_eq!(home.json(&["hooks", "--json"])["hooks"][0]["runs"]["timed_out"], 1);
    assert_eq!(loud(&home), ["CCH050 warning settings.json"]);
}

#[test]
fn a_slow_stop_hook_is_not_told_to_add_a_matcher() {
    let home = home_of_example(cch_top::lint::rule("slow-hook").unwrap().bad_example());
    let report = home.json(&["lint", "--format", "json"]);
    let slow = report["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == "CCH063").unwrap();
    assert_eq!(slow["help"], "make it quicker, or set `async` if it decides nothing");
}

/// A user's hook with a script that is a month old, and its runs in another project, as ages and exit statuses.
fn home_with(runs: &[(i64, i32)]) -> Home {
    let home = Home::new();
    configure(&home, COMMAND);
    let script = std::fs::File::open(home.write(COMMAND, "#!/bin/sh\nmake check\n")).unwrap();
    script.set_modified(SystemTime::now() - Duration::from_secs(30 * DAY as u64)).unwrap();
    let lines = runs.iter().enumerate().map(|(index, &(age, status))| {
        let kind = if status == 0 { "hook_success" } else { "hook_non_blocking_error" };
        let run = json!({"type": kind, "hookName": "Stop", "hookEvent": "Stop", "toolUseID": index.to_string(), "command": COMMAND, "exitCode": status, "stderr": "No rule"});
        ago(age, record("attachment", json!({"uuid": index.to_string(), "attachment": run})))
    });
    home.write(TRANSCRIPT, jsonl(lines));
    home
}

fn configure(home: &Home, command: &str) {
    let hooks = json!({"Stop": [{"hooks": [{"type": "command", "command": command}]}]});
    home.write("~/.claude/settings.json", json!({"hooks": hooks}).to_string());
}

#[test]
fn failures_count_until_the_hook_changes_recovers_or_they_are_old() {
    let (failing, reported) = ([(200, 1), (100, 1)], ["CCH060 warning settings.json"]);
    let home = home_with(&failing);
    assert_eq!(loud(&home), reported);
    configure(&home, COMMAND);
    assert_eq!(loud(&home), reported);
    home.append(COMMAND, "true\n");
    assert_eq!(loud(&home), [""; 0]);
    assert_eq!(home.json(&["hooks", "--json"])["hooks"][0]["runs"]["failed"], 2);

    let home = home_with(&failing);
    configure(&home, "~/check.sh --quick");
    assert_eq!(loud(&home), [""; 0]);
    for runs in [&[(100, 1)][..], &[(16 * DAY, 1), (15 * DAY, 1)], &[(200, 1), (100, 1), (50, 0), (40, 0)]] {
        assert_eq!(loud(&home_with(runs)), [""; 0], "{runs:?}");
    }
}

#[test]
fn a_hook_that_was_due_again_and_left_no_error_has_recovered() {
    let home = Home::new();
    let hooks =
        json!({"PostToolUse": [{"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "cat gone"}]}]});
    home.write("~/.claude/settings.json", json!({"hooks": hooks}).to_string());
    let use_of = |tool: &str, age: i64| {
        let id = age.to_string();
        jsonl([ago(age, call(&id, tool, json!({"file_path": "a"}))), ago(age - 2, result(&id, "Done"))])
    };
    for age in [400, 300] {
        let run = json!({"type": "hook_non_blocking_error", "hookName": "PostToolUse:Edit", "hookEvent": "PostToolUse",
            "toolUseID": format!("toolu_{age}"), "command": "cat gone", "exitCode": 1});
        let failure = record("attachment", json!({"uuid": format!("failure-{age}"), "attachment": run}));
        home.append(TRANSCRIPT, use_of("Edit", age) + &jsonl([ago(age - 1, failure)]));
    }
    home.append(TRANSCRIPT, use_of("Read", 200));
    let help = home.json(&["lint", "--ignore", "CCH014", "--format", "json"])["findings"][0]["help"].clone();
    assert_eq!(help, "try it on the input from `cch-top hooks payload PostToolUse --tool Edit`");
    home.append(TRANSCRIPT, use_of("Write", 100));
    assert_eq!(loud(&home), [""; 0]);
}
