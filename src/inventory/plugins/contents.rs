//! What is inside one plugin: its manifest, the paths of its parts, and its hooks.

use std::path::{Path, PathBuf};

use super::{SKILLS_DIR, inside};
use crate::inventory::scanner::{Found, incomplete, malformed};
use crate::inventory::{FACTS, Item};
use crate::settings::collector::Declared;
use crate::settings::document::Node;
use crate::settings::files::Files;
use crate::settings::format::Format;
use crate::settings::hook::Cause;
use crate::settings::problem::Fault;
use crate::settings::source::Origin;
use crate::settings::{Location, Scope, Source};
use crate::text;

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
const DOES_NOT_LOAD: &str = "the plugin does not load";

pub(in crate::inventory) struct Plugin {
    pub id: String,
    /// The prefix of its parts' names.
    pub name: String,
    pub root: PathBuf,
    pub scope: Scope,
    pub is_active: bool,
    /// The manifest, then the marketplace entry, which adds to it.
    definitions: Vec<Location>,
}

impl Plugin {
    /// `name` applies unless the manifest gives one. The fault is why the manifest is not valid.
    pub(super) fn open(name: &str, root: &Path, entry: Option<Location>, files: &mut Files) -> (Self, Option<Fault>) {
        let manifest = files.json(&root.join(MANIFEST), Format::Manifest);
        let fields = manifest.as_ref().map(|json| json.document.root());
        let fault = manifest.as_ref().and_then(|json| json.fault.clone()).or_else(|| {
            let fields = fields.as_ref()?;
            let defect = FACTS.manifest.check(fields.value).err()?;
            Some(malformed(fields.nearest(&defect.path).location(), defect.describe("the manifest")))
        });
        let name = fields.as_ref().and_then(|fields| fields.text("name")).unwrap_or(name).to_owned();
        let definitions = fields.map(|fields| fields.location()).into_iter().chain(entry).collect();
        (
            Self { id: name.clone(), name, root: root.to_owned(), scope: Scope::User, is_active: true, definitions },
            fault,
        )
    }

    pub fn is_in_skills_folder(&self) -> bool {
        self.id.ends_with(SKILLS_DIR)
    }

    pub fn origin(&self) -> Origin {
        Origin {
            source: Source::Plugin,
            scope: self.scope,
            plugin_id: Some(self.id.clone()),
            root: Some(self.root.clone()),
        }
    }

    pub fn part(&self, name: String, path: &Path) -> Found {
        let mut item = Item::new(name, Scope::Plugin, Some(path));
        item.plugin = Some(self.id.clone());
        Found::new(item)
    }

    /// Each value given for a manifest key, with lists taken apart.
    pub fn declarations(&self, key: &str) -> impl Iterator<Item = Node<'_>> {
        self.definitions
            .iter()
            .filter_map(move |definition| definition.node().get(key))
            .flat_map(|node| node.one_or_many())
    }

    /// The path that a declaration names, unless it is inline or leads out of the plugin.
    pub fn path_of(&self, declaration: &Node<'_>) -> Option<PathBuf> {
        inside(&self.root, declaration.value.as_str()?)
    }

    /// The paths declared for a kind of part, or `None` when the key is absent.
    pub fn paths(&self, key: &str) -> Option<Vec<PathBuf>> {
        self.definitions.iter().find(|definition| definition.node().get(key).is_some())?;
        let sources = |node: Node<'_>| match node.value.is_object() {
            true => node.members().filter_map(|(_, part)| self.path_of(&part.get("source")?)).collect(),
            false => Vec::from_iter(self.path_of(&node)),
        };
        Some(self.declarations(key).flat_map(sources).collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    /// Fills in the plugin's item, with its hooks and problems.
    pub(super) fn describe(&self, found: &mut Found, manifest_fault: Option<Fault>, files: &mut Files) {
        let text_of = |key| self.declarations(key).find_map(|node| node.value.as_str());
        found.item.describe(text_of("description"));
        found.item.version = text_of("version").map(|version| text::excerpt(version, 40)).or(found.item.version.take());
        for key in ["skills", "commands", "agents", "hooks", "mcpServers"] {
            let names_file = |node: &Node<'_>| node.value.as_str().is_some_and(|path| !path.contains("://"));
            for node in self.declarations(key).filter(names_file) {
                let message = match self.path_of(&node) {
                    Some(path) if files.exists(&path) => continue,
                    Some(_) => format!("`{key}` names a path that does not exist"),
                    None => format!("`{key}` names a path outside the plugin"),
                };
                found.report(incomplete(node.location(), message), "the plugin loads without it");
            }
        }
        self.read_hooks(found, files);
        manifest_fault.into_iter().for_each(|fault| found.reject(fault, DOES_NOT_LOAD));
    }

    fn read_hooks(&self, found: &mut Found, files: &mut Files) {
        let mut declared = Declared::new(self.origin());
        let named = self.declarations("hooks").filter_map(|node| self.path_of(&node));
        for path in [self.root.join("hooks/hooks.json")].into_iter().chain(named).collect::<indexmap::IndexSet<_>>() {
            let Some(json) = files.json(&path, Format::PluginData) else { continue };
            let Some(fault) = json.fault else {
                declared.read_file(&json.document.root());
                continue;
            };
            // A file that cannot be parsed costs only its own hooks.
            let mut unparsed = Declared::new(self.origin());
            unparsed.refuse(fault);
            unparsed.read_file(&json.document.root());
            found.add_hooks(unparsed, "the whole file is skipped");
        }
        self.declarations("hooks")
            .filter(|node| node.value.is_object())
            .for_each(|events| declared.read_events(&events));
        let refusal = declared.refusal().map(|fault| format!("malformed: {}", fault.message));
        found.add_hooks(declared, DOES_NOT_LOAD);
        if let Some(reason) = refusal {
            found.item.deactivate(&reason);
            found.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Voided, DOES_NOT_LOAD));
        }
    }
}
