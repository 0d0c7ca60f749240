//! Gathers the facts about a script from its tokens.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::expression::{Step, arguments, chain_length, steps};
use super::facts::{Chain, Scope, ScriptFacts, Target, ValueOrigin};
use super::function::{Function, function_at};
use super::tokens::{Kind, Token};
use crate::lint::code::language::Language;

/// A function with more calls than this is not followed.
const MAX_CALLS: usize = 64;

impl<'a> ScriptFacts<'a> {
    pub fn new(tokens: &'a [Token<'a>], language: Language) -> Self {
        let mut reader = Reader { language, facts: Self::default(), assigned: Vec::new(), functions: Vec::new() };
        reader.read_block(tokens, &Place::default());
        reader.finish()
    }
}

struct Reader<'a> {
    language: Language,
    facts: ScriptFacts<'a>,
    /// Which variable a name stands for is known only when all declarations have been seen.
    assigned: Vec<(&'a Token<'a>, ValueOrigin<'a>)>,
    /// The parameters of each function that has a name.
    functions: Vec<(Callee<'a>, Vec<&'a Token<'a>>)>,
}

/// A script's own `load` is not the one in `json.load`, unless it is a method too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Callee<'a> {
    name: &'a str,
    is_method: bool,
}

/// Where in the script the reader is.
#[derive(Clone, Default)]
struct Place<'a> {
    statement: &'a [Token<'a>],
    earlier: &'a [Token<'a>],
    block: Range<usize>,
    /// The number of blocks around it, which is 1 at the top level.
    depth: usize,
    function: Option<Range<usize>>,
    function_name: Option<&'a str>,
    /// The nearest function that has a name. A value given to `resolve` is its result.
    named_function: Option<&'a str>,
    /// In the arguments of `x.on(…)` or `x.then(…)`, what a function that is passed there will be given.
    for_listeners: Option<ValueOrigin<'a>>,
    is_in_brackets: bool,
}

impl<'a> Reader<'a> {
    fn read_block(&mut self, tokens: &'a [Token<'a>], outer: &Place<'a>) {
        let statements: Vec<_> = tokens.split(|token| token.kind == Kind::EndOfStatement).collect();
        let starts_case = |statement: &[Token<'_>]| match statement {
            [first, second, ..] => first.text == "case" || (first.text, second.text) == ("default", ":"),
            _ => false,
        };
        let mut start = 0;
        for section in statements.chunk_by(|_, next| !starts_case(next)) {
            let end = start + section.iter().map(|statement| statement.len() + 1).sum::<usize>() - 1;
            let (block, depth) = (span(&tokens[..end]), outer.depth + 1);
            let inner = Place { block, depth, for_listeners: None, is_in_brackets: false, ..outer.clone() };
            for &statement in section {
                self.read(statement, &Place { statement, earlier: &tokens[..start], ..inner.clone() });
                start += statement.len() + 1;
            }
        }
    }

    /// Reads a statement, or what is between two brackets.
    fn read(&mut self, tokens: &'a [Token<'a>], place: &Place<'a>) {
        let (mut index, mut chain) = (0, 0..0);
        while let Some(token) = tokens.get(index) {
            if let Some(function) = function_at(tokens, index, self.language) {
                index = function.end;
                self.read_function(&function, place);
                continue;
            }
            if !chain.contains(&index) && matches!(token.kind, Kind::Word | Kind::Parentheses) {
                chain = index..index + chain_length(&tokens[index..]);
                self.add_chain(&tokens[chain.clone()], tokens.get(chain.end), place);
            }
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            match token.kind {
                Kind::Sign => self.read_assignment(before, token, after, place),
                Kind::Keyword => self.read_keyword(token, after, place),
                _ => self.read_inner(token, before, tokens.get(chain.start..index).unwrap_or_default(), place),
            }
            index += 1;
        }
    }

    fn add_chain(&mut self, tokens: &'a [Token<'a>], next: Option<&Token<'_>>, place: &Place<'a>) {
        let Place { statement, earlier, block, function, .. } = place.clone();
        let is_assigned = next.is_some_and(|next| next.text == "=");
        let is_at_top_level = place.depth == 1 && function.is_none();
        self.facts.chains.push(Chain { tokens, is_assigned, statement, earlier, block, is_at_top_level, function });
        match (steps(tokens).as_slice(), place.named_function) {
            ([Step::Start(list), Step::Call("push" | "append", item)], _) => {
                self.assigned.push((list, ValueOrigin::Piece(item)));
            }
            ([Step::Call("resolve", value)], Some(name)) => {
                self.facts.bindings.push((Target::Result(name), ValueOrigin::Expression(value)));
            }
            _ => {}
        }
    }

    /// Reads what is inside a token. `chain` is the part of a chain that leads up to it.
    fn read_inner(&mut self, token: &'a Token<'a>, before: &[Token<'_>], chain: &'a [Token<'a>], place: &Place<'a>) {
        let is_block = token.kind == Kind::Block
            || token.kind == Kind::Braces
                && self.language == Language::Node
                && before.last().is_none_or(|it| it.kind == Kind::Parentheses || it.is_any(&["try", "catch", "else"]));
        if is_block {
            self.read_block(&token.inner, place);
        } else if !token.inner.is_empty() {
            let for_listeners = match chain {
                [receiver @ .., _, method] if method.text == "then" => Some(ValueOrigin::Expression(receiver)),
                [receiver @ .., _, method] if method.text == "on" => Some(ValueOrigin::Piece(receiver)),
                _ => None,
            };
            self.read(&token.inner, &Place { for_listeners, is_in_brackets: true, ..place.clone() });
        }
    }

    fn read_keyword(&mut self, keyword: &Token<'_>, after: &'a [Token<'a>], place: &Place<'a>) {
        match (keyword.text, after) {
            ("return", [_, ..]) => self.add_result(after, place),
            ("raise" | "throw", [_, ..]) => self.facts.raised.push(after),
            ("try", [.., last]) => {
                let block = after.iter().find(|it| matches!(it.kind, Kind::Braces | Kind::Block)).unwrap_or(last);
                self.facts.try_blocks.push(keyword.at..block.span().end);
            }
            ("except", [first, ..]) if first.is_any(&[":", "BaseException"]) => {
                let opening = place.earlier.iter().rfind(|it| it.text == "try").map(|it| it.at);
                let block = self.facts.try_blocks.iter().rfind(|block| Some(block.start) == opening).cloned();
                // The handlers before this one belong to it, since they may deal with an exit first.
                self.facts.catch_alls.extend(block.map(|block| (block.clone(), block.end..span(after).end)));
            }
            ("const" | "let" | "var" | "for", [name, word, all @ ..]) if word.is_any(&["of", "in"]) => {
                let all = all.split(|it| it.is_any(&[":", "if"])).next().unwrap_or_default();
                self.declare(name, ValueOrigin::Piece(all), place);
            }
            ("const" | "let" | "var", [pattern, ..]) => {
                for name in names_in(pattern) {
                    self.add_scope(name, place);
                }
            }
            ("for" | "lambda" | "as", _) if self.language == Language::Python => {
                let names = after.iter().take_while(|it| it.kind != Kind::Keyword && it.text != ":");
                for name in names.flat_map(names_in) {
                    self.declare(name, ValueOrigin::Unknown, place);
                }
            }
            _ => {}
        }
    }

    fn read_assignment(
        &mut self,
        before: &'a [Token<'a>],
        sign: &Token<'_>,
        after: &'a [Token<'a>],
        place: &Place<'a>,
    ) {
        let is_python = self.language == Language::Python;
        // Between Python's brackets, `=` names an argument.
        if !sign.is_any(&["=", "+=", ":="]) || is_python && place.is_in_brackets && sign.text == "=" {
            return;
        }
        let value = arguments(after).next().unwrap_or_default();
        let keywords = before.iter().take_while(|it| it.is_any(&["export", "const", "let", "var"])).count();
        let (target, origin) = match (&before[keywords..], before) {
            // The colon starts a type.
            ([target, colon, ..], _) if colon.text == ":" && target.kind != Kind::Keyword && !place.is_in_brackets => {
                (target, ValueOrigin::Expression(value))
            }
            (_, [.., dot, _]) if dot.is_any(&[".", "?."]) => return,
            (_, [.., comma, target]) if comma.text == "," && is_python => (target, ValueOrigin::Unknown),
            (_, [.., target]) => (target, ValueOrigin::Expression(value)),
            (_, []) => return,
        };
        match target.kind {
            Kind::Braces => self.take_apart(target, value, &[]),
            Kind::Word if is_python => self.declare(target, origin, place),
            Kind::Word => self.assigned.push((target, origin)),
            _ => {}
        }
    }

    /// Binds the names in a pattern such as `{ a, b: c, d: { e } = {} }`.
    fn take_apart(&mut self, pattern: &'a Token<'a>, value: &'a [Token<'a>], path: &[&'a Token<'a>]) {
        for member in arguments(&pattern.inner) {
            let (key, target) = match member {
                [key, colon, target, ..] if colon.text == ":" => (key, target),
                [key, ..] if key.kind == Kind::Word => (key, key),
                _ => continue,
            };
            let path = [path, &[key]].concat();
            if target.kind == Kind::Braces {
                self.take_apart(target, value, &path);
            } else {
                self.assigned.push((target, ValueOrigin::Member(value, path)));
            }
        }
    }

    fn read_function(&mut self, function: &Function<'a>, outer: &Place<'a>) {
        let scope = function.parameters.at..span(function.body).end;
        let (outer_start, variables) = (outer.function.as_ref().map(|span| span.start), HashSet::new());
        let own = Scope { end: scope.end, outer: outer_start, function_name: function.name, variables };
        self.facts.scopes.insert(scope.start, own);
        let named_function = function.name.or(outer.named_function);
        let place = Place { function: Some(scope), function_name: function.name, named_function, ..Place::default() };
        let parameters: Vec<_> = match function.parameters.kind {
            Kind::Parentheses => arguments(&function.parameters.inner).map(|it| &it[0]).collect(),
            _ => vec![function.parameters],
        };
        let parameters: Vec<_> = parameters.into_iter().filter(|it| !it.is_any(&["self", "cls"])).collect();
        for name in parameters.iter().flat_map(|parameter| names_in(parameter)) {
            self.add_scope(name, &place);
        }
        match function.name {
            Some(name) => self.functions.push((Callee { name, is_method: function.is_method }, parameters)),
            None => {
                let given = outer.for_listeners.clone().unwrap_or(ValueOrigin::Unknown);
                for parameter in parameters {
                    self.pass(parameter, given.clone());
                }
            }
        }
        match function.body {
            [block] if matches!(block.kind, Kind::Braces | Kind::Block) => self.read_block(&block.inner, &place),
            expression => {
                if self.language == Language::Node {
                    self.add_result(expression, &place);
                }
                self.read_block(expression, &place);
            }
        }
    }

    fn pass(&mut self, parameter: &'a Token<'a>, argument: ValueOrigin<'a>) {
        match (parameter.kind, argument) {
            (Kind::Braces, ValueOrigin::Expression(value)) => self.take_apart(parameter, value, &[]),
            (_, argument) => self.assigned.push((parameter, argument)),
        }
    }

    fn add_result(&mut self, value: &'a [Token<'a>], place: &Place<'a>) {
        // The result of a promise is what it gives to `resolve`.
        let is_promise = matches!(value, [_, class, _] if class.text == "Promise");
        if let Some(name) = place.function_name.filter(|_| !is_promise) {
            self.facts.bindings.push((Target::Result(name), ValueOrigin::Expression(value)));
        }
    }

    fn declare(&mut self, name: &'a Token<'a>, origin: ValueOrigin<'a>, place: &Place<'a>) {
        self.add_scope(name, place);
        self.assigned.push((name, origin));
    }

    fn add_scope(&mut self, name: &Token<'a>, place: &Place<'a>) {
        self.facts.declared.insert(name.text);
        if let Some(scope) = place.function.as_ref().and_then(|span| self.facts.scopes.get_mut(&span.start)) {
            scope.variables.insert(name.text);
        }
    }

    /// Gives each parameter the arguments of all calls, and finds the variable behind each name.
    fn finish(mut self) -> ScriptFacts<'a> {
        let mut calls: HashMap<Callee<'_>, Vec<&[Token<'_>]>> = HashMap::new();
        for (index, step) in self.facts.chains.iter().flat_map(|chain| steps(chain.tokens).into_iter().enumerate()) {
            if let Step::Call(name, given) = step {
                calls.entry(Callee { name, is_method: index > 0 }).or_default().push(given);
            }
        }
        for (callee, parameters) in std::mem::take(&mut self.functions) {
            self.facts.functions.insert(callee.name);
            self.facts.methods.extend(callee.is_method.then_some(callee.name));
            let calls = calls.get(&callee).filter(|calls| calls.len() <= MAX_CALLS);
            for (position, parameter) in parameters.into_iter().enumerate() {
                let Some(calls) = calls else {
                    self.pass(parameter, ValueOrigin::Unknown);
                    continue;
                };
                for given in calls {
                    self.pass(
                        parameter,
                        arguments(given).nth(position).map_or(ValueOrigin::Unknown, ValueOrigin::Expression),
                    );
                }
            }
        }
        for (name, origin) in self.assigned {
            self.facts.bindings.push((self.facts.variable(name), origin));
        }
        self.facts.build_indexes();
        self.facts
    }
}

/// The token itself if it is a name, or else all names inside it.
fn names_in<'a>(pattern: &'a Token<'a>) -> Vec<&'a Token<'a>> {
    if pattern.kind == Kind::Word { vec![pattern] } else { pattern.inner.iter().flat_map(names_in).collect() }
}

fn span(tokens: &[Token<'_>]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.at..last.span().end)
}
