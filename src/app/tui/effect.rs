//! What a key can ask for that only the event loop can do.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Effect {
    Quit,
    Suspend,
    Redraw,
    ToggleMouse,
    Copy(String),
    Edit(PathBuf, usize),
    JumpToPane(u32),
    /// Types this command into a new window of tmux.
    RunInWindow(String),
}

/// What a key comes to. An error is a sentence for the footer that says why the key does nothing here.
pub(super) type KeyOutcome = Result<Option<Effect>, &'static str>;
