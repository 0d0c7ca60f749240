//! An item during the scan, and the ways in which it can turn out not to load.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::Item;
use crate::hook::shape::Defect;
use crate::settings::collector::HookCollector;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::Node;
use crate::settings::hook::Cause;
use crate::settings::problem::{LoadError, ProblemKind};
use crate::settings::{Hook, Location, Problem};
use crate::text;

/// An item, with the hooks that it declares and what is wrong with it.
pub(super) struct ScannedItem {
    pub item: Item,
    pub hooks: Vec<Hook>,
    pub problems: Vec<Problem>,
}

impl ScannedItem {
    pub fn new(item: Item) -> Self {
        Self { item, hooks: Vec::new(), problems: Vec::new() }
    }

    /// Marks an item that Claude Code does not try to load. Its problems are dropped, since they have no effect.
    pub fn skip(&mut self, reason: &str) {
        self.item.deactivate(reason);
        self.problems.clear();
        for hook in &mut self.hooks {
            hook.inactive = None;
            hook.deactivate(Cause::Unused, format!("`{}` is {reason}", text::excerpt(self.item.name(), 60)));
        }
    }

    /// Marks an item that Claude Code tries to load, but rejects.
    pub fn reject(&mut self, error: LoadError, consequence: &str) {
        let reason = format!("malformed: {}", error.message);
        self.report(error, consequence);
        self.deactivate_hooks(&Cause::Voided, consequence);
        self.item.deactivate(&reason);
    }

    pub fn deactivate_hooks(&mut self, cause: &Cause, reason: &str) {
        for hook in &mut self.hooks {
            hook.deactivate(cause.clone(), reason);
        }
    }

    pub fn report(&mut self, error: LoadError, consequence: &str) {
        let keeps_kind = matches!(error.kind, ProblemKind::IncompleteItem | ProblemKind::Unchecked);
        let kind = if keeps_kind { error.kind.clone() } else { ProblemKind::MalformedItem };
        self.problems.push(LoadError { kind, ..error }.with_consequence(consequence));
    }

    pub fn add_hooks(&mut self, collector: HookCollector, loss: &str) {
        let (hooks, problems) = collector.finish(loss);
        self.hooks.extend(hooks);
        self.problems.extend(problems);
    }
}

pub(super) fn malformed(location: Location, message: impl Into<String>) -> LoadError {
    LoadError::new(ProblemKind::MalformedItem, location, message)
}

/// The error for a `value` that does not have the expected shape. `subject` is what the message calls the value.
pub(super) fn wrong_shape(value: &Node<'_>, defect: &Defect, subject: &str) -> LoadError {
    let detail = if defect.is_missing_field { ProblemDetail::MissingField } else { ProblemDetail::Other };
    malformed(value.nearest(&defect.path).location(), defect.describe(subject)).with_detail(detail)
}

pub(super) fn incomplete(location: Location, message: impl Into<String>) -> LoadError {
    LoadError::new(ProblemKind::IncompleteItem, location, message)
}

/// Keeps the first active item of each name, and skips the others as shadowed.
pub(super) fn shadow<'a>(items: impl IntoIterator<Item = &'a mut ScannedItem>) {
    let mut winners = HashMap::new();
    for scanned in items.into_iter().filter(|scanned| scanned.item.is_active()) {
        match winners.entry(scanned.item.name().to_owned()) {
            Entry::Occupied(winner) => scanned.skip(&format!("shadowed by {}", winner.get())),
            Entry::Vacant(slot) => {
                slot.insert(scope_and_path(&scanned.item));
            }
        }
    }
}

/// Names an item by its scope and path, for the message of an item that it shadows.
pub(super) fn scope_and_path(item: &Item) -> String {
    let path = item.path().map(|path| text::one_line(&path.to_string_lossy())).unwrap_or_default();
    format!("the {} one in {path}", item.scope().as_str())
}
