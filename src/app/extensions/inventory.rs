//! Lists an inventory by kind of item, and adds the health of MCP servers that sessions reported.

use crate::inventory::{Health, Inventory, Item};
use crate::text::tool_name::ToolName;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Server,
    Plugin,
    Skill,
    Command,
    Agent,
}

impl ItemKind {
    pub fn name(self) -> &'static str {
        if self == Self::Server { "MCP server" } else { self.short_name() }
    }

    pub fn short_name(self) -> &'static str {
        match self {
            Self::Server => "MCP",
            Self::Plugin => "plugin",
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "agent",
        }
    }
}

impl Health {
    /// The name in JSON output.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Connected => "connected",
            Self::NeedsAuth => "needs_auth",
            Self::Failed => "failed",
        }
    }
}

impl Item {
    pub(crate) fn is_shadowed(&self) -> bool {
        self.reason().is_some_and(|reason| reason.starts_with("shadowed"))
    }

    /// Only an MCP server has a health.
    pub(crate) fn health(&self) -> Option<Health> {
        self.health
    }
}

impl Inventory {
    pub(crate) fn lists(&self) -> [(ItemKind, &[Item]); 5] {
        [
            (ItemKind::Server, self.mcp_servers()),
            (ItemKind::Plugin, self.plugins()),
            (ItemKind::Skill, self.skills()),
            (ItemKind::Command, self.commands()),
            (ItemKind::Agent, self.agents()),
        ]
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = (ItemKind, &Item)> {
        self.lists().into_iter().flat_map(|(kind, items)| items.iter().map(move |item| (kind, item)))
    }

    /// Records what a session reported about an active server. `server` is Claude Code's name for it, or the form that
    /// the name takes in tool names.
    pub(crate) fn set_health(&mut self, server: &str, health: Health) {
        let wanted = ToolName::spell_server(server);
        for item in &mut self.mcp_servers {
            if item.is_active() && ToolName::spell_server(item.name()) == wanted {
                item.health = Some(health);
            }
        }
    }
}
