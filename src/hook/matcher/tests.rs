use super::*;

fn matcher(text: &str) -> Matcher<'_> {
    Matcher::new(CATALOGUE.event("PreToolUse").unwrap(), Some(text))
}

#[test]
fn tools_are_matched_as_claude_code_matches_them() {
    let tools = ["Agent", "Bash", "Edit", "NotebookEdit", "Write", "mcp__notes__save"];
    let table: &[(&[&str], &[&str])] = &[
        (&["", "*", ".*", "(?!Bash).*"], &tools),
        (&["Edit|Write", "Edit, Write", "Edit,Write", "Edit | Write", "Edit || Write"], &["Edit", "Write"]),
        (&["Edit Write", "Edit;Write", "(Edit | Write)", "bash", "Bas", "/Bash/", "!Bash", " ", " * "], &[]),
        (&["Bash(git push *)", "Bash(touch:*)", r".*\.ts$", "MultiEdit"], &[]),
        (&["**", "*.ts", "Bash(*)", "Edit|*", "Bash|Edit(*.ts)", "(?i)bash", "(?P<a>Bash)", "Bash++"], &[]),
        (&[r"\ABash\z", r"\p{Lu}ash", "[[:alpha:]]+", "mcp__notes", "mcp__notes__", "mcp__*__save"], &[]),
        (&["Bash()", "Bash(.*)", "Bash*", "(?<a>Bash)"], &["Bash"]),
        (&["Edit.*"], &["Edit", "NotebookEdit"]),
        (&["(?<!Notebook)Edit"], &["Edit"]),
        (&["^((?!Edit|mcp|Bash).)*$"], &["Agent", "Write"]),
        (&["Agent", "Task", "^Task$", "Task.*"], &["Agent"]),
        (&["mcp__notes__.*", "mcp__notes__*", "mcp__notes*", "mcp__*", "mcp__.*__.*"], &["mcp__notes__save"]),
    ];
    for (texts, expected) in table {
        for text in *texts {
            let matched: Vec<_> = tools.into_iter().filter(|tool| matcher(text).matches_tool(tool).unwrap()).collect();
            assert_eq!(matched, *expected, "{text}");
        }
    }
}

#[test]
fn an_event_without_matchers_always_fires() {
    assert!(Matcher::new(CATALOGUE.event("Stop").unwrap(), Some("(Bash")).matches_everything());
}

#[test]
fn endless_backtracking_is_refused() {
    let (empty_choices, long) = ("(|)".repeat(40) + "!", "(a)|".repeat(1000));
    for text in ["^(.*)*(.*)*!$", r"(\w|\w\w?)+!", "((){99999}){99999}!", &empty_choices, &long] {
        assert_eq!(matcher(text).matches("ShowOnboardingRolePicker"), None, "{text}");
    }
    for deep in ["(".repeat(1000) + &")".repeat(1000), "(".repeat(200) + "a" + &")".repeat(200), ".|".repeat(1000)] {
        assert!(matcher(&deep).matches("Bash").is_some());
    }
}

#[test]
fn a_pattern_of_up_to_two_kib_is_evaluated() {
    let answer = |length: usize| matcher(&format!("^{}", "a".repeat(length - 1))).matches("Bash");
    assert_eq!([2048, 2049, 5000].map(answer), [Some(false), None, None]);
}

#[test]
fn each_event_compares_its_own_kind_of_value() {
    let fires = |event: &str, text: &str, value: &str| {
        let event = CATALOGUE.event(event).unwrap();
        Matcher::new(event, Some(text)).fires(event, value).unwrap()
    };
    assert!(fires("PreToolUse", "Agent", "Task") && fires("PreToolUse", "Task", "Agent"));
    assert!(!fires("SubagentStart", "Agent", "Task"));
    assert!(fires("FileChanged", "Makefile", "/shop/Makefile") && fires("FileChanged", "Makefile", r"C:\Makefile"));
    assert!(!fires("FileChanged", "Makefile, Justfile", "/shop/Makefile"));
    assert!(fires("PreModelSwitch", "claude-opus-5", "us.anthropic.claude-opus-5-v1:0"));
}

#[test]
fn only_a_matcher_that_leaves_nothing_out_matches_everything() {
    assert_eq!(
        ["*", ".*", "Bash", "^[A-Z]", "("].map(|text| matcher(text).matches_everything()),
        [true, true, false, false, false]
    );
}

#[test]
fn alternatives_are_split_outside_groups_classes_and_escapes() {
    let table: &[(&str, &[&str])] = &[
        ("ab|cd|e", &["ab", "cd", "e"]),
        ("^(a|b)$", &["a", "b"]),
        ("(?:a|b)", &["a", "b"]),
        ("(?!a|b)", &["(?!a|b)"]),
        ("(a|b)|(c)", &["(a|b)", "(c)"]),
        (r"[|(]|a\|b|((c)|d)e", &["[|(]", r"a\|b", "((c)|d)e"]),
    ];
    for (pattern, expected) in table {
        assert_eq!(alternatives(pattern), *expected, "{pattern}");
    }
}

#[test]
fn fragments_are_what_could_be_in_the_name_of_an_mcp_tool() {
    let fragments = |text: &str| {
        let Matcher::Pattern(pattern) = matcher(text) else { panic!("{text} is no pattern") };
        pattern.mcp_fragments()
    };
    assert_eq!(fragments("^mcp__notes__(save|load)$").unwrap(), ["mcp__notes__save", "mcp__notes__load"]);
    assert_eq!(fragments("save$|^Bash$").unwrap(), ["save"]);
    assert_eq!(fragments("^mcp_notes$"), Some(vec![]));
    assert_eq!(fragments("(?!Bash)"), None);
}

#[test]
fn samples_take_every_branch() {
    let table: &[(&str, &[&str])] = &[
        (r"^a(b|c)\b\.$", &["ab.", "ac."]),
        ("(?:a|b)(?<name>c)", &["ac", "bc"]),
        ("ab?", &["ab", "a"]),
        ("a+?b*", &["ab", "a"]),
        ("a{3}b{2,}c{1,4}", &["aaabbc"]),
        ("a{8}", &["aaaaaaaa"]),
        ("a{,2}é{+1}", &["a{,2}é{1}"]),
        (r"\d.", &["0x"]),
        (r"[\]b]c", &["bc"]),
        ("[^x]", &["X"]),
        ("[p-z]", &["x", "p"]),
        (".{1,3}", &["x"]),
        (r"\w*", &["x", "", "x__x", "__x", "__x__", "mcp__x__"]),
        (r"\d+", &["0"]),
    ];
    for (pattern, expected) in table {
        assert_eq!(RegexAst::of(pattern).samples().unwrap(), *expected, "{pattern}");
    }
}

#[test]
fn there_are_no_samples_of_what_is_opaque_or_too_large() {
    let count = |pattern: &str| RegexAst::of(pattern).samples().map(|samples| samples.len());
    for pattern in
        [r"(a)\1", r"\x41", "(?=a)", "(?<!a)b", "a{9}", &"(a|b)".repeat(9), &"a|".repeat(256), &"a".repeat(257)]
    {
        assert_eq!(count(pattern), None, "{pattern}");
    }
    assert_eq!(
        [count(&"(a|b)".repeat(8)), count(&"a|".repeat(255)), count(&"a".repeat(256))],
        [Some(256), Some(256), Some(1)]
    );
}

#[test]
fn the_bound_on_steps_counts_every_way_at_every_position() {
    // A sequence costs one step beside its parts, and a value of four bytes has five positions.
    for (pattern, at_one_position) in [
        ("abc", 1 + 3),
        ("(a|b|c)de", 1 + 6 + 3 + 3),
        ("(a|b|c)(a|b)d", 1 + 6 + 3 * 4 + 6),
        ("(?=a|b|c)d", 1 + 6 + 1),
        ("a*b", 1 + 5 + 5),
        ("a{3,}b", 1 + 8 + 5),
        ("(a|b|c){1,2}d", 1 + 9 * 6 * 3 + 9 * 2),
    ] {
        assert_eq!(RegexAst::of(pattern).max_steps(4), f64::from(at_one_position * 5), "{pattern}");
    }
}
