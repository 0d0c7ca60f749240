//! A guard against `rm -rf`. Register it on PreToolUse.

use cch_top::hook::{Fail, Runner, Tool, event::PreToolUse};

fn main() -> std::process::ExitCode {
    Runner::new(Fail::Closed)
        .on("Bash", |event: &PreToolUse| match &event.tool {
            Tool::Bash(bash) if bash.command.contains("rm -rf") => event.respond().deny("Delete files one by one"),
            _ => event.respond(),
        })
        .run()
}
