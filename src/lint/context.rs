//! What rules look at, and the wording that they share.

use std::collections::HashMap;
use std::path::Path;

use super::checked::CheckedHook;
use super::code::{self, Code, CodeOrigin, purpose};
use super::evidence::{CurrentRuns, Evidence};
use super::{Profile, Severity};
use crate::analysis::launch::{self, Launch, Need};
use crate::analysis::permission::{self, PermissionRule};
use crate::analysis::shell::Statement;
use crate::hook::HandlerType;
use crate::hook::catalogue::EventInfo;
use crate::hook::matcher::Matcher;
pub(super) use crate::hook::spelling::{misspelt, nearest};
use crate::settings::hook::Cause;
use crate::settings::problem::ProblemKind;
use crate::settings::{Location, Problem, Scope};
use crate::{Setup, text};

/// A message quotes at most this many columns of input.
const EXCERPT_COLUMNS: usize = 48;

pub(super) struct Context<'a> {
    pub setup: &'a Setup,
    pub profile: Profile,
    pub evidence: Evidence<'a>,
    /// The hooks that run, or will once the project is trusted or an error elsewhere is fixed.
    pub hooks: Vec<CheckedHook<'a>>,
    /// The groups of those hooks.
    pub groups: Vec<MatcherGroup<'a>>,
    pub permissions: Vec<PermissionRule<'a>>,
    /// The index of each hook, by the file and JSON Pointer of its handler.
    indices: HashMap<(&'a Path, &'a str), usize>,
    /// What each command hook runs, by its index.
    code: HashMap<usize, Vec<Code<'a>>>,
}

pub(super) struct MatcherGroup<'a> {
    pub event: &'static EventInfo,
    /// The matcher's text, if the group has one.
    pub written: Option<&'a str>,
    pub matcher: Matcher<'a>,
    /// Where the matcher is written, or the group itself when it has none.
    pub location: Location,
    /// There is always at least one.
    pub hooks: Vec<CheckedHook<'a>>,
}

impl MatcherGroup<'_> {
    pub fn has_guard(&self) -> bool {
        self.hooks.iter().any(|checked| checked.is_guard)
    }
}

impl<'a> Context<'a> {
    pub fn new(setup: &'a Setup, profile: Profile, evidence: Evidence<'a>) -> Self {
        let mut hooks = Vec::new();
        let mut indices = HashMap::new();
        for (index, hook) in setup.hooks().iter().enumerate() {
            indices.insert((hook.location().file(), hook.location().pointer()), index);
            let is_meant_to_run = matches!(hook.cause(), None | Some(Cause::Voided | Cause::Untrusted));
            if is_meant_to_run && let Some(event) = hook.known_event() {
                let is_guard = event.guard && !hook.handler().is_async();
                hooks.push(CheckedHook { index, hook, event, host: setup.host(), is_guard });
            }
        }
        let code: HashMap<_, _> =
            commands(&hooks).map(|it| (it.index, code::read(it, setup.launches(it.index)))).collect();
        for checked in hooks.iter_mut().filter(|checked| checked.is_guard) {
            let only_watches = |all: &Vec<_>| purpose::only_watches(all, setup.launches(checked.index));
            checked.is_guard = !code.get(&checked.index).is_some_and(only_watches);
        }
        let mut groups = Vec::new();
        for members in hooks.chunk_by(|a, b| a.hook.matcher_location == b.hook.matcher_location) {
            let CheckedHook { hook, event, .. } = members[0];
            let written = hook.matcher.as_deref();
            let matcher = Matcher::new(event, written);
            let location = hook.matcher_location.clone();
            groups.push(MatcherGroup { event, written, matcher, location, hooks: members.to_vec() });
        }
        Self { setup, profile, evidence, hooks, groups, permissions: permission::rules(setup), indices, code }
    }

    pub fn problems(&self, is_wanted: fn(&ProblemKind) -> bool) -> impl Iterator<Item = &'a Problem> {
        self.setup.problems().iter().filter(move |problem| is_wanted(&problem.kind))
    }

    /// The hook whose handler holds this place.
    pub fn hook_at(&self, location: &Location) -> Option<usize> {
        let mut pointers = std::iter::successors(Some(location.pointer()), |pointer| Some(pointer.rsplit_once('/')?.0));
        pointers.find_map(|pointer| self.indices.get(&(location.file(), pointer)).copied())
    }

    /// The scripts and programs without which a hook fails.
    pub fn required_launches(&self) -> impl Iterator<Item = (CheckedHook<'a>, &'a Launch)> {
        let of_hook = |checked: &CheckedHook<'a>| std::iter::repeat(*checked).zip(self.setup.launches(checked.index));
        self.hooks.iter().flat_map(of_hook).filter(|(_, launch)| launch.need != Need::Optional)
    }

    pub fn command_hooks(&self) -> impl Iterator<Item = CheckedHook<'a>> {
        commands(&self.hooks)
    }

    pub fn delays(&self) -> &'a [super::evidence::HookDelay] {
        self.evidence.delays
    }

    /// The recent runs of each hook for which transcripts recorded any.
    pub fn current_runs(&self) -> impl Iterator<Item = CurrentRuns<'a>> {
        self.evidence.current_runs(&self.hooks, self.setup)
    }

    /// What the hook at `index` runs.
    pub fn code_of(&self, index: usize) -> &[Code<'a>] {
        self.code.get(&index).map_or(&[], Vec::as_slice)
    }

    pub fn all_code(&self) -> impl Iterator<Item = (CheckedHook<'a>, &Code<'a>)> {
        self.hooks.iter().flat_map(|checked| std::iter::repeat(*checked).zip(self.code_of(checked.index)))
    }

    /// Whether a script also serves other events, so that a line of it may not be meant for this one.
    pub fn is_shared(&self, checked: CheckedHook<'_>, code: &Code<'_>) -> bool {
        let Some(launch) = code.launch() else { return false };
        let mut others = self.hooks.iter().filter(|other| other.event.name != checked.event.name);
        code.text.contains("hook_event_name")
            || others.any(|other| self.setup.launches(other.index).iter().any(|theirs| theirs.path == launch.path))
    }

    /// Whether the code has the event on its stdin. A pipe or a redirection in the command line gives it other input.
    pub fn gets_event(&self, checked: CheckedHook<'_>, code: &Code<'_>) -> bool {
        let starts_code = |statement: &Statement| match code.origin {
            CodeOrigin::CommandLine => false,
            CodeOrigin::Argument => {
                statement.words.iter().any(|word| word.text().rsplit('/').next().is_some_and(launch::is_interpreter))
            }
            CodeOrigin::Script(launch) => launch.is_named_in(statement),
        };
        let line = self.code_of(checked.index).iter().find(|it| matches!(it.origin, CodeOrigin::CommandLine));
        !line.is_some_and(|line| line.syntax.statements.iter().any(|it| it.has_own_input() && starts_code(it)))
    }

    /// Whether the settings' `env`, or the environment, gives hooks this variable.
    pub fn is_in_env(&self, name: &str) -> bool {
        self.setup.settings().values("env").any(|(_, env)| env.get(name).is_some())
            || self.setup.places().variable(name).is_some()
    }

    /// Whether a plugin that is checked on its own uses a relative path for one of its own files. Such a path is
    /// resolved from the session's folder, not from the plugin's.
    pub fn is_plugins_own(&self, checked: CheckedHook<'_>, launch: &Launch) -> bool {
        let root = checked.hook.plugin_id().and(self.setup.places().subject()).and(checked.hook.plugin_root());
        launch.follows_conversation && root.is_some_and(|root| root.join(&launch.name).is_file())
    }

    /// The severity for something that works, but that a policy should avoid.
    pub fn advice(&self) -> Severity {
        if self.profile == Profile::Policy { Severity::Warning } else { Severity::Notice }
    }

    /// The severity for a finding that depends on this machine. It is only a notice for a path that is checked on its
    /// own, because that is meant to run on other machines.
    pub fn on_this_machine(&self, severity: Severity) -> Severity {
        if self.setup.places().subject().is_some() { Severity::Notice } else { severity }
    }

    /// The severity for a hook that names an agent, command or server which is not installed. Other projects may have
    /// it.
    pub fn when_not_in_inventory(&self, checked: CheckedHook<'_>) -> Severity {
        // A scan finds at least the built-in agents.
        let is_scanned = !self.setup.inventory().agents().is_empty();
        let is_for_project = matches!(checked.hook.scope(), Scope::Project | Scope::Local);
        self.on_this_machine(if is_scanned && is_for_project { Severity::Warning } else { Severity::Notice })
    }

    pub fn short_place(&self, location: &Location) -> String {
        format!("{}:{}", self.short_path(location.file()), location.line())
    }

    /// Abbreviates a path. A long one is cut from the left, because its end is the most informative part.
    pub fn short_path(&self, path: &Path) -> String {
        let shown = text::excerpt(&self.setup.places().abbreviate(path), 4096);
        match shown.char_indices().nth_back(EXCERPT_COLUMNS + 12) {
            Some((cut, _)) => format!("…{}", &shown[cut..]),
            None => shown,
        }
    }
}

impl Code<'_> {
    /// Names the place of an offset for a message: "the command", or a line of a script.
    pub fn place(&self, context: &Context<'_>, at: usize) -> String {
        let Some(path) = self.launch().and_then(|launch| launch.path.as_deref()) else { return "the command".into() };
        let line = self.text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
        format!("line {line} of {}", context.short_path(path))
    }
}

fn commands<'a>(hooks: &[CheckedHook<'a>]) -> impl Iterator<Item = CheckedHook<'a>> {
    hooks.iter().copied().filter(|checked| checked.hook.handler().kind() == Some(HandlerType::Command))
}

/// Shortens input, makes it safe to print, and puts it in backticks.
pub(crate) fn quote(input: &str) -> String {
    format!("`{}`", text::excerpt(input, EXCERPT_COLUMNS))
}
