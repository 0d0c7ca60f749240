//! Formats each Rust file that the model writes, and tells it when one does not parse. Register it on PostToolUse.

use std::process::{Command, ExitCode};

use cch_top::hook::{Fail, Response, Runner, event::PostToolUse};

fn format(event: &PostToolUse) -> std::io::Result<Response<PostToolUse>> {
    let Some(path) = event.tool.file_path().filter(|path| path.ends_with(".rs")) else { return Ok(event.respond()) };
    // `output` keeps the formatter's own stdout out of the answer.
    let done = Command::new("rustfmt").args(["--edition", "2024", path]).output()?;
    Ok(if done.status.success() {
        event.respond()
    } else {
        event.respond().block(String::from_utf8_lossy(&done.stderr))
    })
}

fn main() -> ExitCode {
    Runner::new(Fail::Open).try_on("Edit|Write", format).run()
}
