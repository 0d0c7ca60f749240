//! Groups tokens into statements.

use std::mem;

use super::flow;
use super::lexer::{self, MAX_DEPTH, ShellToken, Word};
use super::syntax::{ShellSyntax, Statement, Structure};

/// The keywords that a command can follow directly.
const KEYWORDS: &[&str] = &["if", "then", "else", "elif", "while", "until", "do", "!", "{"];

/// Returns `None` when a quote or substitution is left open.
pub fn parse(source: &str) -> Option<ShellSyntax> {
    let (tokens, embedded) = lexer::lex(source)?;
    let mut syntax = ShellSyntax {
        expansions: embedded.expansions,
        here_documents: embedded.here_documents,
        ..ShellSyntax::default()
    };
    let mut statements = split(tokens, &mut syntax);
    syntax.structure = flow::annotate(&mut statements, source);
    for tokens in embedded.substitutions {
        let captured = split(tokens, &mut syntax);
        statements.extend(captured.into_iter().map(|statement| Statement { is_captured: true, ..statement }));
    }
    statements.retain(|statement| !statement.is_empty());
    statements.sort_by_key(|statement| statement.at);
    syntax.statements = statements;
    syntax.here_documents.sort_by_key(|document| document.delimiter_at);
    Some(syntax)
}

/// Whether the code ends inside an `if`, a loop, a `case` or a group.
pub fn has_unclosed_block(source: &str) -> bool {
    parse(source).is_some_and(|syntax| syntax.structure == Structure::UnclosedBlock)
}

/// Whether every shell would find a quote or substitution unclosed.
pub fn has_unclosed_quote(source: &str) -> bool {
    // In these constructs, quotes and parentheses need not pair up.
    let is_uncertain = ["case ", "<<", "$'"].iter().any(|construct| source.contains(construct))
        || source.split("${").skip(1).any(|rest| rest.split('}').next().is_some_and(|inside| inside.contains('\'')));
    !is_uncertain && source.matches('$').count() < MAX_DEPTH && lexer::lex(source).is_none()
}

/// Splits at control operators, and records every operator in `syntax`. Empty statements are kept, so that each
/// control operator ends exactly one statement.
fn split(tokens: Vec<ShellToken>, syntax: &mut ShellSyntax) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut current = Statement::default();
    let mut redirection = None;
    for token in tokens {
        match token {
            ShellToken::Operator(operator, span) => {
                current.lacks_redirection_target |= redirection.is_some();
                redirection = operator.contains(['<', '>']).then_some(operator);
                if redirection.is_none() {
                    let continues_line =
                        operator == "\n" && current.words.is_empty() && current.preceded_by.contains('|');
                    let preceded_by = if continues_line { current.preceded_by } else { operator };
                    statements.push(Statement { followed_by: operator, ..current });
                    current = Statement { at: span.end, preceded_by, ..Statement::default() };
                }
                syntax.operators.push((operator, span));
            }
            ShellToken::Word(word) => match redirection.take() {
                Some(operator) => current.redirections.push((operator, word)),
                None => {
                    if ends_without_operator(&current, &word) {
                        statements.push(mem::take(&mut current));
                    }
                    add_word(&mut current, word);
                }
            },
        }
    }
    current.lacks_redirection_target |= redirection.is_some();
    statements.push(current);
    statements
}

/// A keyword needs no `;` before it in `{ a; } fi` or in `for name do`.
fn ends_without_operator(statement: &Statement, next: &Word) -> bool {
    statement.ends_block() || statement.starts_for_loop() && statement.words.len() == 2 && next.bare() == Some("do")
}

fn add_word(statement: &mut Statement, word: Word) {
    if statement.words.is_empty() {
        statement.at = word.span.start;
        if let Some(keyword) = KEYWORDS.iter().find(|keyword| word.bare() == Some(keyword)) {
            return statement.keywords.push(keyword);
        }
        if word.assignment().is_some() {
            return statement.assignments.push(word);
        }
    }
    statement.words.push(word);
}
