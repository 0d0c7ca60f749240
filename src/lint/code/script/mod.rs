//! Reads Python, JavaScript and TypeScript far enough to follow a value through variables and functions.
//!
//! Both languages are reduced to the same few things: tokens in nested brackets, the values that names are given, and
//! chains such as `a.b(c)[d]`. No grammar is checked, so syntax that is not understood hides only itself.

mod expression;
mod outline;
mod reader;
mod tokens;

pub use expression::{Step, alternatives, arguments, callee, steps};
pub use outline::{Chain, Literal, Outline, Source, Target};
pub use tokens::{Kind, Token, tokenise};
