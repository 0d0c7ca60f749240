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

/// `None` if it has no fix, or the file is not the user's to edit: the organisation's, the client's or a plugin's.
pub(crate) fn safety_of(finding: &Finding, setup: &Setup) -> Option<Safety> {
    let (fix, places) = (finding.fix.as_ref()?, setup.places());
    let file = match &fix.change {
        Change::MakeExecutable(script) => script,
        Change::Edits(_) => {
            Some(finding.location().file()).filter(|file| file.extension().is_some_and(|kind| kind == "json"))?
        }
    };
    let plugins =
        setup.inventory().plugins().iter().filter(|_| places.subject().is_none()).filter_map(|plugin| plugin.path());
    let (plugins_dir, real) = (places.plugins_dir(), file.canonicalize().ok()?);
    let mut others = [places.managed_dir(), &plugins_dir]
        .into_iter()
        .chain(places.state_files().iter().map(PathBuf::as_path))
        .chain(plugins);
    let is_others =
        others.any(|other| file.starts_with(other) || other.canonicalize().is_ok_and(|other| real.starts_with(other)));
    let is_cached_policy = file == places.config_dir().join("remote-settings.json");
    (!is_others && !is_cached_policy).then_some(fix.safety)
}
