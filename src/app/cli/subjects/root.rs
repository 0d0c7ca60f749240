//! What must be loaded in order to check one path.

use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::ensure;

use crate::system::real_path;
use crate::{Places, Setup};

const PLUGIN_PARTS: [&str; 4] = ["hooks", "skills", "commands", "agents"];

/// Returns the `Places` for checking `path` alone, without the user's or the machine's configuration.
pub(super) fn places_for(path: &Path, session: &Places) -> Result<Places> {
    let places = session.alone(root_of(path), path);
    if path.is_dir() || Setup::load(&places).watched_paths().iter().any(|read| read == path) {
        return Ok(places);
    }
    let is_json = path.extension().is_some_and(|kind| kind == "json");
    ensure!(
        is_json,
        "cannot check {}: it is no settings file, plugin part, skill, agent or hook script",
        path.display()
    );
    Ok(places.with_flag_file(path.to_owned()))
}

/// Resolves links in a path, but keeps a file's own name, because the name decides what kind of file it is.
pub(super) fn resolve_links(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match path.parent().zip(path.file_name()).filter(|_| path.is_file()) {
        Some((folder, name)) => Ok(real_path(folder)?.join(name)),
        None => real_path(&path),
    }
}

/// The project, plugin or marketplace that `path` is, or is a part of.
fn root_of(path: &Path) -> &Path {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let is_root =
        |above: &Path| above.join(".claude-plugin").is_dir() || (above == folder && above.join(".claude").is_dir());
    let in_checkout = || {
        folder
            .ancestors()
            .scan(false, |is_past, above| (!std::mem::replace(is_past, above.join(".git").exists())).then_some(above))
    };
    let marked = in_checkout().find_map(|above| match above.ends_with(".claude") {
        true => above.parent(),
        false => is_root(above).then_some(above),
    });
    let part = || in_checkout().take(3).find(|above| PLUGIN_PARTS.iter().any(|part| above.ends_with(part)))?.parent();
    match marked.filter(|root| !is_marketplace_alone(root) || *root == folder || folder.ends_with(".claude-plugin")) {
        Some(root) => root,
        None if PLUGIN_PARTS.iter().any(|part| folder.join(part).is_dir()) => folder,
        None => part().unwrap_or(folder),
    }
}

/// The plugin or marketplace that a session's folder is in.
pub fn enclosing_plugin(session: &Places) -> Option<&Path> {
    let root = root_of(session.project());
    let is_plugin = root.join(".claude-plugin").is_dir() || root.join("hooks/hooks.json").is_file();
    (is_plugin && root != session.home() && root != session.config_dir()).then_some(root)
}

fn is_marketplace_alone(root: &Path) -> bool {
    root.join(".claude-plugin/marketplace.json").exists() && !root.join(".claude-plugin/plugin.json").exists()
}
