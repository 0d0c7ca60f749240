//! The parsed form of shell code.
//!
//! It is a flat list of statements, each of which knows its place among the others. Splitting code into statements
//! needs no grammar, so a script that uses syntax which is not understood can still be searched.

use std::ops::Range;

use super::lexer::{Expansion, HereDocument, Word};

#[derive(Default)]
pub struct ShellSyntax {
    /// The statements in the order of the text, including those inside `$(...)`.
    pub statements: Vec<Statement>,
    pub expansions: Vec<Expansion>,
    pub operators: Vec<(&'static str, Range<usize>)>,
    /// These are sorted by the offset of their delimiter.
    pub(super) here_documents: Vec<HereDocument>,
    pub(super) structure: Structure,
}

/// How far the blocks of the code were understood.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Structure {
    Complete,
    /// The code ends inside an `if`, a loop, a `case` or a group.
    UnclosedBlock,
    /// The code is invalid, or uses syntax that is not modelled, such as an array or `((...))`.
    #[default]
    NotUnderstood,
}

/// The words between two control operators.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// The offset of the program's name, or of the last word before it if there is no program.
    pub at: usize,
    /// The leading keywords, such as `if` and `!`.
    pub keywords: Vec<&'static str>,
    /// The leading `NAME=value` words.
    pub assignments: Vec<Word>,
    /// The program and its arguments.
    pub words: Vec<Word>,
    pub redirections: Vec<(&'static str, Word)>,
    /// The control operator in front of it, which is empty at the start of the text.
    pub preceded_by: &'static str,
    /// The control operator that ends it, which is empty at the end of the text.
    pub followed_by: &'static str,
    /// It is inside `$(...)`.
    pub is_captured: bool,
    /// One of its redirections is not followed by a word, as in `<(...)`.
    pub(super) lacks_redirection_target: bool,
    pub(super) role: Role,
    /// This is reliable only in the result of [`ShellSyntax::commands`].
    pub flow: ControlFlow,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// A simple command, or the `for NAME in ...` that starts a loop.
    Command,
    /// The part of a `[[ ... ]]` test that follows an operator inside the brackets.
    RestOfTest,
    /// The name in `name() { ... }`.
    FunctionName,
    /// Anything else, such as `fi` or a pattern of `case`.
    #[default]
    Other,
}

/// When a command runs, and what happens if it fails.
#[derive(Clone, Copy, Debug, Default)]
pub struct ControlFlow {
    /// The offset of the code after `||` that runs when this command fails.
    pub fallback_at: Option<usize>,
    /// It follows `||`, so it runs only after a failure.
    pub is_fallback: bool,
    /// It is inside a branch, loop, function or group.
    pub is_nested: bool,
}

impl Statement {
    /// The program's name. It is empty if the name is quoted or holds an expansion.
    pub fn program(&self) -> &str {
        self.words.first().and_then(Word::bare).unwrap_or_default()
    }

    pub fn operands(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn starts_for_loop(&self) -> bool {
        self.program() == "for"
    }

    pub fn ends_block(&self) -> bool {
        matches!(self.program(), "fi" | "done" | "esac" | "}")
    }

    /// Whether some of its output goes elsewhere.
    pub fn redirects_output(&self) -> bool {
        self.redirections.iter().any(|(operator, _)| operator.contains('>'))
    }

    /// Whether a pipe or a redirection gives it its input.
    pub fn has_own_input(&self) -> bool {
        self.preceded_by == "|" || self.redirections.iter().any(|(operator, _)| operator.starts_with('<'))
    }

    /// Whether the statement is empty or only sets variables.
    pub fn only_assigns(&self) -> bool {
        self.words.is_empty() && self.keywords.is_empty() && self.redirections.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.only_assigns() && self.assignments.is_empty()
    }
}

impl ShellSyntax {
    /// The simple commands and the heads of `for` loops, in order, apart from those inside `$(...)`.
    /// Returns `None` unless all of the code's blocks are understood and closed.
    pub fn commands(&self) -> Option<Vec<Statement>> {
        if self.structure != Structure::Complete {
            return None;
        }
        let mut commands: Vec<Statement> = Vec::new();
        for statement in &self.statements {
            match statement.role {
                Role::Command => commands.push(statement.clone()),
                Role::RestOfTest => commands.last_mut()?.words.extend_from_slice(&statement.words),
                Role::FunctionName | Role::Other => {}
            }
        }
        Some(commands)
    }

    /// The names of the functions that the code defines.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().filter(|statement| statement.role == Role::FunctionName).map(Statement::program)
    }

    /// The statements that always run: those before the first that can branch, exit or define a function.
    pub fn unconditional_statements(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().take_while(|statement| {
            let branches = !statement.keywords.is_empty() || matches!(statement.preceded_by, "&&" | "||" | "(");
            !branches && !matches!(statement.program(), "case" | "for" | "exit" | "exec" | "function")
        })
    }

    /// The span of the here-document that a statement reads.
    pub fn here_document(&self, statement: &Statement) -> Option<Range<usize>> {
        let (_, delimiter) = statement.redirections.iter().find(|(operator, _)| matches!(*operator, "<<" | "<<-"))?;
        let index = self.here_documents.binary_search_by_key(&delimiter.span.start, |found| found.delimiter_at).ok()?;
        Some(self.here_documents[index].body.clone())
    }
}
