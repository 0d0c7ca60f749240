//! Lints a draft, and tells whether it is worse than an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use super::draft::{Draft, FindingId};
use crate::lint::context::quote;
use crate::lint::{self, Finding, Options, Severity};
use crate::settings::Hook;
use crate::settings::hook::Cause;
use crate::{Places, Setup};

/// The rule that finds a weaker copy replacing a hook. It only warns, but the hook is in effect lost.
const DISARMING_COPY: &str = "CCH043";

/// What Claude Code would load, and lint would find, if a draft were written.
pub(super) struct LintedDraft {
    pub draft: Draft,
    pub setup: Setup,
    /// The findings of every rule, because ignoring a rule does not make what it finds harmless.
    findings: Vec<Finding>,
    /// The findings of the rules that the user chose. Only these are fixed.
    chosen_findings: Vec<Finding>,
}

impl LintedDraft {
    pub fn of(draft: Draft, places: &Places, options: &Options) -> Self {
        let texts = draft.rewrites.iter().map(|(path, rewrite)| (path.clone(), rewrite.after.clone()));
        let mut setup = Setup::load_with(places, texts.collect());
        setup.assumed_executable = draft.executables.clone();
        let every_rule = Options::default().with_profile(options.profile);
        let findings = lint::check(&setup, &every_rule);
        let chosen_findings = if *options == every_rule { findings.clone() } else { lint::check(&setup, options) };
        Self { draft, setup, findings, chosen_findings }
    }

    /// Every occurrence of the findings of the chosen rules.
    pub fn chosen_occurrences(&self) -> impl Iterator<Item = &Finding> {
        self.chosen_findings.iter().flat_map(Finding::occurrences)
    }

    fn errors(&self) -> impl Iterator<Item = &Finding> {
        let all = self.findings.iter().flat_map(Finding::occurrences);
        all.filter(|finding| finding.severity() == Severity::Error || finding.code() == DISARMING_COPY)
    }

    pub fn errors_since(&self, earlier: &Self) -> Vec<&Finding> {
        let mut known: BTreeMap<FindingId, Vec<&str>> = BTreeMap::new();
        for error in earlier.errors() {
            known.entry(earlier.draft.id_of(error)).or_default().push(error.message());
        }
        let is_new = |error: &&Finding| {
            let id = self.draft.id_of(error);
            // Other fixes can change the text or line numbers that a message quotes. So a changed message counts as a
            // new error only if this draft tried to fix that very finding.
            let was_aimed_at = self.draft.fixed.contains(&id) && !earlier.draft.fixed.contains(&id);
            known.get(&id).is_none_or(|messages| was_aimed_at && !messages.contains(&error.message()))
        };
        self.errors().filter(is_new).collect()
    }

    /// Describes for the user how this draft is worse than `earlier`, if it is.
    pub fn harm_since(&self, earlier: &Self) -> Option<String> {
        if let Some(key) = self.key_repeated_since(earlier) {
            return Some(format!("the key {} would be there twice, and Claude Code keeps only the last", quote(&key)));
        }
        let loss = self
            .settings_lost_since(earlier)
            .or_else(|| self.item_lost_since(earlier))
            .or_else(|| self.hook_lost_since(earlier));
        let errors = self.errors_since(earlier);
        // Prefer an error without a fix, because that is the one that the user has to correct.
        let error = errors.iter().min_by_key(|error| error.fix.is_some());
        let error = error.map(|error| format!("lint would report {}: {}", error.code(), error.message()));
        match (loss, error) {
            (Some(loss), Some(error)) => Some(format!("{loss}, and {error}")),
            (loss, error) => loss.or(error),
        }
    }

    fn key_repeated_since(&self, earlier: &Self) -> Option<String> {
        for (file, rewrite) in &self.draft.rewrites {
            let earlier_text = earlier.draft.rewrites.get(file).map_or(&rewrite.before, |rewrite| &rewrite.after);
            let known: BTreeSet<_> = repeated_keys(earlier_text)
                .iter()
                .map(|(offset, _)| earlier.draft.disk_position(file, *offset))
                .collect();
            for (offset, key) in repeated_keys(&rewrite.after) {
                if !known.contains(&self.draft.disk_position(file, offset)) {
                    return Some(key);
                }
            }
        }
        None
    }

    fn settings_lost_since(&self, earlier: &Self) -> Option<String> {
        let mut loaded = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (key, node) in self.setup.settings().members() {
            loaded.entry(node.location().file().to_owned()).or_default().insert(key, node.value);
        }
        for (key, node) in earlier.setup.settings().members() {
            let location = node.location();
            let name = || self.setup.places().abbreviate(location.file());
            let Some(settings) = loaded.get(location.file()) else {
                return Some(format!("Claude Code would skip all of {}", name()));
            };
            let is_kept = settings.get(key).is_some_and(|now| match key {
                "permissions" => has_same_entries(node.value, now),
                _ => *now == node.value,
            });
            // Fixes are meant to change `hooks`, which are compared one by one.
            if !is_kept && key != "hooks" {
                return Some(format!("the setting {} in {} would be lost", quote(key), name()));
            }
        }
        None
    }

    fn item_lost_since(&self, earlier: &Self) -> Option<String> {
        let [before, after] = [earlier, self].map(|linted| {
            let active = linted.setup.inventory().items().filter(|(_, item)| item.is_active());
            BTreeSet::from_iter(active.map(|(kind, item)| (kind.name(), item.name())))
        });
        let (kind, name) = before.difference(&after).next()?;
        Some(format!("the {kind} {} would no longer load", quote(name)))
    }

    fn hook_lost_since(&self, earlier: &Self) -> Option<String> {
        let loaded: BTreeSet<_> =
            self.loaded_hooks().map(|hook| self.draft.disk_position_of(hook.location())).collect();
        let lost =
            earlier.loaded_hooks().find(|hook| !loaded.contains(&earlier.draft.disk_position_of(hook.location())))?;
        let file = self.setup.places().abbreviate(lost.location().file());
        let same = |hook: &&Hook| {
            self.draft.disk_position_of(hook.location()) == earlier.draft.disk_position_of(lost.location())
        };
        let reason = self.setup.hooks().iter().find(same).and_then(Hook::reason).unwrap_or("it is not read");
        Some(format!("a {} hook in {file} would no longer run ({reason})", lost.event()))
    }

    /// The hooks that count as loaded. A duplicate counts because its copy runs, and an untrusted hook counts because
    /// it runs once the folder is trusted.
    fn loaded_hooks(&self) -> impl Iterator<Item = &Hook> {
        let hooks = self.setup.hooks().iter();
        hooks.filter(|hook| matches!(hook.cause(), None | Some(Cause::Duplicate(_) | Cause::Untrusted)))
    }
}

/// Whether two values of `permissions` differ in nothing but the spelling of rules.
fn has_same_entries(before: &Value, after: &Value) -> bool {
    let is_kept = |(key, value): (&String, &Value)| match key.as_str() {
        "allow" | "ask" | "deny" => value.as_array().map(Vec::len) == after[key].as_array().map(Vec::len),
        _ => *value == after[key],
    };
    before.as_object().into_iter().flatten().all(is_kept)
}

/// Returns the offset and name of each key that is repeated within its object. Lint reports only the repeats whose
/// values differ.
fn repeated_keys(text: &str) -> Vec<(usize, String)> {
    // A parse failure is ignored here, because lint reports it as a separate error.
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let mut pending = Vec::from_iter(parsed.ok().and_then(|parsed| parsed.value));
    let mut repeated = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            ast::Value::Array(array) => pending.extend(array.elements),
            ast::Value::Object(object) => {
                let mut seen = BTreeSet::new();
                for member in object.properties {
                    let offset = member.name.start();
                    repeated.extend(seen.replace(member.name.into_string()).map(|key| (offset, key)));
                    pending.push(member.value);
                }
            }
            _ => {}
        }
    }
    repeated
}
