//! A place among the tokens of one declaration.

use super::error::SpecError;
use super::lexer::Token;
use super::types::MAX_DEPTH;

pub struct TokenCursor<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    pub position: usize,
    pub depth: usize,
}

impl<'a> TokenCursor<'_, 'a> {
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).map_or("", |token| token.text)
    }

    pub fn line(&self, position: usize) -> usize {
        self.tokens[position.min(self.tokens.len() - 1)].line
    }

    pub fn error(&self, problem: String) -> SpecError {
        SpecError::Syntax { line: self.line(self.position), problem: format!("{problem} in {}", self.tokens[1].text) }
    }

    pub fn next(&mut self) -> Result<Token<'a>, SpecError> {
        let token = *self.tokens.get(self.position).ok_or_else(|| self.error("unexpected end".to_owned()))?;
        self.position += 1;
        Ok(token)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<(), SpecError> {
        if self.eat(text) { Ok(()) } else { Err(self.error(format!("expected `{text}`"))) }
    }

    pub fn descend(&mut self) -> Result<(), SpecError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(self.error(format!("nesting past {MAX_DEPTH} levels"))) } else { Ok(()) }
    }

    pub fn text_from(&self, start: usize) -> String {
        self.tokens[start..self.position].iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
    }

    /// Skips an opening bracket and everything up to the matching closing one.
    pub fn skip_group(&mut self) -> Result<(), SpecError> {
        let mut open = 0;
        loop {
            match self.next()?.text {
                "(" | "[" | "{" | "<" => open += 1,
                ")" | "]" | "}" | ">" => open -= 1,
                _ => {}
            }
            if open <= 0 {
                return Ok(());
            }
        }
    }
}
