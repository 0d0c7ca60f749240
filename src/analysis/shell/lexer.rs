//! Splits a command line into words and operators, keeping spans and quoting.

use std::ops::Range;

/// Deeper substitutions and groups are refused.
pub const MAX_DEPTH: usize = 32;
/// Longer operators come first. Those of bash are included, so that they are not misread.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "<<<", "<<-", "&>>", "&&", "||", ";;", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "|&", ";", "&", "|", "(", ")",
    "<", ">", "\n",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShellToken {
    Word(Word),
    Operator(&'static str, Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub span: Range<usize>,
    pub parts: Vec<WordPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Quoted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WordPart {
    Text(String, Quoting),
    /// `$NAME` or `${NAME}`.
    Variable(String, Quoting),
    /// `${NAME:-fallback}` and similar forms, which give the variable's value when it has one.
    VariableOr(String, Quoting),
    /// Text that is known only at run time: a command's output, arithmetic or a special parameter.
    Computed,
}

/// A use of a variable or a numbered parameter, at any depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    pub span: Range<usize>,
    pub name: String,
    /// What follows the name inside braces, such as `:-fallback`.
    pub modifier: Range<usize>,
}

pub struct HereDocument {
    /// The offset of the word after `<<`.
    pub delimiter_at: usize,
    pub body: Range<usize>,
}

/// What lies inside words and between lines, which tokens do not show.
#[derive(Default)]
pub struct Embedded {
    pub expansions: Vec<Expansion>,
    /// The tokens of each `$(...)`.
    pub substitutions: Vec<Vec<ShellToken>>,
    pub here_documents: Vec<HereDocument>,
}

impl Word {
    /// The word without its quotes, with `…` for each expansion.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| if let WordPart::Text(text, _) = part { text } else { "…" }).collect()
    }

    /// The word, if it is neither quoted nor expanded, as a keyword must be.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [WordPart::Text(text, Quoting::Bare)] => Some(text),
            _ => None,
        }
    }

    /// The name and value of `NAME=value`.
    pub fn assignment(&self) -> Option<(&str, Word)> {
        let [WordPart::Text(text, Quoting::Bare), rest @ ..] = self.parts.as_slice() else { return None };
        let (name, value) = text.split_once('=').filter(|(name, _)| is_name(name))?;
        let parts = [WordPart::Text(value.to_owned(), Quoting::Bare)].into_iter().chain(rest.iter().cloned()).collect();
        Some((name, Word { span: self.span.start + name.len() + 1..self.span.end, parts }))
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.starts_with(|first: char| first.is_ascii_digit()) { 0 } else { length }
}

/// Returns `None` when a quote or substitution is left open.
pub fn lex(source: &str) -> Option<(Vec<ShellToken>, Embedded)> {
    let mut lexer = Lexer { source, at: 0, depth: 0, embedded: Embedded::default() };
    Some((lexer.tokens()?, lexer.embedded))
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    /// How many substitutions are open.
    depth: usize,
    embedded: Embedded,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.at += character.len_utf8())
    }

    fn operator(&self) -> Option<&'static str> {
        OPERATORS.iter().copied().find(|operator| self.rest().starts_with(operator))
    }

    /// Reads to the end, or inside a substitution to its closing parenthesis.
    fn tokens(&mut self) -> Option<Vec<ShellToken>> {
        let mut tokens = Vec::new();
        let mut delimiters = Vec::new();
        let mut open = 0;
        loop {
            while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
            let start = self.at;
            if self.rest().is_empty() {
                return (self.depth == 0).then_some(tokens);
            } else if self.rest().starts_with('#') {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if let Some(operator) = self.operator() {
                self.at += operator.len();
                match operator {
                    "(" => open += 1,
                    ")" if open == 0 && self.depth > 0 => return Some(tokens),
                    ")" => open -= 1,
                    "\n" => {
                        for delimiter in delimiters.drain(..) {
                            self.skip_here_document(&delimiter);
                        }
                    }
                    _ => {}
                }
                tokens.push(ShellToken::Operator(operator, start..start + operator.len()));
            } else {
                let word = self.word()?;
                if matches!(tokens.last(), Some(ShellToken::Operator("<<" | "<<-", _))) {
                    delimiters.push(word.span.clone());
                }
                let is_descriptor = word.bare().is_some_and(|text| text.parse::<u8>().is_ok());
                if !(is_descriptor && self.rest().starts_with(['<', '>'])) {
                    tokens.push(ShellToken::Word(word));
                }
            }
        }
    }

    fn skip_here_document(&mut self, named_at: &Range<usize>) {
        let start = self.at;
        let delimiter = self.source[named_at.clone()].replace(['"', '\'', '\\'], "");
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            if line.trim_matches(['\t', '\n']) == delimiter {
                let body = start..self.at - line.len();
                self.embedded.here_documents.push(HereDocument { delimiter_at: named_at.start, body });
                return;
            }
        }
    }

    fn word(&mut self) -> Option<Word> {
        let start = self.at;
        let mut parts = Vec::new();
        while !self.rest().is_empty() && !self.rest().starts_with([' ', '\t']) && self.operator().is_none() {
            self.word_part(&mut parts, Quoting::Bare)?;
        }
        Some(Word { span: start..self.at, parts })
    }

    /// Reads one character, quoted string or expansion.
    fn word_part(&mut self, parts: &mut Vec<WordPart>, quoting: Quoting) -> Option<()> {
        match self.next()? {
            '\'' if quoting == Quoting::Bare => {
                let (text, _) = self.rest().split_once('\'')?;
                self.at += text.len() + 1;
                push_text(parts, text, Quoting::Quoted);
            }
            '"' => {
                push_text(parts, "", Quoting::Quoted);
                while !self.eat("\"") {
                    self.word_part(parts, Quoting::Quoted)?;
                }
            }
            '\\' if self.eat("\n") => {}
            '\\' => {
                let escapes = quoting == Quoting::Bare || self.rest().starts_with(['$', '`', '"', '\\']);
                let character = if escapes { self.next().unwrap_or('\\') } else { '\\' };
                push_text(parts, character.encode_utf8(&mut [0; 4]), Quoting::Quoted);
            }
            '`' => {
                while !self.eat("`") {
                    self.eat("\\");
                    self.next()?;
                }
                parts.push(WordPart::Computed);
            }
            '$' => {
                self.depth += 1;
                if self.depth > MAX_DEPTH {
                    return None;
                }
                parts.push(self.expansion(quoting)?);
                self.depth -= 1;
            }
            character => push_text(parts, character.encode_utf8(&mut [0; 4]), quoting),
        }
        Some(())
    }

    /// Reads what follows a `$`.
    fn expansion(&mut self, quoting: Quoting) -> Option<WordPart> {
        if self.eat("(") {
            let is_arithmetic = self.rest().starts_with('(');
            let tokens = self.tokens()?;
            if !is_arithmetic {
                self.embedded.substitutions.push(tokens);
            }
            return Some(WordPart::Computed);
        }
        let start = self.at - 1;
        let braced = self.eat("{");
        let name = self.rest()[..name_length(self.rest())].to_owned();
        let digit = self.rest().get(..1).filter(|next| name.is_empty() && next.parse::<u8>().is_ok());
        let name_end = self.at + digit.unwrap_or(&name).len();
        let ending_at = |end: usize| Expansion {
            span: start..end,
            name: digit.unwrap_or(&name).to_owned(),
            modifier: name_end..name_end.max(end - 1),
        };
        self.at += name.len();
        if !name.is_empty() && (!braced || self.eat("}")) {
            self.embedded.expansions.push(ending_at(self.at));
            return Some(WordPart::Variable(name, quoting));
        }
        if braced {
            let has_fallback = self.rest().trim_start_matches(':').starts_with(['-', '=', '?']) && !name.is_empty();
            while !self.eat("}") {
                self.word_part(&mut Vec::new(), quoting)?;
            }
            self.embedded.expansions.push(ending_at(self.at));
            return Some(if has_fallback { WordPart::VariableOr(name, quoting) } else { WordPart::Computed });
        }
        if self.rest().starts_with(|next: char| next.is_ascii_digit() || "@*#?$!-".contains(next)) {
            self.next();
            if digit.is_some() {
                self.embedded.expansions.push(ending_at(self.at));
            }
            return Some(WordPart::Computed);
        }
        // bash and dash disagree about `$'...'`.
        let is_ambiguous = quoting == Quoting::Bare && self.rest().starts_with(['\'', '"']);
        Some(if is_ambiguous { WordPart::Computed } else { WordPart::Text("$".to_owned(), quoting) })
    }
}

fn push_text(parts: &mut Vec<WordPart>, text: &str, quoting: Quoting) {
    match parts.last_mut() {
        Some(WordPart::Text(before, same)) if *same == quoting => before.push_str(text),
        _ => parts.push(WordPart::Text(text.to_owned(), quoting)),
    }
}
