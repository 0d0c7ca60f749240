//! The shapes that Claude Code demands of configuration, as written in `assets/`.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::text;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Text,
    Boolean,
    /// A number above zero.
    Positive,
    /// A whole number above zero.
    Count,
    Url,
    List,
    Object,
    OneOf(Vec<String>),
    ListOf(Box<Shape>),
    MapOf(Box<Shape>),
    Either(Vec<Shape>),
    /// Other keys are ignored.
    Record {
        required: IndexMap<String, Shape>,
        optional: IndexMap<String, Shape>,
    },
}

/// The first way in which a value departs from its shape. It never quotes the value.
#[derive(Debug)]
pub struct Defect {
    /// The keys and indices that lead to the fault.
    pub path: Vec<String>,
    pub is_missing_field: bool,
    complaint: String,
}

impl Defect {
    pub fn new(complaint: impl Into<String>) -> Self {
        Self { path: Vec::new(), is_missing_field: false, complaint: complaint.into() }
    }

    pub fn under(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }

    /// A sentence about the faulty field, or about `whole` when the fault is at the top.
    pub fn describe(&self, whole: &str) -> String {
        match self.path.as_slice() {
            [] => format!("{whole} {}", self.complaint),
            path => format!("`{}` {}", text::excerpt(&path.join("."), 48), self.complaint),
        }
    }
}

impl Shape {
    pub fn check(&self, value: &Value) -> Result<(), Defect> {
        let fits = match (self, value) {
            (Self::Text, Value::String(_)) | (Self::Boolean, Value::Bool(_)) => true,
            (Self::List, Value::Array(_)) | (Self::Object, Value::Object(_)) => true,
            (Self::Positive, _) => value.as_f64().is_some_and(|number| number > 0.0),
            (Self::Count, _) => value.as_f64().is_some_and(|number| number > 0.0 && number.fract() == 0.0),
            (Self::Url, Value::String(url)) => text::url::is_absolute(url),
            (Self::OneOf(words), Value::String(word)) => words.contains(word),
            (Self::Either(shapes), _) if shapes.iter().any(|shape| shape.check(value).is_ok()) => true,
            // A fault inside the value says more than that it fits no shape.
            (Self::Either(shapes), _) => {
                let mut defects = shapes.iter().filter_map(|shape| shape.check(value).err());
                defects.find(|defect| !defect.path.is_empty()).map_or(Ok(false), Err)?
            }
            (Self::ListOf(shape), Value::Array(items)) => {
                return items.iter().enumerate().try_for_each(|(index, item)| shape.check_member(index, item));
            }
            (Self::MapOf(shape), Value::Object(members)) => {
                return members.iter().try_for_each(|(key, member)| shape.check_member(key, member));
            }
            (Self::Record { required, optional }, Value::Object(members)) => {
                if let Some(missing) = required.keys().find(|key| !members.contains_key(*key)) {
                    return Err(Defect { is_missing_field: true, ..Defect::new(format!("has no `{missing}`")) });
                }
                let mut fields = required.iter().chain(optional);
                return fields.try_for_each(|(key, shape)| {
                    members.get(key).map_or(Ok(()), |member| shape.check_member(key, member))
                });
            }
            _ => false,
        };
        match self {
            _ if fits => Ok(()),
            Self::Url | Self::OneOf(_) if value.is_string() => Err(Defect::new(format!("must be {}", self.wanted()))),
            Self::Positive | Self::Count if value.is_number() => Err(Defect::new(format!("must be {}", self.wanted()))),
            _ => Err(Defect::new(format!("must be {}, not {}", self.wanted(), kind_of(value)))),
        }
    }

    pub fn check_member(&self, key: impl ToString, value: &Value) -> Result<(), Defect> {
        self.check(value).map_err(|defect| defect.under(key))
    }

    fn wanted(&self) -> String {
        match self {
            Self::Text => "a string".into(),
            Self::Boolean => "true or false".into(),
            Self::Positive => "a number above 0".into(),
            Self::Count => "a whole number above 0".into(),
            Self::Url => "an absolute URL".into(),
            Self::List | Self::ListOf(_) => "an array".into(),
            Self::Object | Self::MapOf(_) | Self::Record { .. } => "an object".into(),
            Self::OneOf(words) => format!("one of `{}`", words.join("`, `")),
            Self::Either(shapes) => shapes.iter().map(Self::wanted).collect::<Vec<_>>().join(" or "),
        }
    }
}

pub fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
