//! Whether a session is working, waiting, idle or ended.

use serde::Serialize;

use crate::app::history::summary::SessionSummary;
use crate::app::live::process::Liveness;
use crate::app::live::state_file::{QUESTION, StateFile, Status};
use crate::system::time::{MINUTE, Millis};
use crate::transcript::Phase;

/// With only a transcript to go by, a turn is taken to be running for this long after its last line:
/// a little more than the longest timeout of a shell call.
pub(super) const SILENT_WORK: Millis = 11 * MINUTE;
/// And after this long, the client is taken to be gone.
pub(crate) const SILENT_END: Millis = 30 * MINUTE;

/// In the order in which they deserve a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Waiting,
    Working,
    Idle,
    Ended,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::Idle => "idle",
            Self::Ended => "ended",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SessionStatus {
    pub state: State,
    pub since: Option<Millis>,
    pub waiting_for: Option<String>,
    /// No process vouches for the state.
    pub is_inferred: bool,
}

impl SessionStatus {
    /// `has_busy_agents`: some subagent has not ended, and wrote lately.
    pub(super) fn of(summary: &SessionSummary, client: Option<&StateFile>, has_busy_agents: bool, now: Millis) -> Self {
        let Some(client) = client.filter(|client| client.liveness != Liveness::Unknowable) else {
            return Self::inferred(summary, client, has_busy_agents, now);
        };
        let (state, waiting_for) = match (client.liveness, &client.status) {
            (Liveness::Dead, _) => (State::Ended, None),
            (Liveness::Suspended, _) | (_, Status::Idle | Status::Shell) => (State::Idle, None),
            (_, Status::Busy) => (State::Working, None),
            (_, Status::Waiting(reason)) => (State::Waiting, Some(reason.clone())),
        };
        let since =
            if state == State::Ended { summary.last_at().max(client.status_since) } else { client.status_since };
        Self { state, since, waiting_for, is_inferred: false }
    }

    fn inferred(summary: &SessionSummary, foreign: Option<&StateFile>, has_busy_agents: bool, now: Millis) -> Self {
        let distance = |time: &Millis| now.saturating_sub(*time).saturating_abs();
        // Once the clock has been set back, the last line is not the one with the latest time.
        let last_at = summary.last_at().into_iter().chain(summary.main.phase.map(|(at, _)| at)).min_by_key(distance);
        let last_at = last_at.or(foreign.and_then(|client| client.status_since));
        let silence = last_at.as_ref().map_or(Millis::MAX, distance);
        let phase = summary.main.phase.map(|(_, phase)| phase);
        let is_mid_turn = has_busy_agents || phase.is_some_and(Phase::is_mid_turn);
        // A transcript cannot tell a call that awaits permission from one that runs. The file can, unless it is stale.
        let told = foreign.and_then(|client| match &client.status {
            Status::Waiting(reason) if client.status_since >= summary.main.phase.map(|(at, _)| at) => {
                Some(reason.clone())
            }
            _ => None,
        });
        let waiting_for = told.filter(|_| is_mid_turn).or((phase == Some(Phase::Asking)).then(|| QUESTION.to_owned()));
        let state = match () {
            () if summary.is_closed == Some(true) || silence > SILENT_END => State::Ended,
            () if waiting_for.is_some() => State::Waiting,
            () if is_mid_turn && silence <= SILENT_WORK => State::Working,
            () => State::Idle,
        };
        Self { state, since: last_at, waiting_for: waiting_for.filter(|_| state == State::Waiting), is_inferred: true }
    }
}
