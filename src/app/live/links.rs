//! Links sessions that are one piece of work: teammates in panes of their own, and a conversation that went on under a
//! new id.

use std::sync::Arc;

use foldhash::HashMap;

use super::feed::Doing;
use super::session::Session;
use super::status::State;
use crate::app::history::summary::SessionSummary;
use crate::system::time::SECOND;
use crate::transcript::AgentState;

/// A team is called this, followed by the start of its lead's id.
const TEAM_PREFIX: &str = "session-";

/// The names by which another session can refer to this one.
pub(super) fn names_of(session: &Session) -> impl Iterator<Item = &str> {
    let teams = session.history.summary.teams.iter().map(String::as_str);
    teams.chain([session.id.as_str()]).chain(session.id.get(..8))
}

/// The names by which a session refers to its lead or its successor.
pub(super) fn names_linked_by(summary: &SessionSummary) -> impl Iterator<Item = &str> {
    let team = summary.teammate.as_ref().map(|teammate| teammate.team.as_str());
    [team, team.and_then(|team| team.strip_prefix(TEAM_PREFIX)), summary.continued_in.as_deref()].into_iter().flatten()
}

pub(super) fn link_sessions(sessions: &mut [Arc<Session>]) {
    let is_linked = |it: &Session| names_linked_by(&it.history.summary).next().is_some();
    let linked: Vec<usize> = (0..sessions.len()).filter(|&index| is_linked(&sessions[index])).collect();
    if linked.is_empty() {
        return;
    }
    let mut positions = HashMap::<&str, usize>::default();
    for (index, session) in sessions.iter().enumerate() {
        positions.extend(names_of(session).map(|name| (name, index)));
    }
    let mut teams = HashMap::<usize, Vec<usize>>::default();
    let mut successors = Vec::new();
    for index in linked {
        let summary = &sessions[index].history.summary;
        let find = |name: &str| positions.get(name).copied().filter(|&other| other != index);
        let lead = summary
            .teammate
            .as_ref()
            .and_then(|it| find(&it.team).or_else(|| find(it.team.strip_prefix(TEAM_PREFIX)?)));
        match (lead, summary.continued_in.as_deref().and_then(find)) {
            (Some(lead), _) => teams.entry(lead).or_default().push(index),
            (None, Some(successor)) => successors.push((index, successor)),
            (None, None) => {}
        }
    }
    for (earlier, later) in successors {
        // The earlier session can be resumed, and is then a conversation of its own again.
        if sessions[earlier].state() == State::Ended {
            nest(sessions, earlier, later);
        }
    }
    for (lead, teammates) in teams {
        for &teammate in &teammates {
            nest(sessions, teammate, lead);
            follow_lead(sessions, teammate, lead);
        }
        share_state(sessions, lead, &teammates);
    }
}

fn nest(sessions: &mut [Arc<Session>], inner: usize, outer: usize) {
    let [inner_id, outer_id] = [inner, outer].map(|index| sessions[index].id.clone());
    if sessions[outer].belongs_to.as_ref() == Some(&inner_id) {
        return;
    }
    let total = sessions[inner].total.clone();
    Arc::make_mut(&mut sessions[inner]).belongs_to = Some(outer_id);
    Arc::make_mut(&mut sessions[outer]).members.push((inner_id, total));
}

/// A teammate has no state file. It lives until it is stopped, or its lead's process ends.
fn follow_lead(sessions: &mut [Arc<Session>], teammate: usize, lead: usize) {
    let lead = sessions[lead].clone();
    let teammate = Arc::make_mut(&mut sessions[teammate]);
    let stop = teammate.teammate_name().and_then(|name| lead.history.summary.stop_requests.get(name));
    teammate.was_stopped = stop.is_some_and(|&at| Some(at) >= teammate.started_at);
    let has_exited = teammate.history.summary.is_closed == Some(true) || teammate.last_at < lead.process_started_at;
    if teammate.was_stopped || has_exited || (lead.state() == State::Ended && !lead.status.is_inferred) {
        teammate.status.state = State::Ended;
        teammate.status.waiting_for = None;
    } else if teammate.state() == State::Ended && lead.pid.is_some() {
        teammate.status.state = State::Idle;
    }
}

/// The lead's state file speaks for the whole team. It stays busy while teammates exist, and waits when one of them does.
fn share_state(sessions: &mut [Arc<Session>], lead: usize, teammates: &[usize]) {
    let status = sessions[lead].status.clone();
    let has_agents = sessions[lead].agents.iter().any(|agent| agent.state == AgentState::Running);
    let has_own_work = sessions[lead].is_mid_turn() || has_agents;
    let is_busy = |index: &usize| sessions[*index].state() <= State::Working;
    let can_be_asking = |index: &usize| {
        let teammate = &sessions[*index];
        teammate.state() != State::Ended
            && teammate.is_mid_turn()
            && teammate.last_at <= status.since.map(|it| it + SECOND)
    };
    let asks_itself = sessions[lead].awaited.is_some() || sessions[lead].is_in_dialog() || has_own_work;
    let asker = teammates.iter().copied().filter(can_be_asking).max_by_key(|&index| sessions[index].last_at);
    let asker = asker.filter(|_| status.state == State::Waiting && !asks_itself);
    let busy = teammates.iter().filter(|index| is_busy(index) && Some(**index) != asker).count();
    let is_team_alive = teammates.iter().any(|&index| sessions[index].state() != State::Ended);

    if let Some(asker) = asker {
        let asker = Arc::make_mut(&mut sessions[asker]);
        asker.status = status.clone();
        if let Some(Doing::Call(call)) = &asker.main.doing {
            asker.awaited = Some((None, call.clone()));
        }
    }
    let lead = Arc::make_mut(&mut sessions[lead]);
    lead.busy_teammates = busy;
    if asker.is_some() || (status.state == State::Working && !has_own_work && is_team_alive) {
        lead.status.state = if busy > 0 { State::Working } else { State::Idle };
        lead.status.waiting_for = None;
    }
}
