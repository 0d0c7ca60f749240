//! Points in time, as compact numbers.

use std::time::SystemTime;

use jiff::Timestamp;

/// Milliseconds since the Unix epoch, or between two times.
pub(crate) type Millis = i64;

pub(crate) const SECOND: Millis = 1000;
pub(crate) const MINUTE: Millis = 60 * SECOND;

pub(crate) fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(if time < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub(crate) fn millis_of(time: SystemTime) -> Millis {
    Timestamp::try_from(time).map_or(0, Timestamp::as_millisecond)
}
