//! The managed tier: cached remote settings, the macOS property list, and files.

use super::Source;
use super::document::{Bounded, Document};
use super::files::{self, Files, Json};
use super::format::Format;
use super::hook::Cause;
use super::layer::{Layer, Loaded};
use crate::Places;

/// Keys that say how sources combine, or nothing at all, and so do not make a source the one in use.
const NOT_POLICY: [&str; 3] = ["$schema", "managedSourcesBehavior", "wslInheritsWindowsSettings"];

/// The managed files in rising precedence. Those of a source that is passed over have no layer.
pub(super) fn load(places: &Places, files: &mut Files) -> Vec<Loaded> {
    let remote = files.json(&places.config_dir().join("remote-settings.json"), Format::Settings);
    let preferences = places.preference_files().iter().find_map(|path| property_list(path, files));
    let folder = places.managed_dir();
    let mut on_disk = Vec::from_iter(files.json(&folder.join("managed-settings.json"), Format::Settings));
    let drop_ins = folder.join("managed-settings.d");
    match files.list(&drop_ins) {
        Ok(paths) => {
            let is_drop_in =
                |path: &&std::path::PathBuf| path.extension().is_some_and(|end| end == "json") && !path.is_dir();
            on_disk.extend(paths.iter().filter(is_drop_in).filter_map(|path| files.json(path, Format::Settings)));
        }
        Err(fault) => on_disk.push(Json::unreadable(&drop_ins, fault)),
    }

    let load = |source: Vec<Json>| Vec::from_iter(source.into_iter().map(|json| Layer::load(Source::Managed, json)));
    let mut sources = [Vec::from_iter(remote), Vec::from_iter(preferences), on_disk].map(load);
    let behaviour =
        sources.iter().find_map(|source| layers(source).rev().find_map(|layer| layer.get("managedSourcesBehavior")));
    let merges = behaviour.is_some_and(|behaviour| behaviour.value == "merge");
    let has_policy =
        |source: &Vec<Loaded>| layers(source).flat_map(Layer::members).any(|(key, _)| !NOT_POLICY.contains(&key));
    if let Some(winner) = sources.iter().position(has_policy).filter(|_| !merges) {
        let reason = format!(
            "only the first managed source applies: {}",
            ["remote settings", "the property list", "files"][winner]
        );
        for loaded in sources[winner + 1..].iter_mut().flatten() {
            loaded.layer = None;
            loaded.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Unused, &reason));
        }
    }
    sources.into_iter().rev().flatten().collect()
}

fn layers(source: &[Loaded]) -> impl DoubleEndedIterator<Item = &Layer> {
    source.iter().filter_map(|loaded| loaded.layer.as_ref())
}

fn property_list(path: &std::path::Path, files: &mut Files) -> Option<Json> {
    let value =
        files.bytes(path, Format::Settings.largest()).transpose()?.and_then(|bytes| match plist::from_bytes(&bytes) {
            Ok(Bounded(value)) if value.is_object() => Ok(value),
            _ => Err(files::unreadable(path, &"it is not a property list of settings")),
        });
    Some(match value {
        Ok(value) => Json { document: Document::without_text(path, value), fault: None },
        Err(fault) => Json::unreadable(path, fault),
    })
}
