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

/// `path` must be free of links.
pub fn holds_credentials(path: &Path) -> bool {
    // People do start sessions in such folders.
    let is_configuration = path.ends_with(".mcp.json") || path.iter().any(|part| part == ".claude");
    PATH_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env."))
        || path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        || !is_configuration && path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}
