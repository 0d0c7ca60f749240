//! The name of a tool, and the one place that takes an MCP tool's name apart.

use std::fmt;

const MCP_PREFIX: &str = "mcp__";
const SEPARATOR: &str = "__";

/// A tool's name as Claude Code writes it: `Bash`, or `mcp__<server>__<tool>` for a tool of an MCP server.
///
/// ```
/// use cch_top::transcript::ToolName;
///
/// assert_eq!(ToolName::new("mcp__stock__items__list").mcp_parts(), Some(("stock", "items__list")));
/// assert_eq!(ToolName::new("Bash").mcp_parts(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ToolName<'a>(&'a str);

impl<'a> ToolName<'a> {
    /// Any text is accepted, since the set of tools is open.
    pub fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// The whole name.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Whether it starts like the name of an MCP tool.
    pub fn is_mcp(self) -> bool {
        self.0.starts_with(MCP_PREFIX)
    }

    /// The server, and the tool's own name. The server's name is taken to end at the first `__`, as in Claude Code.
    pub fn mcp_parts(self) -> Option<(&'a str, &'a str)> {
        self.0.strip_prefix(MCP_PREFIX)?.split_once(SEPARATOR)
    }

    /// Every name that the server could have, shortest first. There are several only if one of the parts holds `__`.
    pub fn possible_servers(self) -> impl Iterator<Item = &'a str> {
        let rest = self.0.strip_prefix(MCP_PREFIX).unwrap_or_default();
        rest.match_indices(SEPARATOR).map(move |(end, _)| &rest[..end]).take(4)
    }

    /// The tool's own name, if `server` offers it. This also works for a server whose name holds `__`.
    pub fn on_server(self, server: &str) -> Option<&'a str> {
        self.0.strip_prefix(MCP_PREFIX)?.strip_prefix(&Self::spell_server(server))?.strip_prefix(SEPARATOR)
    }

    /// A server's name as tool names spell it, with `_` for characters such as `:` and `.`.
    pub fn spell_server(server: &str) -> String {
        server.replace(|character| !Self::allows(character), "_")
    }

    pub(crate) fn allows(character: char) -> bool {
        character.is_ascii_alphanumeric() || character == '_' || character == '-'
    }

    /// Whether the tool starts a subagent.
    pub fn launches_agent(self) -> bool {
        matches!(self.0, "Agent" | "Task")
    }

    /// Whether a call of the tool waits for the user's answer.
    pub fn asks_the_user(self) -> bool {
        matches!(self.0, "AskUserQuestion" | "ExitPlanMode")
    }
}

/// The short form for people: `mcp__stock__lookup` is `stock:lookup`.
impl fmt::Display for ToolName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.mcp_parts() {
            Some((server, tool)) => write!(formatter, "{server}:{tool}"),
            None => formatter.write_str(self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_parts_can_hold_the_separator() {
        let name = ToolName::new("mcp__my__stock__items__list");
        assert_eq!(name.to_string(), "my:stock__items__list");
        assert_eq!(name.on_server("my: stock"), Some("items__list"));
        assert_eq!(name.on_server("my__st"), None);
    }
}
