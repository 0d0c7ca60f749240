//! The input of a hook: a struct for each event, and the types of their fields.

mod calls;
mod common;
mod permission;
mod sessions;
mod turns;
mod values;

pub use calls::*;
pub use common::{Common, ContextWindow, Effort};
pub use permission::*;
use serde_json::Value;
pub use sessions::*;
pub use turns::*;
pub use values::*;

use super::wire::{DecodeError, ObjectReader, Wire, WireField, serde_through_json};

const MAX_DEPTH: usize = 64;
const NAME_KEY: &str = "hook_event_name";

/// One of the structs that [`Event`] holds. It cannot be implemented elsewhere.
pub trait EventType: sealed::Sealed {
    /// The event's name, as in settings.
    const NAME: &'static str;
}

pub(super) mod sealed {
    pub trait Sealed: Sized + 'static {
        fn from_event(event: &super::Event) -> Option<&Self>;
    }
}

macro_rules! events {
    ($($name:ident)*) => {
        /// The input of any hook.
        ///
        /// With serde, it and each event's struct have the form that Claude Code sends, unknown fields included.
        /// Prefer [`Event::decode`] for a hook's stdin, since `serde_json` refuses text with a lone surrogate.
        ///
        /// ```
        /// use cch_top::hook::{Event, Tool};
        ///
        /// let payload = br#"{"hook_event_name": "PreToolUse", "session_id": "1", "transcript_path": "/t.jsonl", "cwd": "/shop",
        ///     "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "toolu_1", "new_field": 7}"#;
        /// let Event::PreToolUse(event) = Event::decode(payload)? else { unreachable!() };
        /// assert!(matches!(&event.tool, Tool::Bash(bash) if bash.command == "ls"));
        /// assert_eq!(event.extra["new_field"], 7);
        /// # Ok::<(), cch_top::hook::DecodeError>(())
        /// ```
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name($name),)*
            /// An event that this release does not know.
            Unrecognised(UnrecognisedEvent),
        }

        impl Event {
            /// Its `hook_event_name`.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$name(_) => stringify!($name),)*
                    Self::Unrecognised(event) => &event.name,
                }
            }

            /// The fields that every event has.
            pub fn common(&self) -> &Common {
                match self {
                    $(Self::$name(event) => &event.common,)*
                    Self::Unrecognised(event) => &event.common,
                }
            }

            /// The payload again, with any changes that were made to the fields.
            pub fn to_json(&self) -> Value {
                match self {
                    $(Self::$name(event) => payload_of(event),)*
                    Self::Unrecognised(event) => event.to_wire(),
                }
            }

            fn decode_as(name: &str, payload: &Value) -> Result<Self, DecodeError> {
                Ok(match name {
                    $(stringify!($name) => {
                        let mut event = $name::from_wire(payload)?;
                        event.extra.shift_remove(NAME_KEY);
                        Self::$name(event)
                    })*
                    _ => Self::Unrecognised(UnrecognisedEvent::from_wire(payload)?),
                })
            }

            /// Each event's keys, with whether they are optional.
            #[cfg(test)]
            pub(super) fn keys() -> Vec<(&'static str, Vec<(&'static str, bool)>)> {
                vec![$((stringify!($name), <$name as super::wire::WireKeys>::keys())),*]
            }
        }

        $(
            impl EventType for $name {
                const NAME: &'static str = stringify!($name);
            }

            serde_through_json!($name, payload_of, |payload| match Event::from_json(payload)? {
                Event::$name(event) => Ok(event),
                _ => Err(DecodeError::new(concat!("is not ", stringify!($name))).below(NAME_KEY)),
            });

            impl sealed::Sealed for $name {
                fn from_event(event: &Event) -> Option<&Self> {
                    if let Event::$name(inner) = event { Some(inner) } else { None }
                }
            }
        )*
    };
}

/// Calls a macro with the name of every event.
macro_rules! with_all_events {
    ($callback:ident) => {
        $callback! {
            PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied
            PreSkillShellCommand Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Setup Stop
            StopFailure Interrupt SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch
            TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange InstructionsLoaded
            WorktreeCreate WorktreeRemove CwdChanged MessageDisplay FileChanged DirectoryAdded
        }
    };
}
pub(super) use with_all_events;

with_all_events!(events);

super::wire::wire_structs! {
    /// An event that this release does not know. Its own fields are in `extra`.
    UnrecognisedEvent {
        /// Its name.
        name as "hook_event_name": String,
        /// The fields that every event has.
        common: Common,
    }
}

impl Event {
    /// Decodes a hook's input. An event, a field or a value that is not known yet is kept, and is not an error.
    /// Lone surrogates and bytes that are not UTF-8 become U+FFFD, so that odd text cannot get a call past a guard.
    pub fn decode(payload: &[u8]) -> Result<Self, DecodeError> {
        Self::from_json(&parse(payload)?)
    }

    /// Like [`Event::decode`], for JSON that is already parsed.
    pub fn from_json(payload: &Value) -> Result<Self, DecodeError> {
        let mut reader = ObjectReader::new(payload)?;
        if let Some((key, _)) = reader.object.iter().find(|(_, value)| is_deeper_than(value, MAX_DEPTH - 1)) {
            return Err(too_deep().below(&crate::text::excerpt(key, 40)));
        }
        Self::decode_as(&String::take(&mut reader, NAME_KEY)?, payload)
    }
}

serde_through_json!(Event, Event::to_json, Event::from_json);
serde_through_json!(UnrecognisedEvent, Wire::to_wire, Wire::from_wire);

fn payload_of<E: EventType + Wire>(event: &E) -> Value {
    let mut payload = event.to_wire();
    payload[NAME_KEY] = E::NAME.into();
    payload
}

pub(super) fn parse(payload: &[u8]) -> Result<Value, DecodeError> {
    serde_json::from_str(&crate::text::repair_json(payload)).map_err(|error| match error.to_string() {
        message if message.starts_with("recursion limit") => too_deep(),
        message => DecodeError::new(format!("is not JSON: {message}")),
    })
}

fn too_deep() -> DecodeError {
    DecodeError::new(format!("is nested more than {MAX_DEPTH} levels deep"))
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper_than(item, levels - 1)),
        Value::Object(members) => levels == 0 || members.values().any(|member| is_deeper_than(member, levels - 1)),
        _ => false,
    }
}
