//! A flat view of shell code. It needs no grammar, so it also serves for scripts in any of bash's syntax.

use std::ops::Range;

use super::lexer::{self, DEEPEST, Expansion, Token, Word};

const KEYWORDS: &[&str] = &["if", "then", "else", "elif", "while", "until", "do", "!", "{"];

#[derive(Default)]
pub struct Outline {
    /// In the order of the text.
    pub statements: Vec<Statement>,
    pub expansions: Vec<Expansion>,
    pub operators: Vec<(&'static str, Range<usize>)>,
    here_documents: Vec<(usize, Range<usize>)>,
}

/// The words between two control operators.
#[derive(Default)]
pub struct Statement {
    pub at: usize,
    /// The leading keywords, such as `if` and `!`.
    pub keywords: Vec<&'static str>,
    /// The program and its arguments, without leading assignments.
    pub words: Vec<Word>,
    pub redirections: Vec<(&'static str, Word)>,
    /// The operators on either side, which are empty at the ends of the text.
    pub after: &'static str,
    pub before: &'static str,
    /// It is inside `$(...)`.
    pub is_captured: bool,
}

impl Statement {
    /// Empty unless it is written plainly.
    pub fn program(&self) -> &str {
        self.words.first().and_then(Word::bare).unwrap_or_default()
    }

    pub fn operands(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn ends_block(&self) -> bool {
        matches!(self.program(), "fi" | "done" | "esac" | "}")
    }

    /// Whether some of its output goes elsewhere.
    pub fn is_redirected(&self) -> bool {
        self.redirections.iter().any(|(operator, _)| operator.contains('>'))
    }

    /// Whether a pipe or a redirection gives it its input.
    pub fn is_fed(&self) -> bool {
        self.after == "|" || self.redirections.iter().any(|(operator, _)| operator.starts_with('<'))
    }
}

impl Outline {
    /// The statements that always run: those before the first that can branch, leave or define a function.
    pub fn prelude(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().take_while(|statement| {
            let branches = !statement.keywords.is_empty() || matches!(statement.after, "&&" | "||" | "(");
            !branches && !matches!(statement.program(), "case" | "for" | "exit" | "exec" | "function")
        })
    }

    /// The span of the here-document that a statement reads.
    pub fn here_document(&self, statement: &Statement) -> Option<Range<usize>> {
        let (_, delimiter) = statement.redirections.iter().find(|(operator, _)| matches!(*operator, "<<" | "<<-"))?;
        let index = self.here_documents.binary_search_by_key(&delimiter.span.start, |(at, _)| *at).ok()?;
        Some(self.here_documents[index].1.clone())
    }

    fn add(&mut self, tokens: Vec<Token>, blank: impl Fn() -> Statement) {
        let (mut statement, mut redirection) = (blank(), None);
        for token in tokens {
            match token {
                Token::Operator(operator, span) => {
                    redirection = operator.contains(['<', '>']).then_some(operator);
                    if redirection.is_none() {
                        let ended = std::mem::replace(&mut statement, Statement { at: span.end, ..blank() });
                        let continues = operator == "\n" && ended.words.is_empty() && ended.after.contains('|');
                        statement.after = if continues { ended.after } else { operator };
                        self.push(Statement { before: operator, ..ended });
                    }
                    self.operators.push((operator, span));
                }
                Token::Word(word) => match redirection.take() {
                    Some(operator) => statement.redirections.push((operator, word)),
                    None if !statement.words.is_empty() => statement.words.push(word),
                    None => {
                        statement.at = word.span.start;
                        match KEYWORDS.iter().find(|keyword| word.bare() == Some(keyword)) {
                            Some(keyword) => statement.keywords.push(keyword),
                            None => statement.words.extend(word.assignment().is_none().then_some(word)),
                        }
                    }
                },
            }
        }
        self.push(statement);
    }

    fn push(&mut self, statement: Statement) {
        if !(statement.words.is_empty() && statement.keywords.is_empty() && statement.redirections.is_empty()) {
            self.statements.push(statement);
        }
    }
}

/// `None` when a quote or substitution is left open.
pub fn outline(source: &str) -> Option<Outline> {
    let (tokens, inner) = lexer::lex_deeply(source)?;
    let mut outline =
        Outline { expansions: inner.expansions, here_documents: inner.here_documents, ..Outline::default() };
    outline.add(tokens, Statement::default);
    for tokens in inner.substitutions {
        outline.add(tokens, || Statement { is_captured: true, ..Statement::default() });
    }
    outline.statements.sort_by_key(|statement| statement.at);
    outline.here_documents.sort_by_key(|(at, _)| *at);
    Some(outline)
}

/// Whether every shell would find a quote or substitution unclosed.
pub fn is_left_open(source: &str) -> bool {
    // In these, quotes and parentheses need not pair up.
    let is_subtle = ["case ", "<<", "$'"].iter().any(|construct| source.contains(construct))
        || source.split("${").skip(1).any(|rest| rest.split('}').next().is_some_and(|inside| inside.contains('\'')));
    !is_subtle && source.matches('$').count() < DEEPEST && lexer::lex(source).is_none()
}
