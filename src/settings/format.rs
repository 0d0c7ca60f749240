//! How large each kind of file may be, and how it may be encoded. Claude Code has a different reader for each.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::Location;
use super::detail::ProblemDetail;
use super::problem::{LoadError, ProblemKind};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileFormat {
    Settings,
    /// A project's `.mcp.json`, and `managed-mcp.json`.
    Servers,
    /// `.claude.json`.
    State,
    /// `plugin.json`.
    Manifest,
    /// `marketplace.json`.
    Catalogue,
    /// A plugin's hooks and servers, and Claude Code's records of plugins.
    PluginData,
    /// A skill, command or agent.
    Markdown,
}

impl FileFormat {
    /// The largest file that is read, in bytes.
    pub(crate) fn max_bytes(self) -> u64 {
        match self {
            // These two are Claude Code's own limits.
            Self::Markdown => 1 << 20,
            Self::Settings | Self::Servers => 2 << 20,
            Self::Manifest | Self::Catalogue | Self::PluginData => 8 << 20,
            // Bytes that are not UTF-8 take three times the space once decoded.
            Self::State => 40 << 20,
        }
    }

    /// The most JSON values that a file may hold. Even a tiny value can become a hook or a server with a finding,
    /// which takes 3 KB. A catalogue may hold more, because nearly all of it is never looked at.
    pub(super) fn max_values(self) -> usize {
        if self == Self::Catalogue { 100_000 } else { 20_000 }
    }

    /// Why Claude Code cannot read a file that starts with these bytes.
    pub(crate) fn encoding_error(self, path: &Path, start: &[u8]) -> Option<LoadError> {
        let (encoding, _) = Encoding::for_bom(start)?;
        let cause = match self {
            Self::PluginData if encoding == UTF_8 => "starts with a byte order mark",
            _ if encoding == UTF_8 => return None,
            Self::Settings if encoding == UTF_16LE => return None,
            Self::Settings => "is big-endian UTF-16",
            _ => "is UTF-16",
        };
        let message = format!("the file {cause}, which Claude Code does not accept here (save it as plain UTF-8)");
        Some(
            LoadError::new(ProblemKind::File, Location::of_file(path), message)
                .with_detail(ProblemDetail::WrongEncoding),
        )
    }
}
