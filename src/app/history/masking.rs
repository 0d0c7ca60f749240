//! Keeps the secrets of the configuration out of what history stores and returns.
//!
//! While a title is read, it is masked only by the names and shapes of secrets, because the session's project, and so
//! its configuration, is known only afterwards. This module applies the configured secrets.

use super::batch::SessionHistories;
use super::scanner::Unsaved;
use super::secret_watcher::SecretWatcher;
use super::store::{Store, StoreError};
use crate::text::secret::KnownSecrets;

pub(super) struct HistoryMasker {
    watcher: SecretWatcher,
    /// The secrets that the store was last checked for.
    store_checked_for: Option<KnownSecrets>,
    /// Why the last check of the store failed.
    pub failure: Option<StoreError>,
}

impl HistoryMasker {
    pub fn new(watcher: SecretWatcher) -> Self {
        Self { watcher, store_checked_for: None, failure: None }
    }

    /// Call this when another store is used.
    pub fn start_afresh(&mut self) {
        self.store_checked_for = None;
        self.failure = None;
    }

    /// Masks what is about to be saved, and the store itself whenever more secrets have become known.
    pub fn mask_before_saving(&mut self, store: &mut Store, unsaved: &mut [Unsaved]) -> Result<(), StoreError> {
        let stored_projects = if self.store_checked_for.is_none() { store.projects()? } else { Vec::new() };
        let summaries = unsaved.iter().flat_map(|folder| folder.batch.summaries.values());
        let projects = summaries.filter_map(|summary| summary.cwd()).chain(stored_projects.iter().map(String::as_str));
        let secrets = self.watcher.refreshed(projects);
        for summary in unsaved.iter_mut().flat_map(|folder| folder.batch.summaries.values_mut()) {
            summary.for_each_text(|text| secrets.mask_for_storage(text));
        }
        if self.store_checked_for.as_ref() == Some(&secrets) {
            return Ok(());
        }
        // Masking has transactions of its own, and its failure must not take earlier batches with it.
        store.commit()?;
        let result = store.mask_again(&secrets);
        self.store_checked_for = Some(secrets);
        self.failure = None;
        match result {
            Ok(()) | Err(StoreError::Damaged(_) | StoreError::Replaced | StoreError::Busy) => result,
            // The figures can still be read, and the next run tries again.
            Err(error) => {
                self.failure = Some(error);
                Ok(())
            }
        }
    }

    /// Masks sessions that were loaded. If the store could not be checked for secrets, their text is masked as
    /// thoroughly as it would be before saving.
    pub fn mask_loaded(&self, histories: &mut SessionHistories) {
        let secrets = self.watcher.including(histories.values().filter_map(|history| history.summary.cwd()));
        for history in histories.values_mut() {
            if self.failure.is_some() {
                history.summary.for_each_text(|text| secrets.mask_for_storage(text));
            } else if !secrets.is_empty() {
                history.summary.for_each_text(|text| secrets.hide_in(text));
            }
        }
    }
}
