//! The fields that every event has.

use super::values::{EffortLevel, PermissionMode};
use crate::hook::wire::{DecodeError, Object, ObjectReader, WireField, wire_structs};

/// Declares `Common`. Its fields are in the same JSON object as the event's own, so the event keeps the unknown keys
/// and `Common` has no `extra`.
macro_rules! common {
    ($($(#[$about:meta])* $field:ident: $type:ty,)*) => {
        /// The fields that every event has.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Common {
            $($(#[$about])* pub $field: $type,)*
        }

        impl WireField for Common {
            fn take(reader: &mut ObjectReader, _: &'static str) -> Result<Self, DecodeError> {
                Ok(Self { $($field: WireField::take(reader, stringify!($field))?,)* })
            }

            fn put(&self, _: &str, object: &mut Object) {
                $(self.$field.put(stringify!($field), object);)*
            }

            #[cfg(test)]
            fn keys(_: &'static str) -> Vec<(&'static str, bool)> {
                [$(<$type>::keys(stringify!($field))),*].concat()
            }
        }
    };
}

common! {
    /// The session. It changes on `/clear`.
    session_id: String,
    /// The session's transcript, which may lag behind the event.
    transcript_path: String,
    /// The working directory, which follows `cd` and worktrees.
    cwd: String,
    /// An id that all events of one prompt share.
    prompt_id: Option<String>,
    /// How permissions are asked for.
    permission_mode: Option<PermissionMode>,
    /// The subagent's id, present only inside a subagent. Use this, and not `agent_type`, to tell a subagent from the
    /// main thread.
    agent_id: Option<String>,
    /// The subagent's type, or the main thread's under `--agent`.
    agent_type: Option<String>,
    /// How hard the model thinks.
    effort: Option<Effort>,
    /// The model's id, which may end in `[1m]`.
    model: Option<String>,
    /// The model's window.
    context_window: Option<ContextWindow>,
    /// A folder for temporary files.
    scratchpad_dir: Option<String>,
}

wire_structs! {
    /// How hard the model thinks.
    Effort {
        /// The level.
        level: EffortLevel,
    }

    /// The model's window.
    ContextWindow {
        /// Its size, in tokens.
        context_window_size: u64,
    }
}
