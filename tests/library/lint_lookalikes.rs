//! Faults in less usual spellings, and sound code that looks like a fault.

use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

fn report_on(settings: Value, files: &[(&str, &str)]) -> String {
    let home = Home::trusted();
    home.write_json(PROJECT, settings);
    for (name, text) in files {
        home.write(name, text);
    }
    report(&home.client_places()).join(", ")
}

#[test]
fn permission_rules() {
    let cases = [
        (json!({"permissions": {"allow": ["Read(./.env.example)"], "deny": ["Read(./.env.*)"]}}), "CCH054 warning"),
        (json!({"permissions": {"allow": ["Bash(cp * dist/)", "Bash(grep * README.md)"]}}), ""),
        (json!({"permission": {"deny": ["Read(.env)"]}}), "CCH057 warning"),
        (json!({"permissions": {"Deny": ["Read(.env)"]}}), "CCH057 warning"),
        (json!({"allowedTools": ["Read"], "disallowedTools": []}), "CCH057 warning"),
        (json!({"ignorePatterns": [".env"], "additionalDirectories": []}), "CCH057 warning"),
        (json!({"defaultMode": "plan"}), "CCH057 warning"),
        (json!({"permissions": {"denied": [], "deny": ["Read(.env)"]}}), ""),
    ];
    for (settings, expected) in cases {
        assert_eq!(report_on(settings.clone(), &[]), expected, "{settings}");
    }
}

#[test]
fn advice_on_a_rule_keeps_its_meaning() {
    let cases = [
        ("allow", "Bash()", "or else a narrower rule"),
        ("deny", "Read(../**)", "name each folder"),
        ("deny", "Bash(git push origin :*)", "PreToolUse"),
        ("deny", "Write(/etc/keys/**)", "`Edit(//"),
    ];
    for (list, rule, says) in cases {
        let home = Home::trusted();
        home.write_json(PROJECT, json!({"permissions": {list: [rule]}}));
        let finding = &home.complaints()[0];
        let help = finding.help();
        assert!(help.contains(says), "{rule}: {help}");
    }
}

#[test]
fn only_a_real_test_for_a_terminal_excuses_opening_it() {
    if !crate::support::sh_is_dash() {
        return;
    }
    let cases = [
        ("if [ -w /dev/tty ]; then printf x > /dev/tty; fi", "CCH036 error"),
        ("ls -t >> ~/log; printf x > /dev/tty", "CCH036 error"),
        ("if [ -t 1 ]; then printf x > /dev/tty; fi", "CCH036 notice"),
    ];
    for (line, expected) in cases {
        assert_eq!(report_on(hook("Stop", "", command(line)), &[]), expected, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn scripts() {
    let codes = |source: &str| {
        let settings = hook("PreToolUse", "Bash", command("node \"$CLAUDE_PROJECT_DIR\"/a.mjs"));
        let found = report_on(settings, &[("a.mjs", source)]);
        // Node need not be installed.
        found.split(", ").filter(|it| !it.starts_with("CCH016")).collect::<String>()
    };
    let event = "const event = JSON.parse(readFileSync(0, 'utf8'));\n";
    assert_eq!(codes("const bad = 'never call require(x) here';\n"), "");
    assert_eq!(codes("const { verify } = require('x');\n"), "CCH037 error");
    assert_eq!(codes(&format!("{event}const {{ toolName, toolInput }} = event;\n")), "CCH035 warning");
    assert_eq!(codes(&format!("{event}const {{ tool_input: {{ command }} }} = event;\n")), "");
    assert_eq!(codes(&format!("{event}const {{ command }} = event.tool_input;\n")), "");
    assert_eq!(codes("const { CLAUDE_TOOL_INPUT } = process.env;\n"), "CCH020 warning");
    assert_eq!(codes("console.error('Blocked');\nprocess.exitCode=1;\n"), "CCH027 warning");
}

#[cfg(unix)]
#[test]
fn xargs_hides_a_refusal() {
    let line = "cat | xargs -I{} sh -c 'case \"{}\" in *rm*) echo Blocked >&2; exit 2;; esac'";
    assert_eq!(report_on(hook("PreToolUse", "Bash", command(line)), &[]), "CCH027 warning");
    assert_eq!(report_on(hook("PreToolUse", "Bash", command(&format!("{line} || exit 2"))), &[]), "");
}

#[test]
fn parts_of_a_plugin_or_an_agent_that_are_not_read() {
    let manifest =
        ("~/.claude/skills/kit/.claude-plugin/plugin.json", r#"{"name": "kit", "author": "A string is fine"}"#);
    let inside = ("~/.claude/skills/kit/.claude-plugin/commands/go.md", "Go.");
    let agent = (".claude/agents/a.md", "---\nname: a\ndescription: b\ndisallowed-tools: Bash\n---\n");
    assert_eq!(report_on(json!({}), &[manifest]), "");
    for files in [&[manifest, inside][..], &[agent]] {
        assert!(report_on(json!({}), files).ends_with("warning"), "{files:?}");
    }
}
