//! What Claude Code loads besides settings: plugins, skills, commands, agents and MCP servers.

mod agents;
mod facts;
pub(crate) mod frontmatter;
mod item;
mod plugins;
mod scanner;
mod servers;
mod skills;

use serde::Serialize;

pub(crate) use facts::FACTS;
pub use item::Item;
pub(crate) use item::{Health, Kind};

use crate::Places;
use crate::hook::catalogue::server_in_tool_names;
use crate::settings::files::Files;
use crate::settings::{Hook, Problem, Settings};
use crate::text::secret::KnownSecrets;
use scanner::{Found, Scan};

/// Everything found, whether or not the client loads it. Within a list, what wins a name comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Inventory {
    plugins: Vec<Item>,
    skills: Vec<Item>,
    commands: Vec<Item>,
    agents: Vec<Item>,
    mcp_servers: Vec<Item>,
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
        let mut scan = Scan { places, settings, files, problems: Vec::new() };
        let (found_plugins, plugins) = scan.plugins();
        let (skills, commands) = scan.skills_and_commands(&plugins);
        let (agents, servers) = (scan.agents(&plugins), scan.servers(&plugins));

        let (mut hooks, mut problems) = (Vec::new(), scan.problems);
        let [plugins, skills, commands, agents, mcp_servers] =
            [found_plugins, skills, commands, agents, servers].map(|list| {
                let unpack = |found: Found| {
                    hooks.extend(found.hooks);
                    problems.extend(found.problems);
                    found.item
                };
                list.into_iter().map(unpack).collect()
            });
        Scanned { inventory: Self { plugins, skills, commands, agents, mcp_servers }, hooks, problems }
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

    pub(crate) fn lists(&self) -> [(Kind, &[Item]); 5] {
        [
            (Kind::Server, &self.mcp_servers),
            (Kind::Plugin, &self.plugins),
            (Kind::Skill, &self.skills),
            (Kind::Command, &self.commands),
            (Kind::Agent, &self.agents),
        ]
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = (Kind, &Item)> {
        self.lists().into_iter().flat_map(|(kind, items)| items.iter().map(move |item| (kind, item)))
    }

    /// Masks these secrets in all that it shows.
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        for items in [&mut self.plugins, &mut self.skills, &mut self.commands, &mut self.agents, &mut self.mcp_servers]
        {
            items.iter_mut().for_each(|item| item.hide(secrets));
        }
    }

    /// Records what a session saw of an active server. `server` is the client's name for it,
    /// or the form that it takes in tool names.
    pub(crate) fn set_health(&mut self, server: &str, health: Health) {
        let wanted = server_in_tool_names(server);
        let active = self.mcp_servers.iter_mut().filter(|item| item.is_active());
        active.filter(|item| server_in_tool_names(item.name()) == wanted).for_each(|item| item.health = Some(health));
    }
}
