//! The spend that the screen and `status` show: today, this month, and the active five-hour block.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::period::{date_of, end_of, start_of};
use crate::app::history::report::blocks::{ActiveBlock, Blocks};
use crate::cost::sums::{SLOT, UsageBucket};
use crate::cost::total::Pricer;
use crate::cost::{Money, Prices, Total};
use crate::system::time::Millis;

const DAYS: i64 = 31;
const QUARTER_HOURS: usize = 8;
const QUARTER_HOUR: Millis = 3 * SLOT;

#[derive(Clone, Debug, Default)]
pub(crate) struct RecentSpend {
    pub today: Total,
    pub month: Total,
    pub active_block: Option<ActiveBlock>,
    /// The cost of each quarter of an hour in the last two hours, oldest first.
    pub quarter_hours: [Money; QUARTER_HOURS],
    /// The total of each recent day, oldest first, up to today.
    pub days: Vec<(Date, Total)>,
}

impl RecentSpend {
    pub fn new<'a>(
        sums: impl Iterator<Item = &'a UsageBucket> + Clone,
        five_hour_resets: &[Millis],
        prices: &Prices,
        now: Millis,
        zone: &TimeZone,
    ) -> Self {
        let today = date_of(now, zone);
        let mut pricer = Pricer::new(prices);
        let mut days: Vec<_> =
            (0..DAYS).rev().map(|back| (today.saturating_sub(back.days()), Total::default())).collect();
        let starts: Vec<Millis> = days.iter().map(|(day, _)| start_of(*day, zone)).collect();
        let month_start = start_of(today.first_of_month(), zone);
        let end = end_of(today, zone);
        let mut month = Total::default();
        let mut quarter_hours = [Money::ZERO; QUARTER_HOURS];
        for bucket in sums.clone().filter(|bucket| (starts[0]..end).contains(&bucket.key.time)) {
            let time = bucket.key.time;
            pricer.add(&mut days[starts.partition_point(|&start| start <= time) - 1].1, bucket);
            if time >= month_start {
                pricer.add(&mut month, bucket);
            }
            if let Some(bar) = quarter_hours.iter_mut().rev().nth(((now - time).max(0) / QUARTER_HOUR) as usize) {
                *bar += pricer.total([bucket]).cost;
            }
        }
        let active_block = Blocks::new(sums.clone(), five_hour_resets).burn(sums, &mut pricer, now);
        Self {
            today: days.last().map(|(_, total)| total.clone()).unwrap_or_default(),
            month,
            active_block,
            quarter_hours,
            days,
        }
    }
}
