//! The named parts that a context, and its cost, are split into.

use std::ops::AddAssign;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::secret::KnownSecrets;
use crate::text::{self, tool_name::ToolName};

const NAME_COLUMNS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PartKind {
    System,
    Tools,
    Mcp,
    Instructions,
    /// The entries of the skills listing.
    Skills,
    /// The bodies of skills that were used.
    #[serde(rename = "skills")]
    SkillBody,
    Agents,
    Hook,
    Prompt,
    Reply,
    Thinking,
    ToolCall,
    ToolResult,
    Summary,
    Other,
    Unknown,
    /// This kind and the next are only parts of cost.
    Output,
    Rebuild,
}

/// The name is masked. It is empty for a kind that has no names, and for the headings around named parts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part {
    pub kind: PartKind,
    pub name: String,
}

/// The position of a part in its session's `PartTable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PartId(pub u32);

impl PartId {
    pub const UNKNOWN: Self = Self(0);
}

pub(super) struct PartTable {
    pub parts: Vec<Part>,
    /// By a hash of the kind and the unmasked name, so that each name is masked once.
    ids: HashMap<u64, PartId>,
    pub secrets: KnownSecrets,
}

impl PartTable {
    pub fn new(secrets: KnownSecrets) -> Self {
        let mut table = Self { parts: Vec::new(), ids: HashMap::default(), secrets };
        table.id(PartKind::Unknown, "");
        table
    }

    pub fn id(&mut self, kind: PartKind, name: &str) -> PartId {
        *self.ids.entry(xxh3_64_with_seed(name.as_bytes(), kind as u64)).or_insert_with(|| {
            self.parts.push(Part { kind, name: text::excerpt_without(&self.secrets, name, NAME_COLUMNS) });
            PartId(self.parts.len() as u32 - 1)
        })
    }
}

impl Part {
    pub fn new(kind: PartKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into() }
    }

    /// The part as JSON reports name it. There, a skill's body and its entry in the listing are one part.
    pub fn as_reported(&self) -> Self {
        let kind = if self.kind == PartKind::SkillBody { PartKind::Skills } else { self.kind };
        Self::new(kind, &self.name)
    }

    /// The tool as people call it, if this is the result of a known call.
    pub fn tool_of_result(&self) -> Option<String> {
        let tool = self.name.split(' ').next().filter(|tool| self.kind == PartKind::ToolResult && !tool.is_empty())?;
        Some(ToolName::new(tool).to_string())
    }

    /// What people call it. Parts that are of no interest alone share a label.
    pub fn label(&self) -> String {
        let name = self.name.as_str();
        let call = || match name.split_once(' ') {
            Some((tool, subject)) => format!("{} {subject}", ToolName::new(tool)),
            None => ToolName::new(name).to_string(),
        };
        match (self.kind, name) {
            (PartKind::System, _) => "system prompt".to_owned(),
            (PartKind::Tools, _) => "built-in tools".to_owned(),
            (PartKind::Mcp | PartKind::Instructions | PartKind::Other, "") => "notes from Claude Code".to_owned(),
            (PartKind::Mcp, _) => format!("MCP server {name}"),
            (PartKind::Instructions | PartKind::Other, _) => name.to_owned(),
            (PartKind::Skills, _) => "skills listing".to_owned(),
            (PartKind::SkillBody, _) => format!("skill {name}"),
            (PartKind::Agents, _) => "agents listing".to_owned(),
            (PartKind::Hook, _) => format!("{name} hook output"),
            (PartKind::Prompt, "") => "prompts".to_owned(),
            (PartKind::Prompt, _) => format!("@{name}"),
            (PartKind::Reply, _) => "replies".to_owned(),
            (PartKind::Thinking, _) => "thinking".to_owned(),
            (PartKind::ToolCall, _) => format!("calls of {}", call()),
            (PartKind::ToolResult, "") => "results of unknown calls".to_owned(),
            (PartKind::ToolResult, _) => call(),
            (PartKind::Summary, _) => "compaction summary".to_owned(),
            (PartKind::Unknown, _) => "unknown (not in the transcript)".to_owned(),
            (PartKind::Output, _) => "output".to_owned(),
            (PartKind::Rebuild, _) => "cache rebuilds".to_owned(),
        }
    }
}

/// Adds up the amounts of parts that share a label, and sorts them with the largest first.
pub(crate) fn by_label<'a, T: AddAssign + Copy + Default + Ord>(
    amounts: impl IntoIterator<Item = (&'a Part, T)>,
) -> Vec<(String, T)> {
    let mut sums = IndexMap::<String, T>::new();
    for (part, amount) in amounts {
        *sums.entry(part.label()).or_default() += amount;
    }
    sums.sort_by(|_, a, _, b| b.cmp(a));
    sums.into_iter().collect()
}
