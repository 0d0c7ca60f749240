//! How large each kind of file may be, and how it may be encoded. The client has a different reader for each.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::Location;
use super::problem::{Fault, ProblemKind};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Settings,
    /// A project's `.mcp.json`, and `managed-mcp.json`.
    Servers,
    /// `.claude.json`.
    State,
    /// `plugin.json`.
    Manifest,
    /// `marketplace.json`.
    Catalogue,
    /// A plugin's hooks and servers, and the client's records of plugins.
    PluginData,
    /// A skill, command or agent.
    Markdown,
}

impl Format {
    pub(crate) fn largest(self) -> u64 {
        match self {
            // These two are the client's own limits.
            Self::Markdown => 1 << 20,
            Self::Settings | Self::Servers => 2 << 20,
            Self::Manifest | Self::Catalogue | Self::PluginData => 8 << 20,
            // Bytes that are not UTF-8 take three times their room once decoded.
            Self::State => 40 << 20,
        }
    }

    /// However short its text, a value can become a hook or a server with a finding, which take 3 KB.
    /// Nearly all of a catalogue is never looked at.
    pub(super) fn most_values(self) -> usize {
        if self == Self::Catalogue { 100_000 } else { 20_000 }
    }

    /// Why the client cannot read a file that starts with these bytes.
    pub(crate) fn refusal(self, path: &Path, start: &[u8]) -> Option<Fault> {
        let (encoding, _) = Encoding::for_bom(start)?;
        let cause = match self {
            Self::PluginData if encoding == UTF_8 => "starts with a byte order mark",
            _ if encoding == UTF_8 => return None,
            Self::Settings if encoding == UTF_16LE => return None,
            Self::Settings => "is big-endian UTF-16",
            _ => "is UTF-16",
        };
        let message = format!("the file {cause}, which Claude Code does not accept here (save it as plain UTF-8)");
        Some(Fault::new(ProblemKind::File, Location::of_file(path), message))
    }
}
