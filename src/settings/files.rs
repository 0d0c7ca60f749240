//! All reading of configuration, which also records the paths that the result depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{Document, Location, SyntaxError};
use super::problem::{Fault, ProblemKind};

/// The client's limit for a settings file.
pub(crate) const LARGEST_DOCUMENT: u64 = 2 << 20;

#[derive(Default)]
pub(crate) struct Files {
    /// Every path looked at, whether or not it exists.
    pub watched: BTreeSet<PathBuf>,
    /// Texts that stand in for what is on disk, to see what fixes would leave.
    pub drafts: BTreeMap<PathBuf, String>,
}

/// A JSON file that exists.
pub(crate) struct Json {
    /// Whatever could be made of it.
    pub document: Arc<Document>,
    /// Why the client cannot use it.
    pub fault: Option<Fault>,
}

impl Json {
    pub fn parse(path: &Path, text: String) -> Self {
        let (document, error) = Document::json(path, text);
        let fault = match error {
            Some(error) => Some(syntax_fault(&document, &error)),
            None if document.root().value.is_object() => None,
            None => Some(Fault::new(ProblemKind::File, document.root().location(), "the file must hold a JSON object")),
        };
        Self { document, fault }
    }

    pub fn unreadable(path: &Path, fault: Fault) -> Self {
        Self { document: Document::without_text(path, serde_json::Value::Null), fault: Some(fault) }
    }

    pub fn valid(self) -> Result<Arc<Document>, Fault> {
        self.fault.map_or(Ok(self.document), Err)
    }
}

pub(super) fn syntax_fault(document: &Arc<Document>, error: &SyntaxError) -> Fault {
    Fault::new(ProblemKind::File, document.at_offset(error.offset), format!("invalid JSON: {}", error.message))
}

impl Files {
    pub fn exists(&mut self, path: &Path) -> bool {
        self.watched.insert(path.to_owned());
        path.exists()
    }

    /// The entries of a folder in order of name, without hidden ones. A missing folder has none.
    pub fn list(&mut self, folder: &Path) -> Result<Vec<PathBuf>, Fault> {
        self.watched.insert(folder.to_owned());
        let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let entries = unless_absent(entries).map_err(|error| unreadable(folder, &error))?.unwrap_or_default();
        let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        Ok(visible.map(fs::DirEntry::path).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// Up to `limit` bytes from the start of a file, if it exists.
    pub fn start_of(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Fault> {
        self.watched.insert(path.to_owned());
        unless_absent(read_start(path, limit)).map_err(|error| unreadable(path, &error))
    }

    /// A whole file, if it exists.
    pub fn bytes(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Fault> {
        match self.start_of(path, limit + 1)? {
            Some(bytes) if bytes.len() as u64 > limit => {
                Err(unreadable(path, &format!("it is over {} MiB", limit >> 20)))
            }
            bytes => Ok(bytes),
        }
    }

    pub fn text(&mut self, path: &Path, limit: u64) -> Result<Option<String>, Fault> {
        if let Some(draft) = self.drafts.get(path) {
            return Ok(Some(draft.clone()));
        }
        let Some(bytes) = self.bytes(path, limit)? else { return Ok(None) };
        match encoding_rs::UTF_8.decode(&bytes) {
            (_, encoding, _) if encoding == encoding_rs::UTF_16BE => {
                Err(unreadable(path, &"it is big-endian UTF-16, which Claude Code does not accept"))
            }
            (text, ..) => Ok(Some(text.into_owned())),
        }
    }

    pub fn json(&mut self, path: &Path) -> Option<Json> {
        match self.text(path, LARGEST_DOCUMENT) {
            Ok(text) => Some(Json::parse(path, text?)),
            Err(fault) => Some(Json::unreadable(path, fault)),
        }
    }
}

/// Opens only regular files, since opening a FIFO waits for ever, and never one that holds credentials,
/// whatever link leads to it.
pub(crate) fn read_start(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let target = path.canonicalize()?;
    if crate::secret::holds_credentials(&target) {
        return Err(io::Error::other("it leads to a credentials file"));
    }
    if !target.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(target)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn unreadable(path: &Path, cause: &dyn std::fmt::Display) -> Fault {
    let name = crate::text::excerpt(&path.file_name().unwrap_or_default().to_string_lossy(), 48);
    Fault::new(ProblemKind::File, Location::of_file(path), format!("cannot read {name}: {cause}"))
}
