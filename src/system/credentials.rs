//! The files in which programs are known to keep credentials.

use std::path::Path;

#[rustfmt::skip]
const PATH_ENDINGS: &[&str] = &[
    ".credentials.json", "credentials", "credentials.json", "credentials.toml", "application_default_credentials.json",
    ".git-credentials", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".env", "auth.json", ".docker/config.json",
    ".kube/config", "gh/hosts.yml", "environ",
];
const EXTENSIONS: &[&str] = &["key", "pem", "p12", "pfx"];
const FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws"];

/// Whether the file must never be opened. Only the path is looked at, so resolve its links first.
pub(super) fn holds_credentials(path: &Path) -> bool {
    // A session can start in a folder such as `.aws`, and then its Claude Code configuration has to be read.
    let is_configuration = path.ends_with(".mcp.json") || path.iter().any(|part| part == ".claude");
    // Comparing bytes first saves taking the path of each of thousands of transcripts apart many times.
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    PATH_ENDINGS.iter().any(|ending| ending.as_bytes().ends_with(name) && path.ends_with(ending))
        || name.starts_with(b".env.")
        || path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        || !is_configuration && path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn project_configuration_in_a_credentials_folder_may_be_read() {
        let paths = [
            "/h/.aws/config",
            "/h/.aws/.claude/.credentials.json",
            "/h/.aws/.claude/settings.json",
            "/h/.ssh/.mcp.json",
        ];
        assert_eq!(paths.map(|path| holds_credentials(path.as_ref())), [true, true, false, false]);
    }
}
