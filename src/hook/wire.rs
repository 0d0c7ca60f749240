//! Converts between typed values and the JSON that Claude Code sends. A round trip loses nothing.
//!
//! Derived serde code would drop a `null`, refuse a whole payload for one optional field of a new type, and quote the
//! payload in its errors.

use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

/// A payload that is not a hook's input. It names where the fault is, and never quotes the payload.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", if path.is_empty() { "the payload".to_owned() } else { format!("`{path}`") })]
pub struct DecodeError {
    path: String,
    problem: String,
}

impl DecodeError {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { path: String::new(), problem: problem.into() }
    }

    pub(super) fn below(self, step: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{step}{dot}{}", self.path), ..self }
    }

    /// The field, such as `tool_calls[0].tool_use_id`. It is empty for a fault of the whole payload.
    pub fn path(&self) -> &str {
        &self.path
    }
}

/// A type that is one JSON value in a payload.
pub(super) trait Wire: Sized {
    fn from_wire(value: &Value) -> Result<Self, DecodeError>;
    fn to_wire(&self) -> Value;
}

macro_rules! wire_primitives {
    ($($type:ty, $name:literal, $read:expr;)*) => {$(
        impl Wire for $type {
            fn from_wire(value: &Value) -> Result<Self, DecodeError> {
                $read(value).ok_or_else(|| DecodeError::new(concat!("is not ", $name)))
            }

            fn to_wire(&self) -> Value {
                self.clone().into()
            }
        }
    )*};
}

wire_primitives! {
    String, "a string", |value: &Value| value.as_str().map(str::to_owned);
    bool, "true or false", Value::as_bool;
    u64, "a whole number", Value::as_u64;
    Object, "an object", |value: &Value| value.as_object().cloned();
    Value, "JSON", |value: &Value| Some(value.clone());
}

impl Wire for f64 {
    fn from_wire(value: &Value) -> Result<Self, DecodeError> {
        value.as_f64().ok_or_else(|| DecodeError::new("is not a number"))
    }

    /// A whole number is written without `.0`, as JavaScript writes it.
    fn to_wire(&self) -> Value {
        if *self == (*self as i64) as f64 { (*self as i64).into() } else { (*self).into() }
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn from_wire(value: &Value) -> Result<Self, DecodeError> {
        let items = value.as_array().ok_or_else(|| DecodeError::new("is not an array"))?.iter().enumerate();
        items.map(|(index, item)| T::from_wire(item).map_err(|error| error.below(&format!("[{index}]")))).collect()
    }

    fn to_wire(&self) -> Value {
        self.iter().map(T::to_wire).collect()
    }
}

/// Lists a struct's keys, each with whether it is optional, so that tests can compare them with the SDK's.
#[cfg(test)]
pub(super) trait WireKeys {
    fn keys() -> Vec<(&'static str, bool)>;
}

/// An object that is being read, and the keys that fields have taken from it.
pub(super) struct ObjectReader<'a> {
    pub object: &'a Object,
    pub taken: Vec<&'static str>,
}

impl<'a> ObjectReader<'a> {
    pub fn new(value: &'a Value) -> Result<Self, DecodeError> {
        let object = value.as_object().ok_or_else(|| DecodeError::new("is not an object"))?;
        Ok(Self { object, taken: Vec::new() })
    }

    pub fn unknown_keys(&self) -> Object {
        let unknown = self.object.iter().filter(|(key, _)| !self.taken.contains(&key.as_str()));
        unknown.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// A field of a struct. Most are one key, but the common fields and a tool call are several.
pub(super) trait WireField: Sized {
    fn take(reader: &mut ObjectReader, key: &'static str) -> Result<Self, DecodeError>;
    fn put(&self, key: &str, object: &mut Object);
    /// Its keys, each with whether it is optional.
    #[cfg(test)]
    fn keys(key: &'static str) -> Vec<(&'static str, bool)>;
}

impl<T: Wire> WireField for T {
    fn take(reader: &mut ObjectReader, key: &'static str) -> Result<Self, DecodeError> {
        reader.taken.push(key);
        reader
            .object
            .get(key)
            .map_or_else(|| Err(DecodeError::new("is missing")), T::from_wire)
            .map_err(|error| error.below(key))
    }

    fn put(&self, key: &str, object: &mut Object) {
        object.insert(key.to_owned(), self.to_wire());
    }

    #[cfg(test)]
    fn keys(key: &'static str) -> Vec<(&'static str, bool)> {
        vec![(key, false)]
    }
}

/// A `null`, or a value of a type that is not known, reads as `None` and stays among the unknown keys.
impl<T: Wire> WireField for Option<T> {
    fn take(reader: &mut ObjectReader, key: &'static str) -> Result<Self, DecodeError> {
        let found = reader.object.get(key).and_then(|value| T::from_wire(value).ok());
        if found.is_some() {
            reader.taken.push(key);
        }
        Ok(found)
    }

    fn put(&self, key: &str, object: &mut Object) {
        if let Some(value) = self {
            value.put(key, object);
        }
    }

    #[cfg(test)]
    fn keys(key: &'static str) -> Vec<(&'static str, bool)> {
        vec![(key, true)]
    }
}

/// Declares structs whose fields go by their own names on the wire, or by the name after `as`.
macro_rules! wire_structs {
    ($($(#[$about:meta])* $name:ident { $($(#[$field_about:meta])* $field:ident $(as $key:literal)?: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_about])* pub $field: $type,)*
            /// The keys that this release does not know. They are written back as they came.
            pub extra: serde_json::Map<String, serde_json::Value>,
        }

        impl $crate::hook::wire::Wire for $name {
            fn from_wire(value: &serde_json::Value) -> Result<Self, $crate::hook::DecodeError> {
                let reader = &mut $crate::hook::wire::ObjectReader::new(value)?;
                Ok(Self {
                    $($field: $crate::hook::wire::WireField::take(reader, [$($key,)? stringify!($field)][0])?,)*
                    extra: reader.unknown_keys(),
                })
            }

            fn to_wire(&self) -> serde_json::Value {
                let object = &mut self.extra.clone();
                $($crate::hook::wire::WireField::put(&self.$field, [$($key,)? stringify!($field)][0], object);)*
                std::mem::take(object).into()
            }
        }

        #[cfg(test)]
        impl $crate::hook::wire::WireKeys for $name {
            fn keys() -> Vec<(&'static str, bool)> {
                <[Vec<_>]>::concat(&[$(<$type as $crate::hook::wire::WireField>::keys([$($key,)? stringify!($field)][0])),*])
            }
        }
    )*};
}

/// Declares enums of strings, which keep a value that they do not know.
macro_rules! wire_enums {
    ($($(#[$about:meta])* $name:ident { $($variant:ident = $text:literal,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
            /// A value that this release does not know.
            Unrecognised(String),
        }

        impl $name {
            /// The value on the wire.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Unrecognised(text) => text,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl $crate::hook::wire::Wire for $name {
            fn from_wire(value: &serde_json::Value) -> Result<Self, $crate::hook::DecodeError> {
                Ok(match <String as $crate::hook::wire::Wire>::from_wire(value)?.as_str() {
                    $($text => Self::$variant,)*
                    other => Self::Unrecognised(other.to_owned()),
                })
            }

            fn to_wire(&self) -> serde_json::Value {
                self.as_str().into()
            }
        }
    )*};
}

/// Implements serde's traits for a type from its two conversions, so that serde sees the wire form.
macro_rules! serde_through_json {
    ($name:ty, $to_json:expr, $from_json:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let to_json: fn(&Self) -> serde_json::Value = $to_json;
                serde::Serialize::serialize(&to_json(self), serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let from_json: fn(&serde_json::Value) -> Result<Self, $crate::hook::DecodeError> = $from_json;
                from_json(&serde::Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(super) use {serde_through_json, wire_enums, wire_structs};
