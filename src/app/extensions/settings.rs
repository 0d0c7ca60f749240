//! Loads the settings of a running session, and looks at settings file by file.

use serde_json::Value;

use crate::Places;
use crate::settings::document::Node;
use crate::settings::files::Files;
use crate::settings::workspace::{Repository, Workspace};
use crate::settings::{Settings, managed};

impl Settings {
    /// Loads the values that apply in a running session, whose folder must be trusted. This is quick, because it does
    /// not read the large state file.
    pub(crate) fn load_as_trusted(places: &Places, files: &mut Files) -> Self {
        let workspace = Workspace::trusted(Repository::find(places, files).root);
        Self::load_in(workspace, Vec::new(), places, files)
    }

    /// Loads the managed settings alone.
    pub(crate) fn load_managed(places: &Places, files: &mut Files) -> Self {
        Self::assemble(managed::load(places, files), Workspace::trusted(places.project().to_owned()), Vec::new())
    }

    /// Each file's values for some top-level keys, highest precedence first.
    pub(crate) fn per_file<const N: usize>(&self, keys: [&str; N]) -> impl Iterator<Item = [Option<&Value>; N]> {
        self.layers.iter().rev().map(move |layer| keys.map(|key| layer.get(key).map(|node| node.value)))
    }

    /// The top-level settings of every file that applies.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.layers.iter().flat_map(|layer| layer.members())
    }
}
