//! Puts planned fixes on disk.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16LE};
use tempfile::NamedTempFile;

use super::plan::Rewrite;

/// Replaces the file behind any link in one step, keeping its mode, owner and encoding.
pub(crate) fn rewrite(path: &Path, rewrite: &Rewrite) -> io::Result<()> {
    let path = path.canonicalize()?;
    let (stored, metadata) = (fs::read(&path)?, path.metadata()?);
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let encoded = |text: &str| match Encoding::for_bom(&stored) {
        Some((encoding, _)) if encoding == UTF_16LE => {
            "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
        }
        mark => [&stored[..mark.map_or(0, |(_, length)| length)], text.as_bytes()].concat(),
    };
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(&encoded(&rewrite.after))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
    }
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    if fs::read(&path)? != encoded(&rewrite.before) {
        let is_text = Encoding::for_bom(&stored).is_some() || str::from_utf8(&stored).is_ok();
        return Err(io::Error::other(if is_text {
            "it changed while it was being checked"
        } else {
            "it is not UTF-8"
        }));
    }
    draft.persist(&path).map(drop).map_err(|error| error.error)
}

/// For whoever may read it.
pub(crate) fn make_executable(script: &Path) -> io::Result<()> {
    let mut permissions = script.metadata()?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2);
    }
    fs::set_permissions(script, permissions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Home;

    #[test]
    fn a_file_that_changed_meanwhile_is_refused() {
        let home = Home::new();
        let path = home.write("settings.json", r#"{"model": "opus"}"#);
        let refusal = rewrite(&path, &Rewrite { before: "{,}".to_owned(), after: "{}".to_owned() }).unwrap_err();
        assert!(refusal.to_string().starts_with("it changed"));
        assert_eq!(fs::read_to_string(path).unwrap(), r#"{"model": "opus"}"#);
        assert_eq!(
            fs::read_dir(home.project()).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count(),
            1
        );
    }
}
