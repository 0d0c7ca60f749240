//! One paid request, and how its copies are merged.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::call::Call;
use crate::system::time::Millis;
use crate::transcript::Thread;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    /// A hash of what identifies the request across files and folders.
    pub key: u64,
    /// The earliest time among its copies.
    pub time: Millis,
    /// The call of the model that answered.
    pub call: Call,
    /// Any further calls that were billed. They are boxed to save memory: few requests have any, and every request of a
    /// history is held in memory.
    #[expect(clippy::box_collection)]
    pub other_calls: Option<Box<Vec<Call>>>,
    /// It has a stop reason. Without one, its output count may be a placeholder.
    pub is_confirmed: bool,
    /// The `session_hash` of the session that made it, if all that was read of it are a fork's copies. It is not stored.
    pub copied_from: Option<NonZeroU64>,
    pub claim: Claim,
}

/// Decides which copy of a request is the original, and so which thread the cost is assigned to. The smallest claim
/// wins. The fields are compared in the order in which they are declared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Claim {
    /// How far the copy is from an original line, as a sum of the constants below.
    pub distance: u8,
    pub time: Millis,
    pub is_background: bool,
    pub file_born: Millis,
    pub thread: Arc<Thread>,
}

impl Claim {
    pub const FORKED: u8 = 4;
    pub const EMBEDDED: u8 = 2;
    pub const SIDECHAIN: u8 = 1;
}

impl Request {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        std::iter::once(&self.call).chain(self.other_calls.iter().flat_map(|calls| calls.iter()))
    }

    /// Merges another copy of this request. The result does not depend on the order of the copies, or on repeats.
    pub fn absorb(&mut self, copy: Self) {
        self.time = self.time.min(copy.time);
        self.copied_from = self.copied_from.min(copy.copied_from);
        if copy.completeness() > self.completeness() {
            self.call = copy.call;
            self.other_calls = copy.other_calls;
            self.is_confirmed = copy.is_confirmed;
        }
        if copy.claim < self.claim {
            self.claim = copy.claim;
        }
    }

    /// Ranks copies by how complete they are. The calls are compared last, only so that a tie does not depend on the
    /// order of reading.
    fn completeness(&self) -> impl Ord {
        let sum = |count: fn(&Call) -> u64| self.calls().map(count).fold(0, u64::saturating_add);
        (
            sum(|call| call.tokens.output),
            self.is_confirmed,
            sum(|call| call.tokens.all()),
            &self.call,
            &self.other_calls,
        )
    }
}
