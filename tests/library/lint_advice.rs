//! Following a finding's help clears it, and raises no other. Each rule's own examples show that for its usual help, and
//! the cases here for the rest.

use cch_top::lint::{self, Options};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

const SCRIPT: &str = ".claude/hooks/a";

/// The name and the text of each file.
type Files = Vec<(&'static str, String)>;

struct Case {
    /// The code and the severity of the only finding, and a part of its consequence or its help.
    finding: &'static str,
    says: &'static str,
    /// Files, before and after the help is followed.
    before: Files,
    after: Files,
}

fn settings(value: Value) -> Files {
    vec![(PROJECT, value.to_string())]
}

fn on(event: &str, matcher: &str, line: &str) -> Files {
    settings(hook(event, matcher, command(line)))
}

fn guard(line: &str) -> Files {
    on("PreToolUse", "Bash", line)
}

fn after_edit(line: &str) -> Files {
    on("PostToolUse", "Edit", line)
}

fn script(interpreter: &str, source: &str) -> Files {
    [guard(&format!("{interpreter} \"$CLAUDE_PROJECT_DIR\"/{SCRIPT}")), vec![(SCRIPT, source.to_owned())]].concat()
}

fn case(finding: &'static str, says: &'static str, before: Files, after: Files) -> Case {
    Case { finding, says, before, after }
}

/// Only these programs are installed.
fn check(files: &[(&str, String)]) -> Vec<lint::Finding> {
    let home = Home::trusted();
    for program in ["sh", "bash", "cat", "grep", "xargs", "node", "python3", "date"] {
        home.write(&format!("~/bin/{program}"), "#!/bin/sh\n");
    }
    for (name, text) in files {
        home.write(name, text);
    }
    let places = home.client_places().with_env([("PATH", home.path("~/bin").to_str().unwrap())]);
    lint::check(&cch_top::Setup::load(&places), &Options::default())
}

fn assert_all(cases: Vec<Case>) {
    for Case { finding, says, before, after } in cases {
        let found = check(&before);
        let names: Vec<_> = found.iter().map(|it| format!("{} {}", it.code(), it.severity().as_str())).collect();
        assert_eq!(names, [finding], "{before:?}: {found:?}");
        assert!(format!("{} {}", found[0].consequence(), found[0].help()).contains(says), "{found:?}");
        assert_eq!(check(&after), [], "{after:?}");
    }
}

#[test]
fn about_matchers_and_conditions() {
    let matching = |matcher| on("PreToolUse", matcher, "echo hi");
    let only_if = |matcher, rule| settings(hook("PreToolUse", matcher, with(command("echo hi"), "if", rule)));
    let handlers = ["Write(*.py)", "Edit(*.py)"].map(|rule| with(command("echo hi"), "if", rule));
    let one_for_each = json!({"hooks": {"PreToolUse": [{"matcher": "Write|Edit", "hooks": handlers}]}});
    assert_all(vec![
        case("CCH008 error", "test `tool_input.skill` in the script", matching("Skill(tidy)"), matching("Skill")),
        case("CCH008 error", "`tool_input.url`", matching("WebFetch(domain:a.com)"), matching("WebFetch")),
        case("CCH008 error", "`Write|Edit`", matching("Write(*.py)|Edit(*.py)"), settings(one_for_each)),
        case("CCH008 error", "never runs", matching("bash"), matching("Bash")),
        case("CCH008 error", "lets every call through", on("PreToolUse", "bash", "exit 2"), guard("exit 2")),
        case("CCH008 error", "`Edit(*.py)`", matching("*.py"), only_if("Edit", "Edit(*.py)")),
        case("CCH008 error", "mcp__notes__.*", matching("mcp__notes"), matching("mcp__notes__.*")),
        case(
            "CCH045 warning",
            "remove the part",
            matching(r#"name == "Read" || name == "Grep""#),
            matching("Read|Grep"),
        ),
        case(
            "CCH046 error",
            "add `Edit` to the matcher",
            only_if("Bash", "Edit(*.py)"),
            only_if("Bash|Edit", "Edit(*.py)"),
        ),
        case("CCH046 error", "name the tool alone", only_if("Skill", "Skill(tidy)"), only_if("Skill", "Skill")),
        case("CCH046 error", "`mcp__SERVER__.*`", only_if("mcp__notes__.*", "mcp__notes"), matching("mcp__notes__.*")),
        case(
            "CCH046 warning",
            "end it in ` *`",
            only_if("Bash", "Bash(git * push:*)"),
            only_if("Bash", "Bash(git * push *)"),
        ),
    ]);
}

#[test]
fn about_programs_and_the_environment() {
    let installed = |name: &'static str, files: Files| [files, vec![(name, "#!/bin/sh\n".to_owned())]].concat();
    let (behind_xargs, silenced) = (after_edit("cat | xargs -r -I {} tidy {}"), after_edit("tidy 2>/dev/null || true"));
    let reads_with_jq = script("bash", "cmd=$(jq -r .tool_input.command)\n");
    let relative = |line| [after_edit(line), vec![(SCRIPT, "exit 0\n".to_owned())]].concat();
    assert_all(vec![
        case("CCH016 warning", "install it", behind_xargs.clone(), installed("~/bin/tidy", behind_xargs)),
        case("CCH016 warning", "in silence", silenced.clone(), installed("~/bin/tidy", silenced)),
        case("CCH016 warning", "install it", reads_with_jq.clone(), installed("~/bin/jq", reads_with_jq.clone())),
        case("CCH016 warning", "that step fails", reads_with_jq, script("bash", "command -v jq || exit 0\njq .\n")),
        case("CCH016 warning", "install it", after_edit("echo \"$(jq .)\""), after_edit("echo \"$(cat)\"")),
        case(
            "CCH030 notice",
            "CLAUDE_PROJECT_DIR",
            relative("sh .claude/hooks/a || true"),
            relative("sh \"${CLAUDE_PROJECT_DIR}\"/.claude/hooks/a || true"),
        ),
        case(
            "CCH056 warning",
            "write the value out",
            settings(json!({"env": {"CACHE": "$HOME/cache"}})),
            settings(json!({"env": {"CACHE": "/srv/cache", "WORD": "$ecret"}})),
        ),
        case(
            "CCH040 warning",
            "in settings.json",
            vec![(".claude/hooks.json", r#"{"after-session": ["echo hi"]}"#.into())],
            on("SessionEnd", "", "echo hi"),
        ),
        case(
            "CCH040 warning",
            "nothing in it runs",
            vec![(".claude/hooks.json", r#"{"hooks": [{"run": "echo hi"}]}"#.into())],
            after_edit("echo hi"),
        ),
    ]);
}

#[test]
fn about_the_code_that_a_hook_runs() {
    let python = |key: &str| {
        let source = format!(
            "import json, sys\n\ndef note(event):\n    print(event.get(\"{key}\"))\n\ncall = json.load(sys.stdin)\nnote(call)\n"
        );
        script("python3", &source)
    };
    let node = |body: &str| {
        guard(&format!(
            "node -e \"let s='';process.stdin.on('data',x=>s+=x);process.stdin.on('end',()=>{{const e=JSON.parse(s);{body}}})\""
        ))
    };
    let vendored = |status| {
        node(&format!(
            r"if(/^vendor\//.test(e.tool_input.command)){{console.error('BLOCKED: no');process.exit({status})}}"
        ))
    };
    let gate = |status| script("sh", &format!("if grep -q commit; then\n  echo abgelehnt >&2\n  exit {status}\nfi\n"));
    let refuses = |print: &str| script("python3", &format!("import sys\nif input():\n    {print}\n    sys.exit(2)\n"));
    assert_all(vec![
        case("CCH035 warning", "read `tool_name`", python("toolName"), python("tool_name")),
        case("CCH035 warning", "read `hook_event_name`", python("event"), python("hook_event_name")),
        case(
            "CCH035 warning",
            "read `tool_input.command`",
            node("console.log(e.command)"),
            node("console.log(e.tool_input.command)"),
        ),
        case("CCH027 error", "exit with 2", vendored(1), vendored(2)),
        case("CCH027 warning", "exit with 2", gate(1), gate(2)),
        case(
            "CCH038 warning",
            "to stderr",
            refuses("print('Ask first')"),
            refuses("print('Ask first', file=sys.stderr)"),
        ),
        case(
            "CCH021 error",
            "${NAME:-default}",
            guard("echo ${process.env.LOUD || false}"),
            guard("echo ${LOUD:-false}"),
        ),
        case(
            "CCH021 warning",
            "JSON on stdin",
            after_edit("echo '${tool.params.path}' >> ~/log"),
            after_edit("cat >> ~/log"),
        ),
    ]);
}

#[test]
fn about_where_things_are() {
    let in_home = |line| [guard(line), vec![("~/.claude/hooks/a", "cat\n".to_owned())]].concat();
    let servers = |file| vec![(file, json!({"mcpServers": {"wiki": {"command": "sh"}}}).to_string())];
    assert_all(vec![
        case(
            "CCH009 error",
            "`~/.claude/`",
            in_home("sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/a"),
            in_home("sh ~/.claude/hooks/a"),
        ),
        case("CCH012 notice", "move it to .mcp.json", servers(".claude/mcp.json"), servers(".mcp.json")),
        case(
            "CCH020 warning",
            "`json.load(sys.stdin)['tool_input']['command']`",
            script("python3", "check(os.environ['CLAUDE_TOOL_COMMAND'])\n"),
            script("python3", "check(json.load(sys.stdin)['tool_input']['command'])\n"),
        ),
    ]);
}

#[test]
fn a_script_that_only_logs_is_not_called_a_guard() {
    for (source, consequence) in
        [("date >> ~/log\n", "fails every time"), ("check-policy\n", "lets every call through")]
    {
        let found = check(&script("", &format!("# Not executable.\n{source}")));
        assert_eq!((found[0].code(), found[0].consequence()), ("CCH010", consequence));
    }
}

#[test]
fn a_worktree_is_told_of_the_hooks_that_git_did_not_bring() {
    let home = Home::trusted();
    home.write_json(PROJECT, echo("hi"));
    home.write(".git/worktrees/fix/HEAD", "");
    home.write("~/fix/.git", "gitdir: ../shop/.git/worktrees/fix\n");
    let places = home.client_places().with_project(home.path("~/fix"));
    assert_eq!(report(&places), ["CCH040 warning"]);
    home.write_json("~/fix/.claude/settings.json", echo("hi"));
    assert_eq!(report(&places), [""; 0]);
}

#[test]
fn a_variable_with_a_default_is_split_like_any_other() {
    let home = Home::trusted();
    home.write_json(
        "my app/.claude/settings.json",
        hook("Stop", "", command("cd ${CLAUDE_PROJECT_DIR:-.} && echo hi")),
    );
    assert_eq!(report(&home.client_places().with_project(home.path("my app"))), ["CCH033 warning"]);
}
