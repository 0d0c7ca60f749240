//! Iterates over a finding and its repeats.

use crate::lint::Finding;

impl Finding {
    /// This finding, followed by its repeats later in the file.
    pub(crate) fn occurrences(&self) -> impl Iterator<Item = &Self> + Clone {
        [self].into_iter().chain(&self.repeats)
    }

    pub(crate) fn is_about(&self, hook: usize) -> bool {
        self.occurrences().any(|finding| finding.hook() == Some(hook))
    }
}
