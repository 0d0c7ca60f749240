//! Walks a transcript line and borrows the few fields that are asked for.
//!
//! Most of a transcript's bytes are long strings that are never needed, so those are skipped 64 bytes at a time. That
//! makes it cheap to check the structure of every line. A general parser is fast enough only if most lines are skipped
//! on a guess. A field of an unexpected type reads as absent, and text is decoded only on demand, so the rest of a line
//! is still read after a wrong shape or a lone surrogate.

mod strings;

use std::borrow::Cow;

use serde::Deserializer;

/// The limit on nesting. It is far above the depth of any real line, and far below what would overflow the stack.
const MAX_DEPTH: u32 = 512;

#[derive(Debug)]
pub(crate) struct Malformed;

pub(crate) type Walked<T = ()> = Result<T, Malformed>;

pub(crate) struct Walker<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Walker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        match self.bytes.get(self.at) {
            Some(&byte) if byte > b' ' => byte,
            _ => {
                self.at = after_white_space(self.bytes, self.at);
                self.bytes.get(self.at).copied().filter(|&byte| byte > b' ').unwrap_or(0)
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, expected: u8) -> bool {
        let found = self.is_at(expected);
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn close(&mut self, bracket: u8) -> Walked {
        if self.take(bracket) { Ok(()) } else { Err(Malformed) }
    }

    #[inline(always)]
    fn is_at(&mut self, expected: u8) -> bool {
        self.bytes.get(self.at) == Some(&expected) || self.peek() == expected
    }

    /// Calls `member` at each value of an object; it must consume that value. Any other type is skipped.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &'a [u8]) -> Walked) -> Walked {
        if !self.take(b'{') {
            return self.skip();
        }
        if self.take(b'}') {
            return Ok(());
        }
        loop {
            if !self.is_at(b'"') {
                return Err(Malformed);
            }
            let start = self.at + 1;
            self.skip_string()?;
            let key = &self.bytes[start..self.at - 1];
            if !self.take(b':') {
                return Err(Malformed);
            }
            member(self, key)?;
            if !self.take(b',') {
                return self.close(b'}');
            }
        }
    }

    /// Calls `item` at each value of an array; it must consume that value. Any other type is skipped.
    #[inline(always)]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Walked) -> Walked {
        if !self.take(b'[') {
            return self.skip();
        }
        if self.take(b']') {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.take(b',') {
                return self.close(b']');
            }
        }
    }

    /// Consumes a value. Each use is compiled in full, so a loop over many keys should have just one.
    #[inline(always)]
    pub fn value(&mut self) -> Walked<Json<'a>> {
        let is_string = self.is_at(b'"');
        let start = self.at;
        if is_string {
            self.skip_string()?
        } else {
            self.skip_at_depth(0)?
        }
        Ok(Json(&self.bytes[start..self.at]))
    }

    /// Consumes a value, and keeps it in `slot`.
    #[inline(always)]
    pub fn keep(&mut self, slot: &mut Json<'a>) -> Walked {
        *slot = self.value()?;
        Ok(())
    }

    /// The value that `walk` consumes.
    #[inline(always)]
    pub fn spanning(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked<Json<'a>> {
        self.peek();
        let start = self.at;
        walk(self)?;
        Ok(Json(&self.bytes[start..self.at]))
    }

    /// Consumes a value, and sets `slot` to what `read` makes of it.
    #[inline(always)]
    pub fn read<T>(&mut self, slot: &mut T, read: impl FnOnce(Json<'a>) -> T) -> Walked {
        *slot = read(self.value()?);
        Ok(())
    }

    /// The same as `read` with `Json::counter`, in one pass over the digits.
    #[inline(always)]
    pub fn count(&mut self, slot: &mut u64) -> Walked {
        let mut number = 0;
        for (digits, byte) in self.bytes.get(self.at..self.at + 16).unwrap_or_default().iter().enumerate() {
            match byte {
                b'0'..=b'9' => number = number * 10 + u64::from(byte - b'0'),
                b',' | b'}' if digits > 0 => {
                    (*slot, self.at) = (number, self.at + digits);
                    return Ok(());
                }
                _ => break,
            }
        }
        self.count_slowly(slot)
    }

    #[cold]
    fn count_slowly(&mut self, slot: &mut u64) -> Walked {
        self.read(slot, Json::counter)
    }

    #[inline(always)]
    pub fn skip(&mut self) -> Walked {
        if self.is_at(b'"') { self.skip_string() } else { self.skip_at_depth(0) }
    }

    fn skip_at_depth(&mut self, depth: u32) -> Walked {
        match self.peek() {
            b'"' => self.skip_string(),
            b'{' if depth < MAX_DEPTH => self.object(|inner, _| inner.skip_at_depth(depth + 1)),
            b'[' if depth < MAX_DEPTH => self.array(|inner| inner.skip_at_depth(depth + 1)),
            b't' => self.skip_word(b"true"),
            b'f' => self.skip_word(b"false"),
            b'n' => self.skip_word(b"null"),
            b'-' | b'0'..=b'9' => {
                while matches!(self.bytes.get(self.at), Some(b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')) {
                    self.at += 1;
                }
                Ok(())
            }
            _ => Err(Malformed),
        }
    }

    #[inline(always)]
    fn skip_word(&mut self, word: &[u8]) -> Walked {
        if !self.bytes[self.at..].starts_with(word) {
            return Err(Malformed);
        }
        self.at += word.len();
        Ok(())
    }

    /// Moves from a string's opening quote to just past its closing quote.
    #[inline(always)]
    fn skip_string(&mut self) -> Walked {
        let end = strings::end_of_string(self.bytes, self.at + 1);
        self.at = end.unwrap_or(self.bytes.len());
        end.map(drop).ok_or(Malformed)
    }
}

/// Claude Code writes no white space.
#[cold]
#[inline(never)]
fn after_white_space(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count()
}

/// A value whose structure was checked, still as its bytes. The default is an absent value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(&'a [u8]);

impl<'a> Json<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut value = Self::default();
        Walker::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).keep(&mut value).ok().map(|()| value)
    }

    pub fn raw(self) -> &'a [u8] {
        self.0
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    /// A string's bytes as written, for comparing with names that need no escapes. Empty for another type.
    pub fn word(self) -> &'a [u8] {
        match self.0 {
            [b'"', inner @ .., b'"'] => inner,
            _ => b"",
        }
    }

    /// A string that is not empty, decoded lossily.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let word = self.word();
        if memchr::memchr(b'\\', word).is_none() {
            return (!word.is_empty()).then(|| String::from_utf8_lossy(word));
        }
        serde_json::Deserializer::from_slice(self.0).deserialize_bytes(LossyText).ok().map(Cow::Owned)
    }

    /// The length in bytes of a string once it is decoded. It is 0 for another type.
    pub fn text_len(self) -> u64 {
        strings::decoded_length(self.word()) as u64
    }

    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    pub fn number(self) -> Option<f64> {
        str::from_utf8(self.0).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A whole number below 2^53, which a gateway may write as a string of digits. Anything else counts as 0.
    pub fn counter(self) -> u64 {
        let digits = Some(self.word()).filter(|word| !word.is_empty() && word.iter().all(u8::is_ascii_digit));
        let whole =
            digits.map_or(self, Self).number().filter(|number| number.fract() == 0.0 && *number < (1u64 << 53) as f64);
        whole.map_or(0, |number| number as u64)
    }

    /// Several members of an object, in one pass.
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        // The walk fails only on an absent value, which has no members, so the error can be ignored.
        let _ = Walker::new(self.0).object(|walker, key| match keys.iter().position(|k| k.as_bytes() == key) {
            Some(index) => walker.keep(&mut found[index]),
            None => walker.skip(),
        });
        found
    }

    pub fn get(self, key: &str) -> Self {
        self.fields([key])[0]
    }

    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        let _ = Walker::new(self.0).array(|walker| walker.read(&mut (), |item| items.push(item)));
        items
    }

    /// The members of an object, in order.
    pub fn members(self) -> Vec<(Cow<'a, str>, Self)> {
        let mut members = Vec::new();
        let _ = Walker::new(self.0)
            .object(|walker, key| walker.read(&mut (), |value| members.push((decode_key(key), value))));
        members
    }
}

fn decode_key(key: &[u8]) -> Cow<'_, str> {
    let unescaped = key.contains(&b'\\').then(|| Json(&[b"\"", key, b"\""].concat()).string()).flatten();
    unescaped.map_or_else(|| String::from_utf8_lossy(key), Cow::Owned)
}

/// serde_json lets lone surrogates through only when it is asked for bytes.
struct LossyText;

impl serde::de::Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

#[cfg(test)]
mod tests;
