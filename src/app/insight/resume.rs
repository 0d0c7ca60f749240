//! The command that carries on with a session.

use std::path::{Path, PathBuf};

use super::request::{PageRequest, RequestSources, StepResult};
use crate::app::history::summary::SessionSummary;
use crate::system::System;
use crate::text;
use crate::transcript::TranscriptFile;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resume {
    pub folder: Option<PathBuf>,
    pub command: String,
}

impl Resume {
    /// `files` are the session's transcripts. `unusual_config_dirs` are the config folders other than `~/.claude`. The
    /// error says why it cannot be resumed.
    pub fn of(
        id: &str,
        summary: &SessionSummary,
        files: &[&TranscriptFile],
        unusual_config_dirs: &[PathBuf],
    ) -> Result<Self, &'static str> {
        let main = files.iter().filter(|file| file.agent_id().is_none()).max_by_key(|file| file.modified);
        let main = main.ok_or("It has no transcript, so it cannot be resumed.")?;
        // Claude Code goes by the file's name, and looks for it in the folder that is named after the current one.
        let id = main.session_id().unwrap_or(id);
        let mut folders = summary.cwd().into_iter().chain(summary.repositories.keys().map(String::as_str));
        let folder = folders.find(|folder| is_named_after(main.project(), folder)).or(summary.cwd());
        let config_dir = unusual_config_dirs.iter().find(|folder| main.path().starts_with(folder));
        let command = command_for(System::CURRENT, id, folder, config_dir.and_then(|folder| folder.to_str()));
        let command = command.ok_or("Its id or its folder has characters that are not safe in a command.")?;
        Ok(Self { folder: folder.map(PathBuf::from), command })
    }
}

fn is_named_after(project: &str, folder: &str) -> bool {
    let spelt = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    folder.encode_utf16().map(spelt).eq(project.bytes())
}

/// The command is for PowerShell on Windows, and for sh, bash, zsh and fish elsewhere.
fn command_for(system: System, id: &str, folder: Option<&str>, config_dir: Option<&str>) -> Option<String> {
    let is_unsafe =
        |word: &str| word.starts_with('-') || word.chars().any(|it| it == '\n' || text::is_unsafe_to_show(it));
    if [Some(id), folder, config_dir].into_iter().flatten().any(is_unsafe) {
        return None;
    }
    let quoted = |word: &str| quoted(system, word);
    let claude = format!("claude --resume {}", quoted(id));
    Some(if system == System::Windows {
        let variable = config_dir.map(|dir| format!("$env:CLAUDE_CONFIG_DIR = '{}'; ", in_powershell_quotes(dir)));
        let claude = variable.unwrap_or_default() + &claude;
        folder.map_or(claude.clone(), |folder| format!("cd -LiteralPath {}; if ($?) {{ {claude} }}", quoted(folder)))
    } else {
        let variable = config_dir.map(|dir| format!("CLAUDE_CONFIG_DIR={} ", quoted(dir))).unwrap_or_default();
        folder.map(|folder| format!("cd {} && ", quoted(folder))).unwrap_or_default() + &variable + &claude
    })
}

fn quoted(system: System, word: &str) -> String {
    let plain = if system == System::Windows { r"/._-:\" } else { "/._-" };
    if !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || plain.contains(letter)) {
        word.to_owned()
    } else if system == System::Windows {
        format!("'{}'", in_powershell_quotes(word))
    } else {
        // fish gives a backslash a meaning within quotes, so that is put outside them too.
        let spelt = |letter: char| if matches!(letter, '\'' | '\\') { format!(r"'\{letter}'") } else { letter.into() };
        format!("'{}'", word.chars().map(spelt).collect::<String>())
    }
}

/// PowerShell takes curly quotes for straight ones.
fn in_powershell_quotes(word: &str) -> String {
    word.chars().flat_map(|letter| std::iter::repeat_n(letter, 1 + usize::from("'‘’‚‛".contains(letter)))).collect()
}

/// Asks whether a folder exists.
#[derive(Clone, PartialEq)]
pub(crate) struct FolderRequest(pub PathBuf);

impl PageRequest for FolderRequest {
    type Response = bool;
    type Saved = ();

    fn step(&self, (): &mut (), _: RequestSources) -> StepResult<bool> {
        StepResult::Complete(Path::is_dir(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_shells_quoting() {
        let command = |system, folder| command_for(system, "ab-1", Some(folder), None).unwrap();
        assert_eq!(command(System::Linux, "/srv/shop"), "cd /srv/shop && claude --resume ab-1");
        assert_eq!(command(System::MacOs, r"/it's $x\"), r"cd '/it'\''s $x'\\'' && claude --resume ab-1");
        assert_eq!(
            command(System::Windows, r"C:\it’s [1]"),
            r"cd -LiteralPath 'C:\it’’s [1]'; if ($?) { claude --resume ab-1 }"
        );
    }

    #[test]
    fn what_a_terminal_or_claude_would_obey_gives_no_command() {
        assert_eq!(command_for(System::Linux, "--help", None, None), None);
        assert_eq!(command_for(System::Linux, "a", Some("/a\u{3}b"), None), None);
    }
}
