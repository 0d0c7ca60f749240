//! The faults in a manifest or a marketplace entry for which Claude Code refuses the whole plugin.

use crate::inventory::FACTS;
use crate::inventory::scanned_item::{malformed, wrong_shape};
use crate::settings::document::Node;
use crate::settings::problem::LoadError;
use crate::text;

const PATH_KEYS: [&str; 7] = ["skills", "commands", "agents", "hooks", "mcpServers", "outputStyles", "lspServers"];

pub(super) fn refusal(manifest: Option<&Node<'_>>, entry: Option<&Node<'_>>) -> Option<LoadError> {
    let in_manifest = manifest.and_then(|manifest| {
        let defect = FACTS.manifest.check(manifest.value).err();
        let error = defect.map(|defect| wrong_shape(manifest, &defect, "the manifest"));
        error.or_else(|| faulty_name(manifest)).or_else(|| faulty_path(manifest)).or_else(|| faulty_option(manifest))
    });
    in_manifest.or_else(|| faulty_path(entry?)).or_else(|| manifest.and(entry).and_then(second_definition))
}

fn faulty_name(manifest: &Node<'_>) -> Option<LoadError> {
    let name = manifest.text("name")?;
    let error = malformed(manifest.get("name")?.location(), "`name` may not be empty or hold a space");
    (name.is_empty() || name.contains(' ')).then(|| error.with_help("write a name such as `my-plugin`"))
}

fn faulty_path(definition: &Node<'_>) -> Option<LoadError> {
    for key in PATH_KEYS {
        let mut nodes = definition.get(key).map(|node| node.one_or_many()).unwrap_or_default();
        if key == "commands" {
            let sources: Vec<_> = nodes.iter().flat_map(Node::members).filter_map(|(_, it)| it.get("source")).collect();
            nodes.extend(sources);
        }
        for node in nodes {
            if let Some((complaint, help)) = node.value.as_str().and_then(|path| complaint_about(key, path)) {
                return Some(malformed(node.location(), format!("a path in `{key}` {complaint}")).with_help(help));
            }
        }
    }
    None
}

/// What is wrong with a path under a key, and how to fix it.
fn complaint_about(key: &str, path: &str) -> Option<(&'static str, &'static str)> {
    let is_bundle = path.ends_with(".mcpb") || path.ends_with(".dxt");
    match key {
        "skills" if path == "." => None,
        "mcpServers" if path.contains("://") => None,
        _ if !path.starts_with("./") => Some(("must start with `./`", "write it from the plugin's folder, after `./`")),
        "agents" if !path.ends_with(".md") => {
            Some(("must name a `.md` file", "list each agent's file, or remove the key and keep them in agents/"))
        }
        "mcpServers" if is_bundle => None,
        "hooks" | "mcpServers" if !path.ends_with(".json") => {
            Some(("must name a `.json` file", "name the file itself"))
        }
        _ => None,
    }
}

fn faulty_option(manifest: &Node<'_>) -> Option<LoadError> {
    for (name, option) in manifest.get("userConfig")?.members() {
        let is_identifier = !name.starts_with(|first: char| first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_identifier {
            let error = malformed(option.key_location(), "the name of an option must be fit for a variable");
            return Some(error.with_help("use letters, digits and `_`, and start with a letter"));
        }
        if let Some((key, value)) = option.members().find(|(key, _)| !FACTS.option_keys.iter().any(|it| it == key)) {
            let message = format!("an option cannot have the key `{}`", text::excerpt(key, 40));
            return Some(malformed(value.key_location(), message).with_help("remove the key"));
        }
    }
    None
}

/// With `"strict": false` the entry is the whole definition, so it conflicts with a manifest.
fn second_definition(entry: &Node<'_>) -> Option<LoadError> {
    let strict = entry.get("strict").filter(|strict| strict.value == false)?;
    ["skills", "commands", "agents", "hooks"].iter().find(|key| entry.get(key).is_some())?;
    let error =
        malformed(strict.location(), "the entry defines the plugin's parts alone, but there is a plugin.json too");
    Some(error.with_help(r#"remove `"strict": false`, or the plugin's plugin.json"#))
}
