//! Lists the folders and files in which plugins, skills, agents and MCP servers are looked for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::scanned_item::{ScannedItem, incomplete};
use crate::settings::files::Files;
use crate::settings::{Location, Problem, Scope, Settings};
use crate::system::real_path;
use crate::{Places, SettingSource};

/// The walk is limited, because a link can lead to a tree of any size.
const MAX_FOLDERS: usize = 2000;

/// The state of one scan. Each kind of item adds its own methods in its own file.
pub(super) struct InventoryScanner<'a> {
    pub places: &'a Places,
    pub settings: &'a Settings,
    pub files: &'a mut Files,
    /// The problems that belong to no single item.
    pub problems: Vec<Problem>,
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a file is named as documentation is, such as `README.md`.
pub(super) fn is_documentation(path: &Path) -> bool {
    let stem = file_name(&path.with_extension(""));
    !stem.contains(char::is_lowercase) || stem.starts_with('_') || ["readme", "index"].contains(&&*stem.to_lowercase())
}

impl InventoryScanner<'_> {
    /// The `.claude` folders of a scope, nearest first.
    pub fn claude_folders(&self, scope: Scope) -> Vec<PathBuf> {
        match scope {
            Scope::Managed => vec![self.places.managed_dir().join(".claude")],
            Scope::User if self.places.loads(SettingSource::User) => vec![self.places.config_dir().to_owned()],
            Scope::Project if self.places.loads(SettingSource::Project) => {
                let checkout = self.settings.workspace.checkout.as_deref();
                let is_inside = |folder: &&Path| {
                    *folder != self.places.home() && checkout.is_none_or(|top| folder.starts_with(top))
                };
                let claude_folders =
                    self.places.project().ancestors().take_while(is_inside).map(|folder| folder.join(".claude"));
                claude_folders.filter(|home| home != self.places.config_dir()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The `skills`, `commands` or `agents` folders of a scope, nearest first. A worktree that has no such folder uses
    /// that of the main checkout.
    pub fn part_folders(&mut self, scope: Scope, part: &str) -> Vec<PathBuf> {
        let mut folders: Vec<_> = self.claude_folders(scope).iter().map(|home| home.join(part)).collect();
        let workspace = &self.settings.workspace;
        if let Some(worktree) = workspace.checkout.as_ref().filter(|checkout| **checkout != workspace.root)
            && scope == Scope::Project
            && !folders.is_empty()
            && self.places.subject().is_none()
            && !self.files.exists(&worktree.join(".claude").join(part))
        {
            folders.push(workspace.root.join(".claude").join(part));
        }
        folders
    }

    pub fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.files.list(folder).unwrap_or_else(|error| {
            self.problems.push(error.with_consequence("nothing in it loads"));
            Vec::new()
        })
    }

    /// The Markdown files at or below `top`, each with the names of the folders in between.
    pub fn markdown_below(&mut self, top: &Path) -> Vec<(PathBuf, Vec<String>)> {
        let mut markdown_files = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![(top.to_owned(), Vec::new())];
        // This records `top` as a path to watch.
        self.files.exists(top);
        while let Some((path, mut folders)) = pending.pop() {
            if !path.is_dir() {
                markdown_files.extend(path.extension().is_some_and(|end| end == "md").then_some((path, folders)));
            } else if seen.len() == MAX_FOLDERS {
                let error =
                    incomplete(Location::of_file(top), format!("there are over {MAX_FOLDERS} folders below it"));
                self.problems.push(error.with_consequence("the rest is not listed"));
                break;
            } else if seen.insert(real_path(&path).unwrap_or_else(|_| path.clone())) {
                folders.extend((path != top).then(|| file_name(&path)));
                pending.extend(self.list(&path).into_iter().rev().map(|entry| (entry, folders.clone())));
            }
        }
        markdown_files
    }

    /// Skips the user's and the project's items if `strictPluginOnlyCustomization` covers this kind of item.
    pub fn apply_lock(&self, kind: &str, items: &mut [ScannedItem]) {
        if self.settings.plugin_only_lock(|locked| locked == kind).is_some() {
            for scanned in items {
                if matches!(scanned.item.scope(), Scope::User | Scope::Project | Scope::Local) {
                    scanned.skip("disabled by `strictPluginOnlyCustomization` in managed settings");
                }
            }
        }
    }
}
