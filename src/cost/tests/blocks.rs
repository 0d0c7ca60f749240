use super::{clock, ledger, usd};
use crate::cost::{Blocks, Pricer, Prices, UsageBucket};
use crate::support::lines::{at, reply};
use crate::system::time::timestamp;

/// A request of one dollar at each time.
fn sums(times: &[&str]) -> Vec<UsageBucket> {
    ledger(times.iter().map(|time| at(timestamp(clock(time)), reply(time)))).sums()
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
    assert_eq!(blocks(&["01:40", "07:00"], &["06:30", "09:00"]), ["01:30-06:30 confirmed", "06:30-09:00 confirmed"]);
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
    assert_eq!(burn("11:00"), Some([2.0, 4.0, 18.0].map(usd)));
    assert_eq!(burn("10:35"), Some([2.0, 12.0, 55.0].map(usd)));
    assert_eq!(burn("15:00"), None);
}
