//! Reads the time of a line.

use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;

use crate::system::time::Millis;

pub(super) fn parse_time(text: &[u8]) -> Option<Millis> {
    static PARSER: DateTimeParser = DateTimeParser::new();
    as_claude_code_writes_it(text).or_else(|| PARSER.parse_timestamp(text).ok().map(|time| time.as_millisecond()))
}

/// Reads exactly the form `2026-11-28T18:56:13.768Z`. The general parser would take a tenth of the time spent on a line.
fn as_claude_code_writes_it(text: &[u8]) -> Option<Millis> {
    let text: &[u8; 24] = text.try_into().ok()?;
    if !matches!(text, [_, _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', _, _, b'.', _, _, _, b'Z']) {
        return None;
    }
    let digit = |at: usize| text[at].is_ascii_digit().then(|| (text[at] - b'0').cast_signed());
    let pair = |at: usize| Some(10 * digit(at)? + digit(at + 1)?);
    let year = 100 * i16::from(pair(0)?) + i16::from(pair(2)?);
    let second = DateTime::new(year, pair(5)?, pair(8)?, pair(11)?, pair(14)?, pair(17)?, 0).ok()?;
    let milliseconds = 10 * i64::from(pair(20)?) + i64::from(digit(22)?);
    Some(Offset::UTC.to_timestamp(second).ok()?.as_second() * 1000 + milliseconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_gives_what_the_general_parser_gives() {
        for valid in ["2026-11-28T18:56:13.768Z", "2028-02-29T23:59:50.000Z", "2026-11-28T20:56:13+02:00"] {
            for (at, byte) in (0..valid.len()).flat_map(|at| b"0123456789 -tz".map(|byte| (at, byte))) {
                let mut text = valid.as_bytes().to_vec();
                text[at] = byte;
                let general = DateTimeParser::new().parse_timestamp(&text).ok().map(|time| time.as_millisecond());
                assert_eq!(parse_time(&text), general, "{}", text.escape_ascii());
            }
        }
    }
}
