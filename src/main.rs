//! The `cch-top` program.

fn main() -> std::process::ExitCode {
    cch_top::app::main()
}
