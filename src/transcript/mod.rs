//! Finds Claude Code's transcripts, and reads them as typed events.
//!
//! [`find`] lists the files. A [`Reader`] goes through one of them from a [`Cursor`], and survives what real files
//! hold: torn and glued lines, runs of NUL, lone surrogates, byte order marks, CRLF, and lines of any length.
//! [`Line::events`] says what each line means.
//!
//! ```no_run
//! use cch_top::transcript::{Cursor, Entry, Reader, TranscriptEvent};
//!
//! let mut reader = Reader::open("session.jsonl", &Cursor::default())?;
//! while let Some(entry) = reader.next_entry()? {
//!     let Entry::Line(line) = entry else { continue };
//!     for event in line.events() {
//!         match event {
//!             TranscriptEvent::Prompt(text) => println!("> {}", text.decode()),
//!             TranscriptEvent::ToolCall(call) => println!("{}", call.name()),
//!             _ => {}
//!         }
//!     }
//! }
//! # Ok::<(), cch_top::transcript::ReadError>(())
//! ```

mod agent_meta;
mod cursor;
mod error;
pub(crate) mod event;
pub(crate) mod files;
mod interpret;
mod line;
mod reader;
mod record;
mod shorten;
mod splitter;
pub(crate) mod thread;
mod timestamp;
mod usage;

pub use agent_meta::AgentMetadata;
pub use cursor::Cursor;
pub use error::ReadError;
pub use event::context::{AnswerFacts, ContextEvent, ContextSource, RequestShape, SentRequest, SentSize};
pub use event::hook_run::{HookOutcome, HookRun, HookTally, HookText};
pub use event::phase::Phase;
pub use event::text::{InputValue, Text};
pub use event::{
    AgentLaunch, AgentProgress, AgentState, Compaction, ModelResponse, Permission, PlanLimit, ServerState, TaskEnd,
    TaskProgress, TaskState, TitleKind, ToolOutput, ToolUse, TranscriptEvent,
};
pub use files::{Listing, TranscriptFile, find};
pub use line::Line;
pub use reader::{DEFAULT_MAX_LINE_BYTES, Entry, Reader};
pub(crate) use thread::{Attribution, LineOrigin, Thread};
pub use usage::Usage;
pub(crate) use usage::{Counters, IterationKind};

pub use crate::text::tool_name::ToolName;
