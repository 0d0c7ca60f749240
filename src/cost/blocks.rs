//! Five-hour blocks, as far as they can be told from here. The real window is kept on Anthropic's side.

use super::money::Money;
use super::sums::UsageBucket;
use super::total::{Pricer, Total};
use crate::system::time::{HOUR, MINUTE, Millis};

const LENGTH: Millis = 5 * HOUR;
/// A block starts at its first request, floored to this. Real ones have lately started on ten-minute marks.
const STEP: Millis = HOUR;
/// A rate over less time than this would be mostly noise.
const SHORTEST_SAMPLE: Millis = 10 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    pub start: Millis,
    pub end: Millis,
    first_request: Millis,
    /// A plan limit gave its end.
    pub is_confirmed: bool,
}

/// In order, and without overlap.
pub(crate) struct Blocks(Vec<Block>);

/// The block that is running.
#[derive(Clone, Debug)]
pub(crate) struct ActiveBlock {
    pub block: Block,
    pub total: Total,
    pub per_hour: Money,
    /// What the block will have cost if that rate holds.
    pub projected: Money,
}

impl Blocks {
    pub fn new<'a>(sums: impl IntoIterator<Item = &'a UsageBucket>, five_hour_resets: &[Millis]) -> Self {
        let mut times: Vec<Millis> = sums.into_iter().map(|sum| sum.key.time).collect();
        times.sort_unstable();
        let mut blocks = Vec::<Block>::new();
        for time in times {
            let earliest = blocks.last().map_or(Millis::MIN, |block| block.end);
            if time < earliest {
                continue;
            }
            let next_reset = five_hour_resets.iter().copied().filter(|&reset| reset > time).min();
            let (start, end, is_confirmed) = match next_reset {
                Some(reset) if reset - LENGTH <= time => ((reset - LENGTH).max(earliest), reset, true),
                _ => {
                    let start = (time - time.rem_euclid(STEP)).max(earliest);
                    (start, next_reset.map_or(Millis::MAX, |reset| reset - LENGTH).min(start + LENGTH), false)
                }
            };
            blocks.push(Block { start, end, first_request: time, is_confirmed });
        }
        Self(blocks)
    }

    pub fn containing(&self, time: Millis) -> Option<Block> {
        self.0.get(self.0.partition_point(|block| block.end <= time)).filter(|block| block.start <= time).copied()
    }

    pub fn burn<'a>(
        &self,
        sums: impl IntoIterator<Item = &'a UsageBucket>,
        pricer: &mut Pricer,
        now: Millis,
    ) -> Option<ActiveBlock> {
        let block = self.containing(now)?;
        let total = pricer.total(sums.into_iter().filter(|sum| (block.start..block.end).contains(&sum.key.time)));
        let elapsed = (now - block.first_request).max(SHORTEST_SAMPLE) as u128;
        let per_hour = total.cost.scaled(HOUR as u128, elapsed);
        let projected = total.cost + total.cost.scaled((block.end - now) as u128, elapsed);
        Some(ActiveBlock { block, total, per_hour, projected })
    }
}
