//! Read and Edit rules whose path is not the one that was meant.

use std::path::Path;

use crate::Setup;
use crate::analysis::condition::habits;
use crate::analysis::permission::{List, PermissionRule};
use crate::lint::rules::permissions::fault::{self, Advice, Certainty, Fault};
use crate::settings::Source;

/// Folders at the root of a machine that hardly any project has at its own root.
#[rustfmt::skip]
const SYSTEM_FOLDERS: &[&str] = &[
    "home", "Users", "root", "etc", "usr", "proc", "sys", "boot", "sbin", "mnt", "System", "Volumes", "Applications",
];
/// Folders that a machine and a project may both have.
const COMMON_FOLDERS: &[&str] = &["tmp", "var", "opt", "dev", "private", "Library"];
/// What a config folder holds, or comes to hold.
#[rustfmt::skip]
const CONFIG_ENTRIES: &[&str] = &[
    "agents", "commands", "hooks", "plans", "plugins", "projects", "rules", "skills", "CLAUDE.md", "settings.json",
    ".credentials.json",
];
const KEY_FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube"];
/// Parts of the names of files that are usually denied so that they are not read.
const SECRET_NAMES: &[&str] = &[".env", "secret", "credential", ".ssh", ".aws", ".pem", ".key"];

pub fn diagnose(path: &str, rule: &PermissionRule<'_>, setup: &Setup) -> Option<Fault> {
    let tool = rule.condition().tool;
    let write = |path: &str| Advice::Write(format!("{tool}({path})"));
    let certain = |complaint: &str, advice| Some(Fault::new(Certainty::Certain, complaint, advice));
    let unquoted = path.trim().trim_matches(['"', '\'']);
    if unquoted != path {
        return certain("takes its quotes or outer spaces for part of the name", write(unquoted));
    }
    if habits::lists_paths(path) {
        return certain("lists choices, which a path rule cannot", fault::one_each());
    }
    if let Some((variable, rest)) = leading_variable(path) {
        let advice = match variable {
            "HOME" | "USERPROFILE" => write(&format!("~{rest}")),
            "CLAUDE_PROJECT_DIR" | "PWD" => write(&format!(".{rest}")),
            _ => Advice::text("write the path out, starting with `//` if it is absolute"),
        };
        return certain("has a variable, which is not expanded", advice);
    }
    if path.trim_start_matches("./").starts_with("../") {
        let reaches_project = path.trim_start_matches(['.', '/']).starts_with('*');
        let advice = match reaches_project {
            true => {
                Advice::text("name each folder from `~/` or `//`, since a rule for all above covers the project too")
            }
            false => write(&above(path, setup)),
        };
        return certain("leaves its folder with `..`, which no path is written with", advice);
    }
    if path.contains("/../") {
        return certain("has a `..`, which no path is written with", Advice::text("write the path without it"));
    }
    if matches!(path, "." | "./" | "/" | "//" | "~" | "~/") {
        let separator = if path.ends_with('/') { "" } else { "/" };
        return certain(
            "names the folder that it is counted from, and nothing in it",
            write(&format!("{path}{separator}**")),
        );
    }
    if path.starts_with('/') && path.trim_start_matches('/').starts_with("~/") {
        return certain("has a `/` before its `~`", write(path.trim_start_matches('/')));
    }
    let has_single_slash = path.starts_with('/') && !path.starts_with("//");
    diagnose_backslashes(path, tool, setup)
        .or_else(|| has_single_slash.then(|| diagnose_single_slash(path, rule, setup))?)
        .or_else(|| diagnose_keys_in_home(path, rule))
        .or_else(|| diagnose_readable_secret(path, rule))
}

/// A backslash escapes the next character. What Claude Code makes of one on Windows is not known.
fn diagnose_backslashes(path: &str, tool: &str, setup: &Setup) -> Option<Fault> {
    let mut after_backslashes = path.split('\\').skip(1);
    let separates = after_backslashes.any(|rest| rest.starts_with(char::is_alphanumeric) || rest.starts_with("**"));
    let has_drive = path.get(1..2) == Some(":");
    let advice = Advice::Write(format!("{tool}({})", path.replace('\\', "/")));
    (separates && !has_drive && !setup.host().is_windows())
        .then(|| Fault::new(Certainty::Likely, "has `\\` between its names, where a rule has `/`", advice))
}

/// Even `**/` reaches no further than the project, and these folders are in the home folder.
fn diagnose_keys_in_home(path: &str, rule: &PermissionRule<'_>) -> Option<Fault> {
    let inner = path.trim_start_matches("./").trim_start_matches("**/");
    let folder = KEY_FOLDERS.iter().find(|folder| inner.split('/').next() == Some(folder))?;
    let advice = Advice::Add(format!("{}(~/{inner})", rule.condition().tool));
    let fault = Fault::new(Certainty::Possible, format!("covers `{folder}` only inside the project"), advice);
    (rule.list != List::Allow).then(|| fault.with_consequence("the one in the home folder is not guarded"))
}

/// The name of the variable that the path starts with, and what follows it.
fn leading_variable(path: &str) -> Option<(&str, &str)> {
    let path = path.trim_start_matches('/');
    let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    let name = first.strip_prefix(['$', '%'])?.trim_matches(['{', '}', '%']);
    // Web frameworks have files such as `$id.tsx`.
    let is_variable = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
    is_variable.then_some((name, rest))
}

/// The absolute form of a path that starts with `../`.
fn above(path: &str, setup: &Setup) -> String {
    let (mut folder, mut rest) = (setup.places().project(), path.trim_start_matches("./"));
    while let Some(inner) = rest.strip_prefix("../") {
        (folder, rest) = (folder.parent().unwrap_or(folder), inner);
    }
    absolute(&folder.join(rest), setup)
}

fn absolute(path: &Path, setup: &Setup) -> String {
    let with_slashes = |path| setup.places().system().with_forward_slashes(path);
    match path.strip_prefix(setup.places().home()) {
        Ok(rest) => format!("~/{}", with_slashes(rest)),
        Err(_) => format!("//{}", with_slashes(path).trim_start_matches('/')),
    }
}

fn diagnose_single_slash(path: &str, rule: &PermissionRule<'_>, setup: &Setup) -> Option<Fault> {
    let (places, root) = (setup.places(), rule.root(setup));
    let names: Vec<_> = path.split('/').skip(1).take_while(|name| !name.contains(['*', '?', '['])).collect();
    let first = names.first().copied().unwrap_or_default();
    let is_user_rule = rule.source == Source::User;
    let is_below = |folder: &Path| folder.iter().count() > 2 && Path::new(path).starts_with(folder);
    let is_own_path = is_below(places.home()) || is_below(places.project());
    let is_under_root =
        !first.is_empty() && (root.join(first).exists() || is_user_rule && CONFIG_ENTRIES.contains(&first));
    // A project may have an `etc` or a `home` of its own, which does not explain `/etc/shadow` or `/home/me/.ssh`.
    let is_elsewhere = SYSTEM_FOLDERS.contains(&first)
        && names.get(1).is_some_and(|second| {
            let inner = Path::new(first).join(second);
            let has_keys = names[2..].iter().any(|name| KEY_FOLDERS.contains(name));
            !root.join(&inner).exists() && (has_keys || Path::new("/").join(inner).exists())
        });
    if is_under_root && !is_own_path && !is_elsewhere {
        return None;
    }
    let is_common = COMMON_FOLDERS.contains(&first);
    let as_absolute = || absolute(Path::new(path), setup);
    let (certainty, meant) = match () {
        () if is_under_root && !is_own_path => (Certainty::Likely, as_absolute()),
        () if is_own_path || SYSTEM_FOLDERS.contains(&first) => (Certainty::Certain, as_absolute()),
        () if is_common && is_user_rule => (Certainty::Likely, as_absolute()),
        () if is_common => (Certainty::Possible, as_absolute()),
        () if is_user_rule => (Certainty::Likely, format!(".{path}")),
        () => return None,
    };
    let start = match (root == places.project(), is_user_rule) {
        (true, true) => "the config folder".to_owned(),
        (true, false) => "the project".to_owned(),
        (false, _) => places.abbreviate(&root),
    };
    let advice = Advice::Write(format!("{}({meant})", rule.condition().tool));
    Some(Fault::new(certainty, format!("counts its single `/` from {start}"), advice))
}

fn diagnose_readable_secret(path: &str, rule: &PermissionRule<'_>) -> Option<Fault> {
    let is_edit_ban = rule.list == List::Deny && rule.condition().tool == "Edit";
    (is_edit_ban && SECRET_NAMES.iter().any(|name| path.contains(name))).then(|| {
        Fault::new(Certainty::Possible, "does not cover Read", Advice::Add(format!("Read({path})")))
            .with_consequence("the files can still be read")
    })
}
