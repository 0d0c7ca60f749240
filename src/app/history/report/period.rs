//! Days and time zones as people type them.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

use crate::system::time::{Millis, timestamp};

const FORMS: &str = "write it as 2026-12-01, 20261201, 2026-12, today, yesterday, 7d, 2w, last-week or last-month";

/// The first and the last day that a word stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    pub fn parse(typed: &str, today: Date) -> Result<Self, String> {
        let text = typed.trim().to_lowercase();
        let no_such_day = || format!("there is no day `{typed}`");
        let single = |day| Self { first: day, last: day };
        // The last seven days are today and the six before it.
        let start_of_last = |days: i64| {
            jiff::Span::new()
                .try_days(days - 1)
                .and_then(|span| today.checked_sub(span))
                .map(single)
                .map_err(|_| no_such_day())
        };
        let count =
            |unit| text.strip_suffix(unit).and_then(|count: &str| count.parse::<u32>().ok()).filter(|&count| count > 0);
        if let Some(days) = count('d').map(i64::from).or(count('w').map(|weeks| i64::from(weeks) * 7)) {
            return start_of_last(days);
        }
        if let Some(days) = Self::week_or_month(&text.replace([' ', '_'], "-"), today) {
            return Ok(days);
        }
        let parts: Vec<&str> = text.split(['-', '/', '.']).collect();
        let is_numeric = parts.iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        let date = |year: &str, month: &str, day: &str| {
            Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
        };
        match parts[..] {
            ["today"] => start_of_last(1),
            ["yesterday"] => start_of_last(2),
            _ if !is_numeric => Err(format!("`{typed}` is not a date: {FORMS}")),
            [year, month, day] if year.len() == 4 => date(year, month, day).map(single).ok_or_else(no_such_day),
            [year, month] if year.len() == 4 => {
                date(year, month, "1").map(|first| Self { first, last: first.last_of_month() }).ok_or_else(no_such_day)
            }
            [all] if all.len() == 8 && all.starts_with("20") => {
                date(&all[..4], &all[4..6], &all[6..]).map(single).ok_or_else(no_such_day)
            }
            _ => Err(format!("`{typed}` is ambiguous, since it does not start with a four-digit year: {FORMS}")),
        }
    }

    /// A week runs from Monday to Sunday.
    fn week_or_month(name: &str, today: Date) -> Option<Self> {
        let week_of = |day: Date| {
            let first = day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days());
            Self { first, last: first.saturating_add(6.days()) }
        };
        let month_of = |day: Date| Self { first: day.first_of_month(), last: day.last_of_month() };
        match name {
            "this-week" => Some(week_of(today)),
            "last-week" => Some(week_of(today.saturating_sub(7.days()))),
            "this-month" => Some(month_of(today)),
            "last-month" => Some(month_of(today.first_of_month().saturating_sub(1.day()))),
            _ => None,
        }
    }
}

/// A zone's name, or an offset that is positive east of Greenwich, such as `+05:30` or `UTC+8`.
///
/// POSIX gives `UTC+8` the opposite sign, which no one who types it means. A POSIX rule is accepted only if it states
/// summer time, as in `CET-1CEST,M3.5.0,M10.5.0/3`.
pub(crate) fn parse_zone(typed: &str) -> Result<TimeZone, String> {
    let text = typed.trim();
    let zone = match fixed_offset(text) {
        Some(offset) => Some(TimeZone::fixed(offset)),
        None if text.contains(',') => TimeZone::posix(text).ok(),
        None => TimeZone::get(text).ok(),
    };
    zone.ok_or_else(|| {
        format!("there is no time zone `{typed}`: give a name such as Europe/Paris, or an offset such as UTC+5:30")
    })
}

fn fixed_offset(text: &str) -> Option<Offset> {
    let text = text.to_uppercase().replace(' ', "").replace('−', "-");
    let signed = ["UTC", "GMT", "UT"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(&text);
    let (sign, amount) = signed.split_at_checked(1).filter(|(sign, _)| ["+", "-"].contains(sign))?;
    let (hours, minutes) = match amount.split_once(':') {
        Some(parts) => parts,
        None if amount.len() > 2 => amount.split_at_checked(amount.len() - 2)?,
        None => (amount, "00"),
    };
    let number = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+')).map(i32::from);
    let (hours, minutes) = (number(hours)?, number(minutes).filter(|&it| it < 60 && minutes.len() == 2)?);
    let seconds = (hours * 60 + minutes) * 60;
    Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok().filter(|_| hours < 24)
}

pub(crate) fn date_of(time: Millis, zone: &TimeZone) -> Date {
    zone.to_datetime(timestamp(time)).date()
}

/// The first moment of a day. That is not always midnight, since some zones change their clocks then.
pub(crate) fn start_of(day: Date, zone: &TimeZone) -> Millis {
    let out_of_range = if day.year() < 0 { Millis::MIN } else { Millis::MAX };
    day.to_zoned_datetime(zone.clone()).map_or(out_of_range, |start| start.timestamp().as_millisecond())
}

pub(crate) fn end_of(day: Date, zone: &TimeZone) -> Millis {
    start_of(day.saturating_add(1.day()), zone)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn first(typed: &str) -> Result<String, String> {
        Days::parse(typed, date(2026, 12, 25)).map(|days| days.first.to_string())
    }

    #[test]
    fn the_usual_spellings_are_understood() {
        let typed = ["2026-12-01", "20261201", "2026/12/1", "2026-12", " Today", "yesterday", "1d", "7d", "2w"];
        let days = ["12-01", "12-01", "12-01", "12-01", "12-25", "12-24", "12-25", "12-19", "12-12"];
        assert_eq!(typed.map(|typed| first(typed).unwrap()), days.map(|day| format!("2026-{day}")));
        assert_eq!(Days::parse("2026-02", date(2026, 12, 25)).unwrap().last, date(2026, 2, 28));
    }

    #[test]
    fn weeks_and_months_are_those_of_the_calendar() {
        let days =
            |typed, today| Days::parse(typed, today).map(|days| format!("{} {}", days.first, days.last)).unwrap();
        assert_eq!(days("last-week", date(2027, 1, 3)), "2026-12-21 2026-12-27");
        assert_eq!(days("Last week", date(2027, 1, 4)), "2026-12-28 2027-01-03");
        assert_eq!(days("this-week", date(2027, 1, 4)), "2027-01-04 2027-01-10");
        assert_eq!(days("last-month", date(2027, 1, 31)), "2026-12-01 2026-12-31");
        assert_eq!(days("last-month", date(2027, 3, 31)), "2027-02-01 2027-02-28");
    }

    #[test]
    fn an_offset_is_positive_in_the_east() {
        let minutes = |typed| parse_zone(typed).ok().map(|zone| zone.to_offset(timestamp(0)).seconds() / 60);
        for typed in ["UTC+8", "utc+08", "GMT+8", "UTC +8", "+8", "+08:00", "+0800", "UTC+8:00", "Asia/Shanghai"] {
            assert_eq!(minutes(typed), Some(480), "{typed}");
        }
        assert_eq!(["UTC-5", "UTC−5", "GMT+5:30", "UTC"].map(minutes), [-300, -300, 330, 0].map(Some));
        assert_eq!(minutes("CET-1CEST,M3.5.0,M10.5.0/3"), Some(60));
        for typed in ["CST+8", "CET-1", "UTC+", "UTC+5.5", "UTC+8:7", "UTC+25", "UTC++8", "UTC+é1", ""] {
            assert_eq!(minutes(typed), None, "{typed}");
        }
    }

    #[test]
    fn an_ambiguous_or_invalid_date_is_refused() {
        for typed in ["01/02/2026", "1.2.26", "12-01", "01022026", "7"] {
            assert!(first(typed).unwrap_err().contains("ambiguous"), "{typed}");
        }
        assert_eq!(first("2026-02-30").unwrap_err(), "there is no day `2026-02-30`");
        assert!(["", "soon", "0d", "-3d", "4000000000w", "2026-é"].iter().all(|typed| first(typed).is_err()));
    }
}
