//! The `cch-top` program.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_arena_if_limited();
    cch_top::app::main()
}

/// glibc reserves 64 MiB of address space for each thread that allocates, so under `ulimit -v` a few idle threads
/// would exhaust the limit. Without a limit, threads keep their own arenas, which is faster.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "glibc has no safe way to set this once the process has started")]
fn share_one_arena_if_limited() {
    use rustix::process::{Resource, getrlimit};

    if getrlimit(Resource::As).current.is_some() {
        // SAFETY: The call takes two integers, and no other thread has started yet.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
