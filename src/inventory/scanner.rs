//! What the four scanners share: where to look, and how an item is found wanting.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Item;
use super::plugins::Plugin;
use crate::settings::collector::Declared;
use crate::settings::files::Files;
use crate::settings::hook::Cause;
use crate::settings::problem::{Fault, ProblemKind};
use crate::settings::source::Origin;
use crate::settings::{Hook, Location, Problem, Scope, Settings, Source};
use crate::system::real_path;
use crate::{Places, SettingSource, text};

/// A link can lead to a tree of any size.
const MOST_FOLDERS: usize = 2000;

pub(super) struct Scan<'a> {
    pub places: &'a Places,
    pub settings: &'a Settings,
    pub files: &'a mut Files,
    /// Those that belong to no one item.
    pub problems: Vec<Problem>,
}

/// An item, with the hooks that it declares and what is wrong with it.
pub(super) struct Found {
    pub item: Item,
    pub hooks: Vec<Hook>,
    pub problems: Vec<Problem>,
}

/// Who a skill, command, agent or server belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Scope(Scope),
    Plugin(&'a Plugin),
}

impl Owner<'_> {
    /// `name` is without the plugin's prefix.
    pub fn item(self, name: &str, path: &Path) -> Found {
        match self {
            Self::Scope(scope) => Found::new(Item::new(name, scope, Some(path))),
            Self::Plugin(plugin) => plugin.part(format!("{}:{name}", plugin.name), path),
        }
    }

    /// `folder` stands in for the plugin's where there is no plugin.
    pub fn origin(self, source: Source, folder: Option<&Path>) -> Origin {
        match self {
            Self::Scope(scope) => Origin { source, scope, plugin_id: None, root: folder.map(Path::to_owned) },
            Self::Plugin(plugin) => Origin { source, ..plugin.origin() },
        }
    }
}

impl Found {
    pub fn new(item: Item) -> Self {
        Self { item, hooks: Vec::new(), problems: Vec::new() }
    }

    /// The client does not try to load it, so what is wrong with it does not matter.
    pub fn set_aside(&mut self, reason: &str) {
        self.item.deactivate(reason);
        self.problems.clear();
        for hook in &mut self.hooks {
            hook.inactive = None;
            hook.deactivate(Cause::Unused, format!("`{}` is {reason}", text::excerpt(self.item.name(), 60)));
        }
    }

    /// The client tries to load it, and cannot.
    pub fn reject(&mut self, fault: Fault, consequence: &str) {
        let reason = format!("malformed: {}", fault.message);
        self.report(fault, consequence);
        self.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Voided, consequence));
        self.item.deactivate(&reason);
    }

    pub fn report(&mut self, fault: Fault, consequence: &str) {
        let keeps_kind = matches!(fault.kind, ProblemKind::IncompleteItem | ProblemKind::Unchecked);
        let kind = if keeps_kind { fault.kind.clone() } else { ProblemKind::MalformedItem };
        self.problems.push(Fault { kind, ..fault }.with_consequence(consequence));
    }

    pub fn add_hooks(&mut self, declared: Declared, loss: &str) {
        let (hooks, problems) = declared.finish(loss);
        self.hooks.extend(hooks);
        self.problems.extend(problems);
    }

    /// Sets it aside if its owner is a plugin that does not load.
    pub fn owned_by(mut self, owner: Owner<'_>) -> Self {
        if let Owner::Plugin(Plugin { is_active: false, id, .. }) = owner {
            self.set_aside(&format!("disabled: the plugin {} is not active", text::excerpt(id, 60)));
        }
        self
    }
}

pub(super) fn malformed(location: Location, message: impl Into<String>) -> Fault {
    Fault::new(ProblemKind::MalformedItem, location, message)
}

pub(super) fn incomplete(location: Location, message: impl Into<String>) -> Fault {
    Fault::new(ProblemKind::IncompleteItem, location, message)
}

/// Of active items with one name, the first stays.
pub(super) fn shadow<'a>(items: impl IntoIterator<Item = &'a mut Found>) {
    let mut winners = HashMap::new();
    for found in items.into_iter().filter(|found| found.item.is_active()) {
        match winners.entry(found.item.name().to_owned()) {
            Entry::Occupied(winner) => found.set_aside(&format!("shadowed by {}", winner.get())),
            Entry::Vacant(free) => drop(free.insert(whereabouts(&found.item))),
        }
    }
}

pub(super) fn whereabouts(item: &Item) -> String {
    let path = item.path().map(|path| text::one_line(&path.to_string_lossy())).unwrap_or_default();
    format!("the {} one in {path}", item.scope().as_str())
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Scan<'_> {
    /// The `.claude` folders of a scope, nearest first.
    pub fn homes(&self, scope: Scope) -> Vec<PathBuf> {
        match scope {
            Scope::Managed => vec![self.places.managed_dir().join(".claude")],
            Scope::User if self.places.loads(SettingSource::User) => vec![self.places.config_dir().to_owned()],
            Scope::Project if self.places.loads(SettingSource::Project) => {
                let checkout = self.settings.workspace.checkout.as_deref();
                let is_inside = |folder: &&Path| {
                    *folder != self.places.home() && checkout.is_none_or(|top| folder.starts_with(top))
                };
                let homes =
                    self.places.project().ancestors().take_while(is_inside).map(|folder| folder.join(".claude"));
                homes.filter(|home| home != self.places.config_dir()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.files.list(folder).unwrap_or_else(|fault| {
            self.problems.push(fault.with_consequence("nothing in it loads"));
            Vec::new()
        })
    }

    /// The Markdown files at or below `top`, each with the names of the folders in between.
    pub fn markdown_below(&mut self, top: &Path) -> Vec<(PathBuf, Vec<String>)> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![(top.to_owned(), Vec::new())]);
        self.files.exists(top);
        while let Some((path, mut folders)) = pending.pop() {
            if !path.is_dir() {
                found.extend(path.extension().is_some_and(|end| end == "md").then_some((path, folders)));
            } else if seen.len() == MOST_FOLDERS {
                let fault =
                    incomplete(Location::of_file(top), format!("there are over {MOST_FOLDERS} folders below it"));
                self.problems.push(fault.with_consequence("the rest is not listed"));
                break;
            } else if seen.insert(real_path(&path).unwrap_or_else(|_| path.clone())) {
                folders.extend((path != top).then(|| file_name(&path)));
                pending.extend(self.list(&path).into_iter().rev().map(|entry| (entry, folders.clone())));
            }
        }
        found
    }

    /// Sets aside what `strictPluginOnlyCustomization` shuts out of this kind.
    pub fn apply_lock(&self, kind: &str, items: &mut [Found]) {
        if self.settings.plugin_only_lock(|locked| locked == kind).is_some() {
            let personal = items
                .iter_mut()
                .filter(|found| matches!(found.item.scope(), Scope::User | Scope::Project | Scope::Local));
            personal
                .for_each(|found| found.set_aside("disabled by `strictPluginOnlyCustomization` in managed settings"));
        }
    }
}
