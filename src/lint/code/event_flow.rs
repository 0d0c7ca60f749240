//! Follows the event from stdin through the variables and functions of Python or JavaScript.

use std::collections::HashMap;

use super::language::Language;
use super::script::{Kind, ScriptFacts, Step, Target, Token, ValueOrigin, alternatives, arguments, callee, steps};
use super::stdin;

/// Each round follows the event through at least one more variable.
const MAX_ROUNDS: usize = 12;
/// Members of stdin, or of its text, that give stdin or its text again.
#[rustfmt::skip]
const KEEPS_STDIN: &[&str] = &[
    "buffer", "fd", "fileno", "read", "readline", "readlines", "text", "strip", "trim", "decode", "toString", "join",
    "on", "setEncoding",
];
/// Functions that open the file which their first argument names.
const OPENERS: &[&str] = &["readFileSync", "readFile", "open"];
/// Functions that give the text of their first argument.
const CONVERTERS: &[&str] = &["String", "concat", "from", "join", "text"];
const PARSERS: &[&str] = &["json.load", "json.loads", "JSON.parse"];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Value {
    /// No value, or an empty one that stands in for a missing event.
    #[default]
    Empty,
    /// The stream, or text from it.
    Stdin,
    Event,
    ToolInput,
    /// Anything else, or a mixture.
    Other,
}

impl Value {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, value) | (value, Self::Empty) => value,
            _ if self == other => self,
            _ => Self::Other,
        }
    }

    fn member(self, key: &str) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Event if key == "tool_input" => Self::ToolInput,
            Self::Stdin if KEEPS_STDIN.contains(&key) => Self::Stdin,
            _ => Self::Other,
        }
    }

    /// What stdin turns into. Only stdin does so.
    fn stdin_becomes(self, result: Self) -> Self {
        match self {
            Self::Empty => Self::Empty,
            Self::Stdin => result,
            _ => Self::Other,
        }
    }

    /// The field of the event that a lookup in this value reads.
    fn field(self, key: &str) -> Option<String> {
        match self {
            Self::Event => Some(key.to_owned()),
            Self::ToolInput => Some(format!("tool_input.{key}")),
            _ => None,
        }
    }
}

/// The offset and name of each field that is certainly read from the event, such as `cwd` or `tool_input.command`.
pub fn fields_read<'a>(facts: &'a ScriptFacts<'a>, language: Language) -> Vec<(usize, String)> {
    let Some(flow) = Flow::new(facts, language) else { return Vec::new() };
    let mut found = Vec::new();
    for chain in facts.chains.iter().filter(|chain| !chain.is_assigned) {
        flow.follow(chain.tokens, &mut |field| found.push((chain.at(), field)));
    }
    for (_, origin) in &facts.bindings {
        let ValueOrigin::Member(whole, keys) = origin else { continue };
        let mut value = flow.evaluate(whole);
        for key in keys {
            found.extend(value.field(key.text).map(|field| (key.at, field)));
            value = value.member(key.text);
        }
    }
    found
}

struct Flow<'a> {
    facts: &'a ScriptFacts<'a>,
    language: Language,
    values: HashMap<Target<'a>, Value>,
}

impl<'a> Flow<'a> {
    /// Returns `None` if the values have not settled after the last round.
    fn new(facts: &'a ScriptFacts<'a>, language: Language) -> Option<Self> {
        let values = facts.bindings.iter().map(|(target, _)| (*target, Value::Empty)).collect();
        let mut flow = Self { facts, language, values };
        for _ in 0..MAX_ROUNDS {
            let mut is_settled = true;
            for (target, origin) in &facts.bindings {
                let joined = flow.values[target].or(flow.value_from(origin));
                is_settled &= flow.values.insert(*target, joined) == Some(joined);
            }
            if is_settled {
                return Some(flow);
            }
        }
        None
    }

    fn value_from(&self, origin: &ValueOrigin<'a>) -> Value {
        match origin {
            ValueOrigin::Expression(expression) => self.evaluate(expression),
            ValueOrigin::Member(whole, keys) => {
                keys.iter().fold(self.evaluate(whole), |value, key| value.member(key.text))
            }
            ValueOrigin::Piece(whole) => self.evaluate(whole).stdin_becomes(Value::Stdin),
            ValueOrigin::Unknown => Value::Other,
        }
    }

    fn evaluate(&self, expression: &'a [Token<'a>]) -> Value {
        alternatives(expression).into_iter().map(|chain| self.follow(chain, &mut drop)).fold(Value::Empty, Value::or)
    }

    /// The value of a chain. `on_read` is given each field that the chain reads.
    fn follow(&self, chain: &'a [Token<'a>], on_read: &mut dyn FnMut(String)) -> Value {
        let is_parser = chain.get(..4).and_then(callee).is_some_and(|(name, _)| PARSERS.contains(&name.as_str()));
        let mut value = Value::Other;
        for (index, step) in steps(chain).into_iter().enumerate() {
            value = match step {
                Step::Start(token) => self.start(token),
                Step::Key("stdin") if index == 1 && chain[0].is_any(&["sys", "process", "Bun"]) => Value::Stdin,
                Step::Key(key) => {
                    if let Some(field) = value.field(key) {
                        on_read(field);
                    }
                    value.member(key)
                }
                Step::Call(_, given) if is_parser && index == 1 => self.first(given).stdin_becomes(Value::Event),
                Step::Call("json", []) if value == Value::Stdin => Value::Event,
                Step::Call(name, given) => self.call((index > 0).then_some(value), name, given),
                Step::Other => Value::Other,
            };
        }
        value
    }

    fn start(&self, token: &'a Token<'a>) -> Value {
        match token.kind {
            Kind::Parentheses => self.evaluate(&token.inner),
            Kind::Braces | Kind::SquareBrackets if token.inner.is_empty() => Value::Empty,
            Kind::String if matches!(token.string(), Some("" | "{}")) => Value::Empty,
            Kind::Word if token.is_any(&["None", "null", "undefined"]) => Value::Empty,
            Kind::Word => self.values.get(&self.facts.variable(token)).copied().unwrap_or(Value::Other),
            _ => Value::Other,
        }
    }

    fn call(&self, receiver: Option<Value>, name: &'a str, given: &'a [Token<'a>]) -> Value {
        match receiver {
            Some(value @ (Value::Stdin | Value::Event | Value::ToolInput)) => value.member(name),
            None if name == "input" && given.is_empty() && self.language == Language::Python => Value::Stdin,
            _ if OPENERS.contains(&name) && stdin::is_first_argument(given) => Value::Stdin,
            _ if OPENERS.contains(&name) || CONVERTERS.contains(&name) => self.first(given).stdin_becomes(Value::Stdin),
            Some(Value::Empty) => Value::Empty,
            Some(Value::Other) if !self.facts.methods.contains(name) => Value::Other,
            Some(Value::Other) | None => self.values.get(&Target::Result(name)).copied().unwrap_or(Value::Other),
        }
    }

    fn first(&self, given: &'a [Token<'a>]) -> Value {
        arguments(given).next().map_or(Value::Other, |argument| self.evaluate(argument))
    }
}
