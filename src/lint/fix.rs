//! What would mend a finding.

use std::fmt;
use std::path::PathBuf;

use crate::settings::document::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Safety {
    /// It makes the hook do what it plainly says, and there is no other reading.
    Safe,
    /// It changes which calls a hook sees, or rests on a guess.
    Unsafe,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Change {
    /// To the text of the finding's own file. Only JSON files are ever edited.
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
