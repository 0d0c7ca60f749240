//! A handler's `if`: one permission rule, evaluated as Claude Code does it.

pub mod command;
pub mod habits;
pub mod path;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;

use crate::hook::catalogue::{CATALOGUE, EventInfo};

/// Longer rules, commands and paths are not evaluated.
const LONGEST_TEXT: usize = 8 * 1024;

/// A rule of the form `Tool` or `Tool(specifier)`. Claude Code treats any other text as the name of a tool, so such a
/// rule matches no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition<'a> {
    pub tool: &'a str,
    /// This is `None` when the rule covers every call of the tool.
    pub specifier: Option<&'a str>,
}

/// What a tool's specifier is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Command,
    /// The path in this field of the input.
    Path(&'static str),
    /// The tool has nothing to compare, so no specifier matches.
    Nothing,
    Unknown,
}

/// A tool call, and the folders that the paths in rules are relative to.
pub struct CallContext<'a> {
    pub tool: &'a str,
    pub input: Option<&'a Value>,
    pub project: &'a Path,
    pub home: &'a Path,
}

/// Whether the event is about a tool call. On any other event, a handler with `if` never fires.
pub fn is_evaluated_on(event: &EventInfo) -> bool {
    event.matcher.as_ref().is_some_and(|subject| subject.field == "tool_name")
}

impl<'a> Condition<'a> {
    pub fn parse(rule: &'a str) -> Self {
        let parts = rule.strip_suffix(')').and_then(|rest| rest.split_once('(')).filter(|(tool, _)| !tool.is_empty());
        let (tool, specifier) = parts.unwrap_or((rule, ""));
        Self {
            tool: CATALOGUE.current_tool_name(tool),
            specifier: Some(specifier).filter(|text| !matches!(*text, "" | "*")),
        }
    }

    pub fn operand(&self) -> Operand {
        match self.tool {
            "Bash" => Operand::Command,
            "Read" | "Edit" | "Write" => Operand::Path("file_path"),
            "NotebookEdit" => Operand::Path("notebook_path"),
            "Agent" | "Skill" | "WebFetch" => Operand::Nothing,
            _ => Operand::Unknown,
        }
    }

    /// Whether the rule covers the call, or `None` when that is only known at run time.
    pub fn holds(&self, call: &CallContext<'_>) -> Option<bool> {
        if self.tool != CATALOGUE.current_tool_name(call.tool) {
            return Some(false);
        }
        let Some(specifier) = self.specifier else { return Some(true) };
        let field =
            |name: &str| call.input?[name].as_str().filter(|text| text.len().max(specifier.len()) <= LONGEST_TEXT);
        match self.operand() {
            Operand::Command => command::fits(specifier, field("command")?),
            Operand::Path(name) => path::fits(specifier, field(name)?, call.project, call.home),
            Operand::Nothing => Some(false),
            Operand::Unknown => None,
        }
    }
}
