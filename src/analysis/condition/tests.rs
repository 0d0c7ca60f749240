use serde_json::json;

use super::*;

fn holds(rule: &str, tool: &str, operand: &str) -> Option<bool> {
    let input = json!({"command": operand, "file_path": operand, "notebook_path": operand});
    let call =
        CallContext { tool, input: Some(&input), project: "/home/dev/shop".as_ref(), home: "/home/dev".as_ref() };
    Condition::parse(rule).holds(&call)
}

#[test]
fn a_command_rule_is_tried_on_each_simple_command() {
    for (command, expected) in [
        ("git push", Some(true)),
        ("cd api && A=1 git push origin", Some(true)),
        ("git pushed", Some(false)),
        ("echo git push", Some(false)),
        ("echo $(date)", None),
        ("echo 'open", None),
    ] {
        assert_eq!(holds("Bash(git push *)", "Bash", command), expected, "{command}");
    }
}

#[test]
fn a_path_rule_covers_its_own_tool_only() {
    assert_eq!(holds("Edit(*.ts)", "Edit", "/home/dev/shop/src/a.ts"), Some(true));
    assert_eq!(holds("Edit(*.ts)", "Write", "/home/dev/shop/src/a.ts"), Some(false));
    assert_eq!(holds("Edit(src/**)", "Edit", "lib/src/a.ts"), Some(false));
}

#[test]
fn a_command_fits_by_wildcard_or_by_prefix() {
    for (rule, command, expected) in [
        ("Bash(git:*)", "git", true),
        ("Bash(git:*)", "git push", true),
        ("Bash(git:*)", "gitk", false),
        ("Bash(git *:*)", "git push", false),
        ("Bash(git * main)", "git push origin main", true),
        ("Bash(git * main)", "git push main x", false),
        ("Bash(*aab)", "aaab", true),
        ("Bash(rm x)", "rm 'x'", true),
        ("Bash(rm 'x')", "rm 'x'", true),
        ("Bash(rm $X)", "rm $X", true),
        ("Bash(rm *)", "A=1 ls", false),
    ] {
        assert_eq!(holds(rule, "Bash", command), Some(expected), "{rule} {command}");
    }
}

#[test]
fn a_command_that_may_hide_another_is_undecided() {
    for command in ["sudo rm x", "(ls)", "A=$B ls", "$PROGRAM x"] {
        assert_eq!(holds("Bash(rm *)", "Bash", command), None, "{command}");
    }
}

#[test]
fn a_path_counts_from_the_root_that_its_rule_names() {
    for (specifier, file, expected) in [
        ("//etc/hosts", "/etc/hosts", Some(true)),
        ("~/notes", "/home/dev/notes/a.md", Some(true)),
        ("/a.ts", "a.ts", Some(true)),
        ("/a.ts", "src/a.ts", Some(false)),
        ("./a.ts", "src/a.ts", Some(false)),
        ("src/**/?.TS", "src/x/y/a.ts", Some(true)),
        ("?.ts", "ab.ts", Some(false)),
        ("[ab].ts", "a.ts", None),
        ("*.ts", "../a.ts", None),
        ("*.ts", "/etc/a.ts", None),
    ] {
        assert_eq!(holds(&format!("Read({specifier})"), "Read", file), expected, "{specifier} {file}");
    }
}

#[test]
fn each_tool_offers_its_own_operand() {
    assert_eq!(holds("NotebookEdit(*.ipynb)", "NotebookEdit", "a.ipynb"), Some(true));
    assert_eq!(holds("WebFetch(domain:example.com)", "WebFetch", ""), Some(false));
    assert_eq!(holds("Grep(a)", "Grep", "a"), None);
    assert_eq!(["Task", "Agent()", "Agent(*)"].map(|rule| holds(rule, "Agent", "")), [Some(true); 3]);
    assert_eq!(Condition::parse("(ls)"), Condition { tool: "(ls)", specifier: None });
}

#[test]
fn texts_of_up_to_eight_kib_are_evaluated() {
    assert_eq!([8192, 8193].map(|length| holds("Bash(a*)", "Bash", &"a".repeat(length))), [Some(true), None]);
}

#[test]
fn only_events_about_a_tool_evaluate_a_rule() {
    let is_evaluated = |name| is_evaluated_on(CATALOGUE.event(name).unwrap());
    assert_eq!(["PreToolUse", "SessionStart", "Stop"].map(is_evaluated), [true, false, false]);
}

#[test]
fn a_list_or_a_pipeline_spans_commands() {
    assert_eq!(["a && b", "a | b | c", "a '|' b", ""].map(command::spans_commands), [true, true, false, false]);
}
