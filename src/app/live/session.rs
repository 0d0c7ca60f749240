//! A session as it is shown: its history, its state file and its latest lines, put together.

use std::sync::Arc;

use foldhash::HashMap;

use super::feed::{Doing, OpenCall, ThreadState, ThreadStates};
use super::limits::WindowReport;
use super::process::Liveness;
use super::state_file::{DIALOG, ReportedState, StateFile};
use super::status::{SILENT_WORK, SessionStatus, State};
use super::window::{Window, WindowSettings};
use crate::app::history::batch::SessionHistory;
use crate::app::history::summary::{LinkedAgent, ThreadSummary};
use crate::cost::total::Pricer;
use crate::cost::{Money, Prices, Total};
use crate::system::time::{Millis, SECOND};
use crate::transcript::{AgentState, Phase, TaskProgress};

#[derive(Clone, Debug)]
pub(crate) struct Session {
    pub id: String,
    pub title: Option<String>,
    /// The folder that the session started in.
    pub cwd: Option<String>,
    pub status: SessionStatus,
    /// The call that awaits the user, and the agent that made it.
    pub awaited: Option<(Option<String>, OpenCall)>,
    /// For an idle session: that it is suspended or has a background shell, or else how its last turn ended.
    pub idle_note: Option<String>,
    pub limited_until: Option<Millis>,
    pub is_print_mode: bool,
    pub pid: Option<u32>,
    pub(super) process_started_at: Option<Millis>,
    pub tmux_pane: Option<u32>,
    pub started_at: Option<Millis>,
    pub last_at: Option<Millis>,
    pub main: ThreadStats,
    /// The agents in tree order, so each comes right after its parent.
    pub agents: Vec<Agent>,
    /// The cost of the main thread and all agents.
    pub total: Total,
    /// The id of its lead if it is a teammate, or of the session in which it went on.
    pub belongs_to: Option<String>,
    /// The ids and the totals of the sessions that belong to it.
    pub members: Vec<(String, Total)>,
    pub(super) busy_teammates: usize,
    /// Whether it is a teammate that its lead has stopped.
    pub was_stopped: bool,
    pub history: Arc<SessionHistory>,
}

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub id: String,
    pub parent: Option<String>,
    /// The id of the call that launched it.
    pub call_id: Option<String>,
    pub depth: usize,
    /// Its name in a team, or else its task, or else its type. It does not depend on other agents.
    pub label: String,
    pub kind: Option<String>,
    pub description: Option<String>,
    /// The name of its workflow, and its phase in it.
    pub workflow: Option<String>,
    pub phase: Option<String>,
    /// Whether it is a teammate that has finished its turn and can be given more work. Its state is then `Completed`.
    pub is_idle: bool,
    pub is_background: bool,
    pub(super) is_inherited: bool,
    pub state: AgentState,
    pub started_at: Option<Millis>,
    pub last_at: Option<Millis>,
    pub stats: ThreadStats,
}

/// The figures that are kept for each thread, whether it is the main one or an agent's.
#[derive(Clone, Debug)]
pub(crate) struct ThreadStats {
    pub model: Option<String>,
    pub context_tokens: Option<u64>,
    pub window: Option<Window>,
    pub doing: Option<Doing>,
    /// The call that keeps failing, and how often it has.
    pub looping: Option<(OpenCall, usize)>,
    pub progress: Option<TaskProgress>,
    /// Its calls that have no result yet, in order.
    pub open_calls: Vec<OpenCall>,
    /// The cost of the thread's own requests, without those of the agents that it launched.
    pub total: Total,
}

/// What a `Session` is made from, beside its history.
#[derive(Clone, Copy)]
pub(crate) struct SessionInputs<'a> {
    pub state_file: Option<&'a StateFile>,
    pub thread_states: Option<&'a ThreadStates>,
    pub prices: &'a Prices,
    pub window_settings: &'a WindowSettings,
    /// What the session's status line was told.
    pub window_report: Option<&'a WindowReport>,
    pub now: Millis,
}

impl Session {
    /// Returns `None` for an ended session with no activity: its file holds only bookkeeping lines, or it was killed
    /// before its first prompt.
    pub fn new(id: &str, history: Arc<SessionHistory>, inputs: SessionInputs) -> Option<Self> {
        let (summary, state_file, now) = (&history.summary, inputs.state_file, inputs.now);
        let linked = summary.linked_agents();
        let wrote_lately = |agent: &LinkedAgent| agent.thread.last_at.or(agent.started_at) >= Some(now - SILENT_WORK);
        let status = SessionStatus::of(
            summary,
            state_file,
            linked.iter().any(|agent| agent.end.is_none() && wrote_lately(agent)),
            now,
        );
        if status.state == State::Ended && summary.last_at().is_none() && history.sums.is_empty() {
            return None;
        }

        let mut pricer = Pricer::new(inputs.prices);
        let mut totals = HashMap::<Option<String>, Total>::default();
        for sum in &history.sums {
            pricer.add(totals.entry(sum.key.thread.agent.clone()).or_default(), sum);
        }
        let mut stats = |agent: Option<&str>, thread: &ThreadSummary, is_running: bool| {
            let agent = agent.map(str::to_owned);
            let thread_state = inputs.thread_states.filter(|_| is_running).and_then(|all| all.get(&agent));
            ThreadStats::new(thread, thread_state, totals.remove(&agent).unwrap_or_default(), inputs)
        };
        let is_active = matches!(status.state, State::Working | State::Waiting);
        let process = state_file
            .filter(|state_file| state_file.liveness > Liveness::Unknowable)
            .map(|state_file| &state_file.process);
        let can_be_running = |agent: &LinkedAgent| match process {
            // An agent does not outlive the process that ran it, though the session may be resumed in another.
            Some(process) => {
                agent.thread.last_at.or(agent.started_at) >= process.started_at && (is_active || wrote_lately(agent))
            }
            None => is_active && (wrote_lately(agent) || status.state == State::Waiting),
        };
        let mut main = stats(None, &summary.main, is_active);
        if let Some((report, model)) =
            inputs.window_report.zip(summary.main.requested_model.as_ref().or(main.model.as_ref()))
        {
            main.window = inputs.window_settings.corrected(main.window, report, model);
        }
        main.progress = summary.tasks.progress().or(main.progress);
        let agents: Vec<Agent> = (linked.iter())
            .map(|agent| {
                let state =
                    agent.end.unwrap_or(if can_be_running(agent) { AgentState::Running } else { AgentState::Unknown });
                let mut view =
                    Agent::new(agent, state, stats(Some(agent.id), agent.thread, state == AgentState::Running));
                let is_alive =
                    status.state != State::Ended && agent.thread.last_at >= process.and_then(|it| it.started_at);
                view.is_idle = agent.teammate_name.is_some() && state == AgentState::Completed && is_alive;
                // A workflow's agent may have no description, so its first prompt is used instead.
                let prompt = || inputs.thread_states?.get(&Some(agent.id.to_owned()))?.first_prompt.clone();
                view.description = view.description.or_else(prompt);
                let kind = agent.kind.map(|kind| kind.strip_suffix("-purpose").unwrap_or(kind));
                view.label = agent.teammate_name.or(view.description.as_deref()).or(kind).unwrap_or("agent").to_owned();
                view
            })
            .collect();

        let entrypoint =
            state_file.and_then(|state_file| state_file.entrypoint.as_ref()).or(summary.entrypoint.as_ref());
        Some(Self {
            id: id.to_owned(),
            title: summary.title().or(state_file.and_then(|state_file| state_file.name.as_deref())).map(str::to_owned),
            cwd: summary.cwd().or(state_file.and_then(|state_file| state_file.cwd.as_deref())).map(str::to_owned),
            awaited: inputs.thread_states.and_then(|thread_states| awaited_call(thread_states, &agents, &status)),
            idle_note: idle_note(inputs).filter(|_| status.state == State::Idle),
            limited_until: summary.limited_until(now),
            is_print_mode: entrypoint.is_some_and(|entrypoint| entrypoint.starts_with("sdk")),
            pid: process.map(|process| process.pid),
            process_started_at: process.and_then(|process| process.started_at),
            belongs_to: None,
            members: Vec::new(),
            busy_teammates: 0,
            was_stopped: false,
            tmux_pane: state_file.filter(|_| process.is_some()).and_then(|state_file| state_file.tmux_pane),
            started_at: summary.first_at().or(state_file.and_then(|state_file| state_file.process.started_at)),
            last_at: summary.last_at().or(status.since),
            total: pricer.total(&history.sums),
            status,
            main,
            agents,
            history: history.clone(),
        })
    }

    /// Whether its last turn ended in an API error.
    pub fn has_failed(&self) -> bool {
        self.state() == State::Idle && matches!(self.history.summary.main.phase, Some((_, Phase::Failed)))
    }

    /// Whether the user ended its last turn, and so knows that it is over.
    pub fn was_interrupted(&self) -> bool {
        matches!(self.history.summary.main.phase, Some((_, Phase::Interrupted)))
    }

    pub fn is_mid_turn(&self) -> bool {
        self.history.summary.main.phase.is_some_and(|(_, phase)| phase.is_mid_turn())
    }

    /// Whether it is this thread's call that awaits the user.
    pub fn is_asking(&self, agent: Option<&String>) -> bool {
        self.awaited.as_ref().is_some_and(|(asker, _)| asker.as_ref() == agent)
    }

    pub fn is_in_dialog(&self) -> bool {
        self.status.waiting_for.as_deref() == Some(DIALOG)
    }

    pub fn state(&self) -> State {
        self.status.state
    }

    pub fn claude_code_total(&self) -> Option<Money> {
        self.history.summary.claude_code_total.map(Money::from_dollars)
    }

    pub fn agent(&self, id: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    /// Returns the ids of an agent and of all its descendants.
    pub fn family_of(&self, id: &str) -> Vec<String> {
        let mut agents = self.agents.iter().skip_while(|agent| agent.id != id);
        let depth = agents.next().map_or(0, |head| head.depth);
        let below = agents.take_while(|agent| agent.depth > depth).map(|agent| agent.id.clone());
        [id.to_owned()].into_iter().chain(below).collect()
    }

    /// What to call a thread of this session in a feed.
    pub fn thread_label(&self, agent: Option<&str>) -> &str {
        agent.map_or("main", |id| self.agent(id).map_or("agent", |agent| &agent.label))
    }
}

impl Agent {
    fn new(agent: &LinkedAgent, state: AgentState, stats: ThreadStats) -> Self {
        Self {
            id: agent.id.to_owned(),
            parent: agent.parent.map(str::to_owned),
            call_id: agent.call_id.map(str::to_owned),
            depth: agent.depth,
            label: String::new(),
            workflow: agent.workflow.map(str::to_owned),
            phase: agent.phase.map(str::to_owned),
            is_idle: false,
            kind: agent.kind.map(str::to_owned),
            description: agent.description.map(str::to_owned),
            is_background: agent.is_background,
            is_inherited: agent.is_inherited,
            state,
            started_at: agent.started_at,
            last_at: agent.thread.last_at,
            stats,
        }
    }

    pub fn state_name(&self) -> &'static str {
        if self.is_idle { "idle" } else { self.state.name() }
    }

    /// `audit › Scan › cart` for an agent of a workflow, and otherwise its label with whatever that leaves out.
    pub fn full_name(&self) -> (String, String) {
        let name: Vec<&str> =
            self.workflow.iter().chain(&self.phase).chain([&self.label]).map(String::as_str).collect();
        let kind = self.kind.as_deref().filter(|kind| !["general-purpose", "workflow-subagent"].contains(kind));
        let rest = self.description.as_deref().into_iter().chain(kind).find(|text| *text != self.label);
        (name.join(" › "), rest.unwrap_or_default().to_owned())
    }

    pub fn duration(&self, now: Millis) -> Option<Millis> {
        let end = if self.state == AgentState::Running { now } else { self.last_at? };
        Some((end - self.started_at?).max(0))
    }
}

impl ThreadStats {
    fn new(thread: &ThreadSummary, thread_state: Option<&ThreadState>, total: Total, inputs: SessionInputs) -> Self {
        let tokens = thread.context_tokens;
        let known = |model: &Option<String>| inputs.prices.window(model.as_deref()?);
        let known = known(&thread.requested_model).or(known(&thread.model));
        let model = thread.requested_model.as_ref().or(thread.model.as_ref());
        let window = model
            .zip(tokens)
            .and_then(|(model, size)| inputs.window_settings.window(model, known, &thread.window, size));
        let (doing, open_calls) =
            (thread_state.and_then(ThreadState::doing), thread_state.map(ThreadState::open_calls).unwrap_or_default());
        let progress = thread.todos.filter(|todos| todos.total > 0);
        let looping = thread_state.and_then(|state| state.looping.clone());
        Self {
            model: thread.model.clone(),
            context_tokens: tokens,
            window,
            doing,
            looping,
            progress,
            open_calls,
            total,
        }
    }

    pub fn context_percent(&self) -> Option<u64> {
        let window = self.window.map(|window| window.tokens).filter(|&tokens| tokens > 0)?;
        Some((self.context_tokens?.saturating_mul(100) + window / 2) / window)
    }
}

/// Returns the call that awaits the user, and its agent. Claude Code does not say which thread is asking, so this picks
/// the last call that was made before the wait began.
fn awaited_call(
    thread_states: &ThreadStates,
    agents: &[Agent],
    status: &SessionStatus,
) -> Option<(Option<String>, OpenCall)> {
    let waiting_for = status.waiting_for.as_deref()?;
    let has_ended = |id: &String| agents.iter().any(|agent| agent.id == *id && agent.state != AgentState::Running);
    (thread_states.iter().filter(|(agent, _)| !agent.as_ref().is_some_and(has_ended)))
        .filter_map(|(agent, thread_state)| Some((agent, thread_state.awaited_call(waiting_for)?)))
        // A call that launches an agent stays open while the agent works, so it is chosen only as a last resort.
        .max_by_key(|(_, call)| {
            (!call.launches_agent(), status.since.is_none_or(|since| call.since() <= since + SECOND / 10), call.since())
        })
        .map(|(agent, call)| (agent.clone(), call.clone()))
}

fn idle_note(inputs: SessionInputs) -> Option<String> {
    match inputs.state_file {
        Some(state_file) if state_file.liveness == Liveness::Suspended => Some("suspended".to_owned()),
        Some(state_file) if state_file.status == ReportedState::Shell => {
            Some("a background shell is running".to_owned())
        }
        _ => inputs.thread_states?.get(&None)?.last_word.clone(),
    }
}
