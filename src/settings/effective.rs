//! The settings that are in effect, and how to look values up in them.

use std::fmt;

use super::document::Node;
use super::layer::Layer;
use super::workspace::{Trust, Workspace};
use super::{Hook, Problem, Source};
use crate::text::secret::{KnownSecrets, SecretValues};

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
    /// The files that apply, lowest precedence first.
    pub(crate) layers: Vec<Layer>,
    pub(super) hooks: Vec<Hook>,
    pub(super) problems: Vec<Problem>,
    pub(crate) workspace: Workspace,
    /// The secrets in every settings file, whether or not the file applies.
    pub(crate) secret_values: SecretValues,
    pub(super) secrets: KnownSecrets,
}

impl Settings {
    /// Masks these secrets in everything that the settings show.
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        for hook in &mut self.hooks {
            hook.hide(secrets);
        }
        for problem in &mut self.problems {
            problem.hide(secrets);
        }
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

    /// Whether the project or a parent is trusted. Until then an interactive session runs no hook.
    pub fn is_trusted(&self) -> bool {
        self.workspace.trust > Trust::None
    }

    /// Each source's value for a top-level key, highest precedence first.
    pub(crate) fn values(&self, key: &str) -> impl Iterator<Item = (Source, Node<'_>)> {
        self.layers.iter().rev().filter_map(move |layer| Some((layer.source, layer.get(key)?)))
    }

    /// Like [`Self::values`], but leaves out project and local settings until the project is trusted.
    pub(crate) fn trusted_values(&self, key: &str) -> impl Iterator<Item = (Source, Node<'_>)> {
        let is_accepted = self.workspace.trust == Trust::Accepted;
        self.values(key).filter(move |(source, _)| is_accepted || !matches!(source, Source::Project | Source::Local))
    }

    pub(super) fn layers_of(&self, source: Source) -> impl Iterator<Item = &Layer> {
        self.layers.iter().rev().filter(move |layer| layer.source == source)
    }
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
