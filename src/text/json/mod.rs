//! Walks a transcript line and borrows the few fields that are asked for.
//!
//! Most of a transcript's bytes are long strings that are never needed, so those are skipped 64 bytes at a time. That
//! makes it cheap to check the structure of every line. A general parser is fast enough only if most lines are skipped
//! on a guess. A field of an unexpected type reads as absent, and text is decoded only on demand, so the rest of a line
//! is still read after a wrong shape or a lone surrogate.

mod repeated;
mod strings;

use std::borrow::Cow;

use encoding_rs::UTF_8;
pub(crate) use repeated::RepeatedMembers;
use serde::Deserializer;
use smallvec::SmallVec;

/// A `match` on byte strings that compares many bytes at a time. A plain `match` has a branch for every byte, and keys
/// are matched millions of times.
macro_rules! match_key {
    ($key:ident { $($($name:literal)|+ => $arm:expr,)+ _ => $otherwise:expr $(,)? }) => {
        $(if $($key == $name)||+ { $arm } else)+ { $otherwise }
    };
}
pub(crate) use match_key;

/// The limit on nesting. It is far above the depth of any real line.
const MAX_DEPTH: usize = 512;

#[derive(Debug)]
pub(crate) struct Malformed;

pub(crate) type Walked<T = ()> = Result<T, Malformed>;

/// Nearly every method is inlined, and the others take and return a slice. That keeps the position in registers.
pub(crate) struct Walker<'a> {
    rest: &'a [u8],
    length: usize,
}

impl<'a> Walker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len() }
    }

    /// After an error, this is the start of the value that was malformed. Only `skip_container` goes further.
    pub fn position(&self) -> usize {
        self.length - self.rest.len()
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        match self.rest {
            &[byte, ..] if byte > b' ' => byte,
            _ => {
                self.rest = after_white_space(self.rest);
                self.rest.first().copied().filter(|&byte| byte > b' ').unwrap_or(0)
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, expected: u8) -> bool {
        if let [first, rest @ ..] = self.rest
            && *first == expected
        {
            self.rest = rest;
            return true;
        }
        let found = self.peek() == expected;
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Walked {
        if self.take(byte) { Ok(()) } else { Err(Malformed) }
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
            let key = self.key()?;
            member(self, key)?;
            if !self.take(b',') {
                return self.expect(b'}');
            }
        }
    }

    /// Consumes a key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Walked<&'a [u8]> {
        let key;
        (key, self.rest) = match strings::split_plain_key(self.rest) {
            Some(parts) => parts,
            None => split_any_key(self.rest)?,
        };
        Ok(key)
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
                return self.expect(b']');
            }
        }
    }

    /// Consumes a value. Each use is compiled in full, so a loop over many keys should have just one.
    #[inline(always)]
    pub fn value(&mut self) -> Walked<Json<'a>> {
        let value;
        (value, self.rest) = match strings::split_plain_string(self.rest) {
            Some(parts) => parts,
            None => {
                let length = match self.peek() {
                    b'{' | b'[' => length_of_container(self.rest),
                    _ => length_of_scalar(self.rest),
                };
                length.and_then(|length| self.rest.split_at_checked(length)).ok_or(Malformed)?
            }
        };
        Ok(Json(value))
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
        let start = self.rest;
        walk(self)?;
        Ok(Json(&start[..start.len() - self.rest.len()]))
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
        for (digits, byte) in self.rest.get(..16).unwrap_or_default().iter().enumerate() {
            match byte {
                b'0'..=b'9' => number = number * 10 + u64::from(byte - b'0'),
                b',' | b'}' if digits > 0 => {
                    (*slot, self.rest) = (number, &self.rest[digits..]);
                    return Ok(());
                }
                _ => break,
            }
        }
        (*slot, self.rest) = split_any_counter(self.rest)?;
        Ok(())
    }

    #[inline(always)]
    pub fn skip(&mut self) -> Walked {
        self.value().map(drop)
    }

    /// Consumes an object or an array, or as much of it as is well formed. It does not recurse, so no input can
    /// overflow the stack.
    #[inline(always)]
    pub fn skip_container(&mut self) -> Walked {
        // The bracket that ends the innermost open container, and those of the containers around it.
        let (mut closer, mut outer_closers) = (None, SmallVec::<[Option<u8>; 16]>::new());
        loop {
            if closer == Some(b'}') {
                self.key()?;
            }
            if let Some((_, rest)) = strings::split_plain_string(self.rest) {
                self.rest = rest;
            } else if let opener @ (b'{' | b'[') = self.peek() {
                let inner_closer = if opener == b'{' { b'}' } else { b']' };
                self.rest = self.rest.get(1..).filter(|_| outer_closers.len() < MAX_DEPTH).ok_or(Malformed)?;
                if !self.take(inner_closer) {
                    outer_closers.push(closer.replace(inner_closer));
                    continue;
                }
            } else {
                self.rest = length_of_scalar(self.rest).and_then(|length| self.rest.get(length..)).ok_or(Malformed)?;
            }
            loop {
                let Some(expected) = closer else { return Ok(()) };
                if self.take(b',') {
                    break;
                }
                self.expect(expected)?;
                closer = outer_closers.pop().flatten();
            }
        }
    }
}

/// The key that `bytes` start with, and what follows its colon.
#[inline(never)]
fn split_any_key(bytes: &[u8]) -> Walked<(&[u8], &[u8])> {
    let mut walker = Walker::new(bytes);
    if walker.peek() != b'"' {
        return Err(Malformed);
    }
    let key = walker.value()?.word();
    walker.expect(b':').map(|()| (key, walker.rest))
}

#[cold]
fn split_any_counter(bytes: &[u8]) -> Walked<(u64, &[u8])> {
    let mut walker = Walker::new(bytes);
    Ok((walker.value()?.counter(), walker.rest))
}

/// The length of the string, number or keyword that `bytes` start with, if it is well formed.
#[inline(always)]
fn length_of_scalar(bytes: &[u8]) -> Option<usize> {
    match bytes.first()? {
        b'"' => strings::string_length(bytes),
        b't' => bytes.starts_with(b"true").then_some(4),
        b'f' => bytes.starts_with(b"false").then_some(5),
        b'n' => bytes.starts_with(b"null").then_some(4),
        b'-' | b'0'..=b'9' => {
            Some(bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count())
        }
        _ => None,
    }
}

/// The length of the object or array that `bytes` start with, if it is well formed.
#[inline(never)]
fn length_of_container(bytes: &[u8]) -> Option<usize> {
    let mut walker = Walker::new(bytes);
    walker.skip_container().ok().map(|()| walker.position())
}

/// Claude Code writes no white space.
#[cold]
#[inline(never)]
fn after_white_space(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count()..]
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
            return (!word.is_empty()).then(|| UTF_8.decode_without_bom_handling(word).0);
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
        Ok(UTF_8.decode_without_bom_handling(bytes).0.into_owned())
    }
}

#[cfg(test)]
mod tests;
