//! Splits a script into tokens, and nests them by brackets and by Python's indentation.

use std::ops::Range;

use crate::lint::code::language::Language;
use crate::lint::code::lexical::{regex_length, string_length};

/// Code that is nested more deeply is not read.
const MAX_DEPTH: usize = 48;
/// Nor is code with more tokens in one statement or one pair of brackets. Lists of strings may have any length.
const LONGEST_STATEMENT: usize = 2048;
/// Longer operators come first. Any other sign is a token on its own.
const OPERATORS: &[&str] =
    &["===", "!==", "...", "==", "!=", "<=", ">=", "=>", "+=", ":=", "||", "&&", "??", "?.", "++", "--"];
/// Words that start no expression, so a bracket after one is not a call.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "as", "assert", "async", "await", "case", "catch", "const", "def", "elif", "else", "except", "export",
    "finally", "for", "function", "if", "import", "in", "lambda", "let", "new", "not", "of", "or", "raise", "return",
    "switch", "throw", "try", "typeof", "var", "while", "with",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a number.
    Word,
    Keyword,
    /// A string or a regular expression.
    String,
    Sign,
    EndOfStatement,
    Parentheses,
    SquareBrackets,
    Braces,
    /// An indented block of Python.
    Block,
}

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub at: usize,
    pub text: &'a str,
    /// What is inside brackets or a block, or the `{…}` parts of a string that is filled in.
    pub inner: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    pub fn span(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&self.text)
    }

    /// A string's text, without its quotes.
    pub fn string(&self) -> Option<&'a str> {
        (self.kind == Kind::String).then(|| self.text.get(1..self.text.len() - 1))?
    }
}

/// `text` must have no comments left. The result is empty if the code passes one of the limits above.
pub fn tokenise(text: &str, language: Language) -> Vec<Token<'_>> {
    Lexer { text, at: 0, language }.sequence(Kind::Block, 0, 0).unwrap_or_default()
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    language: Language,
}

impl<'a> Lexer<'a> {
    /// Reads to the end of the brackets or block that `within` names. `indent` is that of a block.
    fn sequence(&mut self, within: Kind, indent: usize, depth: usize) -> Option<Vec<Token<'a>>> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut tokens: Vec<Token<'_>> = Vec::new();
        let mut statement_length = 0;
        loop {
            let gap_at = self.at;
            let rest =
                self.text[gap_at..].trim_start_matches(|it: char| it.is_whitespace() || "\\\u{feff}".contains(it));
            self.at = self.text.len() - rest.len();
            if rest.is_empty() {
                return Some(tokens);
            }
            if rest.starts_with([')', ']', '}']) && within != Kind::Block {
                self.at += 1;
                return Some(tokens);
            }
            let gap = &self.text[gap_at..self.at];
            if let Some((_, margin)) = gap.rsplit_once('\n').filter(|_| !gap.contains('\\')) {
                if self.language == Language::Python && within == Kind::Block {
                    if margin.len() < indent {
                        self.at = gap_at;
                        return Some(tokens);
                    }
                    if margin.len() > indent && tokens.last().is_some_and(|last| last.text == ":") {
                        let start = self.at;
                        let inner = self.sequence(Kind::Block, margin.len(), depth + 1)?;
                        tokens.push(self.token_from(start, Kind::Block, inner));
                        continue;
                    }
                }
                if self.line_ends_statement(within, &tokens, rest) {
                    tokens.push(self.token_from(self.at, Kind::EndOfStatement, Vec::new()));
                }
            }
            match tokens.last() {
                Some(last) if last.kind == Kind::EndOfStatement => statement_length = 0,
                Some(last) if last.kind == Kind::String || last.is_any(&[",", ":"]) => {}
                _ => statement_length += 1,
            }
            if statement_length > LONGEST_STATEMENT {
                return None;
            }
            tokens.push(self.token(tokens.last(), depth)?);
        }
    }

    fn line_ends_statement(&self, within: Kind, before: &[Token<'_>], next_line: &str) -> bool {
        if self.language == Language::Python {
            return within == Kind::Block;
        }
        let is_unfinished = match before {
            [.., keyword, head] if head.kind == Kind::Parentheses => keyword.is_any(&["if", "for", "while"]),
            [.., last] => last.text == "else" || last.kind == Kind::Sign && !last.is_any(&["++", "--", ">", "!"]),
            [] => true,
        };
        matches!(within, Kind::Block | Kind::Braces)
            && !is_unfinished
            && !next_line.starts_with(['.', '?', ':', '|', '&', '{'])
    }

    fn token(&mut self, previous: Option<&Token<'_>>, depth: usize) -> Option<Token<'a>> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let brackets = [('(', Kind::Parentheses), ('[', Kind::SquareBrackets), ('{', Kind::Braces)];
        if let Some((_, kind)) = brackets.into_iter().find(|(opening, _)| rest.starts_with(*opening)) {
            self.at += 1;
            let inner = self.sequence(kind, 0, depth + 1)?;
            return Some(self.token_from(start, kind, inner));
        }
        let word = rest.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == '$')).next()?;
        let is_prefix = self.language == Language::Python && matches!(word, "f" | "r" | "b" | "rf" | "fr" | "rb");
        let prefix = if is_prefix { word } else { "" };
        let regex = || regex_length(&self.text[..start], rest).filter(|_| self.language == Language::Node);
        if let Some(length) = string_length(&rest[prefix.len()..]).or_else(regex) {
            let start = start + prefix.len();
            self.at = start + length;
            let is_filled_in = prefix.contains('f') || rest.starts_with('`');
            let inner = if is_filled_in { self.placeholders(start, depth)? } else { Vec::new() };
            return Some(self.token_from(start, Kind::String, inner));
        }
        let is_member = previous.is_some_and(|previous| previous.is_any(&[".", "?."]));
        let (kind, length) = match OPERATORS.iter().find(|operator| word.is_empty() && rest.starts_with(**operator)) {
            Some(operator) => (Kind::Sign, operator.len()),
            None if rest.starts_with(';') => (Kind::EndOfStatement, 1),
            None if word.is_empty() => (Kind::Sign, rest.chars().next()?.len_utf8()),
            None if KEYWORDS.contains(&word) && !is_member => (Kind::Keyword, word.len()),
            None => (Kind::Word, word.len()),
        };
        self.at += length;
        Some(self.token_from(start, kind, Vec::new()))
    }

    /// The `{…}` parts of the string that has just been passed.
    fn placeholders(&self, start: usize, depth: usize) -> Option<Vec<Token<'a>>> {
        let opening = if self.language == Language::Python { "{" } else { "${" };
        let mut lexer = Lexer { text: &self.text[..self.at], at: start, language: self.language };
        let mut found = Vec::new();
        while let Some(offset) = lexer.text[lexer.at..].find(opening) {
            lexer.at += offset + opening.len() - 1;
            found.push(lexer.token(None, depth)?);
        }
        Some(found)
    }

    fn token_from(&self, at: usize, kind: Kind, inner: Vec<Token<'a>>) -> Token<'a> {
        Token { kind, at, text: &self.text[at..self.at], inner }
    }
}
