//! Which handlers one occurrence of an event starts, and why the others do not. Nothing is run.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::analysis::condition::{self, CallContext, Condition};
use crate::hook::catalogue::EventInfo;
use crate::hook::matcher::Matcher;
use crate::settings::hook::Cause;
use crate::settings::switches::pool;
use crate::settings::{Hook, Source};
use crate::{Setup, text};

const EXCERPT_COLUMNS: usize = 48;

/// One occurrence of an event, as far as it is known.
pub struct Occurrence<'a> {
    pub event: &'static EventInfo,
    /// What matchers are compared with, such as the tool's name.
    pub value: Option<&'a str>,
    pub tool_input: Option<&'a Value>,
}

/// Whether one hook fires, and why.
pub struct Firing<'a> {
    pub hook: &'a Hook,
    /// This is `None` when that is only known at run time.
    pub fires: Option<bool>,
    pub reason: String,
}

/// Writes the hook's own JSON, adds `fires`, and replaces the hook's `reason` with this one.
impl Serialize for Firing<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serde_json::to_value(self.hook).map_err(serde::ser::Error::custom)?;
        json["fires"] = self.fires.into();
        json["reason"] = self.reason.as_str().into();
        json.serialize(serializer)
    }
}

impl Occurrence<'_> {
    /// Every hook of the event, in the order of [`Setup::hooks`], then those in files that are not read.
    pub fn firings<'s>(&self, setup: &'s Setup) -> Vec<Firing<'s>> {
        let hooks = setup.hooks().iter().chain(setup.misplaced_hooks().iter().flat_map(|misplaced| &misplaced.hooks));
        let mut firings: Vec<_> =
            hooks.filter(|hook| self.concerns(hook)).map(|hook| self.firing(hook, setup)).collect();
        merge_copies(&mut firings, setup);
        merge_with_managed(&mut firings);
        firings
    }

    fn concerns(&self, hook: &Hook) -> bool {
        let is_agents_stop = hook.source() == Source::Agent && hook.event() == "Stop";
        hook.event().eq_ignore_ascii_case(&self.event.name) || is_agents_stop && self.event.name == "SubagentStop"
    }

    fn firing<'s>(&self, hook: &'s Hook, setup: &Setup) -> Firing<'s> {
        let obstacles = [
            check_active(hook),
            self.check_matcher(hook),
            self.check_condition(hook, setup),
            self.check_timing(hook),
            check_owner(hook),
        ];
        // An obstacle that is certain is reported in preference to an earlier one that is only possible.
        let obstacle = obstacles.into_iter().flatten().min_by_key(|obstacle| !obstacle.is_certain);
        let (fires, mut reason) = match obstacle {
            Some(obstacle) => (obstacle.is_certain.then_some(false), obstacle.reason),
            None => (Some(true), "it matches".to_owned()),
        };
        setup.secrets().hide_in(&mut reason);
        Firing { hook, fires, reason }
    }

    fn check_matcher(&self, hook: &Hook) -> Option<Obstacle> {
        let (event, written) = (hook.known_event()?, hook.matcher.as_deref()?);
        let (matcher, shown) = (Matcher::new(event, Some(written)), text::excerpt(written, EXCERPT_COLUMNS));
        match (&matcher, self.value) {
            (Matcher::Invalid(_), _) => never(format!("matcher `{shown}` is not a valid regular expression")),
            (_, None) if matcher.matches_everything() => None,
            (_, None) => maybe(format!("matcher `{shown}` depends on `{}`", event.matcher.as_ref()?.field)),
            (_, Some(value)) => match matcher.fires(event, value) {
                Some(true) => None,
                Some(false) if event.guard && value == "Monitor" && matcher.matches("Bash") == Some(true) => {
                    maybe(format!("matcher `{shown}` sees the shell commands of Monitor as Bash calls"))
                }
                Some(false) => {
                    never(format!("matcher `{shown}` does not match `{}`", text::excerpt(value, EXCERPT_COLUMNS)))
                }
                None => maybe(format!("matcher `{shown}` is too intricate to evaluate")),
            },
        }
    }

    fn check_condition(&self, hook: &Hook, setup: &Setup) -> Option<Obstacle> {
        let rule = hook.handler().condition()?;
        if !condition::is_evaluated_on(self.event) {
            return never(format!("`if` never holds on {}", self.event.name));
        }
        let (project, home) = (setup.places().project(), setup.places().home());
        let holds = self.value.and_then(|tool| {
            Condition::parse(rule).holds(&CallContext { tool, input: self.tool_input, project, home })
        });
        let shown = text::excerpt(rule, EXCERPT_COLUMNS);
        match holds {
            Some(true) => None,
            Some(false) => never(format!("`if` rule `{shown}` does not fit the call")),
            None if self.tool_input.is_none() => maybe(format!("`if` rule `{shown}` depends on the call's input")),
            None => maybe(format!("`if` rule `{shown}` is decided at run time")),
        }
    }

    fn check_timing(&self, hook: &Hook) -> Option<Obstacle> {
        let too_early = self.event.values_too_early_for(hook.handler().kind()?);
        match self.value {
            Some(value) if too_early.contains(&value) => never("no MCP server is connected at launch".to_owned()),
            None if !too_early.is_empty() => {
                maybe("it is skipped at launch, when no MCP server is connected".to_owned())
            }
            _ => None,
        }
    }
}

/// A reason why a hook does not, or may not, fire.
struct Obstacle {
    is_certain: bool,
    reason: String,
}

fn never(reason: String) -> Option<Obstacle> {
    Some(Obstacle { is_certain: true, reason })
}

fn maybe(reason: String) -> Option<Obstacle> {
    Some(Obstacle { is_certain: false, reason })
}

/// Duplicates are not reported here, since they are worked out for each occurrence.
fn check_active(hook: &Hook) -> Option<Obstacle> {
    never(hook.reason().filter(|_| !matches!(hook.cause(), Some(Cause::Duplicate(_))))?.to_owned())
}

fn check_owner(hook: &Hook) -> Option<Obstacle> {
    match hook.source() {
        Source::Skill => maybe("only once its skill or command has been used".to_owned()),
        Source::Agent => maybe("only while its agent runs".to_owned()),
        _ => None,
    }
}

/// Marks duplicates. If several equal handlers in one `pool` match, only the last of them runs.
fn merge_copies(firings: &mut [Firing<'_>], setup: &Setup) {
    let mut later = HashMap::<_, (&Hook, Option<bool>)>::new();
    for firing in firings.iter_mut().rev().filter(|firing| firing.fires != Some(false)) {
        let key = (pool(firing.hook), firing.hook.handler().identity());
        let own = (firing.hook, firing.fires);
        if let Some((copy, fires)) = later.get(&key) {
            let place = format!("{}:{}", setup.places().abbreviate(copy.location().file()), copy.location().line());
            if fires.is_some() {
                firing.fires = Some(false);
                firing.reason = format!("duplicate: it runs once, as written at {place}");
                continue;
            }
            firing.fires = None;
            firing.reason = format!("duplicate, if the copy at {place} matches");
        }
        later.insert(key, own);
    }
}

/// A copy of a managed handler in other settings normally runs too. It is dropped only if the two are the only hooks
/// that fire.
fn merge_with_managed(firings: &mut [Firing<'_>]) {
    let is_managed = |firing: &&mut Firing<'_>| firing.hook.source() == Source::Managed;
    let (managed, mut others): (Vec<_>, Vec<_>) =
        firings.iter_mut().filter(|firing| firing.fires == Some(true)).partition(is_managed);
    if let ([managed], [copy]) = (managed.as_slice(), others.as_mut_slice())
        && copy.hook.source() < Source::Managed
        && copy.hook.handler().identity() == managed.hook.handler().identity()
    {
        copy.fires = Some(false);
        copy.reason = "duplicate: it runs once, from managed settings".to_owned();
    }
}
