//! Finds the transcripts of a config folder, in the layouts of every Claude Code since 1.0.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use super::error::ReadError;
use crate::system::real_path;
use crate::system::time::{Millis, millis_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Main,
    Agent,
    /// An agent's `.meta.json`: one object, rewritten whole.
    AgentMeta,
    /// The requests that compaction made.
    ModelCalls,
}

/// A file under `projects/`.
#[derive(Clone, Debug)]
pub struct TranscriptFile {
    pub(crate) path: Arc<Path>,
    pub(crate) kind: FileKind,
    /// The offset in `path` at which the name of the project's folder starts.
    prefix: usize,
    pub(crate) size: u64,
    pub(crate) modified: Millis,
    /// The earlier of the creation time and the modification time. Copying or restoring a file preserves only one of
    /// them.
    pub(crate) born: Millis,
    /// Differs whenever the file may have changed.
    pub(crate) stamp: u64,
}

/// The files that a search found, and the errors for those that it could not read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// In no particular order.
    pub files: Vec<TranscriptFile>,
    /// One error for each file or folder that could not be read. The rest were still searched.
    pub errors: Vec<ReadError>,
    /// The agents' meta files that were found with `MetaFiles::NameOnly`.
    pub(crate) unexamined: Vec<PathBuf>,
}

/// What a search does with agents' meta files. They are two files in five, and most of a search is asking for the size
/// and times of each file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum MetaFiles {
    #[default]
    Examine,
    NameOnly,
}

struct Search<'a> {
    projects: &'a Path,
    meta_files: MetaFiles,
    /// The targets of the links that were followed.
    links: HashSet<PathBuf>,
    found: Listing,
}

/// Every transcript in a config folder such as `~/.claude`, those of subagents included.
pub fn find(config_dir: impl AsRef<Path>) -> Listing {
    let projects = projects_of(config_dir.as_ref());
    Listing { unexamined: Vec::new(), ..Listing::search(&projects, &projects, MetaFiles::NameOnly) }
}

pub(crate) fn projects_of(config_dir: &Path) -> PathBuf {
    config_dir.join("projects")
}

impl Listing {
    /// What is at or below `path`, which lies in `projects`.
    pub(crate) fn search(projects: &Path, path: &Path, meta_files: MetaFiles) -> Self {
        let mut search = Search { projects, meta_files, links: HashSet::new(), found: Self::default() };
        if path == projects || !leads_back(path) {
            search.visit(path, kind_of(path), || path.metadata());
        }
        search.found
    }
}

impl Search<'_> {
    fn visit(&mut self, path: &Path, kind: Option<FileKind>, examine: impl FnOnce() -> std::io::Result<Metadata>) {
        if kind == Some(FileKind::AgentMeta) && self.meta_files == MetaFiles::NameOnly {
            return self.found.unexamined.push(path.to_owned());
        }
        match (examine(), kind) {
            (Ok(found), None) if found.is_dir() => self.walk(path),
            (Ok(found), Some(kind)) if found.is_file() => {
                self.found.files.push(TranscriptFile::new(self.projects, path, kind, &found))
            }
            (Ok(_), Some(_)) => self.failed(path, std::io::Error::other("it is not a regular file")),
            (Ok(_), None) => {}
            (Err(cause), _) => self.failed(path, cause),
        }
    }

    fn walk(&mut self, folder: &Path) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(cause) => return self.failed(folder, cause),
        };
        let holds_agents = folder.ends_with("subagents");
        let mut path = PathBuf::new();
        for entry in entries {
            let (entry, entry_type) = match entry.and_then(|entry| entry.file_type().map(|kind| (entry, kind))) {
                Ok(found) => found,
                Err(cause) => return self.failed(folder, cause),
            };
            let name = entry.file_name();
            folder.clone_into(&mut path);
            path.push(&name);
            let kind = kind_by_name(name.as_encoded_bytes(), holds_agents);
            if entry_type.is_symlink() {
                // Each target is followed once.
                if !leads_back(&path) && real_path(&path).map_or(true, |target| self.links.insert(target)) {
                    self.visit(&path, kind, || path.metadata());
                }
            } else if kind.is_some() {
                self.visit(&path, kind, || entry.metadata());
            } else if entry_type.is_dir() && name != "tool-results" {
                self.walk(&path);
            }
        }
    }

    fn failed(&mut self, path: &Path, cause: std::io::Error) {
        if cause.kind() != ErrorKind::NotFound {
            self.found.errors.push(ReadError::new(path, cause));
        }
    }
}

/// Whether it is a link to a folder above itself.
fn leads_back(path: &Path) -> bool {
    let is_above = || Some(real_path(path.parent()?).ok()?.starts_with(real_path(path).ok()?));
    path.is_symlink() && is_above() == Some(true)
}

fn kind_of(path: &Path) -> Option<FileKind> {
    kind_by_name(path.file_name()?.as_encoded_bytes(), path.parent()?.ends_with("subagents"))
}

fn kind_by_name(name: &[u8], is_among_agents: bool) -> Option<FileKind> {
    let is_agents = name.starts_with(b"agent-") || (is_among_agents && name.ends_with(b".jsonl"));
    match (is_agents, name.ends_with(b".jsonl")) {
        (true, true) => Some(FileKind::Agent),
        (true, false) => name.ends_with(b".meta.json").then_some(FileKind::AgentMeta),
        // A workflow keeps its journal among its agents' transcripts.
        (false, true) => (name != b"journal.jsonl").then_some(FileKind::Main),
        (false, false) => (name == b"calls.jsonl.record").then_some(FileKind::ModelCalls),
    }
}

impl TranscriptFile {
    fn new(projects: &Path, path: &Path, kind: FileKind, found: &Metadata) -> Self {
        let changed = found.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let stamp = stamp_of(found);
        let born = millis_of(found.created().map_or(changed, |created| created.min(changed)));
        let prefix = projects.as_os_str().len() + 1;
        Self { path: path.into(), kind, prefix, size: found.len(), modified: millis_of(changed), born, stamp }
    }

    /// Describes a single transcript, which need not be under `projects/`.
    pub(crate) fn at(path: &Path) -> Result<Self, ReadError> {
        let found = path.metadata().map_err(|cause| ReadError::new(path, cause))?;
        let projects = path.ancestors().find(|folder| folder.ends_with("projects")).or(path.parent());
        Ok(Self::new(projects.unwrap_or(path), path, kind_of(path).unwrap_or(FileKind::Main), &found))
    }

    /// Where the file is now. Claude Code moves a session's files when it enters a worktree.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its size in bytes when it was found.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A number that is different whenever the file may have changed, so that an unchanged one need not be opened.
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    /// The path from the project's folder on.
    pub(crate) fn relative(&self) -> &[u8] {
        self.path.as_os_str().as_encoded_bytes().get(self.prefix..).unwrap_or_default()
    }

    fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.relative()
            .split(|&byte| std::path::is_separator(byte.into()))
            .map(|part| str::from_utf8(part).unwrap_or("?"))
    }

    /// The name of the folder under `projects/`.
    pub fn project(&self) -> &str {
        self.parts().next().unwrap_or_default()
    }

    /// The session's id, if the path contains it. Claude Code 2.0 put subagents' files beside the sessions' files, so
    /// their paths do not.
    pub fn session_id(&self) -> Option<&str> {
        let mut parts = self.parts().rev();
        let name = parts.next()?;
        match parts.position(|part| part == "subagents") {
            Some(_) => parts.next(),
            None => (self.kind == FileKind::Main).then(|| name.strip_suffix(".jsonl").unwrap_or(name)),
        }
    }

    /// The id of the workflow's run, for the files of a workflow's agent.
    pub fn workflow_run(&self) -> Option<&str> {
        let mut folders = self.parts().rev().skip(1);
        folders.next().filter(|_| folders.next() == Some("workflows"))
    }

    /// The subagent's id, for a subagent's file.
    pub fn agent_id(&self) -> Option<&str> {
        let name = self.parts().next_back().filter(|_| matches!(self.kind, FileKind::Agent | FileKind::AgentMeta))?;
        let name = name.strip_prefix("agent-").unwrap_or(name);
        name.strip_suffix(".jsonl").or_else(|| name.strip_suffix(".meta.json"))
    }
}

/// Differs whenever a file's content or permissions may have changed.
pub(crate) fn stamp_of(found: &Metadata) -> u64 {
    let changed = found.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    #[cfg(unix)]
    let (inode, mode) = {
        use std::os::unix::fs::MetadataExt;
        (found.ino(), found.mode().into())
    };
    #[cfg(not(unix))]
    let (inode, mode) = (0, found.permissions().readonly().into());
    let parts = [found.len(), changed.map_or(0, |age| age.as_nanos() as u64), inode, mode];
    xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
}
