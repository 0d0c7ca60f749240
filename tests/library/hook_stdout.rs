//! `Runner::run` in a process of its own: this test program, started again as the hook.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use cch_top::hook::event::PreToolUse;
use cch_top::hook::{Fail, Runner, sample};
use serde_json::Value;

const TEST: &str = "hook_stdout::what_a_closure_or_its_child_prints_does_not_spoil_the_answer";
const IS_HOOK: &str = "CCH_TOP_TEST_IS_HOOK";
/// Separates what the test harness prints at its start from what the hook prints.
const START: &str = "The hook starts here.\n";

fn this_test() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", TEST]);
    command
}

fn noisy_hook() -> ExitCode {
    print!("{START}");
    let guard = Runner::new(Fail::Closed).on("Bash", |event: &PreToolUse| {
        println!("a whole line");
        // It prints the name of this test.
        assert!(this_test().arg("--list").status().unwrap().success());
        print!("half a line");
        event.respond().deny("no")
    });
    guard.run()
}

#[test]
fn what_a_closure_or_its_child_prints_does_not_spoil_the_answer() {
    if std::env::var_os(IS_HOOK).is_some() {
        return assert_eq!(noisy_hook(), ExitCode::SUCCESS);
    }
    let mut command = this_test();
    command.arg("--nocapture").env(IS_HOOK, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = command.spawn().unwrap();
    let payload = sample("PreToolUse", Some("Bash")).unwrap().to_string();
    hook.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    let output = hook.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");

    let answer: Value = serde_json::from_str(stdout.split_once(START).unwrap().1).expect(&stdout);
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    for stray in ["a whole line", &format!("{TEST}: test"), "half a line"] {
        assert!(stderr.contains(stray), "{stray} is not in {stderr}");
    }
}
