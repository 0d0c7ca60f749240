//! Fixes applied in memory, with a mapping from each offset in the new text back to the file on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::lint::Finding;
use crate::lint::fix::Change;
use crate::settings::Location;
use crate::settings::document::{Edit, apply_edits};

#[derive(Clone, Default)]
pub(crate) struct Draft {
    pub rewrites: BTreeMap<PathBuf, Rewrite>,
    pub executables: BTreeSet<PathBuf>,
    /// The findings whose fixes this draft contains.
    pub fixed: BTreeSet<FindingId>,
    /// For each file, the rounds of edits that it went through, each in order of position.
    rounds: BTreeMap<PathBuf, Vec<Vec<OffsetShift>>>,
}

#[derive(Clone)]
pub(crate) struct Rewrite {
    pub before: String,
    pub after: String,
}

/// A place in a file as it is on disk. Unlike a line or a JSON Pointer, it stays the same while fixes are applied.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DiskPosition {
    file: PathBuf,
    offset: usize,
}

/// Identifies a finding from one draft to the next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FindingId {
    disk_position: DiskPosition,
    code: &'static str,
}

/// The bytes that an edit replaced, and those that it put in their place.
#[derive(Clone)]
struct OffsetShift {
    old: Range<usize>,
    new: Range<usize>,
}

impl Draft {
    /// Returns this draft with the fixes of `findings` applied. The findings must come from linting this draft. A fix
    /// that touches an earlier one is left for a later round. Returns `None` if nothing would change.
    pub fn with_fixes<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Option<Self> {
        let mut next = self.clone();
        let mut rounds: BTreeMap<&Path, EditRound<'_>> = BTreeMap::new();
        for finding in findings {
            let Some(fix) = &finding.fix else { continue };
            let is_taken = match &fix.change {
                Change::MakeExecutable(script) => {
                    next.executables.insert(script.clone());
                    true
                }
                Change::Edits(edits) => {
                    let location = finding.location();
                    rounds.entry(location.file()).or_insert_with(|| EditRound::new(location.source())).take(edits)
                }
            };
            if is_taken {
                next.fixed.insert(self.id_of(finding));
            }
        }
        rounds.retain(|_, round| !round.edits.is_empty());
        if rounds.is_empty() && next.executables == self.executables {
            return None;
        }
        for (file, round) in rounds {
            let edits = Vec::from_iter(round.edits.into_values());
            let before = self.rewrites.get(file).map_or(round.source, |rewrite| &rewrite.before).to_owned();
            next.rewrites.insert(file.to_owned(), Rewrite { before, after: apply_edits(round.source, &edits) });
            next.rounds.entry(file.to_owned()).or_default().push(shifts(&edits));
        }
        Some(next)
    }

    pub fn id_of(&self, finding: &Finding) -> FindingId {
        FindingId { disk_position: self.disk_position_of(finding.location()), code: finding.code() }
    }

    pub fn disk_position_of(&self, location: &Location) -> DiskPosition {
        self.disk_position(location.file(), location.span().start)
    }

    /// Maps an offset back to the file on disk. Text that a fix wrote maps to the start of what it replaced.
    pub fn disk_position(&self, file: &Path, mut offset: usize) -> DiskPosition {
        for round in self.rounds.get(file).into_iter().flatten().rev() {
            let begun = &round[..round.partition_point(|shift| shift.new.start <= offset)];
            offset = match begun.last() {
                Some(shift) if offset < shift.new.end => shift.old.start,
                Some(shift) => shift.old.end + (offset - shift.new.end),
                None => offset,
            };
        }
        DiskPosition { file: file.to_owned(), offset }
    }
}

/// Edits to one text that can be applied together.
struct EditRound<'a> {
    source: &'a str,
    /// The keys are each edit's start and end.
    edits: BTreeMap<(usize, usize), Edit>,
}

impl<'a> EditRound<'a> {
    fn new(source: &'a str) -> Self {
        Self { source, edits: BTreeMap::new() }
    }

    /// Takes all the edits of one fix, or none.
    fn take(&mut self, edits: &[Edit]) -> bool {
        let touches_another = |edit: &Edit| {
            let previous = self.edits.range(..=(edit.span.end, usize::MAX)).next_back();
            previous.is_some_and(|(_, taken)| taken.span.end >= edit.span.start)
        };
        let changes_nothing = |edit: &Edit| self.source.get(edit.span.clone()) == Some(&edit.text);
        if edits.iter().any(touches_another) || edits.iter().all(changes_nothing) {
            return false;
        }
        self.edits.extend(edits.iter().map(|edit| ((edit.span.start, edit.span.end), edit.clone())));
        true
    }
}

/// `edits` must be in order of position.
fn shifts(edits: &[Edit]) -> Vec<OffsetShift> {
    let mut shifts = Vec::new();
    let (mut old_end, mut new_end) = (0, 0);
    for edit in edits {
        let new_start = new_end + edit.span.start.saturating_sub(old_end);
        old_end = edit.span.end.max(old_end);
        new_end = new_start + edit.text.len();
        shifts.push(OffsetShift { old: edit.span.start..old_end, new: new_start..new_end });
    }
    shifts
}
