//! The project's repository, and what Claude Code's state file says about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::document::{Document, Location, Node};
use super::files::Files;
use super::problem::Problem;
use super::state_file;
use crate::Places;
use crate::system::{FolderKey, real_path};

/// No real `.git` file is larger than this.
const GIT_FILE_BYTES: u64 = 4096;

/// How far the user has trusted the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    None,
    /// A parent folder is trusted, which is enough for hooks in settings, but not for the project's agents and plugins.
    Inherited,
    Accepted,
}

#[derive(Clone)]
pub(crate) struct Workspace {
    /// The top of the checkout that holds the project.
    pub checkout: Option<PathBuf>,
    /// The top of the main checkout, or the project itself outside git. The state file lists the project under this
    /// path.
    pub root: PathBuf,
    pub trust: Trust,
    state: Arc<Document>,
}

/// The git repository of the project. The fields mean the same as in [`Workspace`].
pub(crate) struct Repository {
    checkout: Option<PathBuf>,
    pub root: PathBuf,
}

impl Repository {
    pub fn find(places: &Places, files: &mut Files) -> Self {
        let checkout = places.project().ancestors().find(|folder| is_checkout(folder, files));
        let main = checkout.map(|checkout| main_checkout(checkout, files).unwrap_or_else(|| checkout.into()));
        Self { checkout: checkout.map(Path::to_owned), root: main.unwrap_or_else(|| places.project().to_owned()) }
    }
}

impl Workspace {
    pub(super) fn load(places: &Places, files: &mut Files, problems: &mut Vec<Problem>) -> Self {
        let Repository { checkout, root } = Repository::find(places, files);
        let trusted_as = [FolderKey::new(places.project()), FolderKey::new(&root)];

        let legacy = places.config_dir().join(".config.json");
        let mut candidates = [&legacy].into_iter().chain(places.state_files());
        let path = candidates.find(|path| files.exists(path)).or(places.state_files().last()).unwrap_or(&legacy);
        let is_relevant = |folder: &str| {
            let folder = FolderKey::new(folder);
            trusted_as.iter().any(|own| folder.contains(own))
        };
        let state = state_file::read(path, &is_relevant, files).unwrap_or_else(|error| {
            problems.push(error.with_consequence("trust and the user's MCP servers are unknown"));
            Document::without_text(path, Value::Null)
        });

        let projects = state.root().value.get("projects").and_then(Value::as_object).into_iter().flatten();
        let trusted = projects.filter(|(_, project)| project["hasTrustDialogAccepted"] == true);
        let level =
            |folder| if trusted_as.contains(&FolderKey::new(folder)) { Trust::Accepted } else { Trust::Inherited };
        let trust = trusted.map(|(folder, _)| level(folder)).max().unwrap_or(Trust::None);
        let trust = places.subject().map_or(trust, |_| Trust::Accepted);
        Self { checkout, root, trust, state }
    }

    /// A workspace that is assumed to be trusted, so that the state file need not be read.
    pub fn trusted(root: PathBuf) -> Self {
        let state = Document::without_text(Path::new(""), Value::Null);
        Self { checkout: None, root, trust: Trust::Accepted, state }
    }

    pub fn state(&self) -> Node<'_> {
        self.state.root()
    }

    /// A key of this project's entry in the state file.
    pub fn project_state(&self, key: &str) -> Option<Node<'_>> {
        // On Windows one folder can have several entries, under different spellings.
        let root = FolderKey::new(&self.root);
        let entries = self.state().get("projects")?.members().filter(|(folder, _)| FolderKey::new(folder) == root);
        let is_empty = |node: &Node| node.value.as_object().is_some_and(serde_json::Map::is_empty);
        entries.filter_map(|(_, entry)| entry.get(key)).min_by_key(is_empty)
    }

    pub fn state_location(&self) -> Location {
        Location::of_file(self.state.path())
    }
}

fn is_checkout(folder: &Path, files: &mut Files) -> bool {
    // A `.git` folder changes with every git command, so it is watched only until it exists.
    let marker = folder.join(".git");
    marker.is_dir() || files.exists(&marker)
}

/// In a worktree, `.git` is a file that names `<main>/.git/worktrees/<name>`.
fn main_checkout(checkout: &Path, files: &mut Files) -> Option<PathBuf> {
    let marker = Some(checkout.join(".git")).filter(|marker| marker.is_file())?;
    let bytes = files.start_of(&marker, GIT_FILE_BYTES).ok()??;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let folder = real_path(&checkout.join(text.strip_prefix("gitdir:")?.trim())).ok()?;
    Some(folder.parent().filter(|parent| parent.ends_with(".git/worktrees"))?.parent()?.parent()?.to_owned())
}
