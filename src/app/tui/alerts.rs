//! What has happened since the interface opened. History that is loaded meanwhile is no news.

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::view::Scene;
use crate::app::config::{Budget, Occasion};
use crate::app::display::format;
use crate::app::history::{AgentState, HandlerKey, Outcome};
use crate::app::live::{Session, State};
use crate::cost::Total;
use crate::system::time::{Millis, SECOND};

/// A client is idle for an instant between turns, and its last lines come just after its state.
const SETTLING: Millis = SECOND / 2;

#[derive(Debug, PartialEq)]
pub(super) struct News {
    /// `None` for a budget, which is its own switch.
    pub occasion: Option<Occasion>,
    pub text: String,
}

pub(super) struct Lookout {
    opened_at: Millis,
    /// Of each session that has run since then: the state that was last taken in, and its start if that is a wait.
    known: HashMap<String, (State, Option<Millis>)>,
    /// When a session was first seen in another state than the known one.
    unsettled: HashMap<String, Millis>,
    running_agents: HashSet<String>,
    failing_hooks: HashSet<(String, HandlerKey)>,
    /// By budget: its period, and whether that has been passed.
    budgets: [Option<(Date, bool)>; 2],
}

impl Lookout {
    pub fn new(opened_at: Millis) -> Self {
        let (known, unsettled, running_agents, failing_hooks, budgets) = Default::default();
        Self { opened_at, known, unsettled, running_agents, failing_hooks, budgets }
    }

    /// Whether to look again soon, though nothing else may change.
    pub fn is_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    /// Gives each piece of news once, and keeps the ids of what has finished in `unseen`.
    pub fn look(&mut self, scene: Scene, unseen: &mut HashSet<String>) -> Vec<News> {
        if scene.now < self.opened_at {
            self.reopen(scene);
        }
        let mut news = Vec::new();
        for session in scene.snapshot.live.sessions.iter() {
            let is_recent = session.last_at.max(session.status.since) >= Some(self.opened_at);
            if is_recent || session.state() != State::Ended || self.known.contains_key(&session.id) {
                news.extend(self.change_of(session, scene, unseen));
                news.extend(self.failures_in(session));
                self.mark_agents(session, unseen);
            }
        }
        news.extend(self.passed_budgets(scene));
        news
    }

    /// After the clock is set back. What has already happened then has a later time than now, and is still no news.
    fn reopen(&mut self, scene: Scene) {
        self.opened_at = scene.now;
        for session in scene.snapshot.live.sessions.iter().filter(|session| session.last_at >= Some(scene.now)) {
            self.known.entry(session.id.clone()).or_insert((session.state(), None));
            self.failures_in(session);
        }
    }

    fn change_of(&mut self, session: &Session, scene: Scene, unseen: &mut HashSet<String>) -> Option<News> {
        // A menu is open because the user opened it, and the session then goes on as it was.
        if session.is_in_dialog() {
            self.unsettled.remove(&session.id);
            return None;
        }
        let (state, since) = (session.state(), session.status.since);
        let is_fresh = since.max(session.last_at) >= Some(self.opened_at);
        // The calls of several agents can wait one after the other, but a guessed start moves with every line.
        let present = (state, since.filter(|_| state == State::Waiting && !session.status.is_inferred));
        // A short run can begin and end between two looks.
        let assumed = if is_fresh
            && (state < State::Idle || session.total.requests > 0 && session.started_at >= Some(self.opened_at))
        {
            (State::Working, None)
        } else {
            present
        };
        let known = self.known.entry(session.id.clone()).or_insert(assumed);
        let has_settled = |first_seen: &mut Millis| scene.now.abs_diff(*first_seen) >= SETTLING.unsigned_abs();
        if *known != present
            && state != State::Working
            && !has_settled(self.unsettled.entry(session.id.clone()).or_insert(scene.now))
        {
            return None;
        }
        self.unsettled.remove(&session.id);
        let before = std::mem::replace(known, present);
        if state <= State::Working {
            unseen.remove(&session.id);
        }
        let (occasion, text) = match state {
            _ if before == present || !is_fresh => return None,
            State::Waiting => {
                let what = session.action(scene.now, scene.zone).or(session.short_reason().map(str::to_owned));
                (Occasion::Waiting, format!("{} needs you: {}", scene.snapshot.live.name_of(session), what?))
            }
            State::Idle | State::Ended if before.0 <= State::Working && !session.was_interrupted() => {
                unseen.insert(session.id.clone());
                let verb = match () {
                    () if session.has_failed() => "failed",
                    () if state == State::Ended && session.is_mid_turn() => "was cut off",
                    () => "finished",
                };
                let title = session.title.as_deref().unwrap_or("its turn");
                (Occasion::Finished, format!("{} {verb}: {title}", session.project_name()))
            }
            _ => return None,
        };
        Some(News { occasion: Some(occasion), text })
    }

    fn mark_agents(&mut self, session: &Session, unseen: &mut HashSet<String>) {
        for agent in &session.agents {
            if agent.state == AgentState::Running {
                unseen.remove(&agent.id);
                self.running_agents.insert(agent.id.clone());
            } else if self.running_agents.remove(&agent.id) && agent.last_at >= Some(self.opened_at) {
                unseen.insert(agent.id.clone());
            }
        }
    }

    fn failures_in(&mut self, session: &Session) -> Vec<News> {
        let mut news = Vec::new();
        for run in
            session.history.hook_tallies.iter().map(|tally| &tally.latest).filter(|run| run.time >= self.opened_at)
        {
            let event = run.name.split(':').next().unwrap_or_default();
            if matches!(run.outcome, Outcome::Failed | Outcome::TimedOut | Outcome::Discarded)
                && self.failing_hooks.insert((event.to_owned(), run.handler))
            {
                let text = format!("{}: a {event} hook is failing", session.project_name());
                news.push(News { occasion: Some(Occasion::Hook), text });
            }
        }
        news
    }

    fn passed_budgets(&mut self, scene: Scene) -> Vec<News> {
        let (live, alerts) = (&scene.snapshot.live, &scene.snapshot.live.config.alerts);
        let is_loaded = live.progress.has_begun && live.progress.percent.is_none();
        let Some(&(today, _)) = live.recent.days.last().filter(|_| is_loaded) else { return Vec::new() };
        let has_spent = live.sessions.iter().any(|session| session.last_at >= Some(self.opened_at));
        let periods: [(_, _, Option<Budget>, &Total); 2] = [
            ("today", today, alerts.daily_budget, &live.recent.today),
            ("this month", today.first_of_month(), alerts.monthly_budget, &live.recent.month),
        ];
        let passed = periods.into_iter().zip(&mut self.budgets).filter_map(|((name, period, budget, total), known)| {
            let Budget(limit) = budget?;
            let is_past = total.cost > limit || *known == Some((period, true));
            let before = known.replace((period, is_past))?;
            let text = format!("{} {name} is past the budget of {}", format::cost(total), format::money(limit));
            (is_past && has_spent && before != (period, true)).then_some(News { occasion: None, text })
        });
        passed.collect()
    }
}
