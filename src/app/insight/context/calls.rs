//! Follows a thread's tool calls: what each is about, and which of them keep failing.

use std::borrow::Cow;

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::parts::{PartId, PartKind, PartTable};
use crate::analysis::shell;
use crate::app::live::call_summary::relative;
use crate::app::live::{FailureStreaks, LOOP_FAILURES};
use crate::transcript::{Text, ToolOutput, ToolUse};

/// Programs that only prepare for the one that a command is about.
const PREPARING_PROGRAMS: [&str; 8] = ["", "cd", "pushd", "export", "set", "source", ".", "for"];
/// Programs that run another, which is among their arguments.
const WRAPPERS: [&str; 5] = ["sudo", "env", "time", "timeout", "nohup"];
/// The program is named near the start, and what follows can be a whole file.
const COMMAND_BYTES: usize = 400;

/// The same call, which failed several times with no success or edit in between.
#[derive(Clone, Debug)]
pub(crate) struct FailureLoop {
    /// The part of the call's results, whose name says what was called.
    pub part: PartId,
    /// The index of the step that made each failed call.
    pub steps: Vec<usize>,
}

struct OpenCall {
    result_part: PartId,
    /// The same for each call that has this tool and input.
    key: u64,
    is_edit: bool,
    step: usize,
}

#[derive(Default)]
pub(super) struct CallLog {
    /// These three are keyed by a hash of the call's id, or by the call's key.
    open: HashMap<u64, OpenCall>,
    skills: HashMap<u64, PartId>,
    /// The latest run of failures of each call.
    failures: HashMap<u64, FailureLoop>,
    ended_loops: Vec<FailureLoop>,
    streaks: FailureStreaks,
}

impl CallLog {
    /// Returns the part of the call itself.
    pub fn open(&mut self, call: &ToolUse, cwd: &Text, step: usize, parts: &mut PartTable) -> PartId {
        let (tool, id) = (call.name().as_str(), xxh3_64(call.id.as_written()));
        let mut key = xxh3_64(tool.as_bytes());
        let mut name = Cow::Borrowed(tool);
        for (field, value) in call.input.members() {
            // The model words the description of a repeated call anew.
            if field != "description" {
                key = xxh3_64_with_seed(value.as_written(), key);
            }
            let is_subject = matches!(&*field, "file_path" | "notebook_path" | "skill" | "subagent_type" | "command");
            let Some(text) = (is_subject && name == tool).then(|| value.text()).flatten() else { continue };
            let subject =
                if field == "command" { program_of(&text) } else { relative(&text, &cwd.decode()).to_owned() };
            if field == "skill" {
                self.skills.insert(id, parts.id(PartKind::SkillBody, &subject));
            }
            name = [tool, &subject].join(" ").into();
        }
        let result_part = parts.id(PartKind::ToolResult, &name);
        self.open.insert(id, OpenCall { result_part, key, is_edit: FailureStreaks::is_edit(tool), step });
        parts.id(PartKind::ToolCall, &name)
    }

    pub fn result_part(&self, call_id: &Text) -> Option<PartId> {
        self.open.get(&xxh3_64(call_id.as_written())).map(|call| call.result_part)
    }

    pub fn skill_of(&self, call_id: &Text) -> Option<PartId> {
        self.skills.get(&xxh3_64(call_id.as_written())).copied()
    }

    pub fn close(&mut self, result: &ToolOutput) {
        let Some(call) = self.open.remove(&xxh3_64(result.call_id.as_written())) else { return };
        if result.is_stopped_by_user {
            return;
        }
        let failures = self.streaks.note(call.key, call.is_edit, result.is_error);
        if failures <= 1 {
            self.ended_loops.extend(self.failures.remove(&call.key).filter(|run| run.steps.len() >= LOOP_FAILURES));
        }
        if failures > 0 {
            let new = || FailureLoop { part: call.result_part, steps: Vec::new() };
            self.failures.entry(call.key).or_insert_with(new).steps.push(call.step);
        }
    }

    pub fn loops(&self) -> impl Iterator<Item = &FailureLoop> {
        self.ended_loops.iter().chain(self.failures.values().filter(|run| run.steps.len() >= LOOP_FAILURES))
    }
}

/// The name of the program that a shell command is about.
fn program_of(command: &str) -> String {
    let start = &command[..command.floor_char_boundary(COMMAND_BYTES)];
    let is_plain = |word: &&str| !word.is_empty() && !word.contains(['=', '$', '"', '\'', '`', '(', '#', ';']);
    let is_program = |word: &&str| {
        is_plain(word) && !WRAPPERS.contains(word) && !word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
    };
    let file_name = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
    // Most commands start with their program, and need no parsing.
    let first = start.split_whitespace().next().unwrap_or_default();
    let leads_on = [&PREPARING_PROGRAMS[..], &WRAPPERS, &["if", "while"]].iter().any(|words| words.contains(&first));
    if !leads_on && !first.starts_with(['#', '(', '{']) && !first.contains('=') {
        let name = file_name(first.trim_end_matches(';').trim_matches(['"', '\'']));
        return if is_plain(&name.as_str()) { name } else { String::new() };
    }
    let program_in = |syntax: shell::ShellSyntax| {
        let mut statements =
            syntax.statements.iter().filter(|it| !it.is_captured && !PREPARING_PROGRAMS.contains(&it.program()));
        statements.find_map(|it| it.words.iter().filter_map(shell::Word::bare).find(is_program)).map(file_name)
    };
    // Parsing is slow, and the first line mostly names the program.
    let first_line = start.trim_start().split_once('\n').map(|(line, _)| line).filter(|line| !line.ends_with('\\'));
    // A quotation that was cut off does not parse, so the command is tried without it.
    let whole = || shell::parse(start).or_else(|| shell::parse(start.rsplit_once(['"', '\''])?.0));
    let program = first_line.and_then(shell::parse).and_then(program_in).or_else(|| program_in(whole()?));
    program.or(Some(first).filter(is_program).map(file_name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_named_after_the_program_that_does_its_work() {
        for command in [
            "pytest -q",
            "/usr/bin/pytest",
            "\"$VENV/bin/pytest\" tests",
            "pytest; echo done",
            "cd 'my shop' && pytest -q | tail",
            "TOKEN=$(cat key) pytest",
            "# Run the tests\ntimeout 60 pytest",
            "source .venv/bin/activate; sudo -E pytest -k \"cut off",
            "for file in a b; do pytest $file; done",
            "cd shop && pytest -q\necho done",
            "cd shop &&\npytest -q",
            "KEY=$(cat key |\ntr -d x) pytest",
            "KEY='one two\nthree' \\\n  pytest",
        ] {
            assert_eq!(program_of(command), "pytest", "{command}");
        }
        assert_eq!(["cd src", "KEY=hunter2", ""].map(program_of), ["cd", "", ""]);
    }
}
