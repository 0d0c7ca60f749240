//! Which rows the Sessions pane has, and in which order. Every running session gets its row before any agent does.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;

use crate::app::live::{Agent, Session, State, tree_branches};
use crate::app::tui::keymap::Toggle;
use crate::app::tui::pane::Pane;
use crate::app::tui::target::Target;
use crate::app::tui::view::View;
use crate::system::time::{MINUTE, Millis};
use crate::text;
use crate::transcript::AgentState;

/// How long a session stays in view after it ends, before it is folded away.
const LINGER: Millis = 10 * MINUTE;

/// More rows than one key can move, or a screen can show.
const REACH: usize = 500;

pub(super) enum SessionsEntry<'a> {
    Session(&'a Session),
    /// A session that ended long ago. It takes one line, so it is not looked at unless it is in view.
    Old(&'a Session),
    /// A teammate in a pane of its own, or the earlier part of a conversation, under the session that it belongs to.
    Member(&'a Session),
    Agent(&'a Session, &'a Agent, String),
    Fold {
        count: usize,
        is_open: bool,
    },
    /// The agents of a session that have no rows of their own.
    FoldedAgents(Vec<&'a Agent>),
    Warning(String),
}

pub(super) type Entries<'a> = Vec<(Target, SessionsEntry<'a>)>;

/// `spare_lines` says how many lines are left for agents beside the given rows.
pub(super) fn entries<'a>(view: View<'a>, spare_lines: impl Fn(&Entries) -> usize) -> Entries<'a> {
    let is_selected = |session: &Session| view.ui.session.as_ref() == Some(&session.id);
    let is_recent = |time: Option<Millis>| time > Some(view.now - LINGER);
    // A member of a member is rare, and gets a row of its own.
    let is_member = |session: &&Session| {
        let outer = session.belongs_to.as_deref().and_then(|id| view.live().session(id));
        outer.is_some_and(|outer| outer.belongs_to.is_none())
    };
    let live = view.live();
    // The other sessions ended long ago and stand alone, so they need no more than a row each.
    let mut looked_at: Vec<&Session> = if view.ui.shows(Toggle::SortByCost) { &live.sessions } else { &live.changing }
        .iter()
        .map(|it| &**it)
        .collect();
    looked_at.extend(view.session().filter(|it| !looked_at.iter().any(|other| std::ptr::eq(*other, *it))));
    let old = live.sessions.len() - looked_at.len();
    let (members, all): (Vec<_>, Vec<_>) = looked_at.iter().copied().partition(is_member);
    let members_of = |outer: &'a Session| {
        let candidates = if outer.members.is_empty() { &[][..] } else { &members };
        let mut own: Vec<_> =
            candidates.iter().copied().filter(|it| it.belongs_to.as_ref() == Some(&outer.id)).collect();
        own.sort_by_key(|member| member.started_at);
        own
    };
    let state =
        |session: &'a Session| members_of(session).iter().map(|it| it.state()).fold(session.state(), State::min);
    let (mut current, mut ended): (Vec<_>, Vec<_>) = all.into_iter().partition(|session| {
        state(session) != State::Ended || is_recent(session.last_at) || view.ui.unseen.contains(&session.id)
    });
    current.sort_by_key(|session| (state(session), Reverse(session.started_at)));
    if view.ui.shows(Toggle::SortByCost) {
        current.append(&mut ended);
        current.sort_by_cached_key(|session| Reverse(session.total_with_members().cost));
    }
    let is_open = view.ui.shows(Toggle::EndedSessions) || !view.ui.list(Pane::Sessions).search.is_empty();
    let count = ended.len() + old;
    let fold =
        (!current.is_empty() && count > 0).then_some((Target::EndedSessions, SessionsEntry::Fold { count, is_open }));
    let shows_ended = is_open || fold.is_none();
    ended.retain(|it| shows_ended || is_selected(it) || members_of(it).into_iter().any(is_selected));

    let with_members = |session: &'a Session| {
        let members =
            members_of(session).into_iter().filter(|it| !view.ui.folded.contains(&session.id) || is_selected(it));
        let members = members.map(|member| (Target::Session(member.id.clone()), SessionsEntry::Member(member)));
        [(Target::Session(session.id.clone()), SessionsEntry::Session(session))].into_iter().chain(members)
    };
    let mut entries: Entries = current.into_iter().flat_map(with_members).collect();
    let mut room = if is_open { usize::MAX } else { spare_lines(&entries) };
    entries.extend(warning(view).map(|text| (Target::Warnings, SessionsEntry::Warning(text))));
    entries.extend(fold);
    if shows_ended && old > 0 {
        let [looked_at, ended] =
            [looked_at, ended].map(|list| HashSet::from_iter(list.into_iter().map(std::ptr::from_ref)));
        let target_of_old = targets_within_reach(view);
        entries.reserve(live.sessions.len());
        for (index, session) in live.sessions.iter().enumerate() {
            if !looked_at.contains(&Arc::as_ptr(session)) {
                entries.push((target_of_old(index), SessionsEntry::Old(session)));
            } else if ended.contains(&Arc::as_ptr(session)) {
                entries.extend(with_members(session));
            }
        }
    } else {
        entries.extend(ended.into_iter().flat_map(with_members));
    }

    let with_agents = entries.iter().enumerate().filter_map(|(index, (_, entry))| match entry {
        SessionsEntry::Session(session) | SessionsEntry::Member(session) => Some((index, *session)),
        _ => None,
    });
    let mut with_agents: Vec<_> = with_agents
        .filter(|(_, it)| !it.agents.is_empty() && (it.state() != State::Ended || is_selected(it)))
        .collect();
    with_agents.sort_by_key(|(_, session)| !is_selected(session));
    let mut agents: Vec<(usize, Entries)> = Vec::new();
    for (index, session) in with_agents {
        let rows = agent_entries(view, session, is_open, room);
        room = room.saturating_sub(rows.len());
        agents.push((index, rows));
    }
    agents.sort_by_key(|(index, _)| Reverse(*index));
    for (index, rows) in agents {
        entries.splice(index + 1..index + 1, rows);
    }
    entries
}

/// Gives the target of the session at an index. Copying thousands of ids would be most of a frame's work, so the id is
/// left empty in a row that is neither in view nor one key away.
fn targets_within_reach(view: View<'_>) -> impl Fn(usize) -> Target {
    let sessions = &view.live().sessions;
    let selected = view.session().and_then(|it| sessions.iter().position(|other| std::ptr::eq(&**other, it)));
    let is_searched = !view.ui.list(Pane::Sessions).search.is_empty();
    let places = [0, selected.unwrap_or(0), sessions.len()];
    move |index| {
        let is_in_reach = is_searched || places.iter().any(|place| place.abs_diff(index) < REACH);
        Target::Session(if is_in_reach { sessions[index].id.clone() } else { String::new() })
    }
}

/// At most `room` rows, unless the user is among them and so needs them all.
fn agent_entries<'a>(view: View<'a>, session: &'a Session, is_open: bool, room: usize) -> Entries<'a> {
    let is_selected = view.ui.session.as_ref() == Some(&session.id);
    let picked = view.ui.list(Pane::Sessions).selected.as_ref().filter(|_| is_selected);
    let is_picked = |agent: &Agent| matches!(picked, Some(Target::Agent { agent: id, .. }) if *id == agent.id);
    let is_among_agents = matches!(picked, Some(Target::Agent { .. } | Target::FoldedAgents(_)));
    let room = if is_among_agents { usize::MAX } else { room };
    let shows_finished = is_selected && (is_open || session.state() == State::Ended);
    let is_wanted = |agent: &Agent| {
        let is_alive = agent.state == AgentState::Running || agent.is_idle;
        (is_alive || shows_finished || is_picked(agent)) && !view.ui.folded.contains(&session.id)
    };
    let (mut shown, mut folded) = partition_with_ancestors(session, is_wanted);
    let has_fold_row = |folded: &[&Agent]| !folded.is_empty() && is_selected;
    if shown.len() + usize::from(has_fold_row(&folded)) > room {
        folded.extend(shown.split_off(room.saturating_sub(1).min(shown.len())));
    }
    let fold_row = has_fold_row(&folded) && room > 0;
    let branches = tree_branches(shown.iter().copied());
    let rows = shown.into_iter().zip(branches).map(|(agent, branch)| {
        let branch = if fold_row { continued(&branch) } else { branch };
        let target = Target::Agent { session: session.id.clone(), agent: agent.id.clone() };
        (target, SessionsEntry::Agent(session, agent, branch))
    });
    rows.chain(fold_row.then(|| (Target::FoldedAgents(session.id.clone()), SessionsEntry::FoldedAgents(folded))))
        .collect()
}

/// A branch of a tree whose trunk goes on below it.
fn continued(branch: &str) -> String {
    let mut rest = branch.chars();
    let trunk = if matches!(rest.next(), Some('└' | '├')) { '├' } else { '│' };
    format!("{trunk}{}", rest.as_str())
}

/// Returns the wanted agents with their ancestors, so that the tree holds together, and then the others.
fn partition_with_ancestors(session: &Session, is_wanted: impl Fn(&Agent) -> bool) -> (Vec<&Agent>, Vec<&Agent>) {
    let mut needed_above = 0;
    let is_shown = |agent: &&Agent| {
        let is_shown = is_wanted(agent) || agent.depth < needed_above;
        needed_above = if is_shown { agent.depth } else { needed_above };
        is_shown
    };
    let (mut shown, others): (Vec<_>, Vec<_>) = session.agents.iter().rev().partition(is_shown);
    shown.reverse();
    (shown, others)
}

fn warning(view: View) -> Option<String> {
    let progress = &view.live().progress;
    let skipped: u64 = progress.skipped_lines.iter().map(|(_, lines)| lines).sum();
    let of_lines = (skipped > 0).then(|| format!("skipped {}", text::count(skipped as usize, "line")));
    let first = progress.warnings.first().cloned().or(of_lines)?;
    let all = progress.warnings.len() + usize::from(skipped > 0);
    Some(if all > 1 { format!("{all} warnings: {first}") } else { first })
}
