//! All that history keeps of a run of lines.

use std::sync::Arc;

use foldhash::HashMap;
use hashbrown::hash_table::{Entry as Slot, HashTable};

use crate::app::history::hook_run::HookRun;
use crate::app::history::hook_tally::{HookTally, KeptRun, Tallier};
use crate::app::history::summary::Outline;
use crate::cost::{Ledger, RequestFinder, Sum};
use crate::transcript::{Attribution, FileKind, ReadError, Reader, TranscriptFile};

#[derive(Default)]
pub(crate) struct Digest {
    pub ledger: Ledger,
    /// By session id.
    pub outlines: HashMap<String, Outline>,
    pub hook_runs: HashTable<KeptRun>,
}

/// How much of each line is taken in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Requests, and the plan limits that place five-hour blocks.
    Spend,
    Everything,
}

/// What one reader gave.
#[derive(Default)]
pub(crate) struct Reading {
    pub digest: Digest,
    pub skipped_lines: u64,
    /// Some lines made sense only after ones that came before the reader's start.
    pub lacks_earlier_lines: bool,
}

/// The whole history of one session.
#[derive(Clone, Debug, Default)]
pub(crate) struct Past {
    pub outline: Outline,
    pub sums: Vec<Sum>,
    pub hook_tallies: Vec<HookTally>,
}

/// By session id.
pub(crate) type Pasts = HashMap<String, Past>;

impl Digest {
    pub fn read(file: &TranscriptFile, reader: &mut Reader, depth: Depth) -> Result<Reading, ReadError> {
        let (mut attribution, mut finder) = (Attribution::new(file), RequestFinder::new(file));
        let mut digest = Self::default();
        // Looking the session up for each line would show in the profile, and nearly every file has just one.
        let mut current: Option<(String, Outline)> = None;
        let mut hook_name: Arc<str> = "".into();
        let skipped_lines = reader.for_each_line(|line| {
            let thread = attribution.thread_of(&line.record);
            digest.ledger.extend(finder.find(line, &thread, &mut attribution));
            if file.kind == FileKind::ModelCalls || depth == Depth::Spend && !line.record.is_synthetic() {
                return;
            }
            digest.add_outlines(current.take_if(|(session, _)| *session != thread.session));
            let (_, outline) =
                current.get_or_insert_with(|| (thread.session.clone(), Outline::in_file(file, &thread.session)));
            outline.note(line, thread.agent.as_deref());
            for run in HookRun::all_in(&line.record) {
                if *hook_name != *run.name {
                    hook_name = crate::text::excerpt(&run.name, 200).into();
                }
                let time = line.record.time.unwrap_or(file.modified);
                digest.add_hook_run(KeptRun::new(&run, hook_name.clone(), &thread, time, line.start));
            }
        })?;
        digest.add_outlines(current);
        Ok(Reading {
            digest,
            skipped_lines,
            lacks_earlier_lines: attribution.lacks_earlier_lines || finder.lacks_earlier_lines,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.outlines.is_empty() && self.ledger.requests().is_empty()
    }

    /// Takes in the digest of lines that were read later.
    pub fn merge(&mut self, later: Self) {
        self.ledger.extend(later.ledger.into_requests());
        self.add_outlines(later.outlines);
        later.hook_runs.into_iter().for_each(|run| self.add_hook_run(run));
    }

    pub fn add_outlines(&mut self, outlines: impl IntoIterator<Item = (String, Outline)>) {
        for (session, outline) in outlines {
            self.outlines.entry(session).or_default().merge(outline);
        }
    }

    pub fn add_hook_run(&mut self, run: KeptRun) {
        match self.hook_runs.entry(run.key, |known| known.key == run.key, |known| known.key) {
            Slot::Occupied(slot) => slot.into_mut().absorb(run),
            Slot::Vacant(slot) => drop(slot.insert(run)),
        }
    }

    pub fn pasts(&self) -> Pasts {
        let mut tallier = Tallier::default();
        self.hook_runs.iter().for_each(|run| tallier.add(run));
        gather_pasts(
            self.outlines.iter().map(|(id, outline)| (id.clone(), outline.clone())),
            self.ledger.sums(),
            tallier,
        )
    }
}

pub(crate) fn gather_pasts(
    outlines: impl IntoIterator<Item = (String, Outline)>,
    sums: Vec<Sum>,
    tallier: Tallier,
) -> Pasts {
    let mut pasts = Pasts::default();
    for (session, outline) in outlines {
        pasts.entry(session).or_default().outline.merge(outline);
    }
    for sum in sums {
        pasts.entry(sum.key.thread.session.clone()).or_default().sums.push(sum);
    }
    for tally in tallier.finish() {
        pasts.entry(tally.latest.thread.session.clone()).or_default().hook_tallies.push(tally);
    }
    pasts
}
