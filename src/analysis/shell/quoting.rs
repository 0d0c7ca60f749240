//! Spells a path so that the shell expands it and keeps it whole.

/// Rewrites a path that starts with `~` or a variable, however that is quoted, as `"${NAME}/rest"`.
/// Returns `None` unless the rest is plain text.
pub fn requoted(written: &str) -> Option<String> {
    let bare = written.replace(['"', '\''], "");
    let (root, rest) = bare.split_at(bare.find('/').unwrap_or(bare.len()));
    let name = match root {
        "~" => "HOME",
        _ => [("${", "}"), ("$", ""), ("%", "%")]
            .iter()
            .find_map(|(open, close)| root.strip_prefix(open)?.strip_suffix(close))?,
    };
    let is_name = !name.is_empty() && name.chars().all(|character| character.is_ascii_uppercase() || character == '_');
    let is_plain = rest.chars().all(|character| character.is_alphanumeric() || "/._- ".contains(character));
    (is_name && is_plain).then(|| format!("\"${{{name}}}{rest}\""))
}
