//! The longer units of time, which only the program uses.

use crate::system::time::{MINUTE, Millis};

pub(crate) const HOUR: Millis = 60 * MINUTE;
pub(crate) const DAY: Millis = 24 * HOUR;
