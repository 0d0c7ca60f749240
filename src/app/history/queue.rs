//! The files of one config folder that have more to read.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::system::time::Millis;
use crate::transcript::TranscriptFile;

pub(super) struct QueuedFile {
    pub file: TranscriptFile,
    /// When it counts as changed.
    pub changed_at: Millis,
    /// An estimate of the work of reading it.
    pub unread_bytes: u64,
}

/// Holds each path once, and gives out the file that changed last first.
#[derive(Default)]
pub(super) struct FileQueue {
    /// By the time of the last change, and then by the order of arrival.
    files: BTreeMap<(Millis, u64), QueuedFile>,
    places: HashMap<Vec<u8>, (Millis, u64)>,
    arrivals: u64,
    unread_bytes: u64,
}

impl FileQueue {
    pub fn push(&mut self, queued: QueuedFile) {
        self.arrivals += 1;
        let place = (queued.changed_at, self.arrivals);
        if let Some(earlier) = self.places.insert(queued.file.relative().to_vec(), place) {
            self.unread_bytes -= self.files.remove(&earlier).map_or(0, |replaced| replaced.unread_bytes);
        }
        self.unread_bytes += queued.unread_bytes;
        self.files.insert(place, queued);
    }

    /// When the file that `pop_newest` would give was changed.
    pub fn newest_change(&self) -> Option<Millis> {
        self.files.last_key_value().map(|((modified, _), _)| *modified)
    }

    pub fn pop_newest(&mut self) -> Option<QueuedFile> {
        let (_, queued) = self.files.pop_last()?;
        self.places.remove(queued.file.relative());
        self.unread_bytes -= queued.unread_bytes;
        Some(queued)
    }

    pub fn drop_changed_before(&mut self, time: Millis) {
        for (_, queued) in self.files.extract_if(..(time, 0), |_, _| true) {
            self.places.remove(queued.file.relative());
            self.unread_bytes -= queued.unread_bytes;
        }
    }

    pub fn unread_bytes(&self) -> u64 {
        self.unread_bytes
    }
}
