//! Keeps glibc's allocator from using up a limit on address space.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, getrlimit};

const VARIABLE: &str = "MALLOC_ARENA_MAX";

/// Under `ulimit -v`, restarts this process with `MALLOC_ARENA_MAX=1`. Without such a limit it does nothing.
///
/// glibc reserves 64 MiB for each thread that allocates, so a few idle threads exhaust the limit. It reads the variable
/// only at start, and `mallopt` needs unsafe code. Another global allocator would avoid the restart, but would change
/// the speed and memory of every run for the sake of the few that have a limit.
pub(super) fn share_one_if_limited() {
    if getrlimit(Resource::As).current.is_none() || std::env::var_os(VARIABLE).is_some() {
        return;
    }
    let mut arguments = std::env::args_os();
    if let (Ok(program), Some(name)) = (std::env::current_exe(), arguments.next()) {
        // `exec` returns only if it fails. The program then carries on, since the limit may still be enough.
        let _ = Command::new(program).arg0(name).args(arguments).env(VARIABLE, "1").exec();
    }
}
