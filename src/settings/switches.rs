//! Settings that turn hooks off, and Claude Code's rule that equal handlers run only once.

use std::collections::HashMap;
use std::ffi::OsString;

use serde_json::Value;

use super::hook::Cause;
use super::{Hook, Location, Scope, Settings, Source};
use crate::hook::matcher::Matcher;

impl Settings {
    /// Deactivates the hooks that a switch silences, then those that a later copy replaces.
    pub(crate) fn resolve(&self, hooks: &mut [Hook]) {
        let disabled = self.hooks_disabled();
        let mut locks = self.layers_of(Source::Managed).filter_map(|layer| layer.written("allowManagedHooksOnly"));
        let managed_only = locks.next().filter(|lock| lock.value != false).map(|lock| lock.key_location());
        let plugins_only = self.plugin_only_lock(|kind| kind == "hooks");

        for hook in hooks.iter_mut() {
            let is_managed = hook.scope() == Scope::Managed;
            let mut silence =
                |switch: &Location, reason: String| hook.deactivate(Cause::Switch(switch.clone()), reason);
            if let Some((source, switch)) =
                disabled.as_ref().filter(|(source, _)| *source == Source::Managed || !is_managed)
            {
                silence(switch, format!("`disableAllHooks` is set in {} settings", source.as_str()));
            }
            if let Some(switch) = managed_only.as_ref().filter(|_| !is_managed) {
                silence(switch, "`allowManagedHooksOnly` is set in managed settings".to_owned());
            }
            if let Some(switch) = plugins_only.as_ref().filter(|_| !is_managed && hook.plugin_id().is_none()) {
                let reason = "`strictPluginOnlyCustomization` allows only the hooks of plugins and managed settings";
                hook.deactivate(Cause::Switch(switch.clone()), reason);
            }
            if let Some(switch) = self.url_refusal(hook) {
                hook.deactivate(Cause::Switch(switch), "`allowedHttpHookUrls` does not allow the URL");
            }
        }
        remove_duplicates(hooks);
    }

    /// The `disableAllHooks: true` that is in effect.
    fn hooks_disabled(&self) -> Option<(Source, Location)> {
        // A project, which anyone may have written, cannot undo the user's `true`.
        let mut values =
            self.values("disableAllHooks").filter(|(source, node)| *source != Source::Project || node.value == true);
        values.next().filter(|(_, node)| node.value == true).map(|(source, node)| (source, node.key_location()))
    }

    /// Where managed settings set `strictPluginOnlyCustomization`, if it covers a kind of item that `is_wanted`
    /// accepts.
    pub(crate) fn plugin_only_lock(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Location> {
        let mut locks = self.layers_of(Source::Managed).filter_map(|layer| layer.get("strictPluginOnlyCustomization"));
        let lock = locks.find(|lock| {
            lock.value == false
                || lock.value == true
                || lock.items().filter_map(|kind| kind.value.as_str()).any(&is_wanted)
        })?;
        (lock.value != false).then(|| lock.key_location())
    }

    fn url_refusal(&self, hook: &Hook) -> Option<Location> {
        let url = hook.handler.url().filter(|_| hook.handler.kind() == Some(crate::hook::HandlerType::Http))?;
        let lists: Vec<_> = self.values("allowedHttpHookUrls").collect();
        let (highest, list) = lists.first()?;
        let binds = hook.source() != Source::Managed || *highest == Source::Managed;
        let mut patterns =
            lists.iter().filter_map(|(_, list)| list.value.as_array()).flatten().filter_map(Value::as_str);
        (binds && !patterns.any(|pattern| url_matches(pattern, url))).then(|| list.key_location())
    }
}

/// `*` stands for any text. Hosts compare without case or a final dot.
pub(crate) fn url_matches(pattern: &str, url: &str) -> bool {
    let normalise = |url: &str| {
        let host = crate::text::url::host_of(url);
        url.replacen(host, &host.trim_end_matches('.').replace(".:", ":").to_lowercase(), 1)
    };
    crate::text::wildcard::matches(&normalise(pattern), &normalise(url))
}

/// Names the set of sources within which Claude Code runs equal handlers only once.
pub(crate) fn pool(hook: &Hook) -> OsString {
    match hook.source() {
        Source::Managed => "managed".into(),
        Source::User | Source::Project | Source::Local | Source::Flag => "settings".into(),
        Source::Plugin => hook.plugin_id().unwrap_or_default().into(),
        Source::Skill | Source::Agent => hook.location.file().as_os_str().to_owned(),
    }
}

/// A hook is a duplicate when later copies of its handler fire whenever it would.
fn remove_duplicates(hooks: &mut [Hook]) {
    let mut later: HashMap<_, HashMap<String, Location>> = HashMap::new();
    for hook in hooks.iter_mut().rev().filter(|hook| hook.is_active()) {
        let Some(event) = hook.known_event() else { continue };
        let copies = later.entry((pool(hook), &event.name, hook.handler.identity())).or_default();
        let written = hook.matcher.clone();
        let occasions = match Matcher::new(event, written.as_deref()) {
            Matcher::Names(names) => names,
            matcher if matcher.matches_everything() => vec!["*"],
            _ => Vec::from_iter(written.as_deref()),
        };
        let covering: Option<Vec<_>> = occasions.iter().map(|name| copies.get(*name).or(copies.get("*"))).collect();
        match covering.and_then(|covering| covering.first().copied().cloned()) {
            Some(copy) => {
                let reason = format!("the same handler runs once, as written at {copy}");
                hook.deactivate(Cause::Duplicate(copy), reason);
            }
            None => copies.extend(occasions.iter().map(|name| (name.to_string(), hook.location.clone()))),
        }
    }
}
