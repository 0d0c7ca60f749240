//! TypeScript types, and the one way in which each is written out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Deeper types are refused, which keeps every recursion over them within the stack.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Literal(String),
    /// A keyword, a number or a reference, with its type arguments.
    Name(String, Vec<Type>),
    Object(Properties),
    Union(BTreeSet<Type>),
    Intersection(Vec<Type>),
    Array(Box<Type>),
    Tuple(Vec<Type>),
    /// `Whole[Key]`.
    Index(Box<Type>, Box<Type>),
    /// A function, a mapped type or the like, which is only compared as text.
    Opaque(String),
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Property {
    pub value: Type,
    pub optional: bool,
}

impl Type {
    pub fn union(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = BTreeSet::new();
        for part in parts {
            match part {
                Self::Union(inner) => flat.extend(inner),
                other => _ = flat.insert(other),
            }
        }
        if flat.len() == 1 { flat.pop_first().expect("there is one") } else { Self::Union(flat) }
    }

    pub fn variants(&self) -> Vec<&Self> {
        match self {
            Self::Union(parts) => parts.iter().collect(),
            other => vec![other],
        }
    }

    /// The strings of a literal, or of a union or tuple of nothing else.
    pub fn literals(&self) -> Option<Vec<&str>> {
        let parts = match self {
            Self::Tuple(parts) => parts.iter().collect(),
            Self::Array(element) => element.variants(),
            other => other.variants(),
        };
        parts.into_iter().map(|part| if let Self::Literal(text) = part { Some(text.as_str()) } else { None }).collect()
    }

    pub fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Name(name, _) if name == keyword)
    }

    pub fn properties(&self) -> Option<&Properties> {
        if let Self::Object(properties) = self { Some(properties) } else { None }
    }

    /// Estimates the work of copying this type, in units of about 64 bytes.
    pub fn size(&self) -> usize {
        self.own_size() + self.parts().into_iter().map(Self::size).sum::<usize>()
    }

    /// Its [`Self::size`] without that of its parts.
    pub fn own_size(&self) -> usize {
        const TREE_NODE: usize = 12;
        match self {
            Self::Literal(text) | Self::Opaque(text) | Self::Name(text, _) => 1 + text.len() / 64,
            Self::Object(properties) => TREE_NODE + properties.keys().map(|name| 1 + name.len() / 64).sum::<usize>(),
            Self::Union(_) => TREE_NODE,
            _ => 1,
        }
    }

    pub fn depth(&self) -> usize {
        self.parts().into_iter().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Literal(_) | Self::Opaque(_) => Vec::new(),
            Self::Name(_, parts) | Self::Intersection(parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Union(parts) => parts.iter().collect(),
            Self::Object(properties) => properties.values().map(|property| &property.value).collect(),
            Self::Array(element) => vec![element],
            Self::Index(whole, key) => vec![whole, key],
        }
    }

    fn as_operand(&self) -> String {
        if matches!(self, Self::Union(_) | Self::Intersection(_)) { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Literal(text) => write!(out, "'{text}'"),
            Self::Opaque(text) => out.write_str(text),
            Self::Name(name, arguments) if arguments.is_empty() => out.write_str(name),
            Self::Name(name, arguments) => write!(out, "{name}<{}>", list(arguments)),
            Self::Object(properties) => {
                let properties = properties.iter().map(|(name, Property { value, optional })| {
                    format!("{name}{}: {value}", if *optional { "?" } else { "" })
                });
                write!(out, "{{{}}}", properties.collect::<Vec<_>>().join("; "))
            }
            Self::Union(parts) if parts.is_empty() => out.write_str("never"),
            Self::Union(parts) => out.write_str(&parts.iter().map(Self::as_operand).collect::<Vec<_>>().join(" | ")),
            Self::Intersection(parts) => {
                out.write_str(&parts.iter().map(Self::as_operand).collect::<Vec<_>>().join(" & "))
            }
            Self::Array(element) => write!(out, "{}[]", element.as_operand()),
            Self::Tuple(parts) => write!(out, "[{}]", list(parts)),
            Self::Index(whole, key) => write!(out, "{}[{key}]", whole.as_operand()),
        }
    }
}
