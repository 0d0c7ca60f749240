//! What is inside one plugin: its manifest, the paths of its parts, and its hooks.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::manifest;
use crate::inventory::Item;
use crate::inventory::scanned_item::{ScannedItem, incomplete};
use crate::settings::collector::HookCollector;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::Node;
use crate::settings::files::Files;
use crate::settings::format::FileFormat;
use crate::settings::hook::Cause;
use crate::settings::problem::LoadError;
use crate::settings::source::HookOrigin;
use crate::settings::{Location, Scope, Source};
use crate::text;

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
/// The end of the id of a plugin that is in a skills folder.
pub(super) const SKILLS_DIR: &str = "@skills-dir";
pub(super) const DOES_NOT_LOAD: &str = "the plugin does not load";

pub(in crate::inventory) struct Plugin {
    pub id: String,
    /// The prefix of its parts' names.
    pub name: String,
    pub root: PathBuf,
    pub scope: Scope,
    pub is_active: bool,
    manifest: Option<Location>,
    /// The plugin's entry in its marketplace, which adds to the manifest.
    entry: Option<Location>,
}

impl Plugin {
    /// `name` applies unless the manifest gives one. Also returns the manifest's error, if it is invalid.
    pub(super) fn open(
        name: &str,
        root: &Path,
        entry: Option<Location>,
        files: &mut Files,
    ) -> (Self, Option<LoadError>) {
        let manifest = files.json(&root.join(MANIFEST), FileFormat::Manifest);
        let fields = manifest.as_ref().map(|json| json.document.root());
        let error = manifest.as_ref().and_then(|json| json.error.clone());
        let error = error.or_else(|| manifest::refusal(fields.as_ref(), entry.as_ref().map(Location::node).as_ref()));
        let name = fields.as_ref().and_then(|fields| fields.text("name")).unwrap_or(name).to_owned();
        let plugin = Self {
            id: name.clone(),
            name,
            root: root.to_owned(),
            scope: Scope::User,
            is_active: true,
            manifest: fields.map(|fields| fields.location()),
            entry,
        };
        (plugin, error)
    }

    pub fn is_in_skills_folder(&self) -> bool {
        self.id.ends_with(SKILLS_DIR)
    }

    pub fn origin(&self) -> HookOrigin {
        HookOrigin {
            source: Source::Plugin,
            scope: self.scope,
            plugin_id: Some(self.id.clone()),
            root: Some(self.root.clone()),
        }
    }

    pub fn part(&self, name: String, path: &Path) -> ScannedItem {
        let mut item = Item::new(name, Scope::Plugin, Some(path));
        item.plugin = Some(self.id.clone());
        ScannedItem::new(item)
    }

    /// Each value given for a manifest key, with lists flattened.
    pub fn declarations(&self, key: &str) -> impl Iterator<Item = Node<'_>> {
        declared(&self.manifest, key).into_iter().chain(declared(&self.entry, key))
    }

    /// The path that a declaration names, unless it is inline or leads out of the plugin.
    pub fn path_of(&self, declaration: &Node<'_>) -> Option<PathBuf> {
        inside(&self.root, declaration.value.as_str()?)
    }

    /// The paths declared for a kind of part.
    pub fn paths(&self, key: &str) -> Vec<PathBuf> {
        let sources = |node: Node<'_>| match node.value.is_object() {
            true => node.members().filter_map(|(_, part)| self.path_of(&part.get("source")?)).collect(),
            false => Vec::from_iter(self.path_of(&node)),
        };
        self.declarations(key).flat_map(sources).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Where the commands or agents are. A manifest's paths replace the standard folder, and an entry's add to it.
    pub fn folders_of(&self, key: &str) -> IndexSet<PathBuf> {
        let is_replaced = self.manifest.as_ref().is_some_and(|manifest| manifest.node().get(key).is_some());
        (!is_replaced).then(|| self.root.join(key)).into_iter().chain(self.paths(key)).collect()
    }

    /// Whether the plugin is its marketplace's whole folder, from which its entry picks skills.
    pub fn picks_its_skills(&self) -> bool {
        let is_whole_folder = |entry: &Location| matches!(entry.node().text("source"), Some("./" | "."));
        self.entry.as_ref().is_some_and(is_whole_folder) && !declared(&self.entry, "skills").is_empty()
    }

    /// An entry's dependencies count only where there is no manifest.
    pub(super) fn dependencies(&self) -> Vec<Node<'_>> {
        declared(if self.manifest.is_some() { &self.manifest } else { &self.entry }, "dependencies")
    }

    /// Fills in the plugin's item, with its hooks and problems.
    pub(super) fn describe(&self, scanned: &mut ScannedItem, manifest_error: Option<LoadError>, files: &mut Files) {
        let text_of = |key| self.declarations(key).find_map(|node| node.value.as_str());
        scanned.item.describe(text_of("description"));
        scanned.item.version =
            text_of("version").map(|version| text::excerpt(version, 40)).or(scanned.item.version.take());
        for key in ["skills", "commands", "agents", "hooks", "mcpServers"] {
            let names_file = |node: &Node<'_>| node.value.as_str().is_some_and(|path| !path.contains("://"));
            for node in self.declarations(key).filter(names_file).filter(|_| manifest_error.is_none()) {
                let location = node.location();
                let error = match self.path_of(&node) {
                    Some(path) if key == "skills" && files.exists(&path) && path.is_file() => {
                        incomplete(location, "`skills` names a file").with_help("name the folder that holds SKILL.md")
                    }
                    Some(path) if files.exists(&path) => continue,
                    Some(_) => {
                        // A wrong path in the plugin's own manifest is not fixed by installing the plugin again.
                        let is_in_manifest = location.file().ends_with("plugin.json");
                        let detail = if is_in_manifest { ProblemDetail::Other } else { ProblemDetail::MissingFile };
                        incomplete(location, format!("`{key}` names a path that does not exist")).with_detail(detail)
                    }
                    None => incomplete(location, format!("`{key}` names a path outside the plugin")),
                };
                scanned.report(error, "the plugin loads without it");
            }
        }
        self.report_parts_beside_manifest(scanned);
        self.read_hooks(scanned, files);
        if let Some(error) = manifest_error {
            scanned.reject(error, DOES_NOT_LOAD);
        }
    }

    fn report_parts_beside_manifest(&self, scanned: &mut ScannedItem) {
        let is_misplaced = |key: &&str| {
            self.declarations(key).next().is_none()
                && self.root.join(MANIFEST).with_file_name(key).is_dir()
                && !self.root.join(key).exists()
        };
        let Some(manifest) = &self.manifest else { return };
        for key in ["skills", "commands", "agents"].into_iter().filter(is_misplaced) {
            let error = incomplete(
                manifest.clone(),
                format!("{key}/ is inside .claude-plugin/, where only the manifest is read"),
            );
            scanned.report(error.with_help("move it up, to the plugin's own folder"), "the plugin loads without it");
        }
    }

    fn read_hooks(&self, scanned: &mut ScannedItem, files: &mut Files) {
        let mut collector = HookCollector::new(self.origin());
        let named = declared(&self.manifest, "hooks").into_iter().filter_map(|node| self.path_of(&node));
        let paths: IndexSet<_> = [self.root.join("hooks/hooks.json")].into_iter().chain(named).collect();
        for node in declared(&self.entry, "hooks") {
            if let Some(path) = self.path_of(&node).filter(|path| !paths.contains(path)) {
                self.list_unread_hooks(&path, &node, scanned, files);
            }
        }
        for path in &paths {
            let Some(json) = files.json(path, FileFormat::PluginData) else { continue };
            let Some(error) = json.error else {
                collector.read_file(&json.document.root());
                continue;
            };
            // A file that cannot be parsed loses its own hooks, but the rest of the plugin still loads.
            let mut unparsed = HookCollector::new(self.origin());
            unparsed.report_fatal(error);
            unparsed.read_file(&json.document.root());
            scanned.add_hooks(unparsed, "the whole file is skipped");
        }
        for events in self.declarations("hooks").filter(|node| node.value.is_object()) {
            collector.read_events(&events);
        }
        let refusal = collector.fatal_error().map(|error| format!("malformed: {}", error.message));
        scanned.add_hooks(collector, DOES_NOT_LOAD);
        if let Some(reason) = refusal {
            scanned.item.deactivate(&reason);
            scanned.deactivate_hooks(&Cause::Voided, DOES_NOT_LOAD);
        }
    }

    fn list_unread_hooks(&self, path: &Path, named_at: &Node<'_>, scanned: &mut ScannedItem, files: &mut Files) {
        const CAUSE: &str = "a marketplace entry cannot name a file of hooks";
        let Some(json) = files.json(path, FileFormat::PluginData) else { return };
        let mut collector = HookCollector::new(self.origin());
        collector.read_file(&json.document.root());
        for mut hook in collector.finish(CAUSE).0 {
            hook.deactivate(Cause::Voided, CAUSE);
            scanned.hooks.push(hook);
        }
        let error = incomplete(named_at.location(), CAUSE)
            .with_help("name the file in plugin.json instead, or write the hooks out in the entry");
        scanned.report(error, "the hooks in that file never run");
    }
}

fn declared<'a>(definition: &'a Option<Location>, key: &str) -> Vec<Node<'a>> {
    definition.as_ref().and_then(|at| at.node().get(key)).map(|node| node.one_or_many()).unwrap_or_default()
}

/// Joins `relative` to `root`, unless it would lead out of `root`.
pub(super) fn inside(root: &Path, relative: &str) -> Option<PathBuf> {
    let path = Path::new(relative);
    let stays = path.is_relative() && !path.components().any(|part| part == std::path::Component::ParentDir);
    stays.then(|| root.join(path).components().collect())
}
