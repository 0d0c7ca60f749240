//! Claude Code's settings: which files apply, what they add up to, and the hooks that they declare.

pub(crate) mod collector;
pub(crate) mod document;
pub(crate) mod files;
pub(crate) mod format;
pub(crate) mod hook;
mod layer;
mod managed;
mod merge;
pub(crate) mod misplaced;
pub(crate) mod places;
pub(crate) mod problem;
mod registry;
mod schema;
pub(crate) mod source;
mod state_file;
pub(crate) mod switches;
pub(crate) mod workspace;

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use document::Location;
pub use hook::Hook;
pub use problem::Problem;
pub use source::{Scope, Source};

use crate::system::System;
use crate::text::secret;
use crate::text::secret::{KnownSecrets, SecretValues};
use crate::{Places, SettingSource};
use document::Node;
use files::{Files, Json};
use format::Format;
use layer::{Layer, Loaded};
use problem::{Fault, ProblemKind};
use workspace::{Trust, Workspace};

/// The settings of one session. [`Setup`](crate::Setup) adds plugins, skills and agents.
///
/// ```
/// use cch_top::settings::{Settings, SettingsText};
///
/// let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify"}]}]}}"#;
/// let settings = Settings::from_texts([
///     SettingsText::project("settings.json", hooks),
///     SettingsText::local("settings.local.json", r#"{"disableAllHooks": true}"#),
/// ]);
/// assert_eq!(settings.hooks()[0].reason(), Some("`disableAllHooks` is set in local settings"));
/// ```
#[derive(Clone)]
pub struct Settings {
    /// In rising precedence.
    layers: Vec<Layer>,
    hooks: Vec<Hook>,
    problems: Vec<Problem>,
    pub(crate) workspace: Workspace,
    /// Of every settings file, whether or not it applies.
    pub(crate) secret_values: SecretValues,
    secrets: KnownSecrets,
}

/// A settings document held in memory. Its name is only used to say where things are.
#[derive(Clone)]
pub struct SettingsText {
    source: Source,
    name: PathBuf,
    text: String,
}

impl SettingsText {
    /// Managed settings.
    pub fn managed(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { source: Source::Managed, name: name.into(), text: text.into() }
    }

    /// The settings of `--settings`.
    pub fn flag(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { source: Source::Flag, ..Self::managed(name, text) }
    }

    /// Local settings.
    pub fn local(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { source: Source::Local, ..Self::managed(name, text) }
    }

    /// Project settings.
    pub fn project(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { source: Source::Project, ..Self::managed(name, text) }
    }

    /// User settings.
    pub fn user(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { source: Source::User, ..Self::managed(name, text) }
    }
}

impl Settings {
    /// Resolves documents without touching the disk. Of two with the same source, the later one wins.
    pub fn from_texts(texts: impl IntoIterator<Item = SettingsText>) -> Self {
        let mut texts: Vec<_> = texts.into_iter().collect();
        texts.sort_by_key(|text| text.source);
        let load = |SettingsText { source, name, text }| {
            Layer::load(source, Json::parse(&name, text.trim_start_matches('\u{feff}').to_owned()))
        };
        Self::assemble(texts.into_iter().map(load).collect(), Workspace::trusted(), Vec::new())
    }

    pub(crate) fn load(places: &Places, files: &mut Files) -> Self {
        let mut problems = Vec::new();
        let workspace = Workspace::load(places, files, &mut problems);
        Self::assemble(Self::load_files(places, &workspace.root, files), workspace, problems)
    }

    /// The values that apply in a running session, whose folder is trusted. This is quick, since it leaves the large
    /// state file unread.
    pub(crate) fn load_as_trusted(places: &Places, files: &mut Files) -> Self {
        let root = workspace::Repository::find(places, files).root;
        Self::assemble(Self::load_files(places, &root, files), Workspace::trusted(), Vec::new())
    }

    /// `root` is the top of the project's main checkout.
    fn load_files(places: &Places, root: &Path, files: &mut Files) -> Vec<Loaded> {
        let local = |folder: &Path| (SettingSource::Local, Source::Local, folder.join(".claude/settings.local.json"));
        let mut paths = vec![
            (SettingSource::User, Source::User, places.config_dir().join("settings.json")),
            (SettingSource::Project, Source::Project, places.project().join(".claude/settings.json")),
            local(places.project()),
        ];
        paths.extend((root != places.home() && places.system() != System::Windows).then(|| local(root)));
        paths.retain(|(choice, ..)| places.loads(*choice));
        // In the home folder the project's file is the user's, and the repository's root is often the project.
        paths.dedup_by(|later, earlier| later.2 == earlier.2);

        let on_disk = paths
            .iter()
            .filter_map(|(_, source, path)| Some(Layer::load(*source, files.json(path, Format::Settings)?)));
        let mut loaded: Vec<_> = on_disk.collect();
        loaded.extend(places.flag_settings().map(|flag| Layer::load(Source::Flag, flag_settings(flag, places, files))));
        loaded.extend(managed::load(places, files));
        loaded
    }

    fn assemble(loaded: Vec<Loaded>, workspace: Workspace, problems: Vec<Problem>) -> Self {
        let mut settings = Self {
            layers: Vec::new(),
            hooks: Vec::new(),
            problems,
            workspace,
            secret_values: SecretValues::default(),
            secrets: KnownSecrets::default(),
        };
        let mut hooks = Vec::new();
        for file in loaded {
            settings.layers.extend(file.layer);
            settings.problems.extend(file.problems);
            hooks.extend(file.hooks);
            settings.secret_values.add_all(&file.secrets);
        }
        settings.resolve(&mut hooks);
        settings.hooks = hooks;
        settings.hide(&KnownSecrets::new(&settings.secret_values));
        settings
    }

    /// Masks these secrets in all that it shows.
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        self.hooks.iter_mut().for_each(|hook| hook.hide(secrets));
        self.problems.iter_mut().for_each(|problem| problem.hide(secrets));
        self.secrets = secrets.clone();
    }

    /// The hooks of all settings files, active or not, in rising precedence.
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// What is wrong with the settings files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// A top-level setting after merging, with secrets masked.
    pub fn get(&self, key: &str) -> Option<Value> {
        let mut masked = secret::mask_json(&Value::from_iter([(key, self.merged(key)?)]));
        self.secrets.hide_in_json(&mut masked);
        masked.get_mut(key).map(Value::take)
    }

    /// Whether the project or a parent is trusted. Until then an interactive session runs no hook.
    pub fn is_trusted(&self) -> bool {
        self.workspace.trust > Trust::None
    }

    /// Each source's value for a top-level key, highest precedence first.
    pub(crate) fn values(&self, key: &str) -> impl Iterator<Item = (Source, Node<'_>)> {
        self.layers.iter().rev().filter_map(move |layer| Some((layer.source, layer.get(key)?)))
    }

    /// Each file's values for some top-level keys, highest precedence first.
    pub(crate) fn per_file<const N: usize>(&self, keys: [&str; N]) -> impl Iterator<Item = [Option<&Value>; N]> {
        self.layers.iter().rev().map(move |layer| keys.map(|key| layer.get(key).map(|node| node.value)))
    }

    /// The top-level settings of every file that applies.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.layers.iter().flat_map(Layer::members)
    }

    /// As [`Self::values`], without what a project says of itself before it is trusted.
    pub(crate) fn trusted_values(&self, key: &str) -> impl Iterator<Item = (Source, Node<'_>)> {
        let is_accepted = self.workspace.trust == Trust::Accepted;
        self.values(key).filter(move |(source, _)| is_accepted || !matches!(source, Source::Project | Source::Local))
    }

    fn layers_of(&self, source: Source) -> impl Iterator<Item = &Layer> {
        self.layers.iter().rev().filter(move |layer| layer.source == source)
    }
}

fn flag_settings(file_or_json: &OsStr, places: &Places, files: &mut Files) -> Json {
    if file_or_json.as_encoded_bytes().trim_ascii_start().starts_with(b"{") {
        return Json::parse(Path::new("--settings"), file_or_json.to_string_lossy().into_owned());
    }
    let path = places.resolve(file_or_json);
    files.json(&path, Format::Settings).unwrap_or_else(|| {
        let message = "the file given to `--settings` does not exist";
        Json::unreadable(&path, Fault::new(ProblemKind::File, Location::of_file(&path), message))
    })
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Settings")
            .field("hooks", &self.hooks)
            .field("problems", &self.problems)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for SettingsText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SettingsText")
            .field("source", &self.source)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
