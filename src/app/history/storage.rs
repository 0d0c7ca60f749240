//! Keeps what was read: in `history.db` if it can be written, and otherwise in the next best place.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::checkpoint::Checkpoints;
use super::masking::HistoryMasker;
use super::memory::MemoryStore;
use super::scanner::Unsaved;
use super::store::{CurrentFolder, FolderId, PrivatePlace, Store, StoreError, StoredSpend};
use crate::system::real_path;
use crate::system::time::Millis;
use crate::text::count;

/// Without a store, records move to a temporary one when they take more memory than this.
const MAX_BYTES_IN_MEMORY: usize = 80 << 20;
/// How many requests are moved to the temporary store at a time.
const MOVED_AT_ONCE: usize = 20_000;
/// How often `history.db` is opened again in a row because it was replaced or repaired.
const MAX_REOPENINGS: usize = 3;
/// A full disk shows only when a write fails, and each such attempt is costly. So this many checks are passed over.
const CHECKS_AFTER_FAILED_WRITE: usize = 10;

/// Where history is kept, from best to worst.
#[derive(Clone, Copy, PartialEq)]
enum Tier {
    File,
    /// A private copy of the file. Reports are complete, but nothing new is kept.
    Copy(PrivatePlace),
    /// Reports have only what the transcripts hold.
    WithoutFile,
}

pub(super) enum Backend {
    Memory(Box<MemoryStore>),
    Database(Store, Vec<FolderId>),
}

pub(super) struct Storage {
    /// The path of `history.db`, unless nothing is to be stored.
    path: Option<PathBuf>,
    pub folders: Vec<CurrentFolder>,
    tier: Tier,
    pub backend: Backend,
    pub masker: HistoryMasker,
    /// Stored requests up to this time may have been counted by earlier rules.
    pub outdated_until: Option<Millis>,
    /// How many bytes memory may hold. The move to a temporary store is tried only once, and then this is `None`.
    pub max_in_memory: Option<usize>,
    /// Why the file is not in use.
    failure: Option<StoreError>,
    /// Whether a copy must be made row by row, because the file is damaged and could not be replaced.
    is_damaged: bool,
    reopenings: usize,
    checks_to_pass_over: usize,
    /// Whether the file was tried again, and still could not be used.
    has_failed_again: bool,
    repair_notice: Option<String>,
    /// What the store holds, or once held, that reports leave out.
    omissions: Vec<String>,
}

impl Storage {
    pub fn new(path: Option<PathBuf>, folders: Vec<CurrentFolder>, masker: HistoryMasker) -> Self {
        Self {
            tier: if path.is_some() { Tier::File } else { Tier::WithoutFile },
            path,
            folders,
            backend: Backend::Memory(Box::default()),
            masker,
            outdated_until: None,
            max_in_memory: Some(MAX_BYTES_IN_MEMORY),
            failure: None,
            is_damaged: false,
            reopenings: 0,
            checks_to_pass_over: 0,
            has_failed_again: false,
            repair_notice: None,
            omissions: Vec::new(),
        }
    }

    /// Opens the best tier that works, and returns the checkpoints of each folder in it.
    pub fn connect(&mut self) -> Vec<Checkpoints> {
        loop {
            self.backend = Backend::Memory(Box::default());
            self.outdated_until = None;
            self.masker.start_afresh();
            let opened = match (&self.path, self.tier) {
                (Some(path), Tier::File) => Store::open(path),
                (Some(path), Tier::Copy(place)) if self.is_damaged => {
                    Store::private_repair(path, place, &self.sessions_with_transcripts())
                }
                (Some(path), Tier::Copy(place)) => Store::private_copy(path, place),
                _ => return self.folders.iter().map(|_| Checkpoints::default()).collect(),
            };
            match opened.and_then(|store| self.attach(store)) {
                Ok(checkpoints) => return checkpoints,
                Err(error) => self.note_failure(error),
            }
        }
    }

    fn attach(&mut self, mut store: Store) -> Result<Vec<Checkpoints>, StoreError> {
        let ids = store.attach(&self.folders)?;
        let checkpoints = ids.iter().map(|&id| store.checkpoints(id)).collect::<Result<_, _>>()?;
        let state = store.state()?;
        self.outdated_until = state.outdated_until;
        let damaged_file = self
            .path
            .as_ref()
            .zip(state.damaged_file)
            .map(|(path, name)| real_path(path).unwrap_or_else(|_| path.clone()).with_file_name(name));
        let losses = damaged_file.filter(|file| file.exists()).map(|file| {
            let file = file.display();
            format!(
                "some history could not be read from {file}, and may be missing. Move it elsewhere to end this warning"
            )
        });
        let stranded = store.stranded_folders(&self.folders)?.into_iter().map(|folder| {
            let (requests, path) = (count(folder.requests, "request"), folder.path.display());
            let state = folder.state;
            format!(
                "history also holds {requests} of {path}, which {state}. To include them from now on, run \
                 `cch-top adopt {path}`. To see them alone, use `--config-dir {path}`"
            )
        });
        self.omissions = losses.into_iter().chain(stranded).collect();
        self.backend = Backend::Database(store, ids);
        Ok(checkpoints)
    }

    fn sessions_with_transcripts(&self) -> HashSet<String> {
        self.folders.iter().filter_map(CurrentFolder::wait_for_sessions).flatten().cloned().collect()
    }

    /// Chooses the tier that `connect` tries next, and repairs the file if it is damaged.
    pub fn note_failure(&mut self, error: StoreError) {
        self.backend = Backend::Memory(Box::default());
        let is_damage = matches!(error, StoreError::Damaged(_));
        match self.tier {
            Tier::File => {
                self.reopenings += 1;
                let can_reopen = self.reopenings <= MAX_REOPENINGS;
                if can_reopen && (matches!(error, StoreError::Replaced) || (is_damage && self.repair(&error))) {
                    return;
                }
                let is_unreadable = matches!(error, StoreError::Newer | StoreError::Foreign);
                let is_failed_write = !is_unreadable && !matches!(error, StoreError::Busy | StoreError::ReadOnly);
                self.tier = if is_unreadable { Tier::WithoutFile } else { Tier::Copy(PrivatePlace::TemporaryFile) };
                self.checks_to_pass_over = if is_failed_write { CHECKS_AFTER_FAILED_WRITE } else { 0 };
                self.is_damaged = is_damage;
                self.failure = Some(error);
            }
            Tier::Copy(_) if is_damage && !self.is_damaged => {
                self.is_damaged = true;
                self.failure = Some(error);
            }
            Tier::Copy(PrivatePlace::TemporaryFile) => self.tier = Tier::Copy(PrivatePlace::Memory),
            Tier::Copy(PrivatePlace::Memory) | Tier::WithoutFile => self.tier = Tier::WithoutFile,
        }
    }

    /// Returns whether there is a sound file now.
    fn repair(&mut self, damage: &StoreError) -> bool {
        let Some(path) = &self.path else { return false };
        match Store::repair(path, &self.sessions_with_transcripts()) {
            Ok(kept) => {
                let (path, kept) = (path.display(), kept.display());
                self.repair_notice = Some(format!(
                    "{path} was rebuilt from what could be read of it, since {damage}. The old file is kept as {kept}"
                ));
                true
            }
            // Another process has just repaired it.
            Err(error) => matches!(error, StoreError::Replaced),
        }
    }

    /// Returns whether `connect` should be called, because the file was replaced or can be used again.
    pub fn check_file(&mut self) -> bool {
        let Some(path) = &self.path else { return false };
        self.reopenings = 0;
        if self.tier == Tier::File {
            return matches!(&self.backend, Backend::Database(store, _) if store.was_replaced());
        }
        if self.checks_to_pass_over > 0 {
            self.checks_to_pass_over -= 1;
            return false;
        }
        // Damage counts as usable, since `connect` repairs it.
        let probe = Store::open(path).and_then(|mut store| store.try_locking());
        let is_usable = matches!(probe, Ok(()) | Err(StoreError::Damaged(_)));
        self.has_failed_again = !is_usable;
        if is_usable {
            (self.tier, self.failure, self.is_damaged) = (Tier::File, None, false);
        }
        is_usable
    }

    /// Whether there is a `history.db` from an earlier run.
    pub fn file_exists(&self) -> bool {
        self.path.as_deref().is_some_and(Path::exists)
    }

    /// Whether the backend has what `history.db` holds.
    pub fn has_stored_history(&self) -> bool {
        self.tier != Tier::WithoutFile
    }

    /// The store in `history.db` itself, or the reason why it cannot be changed.
    pub fn file(&mut self) -> Result<(&mut Store, &[FolderId]), String> {
        match (&mut self.backend, &self.failure) {
            (Backend::Database(store, ids), _) if self.tier == Tier::File => Ok((store, ids)),
            (_, Some(failure)) => Err(failure.to_string()),
            _ => Err("it is not in use".to_owned()),
        }
    }

    /// Masks the store if it holds secrets, as the first save would, and loads the spend. This is for the time when the
    /// files are still being listed. A failure is ignored, since the save and the query that follow will meet it again.
    pub fn load_spend_ahead(&mut self) -> Option<StoredSpend> {
        let Backend::Database(store, ids) = &mut self.backend else { return None };
        if self.masker.mask_before_saving(store, &mut []).is_err() {
            self.masker.start_afresh();
            return None;
        }
        // With several folders, any change means that all is loaded again.
        if ids.len() == 1 { store.spend(ids, &[], None).ok() } else { None }
    }

    /// The items of `unsaved` are in the order of the folders.
    pub fn save(&mut self, unsaved: Vec<Unsaved>) -> Result<(), StoreError> {
        self.write(unsaved)?;
        self.commit()
    }

    pub fn commit(&mut self) -> Result<(), StoreError> {
        if let Backend::Database(store, _) = &mut self.backend { store.commit() } else { Ok(()) }
    }

    /// Like `save`, but it leaves the transaction open until `commit`.
    pub fn write(&mut self, mut unsaved: Vec<Unsaved>) -> Result<(), StoreError> {
        if let Backend::Memory(held) = &mut self.backend {
            for folder in &mut unsaved {
                held.save(std::mem::take(&mut folder.batch));
            }
            if self.max_in_memory.is_some_and(|most| held.bytes() > most) {
                self.max_in_memory = None;
                self.move_to_temporary_store()?;
            }
        }
        let Backend::Database(store, ids) = &mut self.backend else { return Ok(()) };
        self.masker.mask_before_saving(store, &mut unsaved)?;
        for (&id, Unsaved { batch, checkpoints }) in ids.iter().zip(unsaved) {
            if !batch.is_empty() || !checkpoints.is_empty() {
                store.write(id, batch, &checkpoints)?;
            }
        }
        Ok(())
    }

    fn move_to_temporary_store(&mut self) -> Result<(), StoreError> {
        let Backend::Memory(held) = &mut self.backend else { return Ok(()) };
        // If no temporary store can be created, memory may still be enough.
        let Ok(mut store) = Store::private(PrivatePlace::TemporaryFile) else { return Ok(()) };
        let held = std::mem::take(held);
        let ids = store.attach(&self.folders)?;
        self.backend = Backend::Database(store, ids);
        for batch in held.into_batches(MOVED_AT_ONCE) {
            self.save(vec![Unsaved { batch, checkpoints: Vec::new() }])?;
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<String> {
        let path = self.path.as_deref().unwrap_or(Path::new("")).display();
        let failure = self.failure.as_ref().and_then(|failure| match (self.tier, failure) {
            (Tier::WithoutFile, _) => Some(format!(
                "cannot use {path}: {failure}. It is left as it is, and these figures come from the transcripts alone"
            )),
            // A short lock loses nothing: the figures are complete, and a later save catches up.
            (_, StoreError::Busy) if !self.has_failed_again => None,
            (_, StoreError::Damaged(_)) => Some(format!(
                "cannot repair {path}: {failure}. What could be read of it was read, but new spend is not being kept"
            )),
            _ => Some(format!("cannot write {path}: {failure}. It was read, but new spend is not being kept")),
        });
        let masking = self.masker.failure.as_ref();
        let masking = masking.map(|error| format!("old titles in {path} could not be checked for secrets: {error}"));
        [failure, self.repair_notice.clone(), masking].into_iter().flatten().chain(self.omissions.clone()).collect()
    }
}
