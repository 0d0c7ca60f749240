//! Which handlers one occurrence of an event starts, and why the others do not. Nothing is run.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::analysis::condition::{self, Call, Condition};
use crate::hook::catalogue::Event;
use crate::hook::matcher::Matcher;
use crate::settings::hook::Cause;
use crate::settings::switches::pool;
use crate::settings::{Hook, Source};
use crate::{Setup, text};

const EXCERPT_COLUMNS: usize = 48;

/// One occurrence of an event, as far as it is known.
pub struct Occurrence<'a> {
    pub event: &'static Event,
    /// What matchers are compared with, such as the tool's name.
    pub value: Option<&'a str>,
    pub tool_input: Option<&'a Value>,
}

/// What becomes of one hook.
pub struct Firing<'a> {
    pub hook: &'a Hook,
    /// `None` when that is only known at run time.
    pub fires: Option<bool>,
    pub reason: String,
}

/// The hook's own JSON, with `fires` and this `reason` in place of its own.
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
        let hooks = setup.hooks().iter().chain(setup.unread().iter().flat_map(|unread| &unread.hooks));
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
        let obstacles =
            [loading(hook), self.matching(hook), self.condition(hook, setup), self.timing(hook), ownership(hook)];
        // A certain obstacle outweighs a doubt that comes before it.
        let obstacle = obstacles.into_iter().flatten().min_by_key(|(fires, _)| fires.is_none());
        let (fires, mut reason) = obstacle.unwrap_or_else(|| (Some(true), "it matches".to_owned()));
        setup.secrets().hide_in(&mut reason);
        Firing { hook, fires, reason }
    }

    fn matching(&self, hook: &Hook) -> Option<Obstacle> {
        let (event, written) = (hook.known_event()?, hook.matcher.as_deref()?);
        let (matcher, shown) = (Matcher::new(event, Some(written)), text::excerpt(written, EXCERPT_COLUMNS));
        match (&matcher, self.value) {
            (Matcher::Invalid(_), _) => never(format!("matcher `{shown}` is not a valid regular expression")),
            (_, None) if matcher.matches_everything() => None,
            (_, None) => doubt(format!("matcher `{shown}` depends on `{}`", event.matcher.as_ref()?.field)),
            (_, Some(value)) => match matcher.fires(event, value) {
                Some(true) => None,
                Some(false) if event.guard && value == "Monitor" && matcher.matches("Bash") == Some(true) => {
                    doubt(format!("matcher `{shown}` sees the shell commands of Monitor as Bash calls"))
                }
                Some(false) => {
                    never(format!("matcher `{shown}` does not match `{}`", text::excerpt(value, EXCERPT_COLUMNS)))
                }
                None => doubt(format!("matcher `{shown}` is too intricate to evaluate")),
            },
        }
    }

    fn condition(&self, hook: &Hook, setup: &Setup) -> Option<Obstacle> {
        let rule = hook.handler().condition()?;
        if !condition::is_evaluated_on(self.event) {
            return never(format!("`if` never holds on {}", self.event.name));
        }
        let (project, home) = (setup.places().project(), setup.places().home());
        let holds = self
            .value
            .and_then(|tool| Condition::parse(rule).holds(&Call { tool, input: self.tool_input, project, home }));
        let shown = text::excerpt(rule, EXCERPT_COLUMNS);
        match holds {
            Some(true) => None,
            Some(false) => never(format!("`if` rule `{shown}` does not fit the call")),
            None if self.tool_input.is_none() => doubt(format!("`if` rule `{shown}` depends on the call's input")),
            None => doubt(format!("`if` rule `{shown}` is decided at run time")),
        }
    }

    fn timing(&self, hook: &Hook) -> Option<Obstacle> {
        let too_early = self.event.values_too_early_for(hook.handler().kind()?);
        match self.value {
            Some(value) if too_early.contains(&value) => never("no MCP server is connected at launch".to_owned()),
            None if !too_early.is_empty() => {
                doubt("it is skipped at launch, when no MCP server is connected".to_owned())
            }
            _ => None,
        }
    }
}

/// What `fires` becomes, and why.
type Obstacle = (Option<bool>, String);

fn never(reason: String) -> Option<Obstacle> {
    Some((Some(false), reason))
}

fn doubt(reason: String) -> Option<Obstacle> {
    Some((None, reason))
}

/// Being a duplicate is left out here, since it is decided for each occurrence.
fn loading(hook: &Hook) -> Option<Obstacle> {
    never(hook.reason().filter(|_| !matches!(hook.cause(), Some(Cause::Duplicate(_))))?.to_owned())
}

fn ownership(hook: &Hook) -> Option<Obstacle> {
    match hook.source() {
        Source::Skill => doubt("only once its skill or command has been used".to_owned()),
        Source::Agent => doubt("only while its agent runs".to_owned()),
        _ => None,
    }
}

/// Of equal handlers in one pool that all match, the last runs.
fn merge_copies(firings: &mut [Firing<'_>], setup: &Setup) {
    let mut later = HashMap::<_, (&Hook, Option<bool>)>::new();
    for firing in firings.iter_mut().rev().filter(|firing| firing.fires != Some(false)) {
        let (key, own) = ((pool(firing.hook), firing.hook.handler().identity()), (firing.hook, firing.fires));
        if let Some((copy, fires)) = later.get(&key) {
            let place = format!("{}:{}", setup.places().abbreviate(copy.location().file()), copy.location().line());
            if fires.is_some() {
                (firing.fires, firing.reason) =
                    (Some(false), format!("duplicate: it runs once, as written at {place}"));
                continue;
            }
            (firing.fires, firing.reason) = (None, format!("duplicate, if the copy at {place} matches"));
        }
        later.insert(key, own);
    }
}

/// A copy of a managed handler runs as well, unless nothing else matches.
fn merge_with_managed(firings: &mut [Firing<'_>]) {
    let is_managed = |firing: &&mut Firing<'_>| firing.hook.source() == Source::Managed;
    let (managed, mut others): (Vec<_>, Vec<_>) =
        firings.iter_mut().filter(|firing| firing.fires == Some(true)).partition(is_managed);
    if let ([managed], [copy]) = (managed.as_slice(), others.as_mut_slice())
        && copy.hook.source() < Source::Managed
        && copy.hook.handler().identity() == managed.hook.handler().identity()
    {
        (copy.fires, copy.reason) = (Some(false), "duplicate: it runs once, from managed settings".to_owned());
    }
}
