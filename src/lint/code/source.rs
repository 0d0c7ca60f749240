//! One piece of code that a hook runs.

use std::cell::OnceCell;

use super::exit_point::ExitPoint;
use super::language::Language;
use super::lexical;
use super::script::{self, ScriptFacts};
use crate::analysis::launch::Launch;
use crate::analysis::shell::{self, ShellSyntax};
use crate::lint::Severity;

#[derive(Clone, Copy)]
pub(in crate::lint) enum CodeOrigin<'a> {
    CommandLine,
    /// The code is an argument, as in `bash -c`.
    Argument,
    Script(&'a Launch),
}

pub(in crate::lint) struct Code<'a> {
    pub origin: CodeOrigin<'a>,
    pub language: Language,
    /// Comments are blanked out, and lines keep their numbers.
    pub text: String,
    /// This is empty unless it is shell code that could be parsed.
    pub syntax: ShellSyntax,
    /// Most rules ask for these, so they are looked for only once.
    pub(super) exits: OnceCell<Vec<ExitPoint>>,
}

impl<'a> Code<'a> {
    pub fn new(origin: CodeOrigin<'a>, language: Language, source: &str) -> Self {
        let (text, syntax) = match language {
            Language::Python | Language::Node => (lexical::without_comments(source, language), None),
            Language::Sh | Language::OtherShell => {
                let blank = |line: &str| line.trim_start().starts_with('#') && line.ends_with('\n');
                let lines = source.split_inclusive('\n');
                let text = lines.map(|line| if blank(line) { " ".repeat(line.len() - 1) + "\n" } else { line.into() });
                (text.collect(), shell::parse(source))
            }
        };
        let mut syntax = syntax.unwrap_or_default();
        // Rules look at the neighbours of a statement, and an assignment between two makes no difference to them.
        syntax.statements.retain(|statement| !statement.only_assigns());
        Self { origin, language, text, syntax, exits: OnceCell::new() }
    }

    pub fn is_shell(&self) -> bool {
        matches!(self.language, Language::Sh | Language::OtherShell)
    }

    /// Reads Python or JavaScript. There are no facts about shell code.
    pub fn with_facts<T>(&self, inspect: impl for<'b> FnOnce(&'b ScriptFacts<'b>) -> T) -> T {
        let tokens = if self.is_shell() { Vec::new() } else { script::tokenise(&self.text, self.language) };
        inspect(&ScriptFacts::new(&tokens, self.language))
    }

    pub fn launch(&self) -> Option<&'a Launch> {
        if let CodeOrigin::Script(launch) = self.origin { Some(launch) } else { None }
    }

    /// The highest severity for a fault in it. A command line always runs, but a script may never reach the line.
    pub fn max_severity(&self) -> Severity {
        if self.launch().is_some() { Severity::Warning } else { Severity::Error }
    }
}
