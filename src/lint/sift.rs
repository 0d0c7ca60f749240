//! Turns what the rules found into the list that is shown.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Finding, Severity};
use crate::Setup;

/// These tell of a symptom, and say nothing more once an error names the cause.
const SYMPTOMS: &[&str] = &["CCH060", "CCH062"];
/// One fault gives one finding: an error or warning of the first rule hides the others' about the same hook.
const CAUSES: &[(&str, &[&str])] = &[
    ("CCH016", SYMPTOMS),
    // A handler that is skipped needs no server.
    ("CCH017", &["CCH018"]),
    ("CCH049", &["CCH018"]),
    // These name the option by which a copy disarms, and not what it replaces.
    ("CCH043", &["CCH026", "CCH050"]),
    ("CCH050", &["CCH061"]),
];

pub(super) fn sifted(mut findings: Vec<Finding>, setup: &Setup) -> Vec<Finding> {
    if let Some(subject) = setup.places().subject() {
        findings.retain(|finding| concerns(finding, subject, setup));
    }
    let explained: HashSet<_> = findings.iter().flat_map(explained_by).collect();
    findings.retain(|finding| finding.hook().is_none_or(|hook| !explained.contains(&(hook, finding.code))));
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    grouped(findings)
}

/// The hook, with each rule that has nothing to add about it.
fn explained_by(cause: &Finding) -> impl Iterator<Item = (usize, &'static str)> {
    let listed = CAUSES.iter().filter(|(code, _)| *code == cause.code && cause.severity > Severity::Notice);
    let codes = listed.map(|(_, hidden)| *hidden).chain((cause.severity == Severity::Error).then_some(SYMPTOMS));
    codes.flatten().filter_map(|code| Some((cause.hook()?, *code)))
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
