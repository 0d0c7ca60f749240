//! Cuts the transcripts into pieces that one core searches at a time, each with a time that no hit in it is later than.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::query::{Query, TextKind};
use super::scan::Scanned;
use crate::app::insight::saved_output;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::files::FileKind;
use crate::transcript::{Reader, TranscriptFile};

const PIECE_BYTES: u64 = 4 << 20;
/// How much of a piece's end is read to find its last time.
const END_BYTES: u64 = 16 << 10;
/// The lines of a file can be this far out of order.
const DISORDER: Millis = MINUTE;

pub(super) struct Piece {
    pub latest: Millis,
    /// Whether `latest` comes from the piece's lines. At first it is the time at which the file was written.
    pub is_dated: bool,
    source: Source,
}

enum Source {
    Lines(Arc<TranscriptFile>, Range<u64>),
    /// A session's folder of saved output, and its transcripts with the main one first.
    SavedOutput(PathBuf, Vec<Arc<TranscriptFile>>),
}

impl Piece {
    pub fn all_of(files: impl IntoIterator<Item = TranscriptFile>, query: &Query) -> Vec<Self> {
        let (mut pieces, mut by_folder) = (Vec::new(), HashMap::<PathBuf, Vec<Arc<TranscriptFile>>>::default());
        let files = files.into_iter().filter(|file| matches!(file.kind, FileKind::Main | FileKind::Agent));
        for file in files.map(Arc::new) {
            for start in (0..file.size.max(1)).step_by(PIECE_BYTES as usize) {
                let end = Some(start + PIECE_BYTES).filter(|&end| end < file.size).unwrap_or(u64::MAX);
                pieces.push(Self::new(file.modified, Source::Lines(file.clone(), start..end)));
            }
            if query.covers(TextKind::ToolResult) && file.session_id().is_some() {
                by_folder.entry(saved_output::folder_of(file.path())).or_default().push(file);
            }
        }
        for (folder, mut files) in by_folder.into_iter().filter(|(folder, _)| folder.is_dir()) {
            files.sort_by_key(|file| file.kind != FileKind::Main);
            let latest = files.iter().map(|file| file.modified).max().unwrap_or_default();
            pieces.push(Self::new(latest, Source::SavedOutput(folder, files)));
        }
        pieces
    }

    fn new(latest: Millis, source: Source) -> Self {
        Self { latest, is_dated: false, source }
    }

    pub fn bytes(&self) -> u64 {
        match &self.source {
            Source::Lines(file, span) => span.end.min(file.size) - span.start,
            Source::SavedOutput(..) => PIECE_BYTES / 16,
        }
    }

    /// Lowers `latest` to the time of the last lines. This matters for a long file, and for one that was copied.
    pub fn date(&mut self) {
        let last = match &self.source {
            Source::Lines(file, span) => last_time(file, span.end),
            Source::SavedOutput(_, files) => {
                files.iter().map(|file| last_time(file, u64::MAX).unwrap_or(file.modified)).max()
            }
        };
        self.latest = last.map_or(self.latest, |last| self.latest.min(last.saturating_add(DISORDER)));
        self.is_dated = true;
    }

    pub fn scan(&self, query: &Query) -> Scanned {
        match &self.source {
            Source::Lines(file, span) => Scanned::of_span(file, span, query),
            Source::SavedOutput(folder, files) => Scanned::of_saved_output(folder, files, query),
        }
    }
}

/// The latest time in the last lines that start before `end`.
fn last_time(file: &TranscriptFile, end: u64) -> Option<Millis> {
    let within = |bytes: u64| {
        let span = Reader::lines_starting_in(file.path(), &(end.min(file.size).saturating_sub(bytes)..end)).ok()?;
        let mut last = None;
        let mut reader = Reader::open_span(file.path(), span).ok()?;
        reader.for_each_line(|line| last = last.max(line.time_in_millis())).ok()?;
        last
    };
    within(END_BYTES).or_else(|| within(32 * END_BYTES))
}
