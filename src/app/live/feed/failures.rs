//! Counts how often the same call has failed in a row.

use foldhash::HashMap;

/// A call that has failed this often is in a loop.
pub(crate) const LOOP_FAILURES: usize = 3;
/// This bounds memory for a thread in which ever new calls fail.
const MAX_FAILING_CALLS: usize = 256;

/// By a key that is the same for each repeat of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FailureStreaks(HashMap<u64, usize>);

impl FailureStreaks {
    pub fn is_edit(tool: &str) -> bool {
        matches!(tool, "Edit" | "MultiEdit" | "NotebookEdit" | "Write")
    }

    /// Returns how often the call has now failed. A successful edit ends all streaks: to run a failing test again after
    /// changing the code is ordinary work.
    pub fn note(&mut self, key: u64, is_edit: bool, is_error: bool) -> usize {
        if (is_edit && !is_error) || self.0.len() > MAX_FAILING_CALLS {
            self.0.clear();
        }
        if !is_error {
            self.0.remove(&key);
            return 0;
        }
        let failures = self.0.entry(key).or_default();
        *failures += 1;
        *failures
    }

    pub fn is_failing(&self, key: u64) -> bool {
        self.0.contains_key(&key)
    }
}
