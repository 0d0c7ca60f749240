//! Saves a batch, together with the checkpoints that it was read up to.

use rusqlite::TransactionBehavior;

use super::database::{FolderId, Store};
use super::error::StoreError;
use super::forgotten::drop_forgotten;
use super::outdated::remove_replaced_rows;
use super::writer::BatchWriter;
use crate::app::history::batch::ScanBatch;
use crate::app::history::checkpoint::CheckpointChange;
use crate::app::history::recount::COUNTING_VERSION;

impl Store {
    /// Saves everything in one transaction.
    ///
    /// Each record is merged with the stored one, so it does no harm if another process has saved the same lines.
    pub fn save(
        &mut self,
        folder: FolderId,
        mut batch: ScanBatch,
        checkpoints: &[CheckpointChange],
    ) -> Result<(), StoreError> {
        if self.was_replaced() {
            return Err(StoreError::Replaced);
        }
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let revision: i64 = transaction.query_row("SELECT revision FROM state", [], |row| row.get(0))?;
        // An older backup was copied over the file, or the folder's history was moved. Either way, the checkpoints
        // that this process holds are not those of the store.
        let has_folder = transaction.prepare_cached("SELECT 1 FROM folders WHERE id = ?")?.exists([folder.0])?;
        if revision < self.written_revision || !has_folder {
            return Err(StoreError::Replaced);
        }
        drop_forgotten(&transaction, folder, &mut batch)?;
        remove_replaced_rows(&transaction, folder, &batch.recounted_lines)?;
        let mut writer = BatchWriter::new(&transaction, folder)?;
        writer.save_records(batch, COUNTING_VERSION)?;
        writer.save_checkpoints(checkpoints)?;
        let revision = writer.revision;
        transaction.commit()?;
        self.written_revision = revision;
        Ok(())
    }
}
