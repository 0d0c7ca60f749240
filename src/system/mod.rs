//! What differs between Linux, macOS and Windows. The logic takes the system as an argument, so the behaviour for each
//! system can be tested on any of them.

mod credentials;
pub(crate) mod disk;
pub(crate) mod time;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    /// Linux, or any other Unix except macOS.
    Linux,
    MacOs,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Writes a path with forward slashes, as URIs, code hosts and Claude Code's manual do. Windows accepts this
    /// spelling too.
    pub fn with_forward_slashes(self, path: &Path) -> String {
        let path = path.to_string_lossy();
        if self == Self::Windows { path.replace('\\', "/") } else { path.into_owned() }
    }

    /// The files that a program's name can stand for in one folder of `PATH`.
    pub fn program_files(self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let endings: &[&str] = if self == Self::Windows { &[".exe", ".cmd", ".bat", ".com", ""] } else { &[""] };
        endings.iter().map(|ending| folder.join(format!("{name}{ending}"))).collect()
    }
}

/// The path with its links resolved. The standard library would give `\\?\C:\…` on Windows, which other programs do not
/// use.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Uses only the system's own separator. On Windows, joining `.claude/settings.json` to a folder mixes the two kinds of
/// slash.
pub(crate) fn with_native_separators(path: &Path) -> PathBuf {
    if System::CURRENT == System::Windows { path.components().collect() } else { path.to_owned() }
}

/// A folder's path in a form for comparing, since Claude Code does not spell a folder the way the disk does.
///
/// Claude Code composes accents, which macOS may store decomposed. On Windows it writes either kind of slash, and
/// letter case is ignored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FolderKey(
    /// Each name is followed by `/`, so that the key of a parent folder is a prefix of this one.
    String,
);

impl FolderKey {
    pub fn new(path: impl AsRef<OsStr>) -> Self {
        Self::on(System::CURRENT, &path.as_ref().to_string_lossy())
    }

    fn on(system: System, path: &str) -> Self {
        let mut path: String = if path.is_ascii() { path.to_owned() } else { path.nfc().collect() };
        // A transcript from Windows can be read elsewhere, as under WSL.
        let has_drive = matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
        if system == System::Windows || has_drive {
            path = path.to_lowercase().replace('\\', "/").replacen("//?/unc/", "//", 1).replacen("//?/", "", 1);
        }
        let mut key = String::from(if path.starts_with('/') { "/" } else { "" });
        for name in path.split('/').filter(|name| !["", "."].contains(name)) {
            key.extend([name, "/"]);
        }
        Self(key)
    }

    /// Whether `other` is this folder, or lies below it.
    pub fn contains(&self, other: &Self) -> bool {
        !self.0.is_empty() && other.0.starts_with(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_of_one_folder_are_equal() {
        let key = |path| FolderKey::on(System::Windows, path);
        for spelling in [r"c:\users\dev\Shop\", "C:/Users/dev/shop", r"\\?\C:\Users\dev\.\shop"] {
            assert_eq!(key(spelling), key(r"C:\Users\dev\shop"), "{spelling}");
        }
        assert_eq!(key(r"\\?\UNC\server\share\shop"), key(r"\\server\share\shop"));
        assert_ne!(key(r"D:\Users\dev\shop"), key(r"C:\Users\dev\shop"));
    }

    #[test]
    fn accents_are_composed_everywhere_and_case_counts_on_unix() {
        for system in [System::Linux, System::MacOs] {
            let key = |path| FolderKey::on(system, path);
            assert_eq!(key("/Users/dev/cafe\u{301}/"), key("/Users/dev/caf\u{e9}"));
            assert_ne!(key("/a/Shop"), key("/a/shop"));
            assert_ne!(key(r"/a\b"), key("/a/b"));
        }
    }

    #[test]
    fn a_folder_contains_itself_and_what_is_below_it() {
        let contains = |a, b| FolderKey::on(System::Linux, a).contains(&FolderKey::on(System::Linux, b));
        assert!(contains("/a/shop", "/a/shop") && contains("/a", "/a/shop") && contains("/", "/a"));
        assert!(!contains("/a/shop", "/a/shop2") && !contains("/a/shop", "/a") && !contains("", "/a"));
    }

    #[test]
    fn windows_adds_an_ending_to_a_programs_name() {
        let folder = Path::new("bin");
        assert!(System::Windows.program_files(folder, "npx").contains(&folder.join("npx.cmd")));
        assert_eq!(System::MacOs.program_files(folder, "npx"), [folder.join("npx")]);
    }
}
