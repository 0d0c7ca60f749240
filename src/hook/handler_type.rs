//! The kinds of handler.

use serde::{Deserialize, Serialize};

/// The `type` of a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandlerType {
    /// Starts a program.
    Command,
    /// Posts the event to a URL.
    Http,
    /// Calls a tool of an MCP server.
    McpTool,
    /// Asks a model once.
    Prompt,
    /// Starts an agent.
    Agent,
}

impl HandlerType {
    /// The name in settings.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Http => "http",
            Self::McpTool => "mcp_tool",
            Self::Prompt => "prompt",
            Self::Agent => "agent",
        }
    }
}
