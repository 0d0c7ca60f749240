//! One hook that was added to the builder.

use std::fmt;

use serde_json::{Value, json};

use crate::text::secret;

#[derive(Clone)]
pub(super) struct HookSpec {
    pub event: &'static str,
    pub matcher: String,
    pub handler: Value,
}

impl HookSpec {
    /// A group with this hook's matcher and the handlers of `members`.
    pub fn group_of(&self, members: &[Self]) -> Value {
        let handlers = Value::from_iter(members.iter().map(|member| member.handler.clone()));
        if self.matcher.is_empty() {
            json!({"hooks": handlers})
        } else {
            json!({"matcher": self.matcher, "hooks": handlers})
        }
    }
}

impl fmt::Debug for HookSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:?} {}", self.event, self.matcher, secret::mask_json(&self.handler))
    }
}
