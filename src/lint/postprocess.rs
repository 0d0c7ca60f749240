//! Turns what the rules found into the list that is shown.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::rules::{CAUSES, SYMPTOMS};
use super::{Finding, Rule, Severity};
use crate::Setup;
use crate::text::secret::{KnownSecrets, SecretValues};

/// Drops findings that are out of scope or redundant, masks secrets, sorts, and folds repeats together.
pub(super) fn prepare_for_display(mut findings: Vec<Finding>, setup: &Setup) -> Vec<Finding> {
    if let Some(subject) = setup.places().subject() {
        findings.retain(|finding| concerns(finding, subject, setup));
    }
    let explained: HashSet<_> = findings.iter().flat_map(explained_by).collect();
    findings.retain(|finding| finding.hook().is_none_or(|hook| !explained.contains(&(hook, finding.code))));
    hide_secrets(&mut findings, setup);
    findings.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
    grouped(findings)
}

/// A rule may quote one word of a command. Without the flag or name before it, that word is not recognisable as a
/// secret, so the secrets of the whole command are masked too.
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

/// The pairs of hook and rule code whose findings are redundant, because `cause` already explains them.
fn explained_by(cause: &Finding) -> Vec<(usize, &'static str)> {
    let Some(hook) = cause.hook() else { return Vec::new() };
    let mut redundant = Vec::new();
    for (rule, hidden) in CAUSES {
        if rule.code == cause.code && cause.severity > Severity::Notice {
            redundant.extend(*hidden);
        }
    }
    if cause.severity == Severity::Error {
        redundant.extend(SYMPTOMS);
    }
    redundant.into_iter().map(|rule: &Rule| (hook, rule.code)).collect()
}

/// Whether a finding is in the path that is checked on its own. For a script, that means the hooks that start it.
fn concerns(finding: &Finding, subject: &Path, setup: &Setup) -> bool {
    let mut scripts =
        finding.hook().into_iter().flat_map(|hook| setup.launches(hook)).filter_map(|launch| launch.path.as_deref());
    finding.location().file().starts_with(subject) || scripts.any(|script| script == subject)
}

/// Folds findings with the same rule, severity, file and text into the first one's `repeats`.
fn grouped(findings: Vec<Finding>) -> Vec<Finding> {
    let mut groups = IndexMap::<_, Finding>::new();
    for finding in findings {
        let words = [finding.message(), finding.consequence()].map(str::to_owned);
        match groups.entry((finding.code, finding.severity, finding.location().file().to_owned(), words)) {
            Entry::Vacant(slot) => {
                slot.insert(finding);
            }
            Entry::Occupied(mut first) => {
                if first.get().repeats.last().unwrap_or(first.get()).location() != finding.location() {
                    first.get_mut().repeats.push(finding);
                }
            }
        }
    }
    groups.into_values().collect()
}
