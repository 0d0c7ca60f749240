//! Small inputs that would take a parser for ever, or all memory.

use serde_json::{Value, json};

use crate::support::Home;

/// Runs under a cap of 256 MB. The limit on processor time only keeps a failing test from hanging.
fn capped(home: &Home, arguments: &[&str]) -> (String, String) {
    let output = home.in_shell(r#"ulimit -v 262144; ulimit -t 60; exec "$@""#, arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(matches!(output.status.code(), Some(0..=2)), "{}: {stderr}", output.status);
    (stdout, stderr)
}

fn causes(home: &Home) -> Vec<String> {
    let report: Value = serde_json::from_str(&capped(home, &["lint", "--format", "json"]).0).unwrap();
    let cause = |found: &Value| found["message"].as_str().unwrap().split(": ").next().unwrap().to_owned();
    report["findings"].as_array().unwrap().iter().map(cause).collect()
}

fn frontmatter_causes(yaml: &str) -> Vec<String> {
    let home = Home::new();
    home.write(".claude/skills/s/SKILL.md", format!("---\nname: s\n{yaml}\n---\n"));
    causes(&home)
}

/// Lists that each hold the one before nine times.
fn multiplying(levels: usize) -> Vec<String> {
    let list = |level: usize| format!("&a{level} [{}]", format!("*a{}, ", level - 1).repeat(9));
    ["&a0 x".to_owned()].into_iter().chain((1..=levels).map(list)).collect()
}

#[test]
fn frontmatter_that_expands_is_refused_with_the_cause() {
    let under_keys = |levels| multiplying(levels).iter().map(|list| format!("key: {list}\n")).collect::<String>();
    let on_one_line = |line| format!("key: [{}]\n", multiplying(5).join(", ").replace('a', &format!("a{line}_")));
    for yaml in [
        under_keys(30),
        "a: &a [*a]".to_owned(),
        // This one is small enough alone, but a repository can hold a thousand.
        under_keys(4),
        format!("description: needs: repair\n{}", String::from_iter((0..100).map(on_one_line))),
        format!("a:\n  b: {}c{}", "{".repeat(40), "}".repeat(40)),
    ] {
        let expected = "the frontmatter's aliases or nested keys expand it to over 128 times its size";
        assert_eq!(frontmatter_causes(&yaml), [expected], "{yaml}");
    }
    let deep = format!("a:\n  b: {}{}", "[".repeat(70), "]".repeat(70));
    assert_eq!(frontmatter_causes(&deep), ["the frontmatter is nested more than 64 levels deep"]);
}

#[test]
fn frontmatter_may_repeat_a_block_or_be_dense() {
    let block = json!([{"matcher": "Bash", "hooks": [{"type": "command", "command": "true", "timeout": 5}]}]);
    for yaml in [format!("a: &a {block}\nb:\n{}", "  - *a\n".repeat(30)), format!("a: {{{}}}", "b,".repeat(9000))] {
        assert_eq!(frontmatter_causes(&yaml), [""; 0]);
    }
}

#[test]
fn a_matcher_that_backtracks_without_end_is_reported_and_left_undecided() {
    for matcher in ["^(.*)*(.*)*!$", r"(\w+\w+)+\1!", "((){99999}){99999}!", &("(|)".repeat(40) + "!")] {
        let (home, handler) = (Home::new(), json!({"type": "command", "command": "true"}));
        let settings = json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}});
        home.write("~/.claude/settings.json", settings.to_string());
        let causes = causes(&home);
        assert!(causes.iter().any(|cause| cause.ends_with("backtracks too much to evaluate")), "{causes:?}");
        let (which, _) = capped(&home, &["hooks", "which", "PreToolUse", &"a".repeat(100)]);
        assert!(which.contains("too intricate to evaluate"), "{which}");
    }
}

#[test]
fn declarations_that_expand_are_refused_with_the_cause() {
    let event = |value: &str| format!("type A = {{ hook_event_name: 'A'; x: {value} }};");
    let doubling = |shape: &str, last: &str| {
        let alias = |level| format!("type T{level} = {};", shape.replace('@', &format!("T{}", level + 1)));
        format!("{}{}type T25 = {last};", event("T0"), String::from_iter((0..25).map(alias)))
    };
    let deepening: String = (0..12).map(|level| format!("type F{}<T> = F{level}<F{level}<T>>;", level + 1)).collect();
    let (long, events) = ("x".repeat(100_000), String::from_iter((0..10_000).map(|number| format!("| 'e{number}'"))));
    for (source, cause) in [
        (doubling("[@, @]", "1"), "the type A is too large"),
        (doubling("{a: @; b: @}", "1"), "the type A is too large"),
        (doubling("[@, @]", &long), "the type A is too large"),
        (doubling("[@, @]", &format!("'{long}'")), "the type A is too large"),
        (doubling("[@, @]", &format!("{{{long}: 1}}")), "the type A is too large"),
        (format!("type A = {{ hook_event_name: {events} }};"), "the type A is too large"),
        (format!("{}type F0<T> = T[][][][][][][][];{deepening}", event("F6<1>")), "too deeply nested"),
        ("(".repeat(400_001), "over 400000 tokens"),
    ] {
        let home = Home::new();
        let (_, stderr) = capped(&home, &["spec", "extract", home.write("sdk.d.ts", source).to_str().unwrap()]);
        assert!(stderr.contains("sdk.d.ts") && stderr.contains(cause), "{cause}: {stderr}");
    }
}

#[test]
fn every_format_holds_as_many_findings_as_the_files_can_give() {
    let home = Home::new();
    let settings = json!({"hooks": {"Stop": [{"hooks": vec![json!({}); 16_000]}]}}).to_string();
    for file in ["~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"] {
        home.write(file, &settings);
    }
    let (sarif, _) = capped(&home, &["lint", "--format", "sarif"]);
    assert!(sarif.matches("ruleId").count() >= 48_000);
    assert!(capped(&home, &["lint", "--format", "json"]).0.ends_with("}\n"));
}

#[test]
fn a_repeat_of_a_repeat_of_nothing_is_not_evaluated_even_for_a_short_name() {
    for matcher in ["((.*)*)*!", "((.|)+)*!", "((a?){0,3}){0,3}!"] {
        let home = Home::new();
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]});
        home.write("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [group]}}).to_string());
        assert!(causes(&home).iter().any(|cause| cause.ends_with("too much to evaluate")), "{matcher}");
        assert!(capped(&home, &["hooks", "which", "PreToolUse", "a"]).0.contains("too intricate"), "{matcher}");
    }
}
