//! Looks below a folder for projects, plugins and copies of a config folder.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use crate::settings::files::Files;
use crate::settings::format::FileFormat;

/// These hold other people's code, or what was built.
const NOT_SEARCHED: &[&str] = &["node_modules", "target", "vendor", "venv", "dist", "build", "__pycache__"];
/// The hidden folders that are searched. Other programs have settings that look like Claude Code's.
const HIDDEN_BUT_SEARCHED: &[&str] = &[".config", ".dotfiles", ".github"];
/// Configuration in these is often broken on purpose.
const TEST_DATA: &[&str] = &["fixtures", "__fixtures__", "testdata", "test", "tests", "__tests__"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Project,
    /// A plugin or a marketplace.
    Plugin,
    /// A copy of `~/.claude`, as a repository of dotfiles has.
    ConfigCopy,
    /// Settings that a dotfile manager has yet to fill in.
    Template,
}

pub struct Nested {
    pub folder: PathBuf,
    pub layout: Layout,
    pub is_test_data: bool,
}

#[derive(Default)]
pub struct Search {
    /// A folder comes before those below it.
    pub found: Vec<Nested>,
    /// The folders that could not be listed, with the reasons.
    pub unreadable: Vec<(PathBuf, std::io::Error)>,
    pub is_cut_short: bool,
}

/// Searches the nearest folders first, and follows no links.
pub fn search(top: &Path, most_folders: usize) -> Search {
    let (mut search, mut pending, mut visited) = (Search::default(), VecDeque::from([top.to_owned()]), 0);
    while let Some(folder) = pending.pop_front() {
        visited += 1;
        if visited > most_folders {
            search.is_cut_short = true;
            break;
        }
        let mut entries = match fs::read_dir(&folder) {
            Ok(entries) => Vec::from_iter(entries.flatten()),
            Err(error) => {
                search.unreadable.push((folder, error));
                continue;
            }
        };
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        let layout = layout_of(&folder, has).filter(|_| folder != top);
        if let Some(layout) = layout {
            let mut names = folder.strip_prefix(top).unwrap_or(&folder).iter();
            let is_test_data = names.any(|name| TEST_DATA.iter().any(|data| name == *data));
            search.found.push(Nested { folder: folder.clone(), layout, is_test_data });
        }
        // A copy of a config folder may hold installed plugins, which are not its author's. Skills hold no projects.
        if layout != Some(Layout::ConfigCopy) && !has("SKILL.md") {
            let folders = entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(folders.map(|entry| entry.path()).filter(|folder| is_searched(folder)));
        }
    }
    search
}

fn is_searched(folder: &Path) -> bool {
    let name = &*folder.file_name().unwrap_or_default().to_string_lossy();
    let is_usual =
        if name.starts_with('.') { HIDDEN_BUT_SEARCHED.contains(&name) } else { !NOT_SEARCHED.contains(&name) };
    // A package may happen to be called `build`.
    is_usual || name != ".claude" && folder.join(".claude").is_dir()
}

/// Whether chezmoi has yet to give the scripts their names and modes.
fn has_unnamed_scripts(folder: &Path) -> bool {
    let mut scripts = fs::read_dir(folder.join("hooks")).into_iter().flatten().flatten();
    scripts.any(|script| script.file_name().to_string_lossy().starts_with("executable_"))
}

fn layout_of(folder: &Path, has: impl Fn(&str) -> bool) -> Option<Layout> {
    let is_named_for_claude = folder.file_name().is_some_and(|name| name.to_string_lossy().contains("claude"));
    match () {
        () if has(".claude-plugin") => Some(Layout::Plugin),
        () if has(".claude") => Some(Layout::Project),
        () if is_named_for_claude && has("hooks") && has_unnamed_scripts(folder) => Some(Layout::Template),
        () if is_named_for_claude && has("settings.json") => Some(Layout::ConfigCopy),
        () if is_named_for_claude && (has("settings.json.tmpl") || has("private_settings.json")) => {
            Some(Layout::Template)
        }
        () if has("hooks") && folder.join("hooks/hooks.json").is_file() => Some(Layout::Plugin),
        () if has(".mcp.json") => Some(Layout::Project),
        () => None,
    }
}

/// Whether a folder that the user names is itself a copy of `~/.claude`. Settings at the top of a project are a mistake
/// that lint reports, so they alone do not show it.
pub fn is_config_copy(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    if folder.ends_with(".claude") || has(".claude-plugin") || has("hooks/hooks.json") {
        return false;
    }
    let Some(settings) = Files::default().json(&folder.join("settings.json"), FileFormat::Settings) else {
        return false;
    };
    let settings = settings.document.root();
    let has_parts = ["agents", "commands", "skills", "hooks"].into_iter().any(has);
    let is_for_claude =
        ["hooks", "permissions", "statusLine", "enabledPlugins"].iter().any(|key| settings.get(key).is_some());
    let names_home = ["~/.claude/", "HOME/.claude/"].iter().any(|path| settings.location().source().contains(path));
    layout_of(folder, has) == Some(Layout::ConfigCopy) || is_for_claude && (has_parts || names_home)
}
