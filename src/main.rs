//! The `cch-top` program.

fn main() {}
