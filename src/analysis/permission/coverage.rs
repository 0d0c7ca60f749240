//! Tells whether one rule covers every call that another covers.
//!
//! The narrower rule is turned into sample calls, with a word that no pattern names in place of each wildcard. A
//! pattern can match that word only with a wildcard of its own, so what covers the samples covers the rule.

use std::path::Path;

use super::{List, PermissionRule};
use crate::Setup;
use crate::analysis::condition::{Condition, Operand, command, path};
use crate::text::tool_name::ToolName;
use crate::text::wildcard;

const ANY_WORD: &str = "\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}";

/// The calls that a rule covers, prepared for comparing.
pub struct Reach<'a> {
    list: List,
    setup: &'a Setup,
    tool: String,
    /// A path with one leading `/` is made absolute, so that rules from different files can be compared.
    specifier: Option<String>,
    operand: Operand,
    sample_tool: String,
    /// Commands or absolute paths. There are none if the specifier cannot be sampled.
    samples: Vec<String>,
}

impl<'a> Reach<'a> {
    /// The reach that `text` would have in the place of `rule`.
    pub fn of(text: &str, rule: &PermissionRule<'_>, setup: &'a Setup) -> Self {
        let condition = Condition::parse(text);
        let (name, operand) = (ToolName::new(condition.tool), condition.operand());
        let is_whole_server = name.is_mcp() && name.mcp_parts().is_none() && !condition.tool.contains('*');
        let tool = if is_whole_server { format!("{}__*", condition.tool) } else { condition.tool.to_owned() };
        let specifier = condition.specifier.map(|specifier| match operand {
            Operand::Path(_) if specifier.starts_with('/') && !specifier.starts_with("//") => {
                let root = setup.places().system().with_forward_slashes(&rule.root(setup));
                format!("//{}{specifier}", root.trim_start_matches('/'))
            }
            // A single name matches at any depth, with or without `./`.
            Operand::Path(_) => {
                specifier.strip_prefix("./").filter(|name| !name.contains('/')).unwrap_or(specifier).to_owned()
            }
            _ => specifier.to_owned(),
        });
        let samples = match (operand, &specifier) {
            (Operand::Command, Some(specifier)) => sample_commands(specifier.trim()),
            (Operand::Path(_), Some(specifier)) => sample_paths(specifier, setup),
            _ => Vec::new(),
        };
        Self { list: rule.list, setup, sample_tool: tool.replace('*', ANY_WORD), tool, specifier, operand, samples }
    }

    /// Whether this is known to cover every call that `other` covers.
    pub fn covers(&self, other: &Self) -> bool {
        // Claude Code does not let a file be changed that may not be read.
        let stops_edits_too = self.list == List::Deny && self.tool == "Read" && self.specifier.is_some();
        if !(wildcard::matches(&self.tool, &other.sample_tool) || stops_edits_too && other.tool == "Edit") {
            return false;
        }
        let Some(specifier) = &self.specifier else { return true };
        let places = self.setup.places();
        let fits = |sample: &String| match self.operand {
            Operand::Command => command::fits_simple(specifier, sample),
            _ => path::fits(specifier, sample, places.project(), places.home()) == Some(true),
        };
        self.specifier == other.specifier || !other.samples.is_empty() && other.samples.iter().all(fits)
    }
}

fn sample_commands(specifier: &str) -> Vec<String> {
    // Claude Code takes pipelines and redirections apart before it tries a wildcard.
    if specifier.contains(['|', '<', '>']) {
        return Vec::new();
    }
    match specifier.strip_suffix(":*") {
        Some(prefix) => vec![prefix.to_owned(), format!("{prefix} {ANY_WORD}")],
        None => vec![specifier.replace('*', ANY_WORD)],
    }
}

fn sample_paths(specifier: &str, setup: &Setup) -> Vec<String> {
    if specifier.contains(['?', '[', '\\', '!']) {
        return Vec::new();
    }
    let (project, home) = (setup.places().project(), setup.places().home());
    let roots = [("//", Path::new("/")), ("~/", home), ("./", project), ("", project)];
    let Some((root, pattern)) =
        roots.into_iter().find_map(|(start, root)| Some((root, specifier.strip_prefix(start)?)))
    else {
        return Vec::new();
    };
    // A name without a folder matches at any depth.
    let is_anchored = root != project || pattern.trim_end_matches('/').contains('/');
    let pattern = if is_anchored { pattern.to_owned() } else { format!("**/{pattern}") };
    let shallow = pattern.replace("**/", "");
    let deep = pattern.replace("**", "*/*/*/*/*");
    [shallow, deep].map(|sample| root.join(sample.replace('*', ANY_WORD)).to_string_lossy().into_owned()).into()
}
