//! One hook as rules see it: its command, what happens when it fails, and findings about it.

use super::fix::Safety;
use super::variables::VARIABLES;
use super::{Finding, Severity};
use crate::analysis::launch::{Host, LONGEST_TEXT, Launch, Need, ShellKind};
use crate::analysis::shell;
use crate::hook::catalogue::EventInfo;
use crate::settings::{Hook, Location};

#[derive(Clone, Copy)]
pub(super) struct CheckedHook<'a> {
    pub index: usize,
    pub hook: &'a Hook,
    pub event: &'static EventInfo,
    pub host: &'a Host,
    /// Its event can stop a call, and nothing shows that the hook only watches.
    pub is_guard: bool,
}

impl<'a> CheckedHook<'a> {
    pub fn field(&self, name: &str) -> Location {
        self.hook.location().below(&[name])
    }

    /// Returns `None` for exec form.
    pub fn shell(&self) -> Option<ShellKind> {
        self.host.shell_for(self.hook.handler())
    }

    /// The command, if a POSIX shell is given it.
    pub fn command_line(&self) -> Option<&'a str> {
        let is_for_sh = self.shell().is_some_and(|shell| shell != ShellKind::PowerShell);
        self.hook.handler().command().filter(|line| is_for_sh && line.len() <= LONGEST_TEXT)
    }

    /// Whether the shell made the name of `launch` out of a Windows path, by dropping its unquoted backslashes.
    pub fn loses_backslashes(&self, launch: &Launch) -> bool {
        let is_source = |word: &str| {
            let tail = word.split_once('\\').map(|(_, tail)| tail.replace('\\', ""));
            tail.is_some_and(|tail| !tail.is_empty() && launch.name.ends_with(&tail))
        };
        let Some(line) = self.command_line() else { return false };
        line.split(' ').any(is_source) || !self.host.is_windows() && line.contains(".claude\\")
    }

    /// Whether a script that the hook starts directly is run by what its `#!` line names.
    pub fn obeys_shebang(&self) -> bool {
        !self.host.is_windows() || self.shell() == Some(ShellKind::GitBash)
    }

    /// The command, and in exec form its arguments.
    pub fn command_texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let handler = self.hook.handler();
        handler.command().into_iter().chain(handler.arguments().unwrap_or_default())
    }

    /// A plugin placeholder that this hook uses outside a plugin or skill. Claude Code refuses such a hook.
    pub fn refused_plugin_variable(&self) -> Option<&'static str> {
        let is_named = |name: &&str| self.command_texts().any(|text| text.contains(&format!("${{{name}}}")));
        let mut names = VARIABLES.in_plugins.iter().map(String::as_str);
        names.find(is_named).filter(|_| self.hook.plugin_root().is_none())
    }

    /// The consequence to report when the command fails with a status other than 2, or is not run at all.
    pub fn failure_to_run(&self) -> &'static str {
        match self.hook.handler().text("onFailure") {
            Some("block") => self.blocking_failure(),
            // Without Git Bash, Claude Code does not always let a call pass a guard that failed.
            _ if self.host.default_shell == ShellKind::PowerShell && self.shell().is_some() => "fails every time",
            _ if self.is_guard => "lets every call through",
            _ => "fails every time",
        }
    }

    /// The consequence to report when `launch` fails with a status other than 2.
    pub fn failure(&self, launch: &Launch) -> &'static str {
        match launch.need {
            Need::OrBlocks => self.blocking_failure(),
            Need::Silenced if !self.is_guard => "fails every time, in silence",
            _ => self.failure_to_run(),
        }
    }

    /// The consequence to report when the command exits with 2.
    pub fn blocking_failure(&self) -> &'static str {
        match self.event.name.as_str() {
            _ if self.hook.handler().is_async() => "fails every time",
            "PreToolUse" | "PreSkillShellCommand" => "blocks every matching call",
            "UserPromptSubmit" if self.hook.plugin_id().is_none() => "blocks every prompt",
            _ => "fails every time",
        }
    }

    /// The consequence to report when Claude Code does not receive the hook's refusal.
    pub fn failure_to_block(&self) -> &'static str {
        if self.event.guard { "lets the call through" } else { "it blocks nothing" }
    }

    /// The consequence to report when the script of `launch` is missing. Some interpreters exit with 2 in that case.
    pub fn failure_when_missing(&self, launch: &Launch) -> &'static str {
        let exits_with_2 = |name: &str| match name {
            // PowerShell turns any failure of a program into its own status 1.
            _ if self.shell() == Some(ShellKind::PowerShell) => false,
            "sh" | "." => self.host.default_shell == ShellKind::Dash,
            _ => matches!(name, "dash" | "uv" | "py") || name.starts_with("python"),
        };
        if launch.need != Need::Silenced && launch.interpreter.as_deref().is_some_and(exits_with_2) {
            self.blocking_failure()
        } else {
            self.failure(launch)
        }
    }

    pub fn finding(&self, severity: Severity, message: impl AsRef<str>) -> Finding {
        Finding::new(severity, self.field("command"), message).about(self.index)
    }

    pub fn is_editable(&self) -> bool {
        self.hook.location().is_in_json_file()
    }

    pub fn with_command(&self, finding: Finding, safety: Safety, command: Option<String>) -> Finding {
        let command = command.filter(|_| self.is_editable());
        finding.with_fix(safety, command.map(|command| self.field("command").replace_with(command)))
    }

    /// Replaces each word of the command line for which `rewrite` returns a new spelling. Returns `None` if nothing
    /// changes.
    pub fn rewritten_line(&self, rewrite: impl Fn(&str) -> Option<String>) -> Option<String> {
        let line = self.command_line()?;
        let statements = shell::parse(line)?.statements;
        let words = statements.iter().filter(|statement| !statement.is_captured).flat_map(|statement| &statement.words);
        let mut rewritten_line = line.to_owned();
        for word in words.rev() {
            if let Some(spelling) = rewrite(&line[word.span.clone()]) {
                rewritten_line.replace_range(word.span.clone(), &spelling);
            }
        }
        (rewritten_line != line).then_some(rewritten_line)
    }
}
