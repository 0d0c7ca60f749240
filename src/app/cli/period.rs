//! The flags that limit a report to some days.

use std::ops::Range;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{ensure, eyre};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::command_context::CommandContext;
use crate::app::history::report::{Days, date_of, end_of, parse_zone, start_of};
use crate::system::time::Millis;

#[derive(Args, Clone, Default)]
pub(super) struct PeriodArgs {
    /// The first day: 2026-12-01, 20261201, 2026-12, today, yesterday, 7d, 2w, last-week or last-month
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// The last day, which is included
    #[arg(long, value_name = "DATE")]
    pub until: Option<String>,
    /// The time zone that days are in, such as Europe/Paris or UTC+8 [default: the system's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
}

pub(super) struct Period {
    pub first_day: Option<Date>,
    pub last_day: Option<Date>,
    pub times: Range<Millis>,
    pub zone: TimeZone,
}

impl PeriodArgs {
    pub fn resolve(&self, context: &CommandContext) -> Result<Period> {
        let zone = zone_named(self.tz.as_deref(), context)?;
        let today = date_of(context.now(), &zone);
        let days = |flag: &str, typed: &Option<String>| {
            typed
                .as_ref()
                .map(|typed| Days::parse(typed, today).map_err(|problem| eyre!("{flag}: {problem}")))
                .transpose()
        };
        let first_day = days("--since", &self.since)?.map(|days| days.first);
        let last_day = days("--until", &self.until)?.map(|days| days.last);
        let start = first_day.map_or(Millis::MIN, |day| start_of(day, &zone));
        let end = last_day.map_or(Millis::MAX, |day| end_of(day, &zone));
        ensure!(start < end, "--since is after --until");
        Ok(Period { first_day, last_day, times: start..end, zone })
    }
}

pub(super) fn zone_named(name: Option<&str>, context: &CommandContext) -> Result<TimeZone> {
    let Some(name) = name else { return Ok(context.zone()) };
    parse_zone(name).map_err(|problem| eyre!("--tz: {problem}"))
}
