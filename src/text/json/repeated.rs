//! Passes over members that one line after another has, byte for byte.

use std::ops::Range;

use super::{Json, Walked, Walker};

/// The last run of string members that was walked. Comparing with it is much quicker than walking it again.
pub(crate) struct RepeatedMembers<const N: usize> {
    /// The keys that can be part of a run.
    keys: [&'static str; N],
    /// The run, from the value before its first key to the end of its last value, as in `"external","cwd":"/x"`.
    bytes: Vec<u8>,
    /// Where the value of each key lies in `bytes`. It is empty if the run lacks that key.
    values: [Range<usize>; N],
}

impl<const N: usize> RepeatedMembers<N> {
    pub fn new(keys: [&'static str; N]) -> Self {
        Self { keys, bytes: Vec::new(), values: [const { 0..0 }; N] }
    }

    /// Consumes a value, and a run of members after it, which may be empty. Returns their values in the order of the
    /// keys. Further members with such keys may follow.
    #[inline(always)]
    pub fn consume<'a>(&mut self, walker: &mut Walker<'a>) -> Walked<[Option<Json<'a>>; N]> {
        // Only after the end of a string is it certain that the value does not go on.
        if !self.bytes.ends_with(b"\"") || !walker.rest.starts_with(&self.bytes) {
            self.learn(walker.rest)?;
        }
        let run;
        (run, walker.rest) = walker.rest.split_at(self.bytes.len());
        Ok(std::array::from_fn(|index| run.get(self.values[index].clone()).filter(|value| !value.is_empty()).map(Json)))
    }

    #[cold]
    fn learn(&mut self, bytes: &[u8]) -> Walked {
        let mut walker = Walker::new(bytes);
        walker.skip()?;
        let mut end = walker.position();
        self.values = [const { 0..0 }; N];
        while walker.take(b',')
            && let Ok(key) = walker.key()
            && let Some(index) = self.keys.iter().position(|known| known.as_bytes() == key)
            && let Ok(Json(value @ [b'"', ..])) = walker.value()
        {
            end = walker.position();
            self.values[index] = end - value.len()..end;
        }
        bytes[..end].clone_into(&mut self.bytes);
        Ok(())
    }
}
