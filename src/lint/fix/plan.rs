//! Works out in memory what the files would hold once every fix is applied.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Change, Safety};
use crate::lint::{self, Finding, Options};
use crate::settings::document::{Document, Edit, edited};
use crate::{Places, Setup};

/// One fix can uncover the next, as when a file first has to parse.
const MOST_PASSES: usize = 10;

#[derive(Default)]
pub(crate) struct Plan {
    pub rewrites: BTreeMap<PathBuf, Rewrite>,
    pub executables: BTreeSet<PathBuf>,
    pub fixes: usize,
    /// Files that have a fix and may not be changed, each with the reason.
    pub refused: BTreeMap<PathBuf, &'static str>,
}

pub(crate) struct Rewrite {
    pub before: String,
    pub after: String,
}

impl Plan {
    pub fn new(places: &Places, options: &Options, boldest: Safety) -> Self {
        let mut plan = Self::default();
        for _ in 0..MOST_PASSES {
            let drafts = plan.rewrites.iter().map(|(path, rewrite)| (path.clone(), rewrite.after.clone()));
            let (setup, known) = (Setup::load_with(places, drafts.collect()), plan.fixes);
            let findings = lint::check(&setup, options);
            let all = findings.iter().flat_map(Finding::occurrences);
            plan.refused.extend(all.clone().filter_map(|finding| {
                let file = target_of(finding)?;
                Some((file.to_owned(), refusal(file, finding.location().file(), &setup)?))
            }));
            plan.add(all.filter(|finding| safety_of(finding, &setup).is_some_and(|safety| safety <= boldest)));
            if plan.fixes == known {
                break;
            }
        }
        plan
    }

    fn add<'a>(&mut self, findings: impl Iterator<Item = &'a Finding>) {
        let mut taken: BTreeMap<&Path, Vec<Edit>> = BTreeMap::new();
        for finding in findings {
            let (file, source) = (finding.location().file(), finding.location().source());
            match finding.fix.as_ref().map(|fix| &fix.change) {
                Some(Change::MakeExecutable(script)) => {
                    self.fixes += usize::from(self.executables.insert(script.clone()))
                }
                Some(Change::Edits(edits)) => {
                    let taken = taken.entry(file).or_default();
                    let touches = |edit: &Edit| {
                        taken.iter().any(|own| own.span.start <= edit.span.end && edit.span.start <= own.span.end)
                    };
                    if edits.iter().any(touches) {
                        continue;
                    }
                    let after = edited(source, &[&taken[..], edits].concat());
                    if after != source && (is_json(&after) || !is_json(source)) {
                        taken.extend_from_slice(edits);
                        let untouched = || Rewrite { before: source.to_owned(), after: String::new() };
                        self.rewrites.entry(file.to_owned()).or_insert_with(untouched).after = after;
                        self.fixes += 1;
                    }
                }
                None => {}
            }
        }
    }
}

fn is_json(text: &str) -> bool {
    Document::json(Path::new(""), text.to_owned()).1.is_none()
}

/// `None` if it has no fix, or one that may not be written.
pub(crate) fn safety_of(finding: &Finding, setup: &Setup) -> Option<Safety> {
    let file = target_of(finding)?;
    finding.fix.as_ref().filter(|_| refusal(file, finding.location().file(), setup).is_none()).map(|fix| fix.safety)
}

/// The file that its fix would change.
fn target_of(finding: &Finding) -> Option<&Path> {
    match &finding.fix.as_ref()?.change {
        Change::MakeExecutable(script) => Some(script),
        Change::Edits(_) => {
            Some(finding.location().file()).filter(|file| file.extension().is_some_and(|kind| kind == "json"))
        }
    }
}

/// Why `file` is not the user's to change for a finding in `configuration`.
fn refusal(file: &Path, configuration: &Path, setup: &Setup) -> Option<&'static str> {
    let (places, Ok(real)) = (setup.places(), file.canonicalize()) else { return Some("it cannot be found") };
    let leads_into = |folder: &Path| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    let is_in = |other: &Path| file.starts_with(other) || leads_into(other);
    let mut plugins = setup.inventory().plugins().iter().filter_map(|plugin| plugin.path());

    // A project may be a stranger's, so neither its links nor its commands lead a fix out of it.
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
