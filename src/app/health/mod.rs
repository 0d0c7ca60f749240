//! One project's configuration, together with what lint and the transcripts say of it.

mod delays;
mod recovery;
mod runs;

use std::path::Path;
use std::sync::Arc;

use delays::CallGaps;
use foldhash::HashSet;
use recovery::{FailedHook, Recoveries};
pub(crate) use runs::Runs;

use crate::Setup;
use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::history::{FileIndex, SessionHistory};
use crate::app::insight::sections::output_of;
use crate::inventory::{Health, Inventory};
use crate::lint::evidence::{Evidence, HookDelay, RECENT, RecordedRuns};
use crate::lint::{self, Finding, Severity};
use crate::system::time::Millis;
use crate::transcript::{HookRun, ServerState};

pub(crate) struct ProjectHealth {
    pub setup: Arc<Setup>,
    /// The setup's inventory, with the health of its MCP servers added.
    pub inventory: Inventory,
    pub findings: Vec<Finding>,
    /// The recorded runs of each hook, in the order of the setup's hooks.
    pub runs: Vec<Runs>,
    pub delays: Vec<HookDelay>,
    /// Whether the project's folder is on this machine. If not, its own settings could not be checked.
    pub is_checked: bool,
}

/// What has been read from transcripts for one project, so that the next check reads only new lines.
#[derive(Default)]
pub(crate) struct HealthCache {
    gaps: CallGaps,
    recoveries: Recoveries,
}

/// The number of lint errors, and of hooks that are failing without being named in one.
pub(crate) fn hook_errors<'a>(
    setup: &Setup,
    findings: &[Finding],
    failing: impl IntoIterator<Item = &'a HookRun>,
) -> usize {
    let errors = findings.iter().filter(|finding| finding.severity() == Severity::Error);
    let mut failing: HashSet<_> = failing.into_iter().map(|run| (run.event(), run.handler)).collect();
    for hook in errors.clone().filter_map(Finding::hook).map(|index| &setup.hooks()[index]) {
        if !failing.is_empty() {
            let keys = runs::keys_of(hook, setup.places().project());
            failing.retain(|(event, handler)| *event != hook.event() || !keys.contains(handler));
        }
    }
    errors.count() + failing.len()
}

impl ProjectHealth {
    pub fn new<'a>(
        setup: Arc<Setup>,
        options: &lint::Options,
        histories: impl Iterator<Item = &'a SessionHistory> + Clone,
        files: &FileIndex,
        secrets: &SecretWatcher,
        cache: &mut HealthCache,
        now: Millis,
    ) -> Self {
        let mut inventory = setup.inventory().clone();
        let is_here =
            |history: &&SessionHistory| history.summary.cwd().is_some_and(|cwd| setup.places().is_project(cwd));
        let latest = histories
            .clone()
            .filter(is_here)
            .filter(|history| !history.summary.mcp_servers.is_empty())
            .max_by_key(|history| history.summary.last_at());
        for (server, state) in latest.iter().flat_map(|history| &history.summary.mcp_servers) {
            inventory.set_health(
                server,
                match state {
                    ServerState::Connected => Health::Connected,
                    ServerState::Failed => Health::Failed,
                    ServerState::NeedsAuth => Health::NeedsAuth,
                },
            );
        }
        let secrets = secrets.including(histories.clone().filter_map(|history| history.summary.cwd()));
        let delays = cache.gaps.delays(&setup, histories.clone(), files, now);
        let mut runs = runs::credit(&setup, histories.clone());
        for runs in &mut runs {
            runs.last_error = runs.last_failure.as_ref().and_then(|run| output_of(run, files, &secrets));
        }
        cache.recoveries.keep_only(&Vec::from_iter(runs.iter().filter_map(|it| Some(it.last_failure.as_ref()?.key))));
        let mut records = Vec::new();
        for (runs, hook) in runs.iter().zip(setup.hooks()) {
            let failure = runs.last_failure.as_ref().filter(|run| run.time > now - RECENT);
            let failed = failure.map(|failure| FailedHook { setup: &setup, hook, failure });
            let has_run_quietly = failed.is_some_and(|it| cache.recoveries.has_recovered(it, histories.clone(), files));
            records.push(RecordedRuns {
                tallies: &runs.tallies,
                last_error: runs.last_error.as_deref(),
                has_run_quietly,
            });
        }
        let findings = lint::check_with(&setup, options, Evidence { delays: &delays, runs: &records, now });
        Self { runs, delays, is_checked: setup.places().project().is_dir(), findings, inventory, setup }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity() == severity).count()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let server_states =
            |health: &Self| health.inventory.mcp_servers().iter().map(|server| server.health()).collect::<Vec<_>>();
        Arc::ptr_eq(&self.setup, &other.setup)
            && self.runs == other.runs
            && self.findings == other.findings
            && server_states(self) == server_states(other)
    }

    /// Whether a change at `path` may affect the setup. This filters out unrelated files in a watched folder.
    pub fn may_depend_on(&self, path: &Path) -> bool {
        let is_affected = |watched: &std::path::PathBuf| {
            watched.starts_with(path) || path.parent() == Some(watched) || watched.file_name() == path.file_name()
        };
        self.setup.watched_paths().iter().any(is_affected)
    }
}
