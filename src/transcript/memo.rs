//! Caches parts of recent lines, so that a reader need not parse the same bytes again.
//!
//! The lines of a session end with the same members, the lines of a reply repeat its usage, and neighbouring timestamps
//! mostly share their minute. A cached value is used only if the bytes are identical, so the result is exact. A line
//! that differs from the last costs one extra comparison.

use std::ops::Range;

use jiff::fmt::temporal::DateTimeParser;

use super::usage::Usage;
use crate::system::time::{Millis, SECOND};
use crate::text::json::{Json, Malformed, Walked, Walker};

/// The members that Claude Code writes last, after `userType`. `Record` uses only the first four.
const ENDING_KEYS: [&[u8]; 7] = [b"sessionId", b"cwd", b"gitBranch", b"entrypoint", b"version", b"slug", b"session_id"];

#[derive(Default)]
pub(super) struct Memo {
    /// The bytes from the value of `userType` to the record's closing brace. `ending_values` holds the range of each
    /// value of `ENDING_KEYS` in them.
    ending: Vec<u8>,
    ending_values: [Range<usize>; ENDING_KEYS.len()],
    usage_bytes: Vec<u8>,
    usage: Usage<'static>,
    /// The latest timestamp up to its minute, such as `2026-12-25T17:18:`, and the time at which that minute starts.
    minute: Option<([u8; 17], Millis)>,
}

impl Memo {
    /// `walker` must be at the value of `userType`. If only members of `ENDING_KEYS` follow, this moves to the closing
    /// brace and fills `slots` in the order of `ENDING_KEYS`. Otherwise it skips just that value.
    pub fn ending<'a>(&mut self, walker: &mut Walker<'a>, slots: [&mut Json<'a>; 4]) -> Walked {
        let rest = walker.rest();
        let is_known = !self.ending.is_empty() && rest.starts_with(&self.ending);
        if !is_known && self.learn_ending(rest).is_err() {
            return walker.skip();
        }
        for (slot, range) in slots.into_iter().zip(&self.ending_values).filter(|(_, range)| !range.is_empty()) {
            *slot = Json::walked(&rest[range.clone()]);
        }
        walker.pass(self.ending.len() - 1);
        Ok(())
    }

    fn learn_ending(&mut self, rest: &[u8]) -> Walked {
        let (mut walker, mut values) = (Walker::new(rest), <[Range<usize>; ENDING_KEYS.len()]>::default());
        walker.skip()?;
        walker.further_members(|walker, key| {
            let index = ENDING_KEYS.iter().position(|known| *known == key).ok_or(Malformed)?;
            let mut value = Json::default();
            walker.keep(&mut value)?;
            values[index] = walker.position() - value.raw().len()..walker.position();
            Ok(())
        })?;
        (self.ending, self.ending_values) = (rest[..walker.position()].to_vec(), values);
        Ok(())
    }

    /// Reads a `usage` object. `walker` must be at its opening brace.
    pub fn usage<'a>(&mut self, walker: &mut Walker<'a>) -> Walked<Usage<'a>> {
        let (rest, start) = (walker.rest(), walker.position());
        if !self.usage_bytes.is_empty() && rest.starts_with(&self.usage_bytes) {
            walker.pass(self.usage_bytes.len());
            return Ok(self.usage);
        }
        let usage = Usage::walk(walker)?;
        if !usage.iterations.is_present() {
            rest[..walker.position() - start].clone_into(&mut self.usage_bytes);
            self.usage = Usage { iterations: Json::default(), counters: usage.counters };
        }
        Ok(usage)
    }

    pub fn time(&mut self, value: Json) -> Option<Millis> {
        static PARSER: DateTimeParser = DateTimeParser::new();
        let parse = || PARSER.parse_timestamp(value.word()).ok().map(|time| time.as_millisecond());
        let Some((minute, &[tens @ b'0'..=b'5', ones, b'.', a, b, c, b'Z'])) = value.word().split_first_chunk() else {
            return parse();
        };
        let digits = [tens, ones, a, b, c];
        let within =
            digits.iter().try_fold(0, |sum, &digit| Some(sum * 10 + Millis::from(char::from(digit).to_digit(10)?)))?;
        if self.minute.is_none_or(|(known, _)| known != *minute) {
            // The last digits are sure to be the seconds only in Claude Code's own format, so the first timestamp of
            // each minute is parsed in full to check that.
            let time = parse()?;
            if minute[16] != b':' || time.rem_euclid(60 * SECOND) != within {
                return Some(time);
            }
            self.minute = Some((*minute, time - within));
        }
        self.minute.map(|(_, start)| start + within)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::record::Record;
    use super::*;

    fn read(line: &str, memo: &mut Memo) -> Option<String> {
        let mut record = Record::default();
        record.fill(line.as_bytes(), memo).ok()?;
        let texts = [record.session_id, record.cwd, record.git_branch, record.uuid].map(Json::string);
        let usage = record.message.usage.map(|usage| (usage.counters.output, usage.iterations().len()));
        Some(format!("{texts:?} {:?} {usage:?} {}", record.time, record.whole.raw().len()))
    }

    proptest! {
        #[test]
        fn what_is_remembered_changes_no_reading(lines in prop::collection::vec(concat!(
            r#"\{("cwd":"/early",)?"message":\{"usage":\{"output_tokens":[12](,"iterations":\[(\{\},\{\})?\])?\}\},"#,
            r#""timestamp":"2026-12-25T17:1[89]:[056][09]\.00[01](Z|\+01:00)","userType":"external""#,
            r#"(,"cwd":"/[ab]")?(,"sessionId":"[ab]")?(,"uuid":"[ab]")?\}?"#,
        ), 1..30)) {
            let mut memo = Memo::default();
            for line in &lines {
                prop_assert_eq!(read(line, &mut memo), read(&line.replace("userType", "userTypo"), &mut Memo::default()));
            }
        }
    }
}
