//! Splits TypeScript declarations into tokens, dropping comments.

use super::error::SpecError;

/// This is several times as many as the SDK has.
const MAX_TOKENS: usize = 400_000;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// The token as written, with the quotes of a string.
    pub text: &'a str,
    pub line: usize,
}

impl<'a> Token<'a> {
    pub fn is_word(self) -> bool {
        self.text.starts_with(is_word_character)
    }

    pub fn string(self) -> Option<&'a str> {
        let is_string = self.text.starts_with(['\'', '"']) || self.text.starts_with('`') && !self.text.contains("${");
        is_string.then(|| &self.text[1..self.text.len() - 1])
    }

    /// A property's name may be quoted or bare.
    pub fn name(self) -> &'a str {
        self.string().unwrap_or(self.text)
    }
}

pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, SpecError> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start_matches('\u{feff}');
    let mut line = 1;
    while let Some(first) = rest.chars().next() {
        let unclosed = |what| SpecError::Syntax { line, problem: format!("a {what} is never closed") };
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4,
            '\'' | '"' | '`' => string_length(rest, first).ok_or_else(|| unclosed("string"))?,
            '=' if rest.starts_with("=>") => 2,
            _ if is_word_character(first) => rest.find(|next| !is_word_character(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (text, after) = rest.split_at(length);
        rest = after;
        if !(first.is_whitespace() || text.starts_with("//") || text.starts_with("/*")) {
            tokens.push(Token { text, line });
        }
        if tokens.len() > MAX_TOKENS {
            return Err(SpecError::Syntax { line, problem: format!("the file has over {MAX_TOKENS} tokens") });
        }
        line += text.matches('\n').count();
    }
    Ok(tokens)
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (index, character) if character == quote => return Some(index + 1),
            (_, '\n') if quote != '`' => return None,
            _ => {}
        }
    }
}

/// The dot and the minus sign count as word characters, so that a qualified name or a number is one token.
fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '.' | '-')
}
