//! Skills and commands, which share one set of names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::frontmatter::Markdown;
use super::owner::Owner;
use super::plugins::Plugin;
use super::scanned_item::{ScannedItem, incomplete, shadow};
use super::scanner::{InventoryScanner, file_name, is_documentation};
use crate::settings::collector::HookCollector;
use crate::settings::detail::ProblemDetail;
use crate::settings::problem::{LoadError, ProblemKind};
use crate::settings::{Location, Scope, Source};

const SKILL_FILE: &str = "SKILL.md";
/// Claude Code keeps the skills of a claude.ai account in this folder, and gives their names the prefix below.
const SYNCED_FOLDER: &str = "synced";
const SYNCED_PREFIX: &str = "anthropic-skills:";

impl InventoryScanner<'_> {
    pub(super) fn skills_and_commands(&mut self, plugins: &[Plugin]) -> (Vec<ScannedItem>, Vec<ScannedItem>) {
        let (mut skills, mut commands) = (Vec::new(), Vec::new());
        for scope in [Scope::Managed, Scope::User, Scope::Project] {
            for folder in self.part_folders(scope, "skills") {
                skills.extend(self.skills_in(&folder, "", Owner::Scope(scope)));
            }
            for folder in self.part_folders(scope, "commands") {
                commands.extend(self.commands_in(&folder, Owner::Scope(scope)));
            }
        }
        if self.settings.merged("syncClaudeAiSkills").is_none_or(|syncs| syncs != false) {
            for folder in self.part_folders(Scope::User, "skills") {
                // There is one folder for each account.
                for account in self.list(&folder.join(SYNCED_FOLDER)) {
                    skills.extend(self.skills_in(&account, SYNCED_PREFIX, Owner::Scope(Scope::User)));
                }
            }
        }
        for plugin in plugins {
            skills.extend(self.skills_of(plugin));
            for path in plugin.folders_of("commands") {
                commands.extend(self.commands_in(&path, Owner::Plugin(plugin)));
            }
            commands.extend(inline_commands(plugin));
        }

        self.apply_lock("skills", &mut skills);
        self.apply_lock("skills", &mut commands);
        let overrides = self.settings.merged("skillOverrides").unwrap_or_default();
        let mut targets = HashSet::new();
        for scanned in skills.iter_mut().chain(&mut commands).filter(|scanned| scanned.item.is_active()) {
            let target = scanned.item.path().and_then(|path| self.files.target(path).ok());
            let is_in_plugin = scanned.item.scope() == Scope::Plugin;
            // A plugin's inline commands share the file of its manifest.
            let target = target.filter(|target| !is_in_plugin || target.ends_with(SKILL_FILE));
            if !is_in_plugin && overrides[scanned.item.name()] == "off" {
                scanned.skip("disabled by `skillOverrides`");
            } else if target.is_some_and(|target| !targets.insert((is_in_plugin, target.to_owned()))) {
                scanned.skip("shadowed by another name for the same file");
            }
        }
        shadow(skills.iter_mut().chain(&mut commands));
        (skills, commands)
    }

    fn skills_of(&mut self, plugin: &Plugin) -> Vec<ScannedItem> {
        let (owner, standard) = (Owner::Plugin(plugin), plugin.root.join("skills"));
        let mut folders = plugin.paths("skills");
        if plugin.picks_its_skills() && folders.iter().any(|folder| self.files.exists(folder)) {
            // The standard folder also holds the skills of the marketplace's other plugins.
        } else if self.files.exists(&standard) {
            folders.retain(|folder| *folder != standard);
            folders.insert(0, standard);
        } else if folders.is_empty()
            // In the skills folder, a plugin's own `SKILL.md` already loads as a plain skill.
            && !plugin.is_in_skills_folder()
            && self.files.exists(&plugin.root.join(SKILL_FILE))
        {
            folders.push(plugin.root.clone());
        }
        // A file in place of a folder is reported with the manifest.
        folders.retain(|folder| !folder.is_file());
        let mut skills = Vec::new();
        for folder in folders {
            let file = folder.join(SKILL_FILE);
            if self.files.exists(&file) {
                let name = if folder == plugin.root { self.name_of_root_skill(plugin) } else { file_name(&folder) };
                skills.push(self.skill(&name, &file, owner));
            } else {
                skills.extend(self.skills_in(&folder, "", owner));
            }
        }
        // A manifest may list skills that the standard folder has already given.
        let mut listed = HashSet::new();
        skills.retain(|scanned| listed.insert(scanned.item.path.clone()));
        skills
    }

    fn name_of_root_skill(&mut self, plugin: &Plugin) -> String {
        let markdown = Markdown::read(&plugin.root.join(SKILL_FILE), self.files).ok();
        markdown.as_ref().and_then(|markdown| markdown.fields().text("name")).unwrap_or(&plugin.name).to_owned()
    }

    fn skills_in(&mut self, folder: &Path, prefix: &str, owner: Owner<'_>) -> Vec<ScannedItem> {
        let mut skills = Vec::new();
        for entry in self.list(folder).into_iter().filter(|entry| !entry.ends_with(SYNCED_FOLDER)) {
            let (name, file) = (format!("{prefix}{}", file_name(&entry)), entry.join(SKILL_FILE));
            let is_broken_link = || entry.is_symlink() && !entry.exists();
            if self.files.has_entry(&entry, SKILL_FILE) || is_broken_link() {
                skills.push(self.skill(&name, &file, owner));
            } else if let Some((stray, detail)) = self.stray_skill(&entry) {
                let mut scanned = owner.item(name.trim_end_matches(".md"), &stray);
                let error = incomplete(Location::of_file(&stray), "a skill is only read from `<name>/SKILL.md`");
                scanned.reject(error.with_detail(detail), "the skill does not load");
                skills.push(scanned.owned_by(owner));
            }
        }
        skills
    }

    /// Finds a skill under a wrong name: `skills/NAME/skill.md`, or a `skills/NAME.md`.
    fn stray_skill(&mut self, entry: &Path) -> Option<(PathBuf, ProblemDetail)> {
        if entry.is_dir() {
            let file = self.list(entry).into_iter().find(|file| file_name(file).eq_ignore_ascii_case(SKILL_FILE))?;
            return Some((file, ProblemDetail::MisplacedSkill));
        }
        entry.extension().filter(|end| *end == "md")?;
        let markdown = Markdown::read(entry, self.files).ok()?;
        if markdown.mentions_hooks || markdown.fields().get("description").is_some() {
            return Some((entry.to_owned(), ProblemDetail::MisplacedSkill));
        }
        let detail = ProblemDetail::MaybeDeliberate("move it there, if it is a skill");
        (!is_documentation(entry)).then(|| (entry.to_owned(), detail))
    }

    fn commands_in(&mut self, folder: &Path, owner: Owner<'_>) -> Vec<ScannedItem> {
        let files = self.markdown_below(folder);
        // A folder with a `SKILL.md` is one command. Its other files belong to that command, and are not commands
        // themselves.
        let skill_files = files.iter().filter(|(path, _)| path.ends_with(SKILL_FILE));
        let skill_folders: HashSet<_> = skill_files.filter_map(|(path, _)| path.parent()).collect();
        let mut commands = Vec::new();
        for (path, folders) in &files {
            let mut parts = folders.clone();
            if path.ends_with(SKILL_FILE) {
                parts.extend(path.parent().filter(|_| folders.is_empty()).map(file_name));
            } else if path.parent().is_some_and(|parent| skill_folders.contains(parent)) {
                continue;
            } else {
                parts.push(file_name(&path.with_extension("")));
            }
            commands.push(self.skill(&parts.join(":"), path, owner));
        }
        commands
    }

    fn skill(&mut self, name: &str, path: &Path, owner: Owner<'_>) -> ScannedItem {
        let mut scanned = owner.item(name, path);
        match Markdown::read(path, self.files) {
            Err(error) => scanned.reject(error, "it does not load"),
            Ok(markdown) => {
                scanned.item.describe(markdown.description());
                match markdown.error.clone() {
                    Some(error) if markdown.mentions_hooks => scanned.report(error, "it runs without its hooks"),
                    Some(error) => {
                        let error = LoadError { kind: ProblemKind::IncompleteItem, ..error };
                        scanned.report(error, "it loads without its description and other fields");
                    }
                    None => {}
                }
                // A command that is a single file has no folder of its own.
                let folder = path.parent().filter(|_| path.ends_with(SKILL_FILE));
                let mut collector = HookCollector::new(owner.origin(Source::Skill, folder));
                if let Some(events) = markdown.fields().get("hooks") {
                    collector.read_events(&events);
                }
                scanned.add_hooks(collector, "it runs without any of its hooks");
            }
        }
        scanned.owned_by(owner)
    }
}

/// The commands whose text is in the manifest itself.
fn inline_commands(plugin: &Plugin) -> Vec<ScannedItem> {
    let (owner, mut commands) = (Owner::Plugin(plugin), Vec::new());
    for (name, command) in plugin.declarations("commands").flat_map(|commands| commands.members()) {
        let Some(content) = command.text("content") else { continue };
        let mut scanned = owner.item(name, command.location().file());
        scanned.item.describe(command.text("description").or(content.lines().next()));
        commands.push(scanned.owned_by(owner));
    }
    commands
}
