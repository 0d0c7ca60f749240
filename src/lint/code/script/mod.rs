//! Reads Python, JavaScript and TypeScript far enough to follow a value through variables and functions.
//!
//! Both languages are reduced to the same few things: tokens in nested brackets, the values that names are given, and
//! chains such as `a.b(c)[d]`. No grammar is checked, so unknown syntax does not keep the rest from being read.

mod expression;
mod facts;
mod function;
mod reader;
mod tokens;

pub use expression::{Step, alternatives, arguments, callee, steps};
pub use facts::{Chain, Literal, ScriptFacts, Target, ValueOrigin};
pub use tokens::{Kind, Token, tokenise};
