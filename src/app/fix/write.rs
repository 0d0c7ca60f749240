//! Puts planned fixes on disk.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::draft::Rewrite;
use crate::system::real_path;

/// A file's text, with how it is stored.
pub(super) struct EncodedText {
    text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl EncodedText {
    fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs reads UTF-16, and does not write it.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }

    /// The bytes that the file would have if it held `text`.
    fn bytes_for(&self, text: &str) -> Vec<u8> {
        [self.byte_order_mark.as_slice(), &self.encode(text)].concat()
    }
}

/// Fails for a file that must not be written, or whose bytes would not survive being decoded.
pub(super) fn read_editable(path: &Path) -> io::Result<EncodedText> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let bytes = fs::read(path)?;
    let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let (mark, body) = bytes.split_at(mark_length);
    let text = encoding.decode_without_bom_handling_and_without_replacement(body);
    let text = text.ok_or_else(|| io::Error::other(format!("it is not {}", encoding.name())))?;
    Ok(EncodedText { text: text.into_owned(), encoding, byte_order_mark: mark.to_owned() })
}

/// Rewrites the file in place, because replacing it would lose its hard links, extended attributes, access lists and
/// owner. A backup is kept beside the file during the write, in case the machine stops or the disk fails.
pub(crate) fn rewrite(path: &Path, rewrite: &Rewrite) -> io::Result<()> {
    let path = real_path(path)?;
    let mut file = File::options().write(true).open(&path)?;
    let stored = read_editable(&path)?;
    if stored.text == rewrite.after {
        // The file has two names, and was already fixed under the other one.
        return Ok(());
    }
    let (old, new) = (stored.bytes_for(&rewrite.before), stored.bytes_for(&rewrite.after));
    let mut backup =
        tempfile::Builder::new().prefix(".cch-top-").suffix(".bak").tempfile_in(path.parent().unwrap_or(&path))?;
    backup.as_file_mut().write_all(&old)?;
    backup.as_file().sync_all()?;
    if fs::read(&path)? != old {
        return Err(io::Error::other("it changed while it was being checked"));
    }

    let space = stored.encode(" ");
    let Err(error) = overwrite(&mut file, &new, &space) else { return Ok(()) };
    if restore(&mut file, &old).is_ok() {
        return Err(error);
    }
    backup.disable_cleanup(true);
    Err(io::Error::other(format!("{error}; its content is saved in {}", backup.path().display())))
}

/// Overwrites the file in steps. Claude Code may read it at any time, so it is padded with spaces to stay valid JSON
/// between the steps. The file is extended first, so that a full disk stops the write before any content is touched.
fn overwrite(file: &mut File, content: &[u8], space: &[u8]) -> io::Result<()> {
    let spaces = |length: usize| space.repeat(length / space.len());
    let old_length = file.seek(SeekFrom::End(0))? as usize;
    file.write_all(&spaces(content.len().saturating_sub(old_length)))?;
    file.rewind()?;
    file.write_all(&[content, &spaces(old_length.saturating_sub(content.len()))].concat())?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

fn restore(file: &mut File, content: &[u8]) -> io::Result<()> {
    file.set_len(content.len() as u64)?;
    file.rewind()?;
    file.write_all(content)?;
    file.sync_all()
}

/// Makes the script executable for everyone who may read it.
#[cfg(unix)]
pub(crate) fn make_executable(script: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mode = script.metadata()?.permissions().mode();
    fs::set_permissions(script, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Windows has no execute bit, so lint never asks for one there.
#[cfg(not(unix))]
pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Home;

    #[test]
    fn a_file_that_changed_meanwhile_is_refused() {
        let home = Home::new();
        let path = home.write("settings.json", r#"{"model": "opus"}"#);
        let error = rewrite(&path, &Rewrite { before: "{,}".to_owned(), after: "{}".to_owned() }).unwrap_err();
        assert!(error.to_string().starts_with("it changed"));
        assert_eq!(fs::read_to_string(path).unwrap(), r#"{"model": "opus"}"#);
        assert_eq!(
            fs::read_dir(home.project()).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count(),
            1
        );
    }
}
