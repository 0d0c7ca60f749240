//! Managed settings in the Windows registry, where Group Policy and device management put them.

use std::path::Path;

use super::files::JsonFile;
use crate::Places;

const KEY: &str = r"SOFTWARE\Policies\ClaudeCode";

#[derive(Clone, Copy)]
pub(super) enum Hive {
    Machine,
    User,
}

/// Reads the policy of one hive. Locations in it show the registry key in place of a file's path.
pub(super) fn policy(hive: Hive, places: &Places) -> Option<JsonFile> {
    let text = places.has_system_policy().then(|| read(hive))??;
    let name = match hive {
        Hive::Machine => "HKLM",
        Hive::User => "HKCU",
    };
    Some(JsonFile::parse(Path::new(&format!(r"{name}\{KEY}")), text))
}

#[cfg(windows)]
fn read(hive: Hive) -> Option<String> {
    let root = match hive {
        Hive::Machine => windows_registry::LOCAL_MACHINE,
        Hive::User => windows_registry::CURRENT_USER,
    };
    root.open(KEY).and_then(|key| key.get_string("Settings")).ok()
}

#[cfg(not(windows))]
fn read(_: Hive) -> Option<String> {
    None
}
