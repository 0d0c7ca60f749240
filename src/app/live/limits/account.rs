//! The copy of the plan's usage that `/usage` leaves in `.claude.json`.

use std::path::Path;

use super::usage::{LimitWindow, Reading};
use crate::system::disk;
use crate::system::time::Millis;
use crate::text::json::Json;

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Default, PartialEq)]
pub(super) struct Account {
    pub readings: Vec<Reading>,
    pub is_subscriber: bool,
}

impl Account {
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = disk::read_whole(path, MAX_FILE_BYTES).ok()?;
        let [cached, account] = Json::parse(&bytes)?.fields(["cachedUsageUtilization", "oauthAccount"]);
        let [fetched_at, owner, windows] = cached.fields(["fetchedAtMs", "accountUuid", "utilization"]);
        let signed_in = account.get("accountUuid");
        let is_of_other_account = owner.is_present() && signed_in.is_present() && owner.word() != signed_in.word();
        let reading = |window: LimitWindow| {
            let [percent, resets_at] = windows.get(window.key()).fields(["utilization", "resets_at"]);
            Some(Reading {
                window,
                used_percent: percent.number().filter(|percent| *percent >= 0.0 && !is_of_other_account)?,
                resets_at: resets_at.text()?.parse::<jiff::Timestamp>().ok()?.as_millisecond(),
                seen_at: Some(fetched_at.counter() as Millis).filter(|&time| time > 0)?,
            })
        };
        let is_billed_so = account.get("billingType").text().is_some_and(|kind| kind.contains("subscription"));
        let readings = LimitWindow::ALL.into_iter().filter_map(reading).collect();
        Some(Self { readings, is_subscriber: is_billed_so || windows.is_present() })
    }
}
