//! The managed tier: cached remote settings, the macOS property list or the Windows registry, and files.

use super::Source;
use super::document::{BoundedValue, Document};
use super::files::{self, Files, JsonFile};
use super::format::FileFormat;
use super::hook::Cause;
use super::layer::{Layer, LoadedFile};
use super::registry::{self, Hive};
use crate::Places;

/// These keys set no policy, so a source that has only these does not take precedence over the next one.
const NOT_POLICY: [&str; 3] = ["$schema", "managedSourcesBehavior", "wslInheritsWindowsSettings"];

/// The managed files in rising precedence. The files of a source that does not apply have no layer.
pub(crate) fn load(places: &Places, files: &mut Files) -> Vec<LoadedFile> {
    let remote = files.json(&places.config_dir().join("remote-settings.json"), FileFormat::Settings);
    let preferences = places.preference_files().iter().find_map(|path| property_list(path, files));
    let folder = places.managed_dir();
    let mut on_disk = Vec::from_iter(files.json(&folder.join("managed-settings.json"), FileFormat::Settings));
    let drop_ins = folder.join("managed-settings.d");
    match files.list(&drop_ins) {
        Ok(paths) => {
            let is_drop_in =
                |path: &&std::path::PathBuf| path.extension().is_some_and(|end| end == "json") && !path.is_dir();
            on_disk.extend(paths.iter().filter(is_drop_in).filter_map(|path| files.json(path, FileFormat::Settings)));
        }
        Err(error) => on_disk.push(JsonFile::unreadable(&drop_ins, error)),
    }

    let administered = match preferences {
        Some(list) => ("the property list", vec![list]),
        None => ("the registry", Vec::from_iter(registry::policy(Hive::Machine, places))),
    };
    let sources = [("remote settings", Vec::from_iter(remote)), administered, ("files", on_disk)];
    in_use(sources, registry::policy(Hive::User, places))
}

/// Decides which managed sources apply. `sources` come with their names, highest precedence first. `fallback` applies
/// only if none of them holds a policy.
fn in_use(sources: [(&str, Vec<JsonFile>); 3], fallback: Option<JsonFile>) -> Vec<LoadedFile> {
    let names = sources.each_ref().map(|(name, _)| *name);
    let load =
        |source: Vec<JsonFile>| Vec::from_iter(source.into_iter().map(|json| Layer::load(Source::Managed, json)));
    let mut sources = Vec::from(sources.map(|(_, source)| load(source)));
    let behaviour =
        sources.iter().find_map(|source| layers(source).rev().find_map(|layer| layer.get("managedSourcesBehavior")));
    let merges = behaviour.is_some_and(|behaviour| behaviour.value == "merge");
    let has_policy =
        |source: &Vec<LoadedFile>| layers(source).flat_map(Layer::members).any(|(key, _)| !NOT_POLICY.contains(&key));
    let winner = sources.iter().position(has_policy);
    sources.push(load(Vec::from_iter(fallback)));
    if let Some(winner) = winner {
        let reason = format!("only the first managed source applies: {}", names[winner]);
        let first_unused = if merges { names.len() } else { winner + 1 };
        for loaded in sources[first_unused..].iter_mut().flatten() {
            loaded.layer = None;
            for hook in &mut loaded.hooks {
                hook.deactivate(Cause::Unused, &reason);
            }
        }
    }
    sources.into_iter().rev().flatten().collect()
}

fn layers(source: &[LoadedFile]) -> impl DoubleEndedIterator<Item = &Layer> {
    source.iter().filter_map(|loaded| loaded.layer.as_ref())
}

fn property_list(path: &std::path::Path, files: &mut Files) -> Option<JsonFile> {
    let value = files.bytes(path, FileFormat::Settings.max_bytes()).transpose()?.and_then(|bytes| {
        match plist::from_bytes(&bytes) {
            Ok(BoundedValue(value)) if value.is_object() => Ok(value),
            _ => Err(files::unreadable(path, &"it is not a property list of settings")),
        }
    });
    Some(match value {
        Ok(value) => JsonFile { document: Document::without_text(path, value), error: None },
        Err(error) => JsonFile::unreadable(path, error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `model` values that apply, given the machine's registry key, the managed file and the user's registry key.
    fn models(machine: Option<&str>, file: Option<&str>, user: &str) -> Vec<String> {
        let json = |text: &str| JsonFile::parse("policy".as_ref(), text.to_owned());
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
