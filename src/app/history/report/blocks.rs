//! Estimates five-hour blocks from the transcripts. Only Anthropic's servers know the real ones.

use crate::app::time::HOUR;
use crate::cost::sums::UsageBucket;
use crate::cost::total::Pricer;
use crate::cost::{Money, Total};
use crate::system::time::{MINUTE, Millis};

const LENGTH: Millis = 5 * HOUR;
/// A block starts at its first request, rounded down to a multiple of this. Real blocks have lately started on
/// ten-minute marks.
const STEP: Millis = HOUR;
/// A rate over less time than this would be mostly noise.
const SHORTEST_SAMPLE: Millis = 10 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FiveHourBlock {
    pub start: Millis,
    pub end: Millis,
    first_request: Millis,
    /// Whether the block's end comes from a recorded plan limit, and is not an estimate.
    pub is_confirmed: bool,
}

/// In order, and without overlap.
pub(crate) struct Blocks(Vec<FiveHourBlock>);

/// The block that is running.
#[derive(Clone, Debug)]
pub(crate) struct ActiveBlock {
    pub block: FiveHourBlock,
    pub total: Total,
    pub per_hour: Money,
    /// What the block will have cost at its end if spending continues at `per_hour`.
    pub projected: Money,
}

impl Blocks {
    pub fn new<'a>(sums: impl IntoIterator<Item = &'a UsageBucket>, five_hour_resets: &[Millis]) -> Self {
        let mut times: Vec<Millis> = sums.into_iter().map(|sum| sum.key.time).collect();
        times.sort_unstable();
        let mut blocks = Vec::<FiveHourBlock>::new();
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
            blocks.push(FiveHourBlock { start, end, first_request: time, is_confirmed });
        }
        Self(blocks)
    }

    pub fn containing(&self, time: Millis) -> Option<FiveHourBlock> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cost::{Ledger, Prices};
    use crate::support::Home;
    use crate::support::lines::{TRANSCRIPT, at, jsonl, reply};
    use crate::system::time::timestamp;

    /// A time of one day, given as `12:30`.
    fn clock(time: &str) -> Millis {
        format!("2026-11-10T{time}Z").parse::<jiff::Timestamp>().unwrap().as_millisecond()
    }

    /// A request of one dollar at each time.
    fn sums(times: &[&str]) -> Vec<UsageBucket> {
        let (home, mut ledger) = (Home::new(), Ledger::default());
        ledger
            .read(home.write(TRANSCRIPT, jsonl(times.iter().map(|time| at(timestamp(clock(time)), reply(time))))))
            .unwrap();
        ledger.sums(&[])
    }

    /// The block of each request.
    fn blocks(times: &[&str], resets: &[&str]) -> Vec<String> {
        let blocks = Blocks::new(&sums(times), &Vec::from_iter(resets.iter().map(|reset| clock(reset))));
        let shown = |time: &&str| {
            let block = blocks.containing(clock(time)).unwrap();
            let [start, end] = [block.start, block.end].map(|time| timestamp(time).strftime("%H:%M"));
            format!("{start}-{end}{}", if block.is_confirmed { " confirmed" } else { "" })
        };
        times.iter().map(shown).collect()
    }

    #[test]
    fn a_block_lasts_five_hours_from_the_hour_of_its_first_request() {
        assert_eq!(
            blocks(&["01:40", "05:59", "06:00", "13:20"], &[]),
            ["01:00-06:00", "01:00-06:00", "06:00-11:00", "13:00-18:00"]
        );
    }

    #[test]
    fn a_plan_limit_gives_the_end_of_its_block() {
        assert_eq!(blocks(&["01:40", "06:30"], &["06:30"]), ["01:30-06:30 confirmed", "06:30-11:30"]);
        assert_eq!(blocks(&["01:30"], &["18:00", "06:30"]), ["01:30-06:30 confirmed"]);
    }

    #[test]
    fn no_block_overlaps_a_confirmed_one() {
        assert_eq!(blocks(&["01:40", "04:00"], &["08:30"]), ["01:00-03:30", "03:30-08:30 confirmed"]);
        assert_eq!(
            blocks(&["01:40", "07:00"], &["06:30", "09:00"]),
            ["01:30-06:30 confirmed", "06:30-09:00 confirmed"]
        );
    }

    #[test]
    fn a_block_holds_its_start_but_not_its_end() {
        let blocks = Blocks::new(&sums(&["01:40", "13:20"]), &[]);
        let is_inside = |time| blocks.containing(clock(time)).is_some();
        assert_eq!(["00:59", "01:00", "06:00", "12:59", "18:00"].map(is_inside), [false, true, false, false, false]);
    }

    #[test]
    fn the_rate_counts_from_the_first_request_over_at_least_ten_minutes() {
        let (sums, prices) = (sums(&["01:00", "10:30", "10:31"]), Prices::builtin());
        let burn = |now| {
            let burn = Blocks::new(&sums, &[]).burn(&sums, &mut Pricer::new(&prices), clock(now))?;
            Some([burn.total.cost, burn.per_hour, burn.projected])
        };
        assert_eq!(burn("11:00"), Some([2.0, 4.0, 18.0].map(Money::from_dollars)));
        assert_eq!(burn("10:35"), Some([2.0, 12.0, 55.0].map(Money::from_dollars)));
        assert_eq!(burn("15:00"), None);
    }
}
