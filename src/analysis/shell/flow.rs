//! Works out which statements are commands, how deeply they are nested, and what runs when they fail.

use super::lexer::MAX_DEPTH;
use super::syntax::{Role, Statement, Structure};

/// Sets the `role` and `flow` of each statement. The list must still hold its empty statements.
pub(super) fn annotate(statements: &mut [Statement], source: &str) -> Structure {
    let mut tracker =
        FlowTracker { statements, source, lists: vec![AndOrList::default()], expected: Expected::Command };
    for index in 0..tracker.statements.len() {
        if tracker.read_words(index).and_then(|()| tracker.read_operator(index)).is_none() {
            return Structure::NotUnderstood;
        }
    }
    match tracker.expected {
        Expected::Pattern | Expected::Do | Expected::ClosingParenthesis => Structure::NotUnderstood,
        _ if tracker.lists.len() > 1 => Structure::UnclosedBlock,
        _ => Structure::Complete,
    }
}

/// The list of commands joined by `&&` and `||` that is being read at one level of nesting.
#[derive(Default)]
struct AndOrList {
    /// The index of its first statement that has no fallback yet.
    start: usize,
    is_after_or: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Command,
    /// The command after `&&`, `||` or a pipe, which may be on a later line.
    RightOperand,
    /// A pattern of `case` up to its `)`, or `esac`.
    Pattern,
    /// The `do` of a `for` loop.
    Do,
    /// The `]]` of a test.
    EndOfTest,
    /// The `)` after the name of a function.
    ClosingParenthesis,
}

/// Each method returns `None` when the code is not understood.
struct FlowTracker<'a> {
    statements: &'a mut [Statement],
    source: &'a str,
    /// There is one for the top level, and one for each open block.
    lists: Vec<AndOrList>,
    expected: Expected,
}

impl FlowTracker<'_> {
    fn read_words(&mut self, index: usize) -> Option<()> {
        let statement = &mut self.statements[index];
        match self.expected {
            Expected::EndOfTest => {
                statement.role = Role::RestOfTest;
                if ends_test(statement) {
                    self.expected = Expected::Command;
                }
                return Some(());
            }
            Expected::ClosingParenthesis => {
                return (statement.is_empty() && statement.followed_by == ")").then_some(());
            }
            Expected::Pattern if statement.program() != "esac" => return Some(()),
            Expected::Do if !statement.keywords.contains(&"do") => return Some(()),
            _ if statement.lacks_redirection_target => return None,
            _ if statement.is_empty() => {
                let is_arithmetic = statement.preceded_by == "(" && self.source[statement.at..].starts_with('(');
                return (!is_arithmetic).then_some(());
            }
            _ => self.expected = Expected::Command,
        }
        let opened = statement.keywords.iter().filter(|word| matches!(**word, "if" | "while" | "until" | "{")).count();
        for _ in 0..opened {
            self.open_block(index)?;
        }
        self.read_program(index)
    }

    fn read_program(&mut self, index: usize) -> Option<()> {
        let statement = &self.statements[index];
        match statement.program() {
            _ if statement.ends_block() => return self.close_block(),
            _ if statement.words.is_empty() && statement.assignments.is_empty() => return Some(()),
            "function" | "select" => return None,
            "case" => {
                self.expected = Expected::Pattern;
                return self.open_block(index);
            }
            "for" if statement.operands().is_empty() => return None,
            "for" => {
                self.expected = Expected::Do;
                self.open_block(index)?;
            }
            "[[" if !ends_test(statement) => self.expected = Expected::EndOfTest,
            name if statement.followed_by == "(" => {
                if name.is_empty() || !statement.operands().is_empty() {
                    return None;
                }
                self.statements[index].role = Role::FunctionName;
                self.expected = Expected::ClosingParenthesis;
                return Some(());
            }
            _ => {}
        }
        let statement = &mut self.statements[index];
        statement.role = Role::Command;
        statement.flow.is_fallback = self.lists.iter().any(|list| list.is_after_or);
        statement.flow.is_nested = self.lists.len() > 1;
        Some(())
    }

    /// Reads the operator that ends the statement at `index`.
    fn read_operator(&mut self, index: usize) -> Option<()> {
        let next = index + 1;
        match (self.expected, self.statements[index].followed_by) {
            (Expected::Pattern | Expected::ClosingParenthesis, ")") => self.expected = Expected::Command,
            (Expected::Pattern | Expected::ClosingParenthesis | Expected::Do | Expected::EndOfTest, _) => {}
            (Expected::RightOperand, "\n") | (_, "") => {}
            (_, "&&" | "|" | "|&") => self.expected = Expected::RightOperand,
            (_, "||") => {
                let fallback_at = self.statements[next].at;
                let list = self.lists.last_mut()?;
                for statement in &mut self.statements[list.start..next] {
                    statement.flow.fallback_at.get_or_insert(fallback_at);
                }
                *list = AndOrList { start: next, is_after_or: true };
                self.expected = Expected::RightOperand;
            }
            (_, operator) => {
                self.expected = if operator == ";;" { Expected::Pattern } else { Expected::Command };
                match operator {
                    "(" => self.open_block(next)?,
                    ")" => self.close_block()?,
                    _ => *self.lists.last_mut()? = AndOrList { start: next, is_after_or: false },
                }
            }
        }
        Some(())
    }

    fn open_block(&mut self, start: usize) -> Option<()> {
        self.lists.push(AndOrList { start, is_after_or: false });
        (self.lists.len() <= MAX_DEPTH).then_some(())
    }

    fn close_block(&mut self) -> Option<()> {
        self.lists.pop();
        (!self.lists.is_empty()).then_some(())
    }
}

fn ends_test(statement: &Statement) -> bool {
    statement.words.iter().any(|word| word.bare() == Some("]]"))
}
