//! The code that a command handler runs: its command line, code in its arguments, and the scripts that it starts.

pub(super) mod answers;
pub(super) mod exits;
mod literal;
pub(super) mod variables;

use std::path::Path;

use super::context::{Checked, Context};
use super::fix::Safety;
use super::{Finding, Severity};
use crate::hook::HandlerType;
use crate::hook::launch::{self, LONGEST_TEXT, Launch, Need};
use crate::hook::shell::{self, Outline};
use crate::settings::files;

/// Longer scripts are bundles, where a few words prove nothing. They are not judged.
const LONGEST_SCRIPT: usize = 128 * 1024;
const MOST_SCRIPTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    /// Run by `sh`, whatever that is.
    Sh,
    /// Run by another shell, or by one that is not known.
    OtherShell,
    Python,
    Node,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    CommandLine,
    /// As in `bash -c`.
    Argument,
    Script(&'a Launch),
}

pub(super) struct Code<'a> {
    pub origin: Origin<'a>,
    pub language: Language,
    /// Comments are blanked out, and lines keep their numbers.
    pub text: String,
    /// Empty unless it is shell code that is understood.
    pub outline: Outline,
}

impl<'a> Code<'a> {
    fn new(origin: Origin<'a>, language: Language, source: &str) -> Self {
        let (text, outline) = match language {
            Language::Python | Language::Node => (literal::without_comments(source, language), None),
            Language::Sh | Language::OtherShell => {
                let blank = |line: &str| line.trim_start().starts_with('#') && line.ends_with('\n');
                let lines = source.split_inclusive('\n');
                let text = lines.map(|line| if blank(line) { " ".repeat(line.len() - 1) + "\n" } else { line.into() });
                (text.collect(), shell::outline(source))
            }
        };
        Self { origin, language, text, outline: outline.unwrap_or_default() }
    }

    pub fn is_shell(&self) -> bool {
        matches!(self.language, Language::Sh | Language::OtherShell)
    }

    pub fn launch(&self) -> Option<&'a Launch> {
        if let Origin::Script(launch) = self.origin { Some(launch) } else { None }
    }

    /// The subject of a message about this offset.
    pub fn place(&self, context: &Context<'_>, at: usize) -> String {
        let Some(path) = self.launch().and_then(|launch| launch.path.as_deref()) else { return "the command".into() };
        let line = self.text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
        format!("line {line} of {}", context.short_path(path))
    }

    /// What the command line says is certain. A script may never reach the line.
    pub fn gravest(&self) -> Severity {
        if self.launch().is_some() { Severity::Warning } else { Severity::Error }
    }
}

impl<'a> Context<'a> {
    /// Commands on Windows run under Git Bash or PowerShell, which are not modelled.
    pub fn command_hooks(&self) -> impl Iterator<Item = Checked<'a>> {
        let is_command = |checked: &Checked<'_>| checked.hook.handler().kind() == Some(HandlerType::Command);
        self.hooks.iter().copied().filter(move |checked| !cfg!(windows) && is_command(checked))
    }

    pub fn code_of(&self, checked: Checked<'a>) -> Vec<Code<'a>> {
        let line = checked.command_line().map(|line| Code::new(Origin::CommandLine, Language::Sh, line));
        let snippets = launch::snippets(checked.hook.handler());
        let mut all = Vec::from_iter(line);
        all.extend(snippets.iter().filter_map(|snippet| {
            Some(Code::new(Origin::Argument, language_of(&snippet.interpreter)?, &snippet.code))
        }));
        let caller = if snippets.is_empty() { Language::Sh } else { Language::OtherShell };
        let launches = self.setup.launches(checked.index).iter().filter(|launch| launch.path.is_some());
        all.extend(launches.take(MOST_SCRIPTS).filter_map(|launch| script(launch, caller)));
        all
    }

    /// Whether the settings' `env`, or the environment, gives hooks this variable.
    pub fn is_in_env(&self, name: &str) -> bool {
        self.setup.settings().values("env").any(|(_, env)| env.get(name).is_some())
            || self.setup.places().variable(name).is_some()
    }

    /// Whether a script also serves other events, so that a line of it may not be meant for this one.
    pub fn is_shared(&self, checked: Checked<'_>, code: &Code<'_>) -> bool {
        let Some(launch) = code.launch() else { return false };
        let mut others = self.hooks.iter().filter(|other| other.event.name != checked.event.name);
        code.text.contains("hook_event_name")
            || others.any(|other| self.setup.launches(other.index).iter().any(|theirs| theirs.path == launch.path))
    }
}

impl<'a> Checked<'a> {
    /// The command, if `/bin/sh` is given it.
    pub fn command_line(&self) -> Option<&'a str> {
        let handler = self.hook.handler();
        let is_for_sh = handler.arguments().is_none() && handler.text("shell") != Some("powershell");
        handler.command().filter(|line| is_for_sh && line.len() <= LONGEST_TEXT)
    }

    /// The command, and in exec form its arguments.
    pub fn command_texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let handler = self.hook.handler();
        handler.command().into_iter().chain(handler.arguments().unwrap_or_default())
    }

    /// A placeholder of plugins that makes the client refuse this hook.
    pub fn refused_plugin_variable(&self) -> Option<&'static str> {
        let is_named = |name: &&str| self.command_texts().any(|text| text.contains(&format!("${{{name}}}")));
        let mut names = variables::VARIABLES.in_plugins.iter().map(String::as_str);
        names.find(is_named).filter(|_| self.hook.plugin_root().is_none())
    }

    /// What follows when the client does not run the command at all.
    pub fn failure_to_run(&self) -> &'static str {
        match self.hook.handler().text("onFailure") {
            Some("block") => self.blocking_failure(),
            _ if self.event.guard && !self.hook.handler().is_async() => "lets every call through",
            _ => "fails every time",
        }
    }

    /// Some interpreters exit with 2 when their script is not there.
    pub fn failure_when_missing(&self, launch: &Launch) -> &'static str {
        let exits_with_2 = |name: &str| matches!(name, "sh" | "dash" | "." | "uv") || name.starts_with("python");
        if launch.interpreter.as_deref().is_some_and(exits_with_2) {
            self.blocking_failure()
        } else {
            self.failure(launch)
        }
    }

    pub fn finding(&self, severity: Severity, message: impl AsRef<str>) -> Finding {
        Finding::new(severity, self.field("command"), message).about(self.index)
    }

    /// Frontmatter is never edited.
    pub fn is_editable(&self) -> bool {
        self.hook.location().file().extension().is_some_and(|extension| extension == "json")
    }

    pub fn with_command(&self, finding: Finding, safety: Safety, command: Option<String>) -> Finding {
        let command = command.filter(|_| self.is_editable());
        finding.fixed_by(safety, command.map(|command| self.field("command").replace_with(command)))
    }

    /// The command line with every word that `rewrite` has another spelling for replaced, if there is one.
    pub fn respelt(&self, rewrite: impl Fn(&str) -> Option<String>) -> Option<String> {
        let line = self.command_line()?;
        let statements = shell::outline(line)?.statements;
        let words = statements.iter().filter(|statement| !statement.is_captured).flat_map(|statement| &statement.words);
        let mut respelt = line.to_owned();
        for word in words.rev() {
            if let Some(spelling) = rewrite(&line[word.span.clone()]) {
                respelt.replace_range(word.span.clone(), &spelling);
            }
        }
        (respelt != line).then_some(respelt)
    }
}

/// `caller` is the shell that runs a script which has no `#!` line.
fn script(launch: &Launch, caller: Language) -> Option<Code<'_>> {
    let path = launch.path.as_deref()?;
    if path.metadata().ok()?.len() > LONGEST_SCRIPT as u64 {
        return None;
    }
    let bytes = files::read_start(path, LONGEST_SCRIPT as u64).ok().filter(|bytes| !bytes.contains(&0))?;
    let source = String::from_utf8_lossy(&bytes);
    let extension = path.extension().and_then(|extension| extension.to_str());
    let language = match (launch.interpreter.as_deref(), shebang_program(&source)) {
        (Some("uv"), _) | (None, Some("uv")) => (extension == Some("py")).then_some(Language::Python),
        (Some(interpreter), _) | (None, Some(interpreter)) => language_of(interpreter),
        (None, None) => matches!(extension, None | Some("sh")).then_some(caller),
    };
    Some(Code::new(Origin::Script(launch), language?, &source))
}

/// The file name of the interpreter on a `#!` line, looking through `env`.
pub(super) fn shebang_program(source: &str) -> Option<&str> {
    let words = source.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut names = words.filter(|word| !word.contains('=')).filter_map(|word| Path::new(word).file_name()?.to_str());
    names.find(|name| *name != "env" && !name.starts_with('-'))
}

fn language_of(interpreter: &str) -> Option<Language> {
    match interpreter {
        "sh" | "dash" => Some(Language::Sh),
        "bash" | "zsh" | "ksh" | "." => Some(Language::OtherShell),
        "node" | "bun" | "deno" | "tsx" | "ts-node" => Some(Language::Node),
        _ => interpreter.starts_with("python").then_some(Language::Python),
    }
}

/// Whether the command line turns this code's failure into a status of its own.
pub(super) fn is_overruled(code: &Code<'_>) -> bool {
    code.launch().is_some_and(|launch| launch.need == Need::OrBlocks)
}
