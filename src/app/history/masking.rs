//! Keeps the secrets of the configuration out of what history stores and answers.
//!
//! A title is masked by names and shapes as it is read. Which project's secrets apply is known only afterwards.

use super::History;
use crate::app::history::SessionHistories;
use crate::app::history::store::StoreError;
use crate::text::secret::KnownSecrets;

impl History {
    /// Masks what is about to be saved, and the store itself whenever more secrets have become known.
    pub(super) fn mask_before_saving(&mut self) {
        if self.store.is_none() {
            return;
        }
        let mut stored_projects = Vec::new();
        if self.store_masked_with.is_none() {
            stored_projects = self.with_store(|store, _, _, _| store.projects()).unwrap_or_default();
        }
        let summaries = self.batches.iter().flat_map(|batch| batch.summaries.values());
        let projects = summaries.filter_map(|summary| summary.cwd()).chain(stored_projects.iter().map(String::as_str));
        let secrets = self.secrets.refreshed(projects);
        for summary in self.batches.iter_mut().flat_map(|batch| batch.summaries.values_mut()) {
            summary.for_each_text(|text| secrets.mask_for_storage(text));
        }
        if self.is_stored() && self.store_masked_with.as_ref() != Some(&secrets) {
            self.mask_store(secrets);
        }
    }

    fn mask_store(&mut self, secrets: KnownSecrets) {
        let warning = self.with_store(|store, ids, _, _| match store.mask_again(ids, &secrets) {
            Ok(()) => Ok(None),
            Err(damage @ StoreError::Damaged(_)) => Err(damage),
            // The figures can still be read, and the next run tries again.
            Err(error) => {
                Ok(Some(format!("old titles in {} could not be checked for secrets: {error}", store.path.display())))
            }
        });
        self.masking_warning = warning.flatten();
        self.store_masked_with = Some(secrets);
    }

    pub(super) fn mask_answer(&self, histories: &mut SessionHistories) {
        let secrets = self.secrets.including(histories.values().filter_map(|history| history.summary.cwd()));
        for history in histories.values_mut() {
            if self.masking_warning.is_some() {
                history.summary.for_each_text(|text| secrets.mask_for_storage(text));
            } else if !secrets.is_empty() {
                history.summary.for_each_text(|text| secrets.hide_in(text));
            }
        }
    }
}
