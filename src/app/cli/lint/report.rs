//! The findings of everything that one run checks, and a count of what that was.

use std::collections::HashSet;
use std::sync::Arc;

use crate::analysis::permission;
use crate::app::extensions::ItemKind;
use crate::lint::{Finding, Severity};
use crate::settings::Scope;
use crate::{Setup, text};

/// One session, project or plugin.
pub(super) struct Checked {
    pub setup: Arc<Setup>,
    pub findings: Vec<Finding>,
}

pub(super) struct Report {
    /// There is at least one. Paths are shown relative to the first.
    pub parts: Vec<Checked>,
    pub warnings: Vec<String>,
}

impl Report {
    /// A file that two parts load is reported with the first.
    pub fn new(mut parts: Vec<Checked>, warnings: Vec<String>) -> Self {
        let mut earlier = HashSet::new();
        let key = |finding: &Finding| (finding.code(), finding.location().to_string());
        for part in &mut parts {
            part.findings.retain(|finding| !earlier.contains(&key(finding)));
            earlier.extend(part.findings.iter().map(key));
        }
        Self { parts, warnings }
    }

    /// The most severe come first.
    pub fn findings(&self) -> Vec<(&Finding, &Setup)> {
        let mut findings = Vec::new();
        for part in &self.parts {
            findings.extend(part.findings.iter().map(|finding| (finding, &*part.setup)));
        }
        findings.sort_by_key(|(finding, _)| std::cmp::Reverse(finding.severity()));
        findings
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.parts.iter().flat_map(|part| &part.findings).filter(|finding| finding.severity() == severity).count()
    }

    /// What was checked, such as "3 hooks, 12 permission rules, 1 plugin".
    pub fn scope(&self) -> String {
        let hooks: HashSet<_> = self
            .setups()
            .flat_map(Setup::hooks)
            .map(|hook| hook.location())
            .map(|at| (at.file(), at.pointer()))
            .collect();
        let rules = self.setups().map(|setup| permission::rules(setup).len()).sum();
        let items = self.setups().flat_map(|setup| setup.inventory().items());
        let items = items.filter(|(_, item)| item.scope() != Scope::Builtin);
        let items: HashSet<_> = items.map(|(kind, item)| (kind.name(), item.name(), item.path())).collect();
        let of_kind = |kind: ItemKind| (items.iter().filter(|item| item.0 == kind.name()).count(), kind.name());
        let kinds = [ItemKind::Plugin, ItemKind::Skill, ItemKind::Command, ItemKind::Agent, ItemKind::Server];
        let others = [(rules, "permission rule")].into_iter().chain(kinds.map(of_kind)).filter(|(count, _)| *count > 0);
        let counts = [(hooks.len(), "hook")].into_iter().chain(others).map(|(count, noun)| text::count(count, noun));
        Vec::from_iter(counts).join(", ")
    }

    /// Whether no configuration was found at all.
    pub fn is_empty(&self) -> bool {
        self.parts.iter().all(|Checked { setup, findings }| {
            let has_items = setup.inventory().items().any(|(_, item)| item.scope() != Scope::Builtin);
            findings.is_empty() && !has_items && setup.settings().layers.is_empty()
        })
    }

    fn setups(&self) -> impl Iterator<Item = &Setup> {
        self.parts.iter().map(|part| &*part.setup)
    }
}
