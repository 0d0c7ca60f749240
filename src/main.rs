//! The `cch-top` program.

fn main() -> std::process::ExitCode {
    cch_top::cli::main()
}
