//! Events, handler fields and tool names, from `assets/hook-catalogue.json` and the SDK's list of tools.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::fields;
use super::handler_type::HandlerType;
use super::shape::Shape;
use crate::text::tool_name::ToolName;

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue: Catalogue =
        serde_json::from_str(include_str!("../../assets/hook-catalogue.json")).expect("the bundled catalogue is valid");
    catalogue.tools.extend(fields::BUILT_IN.tools.iter().cloned());
    catalogue.tools.sort_by_cached_key(|tool| tool.to_lowercase());
    catalogue
});

#[derive(Debug, Deserialize)]
pub struct Catalogue {
    pub events: Vec<EventInfo>,
    pub every_handler: Shape,
    pub handlers: IndexMap<HandlerType, Shape>,
    /// The SDK's tools, and those that the asset adds. The list is not complete, since Claude Code has tools that it
    /// does not publish.
    #[serde(rename = "unlisted_tools")]
    pub tools: Vec<String>,
    /// Former names that still match, each with the current name.
    pub tool_aliases: IndexMap<String, String>,
    pub retired_tools: Vec<String>,
}

/// What Claude Code does with the hooks of one event.
#[derive(Debug, Deserialize)]
pub struct EventInfo {
    pub name: String,
    /// Whether the event decides if a call goes ahead. One fault under such an event makes Claude Code refuse the whole
    /// file.
    #[serde(default)]
    pub guard: bool,
    /// It fires around every tool call that succeeds.
    #[serde(default)]
    pub every_call: bool,
    /// This is `None` when the event ignores matchers.
    pub matcher: Option<Subject>,
    /// The types of handler that it runs.
    pub handlers: Vec<HandlerType>,
}

/// What an event's matcher is compared with.
#[derive(Debug, Deserialize)]
pub struct Subject {
    #[serde(rename = "subject")]
    pub field: String,
    pub kind: SubjectKind,
    #[serde(default)]
    pub values: Vec<String>,
    /// Commas, spaces and hyphens make the matcher a regular expression.
    #[serde(default)]
    pub pipes_only: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum SubjectKind {
    Tool,
    Agent,
    /// The matcher is also the list of files to watch.
    File,
    /// The value is always one of `values`.
    Closed,
    /// The value is usually one of `values`.
    Open,
    /// The value can be anything.
    Free,
}

impl Catalogue {
    pub fn event(&self, name: &str) -> Option<&EventInfo> {
        self.events.iter().find(|event| event.name == name)
    }

    /// The current name of a tool that may go by a former one.
    pub fn current_tool_name<'a>(&'a self, tool: &'a str) -> &'a str {
        self.tool_aliases.get(tool).map_or(tool, String::as_str)
    }

    /// The names under which matchers know built-in tools.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.tools.iter().chain(self.tool_aliases.keys()).map(String::as_str)
    }
}

impl EventInfo {
    /// The matcher values with which this event fires at launch, before a handler of this type can run.
    pub fn values_too_early_for(&self, kind: HandlerType) -> &'static [&'static str] {
        match (kind, self.name.as_str()) {
            (HandlerType::McpTool, "SessionStart") => &["startup", "resume"],
            (HandlerType::McpTool, "InstructionsLoaded") => &["session_start"],
            _ => &[],
        }
    }

    pub fn matches_tools(&self) -> bool {
        self.matcher.as_ref().is_some_and(|subject| subject.kind == SubjectKind::Tool)
    }
}

impl Subject {
    /// The values that the subject can have whatever is installed. The list is complete only for a `Closed` subject.
    pub fn built_in_values(&self) -> Vec<&str> {
        match self.kind {
            SubjectKind::Tool => CATALOGUE.tool_names().collect(),
            _ => self.values.iter().map(String::as_str).collect(),
        }
    }

    pub fn names_commands(&self) -> bool {
        self.field == "command_name"
    }

    pub fn names_models(&self) -> bool {
        self.field == "to_model"
    }
}

/// Whether some MCP server could offer a tool of this full name.
pub fn is_mcp_tool_name(name: &str) -> bool {
    let parts = ToolName::new(name).mcp_parts();
    name.chars().all(ToolName::allows)
        && parts.is_some_and(|(server, tool)| !server.is_empty() && !server.starts_with('_') && !tool.is_empty())
}

/// Whether a later release of Claude Code could have a built-in tool of this name.
pub fn could_be_built_in(name: &str) -> bool {
    let lower_case = name.to_lowercase();
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(ToolName::allows)
        && lower_case != "mcp"
        && !lower_case.starts_with("mcp_")
}
