//! Saves batches, together with the checkpoints that they were read up to.

use super::database::{FolderId, Store};
use super::error::StoreError;
use super::forgotten::drop_forgotten;
use super::outdated::remove_replaced_rows;
use super::schema::WRITING_CACHE_KIB;
use super::writer::BatchWriter;
use crate::app::history::batch::ScanBatch;
use crate::app::history::checkpoint::CheckpointChange;
use crate::app::history::recount::COUNTING_VERSION;

/// SQLite's default.
const READING_CACHE_KIB: i32 = 2_000;

impl Store {
    /// Adds everything to the open transaction, or to a new one. Call `commit` soon, since other processes cannot write
    /// until then. After an error, drop the store, which rolls the transaction back.
    ///
    /// Each record is merged with the stored one, so it does no harm if another process has saved the same lines.
    pub fn write(
        &mut self,
        folder: FolderId,
        mut batch: ScanBatch,
        checkpoints: &[CheckpointChange],
    ) -> Result<(), StoreError> {
        if self.was_replaced() {
            return Err(StoreError::Replaced);
        }
        let connection = &self.connection;
        if connection.is_autocommit() {
            connection.execute_batch("BEGIN IMMEDIATE")?;
            connection.pragma_update(None, "cache_size", -WRITING_CACHE_KIB)?;
        }
        let revision: i64 = connection.query_row("SELECT revision FROM state", [], |row| row.get(0))?;
        // An older backup was copied over the file, or the folder's history was moved. Either way, the checkpoints
        // that this process holds are not those of the store.
        let has_folder = connection.prepare_cached("SELECT 1 FROM folders WHERE id = ?")?.exists([folder.0])?;
        if revision < self.written_revision || !has_folder {
            return Err(StoreError::Replaced);
        }
        drop_forgotten(connection, folder, &mut batch)?;
        remove_replaced_rows(connection, folder, &batch.recounted_lines)?;
        let mut writer = BatchWriter::new(connection, folder)?;
        writer.save_records(batch, COUNTING_VERSION)?;
        writer.save_checkpoints(checkpoints)?;
        self.written_revision = writer.revision;
        Ok(())
    }

    /// Makes what was written permanent, if anything was.
    pub fn commit(&mut self) -> Result<(), StoreError> {
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("COMMIT")?;
            self.connection.pragma_update(None, "cache_size", -READING_CACHE_KIB)?;
        }
        Ok(())
    }
}
