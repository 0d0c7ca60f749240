//! Subagent definitions.

use std::path::Path;

use super::frontmatter::Markdown;
use super::plugins::Plugin;
use super::scanner::{Found, Owner, Scan, file_name, incomplete, malformed, shadow};
use super::{FACTS, Item};
use crate::settings::collector::Declared;
use crate::settings::hook::Cause;
use crate::settings::problem::Fault;
use crate::settings::workspace::Trust;
use crate::settings::{Scope, Source};

const DOES_NOT_LOAD: &str = "the agent does not load";

impl Scan<'_> {
    pub(super) fn agents(&mut self, plugins: &[Plugin]) -> Vec<Found> {
        let mut agents = Vec::new();
        for scope in [Scope::Managed, Scope::Project, Scope::User] {
            for home in self.homes(scope) {
                let files = self.markdown_below(&home.join("agents"));
                agents.extend(files.iter().map(|(path, _)| self.agent(path, scope)));
            }
        }
        for plugin in plugins {
            for top in plugin.paths("agents").unwrap_or_else(|| vec![plugin.root.join("agents")]) {
                let files = self.markdown_below(&top);
                agents.extend(files.into_iter().map(|(path, folders)| self.plugin_agent(&path, folders, plugin)));
            }
        }
        agents.extend(FACTS.built_in_agents.iter().map(|name| Found::new(Item::new(name, Scope::Builtin, None))));
        self.apply_lock("agents", &mut agents);
        shadow(&mut agents);
        agents
    }

    fn agent(&mut self, path: &Path, scope: Scope) -> Found {
        let owner = Owner::Scope(scope);
        let (mut found, markdown) = self.open_agent(path, Vec::new(), owner);
        let Some(markdown) = markdown else { return found };
        let mut declared = Declared::new(owner.origin(Source::Agent, None));
        markdown.fields().get("hooks").inspect(|events| declared.read_events(events));
        let refusal = declared.refusal().map(|fault| format!("malformed: {}", fault.message));
        found.add_hooks(declared, DOES_NOT_LOAD);
        refusal.inspect(|reason| found.item.deactivate(reason));

        match markdown.fault.clone().or_else(|| identity_fault(&markdown)) {
            // The client takes such a file for documentation, and so it may be.
            Some(_) if markdown.fault.is_none() && markdown.fields().value.is_null() => {
                found.set_aside("malformed: the file has no frontmatter");
            }
            Some(fault) => found.reject(fault, DOES_NOT_LOAD),
            None => {}
        }
        if scope == Scope::Project && self.settings.workspace.trust < Trust::Accepted {
            found.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Untrusted, "the project is not trusted yet"));
        }
        found
    }

    fn plugin_agent(&mut self, path: &Path, folders: Vec<String>, plugin: &Plugin) -> Found {
        let owner = Owner::Plugin(plugin);
        let (mut found, markdown) = self.open_agent(path, folders, owner);
        if let Some(markdown) = markdown {
            if let Some(fault) = markdown.fault.clone() {
                found.report(incomplete(fault.location, fault.message), "the agent loads without its fields");
            }
            if let Some(events) = markdown.fields().get("hooks") {
                let message = "Claude Code ignores the hooks of a plugin's agent";
                let mut declared = Declared::new(owner.origin(Source::Agent, None));
                declared.read_events(&events);
                found.hooks = declared.finish(message).0;
                found.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Unused, message));
                found.report(incomplete(events.key_location(), message), "they never run");
            }
        }
        found.owned_by(owner)
    }

    /// An agent without a `name` goes by its file's.
    fn open_agent(&mut self, path: &Path, mut parts: Vec<String>, owner: Owner<'_>) -> (Found, Option<Markdown>) {
        let markdown = Markdown::read(path, self.files);
        let name =
            markdown.as_ref().ok().and_then(|markdown| markdown.fields().text("name")).filter(|name| !name.is_empty());
        parts.push(name.map_or_else(|| file_name(&path.with_extension("")), str::to_owned));
        let mut found = owner.item(&parts.join(":"), path);
        match &markdown {
            Ok(markdown) => found.item.describe(markdown.fields().text("description")),
            Err(fault) => found.reject(fault.clone(), DOES_NOT_LOAD),
        }
        (found, markdown.ok())
    }
}

fn identity_fault(markdown: &Markdown) -> Option<Fault> {
    let fields = markdown.fields();
    for key in ["name", "description"] {
        let Some(field) = fields.get(key).filter(|field| !field.value.is_null() && field.value != "") else {
            return Some(incomplete(fields.location(), format!("the frontmatter has no `{key}`")));
        };
        match field.value.as_str() {
            None => return Some(malformed(field.location(), format!("`{key}` must be a string"))),
            Some(name) if key == "name" && (name.contains(':') || name.starts_with('-')) => {
                return Some(malformed(field.location(), "`name` may not hold `:` or start with `-`"));
            }
            Some(_) => {}
        }
    }
    None
}
