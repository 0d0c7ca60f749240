//! Detects what has happened since the screen opened. History that is loaded meanwhile raises no alert.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::view::FrameInput;
use crate::app::config::{AlertKind, Budget};
use crate::app::display::format;
use crate::app::history::report::missing_prices;
use crate::app::live::limits::{LimitUsage, LimitWindow};
use crate::app::live::{Session, State};
use crate::cost::Total;
use crate::system::time::{Millis, SECOND};
use crate::transcript::AgentState;
use crate::transcript::event::hook_run::HandlerKey;

/// How long a new state must last before it counts. Claude Code is idle for an instant between turns, and it writes its
/// last transcript lines just after it updates its state file.
const SETTLING_TIME: Millis = SECOND / 2;

#[derive(Debug, PartialEq)]
pub(super) struct Alert {
    /// It is `None` for a budget, since setting a budget is what turns its alert on.
    pub occasion: Option<AlertKind>,
    pub text: String,
}

#[derive(Default)]
pub(super) struct AlertDetector {
    opened_at: Millis,
    /// The last settled state of each session that has run since `opened_at`. For a waiting session, it also holds the
    /// time at which the wait began.
    known: HashMap<String, (State, Option<Millis>)>,
    /// When a session was first seen in another state than the known one.
    unsettled: HashMap<String, Millis>,
    running_agents: HashSet<String>,
    failing_hooks: HashSet<(String, HandlerKey)>,
    /// For the daily and the monthly budget: the first day of its period, and whether it was passed in that period.
    budgets: [Option<(Date, bool)>; 2],
    passed_limits: HashSet<LimitWindow>,
    /// The models without a price that a budget has already warned of.
    unpriced_models: BTreeSet<String>,
}

impl AlertDetector {
    pub fn new(opened_at: Millis) -> Self {
        Self { opened_at, ..Self::default() }
    }

    /// Whether `detect` should be called again soon, even if nothing changes.
    pub fn is_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    /// Returns the alerts that are new since the last call. Adds the ids of finished sessions and agents to `unseen`.
    pub fn detect(&mut self, frame: FrameInput, unseen: &mut HashSet<String>) -> Vec<Alert> {
        if frame.now < self.opened_at {
            self.reopen(frame);
        }
        let mut alerts = Vec::new();
        for session in frame.snapshot.live.changing.iter() {
            let is_recent = session.last_at.max(session.status.since) >= Some(self.opened_at);
            if is_recent || session.state() != State::Ended || self.known.contains_key(&session.id) {
                alerts.extend(self.state_change(session, frame, unseen));
                alerts.extend(self.failures_in(session));
                self.mark_agents(session, unseen);
            }
        }
        alerts.extend(self.passed_budgets(frame));
        alerts.extend(self.passed_limits(frame));
        alerts
    }

    /// Starts again after the clock was set back. Past events then seem to be in the future, and must not raise alerts.
    fn reopen(&mut self, frame: FrameInput) {
        self.opened_at = frame.now;
        for session in frame.snapshot.live.changing.iter().filter(|session| session.last_at >= Some(frame.now)) {
            self.known.entry(session.id.clone()).or_insert((session.state(), None));
            self.failures_in(session);
        }
    }

    fn state_change(&mut self, session: &Session, frame: FrameInput, unseen: &mut HashSet<String>) -> Option<Alert> {
        // The user opened this dialog, so it needs no alert. The session returns to its earlier state afterwards.
        if session.is_in_dialog() {
            self.unsettled.remove(&session.id);
            return None;
        }
        let state = session.state();
        let since = session.status.since;
        let is_fresh = since.max(session.last_at) >= Some(self.opened_at);
        // The calls of several agents can wait one after the other, and only their start times tell them apart. An
        // inferred start is left out, since it moves with every line.
        let present = (state, since.filter(|_| state == State::Waiting && !session.status.is_inferred));
        // A short run can begin and end between two snapshots. So a newly seen session that has been active since the
        // screen opened is assumed to have been working.
        let assumed = if is_fresh
            && (state < State::Idle || session.total.requests > 0 && session.started_at >= Some(self.opened_at))
        {
            (State::Working, None)
        } else {
            present
        };
        let known = self.known.entry(session.id.clone()).or_insert(assumed);
        let has_settled = |first_seen: &mut Millis| frame.now.abs_diff(*first_seen) >= SETTLING_TIME.unsigned_abs();
        if *known != present
            && state != State::Working
            && !has_settled(self.unsettled.entry(session.id.clone()).or_insert(frame.now))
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
                let what = session.action(frame.now, frame.zone).or(session.short_reason().map(str::to_owned));
                (AlertKind::Waiting, format!("{} needs you: {}", frame.snapshot.live.name_of(session), what?))
            }
            State::Idle | State::Ended if before.0 <= State::Working && !session.was_interrupted() => {
                unseen.insert(session.id.clone());
                let verb = if session.has_failed() {
                    "failed"
                } else if state == State::Ended && session.is_mid_turn() {
                    "was cut off"
                } else {
                    "finished"
                };
                let title = session.title.as_deref().unwrap_or("its turn");
                (AlertKind::Finished, format!("{} {verb}: {title}", session.project_name()))
            }
            _ => return None,
        };
        Some(Alert { occasion: Some(occasion), text })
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

    fn failures_in(&mut self, session: &Session) -> Vec<Alert> {
        let mut alerts = Vec::new();
        for run in session.hooks_failing_since(self.opened_at) {
            let event = run.event();
            if self.failing_hooks.insert((event.to_owned(), run.handler)) {
                let text = format!("{}: a {event} hook is failing", session.project_name());
                alerts.push(Alert { occasion: Some(AlertKind::Hook), text });
            }
        }
        alerts
    }

    /// A limit alerts again only after it has been below the threshold, or has reset.
    fn passed_limits(&mut self, frame: FrameInput) -> Vec<Alert> {
        let live = &frame.snapshot.live;
        let passed = live.limits.iter().filter(|limit| limit.reading.used_percent >= live.config.alerts.limit_percent);
        let before = std::mem::replace(&mut self.passed_limits, passed.clone().map(|it| it.reading.window).collect());
        let new = passed.filter(|it| !before.contains(&it.reading.window) && it.reading.seen_at >= self.opened_at);
        let text = |limit: &LimitUsage| format!("Plan limit: {}", limit.describe(frame.now, frame.zone));
        new.map(|limit| Alert { occasion: Some(AlertKind::Limit), text: text(limit) }).collect()
    }

    fn passed_budgets(&mut self, frame: FrameInput) -> Vec<Alert> {
        let live = &frame.snapshot.live;
        let config = &frame.snapshot.live.config.alerts;
        let is_loaded = live.progress.has_begun && live.progress.percent.is_none();
        let Some(&(today, _)) = live.recent.days.last().filter(|_| is_loaded) else { return Vec::new() };
        let has_spent = live.changing.iter().any(|session| session.last_at >= Some(self.opened_at));
        let periods: [(_, _, Option<Budget>, &Total); 2] = [
            ("today", today, config.daily_budget, &live.recent.today),
            ("this month", today.first_of_month(), config.monthly_budget, &live.recent.month),
        ];
        let mut alerts = Vec::new();
        for (.., budget, total) in periods {
            if budget.is_some() && has_spent && !total.unpriced_models.is_subset(&self.unpriced_models) {
                self.unpriced_models.extend(total.unpriced_models.iter().cloned());
                let text = missing_prices(total).map(|advice| format!("The budget misses some spend. {advice}"));
                alerts.extend(text.map(|text| Alert { occasion: None, text }));
            }
        }
        let passed = periods.into_iter().zip(&mut self.budgets).filter_map(|((name, period, budget, total), known)| {
            let Budget(limit) = budget?;
            let is_past = total.cost > limit || *known == Some((period, true));
            let before = known.replace((period, is_past))?;
            let text = format!("{} {name} is past the budget of {}", format::cost(total), format::money(limit));
            (is_past && has_spent && before != (period, true)).then_some(Alert { occasion: None, text })
        });
        alerts.extend(passed);
        alerts
    }
}
