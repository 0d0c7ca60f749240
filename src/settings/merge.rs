//! Combines the values that several sources give one setting.

use std::collections::HashSet;

use serde_json::Value;

use super::{Settings, Source};
use crate::text::secret;

impl Settings {
    /// A top-level setting after merging, with secrets masked.
    pub fn get(&self, key: &str) -> Option<Value> {
        let mut masked = secret::mask_json(&Value::from_iter([(key, self.merged(key)?)]));
        self.secrets.hide_in_json(&mut masked);
        masked.get_mut(key).map(Value::take)
    }

    /// The value of a top-level setting after merging, unmasked. `hooks` are not merged here.
    pub(crate) fn merged(&self, key: &str) -> Option<Value> {
        let mut values: Vec<_> = self.values(key).map(|(source, node)| (source, node.value)).collect();
        match key {
            "fallbackModel" => values.truncate(1),
            "availableModels" if values.first()?.0 == Source::Managed => {
                values.retain(|(source, _)| *source == Source::Managed)
            }
            "disableClaudeAiConnectors" if values.iter().any(|(_, value)| **value == true) => return Some(true.into()),
            _ => {}
        }
        let levels = if key == "extraKnownMarketplaces" { 1 } else { usize::MAX };
        values.into_iter().rev().map(|(_, value)| value.clone()).reduce(|lower, higher| merge(lower, higher, levels))
    }
}

/// Merges objects and arrays to a depth of `levels`. Below that depth, the higher value replaces the lower one whole.
fn merge(lower: Value, higher: Value, levels: usize) -> Value {
    match (lower, higher) {
        (Value::Object(mut members), Value::Object(higher)) if levels > 0 => {
            for (key, value) in higher {
                let member = members.entry(key).or_insert(Value::Null);
                *member = merge(member.take(), value, levels - 1);
            }
            members.into()
        }
        (Value::Array(lower), Value::Array(higher)) if levels > 0 => {
            let mut seen = HashSet::new();
            lower.iter().chain(&higher).filter(|item| seen.insert(*item)).cloned().collect()
        }
        (_, higher) => higher,
    }
}
