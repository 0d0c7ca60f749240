//! The inputs of tools. To change one, clone it and set its fields: keys that are not known here are kept.

mod files;
mod work;

pub use files::*;
use serde_json::{Value, json};
pub use work::*;

use super::wire::{DecodeError, Object, ObjectReader, Wire, WireField, serde_through_json};
use crate::text::tool_name::ToolName;

macro_rules! tools {
    ($($name:ident)*) => {
        /// A tool, with the input of one call.
        ///
        /// With serde it is an object of `tool_name` and `tool_input`, and each tool's struct is the input alone.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Tool {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name($name),)*
            /// A tool of an MCP server.
            Mcp(McpTool),
            /// Any other tool, or a known one whose input lacks something that it needs.
            Other(OtherTool),
        }

        impl Tool {
            /// Its current name, which for the old `Task` is `Agent`.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$name(_) => stringify!($name),)*
                    Self::Mcp(McpTool { name, .. }) | Self::Other(OtherTool { name, .. }) => name,
                }
            }

            /// The input as JSON, with the keys that Claude Code uses.
            pub fn input(&self) -> Value {
                match self {
                    $(Self::$name(input) => input.to_wire(),)*
                    Self::Mcp(McpTool { input, .. }) | Self::Other(OtherTool { input, .. }) => input.clone(),
                }
            }

            /// Returns `None` for a tool that has no type here.
            pub(super) fn typed(name: &str, input: &Value) -> Option<Result<Self, DecodeError>> {
                match if name == "Task" { "Agent" } else { name } {
                    $(stringify!($name) => Some($name::from_wire(input).map(Self::$name)),)*
                    _ => None,
                }
            }
        }

        $(impl From<$name> for Tool {
            fn from(input: $name) -> Self {
                Self::$name(input)
            }
        })*

        $(serde_through_json!($name, Wire::to_wire, Wire::from_wire);)*
    };
}

tools! {
    Bash PowerShell Monitor Read Write Edit NotebookEdit Glob Grep WebFetch WebSearch EnterWorktree ExitWorktree Agent
    SendMessage ListAgents AskUserQuestion Skill ToolSearch EnterPlanMode ExitPlanMode TodoWrite TaskCreate TaskUpdate
    TaskGet TaskList TaskStop CronCreate CronDelete CronList
}

serde_through_json!(Tool, |tool| json!({"tool_name": tool.name(), "tool_input": tool.input()}), |call| {
    Tool::take(&mut ObjectReader::new(call)?, "tool")
});

/// A call of `mcp__<server>__<tool>`.
#[derive(Clone, Debug, PartialEq)]
pub struct McpTool {
    name: String,
    server: String,
    tool: String,
    /// The input, as it came.
    pub input: Value,
}

/// A call whose input stays raw.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherTool {
    name: String,
    /// The input, as it came.
    pub input: Value,
}

impl McpTool {
    /// The server as tool names spell it, with `_` for characters such as `:` and `.`.
    pub fn server(&self) -> &str {
        &self.server
    }

    /// The tool's own name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Splits the name into server and tool. Both can contain `__`, so the split uses `server` if the event gave one.
    fn new(name: &str, input: &Value, server: Option<&str>) -> Option<Self> {
        let full_name = ToolName::new(name);
        let (server, tool) = match server.and_then(|server| Some((server, full_name.on_server(server)?))) {
            Some((server, tool)) => (ToolName::spell_server(server), tool),
            None => full_name.mcp_parts().map(|(server, tool)| (server.to_owned(), tool))?,
        };
        Some(Self { name: name.to_owned(), server, tool: tool.to_owned(), input: input.clone() })
    }
}

impl From<McpTool> for Tool {
    fn from(call: McpTool) -> Self {
        Self::Mcp(call)
    }
}

impl From<OtherTool> for Tool {
    fn from(call: OtherTool) -> Self {
        Self::Other(call)
    }
}

impl Tool {
    /// The file that a `Read`, `Write`, `Edit` or `NotebookEdit` is about.
    pub fn file_path(&self) -> Option<&str> {
        match self {
            Self::Read(Read { file_path, .. })
            | Self::Write(Write { file_path, .. })
            | Self::Edit(Edit { file_path, .. }) => Some(file_path),
            Self::NotebookEdit(edit) => Some(&edit.notebook_path),
            _ => None,
        }
    }
}

impl WireField for Tool {
    fn take(reader: &mut ObjectReader, _: &'static str) -> Result<Self, DecodeError> {
        let (name, input) = (String::take(reader, "tool_name")?, <Value as WireField>::take(reader, "tool_input")?);
        let server = reader.object.get("mcp_server").and_then(|server| server["name"].as_str());
        let known = Self::typed(&name, &input)
            .and_then(Result::ok)
            .or_else(|| McpTool::new(&name, &input, server).map(Self::Mcp));
        if known.as_ref().is_some_and(|tool| tool.name() != name) {
            // A former tool name is kept among the unknown keys, so that it is written back unchanged.
            reader.taken.retain(|key| *key != "tool_name");
        }
        Ok(known.unwrap_or(Self::Other(OtherTool { name, input })))
    }

    fn put(&self, _: &str, object: &mut Object) {
        if !(self.name() == "Agent" && object.get("tool_name").is_some_and(|name| name == "Task")) {
            object.insert("tool_name".to_owned(), self.name().into());
        }
        object.insert("tool_input".to_owned(), self.input());
    }

    #[cfg(test)]
    fn keys(_: &'static str) -> Vec<(&'static str, bool)> {
        vec![("tool_name", false), ("tool_input", false)]
    }
}
