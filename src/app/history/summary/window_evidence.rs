//! What a transcript shows of a thread's context window.

use serde::{Deserialize, Serialize};

/// It is stored in `history.db`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WindowEvidence {
    /// The latest line that told of the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sign: Option<Sign>,
    /// The largest prompt since then.
    pub(crate) largest_prompt: u64,
    recent: RecentPrompts,
    /// The model changed in this run of lines, so earlier lines say nothing of the present window.
    #[serde(skip)]
    starts_afresh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sign {
    /// Claude Code named the window.
    Stated(u64),
    /// It compacted by itself at this size, after these prompts.
    Compacted { at: u64, after: RecentPrompts },
}

/// The sizes of the last two prompts, oldest first. One that is not known is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentPrompts([u64; 2]);

impl RecentPrompts {
    /// The last prompt may be the one that passed the threshold. The one before it did not.
    pub fn below_threshold(self) -> Option<u64> {
        Some(self.0[0]).filter(|&tokens| tokens > 0)
    }

    /// Every line of one reply repeats its size.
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

    /// Takes in the evidence of lines that were read later.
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
