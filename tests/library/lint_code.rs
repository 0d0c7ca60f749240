//! The rules about what a command and its scripts say.

use cch_top::Setup;
use cch_top::lint::{self, Options, Severity};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::{Home, repository};

const SCRIPT: &str = "\"$CLAUDE_PROJECT_DIR\"/hook";

/// The codes of the errors and warnings, leaving out programs that this machine lacks.
fn complaints(event: &str, handler: Value, script: &str) -> Vec<&'static str> {
    let home = Home::trusted();
    home.write("hook", script);
    home.write_json(PROJECT, with(hook(event, "", handler), "env", json!({"CLAUDE_FILE": "notes.md"})));
    home.complaints().iter().map(|finding| finding.code()).filter(|code| *code != "CCH016").collect()
}

fn of_line(line: &str) -> Vec<&'static str> {
    complaints("PreToolUse", command(line), "")
}

fn of_script(script: &str) -> Vec<&'static str> {
    complaints("PreToolUse", command(SCRIPT), script)
}

#[test]
fn healthy_command_lines_get_no_complaint() {
    for line in [
        r#"FILE=$(jq -r .tool_input.file_path); echo "$FILE""#,
        r#"jq -r .tool_input.file_path | while read -r FILE_PATH; do echo "$FILE_PATH"; done"#,
        r#"echo "$CLAUDE_FILE $CLAUDE_NOTIFY_SOUND ${CLAUDE_SESSION_ID:-none} $TOOL_HOME""#,
        r#"echo "${CLAUDE_TOOL_INPUT:-$(cat)}" '$CLAUDE_FILE_PATH' \$ARGUMENTS # $CLAUDE_TOOL_NAME"#,
        r#"jq -r .cwd | xargs -I{} sh -c 'echo "$1"' _ {} | awk '{print $1}'"#,
        "docker ps --format '{{.Names}} {{json .}}'",
        "bash -c 'if [[ $(cat) == *.env* ]]; then exit 2; fi'",
        "grep -q '[[:space:]]<<<' && echo 'a == b; source x' >&2; echo $((1 << 2)) ${PWD##*/} ${A:-1}",
        "true &>/dev/null || true",
        "cd \"$CLAUDE_PROJECT_DIR\" || exit 1",
        "if grep -q TODO; then echo 'Warning: a TODO' >&2; exit 1; fi",
        r#"echo '{"decision": "deny"}' >> ~/log; echo '{"decision": "deny"}' | cat >&2"#,
        r#"echo '{"decision": "approve"}'"#,
        r#"echo "${CLAUDE_PLUGIN_ROOT:-$CLAUDE_PROJECT_DIR}" $CLAUDE_PROJECT_DIR "~/shown""#,
        r#"echo "$(case $A in a) echo "it's" ;; esac)""#,
    ] {
        assert_eq!(of_line(line), [""; 0], "{line}");
    }
}

#[test]
fn broken_command_lines_get_their_rule() {
    for (line, code) in [
        (r#"path=$(echo "$CLAUDE_TOOL_INPUT" | jq -r .file_path)"#, "CCH020"),
        ("echo $CLAUDE_FILE_PATHS", "CCH020"),
        ("echo \"$1\"", "CCH020"),
        ("bash -c 'echo $ARGUMENTS'", "CCH020"),
        ("node -e 'console.error(process.env.TOOL_INPUT)'", "CCH020"),
        ("echo A=1 >> \"$CLAUDE_ENV_FILE\"", "CCH020"),
        ("echo ${tool_input.command}", "CCH021"),
        ("echo {{ file_path }}", "CCH021"),
        ("date > $CLAUDE_PLUGIN_DATA/log", "CCH022"),
        ("grep -q .env && exit 1 || exit 0", "CCH027"),
        (r#"echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'"#, "CCH028"),
        (r#"jq -n --arg r no '{decision: "deny", reason: $r}'"#, "CCH028"),
        ("cd '$CLAUDE_PROJECT_DIR'", "CCH033"),
    ] {
        assert_eq!(of_line(line), [code], "{line}");
    }
}

#[test]
fn bashisms_count_where_sh_is_dash() {
    let is_dash = crate::support::sh_is_dash();
    let expected = if is_dash { &["CCH024"][..] } else { &[] };
    for code in ["[ a == b ]", "a=$(cat <<< b)", "cat <(date)", "echo ${A//a/b}", "if true &>/dev/null; then :; fi"] {
        assert_eq!(of_line(code), expected, "{code}");
        assert_eq!(of_script(&format!("#!/bin/sh\n{code}\n")), expected, "{code}");
        assert_eq!(of_script(&format!("#!/bin/bash\n{code}\n")), [""; 0], "{code}");
    }
}

#[test]
fn healthy_scripts_get_no_complaint() {
    for script in [
        "#!/bin/bash\n# Not $CLAUDE_TOOL_INPUT, and don't exit 1.\nlog() { echo \"$1\"; }\nlog a\n",
        "#!/bin/bash\ninput=$(cat)\n[ -z \"$input\" ] && input=$CLAUDE_TOOL_INPUT\n",
        "#!/bin/bash\n. \"$(dirname \"$0\")/lib.sh\"\necho \"$TOOL_NAME\"\n",
        "#!/bin/bash\nif grep -q rm; then echo '{\"decision\": \"deny\"}'; exit 2; fi\n",
        "#!/usr/bin/env python3\n\"\"\"Blocked: sys.exit(1), os.environ['CLAUDE_TOOL_INPUT']\"\"\"\n",
        "#!/usr/bin/env python3\nos.environ['CLAUDE_TOOL_NAME'] = 'a'\nprint(os.getenv('CLAUDE_TOOL_NAME'))\n",
        "#!/usr/bin/env node\n/* process.env.CLAUDE_FILE_PATH */\nconsole.log(JSON.stringify({decision: choice}))\n",
    ] {
        assert_eq!(of_script(script), [""; 0], "{script}");
    }
}

#[test]
fn broken_scripts_get_their_rule() {
    for (script, code) in [
        ("#!/bin/bash\nFILE=\"$1\"\n", "CCH020"),
        ("#!/bin/bash\nfile=\"${CLAUDE_FILE_PATH:-}\"\n", "CCH020"),
        ("#!/usr/bin/env node\nconst call = process.env.CLAUDE_TOOL_INPUT || '{}';\n", "CCH020"),
        ("#!/usr/bin/env python3\nif bad:\n    print('BLOCKED: rm')\n    sys.exit(1)\n", "CCH027"),
        ("#!/usr/bin/env python3\nprint(json.dumps({'decision': 'deny', 'reason': f'{a}, {b}'}))\n", "CCH028"),
    ] {
        assert_eq!(of_script(script), [code], "{script}");
    }
}

#[test]
fn a_finding_about_a_script_names_its_line_and_points_at_the_handler() {
    let home = Home::trusted();
    home.write("hook", "#!/bin/sh\n# Format.\necho $CLAUDE_FILE_PATH\n");
    home.write_json(PROJECT, hook("PostToolUse", "Write", command(SCRIPT)));
    let [finding] = &home.complaints()[..] else { panic!("expected one finding") };
    assert_eq!(finding.message(), "line 3 of hook reads `CLAUDE_FILE_PATH`, which is not set");
    assert_eq!(finding.location().pointer(), "/hooks/PostToolUse/0/hooks/0/command");
}

#[test]
fn what_blocks_depends_on_the_event() {
    let exit_2 = || command("if grep -q rm; then exit 2; fi");
    assert_eq!(complaints("PermissionRequest", exit_2(), ""), ["CCH027"]);
    assert_eq!(complaints("PreToolUse", with(exit_2(), "asyncRewake", true), ""), ["CCH026"]);
    assert_eq!(complaints("Stop", with(exit_2(), "asyncRewake", true), ""), [""; 0]);
    assert_eq!(complaints("PostToolUse", with(exit_2(), "async", true), ""), [""; 0]);
    assert_eq!(complaints("Stop", exit_2(), ""), [""; 0]);
    assert_eq!(complaints("Stop", command(SCRIPT), "#!/bin/sh\necho '{\"decision\": \"block\"}'\n"), ["CCH029"]);
}

#[test]
fn an_unquoted_root_counts_only_where_the_path_has_a_space() {
    let home = Home::trusted();
    home.write_json("~/my shop/.claude/settings.json", hook("Stop", "", command("cd $CLAUDE_PROJECT_DIR && date")));
    let setup = Setup::load(&home.client_places().with_project(home.path("~/my shop")));
    assert!(lint::check(&setup, &Options::default()).iter().any(|finding| finding.code() == "CCH033"));
    assert_eq!(of_line("cd $CLAUDE_PROJECT_DIR && date"), [""; 0]);
}

#[test]
fn risky_commands_get_a_finding_that_is_no_error() {
    for (name, code) in [("handler-exit-1-in-script", "CCH027"), ("handler-relative-path-after-cd", "CCH030")] {
        let path = repository().join(format!("fixtures/lint-cases/{name}.json"));
        let case: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let home = Home::trusted();
        for (name, content) in case["files"].as_object().unwrap() {
            home.write(name, content.as_str().map_or_else(|| content.to_string(), str::to_owned));
        }
        let findings = lint::check(&home.setup(), &Options::default());
        assert!(findings.iter().any(|it| it.code() == code && it.severity() < Severity::Error), "{name}");
    }
}
