//! Turns what the rules found into the list that is shown.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Finding, Severity};
use crate::Setup;

const MISSING_SCRIPT: &str = "CCH009";
const PROGRAM_NOT_FOUND: &str = "CCH016";
/// These tell of a symptom, and say nothing more once another finding names the cause.
const SYMPTOMS: [&str; 2] = ["CCH060", "CCH062"];

pub(super) fn sifted(mut findings: Vec<Finding>, setup: &Setup) -> Vec<Finding> {
    if let Some(subject) = setup.places().subject() {
        findings.retain(|finding| concerns(finding, subject, setup));
        for finding in findings.iter_mut().filter(|finding| depends_on_machine(finding, setup)) {
            finding.severity = Severity::Notice;
        }
    }
    let is_cause = |finding: &&Finding| finding.severity == Severity::Error || finding.code == PROGRAM_NOT_FOUND;
    let explained: HashSet<_> = findings.iter().filter(is_cause).map(Finding::hook).collect();
    findings.retain(|finding| !SYMPTOMS.contains(&finding.code) || !explained.contains(&finding.hook()));
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    grouped(findings)
}

/// A script is checked through the hooks that start it.
fn concerns(finding: &Finding, subject: &Path, setup: &Setup) -> bool {
    let mut scripts =
        finding.hook().into_iter().flat_map(|hook| setup.launches(hook)).filter_map(|launch| launch.path.as_deref());
    finding.location().file().starts_with(subject) || scripts.any(|script| script == subject)
}

/// Whether it could be otherwise on the machine, or in the project, where the hook is really used.
fn depends_on_machine(finding: &Finding, setup: &Setup) -> bool {
    let is_elsewhere = |index: usize| {
        let hook = &setup.hooks()[index];
        let own = hook.plugin_root().unwrap_or(setup.places().project());
        let names_root =
            hook.plugin_id().is_none() || hook.handler().written().to_string().contains("CLAUDE_PLUGIN_ROOT");
        let mut scripts = setup.launches(index).iter().filter_map(|launch| launch.path.as_deref());
        !names_root || !scripts.any(|script| script.starts_with(own) && !script.exists())
    };
    finding.code == PROGRAM_NOT_FOUND || (finding.code == MISSING_SCRIPT && finding.hook().is_some_and(is_elsewhere))
}

fn grouped(findings: Vec<Finding>) -> Vec<Finding> {
    let mut groups = IndexMap::<_, Finding>::new();
    for finding in findings {
        let words = [finding.message(), finding.consequence()].map(str::to_owned);
        match groups.entry((finding.code, finding.severity, finding.location().file().to_owned(), words)) {
            Entry::Vacant(free) => drop(free.insert(finding)),
            Entry::Occupied(mut first) => {
                if first.get().repeats.last().unwrap_or(first.get()).location() != finding.location() {
                    first.get_mut().repeats.push(finding);
                }
            }
        }
    }
    groups.into_values().collect()
}
