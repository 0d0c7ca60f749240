//! Refuses the plugins whose dependencies do not load.

use std::collections::HashSet;

use super::contents::{DOES_NOT_LOAD, Plugin};
use crate::inventory::scanned_item::{ScannedItem, malformed};
use crate::settings::document::Node;
use crate::settings::hook::Cause;
use crate::text;

/// A refused plugin is itself missing for others, so this repeats until nothing changes.
pub(super) fn refuse_unmet(all: &mut [(ScannedItem, Option<Plugin>)]) {
    loop {
        let active = all.iter().filter(|(scanned, _)| scanned.item.is_active());
        let active: HashSet<_> = active.map(|(scanned, _)| scanned.item.name().to_owned()).collect();
        let mut has_changed = false;
        for (scanned, plugin) in all.iter_mut().filter(|(scanned, _)| scanned.item.is_active()) {
            let Some(plugin) = plugin else { continue };
            let unmet = plugin.dependencies().into_iter().find_map(|dependency| {
                let id = id_of(&dependency, plugin)?;
                let is_met = active.contains(&id) || active.iter().any(|other| other.split('@').next() == Some(&id));
                (!is_met).then(|| (dependency.location(), id))
            });
            let Some((location, id)) = unmet else { continue };
            let message = format!("the plugin depends on {}, which does not load", text::excerpt(&id, 60));
            scanned.item.deactivate(&format!("missing: {message}"));
            scanned.deactivate_hooks(&Cause::Voided, DOES_NOT_LOAD);
            scanned.report(malformed(location, message).with_help("install and enable that plugin"), DOES_NOT_LOAD);
            has_changed = true;
        }
        if !has_changed {
            return;
        }
    }
}

/// A bare name means the plugin's own marketplace. Outside a marketplace it stays bare, and any origin will do.
fn id_of(dependency: &Node<'_>, plugin: &Plugin) -> Option<String> {
    let written = dependency.value.as_str().or(dependency.text("name"))?;
    // A last part such as `@^1.0` is a range of versions.
    let mut parts = written.split('@').filter(|part| !part.starts_with('^'));
    let name = parts.next()?;
    let own = plugin.id.rsplit_once('@').map(|(_, origin)| origin).filter(|it| !["inline", "skills-dir"].contains(it));
    Some(match parts.next().or(dependency.text("marketplace")).or(own) {
        Some(marketplace) => format!("{name}@{marketplace}"),
        None => name.to_owned(),
    })
}
