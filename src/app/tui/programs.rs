//! The two programs that a key can start: the user's editor, and tmux.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::system::System;
use crate::text;

pub(super) fn edit(file: &Path, line: usize) -> Result<(), String> {
    let named =
        ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|name| !name.is_empty());
    let editor = named.unwrap_or_else(|| if System::CURRENT == System::Windows { "notepad" } else { "vi" }.to_owned());
    let path = std::env::var_os("PATH").unwrap_or_default();
    match editor_command(&editor, System::CURRENT, &path).args(position(&editor, file, line)).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{editor}` failed ({status}): set EDITOR.")),
        Err(error) => Err(format!("Cannot start `{editor}`: {error}.")),
    }
}

/// `path` is the value of `PATH`.
fn editor_command(editor: &str, system: System, path: &OsStr) -> Command {
    if system != System::Windows {
        // As in git, the editor's variable is run as a shell command. The file is passed as a separate argument, so the
        // shell never parses its name.
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!(r#"{editor} "$@""#), "editor"]);
        return shell;
    }
    // `cmd` is avoided because it would interpret an `&` in the file's name. So the program is looked up in `PATH`
    // here, which also finds `.cmd` files such as VS Code's.
    let (program, options) = program_and_options(editor);
    let mut candidates = std::env::split_paths(path).flat_map(|folder| system.program_files(&folder, program));
    let mut command = Command::new(candidates.find(|file| file.is_file()).unwrap_or_else(|| program.into()));
    command.args(options.split_whitespace());
    command
}

/// The program's path may hold spaces if it is in quotes, or if it has an ending such as `.exe`.
fn program_and_options(editor: &str) -> (&str, &str) {
    let editor = editor.trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| editor.strip_prefix(quote)?.split_once(quote));
    let by_ending = || [".exe", ".cmd"].iter().find_map(|end| Some(editor.split_at(editor.find(end)? + end.len())));
    quoted.or_else(by_ending).or(editor.split_once(' ')).unwrap_or((editor, ""))
}

fn position(editor: &str, file: &Path, line: usize) -> Vec<OsString> {
    let name = program_and_options(editor).0.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match name.split('.').next().unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => vec!["--goto".into(), with_line],
        "subl" | "zed" | "hx" => vec![with_line],
        "notepad" => vec![file.into()],
        "notepad++" => vec![format!("-n{line}").into(), file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}

pub(super) fn is_in_tmux() -> bool {
    std::env::var_os("TMUX").is_some()
}

pub(super) fn jump_to(pane: u32) -> Result<(), String> {
    let pane = format!("%{pane}");
    let mut tmux = Command::new("tmux");
    tmux.args(["select-window", "-t", &pane, ";", "select-pane", "-t", &pane]);
    if is_in_tmux() {
        tmux.args([";", "switch-client", "-t", &pane]);
    }
    run_tmux(tmux)
}

/// The command is typed into a new shell, so that the user's aliases apply, and any error stays in view.
pub(super) fn run_in_window(command: &str) -> Result<(), String> {
    let mut tmux = Command::new("tmux");
    tmux.args(["new-window", ";", "send-keys", "-l", command, ";", "send-keys", "Enter"]);
    run_tmux(tmux)
}

fn run_tmux(mut tmux: Command) -> Result<(), String> {
    let output = tmux.output().map_err(|error| format!("Cannot start tmux: {error}."))?;
    let complaint = || format!("tmux: {}", text::one_line(&String::from_utf8_lossy(&output.stderr)));
    output.status.success().then_some(()).ok_or_else(complaint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Home;

    #[test]
    fn on_windows_the_editor_is_found_with_its_ending_and_keeps_its_options() {
        let home = Home::new();
        let shim = home.write("~/bin/code.cmd", "");
        let command = editor_command("code --wait", System::Windows, home.path("~/bin").as_os_str());
        assert_eq!(Path::new(command.get_program()), shim);
        assert_eq!(Vec::from_iter(command.get_args()), ["--wait"]);
    }

    #[test]
    fn an_editor_is_known_by_its_name_in_any_folder() {
        for editor in [r#""C:\Program Files\Code.exe" -w"#, r"C:\Program Files\Code.exe -w", "/opt/bin/code -w"] {
            assert_eq!(position(editor, Path::new("a"), 3), ["--goto", "a:3"], "{editor}");
        }
    }
}
