//! Chooses the fixes to apply. Each is tried in memory first, and one that would do harm is withheld.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::draft::{Draft, FindingId};
use super::harm::LintedDraft;
use super::write;
use crate::lint::fix::{Change, Safety};
use crate::lint::{Finding, Options};
use crate::system::real_path;
use crate::{Places, Setup};

/// Fixing takes several passes, since one fix can uncover the next. For example, a file may first have to parse.
const MAX_PASSES: usize = 10;
/// Each trial lints every hook again. This limit over all trials bounds the time that a huge file can take.
const MAX_HOOKS_LINTED: usize = 100_000;

pub(crate) struct Plan {
    pub draft: Draft,
    /// Files that have a fix and are not the user's to change, each with the reason.
    pub refused: BTreeMap<PathBuf, &'static str>,
    /// Files that have a fix and cannot be written, each with the reason.
    pub unwritable: BTreeMap<PathBuf, String>,
    pub withheld: Vec<Withheld>,
}

pub(crate) struct Withheld {
    /// The finding as it appears once the other fixes are applied.
    pub finding: Finding,
    pub reason: String,
}

impl Plan {
    pub fn new(places: &Places, options: &Options, max_risk: Safety) -> Self {
        let mut accepted = LintedDraft::of(Draft::default(), places, options);
        let mut planner = Planner {
            places,
            options,
            max_risk,
            may_change: BTreeMap::new(),
            refused: BTreeMap::new(),
            unwritable: BTreeMap::new(),
            reasons: BTreeMap::new(),
            hooks_linted: 0,
        };
        for _ in 0..MAX_PASSES {
            let ids: BTreeSet<_> = planner.fixable(&accepted).iter().map(|it| accepted.draft.id_of(it)).collect();
            if !planner.accept_harmless(&Vec::from_iter(ids), &mut accepted) {
                break;
            }
        }
        let mut withheld = Vec::new();
        for finding in planner.fixable(&accepted) {
            if let Some(reason) = planner.reasons.remove(&accepted.draft.id_of(finding)) {
                withheld.push(Withheld { finding: finding.clone(), reason });
            }
        }
        Self { draft: accepted.draft, refused: planner.refused, unwritable: planner.unwritable, withheld }
    }

    /// Whether the plan fixes `finding`, which must come from linting the files as they are on disk.
    pub fn fixes(&self, finding: &Finding) -> bool {
        self.draft.fixed.contains(&Draft::default().id_of(finding))
    }
}

struct Planner<'a> {
    places: &'a Places,
    options: &'a Options,
    max_risk: Safety,
    /// Cached results of `check_file`, by the file that a fix changes and the file that its finding is in.
    may_change: BTreeMap<(PathBuf, PathBuf), bool>,
    refused: BTreeMap<PathBuf, &'static str>,
    unwritable: BTreeMap<PathBuf, String>,
    /// Why each fix was withheld when it was last tried.
    reasons: BTreeMap<FindingId, String>,
    hooks_linted: usize,
}

impl Planner<'_> {
    /// Adds to `accepted` those of these fixes that do no harm, and says whether there were any.
    /// Most often all are harmless, so they are tried together first, and then in halves.
    fn accept_harmless(&mut self, ids: &[FindingId], accepted: &mut LintedDraft) -> bool {
        if self.hooks_linted > MAX_HOOKS_LINTED {
            for id in ids {
                let reason = "it was not tried, because finding the harmful fixes among so many takes too long";
                self.reasons.entry(id.clone()).or_insert_with(|| reason.to_owned());
            }
            return false;
        }
        let mut findings = self.fixable(accepted);
        findings.retain(|finding| ids.binary_search(&accepted.draft.id_of(finding)).is_ok());
        let Some(draft) = accepted.draft.with_fixes(findings) else { return false };
        match (self.try_out(draft, accepted), ids) {
            (Ok(linted), _) => {
                *accepted = linted;
                true
            }
            (Err(harm), [id]) => {
                self.reasons.insert(id.clone(), harm);
                false
            }
            (Err(_), _) => {
                let (first, second) = ids.split_at(ids.len() / 2);
                let took_some = self.accept_harmless(first, accepted);
                self.accept_harmless(second, accepted) || took_some
            }
        }
    }

    /// Lints `draft`, and fails with a description if it does harm. An error that the draft uncovers is not harm if
    /// that error can be fixed too.
    fn try_out(&mut self, draft: Draft, accepted: &LintedDraft) -> Result<LintedDraft, String> {
        let mut linted = self.lint(draft);
        for _ in 0..MAX_PASSES {
            let errors = linted.errors_since(accepted);
            let uncovered: BTreeSet<_> = errors.iter().map(|error| linted.draft.id_of(error)).collect();
            let mut findings = self.fixable(&linted);
            findings.retain(|finding| uncovered.contains(&linted.draft.id_of(finding)));
            let Some(draft) = linted.draft.with_fixes(findings) else { break };
            linted = self.lint(draft);
        }
        match linted.harm_since(accepted) {
            Some(harm) => Err(harm),
            None => Ok(linted),
        }
    }

    fn lint(&mut self, draft: Draft) -> LintedDraft {
        let linted = LintedDraft::of(draft, self.places, self.options);
        self.hooks_linted += linted.setup.hooks().len().max(linted.chosen_occurrences().count());
        linted
    }

    /// The findings that have a fix which the user asked for, and which can be written.
    fn fixable<'o>(&mut self, linted: &'o LintedDraft) -> Vec<&'o Finding> {
        let mut fixable = Vec::new();
        for finding in linted.chosen_occurrences() {
            let is_wanted = finding.fix.as_ref().is_some_and(|fix| fix.safety <= self.max_risk);
            let Some(file) = target_of(finding).filter(|_| is_wanted) else { continue };
            let key = (file.to_owned(), finding.location().file().to_owned());
            let may_change = self.may_change.get(&key).copied();
            let may_change = may_change.unwrap_or_else(|| self.check_file(file, finding, &linted.setup));
            self.may_change.insert(key, may_change);
            if may_change {
                fixable.push(finding);
            }
        }
        fixable
    }

    /// Whether the fix for `finding` may change `file`. If not, the reason is noted.
    fn check_file(&mut self, file: &Path, finding: &Finding, setup: &Setup) -> bool {
        if let Some(reason) = reason_not_to_change(file, finding.location().file(), setup) {
            self.refused.insert(file.to_owned(), reason);
            return false;
        }
        let is_edit = finding.fix.as_ref().is_some_and(|fix| matches!(fix.change, Change::Edits(_)));
        if is_edit && let Err(error) = write::read_editable(file) {
            self.unwritable.insert(file.to_owned(), error.to_string());
            return false;
        }
        true
    }
}

/// Returns the file that the finding's fix would change.
fn target_of(finding: &Finding) -> Option<&Path> {
    match &finding.fix.as_ref()?.change {
        Change::MakeExecutable(script) => Some(script),
        Change::Edits(_) => {
            Some(finding.location().file()).filter(|file| file.extension().is_some_and(|kind| kind == "json"))
        }
    }
}

/// Why `file` is not the user's to change for a finding in `configuration`.
fn reason_not_to_change(file: &Path, configuration: &Path, setup: &Setup) -> Option<&'static str> {
    let (places, Ok(real)) = (setup.places(), real_path(file)) else { return Some("it cannot be found") };
    let leads_into = |folder: &Path| real_path(folder).is_ok_and(|folder| real.starts_with(folder));
    let is_in = |other: &Path| file.starts_with(other) || leads_into(other);
    let mut plugins = setup.inventory().plugins().iter().filter_map(|plugin| plugin.path());

    // A project may come from a stranger, so its links and commands must not direct a fix to a file outside it.
    let holds_it = |folder: &&Path| places.subject().is_some() || configuration.starts_with(folder);
    let project = places.project().ancestors().find(holds_it).unwrap_or(places.project());
    let is_users_own = configuration.starts_with(places.config_dir()) && places.config_dir().starts_with(project);

    if is_in(places.managed_dir()) || file == places.config_dir().join("remote-settings.json") {
        Some("it is your organisation's")
    } else if places.state_files().iter().any(|state| is_in(state)) {
        Some("it is Claude Code's own")
    } else if is_in(&places.plugins_dir()) || places.subject().is_none() && plugins.any(is_in) {
        Some("it is a part of an installed plugin")
    } else {
        (!is_users_own && !leads_into(project)).then_some("it leads out of the project")
    }
}
