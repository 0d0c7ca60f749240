//! The specifier of a rule about a file, in the style of gitignore.

use std::path::{Component, Path};

use crate::text::wildcard;

/// Returns `None` for character classes, escapes, `..` and files outside the rule's folder, which are not modelled.
pub fn fits(specifier: &str, file: &str, project: &Path, home: &Path) -> Option<bool> {
    let file = project.join(file);
    if specifier.contains(['[', '\\']) || file.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let roots = [("//", Path::new("/")), ("~/", home), ("/", project), ("./", project)];
    let rooted = roots.into_iter().find_map(|(prefix, root)| Some((root, specifier.strip_prefix(prefix)?)));
    let (root, pattern) = rooted.unwrap_or((project, specifier));
    let mut segments: Vec<_> = pattern.split('/').filter(|segment| !segment.is_empty()).collect();
    if rooted.is_none() && segments.len() == 1 {
        segments.insert(0, "**");
    }
    // A rule that names a folder covers all that is in it.
    segments.push("**");
    let names: Vec<_> = file.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(wildcard::matches_items(&segments, &names, "**", |segment, name| fits_name(segment, name)))
}

fn fits_name(pattern: &str, name: &str) -> bool {
    let [pattern, name] = [pattern, name].map(|text| Vec::from_iter(text.to_lowercase().chars()));
    wildcard::matches_items(&pattern, &name, '*', |wanted, letter| *wanted == '?' || wanted == letter)
}
