//! What ships in Claude Code and what it accepts, from `assets/inventory.json`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::hook::shape::Shape;

pub(crate) static FACTS: LazyLock<InventoryFacts> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/inventory.json")).expect("the bundled inventory facts are valid")
});

#[derive(Deserialize)]
pub(crate) struct InventoryFacts {
    pub built_in_agents: Vec<String>,
    /// Built in, but offered only in some sessions.
    pub occasional_agents: Vec<String>,
    /// Bundled skills, and the commands that expand to a prompt.
    pub built_in_commands: Vec<String>,
    pub built_in_plugins: Vec<String>,
    pub reserved_servers: Vec<String>,
    pub manifest: Shape,
    /// The keys that an option in a manifest's `userConfig` may have.
    pub option_keys: Vec<String>,
    /// An MCP server's fields, by its `type`.
    pub transports: IndexMap<String, Shape>,
    pub transport_aliases: IndexMap<String, String>,
}
