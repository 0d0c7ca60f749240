//! Which events count as something that was said, and whether their text matches.

use std::borrow::Cow;
use std::ops::Range;

use clap::ValueEnum;

use super::pattern::Pattern;
use crate::app::insight::sections::text_of_member;
use crate::system::time::Millis;
use crate::transcript::{InputValue, Text, TranscriptEvent};

/// Deeper values are not searched. No tool's input comes near this.
const MAX_DEPTH: usize = 64;
/// A longer input is not copied to put the tool's name before it.
const LONGEST_COPY: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum TextKind {
    Prompt,
    Reply,
    #[value(alias = "tool-call", alias = "call")]
    ToolCall,
    #[value(alias = "tool-result", alias = "result")]
    ToolResult,
    Message,
    Thinking,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Query {
    pub pattern: Pattern,
    /// An empty list stands for all but thinking.
    pub kinds: Vec<TextKind>,
    pub period: Range<Millis>,
}

impl TextKind {
    pub const ALL: [Self; 6] =
        [Self::Prompt, Self::Reply, Self::ToolCall, Self::ToolResult, Self::Message, Self::Thinking];

    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Reply => "reply",
            Self::ToolCall => "tool_call",
            Self::ToolResult => "tool_result",
            Self::Message => "message",
            Self::Thinking => "thinking",
        }
    }

    /// Its name where room is short.
    pub fn word(self) -> &'static str {
        self.name().trim_start_matches("tool_")
    }
}

impl Query {
    pub fn of_any_time(pattern: Pattern, kinds: impl IntoIterator<Item = TextKind>) -> Self {
        Self { pattern, kinds: kinds.into_iter().collect(), period: Millis::MIN..Millis::MAX }
    }

    pub fn covers(&self, kind: TextKind) -> bool {
        if self.kinds.is_empty() { kind != TextKind::Thinking } else { self.kinds.contains(&kind) }
    }

    /// The event's kind and its text, if that matches. The text is not masked.
    pub(super) fn matching_text<'a>(&self, event: &'a TranscriptEvent) -> Option<(TextKind, Cow<'a, str>)> {
        if let TranscriptEvent::ToolCall(call) = event
            && self.covers(TextKind::ToolCall)
        {
            let (name, mut members) = (call.name(), call.input.members());
            let matching = members.iter().position(|(_, value)| self.is_in_value(*value, 0));
            let index = matching.or_else(|| self.pattern.find(name.as_str()).map(|_| 0))?;
            let shown = (index < members.len()).then(|| members.swap_remove(index));
            let shown = shown.map(|(key, value)| text_of_member(call.input, &key, value)).unwrap_or_default();
            let is_long = matching.is_some() && shown.len() > LONGEST_COPY;
            return Some((
                TextKind::ToolCall,
                if is_long { shown } else { format!("{} {shown}", name.as_str()).into() },
            ));
        }
        let (kind, text) = plain_text(event).filter(|(kind, _)| self.covers(*kind))?;
        let text = text.decode();
        (!text.is_empty() && self.pattern.find(&*text).is_some()).then_some((kind, text))
    }

    /// Keys are left out, since nobody said them.
    fn is_in_value(&self, value: InputValue, depth: usize) -> bool {
        let is_in = |inner: InputValue| depth < MAX_DEPTH && self.is_in_value(inner, depth + 1);
        match value.as_written().first() {
            Some(b'{') => value.members().into_iter().any(|(_, member)| is_in(member)),
            Some(b'[') => value.items().into_iter().any(is_in),
            Some(b'"') => value.text().is_some_and(|text| self.pattern.find(&*text).is_some()),
            Some(b'-' | b'0'..=b'9') => self.pattern.find(value.as_written()).is_some(),
            _ => false,
        }
    }
}

fn plain_text<'a, 'line>(event: &'a TranscriptEvent<'line>) -> Option<(TextKind, &'a Text<'line>)> {
    Some(match event {
        TranscriptEvent::Prompt(text) | TranscriptEvent::Command(text) => (TextKind::Prompt, text),
        TranscriptEvent::Reply(text) => (TextKind::Reply, text),
        TranscriptEvent::Thinking(text) => (TextKind::Thinking, text),
        TranscriptEvent::TeamMessage { text, .. } => (TextKind::Message, text),
        TranscriptEvent::ToolResult(result) => (TextKind::ToolResult, &result.content),
        _ => return None,
    })
}
