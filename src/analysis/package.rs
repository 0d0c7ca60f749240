//! A folder's `package.json`.

use std::path::Path;

use serde_json::Value;

use crate::settings::files::Files;
use crate::settings::format::FileFormat;

pub const FILE_NAME: &str = "package.json";

/// Returns `None` if the folder has none, and null if it cannot be read. Its faults are for Node to report.
pub fn read(folder: &Path) -> Option<Value> {
    Some(Files::default().json(&folder.join(FILE_NAME), FileFormat::Manifest)?.document.root().value.clone())
}
