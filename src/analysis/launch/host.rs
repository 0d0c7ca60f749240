//! The machine that hooks run on: its system, and the shell that Claude Code gives a command line to.

use std::path::{Path, PathBuf};

use crate::hook::Handler;
use crate::system::{System, real_path};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellKind {
    /// `/bin/sh` on Debian and Ubuntu.
    Dash,
    /// Any other `/bin/sh`, which is mostly bash.
    #[default]
    OtherSh,
    GitBash,
    PowerShell,
}

/// Claude Code uses `/bin/sh` on Unix. On Windows it uses Git Bash, and PowerShell if that is not installed.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// The shell of a handler that names none.
    pub default_shell: ShellKind,
    /// Where Git for Windows is installed.
    git_folder: Option<PathBuf>,
}

impl Host {
    /// `variable` looks up the environment that Claude Code has.
    pub fn detect<'a>(system: System, variable: impl Fn(&str) -> Option<&'a str>) -> Self {
        if system != System::Windows {
            let is_dash = real_path(Path::new("/bin/sh")).is_ok_and(|shell| shell.ends_with("dash"));
            return Self {
                default_shell: if is_dash { ShellKind::Dash } else { ShellKind::OtherSh },
                git_folder: None,
            };
        }
        let git_folder = find_git_for_windows(variable);
        Self {
            default_shell: if git_folder.is_some() { ShellKind::GitBash } else { ShellKind::PowerShell },
            git_folder,
        }
    }

    /// Use this for configuration that is meant for other machines, since nearly everyone on Windows has Git Bash.
    pub fn assuming_git_bash(mut self) -> Self {
        if self.is_windows() {
            self.default_shell = ShellKind::GitBash;
        }
        self
    }

    pub fn is_windows(&self) -> bool {
        matches!(self.default_shell, ShellKind::GitBash | ShellKind::PowerShell)
    }

    /// Returns `None` for exec form, which has no shell.
    pub fn shell_for(&self, handler: &Handler) -> Option<ShellKind> {
        match handler.text("shell") {
            _ if handler.arguments().is_some() => None,
            Some("powershell") => Some(ShellKind::PowerShell),
            Some("bash") if self.is_windows() => Some(ShellKind::GitBash),
            _ => Some(self.default_shell),
        }
    }

    /// The folders that the shell adds to `PATH`, or `None` if they are not known.
    pub fn own_program_folders(&self) -> Option<Vec<PathBuf>> {
        if self.default_shell != ShellKind::GitBash {
            return Some(Vec::new());
        }
        let git = self.git_folder.as_ref()?;
        Some(["usr/bin", "mingw64/bin", "bin"].map(|folder| git.join(folder)).into())
    }
}

fn find_git_for_windows<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Option<PathBuf> {
    let named = variable("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    let on_path = variable("PATH").into_iter().flat_map(std::env::split_paths).map(|folder| folder.join("git.exe"));
    let usual = [("ProgramFiles", "Git"), ("ProgramFiles(x86)", "Git"), ("LOCALAPPDATA", "Programs/Git")];
    let installed = usual.iter().filter_map(|(name, rest)| Some(Path::new(variable(name)?).join(rest)));
    // Both programs lie one or two folders below the installation.
    let programs = named.clone().into_iter().chain(on_path).filter(|program| program.is_file());
    let above = programs.flat_map(|program| Vec::from_iter(program.ancestors().skip(2).take(2).map(Path::to_owned)));
    let found = above.chain(installed).find(|folder| folder.join("bin/bash.exe").is_file());
    // The variable may name another bash, such as that of MSYS2.
    found.or_else(|| Some(named.filter(|bash| bash.is_file())?.ancestors().nth(2)?.to_owned()))
}

/// The Windows spelling of a path in a command. Git Bash writes `C:\x` as `/c/x`.
pub fn windows_path(written: &str, shell: Option<ShellKind>) -> String {
    let path = written.replace('\\', "/");
    match path.as_bytes() {
        [b'/', drive, b'/', ..] if shell == Some(ShellKind::GitBash) && drive.is_ascii_alphabetic() => {
            format!("{}:{}", drive.to_ascii_uppercase() as char, &path[2..])
        }
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Home;

    fn shell_with(home: &Home, name: &str, value: &str) -> ShellKind {
        let value = home.path(value);
        Host::detect(System::Windows, |asked| value.to_str().filter(|_| asked == name)).default_shell
    }

    #[test]
    fn windows_has_git_bash_only_where_it_is_installed() {
        let home = Home::new();
        home.write("~/apps/Git/cmd/git.exe", "");
        assert_eq!(shell_with(&home, "PATH", "~/apps/Git/cmd"), ShellKind::PowerShell);
        home.write("~/apps/Git/bin/bash.exe", "");
        assert_eq!(shell_with(&home, "PATH", "~/apps/Git/cmd"), ShellKind::GitBash);
        assert_eq!(shell_with(&home, "ProgramFiles", "~/apps"), ShellKind::GitBash);
        assert_eq!(shell_with(&home, "CLAUDE_CODE_GIT_BASH_PATH", "~/apps/Git/bin/bash.exe"), ShellKind::GitBash);
        assert_eq!(shell_with(&home, "CLAUDE_CODE_GIT_BASH_PATH", "~/gone/bin/bash.exe"), ShellKind::PowerShell);
    }

    #[test]
    fn only_git_bash_reads_a_drive_from_the_first_folder() {
        assert_eq!(windows_path("/c/Users/dev/a.sh", Some(ShellKind::GitBash)), "C:/Users/dev/a.sh");
        assert_eq!(windows_path("/usr/bin/env", Some(ShellKind::GitBash)), "/usr/bin/env");
        assert_eq!(windows_path(r"/c/x\a.ps1", Some(ShellKind::PowerShell)), "/c/x/a.ps1");
    }
}
