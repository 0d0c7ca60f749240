//! Turns what the rules found into the list that is shown.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::rules::{CAUSES, SYMPTOMS};
use super::{Finding, Severity};
use crate::Setup;
use crate::text::secret::{KnownSecrets, SecretValues};

pub(super) fn sifted(mut findings: Vec<Finding>, setup: &Setup) -> Vec<Finding> {
    if let Some(subject) = setup.places().subject() {
        findings.retain(|finding| concerns(finding, subject, setup));
    }
    let explained: HashSet<_> = findings.iter().flat_map(explained_by).collect();
    findings.retain(|finding| finding.hook().is_none_or(|hook| !explained.contains(&(hook, finding.code))));
    hide_secrets(&mut findings, setup);
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    grouped(findings)
}

/// A rule quotes a word of a command without the name that announced it.
fn hide_secrets(findings: &mut [Finding], setup: &Setup) {
    let mut by_hook = HashMap::new();
    for finding in findings {
        finding.hide(setup.secrets());
        if let Some(hook) = finding.hook()
            && let Some(command) = setup.hooks()[hook].handler().command()
        {
            finding.hide(by_hook.entry(hook).or_insert_with(|| KnownSecrets::new(&SecretValues::in_command(command))));
        }
    }
}

/// The hook, with each rule that has nothing to add about it.
fn explained_by(cause: &Finding) -> impl Iterator<Item = (usize, &'static str)> {
    let listed = CAUSES.iter().filter(|(rule, _)| rule.code == cause.code && cause.severity > Severity::Notice);
    let rules = listed.map(|(_, hidden)| *hidden).chain((cause.severity == Severity::Error).then_some(SYMPTOMS));
    rules.flatten().filter_map(|rule| Some((cause.hook()?, rule.code)))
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
