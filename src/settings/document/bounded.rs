//! Reads any format into a JSON value, within limits: YAML aliases and property lists can expand without end.

use std::cell::Cell;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::tree::MAX_DEPTH;

/// Roughly the bytes of memory that one document may take.
const BUDGET: usize = 8 << 20;

/// A value that was read within the limits. If a key is repeated, the last value wins, as in Claude Code.
pub(crate) struct BoundedValue(pub Value);

impl BoundedValue {
    /// The two limit errors start with these words. Callers match on them, because serde's errors carry only text.
    pub const TOO_LARGE: &str = "it expands too far";
    pub const TOO_DEEP: &str = "it is nested more than";

    /// Reads a value that may take about `budget` bytes of memory.
    pub fn within<'de, D: Deserializer<'de>>(budget: usize, deserializer: D) -> Result<Self, D::Error> {
        Limits { budget: &Cell::new(budget), depth: 0 }.deserialize(deserializer).map(Self)
    }
}

impl<'de> Deserialize<'de> for BoundedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::within(BUDGET, deserializer)
    }
}

#[derive(Clone, Copy)]
struct Limits<'a> {
    budget: &'a Cell<usize>,
    depth: usize,
}

impl Limits<'_> {
    fn spend<E: Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes);
        left.map(|left| self.budget.set(left)).ok_or_else(|| E::custom(BoundedValue::TOO_LARGE))
    }
}

impl<'de> DeserializeSeed<'de> for Limits<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > MAX_DEPTH {
            return Err(D::Error::custom(format!("{} {MAX_DEPTH} levels deep", BoundedValue::TOO_DEEP)));
        }
        self.spend(size_of::<Value>())?;
        deserializer.deserialize_any(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> Visitor<'de> for Limits<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Value, E> {
        self.spend(value.len()).map(|()| value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            // A key inside a key is escaped again, which doubles its backslashes at every level.
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            self.spend(key.len())?;
            members.insert(key, value);
        }
        Ok(members.into())
    }
}
