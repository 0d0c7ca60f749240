//! The automatic fix that a finding can carry. The program decides which fixes to apply, and writes them.

use std::fmt;
use std::path::PathBuf;

use crate::settings::document::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Safety {
    /// The intent is unambiguous, and the fix only makes the hook do what it says.
    Safe,
    /// The fix changes which calls a hook sees, or relies on a guess.
    Unsafe,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Change {
    /// Edits the text of the finding's own file. Only JSON files are ever edited.
    Edits(Vec<Edit>),
    MakeExecutable(PathBuf),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Fix {
    pub safety: Safety,
    pub change: Change,
}

/// Leaves the change out, since its text can hold secrets.
impl fmt::Debug for Fix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Fix({:?})", self.safety)
    }
}
