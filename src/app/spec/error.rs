//! Why declarations could not be read.

#[derive(Clone, Debug, thiserror::Error)]
pub enum SpecError {
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: String },
    #[error("the type {0} is too large or too deeply nested to expand")]
    TooComplex(String),
    #[error("the type {name} is built on `{part}`, whose fields this file does not spell out")]
    UnknownFields { name: String, part: String },
    #[error("{0} is not a list of string literals")]
    NotNames(String),
    #[error("no hook events found: expected types with a literal `hook_event_name`, as in the Agent SDK's sdk.d.ts")]
    NoEvents,
}
