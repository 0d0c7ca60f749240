//! Readings of a plan's limits, and what the newest of them means now.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::app::display::format;
use crate::app::time::{DAY, HOUR};
use crate::system::time::{MINUTE, Millis};

/// An older reading is shown with its age, and gives no forecast.
const FRESH: Millis = 10 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LimitWindow {
    FiveHour,
    SevenDay,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub window: LimitWindow,
    pub used_percent: f64,
    pub resets_at: Millis,
    /// The time of the reply that it came with.
    pub seen_at: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LimitUsage {
    pub reading: Reading,
    /// When the limit will be reached at the present pace, if that is before it resets.
    pub full_at: Option<Millis>,
}

impl LimitWindow {
    pub const ALL: [Self; 2] = [Self::FiveHour, Self::SevenDay];

    /// Its key in Claude Code's JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::FiveHour => "five_hour",
            Self::SevenDay => "seven_day",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::FiveHour => "5h",
            Self::SevenDay => "week",
        }
    }

    pub(super) fn length(self) -> Millis {
        match self {
            Self::FiveHour => 5 * HOUR,
            Self::SevenDay => 7 * DAY,
        }
    }
}

impl LimitUsage {
    /// Usage can fall within a window, so the newest reading counts and not the highest.
    pub(super) fn newest<'a>(
        window: LimitWindow,
        readings: impl Iterator<Item = &'a Reading> + Clone,
        now: Millis,
    ) -> Option<Self> {
        let readings = readings.filter(move |reading| reading.window == window);
        let reading = *readings.clone().max_by_key(|reading| reading.seen_at).filter(|it| it.resets_at > now)?;
        // The pace is that of the last fifth of the window, or else the average since the window began.
        let (longest, shortest) = (window.length() / 5, window.length() / 60);
        let is_of_use = |it: &&Reading| {
            it.resets_at.abs_diff(reading.resets_at) < (10 * MINUTE) as u64
                && (shortest..=longest).contains(&(reading.seen_at - it.seen_at))
        };
        let earlier = readings.filter(is_of_use).min_by_key(|it| it.seen_at).map(|it| (it.seen_at, it.used_percent));
        let (since, used_then) = earlier.unwrap_or((reading.resets_at - window.length(), 0.0));
        let (elapsed, growth) = (reading.seen_at - since, reading.used_percent - used_then);
        let has_pace = elapsed >= shortest && growth > 0.0 && reading.used_percent < 100.0;
        let left = has_pace.then(|| ((100.0 - reading.used_percent) / growth * elapsed as f64) as Millis);
        let full_at = left.map(|left| reading.seen_at.saturating_add(left));
        let is_current = |time: &Millis| now - reading.seen_at <= FRESH && (now..reading.resets_at).contains(time);
        Some(Self { reading, full_at: full_at.filter(is_current) })
    }

    /// `5h 71%`. It never rounds up to 100%.
    pub fn share(&self) -> String {
        let percent = self.reading.used_percent;
        let shown = if percent < 100.0 { percent.round().min(99.0) } else { percent };
        format!("{} {shown:.0}%", self.reading.window.label())
    }

    /// `↻1h12m`.
    pub fn reset(&self, now: Millis) -> String {
        format!("↻{}", format::countdown(self.reading.resets_at - now))
    }

    /// The age of an old reading, or else when the limit will be reached.
    pub fn remark(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        let age = (now - self.reading.seen_at > FRESH).then(|| format::ago(self.reading.seen_at, now));
        age.or(self.full_at.map(|time| format!("full at {}", format::moment(time, now, zone))))
    }

    /// `5h 71% ↻1h12m (full at 15:40)`.
    pub fn describe(&self, now: Millis, zone: &TimeZone) -> String {
        let remark = self.remark(now, zone).map(|remark| format!(" ({remark})")).unwrap_or_default();
        format!("{} {}{remark}", self.share(), self.reset(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each reading is a minute of a window that starts at 0, and a percentage.
    fn usage(readings: &[(Millis, f64)], minute: Millis) -> Option<String> {
        let reading = |&(minute, used_percent): &(Millis, f64)| Reading {
            window: LimitWindow::FiveHour,
            used_percent,
            resets_at: 5 * HOUR,
            seen_at: minute * MINUTE,
        };
        let readings: Vec<_> = readings.iter().map(reading).collect();
        let usage = LimitUsage::newest(LimitWindow::FiveHour, readings.iter(), minute * MINUTE)?;
        Some(usage.describe(minute * MINUTE, &TimeZone::UTC))
    }

    #[test]
    fn the_forecast_follows_the_recent_pace_and_needs_a_fresh_reading() {
        assert_eq!(usage(&[(60, 50.0)], 60).unwrap(), "5h 50% ↻4h00m (full at 02:00)");
        assert_eq!(usage(&[(30, 49.0), (60, 50.0)], 60).unwrap(), "5h 50% ↻4h00m");
        assert_eq!(usage(&[(200, 10.0), (210, 40.0)], 210).unwrap(), "5h 40% ↻1h30m (full at 03:50)");
        assert_eq!(usage(&[(60, 99.7)], 180).unwrap(), "5h 99% ↻2h00m (2h ago)");
        assert_eq!(usage(&[(90, 20.0), (60, 80.0)], 90).unwrap(), "5h 20% ↻3h30m");
        assert_eq!(usage(&[(60, 50.0)], 300), None);
    }
}
