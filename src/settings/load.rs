//! Finds the settings files of a session and loads them into [`Settings`].

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use super::files::{Files, JsonFile};
use super::format::FileFormat;
use super::layer::{Layer, LoadedFile};
use super::problem::{LoadError, ProblemKind};
use super::workspace::Workspace;
use super::{Location, Problem, Settings, Source, managed};
use crate::system::System;
use crate::text::secret::{KnownSecrets, SecretValues};
use crate::{Places, SettingSource};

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
    /// Resolves documents without touching the disk. If two have the same source, the later one wins.
    pub fn from_texts(texts: impl IntoIterator<Item = SettingsText>) -> Self {
        let mut texts: Vec<_> = texts.into_iter().collect();
        texts.sort_by_key(|text| text.source);
        let load = |SettingsText { source, name, text }| {
            Layer::load(source, JsonFile::parse(&name, text.trim_start_matches('\u{feff}').to_owned()))
        };
        Self::assemble(texts.into_iter().map(load).collect(), Workspace::trusted(PathBuf::new()), Vec::new())
    }

    pub(crate) fn load(places: &Places, files: &mut Files) -> Self {
        let mut problems = Vec::new();
        let workspace = Workspace::load(places, files, &mut problems);
        Self::load_in(workspace, problems, places, files)
    }

    /// Loads the settings of a known workspace. `problems` are those that were met while loading the workspace.
    pub(crate) fn load_in(workspace: Workspace, problems: Vec<Problem>, places: &Places, files: &mut Files) -> Self {
        Self::assemble(Self::load_files(places, &workspace.root, files), workspace, problems)
    }

    /// `root` is the top of the project's main checkout.
    fn load_files(places: &Places, root: &Path, files: &mut Files) -> Vec<LoadedFile> {
        let local = |folder: &Path| (SettingSource::Local, Source::Local, folder.join(".claude/settings.local.json"));
        let mut paths = vec![
            (SettingSource::User, Source::User, places.config_dir().join("settings.json")),
            (SettingSource::Project, Source::Project, places.project().join(".claude/settings.json")),
            local(places.project()),
        ];
        paths.extend((root != places.home() && places.system() != System::Windows).then(|| local(root)));
        paths.retain(|(choice, ..)| places.loads(*choice));
        // A path can appear twice. In the home folder, the project's settings file is also the user's. The repository's
        // root is also often the project itself.
        paths.dedup_by(|later, earlier| later.2 == earlier.2);

        let on_disk = paths
            .iter()
            .filter_map(|(_, source, path)| Some(Layer::load(*source, files.json(path, FileFormat::Settings)?)));
        let mut loaded: Vec<_> = on_disk.collect();
        loaded.extend(places.flag_settings().map(|flag| Layer::load(Source::Flag, flag_settings(flag, places, files))));
        loaded.extend(managed::load(places, files));
        loaded
    }

    pub(crate) fn assemble(loaded: Vec<LoadedFile>, workspace: Workspace, problems: Vec<Problem>) -> Self {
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
}

fn flag_settings(file_or_json: &OsStr, places: &Places, files: &mut Files) -> JsonFile {
    if file_or_json.as_encoded_bytes().trim_ascii_start().starts_with(b"{") {
        return JsonFile::parse(Path::new("--settings"), file_or_json.to_string_lossy().into_owned());
    }
    let path = places.resolve(file_or_json);
    files.json(&path, FileFormat::Settings).unwrap_or_else(|| {
        let message = "the file given to `--settings` does not exist";
        JsonFile::unreadable(&path, LoadError::new(ProblemKind::File, Location::of_file(&path), message))
    })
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
