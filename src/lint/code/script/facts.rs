//! What is known about a script's variables, functions and expressions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::successors;
use std::ops::Range;

use super::expression::{Step, alternatives, steps};
use super::tokens::{Kind, Token};

/// How many expressions are looked at to find what one of them stands for.
const MAX_LOOKUPS: usize = 64;

#[derive(Default)]
pub struct ScriptFacts<'a> {
    /// Every chain, in the order of the text.
    pub chains: Vec<Chain<'a>>,
    pub bindings: Vec<(Target<'a>, ValueOrigin<'a>)>,
    /// The names of the functions that the script defines.
    pub functions: HashSet<&'a str>,
    /// Those of them that belong to a class or an object, and so are called after a dot.
    pub methods: HashSet<&'a str>,
    /// What follows each `raise` or `throw`.
    pub raised: Vec<&'a [Token<'a>]>,
    pub try_blocks: Vec<Range<usize>>,
    /// The spans of each `try` block of Python whose handler catches even an exit, and of that handler.
    pub catch_alls: Vec<(Range<usize>, Range<usize>)>,
    /// The names of all variables, in any scope.
    pub(super) declared: HashSet<&'a str>,
    /// Each function's scope, by the offset at which it starts.
    pub(super) scopes: BTreeMap<usize, Scope<'a>>,
    /// The positions in `bindings` of each target's values.
    positions: HashMap<Target<'a>, Vec<usize>>,
    /// The variables that a chain reaches into, as `a.b` does.
    reached_into: HashSet<Target<'a>>,
}

pub(super) struct Scope<'a> {
    pub end: usize,
    /// Where the function around this one starts.
    pub outer: Option<usize>,
    pub function_name: Option<&'a str>,
    pub variables: HashSet<&'a str>,
}

/// A name with all the lookups and calls that follow it, such as `a.b(c)[d]`.
pub struct Chain<'a> {
    pub tokens: &'a [Token<'a>],
    /// It is on the left of `=`.
    pub is_assigned: bool,
    /// The innermost statement that holds it, and the statements before that one in the same block.
    pub statement: &'a [Token<'a>],
    pub earlier: &'a [Token<'a>],
    /// The span of that block. In a `switch`, it ends at the next `case`.
    pub block: Range<usize>,
    /// That block is the script itself.
    pub is_at_top_level: bool,
    /// The span of the innermost function that holds it.
    pub function: Option<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    /// `scope` is where the variable's function starts. It is `None` for a global variable.
    Variable { name: &'a str, scope: Option<usize> },
    /// What the function of this name returns.
    Result(&'a str),
}

/// Where a variable or a function's result gets a value from.
#[derive(Clone)]
pub enum ValueOrigin<'a> {
    Expression(&'a [Token<'a>]),
    /// The keys that lead into an expression's value, as in `const { a: { b } } = c`.
    Member(&'a [Token<'a>], Vec<&'a Token<'a>>),
    /// A piece of an expression's value, which a loop or a listener is given.
    Piece(&'a [Token<'a>]),
    Unknown,
}

pub struct Literals<'a> {
    pub found: Vec<Literal<'a>>,
    /// The expression can have no other value.
    pub is_complete: bool,
}

pub struct Literal<'a> {
    pub token: &'a Token<'a>,
    /// Where the script picks this value. For a constant, that is where its name is used.
    pub chosen_at: usize,
}

impl Chain<'_> {
    pub fn at(&self) -> usize {
        self.tokens[0].at
    }

    /// Whether it has always run by the time that a later chain runs.
    pub fn always_runs_before(&self, later: &Self) -> bool {
        self.is_unconditional()
            && self.function == later.function
            && (self.statement.last().map_or(0, |last| last.span().end)..self.block.end).contains(&later.at())
    }

    /// Whether it runs whenever its statement does.
    pub fn is_unconditional(&self) -> bool {
        let conditions = ["if", "elif", "else", "for", "while", "case", "lambda", "and", "or", "?", "&&", "||", "??"];
        !self.statement.iter().any(|token| token.is_any(&conditions))
    }
}

impl<'a> ScriptFacts<'a> {
    /// The variable that a name stands for where it is written.
    pub fn variable(&self, name: &Token<'a>) -> Target<'a> {
        let last_opened = self.scopes.range(..=name.at).next_back().map(|(start, _)| *start);
        let scope = successors(last_opened, |start| self.scopes[start].outer).find(|start| {
            let scope = &self.scopes[start];
            name.at < scope.end && scope.variables.contains(name.text)
        });
        Target::Variable { name: name.text, scope }
    }

    /// The name of the innermost function that holds a chain.
    pub fn function_name(&self, chain: &Chain<'a>) -> Option<&'a str> {
        self.scopes.get(&chain.function.as_ref()?.start)?.function_name
    }

    /// Must be called once all chains and bindings are known.
    pub(super) fn build_indexes(&mut self) {
        for (position, (target, _)) in self.bindings.iter().enumerate() {
            self.positions.entry(*target).or_default().push(position);
        }
        let reaching = self.chains.iter().filter(|chain| chain.tokens.len() > 1);
        self.reached_into = reaching.map(|chain| self.variable(&chain.tokens[0])).collect();
    }

    fn origins(&self, target: Target<'a>) -> impl Iterator<Item = &ValueOrigin<'a>> {
        self.positions.get(&target).into_iter().flatten().map(|position| &self.bindings[*position].1)
    }

    /// Whether the script has a variable of this name anywhere.
    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains(name)
    }

    pub fn is_in_try(&self, at: usize) -> bool {
        self.try_blocks.iter().any(|block| block.contains(&at))
    }

    /// The numbers, strings and objects, written out in the script, that an expression may stand for. A variable is
    /// not followed if code reaches into it, since that may change it.
    pub fn literals(&self, expression: &'a [Token<'a>]) -> Literals<'a> {
        let (mut found, mut is_complete) = (Vec::new(), true);
        let mut pending: Vec<_> = alternatives(expression).into_iter().map(|it| (it, None)).collect();
        for _ in 0..MAX_LOOKUPS {
            let Some((next, constant_at)) = pending.pop() else { break };
            let (target, constant_at) = match steps(next)[..] {
                [Step::Start(token)] if token.kind != Kind::Word || token.text.starts_with(char::is_numeric) => {
                    found.push(Literal { token, chosen_at: constant_at.unwrap_or(token.at) });
                    continue;
                }
                [Step::Start(name)] if !self.reached_into.contains(&self.variable(name)) => {
                    let is_constant = self.origins(self.variable(name)).take(2).count() == 1;
                    (self.variable(name), constant_at.or(is_constant.then_some(name.at)))
                }
                [Step::Call(name, _)] => (Target::Result(name), None),
                _ => {
                    is_complete = false;
                    continue;
                }
            };
            is_complete &= self.origins(target).next().is_some();
            for origin in self.origins(target).take(MAX_LOOKUPS) {
                match origin {
                    ValueOrigin::Expression(value) => {
                        pending.extend(alternatives(value).into_iter().map(|it| (it, constant_at)))
                    }
                    _ => is_complete = false,
                }
            }
        }
        found.sort_by_key(|literal| (literal.chosen_at, literal.token.at));
        found.dedup_by_key(|literal| (literal.chosen_at, literal.token.at));
        Literals { found, is_complete: is_complete && pending.is_empty() }
    }
}
