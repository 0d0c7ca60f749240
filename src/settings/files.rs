//! Reads configuration files. Every read goes through here, so that the paths to watch for changes are recorded.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::detail::ProblemDetail;
use super::document::{self, Document, Location, MAX_DEPTH, SyntaxError};
use super::format::FileFormat;
use super::problem::{LoadError, ProblemKind};
use crate::system::disk::{self, read_start_of_target, read_whole};
use crate::system::real_path;
use crate::text::secret::SecretValues;

/// The budget of values for all files together, as a multiple of one file's limit. Past it, only small files are read.
const TOTAL_VALUE_BUDGET: f64 = 2.5;
const VALUES_OF_SMALL_FILE: usize = 1000;

#[derive(Default)]
pub(crate) struct Files {
    /// Every path looked at, whether or not it exists. A path may be listed more than once.
    watched: Vec<PathBuf>,
    /// The secrets in every document that was read, whether or not it applies.
    pub secrets: SecretValues,
    /// Texts that are used instead of the files on disk, so that fixes can be tried in memory.
    drafts: BTreeMap<PathBuf, String>,
    /// Each path that was resolved, with its target.
    targets: HashMap<OsString, PathBuf>,
    /// How much of the budget is used. Each file adds its number of values divided by its limit.
    budget_used: f64,
}

/// A JSON file that exists.
pub(crate) struct JsonFile {
    /// As much of the file as could be parsed.
    pub document: Arc<Document>,
    /// Why Claude Code cannot use it.
    pub error: Option<LoadError>,
}

impl JsonFile {
    pub fn parse(path: &Path, text: String) -> Self {
        let (document, error) = Document::json(path, text);
        let error = match error {
            Some(error) => Some(invalid_json(&document, &error)),
            None if document.root().value.is_object() => None,
            None => {
                Some(LoadError::new(ProblemKind::File, document.root().location(), "the file must hold a JSON object"))
            }
        };
        Self { document, error }
    }

    pub fn unreadable(path: &Path, error: LoadError) -> Self {
        Self { document: Document::without_text(path, serde_json::Value::Null), error: Some(error) }
    }

    pub fn valid(self) -> Result<Arc<Document>, LoadError> {
        self.error.map_or(Ok(self.document), Err)
    }
}

pub(super) fn invalid_json(document: &Arc<Document>, error: &SyntaxError) -> LoadError {
    LoadError::new(ProblemKind::File, document.at_offset(error.offset), format!("invalid JSON: {}", error.message))
        .with_detail(error.detail)
}

impl Files {
    pub fn with_drafts(drafts: BTreeMap<PathBuf, String>) -> Self {
        Self { drafts, ..Self::default() }
    }

    /// A link that cannot be followed counts as existing, so that reading it reports the reason.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.watched.push(path.to_owned());
        path.try_exists().unwrap_or_else(|_| path.is_symlink())
    }

    /// Every path looked at so far, whether or not it exists.
    pub fn take_watched(&mut self) -> BTreeSet<PathBuf> {
        self.watched.drain(..).collect()
    }

    /// Whether a folder has an entry of this name. A broken link counts.
    pub fn has_entry(&mut self, folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        let kind = path.symlink_metadata().map(|entry| entry.file_type());
        if kind.as_ref().is_ok_and(|kind| !kind.is_symlink()) {
            self.note_plain_entry(folder, name.as_ref());
        }
        self.watched.push(path);
        kind.is_ok()
    }

    /// Records the target of an entry that is not a link, which follows from that of its folder.
    fn note_plain_entry(&mut self, folder: &Path, name: &OsStr) {
        if let Ok(target) = self.target(folder).map(|folder| folder.join(name)) {
            self.targets.insert(folder.join(name).into(), target);
        }
    }

    /// The path with its links resolved. The result is kept, because finding it takes longer than reading a small file.
    pub fn target(&mut self, path: &Path) -> io::Result<&Path> {
        Ok(match self.targets.entry(path.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(real_path(path)?),
        })
    }

    /// The entries of a folder in order of name, without hidden ones. A missing folder has none.
    pub fn list(&mut self, folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
        self.watched.push(folder.to_owned());
        let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let entries = unless_absent(entries).map_err(|error| unreadable(folder, &error))?.unwrap_or_default();
        let mut names = Vec::new();
        for entry in entries {
            let name = entry.file_name();
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.note_plain_entry(folder, &name);
            }
            names.push(name);
        }
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort();
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }

    /// Up to `limit` bytes from the start of a file, if it exists.
    pub fn start_of(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
        self.watched.push(path.to_owned());
        unless_absent(self.target(path).and_then(|target| read_start_of_target(target, limit)))
            .map_err(|error| unreadable(path, &error))
    }

    /// Like [`Self::start_of`], but fails for a Markdown file so large that Claude Code skips it.
    pub fn start_of_markdown(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
        let (start, max_bytes) = (self.start_of(path, limit)?, FileFormat::Markdown.max_bytes());
        let is_cut = start.as_ref().is_some_and(|start| start.len() as u64 == limit);
        if is_cut && path.metadata().is_ok_and(|file| file.len() > max_bytes) {
            return Err(unreadable(path, &disk::too_large(max_bytes)));
        }
        Ok(start)
    }

    /// A whole file, if it exists.
    pub fn bytes(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
        self.watched.push(path.to_owned());
        unless_absent(self.target(path).and_then(|target| read_whole(target, limit)))
            .map_err(|error| unreadable(path, &error))
    }

    /// Reads a JSON file, if it exists. A file in an encoding that Claude Code refuses is still parsed, so that the
    /// values which are lost can be listed.
    pub fn json(&mut self, path: &Path, format: FileFormat) -> Option<JsonFile> {
        let stored = match self.bytes(path, format.max_bytes()) {
            Ok(stored) => stored,
            Err(error) => return Some(JsonFile::unreadable(path, error)),
        };
        let encoding_error = stored.as_ref().and_then(|stored| format.encoding_error(path, stored));
        let text =
            self.drafts.get(path).cloned().or_else(|| Some(encoding_rs::UTF_8.decode(&stored?).0.into_owned()))?;
        let json = self.parse(path, text, format);
        Some(JsonFile { error: encoding_error.or(json.error), ..json })
    }

    pub(super) fn parse(&mut self, path: &Path, text: String, format: FileFormat) -> JsonFile {
        let ((values, depth), most) = (document::measure(&text), format.max_values());
        let budget_used = self.budget_used + values as f64 / most as f64;
        if values > most && depth > MAX_DEPTH {
            return JsonFile::unreadable(
                path,
                unreadable(path, &format!("it is nested more than {MAX_DEPTH} levels deep")),
            );
        }
        let cause = if values > most {
            format!("it holds over {most} values, which is more than cch-top reads")
        } else if values > VALUES_OF_SMALL_FILE && budget_used > TOTAL_VALUE_BUDGET {
            "with it, the files together hold more values than cch-top reads".to_owned()
        } else {
            self.budget_used = budget_used;
            let json = JsonFile::parse(path, text);
            json.document.add_secrets_to(&mut self.secrets);
            return json;
        };
        JsonFile::unreadable(path, LoadError { kind: ProblemKind::Unchecked, ..unreadable(path, &cause) })
    }
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn unreadable(path: &Path, cause: &dyn std::fmt::Display) -> LoadError {
    let name = crate::text::excerpt(&path.file_name().unwrap_or_default().to_string_lossy(), 48);
    LoadError::new(ProblemKind::File, Location::of_file(path), format!("cannot read {name}: {cause}"))
        .with_detail(ProblemDetail::Unreadable)
}
