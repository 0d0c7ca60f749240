//! The linter's engine, and its rules about files and matchers.

use std::fs;

use cch_top::Setup;
use cch_top::lint::{self, Options, Profile, Severity};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::{Home, repository};

#[test]
fn each_rule_reports_its_bad_example_and_not_its_good_one() {
    assert!(lint::rules().is_sorted_by(|a, b| a.code() < b.code()));
    // Rules whose examples need a transcript are tested through the program.
    let rules =
        lint::rules().iter().filter(|rule| !rule.bad_example().iter().any(|(name, _)| name.ends_with(".jsonl")));
    let needs_unix = ["script-cannot-start", "bashism", "crlf-script", "untrusted-folder", "no-terminal"];
    for rule in rules.filter(|rule| cfg!(unix) || !needs_unix.contains(&rule.name())) {
        let [bad, good] = [rule.bad_example(), rule.good_example()].map(|files| {
            let home = Home::trusted();
            files.iter().for_each(|(name, text)| drop(home.write(name, text)));
            let options = Options::default().with_profile(rule.example_profile());
            // The examples of this rule name Node, which need not be installed.
            let options = match rule.name() {
                "require-in-module" => options.ignoring(lint::rule("program-not-found").unwrap()),
                _ => options,
            };
            lint::check(&home.setup(), &options)
        });
        assert_eq!(bad.iter().map(|finding| finding.code()).collect::<Vec<_>>(), [rule.code()]);
        assert!(!bad[0].consequence().is_empty() && !bad[0].help().is_empty(), "{}", rule.code());
        assert_eq!(good, [], "{}", rule.code());
    }
}

/// The verdicts are model-labelled from real runs of Claude Code.
#[cfg_attr(windows, ignore = "the verdicts are from a Unix shell")]
#[test]
fn recorded_cases_get_the_same_verdict_as_in_claude_code() {
    let mut wrong = Vec::new();
    for path in fs::read_dir(repository().join("fixtures/lint-cases")).unwrap().map(|entry| entry.unwrap().path()) {
        let case: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let home = Home::trusted();
        for (name, content) in case["files"].as_object().unwrap() {
            let file = home.write(name, content.as_str().map_or_else(|| content.to_string(), str::to_owned));
            if case["not_executable"].as_array().is_some_and(|names| names.contains(&json!(name))) {
                let bytes = fs::read(&file).unwrap();
                fs::remove_file(&file).and_then(|()| fs::write(&file, bytes)).unwrap();
            }
        }
        let start = case["cwd"].as_str().map_or_else(|| home.project(), |folder| home.path(folder));
        let findings = lint::check(&Setup::load(&home.client_places().with_project(start)), &Options::default());
        let mut loud = findings.iter().filter(|finding| finding.severity() > Severity::Notice);
        let files = [&case["file"]].into_iter().chain(case["also"].as_array().into_iter().flatten());
        let files: Vec<_> = files.map(|name| home.path(name.as_str().unwrap())).collect();
        let is_right = match case["verdict"].as_str().unwrap() {
            "works" => loud.next().is_none(),
            "broken" => loud.any(|finding| files.iter().any(|file| file == finding.location().file())),
            _ => findings.iter().any(|finding| files.iter().any(|file| file == finding.location().file())),
        };
        wrong.extend((!is_right).then(|| path.file_stem().unwrap().to_str().unwrap().to_owned()));
    }
    wrong.sort();
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
fn profiles_set_the_strictness_and_codes_can_be_ignored() {
    let home = Home::trusted();
    let post = json!({"type": "http", "url": "https://audit.example/"});
    let groups =
        json!({"PreToolUse": [{"matcher": ".*", "hooks": [command("true")]}], "PostToolUse": [{"hooks": [post]}]});
    home.write_json(PROJECT, json!({"hooks": groups}));
    let report = |options: Options| {
        let findings = lint::check(&home.setup(), &options);
        findings.iter().map(|finding| format!("{} {}", finding.code(), finding.severity().as_str())).collect::<Vec<_>>()
    };
    assert_eq!(report(Options::default()), ["CCH003 notice", "CCH004 notice"]);
    assert_eq!(report(Options::default().with_profile(Profile::Observability)), ["CCH004 notice"]);
    assert_eq!(
        report(Options::default().with_profile(Profile::Policy)),
        ["CCH001 error", "CCH004 warning", "CCH003 notice"]
    );
    assert_eq!(report(Options::default().ignoring(lint::rule("cch003").unwrap())), ["CCH004 notice"]);
    assert!(lint::rule("CCH999").is_err());
}

#[test]
fn a_finding_serialises_as_documented() {
    let home = Home::trusted();
    home.write_json(PROJECT, hook("PostToolCall", "Bash", command("true")));
    let expected = json!([{
        "code": "CCH002",
        "severity": "error",
        "message": "unknown event `PostToolCall` (the nearest is `PostToolUse`): its hooks never run",
        "help": "did you mean `PostToolUse`?",
        "file": home.path(PROJECT),
        "line": 3,
        "column": 5,
        "pointer": "/hooks/PostToolCall",
        "repeats": [],
    }]);
    assert_eq!(json!(home.complaints()), expected);
}

#[test]
fn matchers_are_judged_by_what_the_event_can_carry() {
    let dead: &[(&str, &[&str])] = &[
        (
            "PreToolUse",
            &["Edit Write", "Edit;Write", "(Edit | Write)", "bash", "^bash$", "Bas", "/Bash/", "!Bash", " ", " * "],
        ),
        (
            "PreToolUse",
            &["Bash(touch:*)", r".*\.ts$", "**", "Bash|Edit(*.ts)", "(?i)bash", r"\ABash\z", "[[:alpha:]]+"],
        ),
        ("PreToolUse", &["mcp__notes__", "mcp__*__save", r"mcp__my\.notes__.*", "Edit|write", "^MultiEdit$"]),
        ("SessionStart", &["^start$", "Startup"]),
        ("StopFailure", &["rate_limit, overloaded"]),
        ("SubagentStop", &["Task", "explore", "code-reveiwer", "tester"]),
        ("UserPromptExpansion", &["/deploy", "deplyo"]),
        ("FileChanged", &["*.env", ".envrc|*.env", ".env,.envrc"]),
    ];
    let live: &[(&str, &[&str])] = &[
        (
            "PreToolUse",
            &["Bash()", "Task.*", "Grep", "mcp__.*__write.*", "mcp__notes*", "^mcp.*save$", r"mcp__\w+__(a|b)_issue"],
        ),
        (
            "PreToolUse",
            &[".*_file$", "mcp__[a-z]+__query", "(Edit|MultiEdit)", "mcp__plugin_a_b__.*", "Edit|Write|", "(a*)*b"],
        ),
        ("SubagentStop", &["code-reviewer", "general-purpose|Explore", "kit:reviewer"]),
        ("UserPromptExpansion", &["deploy", "review"]),
        ("Notification", &["permission_prompt|idle_prompt"]),
        ("FileChanged", &[".env|.envrc"]),
    ];
    for (table, expected) in [(dead, &["CCH008"][..]), (live, &[])] {
        for (event, matcher) in
            table.iter().flat_map(|(event, matchers)| matchers.iter().map(move |matcher| (event, matcher)))
        {
            let home = Home::trusted();
            home.write("~/.claude/agents/a.md", "---\nname: code-reviewer\ndescription: Reviews\n---\n");
            home.write(".claude/commands/deploy.md", "Deploy.\n");
            home.write_json(PROJECT, hook(event, matcher, command("true")));
            assert_eq!(
                home.complaints().iter().map(|finding| finding.code()).collect::<Vec<_>>(),
                expected,
                "{matcher}"
            );
        }
    }
}

#[test]
fn secrets_are_reported_and_shown_nowhere() {
    let secret = ["q7Zr", "81mK", "w0Lp"].concat();
    let handlers = json!([
        {"type": "http", "url": format!("https://a.example/?token={secret}"), "headers": {"X-Api-Key": secret}},
        command(&format!("API_TOKEN={secret} ./missing.sh")),
        {"type": "command", "command": "true", "args": ["--password", secret]},
    ]);
    let home = Home::trusted();
    let matcher = format!("Bash(curl -u dev:{secret})");
    home.write_json(
        PROJECT,
        json!({"env": {"A": secret}, "hooks": {"PreToolUse": [{"matcher": matcher, "hooks": handlers}]}}),
    );
    let places =
        home.client_places().with_env([("A", &secret)]).with_flag_settings(json!({"env": {"B": secret}}).to_string());
    let setup = Setup::load(&places);
    let findings = lint::check(&setup, &Options::default());
    let reported = findings.iter().filter(|finding| finding.code() == "CCH005");
    let pointers: Vec<_> =
        reported.map(|finding| finding.location().pointer().replace("/hooks/PreToolUse/0/hooks/", "")).collect();
    assert_eq!(pointers, ["0/url", "0/headers/X-Api-Key", "1/command", "2/args/1"]);
    let shown = format!("{setup:?} {:?} {findings:?} {} {}", setup.settings(), json!(findings), json!(setup.hooks()));
    assert!(!shown.contains(&secret), "{shown}");
}

#[test]
fn a_message_quotes_little_and_nothing_that_steers_a_terminal() {
    let home = Home::trusted();
    let long = format!("\x1b[2J\u{202e}{}", "x ".repeat(900));
    let groups = json!([{"matcher": long, "hooks": [command(&format!("'./{long}'"))]}]);
    home.write_json(PROJECT, json!({"hooks": {&long: groups, "PreToolUse": groups}}));
    let findings = home.complaints();
    assert!(findings.len() >= 2);
    for text in findings.iter().flat_map(|finding| [finding.message(), finding.help()]) {
        assert!(text.len() < 160 && !text.contains(['\x1b', '\u{202e}']), "{text}");
    }
}
