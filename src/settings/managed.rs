//! The managed tier: cached remote settings, the macOS property list or the Windows registry, and files.

use super::Source;
use super::document::{Bounded, Document};
use super::files::{self, Files, Json};
use super::format::Format;
use super::hook::Cause;
use super::layer::{Layer, Loaded};
use super::registry::{self, Hive};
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

    let administered = match preferences {
        Some(list) => ("the property list", vec![list]),
        None => ("the registry", Vec::from_iter(registry::policy(Hive::Machine, places))),
    };
    let sources = [("remote settings", Vec::from_iter(remote)), administered, ("files", on_disk)];
    in_use(sources, registry::policy(Hive::User, places))
}

/// `sources` are named, and in falling precedence. `fallback` applies only if none of them holds a policy.
fn in_use(sources: [(&str, Vec<Json>); 3], fallback: Option<Json>) -> Vec<Loaded> {
    let names = sources.each_ref().map(|(name, _)| *name);
    let load = |source: Vec<Json>| Vec::from_iter(source.into_iter().map(|json| Layer::load(Source::Managed, json)));
    let mut sources = Vec::from(sources.map(|(_, source)| load(source)));
    let behaviour =
        sources.iter().find_map(|source| layers(source).rev().find_map(|layer| layer.get("managedSourcesBehavior")));
    let merges = behaviour.is_some_and(|behaviour| behaviour.value == "merge");
    let has_policy =
        |source: &Vec<Loaded>| layers(source).flat_map(Layer::members).any(|(key, _)| !NOT_POLICY.contains(&key));
    let winner = sources.iter().position(has_policy);
    sources.push(load(Vec::from_iter(fallback)));
    if let Some(winner) = winner {
        let reason = format!("only the first managed source applies: {}", names[winner]);
        let first_unused = if merges { names.len() } else { winner + 1 };
        for loaded in sources[first_unused..].iter_mut().flatten() {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The models that the machine's registry key, the managed file and the user's registry key put to use.
    fn models(machine: Option<&str>, file: Option<&str>, user: &str) -> Vec<String> {
        let json = |text: &str| Json::parse("policy".as_ref(), text.to_owned());
        let source = |text: Option<&str>| Vec::from_iter(text.map(json));
        let sources = [("remote", Vec::new()), ("registry", source(machine)), ("files", source(file))];
        let loaded = in_use(sources, Some(json(user)));
        layers(&loaded).filter_map(|layer| layer.get("model")?.value.as_str()).map(str::to_owned).collect()
    }

    #[test]
    fn the_machines_registry_key_wins_and_the_users_is_a_last_resort() {
        let [machine, file, user] = ["machine", "file", "user"].map(|model| format!(r#"{{"model": "{model}"}}"#));
        assert_eq!(models(Some(&machine), Some(&file), &user), ["machine"]);
        assert_eq!(models(None, Some(&file), &user), ["file"]);
        assert_eq!(models(None, None, &user), ["user"]);
        let merging = r#"{"model": "machine", "managedSourcesBehavior": "merge"}"#;
        assert_eq!(models(Some(merging), Some(&file), &user), ["file", "machine"]);
    }
}
