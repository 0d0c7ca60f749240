//! How a command ends.

use std::io::{self, ErrorKind};

/// What a command that ran to its end found.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CommandOutcome {
    Fine,
    Faults,
}

/// Ignores a closed pipe, so that the command still reaches its verdict and `lint | head` still fails.
pub(super) fn despite_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
