//! Copies text to the clipboard.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;

use crate::system::System;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Pbcopy,
    /// The escape sequence OSC 52, which a terminal may silently ignore.
    Terminal,
}

/// The terminals of macOS ignore OSC 52 by default. Over ssh, `pbcopy` would fill the wrong machine's clipboard.
fn route(system: System, is_remote: bool) -> Route {
    if system == System::MacOs && !is_remote { Route::Pbcopy } else { Route::Terminal }
}

/// Copies `content`, and returns a message for the user. The message says that it was copied only if that is certain.
pub(super) fn copy(content: &str) -> String {
    let content = text::sanitise(content);
    let lines = text::count(content.lines().count(), "line");
    let outcome = match route(System::CURRENT, std::env::var_os("SSH_CONNECTION").is_some()) {
        Route::Pbcopy => pipe_to(Command::new("/usr/bin/pbcopy"), &content).map(|()| format!("Copied {lines}.")),
        Route::Terminal => execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&*content))
            .map(|()| format!("Asked the terminal to copy {lines}.")),
    };
    outcome.unwrap_or_else(|error| format!("Cannot copy: {error}."))
}

fn pipe_to(mut program: Command, content: &str) -> io::Result<()> {
    // pbcopy decodes its input by the locale.
    let mut child = program.env("LC_ALL", "en_US.UTF-8").stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(content.as_bytes()));
    let status = child.wait()?;
    if status.success() { written } else { Err(io::Error::other(format!("pbcopy failed ({status})"))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_mac_uses_pbcopy() {
        assert_eq!(route(System::MacOs, false), Route::Pbcopy);
        let others = [route(System::MacOs, true), route(System::Linux, false), route(System::Windows, false)];
        assert_eq!(others, [Route::Terminal; 3]);
    }

    #[cfg(unix)]
    #[test]
    fn the_program_gets_the_text_and_its_failure_is_reported() {
        let shell = |line: &str| {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", line]);
            shell
        };
        assert!(pipe_to(shell(r#"[ "$(cat)" = café ]"#), "café").is_ok());
        assert!(pipe_to(shell("exit 1"), "café").unwrap_err().to_string().contains("failed"));
    }
}
