//! Holds the source to its layers, and keeps it free of import cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::repository;

/// A module may import only those before it.
#[rustfmt::skip]
const LAYERS: [&str; 24] = [
    "system", "text", "hook", "transcript", "cost", "settings", "inventory", "analysis", "lint", "builder",
    "app::extensions", "app::time", "app::files", "app::secrets", "app::display", "app::config", "app::spec",
    "app::fix", "app::demo", "app::history", "app::live", "app::insight", "app::health", "app::observer",
];
/// These two come last, and `cli` may import `tui`.
const FRONT_ENDS: [&str; 2] = ["app::tui", "app::cli"];

/// The code of each file without its comments and tests, by the path of its module. The crate's root is `""`.
struct Sources(BTreeMap<String, String>);

impl Sources {
    fn read() -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.add_folder(&repository().join("src"), "");
        sources
    }

    fn add_folder(&mut self, folder: &Path, module: &str) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            if name.ends_with("tests") || ["main", "invariants"].contains(&name) {
                continue;
            }
            let own = if ["mod", "lib"].contains(&name) { module.to_owned() } else { joined(module, name) };
            if path.is_dir() {
                self.add_folder(&path, &own);
            } else if path.extension().is_some_and(|ending| ending == "rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let lines: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
                self.0.insert(own, lines.join("\n"));
            }
        }
    }

    /// The module that defines what `path` names when it is written in `module`.
    fn definer(&self, module: &str, path: &str) -> Option<String> {
        let mut current = module.to_owned();
        for (index, name) in path.split("::").enumerate() {
            current = match name {
                "crate" => String::new(),
                "self" => current,
                "super" => current.rsplit_once("::").map_or("", |(above, _)| above).to_owned(),
                _ if self.0.contains_key(&joined(&current, name)) => joined(&current, name),
                _ if index == 0 => return None,
                _ => {
                    let imports = use_statements(&self.0[&current]).flat_map(|(_, tree)| paths_in(tree));
                    let mut origins = imports.filter(|import| import.rsplit("::").next() == Some(name));
                    return origins.next().map_or(Some(current.clone()), |origin| self.definer(&current, &origin));
                }
            };
        }
        Some(current)
    }

    /// The modules that each module uses. Exporting a name again is not a use of it.
    fn imports(&self) -> BTreeMap<&str, BTreeSet<String>> {
        let mut imports = BTreeMap::new();
        for (module, code) in &self.0 {
            let private = use_statements(code).filter(|(is_export, _)| !is_export);
            let mut paths: Vec<_> = private.flat_map(|(_, tree)| paths_in(tree)).collect();
            let other_lines = code.lines().filter(|line| !line.contains("use ") && !line.contains("pub(in "));
            let words = other_lines.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)));
            paths.extend(
                words.filter(|word| word.starts_with("crate::") || word.starts_with("super::")).map(Into::into),
            );
            let used = paths.iter().filter_map(|path| self.definer(module, path)).filter(|used| used != module);
            imports.insert(module.as_str(), used.collect());
        }
        imports
    }
}

fn joined(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") }
}

/// Whether each is an export, and its text between `use` and `;`.
fn use_statements(code: &str) -> impl Iterator<Item = (bool, &str)> {
    code.match_indices("use ").filter_map(|(at, word)| {
        let before = code[..at].rsplit('\n').next().unwrap().trim();
        let is_statement = before.is_empty() || before == "pub" || before.starts_with("pub(") && before.ends_with(')');
        is_statement.then(|| (!before.is_empty(), code[at + word.len()..].split(';').next().unwrap()))
    })
}

/// `a::{b, c::{d, e}}` holds `a::b`, `a::c::d` and `a::c::e`.
fn paths_in(tree: &str) -> Vec<String> {
    let mut prefixes = vec![String::new()];
    let mut paths = Vec::new();
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (text, delimiter) = piece.split_at(piece.len() - 1);
        let name = text.trim().split(" as ").next().unwrap();
        let path = format!("{}{name}", prefixes.last().unwrap());
        match delimiter {
            "{" => prefixes.push(path),
            _ => paths.extend((!name.is_empty()).then_some(path)),
        }
        if delimiter == "}" {
            prefixes.pop();
        }
    }
    paths
}

#[test]
fn imports_are_followed_to_the_file_that_defines_a_name() {
    assert_eq!(paths_in("a::{b as x, c::{d, e}}"), ["a::b", "a::c::d", "a::c::e"]);
    let sources = Sources::read();
    assert_eq!(sources.definer("lint::rule", "crate::Places").unwrap(), "settings::places");
    assert!(sources.imports()["cost::ledger"].contains("transcript::reader"));
}

#[test]
fn no_files_import_each_other() {
    let sources = Sources::read();
    let mut left = sources.imports();
    let is_in_a_chain = |left: &BTreeMap<&str, BTreeSet<String>>, module: &str| {
        left[module].iter().any(|used| left.contains_key(used.as_str())) && left.values().any(|it| it.contains(module))
    };
    while let Some(end) = left.keys().copied().find(|module| !is_in_a_chain(&left, module)) {
        left.remove(end);
    }
    let in_cycles: Vec<_> = left.keys().copied().collect();
    left.values_mut().for_each(|used| used.retain(|module| in_cycles.contains(&module.as_str())));
    assert!(left.is_empty(), "these are in a cycle: {left:#?}");
}

#[test]
fn each_module_imports_only_from_the_layers_below_it() {
    let is_in = |module: &str, layer: &str| module == layer || module.starts_with(&format!("{layer}::"));
    let level = |module: &str| {
        let found = LAYERS.iter().chain(&FRONT_ENDS).position(|layer| is_in(module, layer));
        found.unwrap_or_else(|| panic!("`{module}` is in no layer"))
    };
    let sources = Sources::read();
    let mut upward = Vec::new();
    for (module, used) in sources.imports().into_iter().filter(|(module, _)| !["", "app"].contains(module)) {
        upward.extend(used.iter().filter(|used| level(used) > level(module)).map(|used| format!("{module} → {used}")));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn only_the_watch_loop_and_the_front_ends_know_tokio() {
    let sources = Sources::read();
    let knowing: Vec<_> =
        sources.0.iter().filter(|(_, code)| code.contains("tokio::")).map(|(module, _)| module).collect();
    let is_outer = |module: &&String| ["app::observer", "app::tui", "app::cli"].iter().any(|it| module.starts_with(it));
    assert!(!knowing.is_empty() && knowing.iter().all(is_outer), "{knowing:#?}");
}

#[test]
fn only_the_crates_root_asks_for_the_feature() {
    let sources = Sources::read();
    let asking = sources.0.iter().filter(|(_, code)| code.contains(r#"cfg(feature = "app")"#));
    assert_eq!(Vec::from_iter(asking.map(|(module, _)| module)), [""]);
}
