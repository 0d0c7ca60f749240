//! Holds history in memory, when there is no database to keep it.

use hashbrown::hash_table::{Entry as Slot, HashTable};
use indexmap::IndexSet;

use super::batch::{ScanBatch, SessionHistories, gather_histories};
use super::hook_tally::HookTallies;
use super::store::SpendHistory;
use crate::cost::Tokens;
use crate::cost::request::Request;
use crate::cost::sums::{UsageAggregator, UsageBucket};
use crate::system::time::Millis;
use crate::transcript::HookRun;

#[derive(Default)]
pub(crate) struct MemoryStore {
    requests: PackedRequests,
    /// The summaries and hook runs. Its ledger stays empty.
    others: ScanBatch,
}

impl MemoryStore {
    pub fn save(&mut self, mut batch: ScanBatch) {
        for request in std::mem::take(&mut batch.ledger).requests {
            self.requests.add(request);
        }
        self.others.merge(batch);
    }

    /// Roughly the memory that its requests and hook runs take.
    pub fn bytes(&self) -> usize {
        // An index takes about 16 bytes for each item, and a table that grows can be half empty.
        self.requests.packed.len() * (size_of::<PackedRequest>() + 16)
            + self.requests.patterns.len() * size_of::<Request>() * 2
            + self.others.hook_runs.len() * size_of::<HookRun>() * 2
    }

    pub fn spend(&self, unusual_tiers: &[u64]) -> SpendHistory {
        let resets = self.others.summaries.values().flat_map(|summary| &summary.five_hour_resets);
        SpendHistory { sums: self.sums(unusual_tiers), five_hour_resets: resets.copied().collect() }
    }

    pub fn histories(&self, unusual_tiers: &[u64]) -> SessionHistories {
        let mut tallies = HookTallies::default();
        for run in &self.others.hook_runs {
            tallies.add(run);
        }
        let summaries = self.others.summaries.iter().map(|(id, summary)| (id.clone(), summary.clone()));
        gather_histories(summaries, self.sums(unusual_tiers), tallies)
    }

    /// All that it holds. No batch has more than `size` requests, since those take much more memory in a batch.
    pub fn into_batches(self, size: usize) -> impl Iterator<Item = ScanBatch> {
        let Self { requests, others } = self;
        let unpacked = (0..requests.packed.len()).step_by(size).map(move |start| {
            let mut batch = ScanBatch::default();
            batch.ledger.extend(requests.packed[start..].iter().take(size).map(|it| it.unpack(&requests.patterns)));
            batch
        });
        std::iter::once(others).chain(unpacked)
    }

    fn sums(&self, unusual_tiers: &[u64]) -> Vec<UsageBucket> {
        let mut aggregator = UsageAggregator::with_tiers(unusual_tiers);
        for request in &self.requests.packed {
            aggregator.add(&request.unpack(&self.requests.patterns));
        }
        aggregator.finish()
    }
}

/// A ledger that takes a quarter of the memory, because what requests have in common is kept once.
#[derive(Default)]
struct PackedRequests {
    packed: Vec<PackedRequest>,
    /// Positions in `packed`, found by key, which is a hash already.
    index: HashTable<u32>,
    patterns: Patterns,
}

/// What is left of requests without the numbers of a [`PackedRequest`]: their thread, model, price class and so on.
/// In a pattern, the key and the time are zero, the claim's time is relative, and counts have only their upper 32 bits.
type Patterns = IndexSet<Request, foldhash::fast::RandomState>;

struct PackedRequest {
    key: u64,
    time: Millis,
    /// The lower 32 bits of each count.
    tokens: [u32; 5],
    pattern: u32,
}

impl PackedRequests {
    fn add(&mut self, request: Request) {
        let key_at = |position: &u32| self.packed[*position as usize].key;
        match self.index.entry(request.key, |position| key_at(position) == request.key, key_at) {
            Slot::Occupied(slot) => {
                let known = &mut self.packed[*slot.get() as usize];
                let mut merged = known.unpack(&self.patterns);
                merged.absorb(request);
                *known = PackedRequest::new(merged, &mut self.patterns);
            }
            Slot::Vacant(slot) => {
                slot.insert(self.packed.len() as u32);
                self.packed.push(PackedRequest::new(request, &mut self.patterns));
            }
        }
    }
}

impl PackedRequest {
    fn new(mut request: Request, patterns: &mut Patterns) -> Self {
        let counts = request.call.tokens.counts();
        let (key, time) = (std::mem::take(&mut request.key), std::mem::take(&mut request.time));
        request.claim.time -= time;
        request.call.tokens = Tokens::from_counts(counts.map(|count| count & !u64::from(u32::MAX)));
        // Neighbours mostly share their pattern, and comparing with the last one is quicker than hashing.
        let pattern =
            if patterns.last() == Some(&request) { patterns.len() - 1 } else { patterns.insert_full(request).0 };
        Self { key, time, tokens: counts.map(|count| count as u32), pattern: pattern as u32 }
    }

    fn unpack(&self, patterns: &Patterns) -> Request {
        let mut request = Request { key: self.key, time: self.time, ..patterns[self.pattern as usize].clone() };
        request.claim.time += self.time;
        request.call.tokens += Tokens::from_counts(self.tokens.map(u64::from));
        request
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cost::Ledger;
    use crate::support::Home;
    use crate::support::lines::{TRANSCRIPT, jsonl, reply, with};

    #[test]
    fn packed_requests_are_merged_and_returned_as_a_ledger_would() {
        let used = |id, output: u64| with(reply(id), json!({"message": {"usage": {"output_tokens": output}}}));
        let files = [
            vec![used("small", 7), used("huge", (1 << 40) + 5), used("grows", 1)],
            vec![used("grows", 900), with(used("other", 7), json!({"message": {"model": "claude-haiku-4-5"}}))],
        ];
        let (home, mut store, mut ledger) = (Home::new(), MemoryStore::default(), Ledger::default());
        for lines in files {
            let (path, mut batch) = (home.write(TRANSCRIPT, jsonl(lines)), ScanBatch::default());
            batch.ledger.read(&path).unwrap();
            ledger.read(&path).unwrap();
            store.save(batch);
        }
        let returned: Vec<Request> = store.into_batches(3).flat_map(|batch| batch.ledger.requests).collect();
        assert_eq!(Vec::from_iter(returned.iter().map(|it| it.call.tokens.output)), [7, (1 << 40) + 5, 900, 7]);
        assert_eq!(returned, ledger.requests);
    }
}
