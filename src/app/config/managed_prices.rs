//! The rates that an organisation sets in Claude Code's managed settings. The user's own prices go on top of them.

use std::path::PathBuf;
use std::sync::Arc;

use super::values::Config;
use crate::Places;
use crate::settings::Settings;
use crate::settings::files::Files;

const KEY: &str = "modelPricing";

/// Returns the files that could hold such rates.
pub(super) fn apply_managed_prices(config: &mut Config, places: &Places) -> Vec<PathBuf> {
    let mut files = Files::default();
    let settings = Settings::load_managed(places, &mut files);
    if let Some(((_, node), value)) = settings.values(KEY).next().zip(settings.merged(KEY)) {
        let problems = Arc::make_mut(&mut config.prices).apply_model_pricing(&value);
        let location = node.location();
        config.warnings.extend(problems.iter().map(|problem| format!("{}: {problem}", location.file().display())));
    }
    files.take_watched().into_iter().collect()
}
