//! The code that a command handler runs: its command line, code in its arguments, and the scripts that it starts.

pub(super) mod answers;
pub(super) mod exits;
pub(super) mod fields;
mod literal;
pub(super) mod preamble;
pub(super) mod variables;

use std::path::Path;

use super::Severity;
use super::checked::Checked;
use crate::analysis::launch::{self, Launch};
use crate::analysis::shell::{self, Outline};
use crate::system::disk;

/// Longer scripts are bundles, where a few words prove nothing. They are not judged.
const LONGEST_SCRIPT: usize = 128 * 1024;
const MOST_SCRIPTS: usize = 8;
/// The kernel reads no more of a script's first line than this.
const LONGEST_SHEBANG: u64 = 256;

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

    /// Where it first means to block, by its status or by an answer of any shape.
    pub fn first_refusal(&self) -> Option<usize> {
        let exit = exits::exits(self).into_iter().find(exits::Exit::blocks);
        exit.map(|exit| exit.at).or_else(|| Some(answers::answers(self).into_iter().find(answers::Answer::refuses)?.at))
    }

    /// What the command line says is certain. A script may never reach the line.
    pub fn gravest(&self) -> Severity {
        if self.launch().is_some() { Severity::Warning } else { Severity::Error }
    }
}

/// All that a command handler is known to run.
pub(super) fn read<'a>(checked: Checked<'a>, launches: &'a [Launch]) -> Vec<Code<'a>> {
    let line = checked.command_line().map(|line| Code::new(Origin::CommandLine, Language::Sh, line));
    let snippets = launch::snippets(checked.hook.handler(), checked.host);
    let mut all = Vec::from_iter(line);
    all.extend(
        snippets
            .iter()
            .filter_map(|snippet| Some(Code::new(Origin::Argument, language_of(&snippet.interpreter)?, &snippet.code))),
    );
    let caller = if snippets.is_empty() { Language::Sh } else { Language::OtherShell };
    let scripts =
        launches.iter().filter(|it| it.path.is_some() && (checked.obeys_shebang() || it.interpreter.is_some()));
    all.extend(scripts.take(MOST_SCRIPTS).filter_map(|launch| script(launch, caller)));
    all
}

/// `caller` is the shell that runs a script which has no `#!` line.
fn script(launch: &Launch, caller: Language) -> Option<Code<'_>> {
    let path = launch.path.as_deref()?;
    if path.metadata().ok()?.len() > LONGEST_SCRIPT as u64 {
        return None;
    }
    let bytes = disk::read_start(path, LONGEST_SCRIPT as u64).ok().filter(|bytes| !bytes.contains(&0))?;
    let source = String::from_utf8_lossy(&bytes);
    let extension = path.extension().and_then(|extension| extension.to_str());
    let language = match (launch.interpreter.as_deref(), shebang_program(&source)) {
        (Some("uv"), _) | (None, Some("uv")) => (extension == Some("py")).then_some(Language::Python),
        (Some(interpreter), _) | (None, Some(interpreter)) => language_of(interpreter),
        (None, None) => matches!(extension, None | Some("sh")).then_some(caller),
    };
    Some(Code::new(Origin::Script(launch), language?, &source))
}

/// As much of a script as the kernel reads to find its interpreter.
pub(super) fn opening(script: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&disk::read_start(script, LONGEST_SHEBANG).ok()?).into_owned())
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
        _ => (interpreter == "py" || interpreter.starts_with("python")).then_some(Language::Python),
    }
}
