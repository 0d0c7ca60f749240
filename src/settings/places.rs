//! The folders and environment of a session. The library takes them as arguments and never looks them up itself.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::system::System;

const PREFERENCES_FILE: &str = "com.anthropic.claudecode.plist";

/// A source of settings that Claude Code's `--setting-sources` can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SettingSource {
    /// The config folder.
    User,
    /// The project's shared files.
    Project,
    /// The project's files that are for one person.
    Local,
}

/// Where Claude Code keeps its files, and how it is started. Give absolute paths.
///
/// ```
/// let places = cch_top::Places::new("/home/dev", "/home/dev/shop");
/// assert!(places.config_dir().ends_with("dev/.claude"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Places {
    home: PathBuf,
    project: PathBuf,
    config_dir: PathBuf,
    /// The possible paths of `.claude.json`, in order of preference.
    state_files: Vec<PathBuf>,
    managed_dir: Option<PathBuf>,
    pub(crate) flag_settings: Option<OsString>,
    setting_sources: Vec<SettingSource>,
    env: BTreeMap<String, String>,
    /// The file or folder that `lint PATH` checks on its own.
    pub(crate) subject: Option<PathBuf>,
    system: System,
}

impl Places {
    /// Claude Code's defaults for a session that starts in `project`, with an empty environment.
    pub fn new(home: impl Into<PathBuf>, project: impl Into<PathBuf>) -> Self {
        let home = home.into();
        Self {
            project: project.into(),
            config_dir: home.join(".claude"),
            state_files: vec![home.join(".claude.json")],
            managed_dir: None,
            flag_settings: None,
            setting_sources: vec![SettingSource::User, SettingSource::Project, SettingSource::Local],
            env: BTreeMap::new(),
            subject: None,
            system: System::CURRENT,
            home,
        }
    }

    /// Acts like `CLAUDE_CONFIG_DIR`. The state file is `.claude.json` inside the folder, or else, when the
    /// folder is named `.claude`, the one beside it.
    pub fn with_config_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.config_dir = dir.into();
        self.state_files = vec![self.config_dir.join(".claude.json")];
        if self.config_dir.ends_with(".claude") {
            self.state_files.push(self.config_dir.with_file_name(".claude.json"));
        }
        self
    }

    /// The folder that the session starts in.
    pub fn with_project(mut self, dir: impl Into<PathBuf>) -> Self {
        self.project = dir.into();
        self
    }

    /// Replaces the system's managed folder. The macOS property list is then looked for only in this folder.
    pub fn with_managed_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.managed_dir = Some(dir.into());
        self
    }

    /// Acts like Claude Code's `--settings`: a JSON object, or a file, which may be relative to the project.
    pub fn with_flag_settings(mut self, file_or_json: impl Into<String>) -> Self {
        self.flag_settings = Some(file_or_json.into().into());
        self
    }

    /// Acts like Claude Code's `--setting-sources`.
    pub fn with_setting_sources(mut self, sources: &[SettingSource]) -> Self {
        self.setting_sources = sources.to_vec();
        self
    }

    /// Claude Code's environment. `PATH`, `USER` and its own variables are used, and on Windows those that lead to Git.
    pub fn with_env(mut self, env: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        self.env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self
    }

    /// The user's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The folder of user settings and transcripts.
    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    /// The folder that the session starts in.
    pub fn project(&self) -> &Path {
        &self.project
    }

    #[cfg(test)]
    pub(crate) fn on_system(self, system: System) -> Self {
        Self { system, ..self }
    }

    pub(crate) fn system(&self) -> System {
        self.system
    }

    /// Whether managed settings come from the system, and not from a folder given to `with_managed_dir`.
    pub(crate) fn has_system_policy(&self) -> bool {
        self.managed_dir.is_none()
    }

    pub(crate) fn subject(&self) -> Option<&Path> {
        self.subject.as_deref()
    }

    pub(crate) fn state_files(&self) -> &[PathBuf] {
        &self.state_files
    }

    pub(crate) fn managed_dir(&self) -> &Path {
        self.managed_dir.as_deref().unwrap_or(Path::new(match self.system {
            System::MacOs => "/Library/Application Support/ClaudeCode",
            System::Windows => r"C:\Program Files\ClaudeCode",
            System::Linux => "/etc/claude-code",
        }))
    }

    /// The managed property lists, highest precedence first.
    pub(crate) fn preference_files(&self) -> Vec<PathBuf> {
        let system = Path::new("/Library/Managed Preferences");
        match &self.managed_dir {
            Some(dir) => vec![dir.join(PREFERENCES_FILE)],
            None if self.system == System::MacOs => {
                let folders = self.variable("USER").map(|user| system.join(user)).into_iter().chain([system.into()]);
                folders.map(|folder| folder.join(PREFERENCES_FILE)).collect()
            }
            None => Vec::new(),
        }
    }

    pub(crate) fn plugins_dir(&self) -> PathBuf {
        self.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR")
            .map_or_else(|| self.config_dir.join("plugins"), |dir| self.resolve(dir))
    }

    /// A path from configuration, which may start with `~/` or be relative to the project.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        let path = path.strip_prefix("~").map_or_else(|_| self.project.join(path), |rest| self.home.join(rest));
        path.components().collect()
    }

    /// Shortens a path to be relative to the project, or else to `~`. The result is safe to print.
    pub(crate) fn abbreviate(&self, path: &Path) -> String {
        let in_home = |_| path.strip_prefix(&self.home).map(|rest| Path::new("~").join(rest));
        let short = path.strip_prefix(&self.project).map(Path::to_owned).or_else(in_home);
        crate::text::one_line(&self.system.with_forward_slashes(short.as_deref().unwrap_or(path)))
    }

    pub(crate) fn flag_settings(&self) -> Option<&OsStr> {
        self.flag_settings.as_deref()
    }

    pub(crate) fn loads(&self, source: SettingSource) -> bool {
        self.setting_sources.contains(&source)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        let value = match self.system {
            // Windows ignores the case of these names, and usually spells one of them `Path`.
            System::Windows => self.env.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|entry| entry.1),
            System::Linux | System::MacOs => self.env.get(name),
        };
        value.map(String::as_str).filter(|value| !value.is_empty())
    }
}

impl fmt::Debug for Places {
    // Inline settings and the environment's values can hold secrets.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Places")
            .field("home", &self.home)
            .field("project", &self.project)
            .field("config_dir", &self.config_dir)
            .field("managed_dir", &self.managed_dir())
            .field("setting_sources", &self.setting_sources)
            .field("env", &self.env.keys())
            .finish_non_exhaustive()
    }
}
