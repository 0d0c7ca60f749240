//! Folds the events of consecutive lines into what history keeps: requests, summaries and hook runs.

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
    Attribution, HookRun, HookTally, LineOrigin, ReadError, Reader, TranscriptEvent, TranscriptFile,
};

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
    /// Lines up to this time may have been stored by earlier counting rules.
    pub recount_until: Option<Millis>,
}

/// How much information is extracted from each line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Only requests, the plan limits that tell when five-hour blocks end, and where each session's files and folder are.
    /// Most lines without a reply are passed over.
    Spend,
    /// The same, for a file whose replies cannot be placed without its other lines.
    SpendFromAllLines,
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
        // The current session's summary is kept outside the map. A lookup for each line is measurably slow, and nearly
        // every file has just one session.
        let mut current: Option<(String, SessionSummary)> = None;
        // Consecutive hook runs mostly have the same name, so they share one masked copy of it.
        let mut hook_name: Arc<str> = "".into();
        let mut lacks_time = false;
        if options.depth == Depth::Spend && file.kind != FileKind::ModelCalls {
            reader.want_replies_only();
        }
        let skipped_lines = reader.for_each_line(|line| {
            let origin = line.origin(&mut attribution);
            let session = &origin.thread.session;
            if options.depth != Depth::Everything || file.kind == FileKind::ModelCalls {
                return line.for_each_billing_event(&origin, |event| {
                    if let Some(request) = finder.find(&event, &origin) {
                        // A line without a time takes that of the line before, which may have been passed over.
                        lacks_time |= options.depth == Depth::Spend && origin.stated_time.is_none();
                        batch.add_request(request, &event, &origin, options);
                        if file.kind != FileKind::ModelCalls && current.as_ref().is_none_or(|(id, _)| id != session) {
                            let mut summary = SessionSummary::in_file(file, session);
                            summary.note_line(line, &origin);
                            batch.add_summaries(current.replace((session.clone(), summary)));
                        }
                    }
                    if matches!(event, TranscriptEvent::PlanLimit(_)) {
                        batch.summaries.entry(session.clone()).or_default().note_event(&event, line, &origin);
                    }
                });
            }
            batch.add_summaries(current.take_if(|(current, _)| current != session));
            let (_, summary) = current.get_or_insert_with(|| (session.clone(), SessionSummary::in_file(file, session)));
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
        batch.add_summaries(current);
        Ok(Reading {
            batch,
            skipped_lines,
            lacks_earlier_lines: attribution.lacks_earlier_lines || finder.lacks_earlier_lines || lacks_time,
        })
    }

    fn add_request(&mut self, request: Request, event: &TranscriptEvent, origin: &LineOrigin, options: ScanOptions) {
        if options.recount_until.is_some_and(|until| request.time <= until || origin.stated_time.is_none()) {
            let line = RecountedLine::new(&request, event, origin);
            let line = line.filter(|line| self.recounted_lines.last().is_none_or(|last| !line.repeats(last)));
            self.recounted_lines.extend(line);
        }
        self.ledger.extend([request]);
    }

    /// How many requests and hook runs it holds.
    pub fn records(&self) -> usize {
        self.ledger.requests.len() + self.hook_runs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.summaries.is_empty() && self.ledger.requests.is_empty()
    }

    /// Merges in a batch of lines that were read later.
    pub fn merge(&mut self, later: Self) {
        self.ledger.extend(later.ledger.requests);
        self.recounted_lines.extend(later.recounted_lines);
        self.add_summaries(later.summaries);
        for run in later.hook_runs {
            self.add_hook_run(run);
        }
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

    pub fn histories(&self, unusual_tiers: &[u64]) -> SessionHistories {
        let mut tallies = HookTallies::default();
        for run in &self.hook_runs {
            tallies.add(run);
        }
        gather_histories(
            self.summaries.iter().map(|(id, summary)| (id.clone(), summary.clone())),
            self.ledger.sums(unusual_tiers),
            tallies,
        )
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
