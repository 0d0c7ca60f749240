//! What rules look at, and the wording that they share.

use std::collections::HashMap;
use std::path::Path;

use super::Profile;
use super::evidence::Evidence;
use crate::hook::catalogue::Event;
use crate::hook::launch::{Launch, Need};
use crate::hook::matcher::Matcher;
use crate::settings::hook::Cause;
use crate::settings::problem::ProblemKind;
use crate::settings::{Hook, Location, Problem};
use crate::{Setup, text};

/// The most of any input that a message quotes.
const EXCERPT_COLUMNS: usize = 48;

pub(super) struct Context<'a> {
    pub setup: &'a Setup,
    pub profile: Profile,
    pub evidence: Evidence<'a>,
    /// The hooks that run, or will once the project is trusted or a fault elsewhere is mended.
    pub hooks: Vec<Checked<'a>>,
    /// The groups of those hooks.
    pub groups: Vec<Group<'a>>,
    /// By file and pointer.
    indices: HashMap<(&'a Path, &'a str), usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Checked<'a> {
    pub index: usize,
    pub hook: &'a Hook,
    pub event: &'static Event,
}

pub(super) struct Group<'a> {
    pub event: &'static Event,
    pub written: Option<&'a str>,
    pub matcher: Matcher<'a>,
    /// Of the matcher, or of the group when it has none.
    pub location: Location,
    /// Never empty.
    pub hooks: Vec<Checked<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(setup: &'a Setup, profile: Profile, evidence: Evidence<'a>) -> Self {
        let all = setup.hooks().iter().enumerate();
        let meant =
            all.clone().filter(|(_, hook)| matches!(hook.cause(), None | Some(Cause::Voided | Cause::Untrusted)));
        let hooks: Vec<_> =
            meant.filter_map(|(index, hook)| Some(Checked { index, hook, event: hook.known_event()? })).collect();
        let groups = hooks.chunk_by(|a, b| a.hook.matcher_location == b.hook.matcher_location).map(|members| {
            let Checked { hook, event, .. } = members[0];
            let (written, location) = (hook.matcher.as_deref(), hook.matcher_location.clone());
            Group { event, written, matcher: Matcher::new(event, written), location, hooks: members.to_vec() }
        });
        let indices = all.map(|(index, hook)| ((hook.location().file(), hook.location().pointer()), index)).collect();
        Self { setup, profile, evidence, groups: groups.collect(), hooks, indices }
    }

    pub fn problems(&self, is_wanted: fn(&ProblemKind) -> bool) -> impl Iterator<Item = &'a Problem> {
        self.setup.problems().iter().filter(move |problem| is_wanted(&problem.kind))
    }

    /// The hook whose handler holds this place.
    pub fn hook_at(&self, location: &Location) -> Option<usize> {
        let mut pointers = std::iter::successors(Some(location.pointer()), |pointer| Some(pointer.rsplit_once('/')?.0));
        pointers.find_map(|pointer| self.indices.get(&(location.file(), pointer)).copied())
    }

    /// What the hooks start and cannot do without.
    pub fn required_launches(&self) -> impl Iterator<Item = (Checked<'a>, &'a Launch)> {
        let of_hook = |checked: &Checked<'a>| std::iter::repeat(*checked).zip(self.setup.launches(checked.index));
        self.hooks.iter().flat_map(of_hook).filter(|(_, launch)| launch.need != Need::Optional)
    }

    /// A path as its owner thinks of it, and cut from the left, since the end says most.
    pub fn short_path(&self, path: &Path) -> String {
        let shown = text::excerpt(&self.setup.places().abbreviate(path), 4096);
        match shown.char_indices().nth_back(EXCERPT_COLUMNS + 12) {
            Some((cut, _)) => format!("…{}", &shown[cut..]),
            None => shown,
        }
    }
}

impl Checked<'_> {
    pub fn field(&self, name: &str) -> Location {
        self.hook.location().below(&[name])
    }

    /// What follows when `launch` fails with a status other than 2.
    pub fn failure(&self, launch: &Launch) -> &'static str {
        match self.hook.handler().text("onFailure") {
            Some("block") => self.blocking_failure(),
            _ if launch.need == Need::OrBlocks => self.blocking_failure(),
            _ if self.event.guard && !self.hook.handler().is_async() => "lets every call through",
            _ => "fails every time",
        }
    }

    /// What follows when its command exits with 2.
    pub fn blocking_failure(&self) -> &'static str {
        match self.event.name.as_str() {
            _ if self.hook.handler().is_async() => "fails every time",
            "PreToolUse" | "PreSkillShellCommand" => "blocks every matching call",
            "UserPromptSubmit" if self.hook.plugin_id().is_none() => "blocks every prompt",
            _ => "fails every time",
        }
    }
}

/// Input as a message may quote it.
pub(super) fn quote(input: &str) -> String {
    format!("`{}`", text::excerpt(input, EXCERPT_COLUMNS))
}

/// The first of the names fewest edits away from `written`, with how alike they are from 0 to 1.
/// Case does not count.
pub(super) fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let written = written[..written.floor_char_boundary(64)].to_lowercase();
    let name = names.into_iter().min_by_key(|name| strsim::osa_distance(&written, &name.to_lowercase()))?;
    Some((name, strsim::normalized_damerau_levenshtein(&written, &name.to_lowercase())))
}
