//! All reading of configuration, which also records the paths that the result depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{self, DEEPEST, Document, Location, SyntaxError};
use super::format::Format;
use super::problem::{Fault, ProblemKind};
use crate::system::disk::{self, read_start, read_whole};
use crate::system::real_path;
use crate::text::secret::SecretValues;

/// All files together may hold as many values as this many full ones. Past that, only small files are still read.
const MOST_FULL_FILES: f64 = 2.5;
const VALUES_OF_SMALL_FILE: usize = 1000;

#[derive(Default)]
pub(crate) struct Files {
    /// Every path looked at, whether or not it exists.
    pub watched: BTreeSet<PathBuf>,
    /// Of every document that was read, whether or not it applies.
    pub secrets: SecretValues,
    /// Texts that stand in for what is on disk, to see what fixes would leave.
    drafts: BTreeMap<PathBuf, String>,
    /// The values that were read, each file's as a share of its limit.
    full_files: f64,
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
    pub fn with_drafts(drafts: BTreeMap<PathBuf, String>) -> Self {
        Self { drafts, ..Self::default() }
    }

    /// A link that cannot be followed counts, so that reading it tells why.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.watched.insert(path.to_owned());
        path.try_exists().unwrap_or_else(|_| path.is_symlink())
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

    /// The same for a Markdown file, which the client skips if it is too large.
    pub fn start_of_markdown(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Fault> {
        let (start, largest) = (self.start_of(path, limit)?, Format::Markdown.largest());
        let is_cut = start.as_ref().is_some_and(|start| start.len() as u64 == limit);
        if is_cut && path.metadata().is_ok_and(|file| file.len() > largest) {
            return Err(unreadable(path, &disk::too_large(largest)));
        }
        Ok(start)
    }

    /// A whole file, if it exists.
    pub fn bytes(&mut self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Fault> {
        self.watched.insert(path.to_owned());
        unless_absent(real_path(path).and_then(|target| read_whole(&target, limit)))
            .map_err(|error| unreadable(path, &error))
    }

    /// A file in an encoding that the client refuses still has its values, so that what is lost can be listed.
    pub fn json(&mut self, path: &Path, format: Format) -> Option<Json> {
        let stored = match self.bytes(path, format.largest()) {
            Ok(stored) => stored,
            Err(fault) => return Some(Json::unreadable(path, fault)),
        };
        let refusal = stored.as_ref().and_then(|stored| format.refusal(path, stored));
        let text =
            self.drafts.get(path).cloned().or_else(|| Some(encoding_rs::UTF_8.decode(&stored?).0.into_owned()))?;
        let json = self.parse(path, text, format);
        Some(Json { fault: refusal.or(json.fault), ..json })
    }

    pub(super) fn parse(&mut self, path: &Path, text: String, format: Format) -> Json {
        let ((values, depth), most) = (document::measure(&text), format.most_values());
        let full_files = self.full_files + values as f64 / most as f64;
        if values > most && depth > DEEPEST {
            return Json::unreadable(path, unreadable(path, &format!("it is nested more than {DEEPEST} levels deep")));
        }
        let cause = if values > most {
            format!("it holds over {most} values, which is more than cch-top reads")
        } else if values > VALUES_OF_SMALL_FILE && full_files > MOST_FULL_FILES {
            "with it, the files together hold more values than cch-top reads".to_owned()
        } else {
            self.full_files = full_files;
            let json = Json::parse(path, text);
            json.document.add_secrets_to(&mut self.secrets);
            return json;
        };
        Json::unreadable(path, Fault { kind: ProblemKind::Unchecked, ..unreadable(path, &cause) })
    }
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
