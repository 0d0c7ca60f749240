//! Collects the hooks under a `hooks` key as Claude Code does, whether it is in settings, a plugin or frontmatter.

use std::sync::Arc;

use serde_json::Value;

use super::document::Node;
use super::hook::{Cause, Hook};
use super::problem::{LoadError, Problem, ProblemKind};
use super::schema::SCHEMA;
use super::source::HookOrigin;
use crate::hook::Handler;
use crate::hook::catalogue::CATALOGUE;
use crate::hook::shape::{self, Shape};
use crate::text;

/// Collects the hooks of one file, plugin, skill or agent, and what is wrong with them.
pub(crate) struct HookCollector {
    origin: Arc<HookOrigin>,
    hooks: Vec<Hook>,
    problems: Vec<Problem>,
    /// Errors that make Claude Code reject the whole file, plugin or agent.
    fatal: Vec<LoadError>,
}

impl HookCollector {
    pub fn new(origin: HookOrigin) -> Self {
        Self { origin: Arc::new(origin), hooks: Vec::new(), problems: Vec::new(), fatal: Vec::new() }
    }

    pub fn report_fatal(&mut self, error: LoadError) {
        self.fatal.push(error);
    }

    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Why Claude Code refuses the whole declaration, if it does.
    pub fn fatal_error(&self) -> Option<&LoadError> {
        self.fatal.first()
    }

    /// `loss` describes the consequence of a fatal error, such as "the whole file is skipped".
    pub fn finish(mut self, loss: &str) -> (Vec<Hook>, Vec<Problem>) {
        let consequence = match self.hooks.iter().filter(|hook| hook.is_active()).count() {
            0 => loss.to_owned(),
            valid => format!("{loss}, which disables {}", text::count(valid, "valid hook")),
        };
        if let Some(error) = self.fatal.first() {
            let reason = format!("{loss}: {}", error.message);
            for hook in &mut self.hooks {
                hook.deactivate(Cause::Voided, &reason);
            }
        }
        self.problems.extend(self.fatal.into_iter().map(|error| error.with_consequence(&consequence)));
        (self.hooks, self.problems)
    }

    /// Reads a JSON document that keeps its events under `hooks`.
    pub fn read_file(&mut self, root: &Node<'_>) {
        for (key, node) in root.members().filter(|(key, _)| !SCHEMA.free_form.iter().any(|free| free == key)) {
            if key == "hooks" {
                self.read_events(&node);
            } else {
                self.read_misplaced(key, &node);
            }
        }
        for location in root.duplicate_keys() {
            let key = text::excerpt(location.pointer().rsplit('/').next().unwrap_or_default(), 40);
            let error = LoadError::new(ProblemKind::DuplicateKey, location, format!("`{key}` is set again further on"));
            self.report(error.with_consequence("this value is lost"));
        }
    }

    /// Reads the value of a `hooks` key.
    pub fn read_events(&mut self, events: &Node<'_>) {
        let error = |message: String| LoadError::new(ProblemKind::Hook, events.key_location(), message);
        let wrong_shape =
            || error(format!("`hooks` must be an object of events, not {}", shape::kind_of(events.value)));
        match events.value {
            Value::Array(items) if items.iter().any(Value::is_object) => self.report_fatal(wrong_shape()),
            Value::Object(_) if events.value["hooks"].is_array() => {
                self.report_fatal(error("`hooks` must be an object of events, not a group".to_owned()));
            }
            Value::Object(_) => {
                for (name, groups) in events.members() {
                    self.read_event(name, &groups);
                }
            }
            _ if is_empty(events.value) => {}
            _ => self.report(wrong_shape().with_consequence("it is ignored")),
        }
    }

    fn read_misplaced(&mut self, key: &str, node: &Node<'_>) {
        let misplaced = |name: &str, node: &Node<'_>| {
            LoadError::new(ProblemKind::Hook, node.key_location(), format!("`{name}` is not directly under `hooks`"))
        };
        if let Some((name, guard)) = find_guard(key, node) {
            self.report_fatal(misplaced(name, &guard));
        }
        // A brace in the wrong place leaves `hooks` inside another setting.
        let below = node.members().chain(node.get("hooks").into_iter().flat_map(|events| events.members()));
        let holds_groups = |(_, groups): &(&str, Node<'_>)| groups.items().any(|group| group.value.is_object());
        for (name, groups) in
            below.filter(|member| !is_disabled_on_purpose(key) && holds_groups(member)).chain([(key, node.clone())])
        {
            let Some(event) = CATALOGUE.event(name).filter(|_| !is_empty(groups.value)) else { continue };
            let error = misplaced(name, &groups);
            self.list_rejected(name, &groups, &error.message);
            if !event.guard {
                self.report(error.with_consequence("its hooks never run"));
            }
        }
    }

    fn read_event(&mut self, name: &str, groups: &Node<'_>) {
        let Some(event) = CATALOGUE.event(name) else {
            let shown = text::excerpt(name, 40);
            let message = format!("unknown event `{shown}`");
            self.list_rejected(name, groups, &message);
            return match find_guard(name, groups) {
                Some((guard, node)) => {
                    let message = format!("`{guard}` is under `{shown}`, not directly under `hooks`");
                    self.report_fatal(LoadError::new(ProblemKind::Hook, node.key_location(), message));
                }
                None => {
                    let error = LoadError::new(ProblemKind::UnknownEvent(shown), groups.key_location(), message);
                    self.report(error.with_consequence("its hooks never run"));
                }
            };
        };
        if let Err(defect) = Shape::List.check(groups.value) {
            let error = LoadError::new(ProblemKind::Hook, groups.location(), defect.describe(&format!("`{name}`")));
            self.list_rejected(name, groups, &error.message);
            return self.reject(name, groups, error, "its hooks never run");
        }
        for group in groups.items() {
            if let Some(error) = group_error(&group) {
                self.list_rejected(name, &group, &error.message);
                self.reject(name, &group, error, "this group never runs");
                continue;
            }
            for (mut hook, node) in self.hooks_of(name, &group) {
                if let Err(defect) = hook.handler.validate() {
                    let location = node.nearest(&defect.path).location();
                    let error = LoadError::new(ProblemKind::Hook, location, defect.describe("the handler"));
                    hook.deactivate(Cause::Malformed, &error.message);
                    self.reject(name, &node, error, "this handler never runs");
                } else if let Some(kind) = hook.handler.kind().filter(|kind| !event.handlers.contains(kind)) {
                    hook.deactivate(Cause::Unsupported, format!("{name} does not run {} handlers", kind.as_str()));
                }
                self.hooks.push(hook);
            }
        }
    }

    /// Records a malformed entry. Claude Code drops only that entry, unless that could lose a guard. In that case it
    /// rejects the whole declaration.
    fn reject(&mut self, event: &str, entry: &Node<'_>, error: LoadError, consequence: &str) {
        let is_null_event = entry.value.is_null() && entry.location().pointer().ends_with(event);
        if find_guard(event, entry).is_some() || is_guard(event) && !is_null_event {
            self.report_fatal(error);
        } else {
            self.report(error.with_consequence(consequence));
        }
    }

    /// Lists what look like the handlers of groups that Claude Code does not load.
    fn list_rejected(&mut self, event: &str, groups: &Node<'_>, reason: &str) {
        for group in groups.one_or_many() {
            for (mut hook, _) in self.hooks_of(event, &group).into_iter().filter(|(_, node)| node.value.is_object()) {
                hook.deactivate(Cause::Malformed, reason);
                self.hooks.push(hook);
            }
        }
    }

    fn hooks_of<'a>(&self, event: &str, group: &Node<'a>) -> Vec<(Hook, Node<'a>)> {
        let handlers = match group.get("hooks") {
            Some(handlers) => handlers.one_or_many(),
            None => is_bare_handler(group).then(|| group.clone()).into_iter().collect(),
        };
        let (event, matcher) = (Arc::<str>::from(event), group.text("matcher").map(Arc::<str>::from));
        let hook = |node: &Node<'_>| Hook {
            event: event.clone(),
            matcher: matcher.clone(),
            handler: Handler::new(node.value.clone()),
            origin: self.origin.clone(),
            location: node.location(),
            matcher_location: group.nearest(&["matcher"]).location(),
            inactive: None,
        };
        handlers.into_iter().map(|node| (hook(&node), node)).collect()
    }
}

fn group_error(group: &Node<'_>) -> Option<LoadError> {
    let check = |key: &str, shape: Shape| group.value.get(key).map_or(Ok(()), |value| shape.check_member(key, value));
    let checked = Shape::Object.check(group.value).and_then(|()| check("matcher", Shape::Text));
    let (location, message) = match checked.and_then(|()| check("hooks", Shape::List)) {
        Err(defect) => (group.nearest(&defect.path).location(), defect.describe("a group")),
        Ok(()) if group.get("hooks").is_some() => return None,
        Ok(()) if is_bare_handler(group) => {
            (group.location(), "the handler is not in a group's `hooks` array".to_owned())
        }
        Ok(()) => (group.location(), "the group has no `hooks` array".to_owned()),
    };
    Some(LoadError::new(ProblemKind::Hook, location, message))
}

/// Whether the key's name suggests that the hooks under it were disabled on purpose.
fn is_disabled_on_purpose(key: &str) -> bool {
    let marks = ["disable", "inactive", "off", "old", "bak", "backup", "example", "optional", "unused"];
    key.starts_with(['_', '$', '/', '#']) || marks.iter().any(|mark| key.to_lowercase().contains(mark))
}

fn is_bare_handler(group: &Node<'_>) -> bool {
    group.get("type").or_else(|| group.get("command")).is_some()
}

fn is_guard(name: &str) -> bool {
    CATALOGUE.event(name).is_some_and(|event| event.guard)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

/// Finds a guard event that is not empty, at this member or anywhere below it.
fn find_guard<'k, 'a: 'k>(key: &'k str, node: &Node<'a>) -> Option<(&'k str, Node<'a>)> {
    if is_guard(key) && !is_empty(node.value) {
        return Some((key, node.clone()));
    }
    node.members().chain(node.items().map(|item| ("", item))).find_map(|(key, child)| find_guard(key, &child))
}
