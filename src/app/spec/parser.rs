//! Reads the aliases, interfaces and constants of a declaration file.

use std::collections::{BTreeMap, BTreeSet};

use super::cursor::TokenCursor;
use super::error::SpecError;
use super::lexer::Token;
use super::types::{Properties, Property, Type};

/// A constant is listed as `typeof NAME`.
pub type Declarations<'a> = BTreeMap<String, Declaration<'a>>;

pub struct Declaration<'a> {
    /// Each type parameter, with its default.
    pub parameters: Vec<(&'a str, Option<Type>)>,
    /// An error here matters only if hooks depend on this declaration.
    pub body: Result<Type, SpecError>,
    /// Every name and string that appears in the declaration.
    pub mentions: BTreeSet<&'a str>,
}

pub fn declarations<'a>(tokens: &[Token<'a>]) -> Declarations<'a> {
    let starts_here = |index: &usize| match tokens[*index..] {
        [keyword, name, next, ..] if name.is_word() => {
            matches!(
                (keyword.text, next.text),
                ("type", "=" | "<") | ("interface", "{" | "<" | "extends") | ("const", ":" | "=")
            )
        }
        _ => false,
    };
    let starts: Vec<_> = (0..tokens.len()).filter(starts_here).chain([tokens.len()]).collect();
    let mut declarations = Declarations::new();
    for bounds in starts.windows(2) {
        let own = &tokens[bounds[0]..bounds[1]];
        let (keyword, name) = (own[0].text, own[1].text);
        let mut cursor = TokenCursor { tokens: own, position: 2, depth: 0 };
        let mut parameters = Vec::new();
        let body = cursor.declaration(keyword, &mut parameters);
        let read = if body.is_ok() { &own[..cursor.position] } else { own };
        let mut declaration =
            Declaration { parameters, body, mentions: read.iter().map(|token| token.name()).collect() };
        let name = if keyword == "const" { format!("typeof {name}") } else { name.to_owned() };
        match declarations.remove(&name) {
            // Interfaces of one name are merged.
            Some(earlier) if keyword == "interface" => {
                declaration.mentions.extend(earlier.mentions);
                declaration.body = earlier.body.and_then(|first| {
                    let mut parts = if let Type::Intersection(parts) = first { parts } else { vec![first] };
                    parts.push(declaration.body?);
                    Ok(Type::Intersection(parts))
                });
            }
            // A later alias of the same name is a namespace's re-export, so the first declaration is kept.
            Some(earlier) => declaration = earlier,
            None => {}
        }
        declarations.insert(name, declaration);
    }
    declarations
}

impl<'a> TokenCursor<'_, 'a> {
    fn declaration(&mut self, keyword: &str, parameters: &mut Vec<(&'a str, Option<Type>)>) -> Result<Type, SpecError> {
        if self.eat("<") {
            while !self.eat(">") {
                let name = self.next()?.text;
                if self.eat("extends") {
                    self.whole_type()?;
                }
                parameters.push((name, self.eat("=").then(|| self.whole_type()).transpose()?));
                self.eat(",");
            }
        }
        if keyword != "interface" {
            self.next()?;
            return self.whole_type();
        }
        let mut parts = Vec::new();
        while self.eat("extends") || self.eat(",") {
            parts.push(self.primary()?);
        }
        parts.push(self.object()?);
        Ok(Type::Intersection(parts))
    }

    fn whole_type(&mut self) -> Result<Type, SpecError> {
        let (start, depth) = (self.position, self.depth);
        self.descend()?;
        let mut whole = Type::union(self.separated("|", Self::intersection)?);
        if self.peek(1) != ":" && self.eat("extends") {
            self.separated("|", Self::intersection)?;
            for separator in ["?", ":"] {
                self.expect(separator)?;
                self.whole_type()?;
            }
            whole = Type::Opaque(self.text_from(start));
        }
        self.depth = depth;
        Ok(whole)
    }

    fn separated(
        &mut self,
        separator: &str,
        part: fn(&mut Self) -> Result<Type, SpecError>,
    ) -> Result<Vec<Type>, SpecError> {
        self.eat(separator);
        let mut parts = vec![part(self)?];
        while self.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn intersection(&mut self) -> Result<Type, SpecError> {
        let mut parts = self.separated("&", Self::postfixed)?;
        Ok(if parts.len() == 1 { parts.remove(0) } else { Type::Intersection(parts) })
    }

    fn postfixed(&mut self) -> Result<Type, SpecError> {
        let depth = self.depth;
        self.eat("readonly");
        let mut whole = self.primary()?;
        // On a new line, a bracket starts the next member.
        while self.line(self.position) == self.line(self.position - 1) && self.eat("[") {
            self.descend()?;
            whole = match self.peek(0) {
                "]" => Type::Array(whole.into()),
                _ => Type::Index(whole.into(), self.whole_type()?.into()),
            };
            self.expect("]")?;
        }
        self.depth = depth;
        Ok(whole)
    }

    fn primary(&mut self) -> Result<Type, SpecError> {
        let start = self.position;
        if self.peek(0) == "{" {
            return self.object();
        }
        if self.signature("=>")? {
            return Ok(Type::Opaque(self.text_from(start)));
        }
        let token = self.next()?;
        if let Some(text) = token.string() {
            return Ok(Type::Literal(text.to_owned()));
        }
        match token.text {
            "(" => self.whole_type().and_then(|inner| self.expect(")").map(|()| inner)),
            "[" => self.list("]").map(Type::Tuple),
            "typeof" => Ok(Type::Name(format!("typeof {}", unqualified(self.next()?.text)), Vec::new())),
            "keyof" | "infer" | "unique" | "new" => self.whole_type().map(|_| Type::Opaque(self.text_from(start))),
            "import" => self.skip_group().and_then(|()| self.reference()),
            template if template.starts_with('`') => Ok(Type::Opaque(template.to_owned())),
            _ => {
                self.position = start;
                self.reference()
            }
        }
    }

    fn reference(&mut self) -> Result<Type, SpecError> {
        let token = self.next()?;
        if !token.is_word() {
            return Err(self.error(format!("expected a type, found `{}`", token.text)));
        }
        let arguments = if self.eat("<") { self.list(">")? } else { Vec::new() };
        Ok(Type::Name(unqualified(token.text).to_owned(), arguments))
    }

    /// Skips parameters, `arrow` and a return type, if that is what comes next.
    fn signature(&mut self, arrow: &str) -> Result<bool, SpecError> {
        let start = self.position;
        for bracket in ["<", "("] {
            if self.peek(0) == bracket {
                self.skip_group()?;
            }
        }
        if self.position > start && self.eat(arrow) {
            return self.whole_type().map(|_| true);
        }
        self.position = start;
        Ok(false)
    }

    fn list(&mut self, close: &str) -> Result<Vec<Type>, SpecError> {
        let mut parts = Vec::new();
        while !self.eat(close) {
            parts.push(self.whole_type()?);
            if self.peek(0) != close {
                self.expect(",")?;
            }
        }
        Ok(parts)
    }

    fn object(&mut self) -> Result<Type, SpecError> {
        let start = self.position;
        if (1..=2).any(|ahead| self.peek(ahead) == "[" && self.peek(ahead + 2) == "in") {
            return self.skip_group().map(|()| Type::Opaque(self.text_from(start)));
        }
        self.expect("{")?;
        let mut properties = Properties::new();
        while !self.eat("}") {
            if !matches!(self.peek(1), ":" | "?") {
                self.eat("readonly");
            }
            let name = if self.peek(0) == "[" {
                self.skip_group()?;
                format!("[key: {}]", self.tokens[self.position - 2].text)
            } else {
                self.next()?.name().to_owned()
            };
            let optional = self.eat("?");
            let after_name = self.position;
            let value = if self.signature(":")? {
                Type::Opaque(self.text_from(after_name))
            } else {
                self.expect(":")?;
                self.whole_type()?
            };
            properties.insert(name, Property { value, optional });
            _ = self.eat(";") || self.eat(",");
        }
        Ok(Type::Object(properties))
    }
}

/// Removes the namespace from a name. The SDK's bundler leaves it on names that are declared in the same file.
fn unqualified(name: &str) -> &str {
    let is_number = name.parse::<f64>().is_ok();
    name.rsplit_once('.').filter(|_| !is_number).map_or(name, |(_, last)| last)
}
