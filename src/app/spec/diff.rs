//! What changed between two versions of the protocol.

use std::collections::BTreeSet;

use crate::hook::fields::{Exchange, Field, Fields, Spec};

/// Each entry is the Markdown of one list item.
#[derive(Default)]
pub struct Drift {
    added: Vec<String>,
    removed: Vec<String>,
    changed: Vec<String>,
}

impl Drift {
    pub fn between(old: &Spec, new: &Spec) -> Self {
        let mut drift = Self::default();
        drift.exchange("Common", &old.common, &new.common);
        for (name, exchange) in &new.events {
            if !old.events.contains_key(name) {
                drift.added.push(format!("Event {}", code(name)));
            }
            drift.exchange(&code(name), old.events.get(name).unwrap_or(&Exchange::default()), exchange);
        }
        let gone = old.events.keys().filter(|name| !new.events.contains_key(*name));
        drift.removed.extend(gone.map(|name| format!("Event {}", code(name))));
        drift.added.extend(new.tools.difference(&old.tools).map(|name| format!("Tool {}", code(name))));
        drift.removed.extend(old.tools.difference(&new.tools).map(|name| format!("Tool {}", code(name))));
        drift
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }

    pub fn markdown_lines(&self) -> Vec<String> {
        if self.is_empty() {
            return vec!["No drift.".to_owned()];
        }
        let sections = [("Added", &self.added), ("Removed", &self.removed), ("Changed", &self.changed)];
        let sections = sections.into_iter().filter(|(_, items)| !items.is_empty()).map(|(title, items)| {
            [format!("## {title}"), String::new()]
                .into_iter()
                .chain(items.iter().map(|item| format!("- {item}")))
                .collect()
        });
        sections.collect::<Vec<Vec<_>>>().join(&String::new())
    }

    fn exchange(&mut self, owner: &str, old: &Exchange, new: &Exchange) {
        self.fields(&format!("{owner} input"), &old.input, &new.input);
        self.fields(&format!("{owner} output"), &old.output, &new.output);
    }

    fn fields(&mut self, place: &str, old: &Fields, new: &Fields) {
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let item = |detail| format!("{place} {}: {detail}", code(name));
            match (old.get(name), new.get(name)) {
                (None, Some(field)) => self.added.push(item(describe(field))),
                (Some(field), None) => self.removed.push(item(describe(field))),
                (Some(old), Some(new)) if old != new => self.changed.push(item(change(old, new))),
                _ => {}
            }
        }
    }
}

impl Field {
    /// Returns the possible values, if the type allows only a fixed set of strings.
    pub fn values(&self) -> Option<BTreeSet<&str>> {
        self.type_text.split(" | ").map(|part| part.strip_prefix('\'')?.strip_suffix('\'')).collect()
    }

    fn presence(&self) -> &'static str {
        if self.optional { "optional" } else { "required" }
    }
}

fn describe(field: &Field) -> String {
    format!("{}, {}", code(&field.type_text), field.presence())
}

fn change(old: &Field, new: &Field) -> String {
    let mut parts = Vec::new();
    match (old.values(), new.values()) {
        _ if old.type_text == new.type_text => {}
        (Some(before), Some(after)) if before != after => {
            parts.extend(after.difference(&before).map(|value| format!("gains {}", code(value))));
            parts.extend(before.difference(&after).map(|value| format!("loses {}", code(value))));
        }
        _ => parts.push(format!("was {}, is now {}", code(&old.type_text), code(&new.type_text))),
    }
    if old.optional != new.optional {
        parts.push(format!("is now {}", new.presence()));
    }
    parts.join(", ")
}

/// A code span, whose fence is longer than any run of backticks in it.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}
