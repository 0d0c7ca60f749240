//! The code that a command handler runs: its command line, code in its arguments, and the scripts that it starts.

pub(super) mod answers;
pub(super) mod caught_exit;
mod event_flow;
mod exit_point;
pub(super) mod exits;
pub(super) mod fields;
mod language;
pub(super) mod lexical;
mod literal;
pub(super) mod preamble;
pub(super) mod purpose;
pub(super) mod script;
mod source;
pub(super) mod stdin;
pub(super) mod variables;

use std::path::Path;

pub(super) use language::{Language, language_of, shebang_program};
pub(super) use source::{Code, CodeOrigin};

use super::checked::CheckedHook;
use crate::analysis::launch::{self, Launch};
use crate::system::disk;

/// Longer scripts are not checked. They are usually bundles, in which finding a few words proves nothing.
const LONGEST_SCRIPT: usize = 128 * 1024;
const MAX_SCRIPTS: usize = 8;
/// The kernel reads no more of a script's first line than this.
const LONGEST_SHEBANG: u64 = 256;

impl Code<'_> {
    /// The offset at which it first tries to block, by its status or by an answer of any shape.
    pub fn first_refusal(&self) -> Option<usize> {
        let exit = exits::exits(self).into_iter().find(exits::ExitPoint::blocks);
        exit.map(|exit| exit.at)
            .or_else(|| Some(answers::answers(self).into_iter().find(answers::PrintedAnswer::refuses)?.at))
    }
}

/// All that a command handler is known to run.
pub(super) fn read<'a>(checked: CheckedHook<'a>, launches: &'a [Launch]) -> Vec<Code<'a>> {
    let line = checked.command_line().map(|line| Code::new(CodeOrigin::CommandLine, Language::Sh, line));
    let snippets = launch::snippets(checked.hook.handler(), checked.host);
    let mut all = Vec::from_iter(line);
    all.extend(snippets.iter().filter_map(|snippet| {
        Some(Code::new(CodeOrigin::Argument, language_of(&snippet.interpreter)?, &snippet.code))
    }));
    let caller = if snippets.is_empty() { Language::Sh } else { Language::OtherShell };
    let scripts =
        launches.iter().filter(|it| it.path.is_some() && (checked.obeys_shebang() || it.interpreter.is_some()));
    all.extend(scripts.take(MAX_SCRIPTS).filter_map(|launch| script(launch, caller)));
    all
}

/// Reads a script. `caller` is the shell that runs a script which has no `#!` line.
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
    Some(Code::new(CodeOrigin::Script(launch), language?, &source))
}

/// As much of a script as the kernel reads to find its interpreter.
pub(super) fn opening(script: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&disk::read_start(script, LONGEST_SHEBANG).ok()?).into_owned())
}
