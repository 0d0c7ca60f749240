//! Reads the reply that Claude Code itself writes, in the model's place, when a plan limit is reached.

use jiff::ToSpan;
use jiff::civil::Time;
use jiff::tz::TimeZone;

use crate::system::time::{Millis, SECOND, timestamp};
use crate::transcript::event::PlanLimit;
use crate::transcript::record::Record;

/// Releases of Claude Code have written the reset time in three ways: as a field, as seconds after a `|`, and as prose.
pub(super) fn read(record: &Record) -> Option<PlanLimit> {
    let hit_at = record.time?;
    let [kind, resets] = record.whole.get("quotaLimits").fields(["rateLimitType", "resetsAt"]);
    if resets.counter() > 0 {
        let until = (resets.counter() as Millis).saturating_mul(SECOND);
        return Some(PlanLimit { hit_at, until, is_five_hour: kind.word() == b"five_hour" });
    }
    let text = record.first_text().text().filter(|text| text.contains("limit"))?;
    let until = match text.rsplit_once('|') {
        Some((_, seconds)) => seconds.trim().parse::<Millis>().ok()?.saturating_mul(SECOND),
        None => reset_in_prose(&text, hit_at)?,
    };
    Some(PlanLimit { hit_at, until, is_five_hour: false })
}

/// Reads text such as `resets 3:30pm (Europe/Paris)` or `resets Dec 28, 9am (UTC)`, and returns the first such time
/// after `hit_at`.
fn reset_in_prose(text: &str, hit_at: Millis) -> Option<Millis> {
    let (when, zone) = text.split_once("reset")?.1.split_once('(')?;
    let zone = TimeZone::get(zone.split_once(')')?.0).ok()?;
    let words: Vec<&str> = when.split([' ', ',']).filter(|word| !["", "s", "at", "on"].contains(word)).collect();
    let (clock, day) = words.split_last()?;
    let time = Time::strptime("%I:%M%P", clock).or_else(|_| Time::strptime("%I%P", clock)).ok()?;
    let days = zone.to_datetime(timestamp(hit_at)).date().series(1.day()).take(32);
    days.filter(|date| day.is_empty() || date.strftime("%b %-d").to_string() == day.join(" "))
        .filter_map(|date| Some(zone.to_timestamp(date.to_datetime(time)).ok()?.as_millisecond()))
        .find(|&reset| reset > hit_at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_gives_the_next_such_time() {
        let hit_at = "2026-12-25T18:00:00Z".parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let reset = |text| reset_in_prose(text, hit_at).map(|time| timestamp(time).to_string());
        assert_eq!(reset("You've hit your limit · resets 9:30pm (Europe/Paris)").unwrap(), "2026-12-25T20:30:00Z");
        assert_eq!(reset("Your limit will reset at 3am (UTC).").unwrap(), "2026-12-26T03:00:00Z");
        assert_eq!(reset("Weekly limit reached · resets Jan 1, 9am (UTC)").unwrap(), "2027-01-01T09:00:00Z");
        assert_eq!(reset("limit resets soon (really)"), None);
    }
}
