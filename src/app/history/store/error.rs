//! The reasons why the store cannot be used. Each message completes "cannot use history.db: …".

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is from a newer release of cch-top")]
    Newer,
    #[error("it was moved or replaced")]
    Replaced,
    #[error("it is some other program's database")]
    Foreign,
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("another process has kept it locked")]
    Busy,
    #[error("its disk is full")]
    Full,
    #[error("{0}")]
    Other(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{
            ConstraintViolation, DatabaseBusy, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, Unknown,
        };
        let extended_code = error.sqlite_error().map(|error| error.extended_code.get());
        match error.sqlite_error_code() {
            Some(ReadOnly) if extended_code == Some(rusqlite::ffi::SQLITE_READONLY_DBMOVED) => Self::Replaced,
            Some(ReadOnly) => Self::ReadOnly,
            Some(DatabaseBusy) => Self::Busy,
            Some(DiskFull) => Self::Full,
            // `Unknown` is a missing table or column. A constraint fails if an index no longer agrees with its table.
            // `None` is an error from rusqlite, such as a value of the wrong type.
            Some(ConstraintViolation | DatabaseCorrupt | NotADatabase | Unknown) | None => {
                Self::Damaged(crate::text::excerpt(&error.to_string(), 80))
            }
            Some(_) => Self::Other(error.to_string()),
        }
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.to_string())
    }
}
