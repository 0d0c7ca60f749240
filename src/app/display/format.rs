//! Numbers and times as people read them.

use std::path::Path;

use jiff::tz::TimeZone;

use crate::app::time::{DAY, HOUR};
use crate::cost::{Money, Total};
use crate::system::time::{MINUTE, Millis, SECOND, timestamp};

/// An amount above zero never shows as `$0.00`.
pub fn money(amount: Money) -> String {
    let text = amount.to_string();
    if text == "$0.00" && amount > Money::ZERO { "<$0.01".to_owned() } else { text }
}

/// If a model has no price, the total ends in `+`, and never shows as `$0.00`.
pub fn cost(total: &Total) -> String {
    derived_cost(total.cost, total)
}

/// An amount that was worked out from `total`, such as a projection. It is marked in the same way as the total.
pub fn derived_cost(amount: Money, total: &Total) -> String {
    marked_cost(amount, total.is_complete())
}

/// An amount that is marked unless every model in it has a price.
pub fn marked_cost(amount: Money, is_complete: bool) -> String {
    match (is_complete, amount) {
        (true, amount) => money(amount),
        (false, Money::ZERO) => "unpriced".to_owned(),
        (false, amount) => money(amount) + "+",
    }
}

/// The start of a session's id, which is enough to name it in a command.
pub fn short_id(id: &str) -> String {
    id.chars().take(8).collect()
}

/// `$3.20/h`, for a rate that was worked out from `total`.
pub fn hourly_rate(amount: Money, total: &Total) -> String {
    let is_unknown = !total.is_complete() && amount == Money::ZERO;
    if is_unknown { "an unknown rate".to_owned() } else { derived_cost(amount, total) + "/h" }
}

/// `1,234,567`.
pub fn number(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// `950`, `182k`, `1.2M`.
pub fn tokens(count: u64) -> String {
    let scaled = |unit: f64, suffix| match count as f64 / unit {
        small @ ..9.95 => format!("{small:.1}{suffix}"),
        large => format!("{large:.0}{suffix}"),
    };
    match count {
        0..1000 => count.to_string(),
        1000..999_500 => scaled(1e3, "k"),
        999_500..999_500_000 => scaled(1e6, "M"),
        _ => scaled(1e9, "B"),
    }
}

/// `37%`, and `<1%` for a part that is not nothing.
pub fn percent(part: u128, whole: u128) -> String {
    match part.saturating_mul(100).saturating_add(whole / 2) / whole.max(1) {
        0 if part > 0 => "<1%".to_owned(),
        percent => format!("{percent}%"),
    }
}

/// Writes the home folder as `~` wherever a path in the text starts with it.
pub fn with_tilde(text: &str, home: &Path) -> String {
    let (home, tilde) = (format!(" {}", home.join("").display()), format!(" ~{}", std::path::MAIN_SEPARATOR));
    format!(" {text}").replace(&home, &tilde)[1..].to_owned()
}

/// `42s`, `3m12s`, `1h05m`, `3d`.
pub fn duration(length: Millis) -> String {
    match length.max(0) {
        length @ ..MINUTE => format!("{}s", length / SECOND),
        MINUTE..HOUR => format!("{}m{:02}s", length / MINUTE, length % MINUTE / SECOND),
        HOUR..DAY => format!("{}h{:02}m", length / HOUR, length % HOUR / MINUTE),
        _ => format!("{}d", length / DAY),
    }
}

/// `41m`, `1h12m`, `3d4h`. Whole minutes spare the screen a redraw for each second.
pub fn countdown(left: Millis) -> String {
    match left.max(0).saturating_add(MINUTE - 1) / MINUTE * MINUTE {
        left @ ..HOUR => format!("{}m", left / MINUTE),
        left @ HOUR..DAY => duration(left),
        left => format!("{}d{}h", left / DAY, left % DAY / HOUR),
    }
}

/// `40ms`, `1.2s`. It is for calls and hooks, where tenths of a second matter.
pub fn short_duration(length: Millis) -> String {
    match length {
        ..100 => format!("{}ms", length.max(0)),
        100..9950 => format!("{:.1}s", length as f64 / 1000.0),
        _ => duration(length.max(10 * SECOND)),
    }
}

/// `now`, `5m ago`, `3h ago`. The units are coarse so that a screen of old sessions rarely needs to be redrawn.
pub fn ago(time: Millis, now: Millis) -> String {
    match now.saturating_sub(time) {
        ..MINUTE => "now".to_owned(),
        age @ MINUTE..HOUR => format!("{}m ago", age / MINUTE),
        age @ HOUR..DAY => format!("{}h ago", age / HOUR),
        age => format!("{}d ago", age / DAY),
    }
}

pub fn local(time: Millis, zone: &TimeZone, pattern: &str) -> String {
    zone.to_datetime(timestamp(time)).strftime(pattern).to_string()
}

/// The time of day, with the date unless that is today.
pub fn moment(time: Millis, now: Millis, zone: &TimeZone) -> String {
    let is_today = local(time, zone, "%F") == local(now, zone, "%F");
    local(time, zone, if is_today { "%H:%M" } else { "%b %-d %H:%M" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_change_where_rounding_would_overflow_them() {
        assert_eq!(
            [999, 1000, 9949, 9950, 999_499, 999_500, 1_250_000_000].map(tokens),
            ["999", "1.0k", "9.9k", "10k", "999k", "1.0M", "1.2B"]
        );
        assert_eq!([-5, 59_999, 60_000, 3_900_000, 3 * DAY].map(duration), ["0s", "59s", "1m00s", "1h05m", "3d"]);
        assert_eq!([0, 1000, 1_002_003].map(number), ["0", "1,000", "1,002,003"]);
    }

    #[test]
    fn neither_a_small_cost_nor_an_unknown_one_reads_as_free() {
        let mut total = Total::default();
        assert_eq!(cost(&total), "$0.00");
        total.unpriced_models.insert("mystery".to_owned());
        assert_eq!(cost(&total), "unpriced");
        total.cost = Money::from_picodollars(1);
        assert_eq!(cost(&total), "<$0.01+");
    }
}
