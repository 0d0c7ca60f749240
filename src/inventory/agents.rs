//! Subagent definitions.

use std::path::Path;

use super::frontmatter::Markdown;
use super::owner::Owner;
use super::plugins::Plugin;
use super::scanned_item::{ScannedItem, incomplete, malformed, shadow};
use super::scanner::{InventoryScanner, file_name, is_documentation};
use super::{FACTS, Item};
use crate::settings::collector::HookCollector;
use crate::settings::detail::ProblemDetail;
use crate::settings::hook::Cause;
use crate::settings::problem::{LoadError, ProblemKind};
use crate::settings::workspace::Trust;
use crate::settings::{Location, Scope, Source};

const DOES_NOT_LOAD: &str = "the agent does not load";

impl InventoryScanner<'_> {
    pub(super) fn agents(&mut self, plugins: &[Plugin]) -> Vec<ScannedItem> {
        let mut agents = Vec::new();
        for scope in [Scope::Managed, Scope::Project, Scope::User] {
            for folder in self.part_folders(scope, "agents") {
                let files = self.markdown_below(&folder);
                agents.extend(files.iter().map(|(path, _)| self.agent(path, scope)));
            }
        }
        for plugin in plugins {
            for top in plugin.folders_of("agents") {
                let files = self.markdown_below(&top);
                agents.extend(files.into_iter().map(|(path, folders)| self.plugin_agent(&path, folders, plugin)));
            }
        }
        agents.extend(FACTS.built_in_agents.iter().map(|name| ScannedItem::new(Item::new(name, Scope::Builtin, None))));
        self.apply_lock("agents", &mut agents);
        shadow(&mut agents);
        agents
    }

    fn agent(&mut self, path: &Path, scope: Scope) -> ScannedItem {
        let owner = Owner::Scope(scope);
        let (mut scanned, markdown) = self.open_agent(path, Vec::new(), owner);
        let Some(markdown) = markdown else { return scanned };
        let mut collector = HookCollector::new(owner.origin(Source::Agent, None));
        if let Some(events) = markdown.fields().get("hooks") {
            collector.read_events(&events);
        }
        let refusal = collector.fatal_error().map(|error| format!("malformed: {}", error.message));
        scanned.add_hooks(collector, DOES_NOT_LOAD);
        if let Some(reason) = refusal {
            scanned.item.deactivate(&reason);
        }

        match markdown.error.clone().or_else(|| required_field_error(&markdown)) {
            Some(_) if markdown.error.is_none() && markdown.fields().value.is_null() => {
                scanned.skip("malformed: the file has no frontmatter");
                if !is_documentation(path) {
                    let help = "start it with `name` and `description` between two `---` lines, if it is an agent";
                    let error = incomplete(Location::of_file(path), "the file has no frontmatter");
                    scanned.report(error.with_detail(ProblemDetail::MaybeDeliberate(help)), DOES_NOT_LOAD);
                }
            }
            Some(error) => scanned.reject(error, DOES_NOT_LOAD),
            None => report_ignored_tools(&markdown, &mut scanned),
        }
        if scope == Scope::Project && self.settings.workspace.trust < Trust::Accepted {
            scanned.deactivate_hooks(&Cause::Untrusted, "the project is not trusted yet");
        }
        scanned
    }

    fn plugin_agent(&mut self, path: &Path, folders: Vec<String>, plugin: &Plugin) -> ScannedItem {
        let owner = Owner::Plugin(plugin);
        let (mut scanned, markdown) = self.open_agent(path, folders, owner);
        if let Some(markdown) = markdown {
            if let Some(error) = markdown.error.clone() {
                let error = LoadError { kind: ProblemKind::IncompleteItem, ..error };
                scanned.report(error, "the agent loads without its fields");
            }
            report_ignored_tools(&markdown, &mut scanned);
            if let Some(mode) = markdown.fields().get("permissionMode") {
                let error = incomplete(mode.key_location(), "Claude Code ignores `permissionMode` in a plugin's agent");
                let error = error.with_help("remove it, and limit the agent with `tools`");
                scanned.report(error, "the agent runs in the session's mode");
            }
            if let Some(events) = markdown.fields().get("hooks") {
                let message = "Claude Code ignores the hooks of a plugin's agent";
                let mut collector = HookCollector::new(owner.origin(Source::Agent, None));
                collector.read_events(&events);
                scanned.hooks = collector.finish(message).0;
                scanned.deactivate_hooks(&Cause::Unused, message);
                scanned.report(incomplete(events.key_location(), message), "they never run");
            }
        }
        scanned.owned_by(owner)
    }

    /// An agent without a `name` is listed under the name of its file.
    fn open_agent(&mut self, path: &Path, mut parts: Vec<String>, owner: Owner<'_>) -> (ScannedItem, Option<Markdown>) {
        let markdown = Markdown::read(path, self.files);
        let name =
            markdown.as_ref().ok().and_then(|markdown| markdown.fields().text("name")).filter(|name| !name.is_empty());
        parts.push(name.map_or_else(|| file_name(&path.with_extension("")), str::to_owned));
        let mut scanned = owner.item(&parts.join(":"), path);
        match &markdown {
            Ok(markdown) => scanned.item.describe(markdown.fields().text("description")),
            Err(error) => scanned.reject(error.clone(), DOES_NOT_LOAD),
        }
        (scanned, markdown.ok())
    }
}

/// Skills and the command line have these names for a list of tools, but an agent does not.
fn report_ignored_tools(markdown: &Markdown, scanned: &mut ScannedItem) {
    let fields = markdown.fields();
    let mut names = ["allowed-tools", "allowedTools", "allowed_tools", "Tools"].into_iter();
    if let Some((name, list)) = names.find_map(|name| Some((name, fields.get(name)?)))
        && fields.get("tools").is_none()
    {
        let error = incomplete(list.key_location(), format!("Claude Code ignores `{name}` in an agent"));
        scanned.report(error.with_help("rename the key to `tools`"), "the agent gets every tool");
    }
    let mut names = ["disallowed-tools", "disallowed_tools"].into_iter();
    if let Some((name, list)) = names.find_map(|name| Some((name, fields.get(name)?)))
        && ["disallowedTools", "tools"].iter().all(|key| fields.get(key).is_none())
    {
        let error = incomplete(list.key_location(), format!("Claude Code ignores `{name}` in an agent"));
        scanned.report(error.with_help("rename the key to `disallowedTools`"), "the agent keeps those tools");
    }
}

/// Checks the two fields that every agent needs.
fn required_field_error(markdown: &Markdown) -> Option<LoadError> {
    let fields = markdown.fields();
    for key in ["name", "description"] {
        let Some(field) = fields.get(key).filter(|field| !field.value.is_null() && field.value != "") else {
            let error = incomplete(fields.location(), format!("the frontmatter has no `{key}`"));
            return Some(error.with_detail(ProblemDetail::MissingField));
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
