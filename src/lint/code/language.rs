//! The languages that hooks are written in.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// The code is run by `sh`, whichever shell that is.
    Sh,
    /// The code is run by another shell, or by one that is not known.
    OtherShell,
    Python,
    Node,
}

/// The file name of the interpreter on a `#!` line, looking through `env`.
pub fn shebang_program(source: &str) -> Option<&str> {
    let words = source.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut names = words.filter(|word| !word.contains('=')).filter_map(|word| Path::new(word).file_name()?.to_str());
    names.find(|name| *name != "env" && !name.starts_with('-'))
}

pub fn language_of(interpreter: &str) -> Option<Language> {
    match interpreter {
        "sh" | "dash" => Some(Language::Sh),
        "bash" | "zsh" | "ksh" | "." => Some(Language::OtherShell),
        "node" | "bun" | "deno" | "tsx" | "ts-node" => Some(Language::Node),
        _ => (interpreter == "py" || interpreter.starts_with("python")).then_some(Language::Python),
    }
}
