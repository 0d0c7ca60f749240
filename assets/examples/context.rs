//! Gives the model the project's `NOTES.md`, at the start and after each compaction. Register it on SessionStart.

use std::path::Path;

use cch_top::hook::{Fail, Runner, event::SessionStart};

fn main() -> std::process::ExitCode {
    let add_notes = |event: &SessionStart| match std::fs::read_to_string(Path::new(&event.common.cwd).join("NOTES.md"))
    {
        Ok(notes) => event.respond().add_context(notes),
        Err(_) => event.respond(),
    };
    Runner::new(Fail::Open).on("startup|clear|compact", add_notes).run()
}
