//! Takes an expression apart.

use super::tokens::{Kind, Token};

/// One link of a chain such as `a.b(c)[d]`.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// `.name`, `["name"]` or `.get("name")`.
    Key(&'a str),
    /// A call of the named method or function, with what is between its parentheses.
    Call(&'a str, &'a [Token<'a>]),
    /// The chain starts with this name, number, string or pair of brackets.
    Start(&'a Token<'a>),
    Other,
}

/// The number of tokens in the chain that `tokens` starts with.
pub fn chain_length(tokens: &[Token<'_>]) -> usize {
    let is_dot = |token: &Token<'_>| token.is_any(&[".", "?."]);
    let continues = |pair: &&[Token<'_>]| match pair[1].kind {
        Kind::Parentheses | Kind::SquareBrackets => true,
        Kind::Word => is_dot(&pair[0]),
        _ => is_dot(&pair[1]),
    };
    tokens.len().min(1) + tokens.windows(2).take_while(continues).count()
}

/// The steps of a chain. The result is empty if the tokens are anything more than one chain.
pub fn steps<'a>(chain: &'a [Token<'a>]) -> Vec<Step<'a>> {
    let only_string = |tokens: &'a [Token<'a>]| match arguments(tokens).next()? {
        [only] => only.string(),
        _ => None,
    };
    let mut found = Vec::new();
    let mut rest = if chain_length(chain) == chain.len() { chain } else { &[] };
    while let [token, after @ ..] = rest {
        rest = after;
        found.push(match (token.kind, after) {
            (Kind::Sign, _) => continue,
            (Kind::Word, [call, after @ ..]) if call.kind == Kind::Parentheses => {
                rest = after;
                let key = only_string(&call.inner).filter(|_| token.text == "get" && !found.is_empty());
                key.map_or(Step::Call(token.text, &call.inner), Step::Key)
            }
            _ if found.is_empty() => Step::Start(token),
            (Kind::Word, _) => Step::Key(token.text),
            (Kind::SquareBrackets, _) => only_string(&token.inner).map_or(Step::Other, Step::Key),
            _ => Step::Other,
        });
    }
    found
}

/// If the chain is one call such as `a.b(c)`, its name as written and what is between its parentheses.
pub fn callee<'a>(chain: &'a [Token<'a>]) -> Option<(String, &'a [Token<'a>])> {
    let (call, name) = chain.split_last().filter(|(last, _)| last.kind == Kind::Parentheses)?;
    let is_name = chain_length(name) == name.len() && name.iter().all(|it| matches!(it.kind, Kind::Word | Kind::Sign));
    is_name.then(|| (name.iter().map(|token| token.text).collect(), call.inner.as_slice()))
}

/// Splits what is between two brackets at its commas.
pub fn arguments<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    tokens.split(|token| token.text == "," || token.kind == Kind::EndOfStatement).filter(|it| !it.is_empty())
}

/// The expressions that one may evaluate to: both sides of `a or b`, `a ?? b`, `a if c else b` and `c ? a : b`.
pub fn alternatives<'a>(expression: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let mut found = Vec::new();
    for branch in expression.split(|token| token.is_any(&["else", ":"])) {
        let branch = branch.rsplit(|token| token.text == "?").next().unwrap_or_default();
        let branch = branch.split(|token| token.is_any(&["if", "as"])).next().unwrap_or_default();
        for operand in branch.split(|token| token.is_any(&["or", "||", "??"])) {
            match &operand[operand.iter().take_while(|token| token.is_any(&["await", "new"])).count()..] {
                [group] if group.kind == Kind::Parentheses => found.extend(alternatives(&group.inner)),
                operand => found.push(operand),
            }
        }
    }
    found
}
