//! The two programs that a key can start: the user's editor, and tmux.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::text;

pub(super) fn edit(file: &Path, line: usize) -> Result<(), String> {
    let named =
        ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|name| !name.is_empty());
    let editor = named.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    // As in git, the variable is a line of shell. The file is no part of that line.
    let mut command = Command::new(if cfg!(windows) { &editor } else { "/bin/sh" });
    if !cfg!(windows) {
        command.args(["-c", &format!(r#"{editor} "$@""#), "editor"]);
    }
    match command.args(position(&editor, file, line)).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{editor}` failed ({status}): set EDITOR.")),
        Err(error) => Err(format!("Cannot start `{editor}`: {error}.")),
    }
}

fn position(editor: &str, file: &Path, line: usize) -> Vec<OsString> {
    let program = editor.split(' ').next().and_then(|program| Path::new(program).file_stem()?.to_str());
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match program.unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => vec!["--goto".into(), with_line],
        "subl" | "zed" | "hx" => vec![with_line],
        "notepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}

pub(super) fn is_in_tmux() -> bool {
    std::env::var_os("TMUX").is_some()
}

pub(super) fn jump_to(pane: u32) -> Result<(), String> {
    let (pane, mut tmux) = (format!("%{pane}"), Command::new("tmux"));
    tmux.args(["select-window", "-t", &pane, ";", "select-pane", "-t", &pane]);
    if is_in_tmux() {
        tmux.args([";", "switch-client", "-t", &pane]);
    }
    let output = tmux.output().map_err(|error| format!("Cannot start tmux: {error}."))?;
    let complaint = || format!("tmux: {}", text::one_line(&String::from_utf8_lossy(&output.stderr)));
    output.status.success().then_some(()).ok_or_else(complaint)
}
