//! Which scripts and programs a command handler starts, as far as that is known without running it.

mod arguments;
mod expansion;
mod host;
mod powershell;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::analysis::shell::{self, Quoting, Statement, Word, WordPart};
use crate::hook::{Handler, HandlerType};
use arguments::Started;
pub use arguments::{is_interpreter, is_runner, takes_plain_paths};
pub use expansion::LONGEST_TEXT;
use expansion::{ExpandedWord, PLACEHOLDERS, expand, fill_in};
pub use host::{Host, ShellKind};

/// These may write the script that a later command starts.
const BUILD_TOOLS: &[&str] = &["make", "cargo", "go", "npm", "pnpm", "yarn", "tsc", "cc", "gcc", "git", "pip", "tar"];

/// A script or program that a handler starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The word after expansion.
    pub name: String,
    /// This is `None` for a program that is looked up on `PATH`.
    pub path: Option<PathBuf>,
    /// The program that reads the script, which then needs no execute bit.
    pub interpreter: Option<String>,
    pub need: Need,
    /// An unquoted variable held a space, so `name` is only the start of what was meant.
    pub is_split: bool,
    /// The path is relative to the conversation's working directory, which can change.
    pub follows_conversation: bool,
}

impl Launch {
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_named_in(&self, statement: &Statement) -> bool {
        statement.words.iter().any(|word| word.text().ends_with(self.file_name()))
    }
}

/// Code that a command hands to an interpreter as an argument.
pub struct Snippet {
    pub interpreter: String,
    pub code: String,
}

/// What the command does when a script or program cannot be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Required,
    /// The command exits with 2, as in `guard || exit 2`.
    OrBlocks,
    /// The command hides the failure, as in `format || true`.
    Silenced,
    /// The command first tests whether the script or program exists, or has another to fall back on.
    Optional,
}

/// What the handler starts from `folder`. A word that uses a variable which is not in `variables` is left out.
pub fn launches(handler: &Handler, host: &Host, folder: &Path, variables: HashMap<String, String>) -> Vec<Launch> {
    let mut finder =
        LaunchFinder { host: host.clone(), variables, folder: Some(folder.to_owned()), ..LaunchFinder::default() };
    finder.read_handler(handler);
    finder.launches
}

/// The file name of the first script that it starts, even where the folder is not known.
pub fn script_name(handler: &Handler) -> Option<String> {
    let mut finder = LaunchFinder::default();
    finder.read_handler(handler);
    finder.script_name
}

/// The code that the handler gives to interpreters as arguments, where its text is known.
pub fn snippets(handler: &Handler, host: &Host) -> Vec<Snippet> {
    let mut finder = LaunchFinder { host: host.clone(), ..LaunchFinder::default() };
    finder.read_handler(handler);
    finder.snippets
}

/// Follows a command line from left to right, and collects what it starts.
#[derive(Default)]
struct LaunchFinder {
    host: Host,
    /// This is `None` in exec form.
    shell: Option<ShellKind>,
    variables: HashMap<String, String>,
    folder: Option<PathBuf>,
    has_changed_folder: bool,
    snippets: Vec<Snippet>,
    functions: Vec<String>,
    /// An earlier command may have created any file, or tested that it exists.
    files_are_uncertain: bool,
    /// An earlier command may have redefined any program's name, or tested that the program exists.
    programs_are_uncertain: bool,
    /// Arguments of earlier commands, such as `command -v X` and `chmod +x X`.
    earlier_operands: Vec<String>,
    launches: Vec<Launch>,
    script_name: Option<String>,
}

impl LaunchFinder {
    fn read_handler(&mut self, handler: &Handler) {
        let Some(command) = handler.command().filter(|_| handler.kind() == Some(HandlerType::Command)) else { return };
        self.shell = self.host.shell_for(handler);
        let fields = match self.shell {
            None => {
                let words = [command].into_iter().chain(handler.arguments().unwrap_or_default());
                words.map(|text| fill_in(text, &self.variables)).collect()
            }
            Some(ShellKind::PowerShell) if !self.host.is_windows() => vec![fill_in("pwsh", &self.variables)],
            Some(ShellKind::PowerShell) => powershell::expand_line(command, &self.variables).unwrap_or_default(),
            Some(ShellKind::GitBash) if self.host.default_shell != ShellKind::GitBash => {
                vec![fill_in("bash", &self.variables)]
            }
            Some(ShellKind::Dash | ShellKind::OtherSh | ShellKind::GitBash) => return self.read_line(command),
        };
        for started in arguments::started(&fields) {
            self.start(started, Need::Required);
        }
    }

    /// The file or folder that a word names, if that can be known.
    fn locate(&self, word: &str) -> Option<PathBuf> {
        let path = PathBuf::from(self.native_spelling(word));
        if path.is_absolute() {
            return Some(path);
        }
        // Git Bash has folders of its own, such as `/usr` and `/tmp`.
        if path.has_root() && self.shell == Some(ShellKind::GitBash) {
            return None;
        }
        Some(self.folder.as_ref()?.join(path))
    }

    fn native_spelling(&self, word: &str) -> String {
        if self.host.is_windows() { host::windows_path(word, self.shell) } else { word.to_owned() }
    }

    fn read_line(&mut self, source: &str) {
        if source.len() > LONGEST_TEXT {
            return;
        }
        let Some(syntax) = shell::parse(source) else { return };
        let Some(commands) = syntax.commands() else { return };
        self.functions.extend(syntax.functions().map(str::to_owned));
        // The line tests the operating system, so it may name programs that only another system has.
        self.programs_are_uncertain |= ["uname", "OSTYPE"].iter().any(|test| source.contains(test));
        for command in &commands {
            if command.starts_for_loop() {
                // The loop gives its variable values that are not known.
                if let Some(name) = command.operands().first() {
                    self.variables.remove(&name.text());
                }
                continue;
            }
            let fields: Vec<_> = command.words.iter().flat_map(|word| expand(word, &self.variables)).collect();
            let need = match command.flow.fallback_at {
                _ if command.flow.is_fallback => Need::Optional,
                Some(at) => need_with_fallback(&commands, at),
                None => Need::Required,
            };
            self.programs_are_uncertain |=
                command.assignments.iter().filter_map(Word::assignment).any(|(name, _)| name == "PATH");
            for started in arguments::started(&fields) {
                self.start(started, need);
            }
            self.note_effects(command, &fields);
        }
    }

    fn start(&mut self, started: Started<'_>, need: Need) {
        let (field, interpreter) = match started {
            Started::Inline { code, .. } if !code.is_known => return,
            Started::Inline { code, interpreter } => {
                self.snippets.push(Snippet { interpreter: interpreter.to_owned(), code: code.text.clone() });
                if arguments::is_shell(interpreter) {
                    // If the inner shell may fail, as in `sh -c guard || true`, so may everything that it starts.
                    let first = self.launches.len();
                    self.read_line(&code.text);
                    for launch in self.launches[first..].iter_mut().filter(|launch| launch.need == Need::Required) {
                        launch.need = need;
                    }
                }
                return;
            }
            Started::Program(field) => (field, None),
            Started::Script { field, interpreter } => (field, Some(interpreter.to_owned())),
        };
        let spelling = self.native_spelling(&field.text);
        let is_path = interpreter.is_some() || spelling.contains('/');
        if is_path && self.script_name.is_none() && !arguments::is_runner(field.file_name()) {
            self.script_name = Some(field.file_name().to_owned()).filter(|name| !name.is_empty());
        }
        if !field.is_known || field.text.is_empty() || self.functions.contains(&field.text) {
            return;
        }
        let path = is_path.then(|| self.locate(&field.text)).flatten();
        // In PowerShell a bare name may be a cmdlet or an alias.
        let is_powershell = self.host.is_windows() && self.shell == Some(ShellKind::PowerShell);
        if path.is_none() && (is_path || is_powershell) {
            return;
        }
        let is_uncertain = self.files_are_uncertain
            || !is_path && self.programs_are_uncertain
            || self.earlier_operands.contains(&field.text);
        self.launches.push(Launch {
            name: field.text.clone(),
            path: path.map(|path| path.components().collect()),
            interpreter,
            need: if is_uncertain { Need::Optional } else { need },
            is_split: field.is_split,
            follows_conversation: is_path && !self.has_changed_folder && !Path::new(&spelling).has_root(),
        });
    }

    /// Records what a command changes for those after it.
    fn note_effects(&mut self, command: &Statement, fields: &[ExpandedWord]) {
        let operands = fields.get(1..).unwrap_or_default();
        let is_certain = !command.flow.is_nested && !command.flow.is_fallback;
        match fields.first().map(|field| field.text.as_str()) {
            None => self.assign(&command.assignments, command),
            Some("export" | "local" | "readonly" | "declare") => self.assign(&command.words, command),
            Some("read" | "unset") => {
                for name in operands {
                    self.variables.remove(&name.text);
                }
            }
            Some("cd" | "pushd") => {
                let target = operands.last().filter(|target| target.is_known && is_certain && target.text != "-");
                self.folder = target.and_then(|target| self.locate(&target.text));
                // `cd somewhere || exit 0` is a test for that folder.
                self.files_are_uncertain |= command.flow.fallback_at.is_some()
                    && self.variables.get("CLAUDE_PROJECT_DIR") != target.map(|target| &target.text);
                self.variables.remove("PWD");
                self.has_changed_folder = true;
            }
            Some("." | "source" | "eval") => {
                self.variables.retain(|name, _| name == "HOME" || PLACEHOLDERS.contains(&name.as_str()));
                self.programs_are_uncertain = true;
            }
            Some("[" | "[[" | "test") => {
                let is_file_test =
                    |field: &ExpandedWord| ["-e", "-f", "-x", "-r", "-s", "-d", "-L"].contains(&field.text.as_str());
                self.files_are_uncertain |= operands.iter().any(is_file_test);
                // It may test for the operating system, on which the programs depend.
                self.programs_are_uncertain = true;
            }
            Some("command" | "which" | "type" | "hash") => self.programs_are_uncertain = true,
            Some(program) => {
                self.files_are_uncertain |=
                    BUILD_TOOLS.contains(&program) && !operands.iter().any(|field| field.text == "diff")
            }
        }
        self.earlier_operands.extend(operands.iter().map(|field| field.text.clone()));
    }

    fn assign(&mut self, words: &[Word], command: &Statement) {
        for (name, mut value) in words.iter().filter_map(Word::assignment) {
            // An assignment's value is not split.
            for part in &mut value.parts {
                if let WordPart::Variable(_, quoting) | WordPart::VariableOr(_, quoting) = part {
                    *quoting = Quoting::Quoted;
                }
            }
            self.programs_are_uncertain |= name == "PATH";
            match expand(&value, &self.variables)
                .pop()
                .filter(|field| field.is_known && !command.flow.is_nested && !command.flow.is_fallback)
            {
                Some(field) => self.variables.insert(name.to_owned(), field.text),
                None => self.variables.remove(name),
            };
        }
    }
}

/// Judges by the commands after a `||`, which start at the offset `at`.
fn need_with_fallback(commands: &[Statement], at: usize) -> Need {
    let later = &commands[commands.partition_point(|command| command.at < at)..];
    let mut fallback = later.iter().take_while(|command| command.flow.is_fallback);
    let status = fallback.clone().find_map(|command| match command.words.as_slice() {
        [exit, status] if exit.bare() == Some("exit") => status.bare(),
        _ => None,
    });
    match status {
        Some("2") => Need::OrBlocks,
        None | Some("0") if fallback.all(|it| matches!(it.program(), "true" | ":" | "exit" | "echo")) => Need::Silenced,
        None | Some("0") => Need::Optional,
        Some(_) => Need::Required,
    }
}
