//! Counts each request once, however many lines and files repeat it.

use std::path::Path;

use hashbrown::hash_table::{Entry as Slot, HashTable};

use super::finder::RequestFinder;
use super::prices::Prices;
use super::request::Request;
use super::sums::{UsageAggregator, UsageBucket};
use super::total::{Pricer, Total};
use crate::transcript::{Attribution, Cursor, ReadError, Reader, TranscriptFile};

/// The requests in the transcripts that were read. Reading a file twice, or a copy of it, changes nothing.
///
/// ```no_run
/// use cch_top::cost::{Ledger, Prices};
///
/// let mut ledger = Ledger::default();
/// for file in cch_top::transcript::find("/home/dev/.claude").files {
///     ledger.read(file.path())?;
/// }
/// println!("{}", ledger.total(&Prices::builtin()).cost);
/// # Ok::<(), cch_top::transcript::ReadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub(crate) requests: Vec<Request>,
    /// Positions in `requests`, found by key, which is a hash already.
    index: HashTable<u32>,
}

impl Ledger {
    /// Adds the requests of one transcript, and returns the number of lines that were damaged or oversize.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<u64, ReadError> {
        let file = TranscriptFile::at(path.as_ref())?;
        let (mut attribution, mut finder) = (Attribution::new(&file), RequestFinder::new(&file));
        Reader::open(file.path(), &Cursor::default())?.for_each_line(|line| {
            let origin = line.origin(&mut attribution);
            line.for_each_billing_event(&origin, |event| self.extend(finder.find(&event, &origin)));
        })
    }

    /// What all the requests used and cost.
    pub fn total(&self, prices: &Prices) -> Total {
        Pricer::new(prices).total(&self.sums(&prices.unusual_tiers()))
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.requests.reserve(more);
        self.index.reserve(more, |position| self.requests[*position as usize].key);
    }

    pub(crate) fn extend(&mut self, requests: impl IntoIterator<Item = Request>) {
        let requests = requests.into_iter();
        self.reserve(requests.size_hint().0);
        for request in requests {
            self.add(request);
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, request: Request) {
        let key_at = |position: &u32| self.requests[*position as usize].key;
        match self.index.entry(request.key, |position| key_at(position) == request.key, key_at) {
            Slot::Occupied(slot) => self.requests[*slot.get() as usize].absorb(request),
            Slot::Vacant(slot) => {
                slot.insert(self.requests.len() as u32);
                self.requests.push(request);
            }
        }
    }

    pub(crate) fn sums(&self, unusual_tiers: &[u64]) -> Vec<UsageBucket> {
        let mut aggregator = UsageAggregator::with_tiers(unusual_tiers);
        for request in &self.requests {
            aggregator.add(request);
        }
        aggregator.finish()
    }
}
