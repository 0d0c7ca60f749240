//! Finds the hits in a part of a transcript, or in a session's saved output.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem::Finder;
use xxhash_rust::xxh3::xxh3_64;

use super::hit::{Candidate, Hit};
use super::query::{Query, TextKind};
use crate::app::insight::lines::{describe_unreadable, for_each_candidate};
use crate::app::insight::saved_output::{self, FOLDER_NAME};
use crate::system::time::Millis;
use crate::transcript::{ReadError, Thread, TranscriptEvent, TranscriptFile};

const OUTPUT_CHUNK_BYTES: u64 = 1 << 20;
/// Chunks of saved output overlap by this much, so that a match on a boundary is found.
const OUTPUT_OVERLAP_BYTES: u64 = 8 << 10;

#[derive(Default)]
pub(super) struct Scanned {
    pub hits: Vec<Hit>,
    pub warnings: Vec<String>,
}

impl Scanned {
    /// Searches the lines that start within `span`.
    pub fn of_span(file: &Arc<TranscriptFile>, span: &Range<u64>, query: &Query) -> Self {
        let mut scanned = Self::default();
        let find = |lines: &[u8]| query.pattern.first_candidate(lines);
        scanned.visit(file, span, find, |candidate, hits| {
            if query.period.contains(&candidate.origin.time) {
                for (position, event) in candidate.line.events().iter().enumerate() {
                    hits.extend(query.matching_text(event).map(|(kind, text)| candidate.hit(position, kind, &text)));
                }
            }
        });
        scanned
    }

    /// Searches the files in `folder`, and gives each match to the result in `transcripts` that names its file.
    pub fn of_saved_output(folder: &Path, transcripts: &[Arc<TranscriptFile>], query: &Query) -> Self {
        let mut scanned = Self::default();
        let mut unclaimed = Vec::new();
        for path in scanned.or_warn(saved_output::files_in(folder)).unwrap_or_default() {
            unclaimed.extend(scanned.or_warn(first_match(&path, query)).flatten().map(|offset| (path, offset)));
        }
        let finder = Finder::new(FOLDER_NAME);
        let mut claimed = foldhash::HashSet::default();
        for file in transcripts.iter().filter(|_| !unclaimed.is_empty()) {
            scanned.visit(
                file,
                &(0..u64::MAX),
                |lines| finder.find(lines),
                |candidate, hits| {
                    for (position, event) in candidate.line.events().iter().enumerate() {
                        let TranscriptEvent::ToolResult(result) = event else { continue };
                        let content = result.content.decode();
                        let named = saved_output::name_in(&content);
                        let found = unclaimed.iter().find(|(path, _)| path.file_name() == named.map(AsRef::as_ref));
                        if let Some(found) = found.filter(|(path, _)| claimed.insert(path.clone())) {
                            let saved_output = Some(Box::new(found.clone()));
                            hits.push(Hit { saved_output, ..candidate.hit(position, TextKind::ToolResult, &content) });
                        }
                    }
                },
            );
        }
        unclaimed.retain(|(path, _)| !claimed.contains(path));
        scanned.hits.extend(unclaimed.into_iter().filter_map(|found| hit_without_line(transcripts.first()?, found)));
        scanned.hits.retain(|hit| query.period.contains(&hit.time));
        scanned
    }

    fn visit(
        &mut self,
        file: &Arc<TranscriptFile>,
        span: &Range<u64>,
        find: impl Fn(&[u8]) -> Option<usize>,
        mut take: impl FnMut(&Candidate, &mut Vec<Hit>),
    ) {
        let hits = &mut self.hits;
        let visited =
            for_each_candidate(file, span, find, |line, origin| take(&Candidate { file, line, origin }, hits));
        if let Some(lines @ 1..) = self.or_warn(visited).map(|visited| visited.unreadable.len()) {
            self.warnings.push(describe_unreadable(file, lines));
        }
    }

    /// Claude Code may have deleted a file since it was listed, which needs no warning.
    fn or_warn<T>(&mut self, result: Result<T, ReadError>) -> Option<T> {
        let error = result.as_ref().err().filter(|error| error.kind() != ErrorKind::NotFound);
        self.warnings.extend(error.map(ToString::to_string));
        result.ok()
    }
}

fn first_match(path: &Path, query: &Query) -> Result<Option<u64>, ReadError> {
    let output = saved_output::SavedOutput::open(path)?;
    for start in (0..output.length()).step_by(OUTPUT_CHUNK_BYTES as usize) {
        if let Some(found) = query.pattern.find(output.read(start..start + OUTPUT_CHUNK_BYTES + OUTPUT_OVERLAP_BYTES)?)
        {
            return Ok(Some(start + found.start as u64));
        }
    }
    Ok(None)
}

/// A hook's long output is saved in the same folder, and no result names it.
fn hit_without_line(main: &Arc<TranscriptFile>, found: (PathBuf, u64)) -> Option<Hit> {
    let written: Millis = crate::system::time::millis_of(found.0.metadata().ok()?.modified().ok()?);
    Some(Hit {
        time: written,
        thread: Arc::new(Thread { session: main.session_id()?.to_owned(), agent: None }),
        kind: TextKind::ToolResult,
        file: main.clone(),
        line: main.size..main.size,
        position: 0,
        key: xxh3_64(found.0.as_os_str().as_encoded_bytes()),
        saved_output: Some(Box::new(found)),
    })
}
