//! Recognises the ways in which a function is defined.

use super::tokens::{Kind, Token};
use crate::lint::code::language::Language;

/// The most tokens in a return type of TypeScript.
const LONGEST_TYPE: usize = 16;

pub struct Function<'a> {
    pub name: Option<&'a str>,
    pub is_method: bool,
    pub parameters: &'a Token<'a>,
    pub body: &'a [Token<'a>],
    /// The index of the first token after the function.
    pub end: usize,
}

/// The function whose definition starts at `index`.
pub fn function_at<'a>(tokens: &'a [Token<'a>], index: usize, language: Language) -> Option<Function<'a>> {
    let assigned_name = || {
        let before = &tokens[..index];
        match before.split_last().filter(|(last, _)| last.text == "async").map_or(before, |(_, rest)| rest) {
            [.., name, sign] if sign.text == "=" => Some(name.text),
            _ => None,
        }
    };
    let mut is_method = false;
    let (name, parameters, body) = match &tokens[index..] {
        [keyword, name, parameters, rest @ ..] if keyword.text == "def" && language == Language::Python => {
            let start = index + 4 + rest.iter().position(|it| it.text == ":")?;
            let length = tokens[start..].iter().take_while(|it| it.text != "def").count();
            is_method = parameters.inner.first().is_some_and(|first| first.is_any(&["self", "cls"]));
            (Some(name.text), parameters, start..start + length)
        }
        _ if language == Language::Python => return None,
        [keyword, rest @ ..] if keyword.text == "function" => {
            let name = rest.first().filter(|it| it.kind == Kind::Word).map(|it| it.text);
            let start = index + 1 + rest.iter().position(|it| it.kind == Kind::Braces)?;
            (name.or_else(assigned_name), rest.iter().find(|it| it.kind == Kind::Parentheses)?, start..start + 1)
        }
        [method, parameters, rest @ ..]
            if (method.kind, parameters.kind) == (Kind::Word, Kind::Parentheses)
                && after_return_type(parameters, rest).first().is_some_and(|body| body.kind == Kind::Braces) =>
        {
            is_method = true;
            let start = tokens.len() - after_return_type(parameters, rest).len();
            (Some(method.text), parameters, start..start + 1)
        }
        [parameters, rest @ ..] => {
            let (_, rest) =
                after_return_type(parameters, rest).split_first().filter(|(arrow, _)| arrow.text == "=>")?;
            // A function that returns another is cut short, which bounds how deeply they are nested here.
            let (start, length) =
                (tokens.len() - rest.len(), rest.iter().take_while(|it| !it.is_any(&[",", "=>"])).count());
            (assigned_name(), parameters, start..start + length)
        }
        [] => return None,
    };
    Some(Function { name, is_method, parameters, end: body.end, body: &tokens[body] })
}

/// Skips the `: Type` that may follow a list of parameters in TypeScript.
fn after_return_type<'a>(parameters: &Token<'_>, rest: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let [colon, written @ ..] = rest else { return rest };
    if parameters.kind != Kind::Parentheses || colon.text != ":" {
        return rest;
    }
    let mut is_generic = false;
    let in_type = written.iter().take(LONGEST_TYPE).take_while(|token| {
        is_generic |= token.text == "<";
        matches!(token.kind, Kind::Word | Kind::SquareBrackets)
            || token.is_any(&[".", "|", "<", ">"])
            || is_generic && token.text == ","
    });
    match in_type.count() {
        0 => rest,
        length => &written[length..],
    }
}
