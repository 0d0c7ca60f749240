//! Attributes each recorded run to the configured hook that made it, and never to more than one.

use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use crate::Setup;
use crate::app::history::SessionHistory;
use crate::hook::HandlerType;
use crate::hook::matcher::Matcher;
use crate::settings::{Hook, Scope, Source};
use crate::system::time::Millis;
use crate::transcript::event::hook_run::HandlerKey;
use crate::transcript::{HookOutcome, HookRun, HookTally};

/// The runs of one hook that transcripts recorded. Silent successes are not recorded, so a hook with no runs here may
/// still have run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Runs {
    pub succeeded: u64,
    pub failed: u64,
    pub blocked: u64,
    pub timed_out: u64,
    #[serde(rename = "duration_ms")]
    pub total_duration: Millis,
    /// How many of the runs recorded a duration.
    #[serde(skip)]
    pub timed: u64,
    #[serde(skip)]
    pub last_failure: Option<HookRun>,
    /// The output of `last_failure`, if its transcript still exists.
    pub last_error: Option<String>,
    #[serde(skip)]
    pub tallies: Vec<HookTally>,
}

impl Runs {
    pub fn count(&self) -> u64 {
        self.succeeded + self.failed + self.blocked + self.timed_out
    }

    pub fn mean_duration(&self) -> Option<Millis> {
        self.total_duration.checked_div(self.timed as Millis)
    }

    fn add(&mut self, tally: &HookTally, hook: &Hook) {
        let mut tally = tally.clone();
        let run = &mut tally.latest;
        if run.outcome == HookOutcome::Cancelled {
            // Older releases of Claude Code do not say why they cancelled a hook.
            let ran_out = |timeout: f64| run.duration.is_some_and(|duration| f64::from(duration) >= timeout * 1000.0);
            if !hook.handler().timeout().is_some_and(ran_out) {
                return;
            }
            run.outcome = HookOutcome::TimedOut;
        }
        *match run.outcome {
            HookOutcome::Succeeded => &mut self.succeeded,
            HookOutcome::Failed | HookOutcome::Discarded => &mut self.failed,
            HookOutcome::Blocked => &mut self.blocked,
            HookOutcome::TimedOut | HookOutcome::Cancelled => &mut self.timed_out,
        } += tally.count;
        self.timed += tally.timed;
        self.total_duration += tally.total_duration;
        let is_later = |last: &HookRun| (last.time, last.key) < (run.time, run.key);
        if !run.outcome.is_answer() && self.last_failure.as_ref().is_none_or(is_later) {
            self.last_failure = Some(run.clone());
        }
        self.tallies.push(tally);
    }
}

/// Returns the recorded runs of each hook, in the order of the setup's hooks.
pub(super) fn credit<'a>(setup: &Setup, histories: impl Iterator<Item = &'a SessionHistory>) -> Vec<Runs> {
    let project = setup.places().project();
    let keys: Vec<Vec<HandlerKey>> = setup.hooks().iter().map(|hook| keys_of(hook, project)).collect();
    let mut owners = HashMap::default();
    let mut runs = vec![Runs::default(); keys.len()];
    for history in histories {
        let is_here = history.summary.cwd().is_some_and(|cwd| setup.places().is_project(cwd));
        for tally in &history.hook_tallies {
            let run = &tally.latest;
            let owner = owners
                .entry((is_here, &*run.name, run.handler))
                .or_insert_with(|| owner_of(run, is_here, setup.hooks(), &keys));
            if let Some(index) = *owner {
                runs[index].add(tally, &setup.hooks()[index]);
            }
        }
    }
    runs
}

fn owner_of(run: &HookRun, is_here: bool, hooks: &[Hook], keys: &[Vec<HandlerKey>]) -> Option<usize> {
    let (event, subject) =
        run.name.split_once(':').map_or((&*run.name, None), |(event, subject)| (event, Some(subject)));
    let is_on_event = |hook: &Hook| {
        hook.event() == event || (hook.source(), hook.event(), event) == (Source::Agent, "Stop", "SubagentStop")
    };
    let applies = |hook: &Hook| is_here || matches!(hook.scope(), Scope::User | Scope::Managed);
    let matches = |hook: &Hook| {
        let matcher = hook.known_event().map(|known| Matcher::new(known, hook.matcher.as_deref()));
        subject.zip(matcher).is_none_or(|(subject, matcher)| matcher.matches_tool(subject) != Some(false))
    };
    let candidates = hooks.iter().enumerate().filter(|(_, hook)| is_on_event(hook) && applies(hook));
    if ![HandlerKey::UNKNOWN, HandlerKey::ASYNC].contains(&run.handler) {
        // Among hooks with this handler, prefer one that matches, and then one that is active. A match is not required,
        // because the matcher may have been edited since the run.
        let named = candidates.filter(|(index, _)| keys[*index].contains(&run.handler));
        return named.rev().max_by_key(|(_, hook)| (matches(hook), hook.is_active())).map(|(index, _)| index);
    }
    // A record that names no handler is credited only if exactly one hook can have made it. That cannot be known for a
    // session of another project.
    let could = |hook: &Hook| {
        is_here && hook.is_active() && matches(hook) && hook.handler().is_async() == (run.handler == HandlerKey::ASYNC)
    };
    let mut possible = candidates.filter(|(_, hook)| could(hook)).map(|(index, _)| index);
    possible.next().filter(|_| possible.next().is_none())
}

/// Returns every key by which a transcript's record can refer to the hook.
pub(super) fn keys_of(hook: &Hook, project: &Path) -> Vec<HandlerKey> {
    let handler = hook.handler();
    let command_line = handler.command().map(|command| {
        [command].into_iter().chain(handler.arguments().unwrap_or_default()).collect::<Vec<_>>().join(" ")
    });
    let expanded = command_line.as_ref().map(|line| {
        let root = hook.plugin_root().map_or("${CLAUDE_PLUGIN_ROOT}".into(), Path::to_string_lossy);
        let with_root = line.replace("${CLAUDE_PLUGIN_ROOT}", &root);
        [with_root.replace("${CLAUDE_PROJECT_DIR}", &project.to_string_lossy()), with_root]
    });
    let tool = (handler.kind() == Some(HandlerType::McpTool))
        .then(|| ["server", "tool"].map(|key| handler.text(key).unwrap_or_default()).join("/"));
    let written =
        [handler.command(), handler.url(), handler.text("prompt"), handler.text("statusMessage")].into_iter().flatten();
    let made = command_line.iter().chain(expanded.iter().flatten()).chain(&tool).map(String::as_str);
    let address = handler.url().map(crate::text::url::host_of);
    written.chain(made).map(HandlerKey::named).chain(address.map(HandlerKey::unreachable)).collect()
}
