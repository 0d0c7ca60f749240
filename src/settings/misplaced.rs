//! Hooks in places where people put them and the client does not look.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::collector::Declared;
use super::document::Node;
use super::files::Files;
use super::format::Format;
use super::hook::Cause;
use super::source::Origin;
use super::{Hook, Location, Settings, Source};
use crate::{Places, SettingSource};

const PROJECT_SETTINGS: &str = "move them under `hooks` in .claude/settings.json";
const USER_SETTINGS: &str = "move them under `hooks` in ~/.claude/settings.json";
const MANAGED_SETTINGS: &str =
    "move them to managed-settings.json, or a .json file directly in managed-settings.d, in the managed folder";
const START_FOLDER: &str = "start Claude Code in that folder, or repeat them in this folder's .claude/settings.json";
const PLUGIN_HOOKS: &str = "move the file to hooks/hooks.json, or name it in the manifest's `hooks`";
const ADD_MANIFEST: &str = "add .claude-plugin/plugin.json, with a `name`, to the folder";
const MANIFEST: &str = ".claude-plugin/plugin.json";
/// Parts of the names of files that were put aside on purpose.
const PARKED: [&str; 12] =
    ["bak", "backup", "disabled", "off", "old", "orig", "example", "sample", "dpkg", "rpmnew", "rpmsave", "swp"];
/// The most entries of a folder that are looked at.
const MOST_ENTRIES: usize = 256;

/// A place with hooks that the client never sees, and that no file that it reads repeats.
#[derive(Clone)]
pub(crate) struct Unread {
    pub location: Location,
    /// Never empty.
    pub hooks: Vec<Hook>,
    pub reason: &'static str,
    pub remedy: &'static str,
    /// There are signs that it is a template, a backup, or meant for another program or folder.
    pub may_be_deliberate: bool,
}

struct Search<'a> {
    files: &'a mut Files,
    /// The event and identity of each hook in a file that is read.
    known: HashSet<(&'a str, String)>,
    found: Vec<Unread>,
}

/// `loaded` are the hooks of plugins, skills and agents, and `plugins` the folders of the plugins in use.
pub(crate) fn find(
    places: &Places,
    settings: &Settings,
    loaded: &[Hook],
    plugins: &[&Path],
    files: &mut Files,
) -> Vec<Unread> {
    let known = settings.hooks().iter().chain(loaded).map(|hook| (hook.event(), hook.handler.identity())).collect();
    let mut search = Search { files, known, found: Vec::new() };
    if places.loads(SettingSource::User) {
        search.home(places, settings);
    }
    if places.loads(SettingSource::Project) && places.loads(SettingSource::Local) && places.project() != places.home() {
        search.project(places.project());
        search.skills_folder(&places.project().join(".claude"));
        search.parents(places, settings);
    }
    search.managed(places.managed_dir());
    for root in plugins {
        // Beside hooks that load, such a file is usually another program's.
        let has_hooks = loaded.iter().any(|hook| hook.source() == Source::Plugin && hook.plugin_root() == Some(root));
        for name in ["hooks.json", ".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json"] {
            if let Some(unread) = search.file(&root.join(name), Source::Plugin, PLUGIN_HOOKS) {
                unread.may_be_deliberate = has_hooks;
            }
        }
    }
    search.found
}

impl Search<'_> {
    fn home(&mut self, places: &Places, settings: &Settings) {
        let workspace = &settings.workspace;
        for events in workspace.state().get("hooks").into_iter().chain(workspace.project_state("hooks")) {
            let mut declared = Declared::new(Origin::of_settings(Source::User));
            declared.read_events(&events);
            self.keep(declared, &events, "Claude Code reads no hooks from its state file", USER_SETTINGS);
        }
        let names = ["hooks.json", "hooks/hooks.json", "settings.jsonc", "settings.local.json"];
        let paths = names.map(|name| places.config_dir().join(name));
        let elsewhere = places.home().join(".config/claude/settings.json");
        for path in paths.iter().chain([&elsewhere]) {
            self.file(path, Source::User, USER_SETTINGS);
        }
        self.file(&places.config_dir().join("managed-settings.json"), Source::Managed, MANAGED_SETTINGS);
        self.skills_folder(places.config_dir());
    }

    /// Only a manifest makes a folder among the skills a plugin.
    fn skills_folder(&mut self, home: &Path) {
        for folder in entries(&home.join("skills")) {
            let hooks = folder.join("hooks/hooks.json");
            if hooks.exists() && !folder.join(MANIFEST).exists() {
                let reason = "without a manifest this folder is no plugin, so its hooks are not read";
                if let Some(unread) = self.file_because(&hooks, Source::Plugin, reason, ADD_MANIFEST) {
                    unread.may_be_deliberate = folder.join("SKILL.md").exists();
                }
            }
        }
    }

    fn project(&mut self, project: &Path) {
        // A plugin's manifest may name any file, and a copy of a config folder has its settings at the top.
        let is_plugin = [MANIFEST, ".claude-plugin/marketplace.json", ".claude/.claude-plugin"]
            .iter()
            .any(|name| self.files.exists(&project.join(name)));
        let is_config_copy = ["agents", "commands", "skills", "hooks"].iter().any(|name| project.join(name).is_dir());
        for name in [
            ".claude/hooks.json",
            ".claude/hooks/hooks.json",
            ".claude/settings.jsonc",
            ".claude.json",
            "settings.json",
        ] {
            if let Some(unread) = self.file(&project.join(name), Source::Project, PROJECT_SETTINGS) {
                let is_for_home = || {
                    unread
                        .hooks
                        .iter()
                        .filter_map(|hook| hook.handler.command())
                        .any(|command| command.contains("~/.claude/") || command.contains("HOME/.claude/"))
                };
                unread.may_be_deliberate = is_plugin || name == "settings.json" && (is_config_copy || is_for_home());
            }
        }
    }

    fn parents(&mut self, places: &Places, settings: &Settings) {
        let has_own = settings.hooks().iter().any(|hook| hook.source() == Source::Project);
        let checkout = settings.workspace.checkout.as_deref();
        let is_within =
            |folder: &&Path| !places.home().starts_with(folder) && checkout.is_none_or(|top| folder.starts_with(top));
        for folder in places.project().ancestors().skip(1).take_while(is_within) {
            for (name, source) in
                [(".claude/settings.json", Source::Project), (".claude/settings.local.json", Source::Local)]
            {
                let reason = "these settings are not read when Claude Code starts in a folder below";
                if let Some(unread) = self.file_because(&folder.join(name), source, reason, START_FOLDER) {
                    unread.may_be_deliberate = has_own;
                }
            }
        }
    }

    fn managed(&mut self, folder: &Path) {
        self.file(&folder.join("settings.json"), Source::Managed, MANAGED_SETTINGS);
        for entry in entries(&folder.join("managed-settings.d")) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let is_parked = name.ends_with('~') || name.split(['.', '-', '_']).any(|part| PARKED.contains(&part));
            let paths = match entry.is_dir() {
                true => entries(&entry),
                false if name.ends_with(".json") && !name.starts_with('.') => continue,
                false => vec![entry.clone()],
            };
            for path in paths {
                if let Some(unread) = self.file(&path, Source::Managed, MANAGED_SETTINGS) {
                    unread.may_be_deliberate = is_parked;
                }
            }
        }
    }

    fn file(&mut self, path: &Path, source: Source, remedy: &'static str) -> Option<&mut Unread> {
        self.file_because(path, source, "Claude Code does not read this file", remedy)
    }

    fn file_because(
        &mut self,
        path: &Path,
        source: Source,
        reason: &'static str,
        remedy: &'static str,
    ) -> Option<&mut Unread> {
        let document = self.files.json(path, Format::Settings)?.document;
        let mut declared = Declared::new(Origin::of_settings(source));
        declared.read_file(&document.root());
        self.keep(declared, &document.root().nearest(&["hooks"]), reason, remedy)
    }

    fn keep(
        &mut self,
        declared: Declared,
        events: &Node<'_>,
        reason: &'static str,
        remedy: &'static str,
    ) -> Option<&mut Unread> {
        let (mut hooks, _) = declared.finish(reason);
        hooks.retain(|hook| {
            hook.known_event().is_some() && !self.known.contains(&(hook.event(), hook.handler.identity()))
        });
        for hook in &mut hooks {
            hook.inactive = None;
            hook.deactivate(Cause::Unused, reason);
        }
        if hooks.is_empty() {
            return None;
        }
        self.found.push(Unread { location: events.key_location(), hooks, reason, remedy, may_be_deliberate: false });
        self.found.last_mut()
    }
}

/// Hidden ones too, which [`Files::list`] leaves out.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES);
    let mut paths: Vec<_> = listed.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
