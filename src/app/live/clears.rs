//! What `/clear` leaves behind: a state file with the old id, and agents that are recorded in two sessions.

use std::sync::Arc;

use foldhash::HashMap;

use super::session::{Agent, Session};
use super::state_file::StateFile;
use crate::app::history::batch::SessionHistory;

/// Earlier releases of Claude Code leave the old id in the state file after `/clear`. A file that was updated after a
/// `/clear` in its folder, while its own session stayed silent, belongs to the session that the `/clear` started.
pub(super) fn follow_clears<'a>(
    state_files: &mut HashMap<&'a str, &'a StateFile>,
    recent: impl Iterator<Item = (&'a String, &'a Arc<SessionHistory>)>,
    histories: &'a HashMap<String, Arc<SessionHistory>>,
) {
    let mut cleared: Vec<_> = recent.filter_map(|(id, it)| Some((it.summary.cleared_at?, id, it))).collect();
    let earliest = state_files.values().filter_map(|file| file.process.started_at).min();
    cleared.retain(|(at, id, _)| earliest.is_some_and(|it| *at >= it) && !state_files.contains_key(id.as_str()));
    cleared.sort_by_key(|(at, ..)| *at);
    for (at, id, history) in cleared {
        let is_its_file = |(named, file): &(&str, &StateFile)| {
            let silent_since = histories.get(*named).and_then(|it| it.summary.last_at());
            file.cwd.as_deref() == history.summary.cwd()
                && (file.process.started_at..=file.status_since).contains(&Some(at))
                && silent_since.is_some_and(|time| time <= at)
        };
        let found = state_files.iter().map(|(id, file)| (*id, *file)).find(is_its_file);
        if let Some((named, file)) = found.filter(|_| history.summary.is_closed != Some(true)) {
            state_files.remove(named);
            state_files.insert(id, file);
        }
    }
}

/// Joins the two records of an agent that runs through `/clear`, and so starts in one session and ends in the next.
/// Each session keeps its own part of the cost, and both show the agent's whole duration and latest state.
pub(super) fn join_inherited_agents(sessions: &mut [Arc<Session>]) {
    let inheriting = sessions.iter().flat_map(|session| &session.agents).filter(|agent| agent.is_inherited);
    let mut whole: HashMap<String, Agent> = inheriting.rev().map(|agent| (agent.id.clone(), agent.clone())).collect();
    if whole.is_empty() {
        return;
    }
    for part in sessions.iter().flat_map(|session| &session.agents) {
        if let Some(agent) = whole.get_mut(&part.id) {
            agent.started_at = agent.started_at.into_iter().chain(part.started_at).min();
        }
    }
    for session in sessions.iter_mut().filter(|session| session.agents.iter().any(|part| whole.contains_key(&part.id)))
    {
        for part in &mut Arc::make_mut(session).agents {
            if let Some(agent) = whole.get(&part.id) {
                part.state = agent.state;
                part.started_at = agent.started_at;
                part.last_at = agent.last_at;
            }
        }
    }
}
