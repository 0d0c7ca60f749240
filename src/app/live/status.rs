//! Whether a session is working, waiting, idle or ended.

use serde::Serialize;

use super::process::Liveness;
use super::state_file::{QUESTION, ReportedState, StateFile};
use crate::app::history::summary::SessionSummary;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::Phase;

/// With only a transcript to go by, a turn is taken to be running for this long after its last line:
/// a little more than the longest timeout of a shell call.
pub(crate) const SILENT_WORK: Millis = 11 * MINUTE;
/// After this long without a line, Claude Code is taken to be gone.
pub(crate) const SILENT_END: Millis = 30 * MINUTE;

/// The variants are ordered by how urgently a session needs attention, the most urgent first.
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
    /// The state comes from the transcript alone, since no process could be checked.
    pub is_inferred: bool,
}

impl SessionStatus {
    /// `has_busy_agents` says whether some subagent has not ended and has written a line recently.
    pub(super) fn of(
        summary: &SessionSummary,
        state_file: Option<&StateFile>,
        has_busy_agents: bool,
        now: Millis,
    ) -> Self {
        let Some(state_file) = state_file.filter(|state_file| state_file.liveness != Liveness::Unknowable) else {
            return Self::inferred(summary, state_file, has_busy_agents, now);
        };
        let (state, waiting_for) = match (state_file.liveness, &state_file.status) {
            (Liveness::Dead, _) => (State::Ended, None),
            (Liveness::Suspended, _) | (_, ReportedState::Idle | ReportedState::Shell) => (State::Idle, None),
            (_, ReportedState::Busy) => (State::Working, None),
            (_, ReportedState::Waiting(reason)) => (State::Waiting, Some(reason.clone())),
        };
        let since = if state == State::Ended {
            summary.last_at().max(state_file.status_since)
        } else {
            state_file.status_since
        };
        Self { state, since, waiting_for, is_inferred: false }
    }

    fn inferred(
        summary: &SessionSummary,
        foreign_file: Option<&StateFile>,
        has_busy_agents: bool,
        now: Millis,
    ) -> Self {
        let distance = |time: &Millis| now.saturating_sub(*time).saturating_abs();
        // Once the clock has been set back, the last line is not the one with the latest time.
        let last_at = summary.last_at().into_iter().chain(summary.main.phase.map(|(at, _)| at)).min_by_key(distance);
        let last_at = last_at.or(foreign_file.and_then(|state_file| state_file.status_since));
        let silence = last_at.as_ref().map_or(Millis::MAX, distance);
        let phase = summary.main.phase.map(|(_, phase)| phase);
        let is_mid_turn = has_busy_agents || phase.is_some_and(Phase::is_mid_turn);
        // A transcript cannot tell a call that awaits permission from one that runs. The state file can, unless it is
        // older than the main thread's latest phase.
        let reported = foreign_file.and_then(|state_file| match &state_file.status {
            ReportedState::Waiting(reason) if state_file.status_since >= summary.main.phase.map(|(at, _)| at) => {
                Some(reason.clone())
            }
            _ => None,
        });
        let waiting_for =
            reported.filter(|_| is_mid_turn).or((phase == Some(Phase::Asking)).then(|| QUESTION.to_owned()));
        let state = if summary.is_closed == Some(true) || silence > SILENT_END {
            State::Ended
        } else if waiting_for.is_some() {
            State::Waiting
        } else if is_mid_turn && silence <= SILENT_WORK {
            State::Working
        } else {
            State::Idle
        };
        Self { state, since: last_at, waiting_for: waiting_for.filter(|_| state == State::Waiting), is_inferred: true }
    }
}
