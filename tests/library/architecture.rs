//! Data flows one way, so no two top-level modules may import each other, directly or by way of others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::repository;

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|ending| *ending == "rs").map(|_| path.to_owned()).into_iter().collect(),
    }
}

/// The first segment of each path from the crate's root, in `crate::a::b` and in `crate::{a, b::{c}}`.
fn roots_named(source: &str) -> BTreeSet<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |text: &str| {
        text.trim_start().chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
    };
    let mut roots = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        roots.insert(word(path));
        let mut depth = 0;
        for (index, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => drop(roots.insert(word(&path[index + 1..]))),
                _ => {}
            }
        }
    }
    roots
}

fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let root = std::fs::read_to_string(repository().join("src/lib.rs")).unwrap();
    let exporter = |name: String| {
        let exports = |line: &&str| {
            line.starts_with("pub use ")
                && line.split(|letter: char| !letter.is_alphanumeric()).skip(3).any(|word| word == name)
        };
        root.lines()
            .find(exports)
            .map_or(name.clone(), |line| line["pub use ".len()..].split("::").next().unwrap().to_owned())
    };
    let module = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let named = sources(&path).into_iter().flat_map(|file| roots_named(&std::fs::read_to_string(file).unwrap()));
        let others = named.filter(|other| !other.is_empty()).map(exporter).filter(|other| *other != name).collect();
        (name, others)
    };
    repository().join("src").read_dir().unwrap().map(|entry| module(entry.unwrap().path())).collect()
}

#[test]
fn paths_are_found_in_both_forms() {
    let found = roots_named("use crate::{a::{x, y}, B};\n// crate::no\nfn f() { crate::c::g(d, e) }");
    assert_eq!(Vec::from_iter(found), ["", "B", "a", "c"]);
}

#[test]
fn no_modules_import_each_other() {
    let mut left = imports();
    assert!(left["cli"].contains("observer") && left["lint"].contains("setup"), "the imports were not found: {left:?}");
    while let Some(leaf) =
        left.iter().find(|(_, used)| !used.iter().any(|other| left.contains_key(other))).map(|(name, _)| name.clone())
    {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "these are in a cycle, or import one: {left:#?}");
}

#[test]
fn only_the_outer_modules_know_tokio() {
    let source = repository().join("src");
    let is_outer = |file: &PathBuf| ["observer", "tui", "cli"].iter().any(|outer| file.starts_with(source.join(outer)));
    let knowing: Vec<_> = sources(&source)
        .into_iter()
        .filter(|file| std::fs::read_to_string(file).unwrap().contains("tokio::"))
        .collect();
    assert!(!knowing.is_empty() && knowing.iter().all(is_outer), "{knowing:#?}");
}
