//! Folds the events of consecutive lines into what history keeps: requests, summaries and hook runs.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use hashbrown::hash_table::{Entry as Slot, HashTable};

use super::hook_tally::HookTallies;
use super::recount::RecountedLine;
use super::summary::SessionSummary;
use crate::cost::Ledger;
use crate::cost::finder::RequestFinder;
use crate::cost::request::Request;
use crate::cost::sums::UsageBucket;
use crate::system::time::Millis;
use crate::transcript::files::FileKind;
use crate::transcript::{
    Attribution, HookRun, HookTally, LineOrigin, ReadError, Reader, Thread, TranscriptEvent, TranscriptFile,
};

const USUAL_BYTES_PER_REQUEST: u64 = 10_000;
const MOST_EXPECTED_REQUESTS: u64 = 20_000;

#[derive(Default)]
pub(crate) struct ScanBatch {
    pub ledger: Ledger,
    /// By session id.
    pub summaries: HashMap<String, SessionSummary>,
    pub hook_runs: HashTable<HookRun>,
    pub recounted_lines: Vec<RecountedLine>,
}

#[derive(Clone, Copy)]
pub(crate) struct ScanOptions {
    pub depth: Depth,
    /// Whether to pass over most lines that hold no reply. A file whose replies cannot be placed without them is then
    /// read again.
    pub may_skip_lines: bool,
    /// Lines up to this time may have been stored by earlier counting rules.
    pub recount_until: Option<Millis>,
}

/// How much information is extracted from each line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Only requests, and the plan limits that tell when five-hour blocks end.
    Spend,
    /// The same, with each session's files, folder and subagents.
    SpendAndAgents,
    Everything,
}

/// The result of reading one range of a file.
#[derive(Default)]
pub(crate) struct Reading {
    pub batch: ScanBatch,
    pub skipped_lines: u64,
    /// Whether some lines could not be fully interpreted without lines from before the range.
    pub lacks_earlier_lines: bool,
}

/// The whole history of one session.
#[derive(Clone, Debug, Default)]
pub(crate) struct SessionHistory {
    pub summary: SessionSummary,
    pub sums: Vec<UsageBucket>,
    pub hook_tallies: Vec<HookTally>,
}

/// By session id.
pub(crate) type SessionHistories = HashMap<String, SessionHistory>;

impl ScanBatch {
    pub fn read(file: &TranscriptFile, reader: &mut Reader, options: ScanOptions) -> Result<Reading, ReadError> {
        let (mut attribution, mut finder) = (Attribution::new(file), RequestFinder::new(file));
        let mut batch = Self::default();
        batch.expect_bytes(reader.remaining().end - reader.remaining().start);
        // The current session's summary is kept outside the map. A lookup for each line is measurably slow, and nearly
        // every file has just one session.
        let mut current: Option<(Arc<Thread>, SessionSummary)> = None;
        // Consecutive hook runs mostly have the same name, so they share one masked copy of it.
        let mut hook_name: Arc<str> = "".into();
        let mut lacks_time = false;
        if options.may_skip_lines && file.kind != FileKind::ModelCalls {
            reader.want_replies_only();
        }
        let wants_summary = options.depth != Depth::Spend && file.kind != FileKind::ModelCalls;
        let skipped_lines = reader.for_each_line(|line| {
            let origin = line.origin(&mut attribution);
            let session = &origin.thread.session;
            let is_of_other_session =
                |(thread, _): &(Arc<Thread>, _)| !Arc::ptr_eq(thread, &origin.thread) && thread.session != *session;
            if options.depth != Depth::Everything || file.kind == FileKind::ModelCalls {
                return line.for_each_billing_event(&origin, |event| {
                    if let Some(request) = finder.find(&event, &origin) {
                        // A line without a time takes that of the line before, which may have been passed over.
                        lacks_time |= options.may_skip_lines && origin.stated_time.is_none();
                        batch.add_request(request, &event, &origin, options);
                        if wants_summary && current.as_ref().is_none_or(is_of_other_session) {
                            let mut summary = SessionSummary::in_file(file, session);
                            summary.note_line(line, &origin);
                            batch.add_summary_of(current.replace((origin.thread.clone(), summary)));
                        }
                    }
                    if matches!(event, TranscriptEvent::PlanLimit(_)) {
                        batch.summaries.entry(session.clone()).or_default().note_event(&event, line, &origin);
                    }
                });
            }
            if current.as_ref().is_some_and(is_of_other_session) {
                batch.add_summary_of(current.take());
            }
            let (_, summary) =
                current.get_or_insert_with(|| (origin.thread.clone(), SessionSummary::in_file(file, session)));
            summary.note_line(line, &origin);
            line.for_each_event(&origin, |event| {
                if let Some(request) = finder.find(&event, &origin) {
                    batch.add_request(request, &event, &origin, options);
                }
                summary.note_event(&event, line, &origin);
                if let TranscriptEvent::HookRun(mut run, _) = event {
                    if hook_name != run.name {
                        hook_name = crate::text::excerpt(&run.name, 200).into();
                    }
                    run.name = hook_name.clone();
                    batch.add_hook_run(run);
                }
            });
        })?;
        batch.add_summary_of(current);
        Ok(Reading {
            batch,
            skipped_lines,
            lacks_earlier_lines: attribution.lacks_earlier_lines || finder.lacks_earlier_lines || lacks_time,
        })
    }

    #[inline(always)]
    fn add_request(&mut self, request: Request, event: &TranscriptEvent, origin: &LineOrigin, options: ScanOptions) {
        if options.recount_until.is_some_and(|until| request.time <= until || origin.stated_time.is_none()) {
            let line = RecountedLine::new(&request, event, origin);
            let line = line.filter(|line| self.recounted_lines.last().is_none_or(|last| !line.repeats(last)));
            self.recounted_lines.extend(line);
        }
        self.ledger.add(request);
    }

    /// Makes room for what this many bytes usually hold, since growing step by step moves every record several times.
    pub fn expect_bytes(&mut self, bytes: u64) {
        self.ledger.reserve((bytes / USUAL_BYTES_PER_REQUEST).min(MOST_EXPECTED_REQUESTS) as usize);
    }

    /// A measure of its size in memory, and of the work of saving it.
    pub fn records(&self) -> usize {
        self.ledger.requests.len() + self.hook_runs.len() + self.recounted_lines.len() + self.summaries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.summaries.is_empty() && self.ledger.requests.is_empty()
    }

    /// Merges in a batch of lines that were read later.
    pub fn merge(&mut self, later: Self) {
        self.ledger.extend(later.ledger.requests);
        self.recounted_lines.extend(later.recounted_lines);
        for (session, summary) in later.summaries {
            match self.summaries.entry(session) {
                Entry::Occupied(known) => known.into_mut().merge(summary),
                Entry::Vacant(place) => drop(place.insert(summary)),
            }
        }
        for run in later.hook_runs {
            self.add_hook_run(run);
        }
    }

    fn add_summary_of(&mut self, finished: Option<(Arc<Thread>, SessionSummary)>) {
        self.add_summaries(finished.map(|(thread, summary)| (thread.session.clone(), summary)));
    }

    pub fn add_summaries(&mut self, summaries: impl IntoIterator<Item = (String, SessionSummary)>) {
        for (session, summary) in summaries {
            self.summaries.entry(session).or_default().merge(summary);
        }
    }

    pub fn add_hook_run(&mut self, run: HookRun) {
        match self.hook_runs.entry(run.key, |known| known.key == run.key, |known| known.key) {
            Slot::Occupied(slot) => slot.into_mut().absorb(run),
            Slot::Vacant(slot) => {
                slot.insert(run);
            }
        }
    }
}

pub(crate) fn gather_histories(
    summaries: impl IntoIterator<Item = (String, SessionSummary)>,
    sums: Vec<UsageBucket>,
    tallies: HookTallies,
) -> SessionHistories {
    let mut histories = SessionHistories::default();
    for (session, summary) in summaries {
        histories.entry(session).or_default().summary.merge(summary);
    }
    for sum in sums {
        histories.entry(sum.key.thread.session.clone()).or_default().sums.push(sum);
    }
    for tally in tallies.finish() {
        histories.entry(tally.latest.thread.session.clone()).or_default().hook_tallies.push(tally);
    }
    histories
}
