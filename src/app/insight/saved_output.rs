//! Output that was too large for the conversation. Claude Code saves it in a file, and the result names that file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::system::disk;
use crate::text::json::Json;
use crate::transcript::ReadError;

pub(super) const FOLDER_NAME: &str = "tool-results";
/// An MCP tool's output is saved as JSON, which has to be read whole. A larger file is taken as it is.
const MAX_JSON_BYTES: u64 = 8 << 20;

/// The folder of saved output of the session that a transcript belongs to.
pub(super) fn folder_of(transcript: &Path) -> PathBuf {
    let folders = transcript.ancestors().take_while(|folder| !folder.ends_with("projects"));
    let session = folders.filter(|folder| folder.ends_with("subagents")).last().and_then(Path::parent);
    session.map_or_else(|| transcript.with_extension(""), Path::to_owned).join(FOLDER_NAME)
}

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| ReadError::new(folder, cause))?;
    // Downloads and the pages of documents are saved here too.
    paths.retain(|path| path.extension().is_some_and(|it| ["txt", "json", "md", "log"].iter().any(|text| it == *text)));
    Ok(paths)
}

/// The name of the file that a result says its output is in. It is always a plain name, and never a path.
pub(super) fn name_in(result: &str) -> Option<&str> {
    let (_, rest) = result[..result.floor_char_boundary(2048)].split_once(FOLDER_NAME)?;
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let name = rest.strip_prefix(['/', '\\'])?.split(|letter| !is_in_name(letter)).next()?;
    Some(name.trim_end_matches('.')).filter(|name| !name.is_empty())
}

pub(super) enum SavedOutput {
    Plain { path: PathBuf, file: File, length: u64 },
    Decoded(String),
}

impl SavedOutput {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let (file, length) = disk::open(path).map_err(|cause| ReadError::new(path, cause))?;
        let plain = Self::Plain { path: path.to_owned(), file, length };
        if length > MAX_JSON_BYTES || path.extension().is_none_or(|ending| ending != "json") {
            return Ok(plain);
        }
        let bytes = plain.read(0..length)?;
        let blocks = Json::parse(&bytes).unwrap_or_default().items();
        let texts: Vec<_> = blocks.into_iter().filter_map(|block| block.get("text").text()).collect();
        Ok(if texts.is_empty() { plain } else { Self::Decoded(texts.join("\n")) })
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Plain { length, .. } => *length,
            Self::Decoded(text) => text.len() as u64,
        }
    }

    /// As much of `range` as exists.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>, ReadError> {
        let [start, end] = [range.start, range.end].map(|offset| offset.min(self.length()));
        match self {
            Self::Decoded(text) => Ok(text.as_bytes()[start as usize..end as usize].to_vec()),
            Self::Plain { path, file, .. } => {
                let (mut file, mut bytes) = (file, Vec::with_capacity((end - start) as usize));
                let read =
                    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(end - start).read_to_end(&mut bytes));
                read.map(|_| bytes).map_err(|cause| ReadError::new(path, cause))
            }
        }
    }
}
