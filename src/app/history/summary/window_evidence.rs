//! What a transcript shows of a thread's context window.

use serde::{Deserialize, Serialize};

/// The evidence for the size of one thread's context window. It is stored in `history.db`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WindowEvidence {
    /// The latest indication of the window's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sign: Option<Sign>,
    /// The size of the largest prompt since `sign`, in tokens.
    pub(crate) largest_prompt: u64,
    recent: RecentPrompts,
    /// Whether the model changed in this range of lines. If so, earlier lines say nothing about the current window.
    #[serde(skip)]
    starts_afresh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sign {
    /// Claude Code stated the window's size, in tokens.
    Stated(u64),
    /// Claude Code compacted automatically at `at` tokens. `after` holds the sizes of the prompts just before that.
    Compacted { at: u64, after: RecentPrompts },
}

/// The sizes of the last two prompts, oldest first. An unknown size is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentPrompts([u64; 2]);

impl RecentPrompts {
    /// Returns a prompt size that is known to be below the compaction threshold. That is the older of the two, since
    /// the last prompt may be the one that passed the threshold.
    pub fn below_threshold(self) -> Option<u64> {
        Some(self.0[0]).filter(|&tokens| tokens > 0)
    }

    /// Adds a prompt's size. A repeated size is ignored, because every line of one reply reports the same size.
    fn with(self, tokens: u64) -> Self {
        if tokens == 0 || tokens == self.0[1] { self } else { Self([self.0[1], tokens]) }
    }

    fn followed_by(self, later: Self) -> Self {
        later.0.into_iter().fold(self, Self::with)
    }
}

impl WindowEvidence {
    pub fn is_empty(&self) -> bool {
        self.sign.is_none() && self.largest_prompt == 0
    }

    pub fn note_prompt(&mut self, tokens: u64) {
        self.largest_prompt = self.largest_prompt.max(tokens);
        self.recent = self.recent.with(tokens);
    }

    pub fn note_stated(&mut self, window: u64) {
        self.sign = Some(Sign::Stated(window));
        self.largest_prompt = 0;
    }

    pub fn note_automatic_compaction(&mut self, tokens_before: u64) {
        self.sign = Some(Sign::Compacted { at: tokens_before, after: self.recent });
        self.largest_prompt = 0;
    }

    pub fn note_model_change(&mut self) {
        *self = Self { starts_afresh: true, ..Self::default() };
    }

    /// Merges in the evidence of lines that were read later.
    pub fn merge(&mut self, later: Self) {
        if later.starts_afresh {
            *self = later;
            return;
        }
        match later.sign {
            Some(Sign::Stated(window)) => self.note_stated(window),
            Some(Sign::Compacted { at, after }) => {
                self.sign = Some(Sign::Compacted { at, after: self.recent.followed_by(after) });
                self.largest_prompt = 0;
            }
            None => {}
        }
        self.largest_prompt = self.largest_prompt.max(later.largest_prompt);
        self.recent = self.recent.followed_by(later.recent);
    }
}
