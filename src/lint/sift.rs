//! Turns what the rules found into the list that is shown.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Finding, Severity};
use crate::Setup;

const PROGRAM_NOT_FOUND: &str = "CCH016";
/// These tell of a symptom, and say nothing more once another finding names the cause.
const SYMPTOMS: [&str; 2] = ["CCH060", "CCH062"];
const DISARMING_COPY: &str = "CCH043";
/// These name the option by which a copy disarms, and not what it replaces.
const WEAK_OPTIONS: [&str; 2] = ["CCH026", "CCH050"];

pub(super) fn sifted(mut findings: Vec<Finding>, setup: &Setup) -> Vec<Finding> {
    if let Some(subject) = setup.places().subject() {
        findings.retain(|finding| concerns(finding, subject, setup));
    }
    let is_cause = |finding: &&Finding| finding.severity == Severity::Error || finding.code == PROGRAM_NOT_FOUND;
    let explained: HashSet<_> = findings.iter().filter(is_cause).map(Finding::hook).collect();
    findings.retain(|finding| !SYMPTOMS.contains(&finding.code) || !explained.contains(&finding.hook()));
    let is_disarming = |finding: &&Finding| finding.code == DISARMING_COPY && finding.severity > Severity::Notice;
    let copies: HashSet<_> = findings.iter().filter(is_disarming).map(Finding::hook).collect();
    findings.retain(|finding| !WEAK_OPTIONS.contains(&finding.code) || !copies.contains(&finding.hook()));
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    grouped(findings)
}

/// A script is checked through the hooks that start it.
fn concerns(finding: &Finding, subject: &Path, setup: &Setup) -> bool {
    let mut scripts =
        finding.hook().into_iter().flat_map(|hook| setup.launches(hook)).filter_map(|launch| launch.path.as_deref());
    finding.location().file().starts_with(subject) || scripts.any(|script| script == subject)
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
