//! Finds hooks in the places where people often put them, but where Claude Code does not look.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::collector::HookCollector;
use super::document::Node;
use super::files::Files;
use super::format::FileFormat;
use super::hook::Cause;
use super::source::HookOrigin;
use super::{Hook, Location, Settings, Source};
use crate::{Places, SettingSource};

const PROJECT_SETTINGS: &str = "move them under `hooks` in .claude/settings.json";
const USER_SETTINGS: &str = "move them under `hooks` in ~/.claude/settings.json";
const MANAGED_SETTINGS: &str =
    "move them to managed-settings.json, or a .json file directly in managed-settings.d, in the managed folder";
const START_FOLDER: &str = "start Claude Code in that folder, or repeat them in this folder's .claude/settings.json, with their scripts' paths counted from here";
const WORKTREE: &str = "commit .claude/settings.json, or copy it into the worktree";
const OWN_SHAPE: &str = r#"write them in settings.json, as "hooks": {"EVENT": [{"hooks": [{"type": "command", …}]}]}"#;
const NOT_READ: &str = "Claude Code does not read this file";
const PLUGIN_HOOKS: &str = "move the file to hooks/hooks.json, or name it in the manifest's `hooks`";
const ADD_MANIFEST: &str = "add .claude-plugin/plugin.json, with a `name`, to the folder";
const MANIFEST: &str = ".claude-plugin/plugin.json";
/// A file whose name has one of these parts was disabled on purpose.
const DISABLED_NAME_PARTS: [&str; 12] =
    ["bak", "backup", "disabled", "off", "old", "orig", "example", "sample", "dpkg", "rpmnew", "rpmsave", "swp"];
/// The most entries of a folder that are looked at.
const MAX_ENTRIES: usize = 256;

/// Hooks in a place that Claude Code never reads. Those that are also in a file that it does read are left out.
#[derive(Clone)]
pub(crate) struct MisplacedHooks {
    pub location: Location,
    /// It is empty for a file of hooks in a shape that Claude Code does not know.
    pub hooks: Vec<Hook>,
    pub reason: &'static str,
    pub help: &'static str,
    /// There are signs that it is a template, a backup, or meant for another program or folder.
    pub may_be_deliberate: bool,
}

struct MisplacedSearch<'a> {
    files: &'a mut Files,
    /// The event and identity of each hook in a file that is read.
    known: HashSet<(&'a str, String)>,
    found: Vec<MisplacedHooks>,
}

/// `loaded` are the hooks of plugins, skills and agents, and `plugins` the folders of the plugins in use.
pub(crate) fn find(
    places: &Places,
    settings: &Settings,
    loaded: &[Hook],
    plugins: &[&Path],
    files: &mut Files,
) -> Vec<MisplacedHooks> {
    let known = settings.hooks().iter().chain(loaded).map(|hook| (hook.event(), hook.handler.identity())).collect();
    let mut search = MisplacedSearch { files, known, found: Vec::new() };
    if places.loads(SettingSource::User) {
        search.check_home(places, settings);
    }
    if places.loads(SettingSource::Project) && places.loads(SettingSource::Local) && places.project() != places.home() {
        search.check_project(places.project());
        search.check_skills_folder(&places.project().join(".claude"));
        search.check_parents(places, settings);
        search.check_main_checkout(places, settings);
    }
    search.check_managed(places.managed_dir());
    for root in plugins {
        // If the plugin also has hooks that load, such a file is usually meant for another program.
        let has_hooks = loaded.iter().any(|hook| hook.source() == Source::Plugin && hook.plugin_root() == Some(root));
        for name in ["hooks.json", ".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json"] {
            if let Some(misplaced) = search.check_file(&root.join(name), Source::Plugin, PLUGIN_HOOKS) {
                misplaced.may_be_deliberate = has_hooks;
            }
        }
    }
    search.found
}

impl MisplacedSearch<'_> {
    fn check_home(&mut self, places: &Places, settings: &Settings) {
        let workspace = &settings.workspace;
        for events in workspace.state().get("hooks").into_iter().chain(workspace.project_state("hooks")) {
            let mut collector = HookCollector::new(HookOrigin::of_settings(Source::User));
            collector.read_events(&events);
            self.keep(collector, &events, "Claude Code reads no hooks from its state file", USER_SETTINGS);
        }
        let names = ["hooks.json", "hooks/hooks.json", "settings.jsonc", "settings.local.json"];
        let paths = names.map(|name| places.config_dir().join(name));
        let elsewhere = places.home().join(".config/claude/settings.json");
        for path in paths.iter().chain([&elsewhere]) {
            self.check_file(path, Source::User, USER_SETTINGS);
        }
        self.check_file(&places.config_dir().join("managed-settings.json"), Source::Managed, MANAGED_SETTINGS);
        self.check_foreign_shape(places.config_dir(), false);
        self.check_skills_folder(places.config_dir());
    }

    /// Finds plugin hooks in the skills folder that are not read. A folder there is a plugin only if it has a manifest.
    fn check_skills_folder(&mut self, home: &Path) {
        for folder in entries(&home.join("skills")) {
            let hooks = folder.join("hooks/hooks.json");
            if hooks.exists() && !folder.join(MANIFEST).exists() {
                let reason = "without a manifest this folder is no plugin, so its hooks are not read";
                if let Some(misplaced) = self.check_file_with_reason(&hooks, Source::Plugin, reason, ADD_MANIFEST) {
                    misplaced.may_be_deliberate = folder.join("SKILL.md").exists();
                }
            }
        }
    }

    fn check_project(&mut self, project: &Path) {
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
            if let Some(misplaced) = self.check_file(&project.join(name), Source::Project, PROJECT_SETTINGS) {
                let is_for_home = || {
                    misplaced
                        .hooks
                        .iter()
                        .filter_map(|hook| hook.handler.command())
                        .any(|command| command.contains("~/.claude/") || command.contains("HOME/.claude/"))
                };
                misplaced.may_be_deliberate = is_plugin || name == "settings.json" && (is_config_copy || is_for_home());
            }
        }
        self.check_foreign_shape(&project.join(".claude"), is_plugin);
    }

    /// Finds a `hooks.json` that holds something, but no hook of a known event.
    fn check_foreign_shape(&mut self, folder: &Path, is_plugin: bool) {
        let Some(json) = self.files.json(&folder.join("hooks.json"), FileFormat::Settings) else { return };
        let mut collector = HookCollector::new(HookOrigin::of_settings(Source::Project));
        collector.read_file(&json.document.root());
        let content = json.document.root().nearest(&["hooks"]);
        let is_empty = content.members().next().is_none() && content.items().next().is_none();
        if !is_empty && collector.finish(NOT_READ).0.iter().all(|hook| hook.known_event().is_none()) {
            // A hook that does run may read this file itself.
            let may_be_deliberate = is_plugin || !self.known.is_empty();
            let location = content.key_location();
            self.found.push(MisplacedHooks {
                location,
                hooks: Vec::new(),
                reason: NOT_READ,
                help: OWN_SHAPE,
                may_be_deliberate,
            });
        }
    }

    /// A worktree has only the files that git tracks.
    fn check_main_checkout(&mut self, places: &Places, settings: &Settings) {
        let workspace = &settings.workspace;
        let worktree = workspace.checkout.as_ref().filter(|checkout| **checkout != workspace.root);
        let Some(subfolder) = worktree.and_then(|top| places.project().strip_prefix(top).ok()) else { return };
        if !self.files.exists(&places.project().join(".claude/settings.json")) {
            let reason = "these settings of the main checkout are not read in a worktree";
            let file = workspace.root.join(subfolder).join(".claude/settings.json");
            self.check_file_with_reason(&file, Source::Project, reason, WORKTREE);
        }
    }

    fn check_parents(&mut self, places: &Places, settings: &Settings) {
        let has_own = settings.hooks().iter().any(|hook| hook.source() == Source::Project);
        let checkout = settings.workspace.checkout.as_deref();
        let is_within =
            |folder: &&Path| !places.home().starts_with(folder) && checkout.is_none_or(|top| folder.starts_with(top));
        for folder in places.project().ancestors().skip(1).take_while(is_within) {
            for (name, source) in
                [(".claude/settings.json", Source::Project), (".claude/settings.local.json", Source::Local)]
            {
                let reason = "these settings are not read when Claude Code starts in a folder below";
                if let Some(misplaced) = self.check_file_with_reason(&folder.join(name), source, reason, START_FOLDER) {
                    misplaced.may_be_deliberate = has_own;
                }
            }
        }
    }

    fn check_managed(&mut self, folder: &Path) {
        self.check_file(&folder.join("settings.json"), Source::Managed, MANAGED_SETTINGS);
        for entry in entries(&folder.join("managed-settings.d")) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let is_disabled_on_purpose =
                name.ends_with('~') || name.split(['.', '-', '_']).any(|part| DISABLED_NAME_PARTS.contains(&part));
            let paths = match entry.is_dir() {
                true => entries(&entry),
                false if name.ends_with(".json") && !name.starts_with('.') => continue,
                false => vec![entry.clone()],
            };
            for path in paths {
                if let Some(misplaced) = self.check_file(&path, Source::Managed, MANAGED_SETTINGS) {
                    misplaced.may_be_deliberate = is_disabled_on_purpose;
                }
            }
        }
    }

    fn check_file(&mut self, path: &Path, source: Source, help: &'static str) -> Option<&mut MisplacedHooks> {
        self.check_file_with_reason(path, source, NOT_READ, help)
    }

    fn check_file_with_reason(
        &mut self,
        path: &Path,
        source: Source,
        reason: &'static str,
        help: &'static str,
    ) -> Option<&mut MisplacedHooks> {
        let document = self.files.json(path, FileFormat::Settings)?.document;
        let mut collector = HookCollector::new(HookOrigin::of_settings(source));
        collector.read_file(&document.root());
        self.keep(collector, &document.root().nearest(&["hooks"]), reason, help)
    }

    fn keep(
        &mut self,
        collector: HookCollector,
        events: &Node<'_>,
        reason: &'static str,
        help: &'static str,
    ) -> Option<&mut MisplacedHooks> {
        let (mut hooks, _) = collector.finish(reason);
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
        self.found.push(MisplacedHooks {
            location: events.key_location(),
            hooks,
            reason,
            help,
            may_be_deliberate: false,
        });
        self.found.last_mut()
    }
}

/// Lists a folder. Unlike [`Files::list`], it includes hidden entries.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
    let mut paths: Vec<_> = listed.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
