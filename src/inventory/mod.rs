//! What Claude Code loads besides settings: plugins, skills, commands, agents and MCP servers.

mod agents;
mod facts;
pub(crate) mod frontmatter;
mod item;
mod owner;
mod plugins;
mod scanned_item;
mod scanner;
mod servers;
mod skills;

use serde::Serialize;

pub(crate) use facts::FACTS;
#[doc(hidden)]
pub use item::Health;
pub use item::Item;

use crate::Places;
use crate::settings::files::Files;
use crate::settings::{Hook, Problem, Settings};
use crate::text::secret::KnownSecrets;
use scanned_item::ScannedItem;
use scanner::InventoryScanner;

/// Everything found, whether or not Claude Code loads it. If items share a name, the one in use is first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Inventory {
    plugins: Vec<Item>,
    skills: Vec<Item>,
    commands: Vec<Item>,
    agents: Vec<Item>,
    pub(crate) mcp_servers: Vec<Item>,
}

/// An inventory, with the hooks that its items declare and what is wrong with them.
#[derive(Default)]
pub(crate) struct Scanned {
    pub inventory: Inventory,
    pub hooks: Vec<Hook>,
    pub problems: Vec<Problem>,
}

impl Inventory {
    pub(crate) fn scan(places: &Places, settings: &Settings, files: &mut Files) -> Scanned {
        let mut scan = InventoryScanner { places, settings, files, problems: Vec::new() };
        let (plugin_items, plugins) = scan.plugins();
        let (skills, commands) = scan.skills_and_commands(&plugins);
        let agents = scan.agents(&plugins);
        let servers = scan.servers(&plugins);

        let mut hooks = Vec::new();
        let mut problems = scan.problems;
        let mut unpack = |list: Vec<ScannedItem>| {
            let mut items = Vec::new();
            for scanned in list {
                items.push(scanned.item);
                hooks.extend(scanned.hooks);
                problems.extend(scanned.problems);
            }
            items
        };
        let inventory = Self {
            plugins: unpack(plugin_items),
            skills: unpack(skills),
            commands: unpack(commands),
            agents: unpack(agents),
            mcp_servers: unpack(servers),
        };
        Scanned { inventory, hooks, problems }
    }

    /// Plugins, named `name@marketplace`.
    pub fn plugins(&self) -> &[Item] {
        &self.plugins
    }

    /// Skills, named by their folder.
    pub fn skills(&self) -> &[Item] {
        &self.skills
    }

    /// Commands, named by their path with `:` between folders.
    pub fn commands(&self) -> &[Item] {
        &self.commands
    }

    /// Agents, named by their frontmatter.
    pub fn agents(&self) -> &[Item] {
        &self.agents
    }

    /// MCP servers. A plugin's are named `plugin:<plugin>:<server>`.
    pub fn mcp_servers(&self) -> &[Item] {
        &self.mcp_servers
    }

    /// Masks these secrets in everything that the inventory shows.
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        for items in [&mut self.plugins, &mut self.skills, &mut self.commands, &mut self.agents, &mut self.mcp_servers]
        {
            for item in items {
                item.hide(secrets);
            }
        }
    }
}
