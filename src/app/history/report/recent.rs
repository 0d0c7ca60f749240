//! The figures that a glance wants: today, this month, and the running block.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::period::{date_of, end_of, start_of};
use crate::app::history::report::blocks::{ActiveBlock, Blocks};
use crate::cost::{Money, Pricer, Prices, SLOT, Total, UsageBucket};
use crate::system::time::Millis;

const DAYS: i64 = 31;
const PULSE_BARS: usize = 8;
const PULSE_STEP: Millis = 3 * SLOT;

#[derive(Clone, Debug, Default)]
pub(crate) struct Recent {
    pub today: Total,
    pub month: Total,
    pub burn: Option<ActiveBlock>,
    /// The last two hours by the quarter, oldest first.
    pub pulse: [Money; PULSE_BARS],
    /// Oldest first, up to today.
    pub days: Vec<(Date, Total)>,
}

impl Recent {
    pub fn new<'a>(
        sums: impl Iterator<Item = &'a UsageBucket> + Clone,
        five_hour_resets: &[Millis],
        prices: &Prices,
        now: Millis,
        zone: &TimeZone,
    ) -> Self {
        let (today, mut pricer) = (date_of(now, zone), Pricer::new(prices));
        let mut days: Vec<_> =
            (0..DAYS).rev().map(|back| (today.saturating_sub(back.days()), Total::default())).collect();
        let starts: Vec<Millis> = days.iter().map(|(day, _)| start_of(*day, zone)).collect();
        let (month_start, end) = (start_of(today.first_of_month(), zone), end_of(today, zone));
        let (mut month, mut pulse) = (Total::default(), [Money::ZERO; PULSE_BARS]);
        for sum in sums.clone().filter(|sum| (starts[0]..end).contains(&sum.key.time)) {
            let time = sum.key.time;
            pricer.add(&mut days[starts.partition_point(|&start| start <= time) - 1].1, sum);
            if time >= month_start {
                pricer.add(&mut month, sum);
            }
            if let Some(bar) = pulse.iter_mut().rev().nth(((now - time).max(0) / PULSE_STEP) as usize) {
                *bar += pricer.total([sum]).cost;
            }
        }
        let burn = Blocks::new(sums.clone(), five_hour_resets).burn(sums, &mut pricer, now);
        Self { today: days.last().map(|(_, total)| total.clone()).unwrap_or_default(), month, burn, pulse, days }
    }
}
