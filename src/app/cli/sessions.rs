//! `cch-top sessions`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::table::Table;
use crate::Places;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::projects::Projects;
use crate::app::history::report::price_warnings;
use crate::app::history::{Selection, SessionHistories};
use crate::app::live::{Agent, Doing, Session, State, ThreadStats, tree_branches};
use crate::cost::Total;
use crate::system::FolderKey;
use crate::system::time::{Millis, timestamp};

#[derive(Args)]
pub(super) struct SessionsArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Leave out sessions that have ended
    #[arg(long)]
    running: bool,
    /// List the dearest first
    #[arg(long)]
    by_cost: bool,
}

const COLUMNS: [Column; 9] = [
    Column::new("ID", Fit::Word, 2),
    Column::new("STATE", Fit::Word, 0),
    Column::new("PROJECT", Fit::Text(12), 1),
    Column::new("TITLE", Fit::Text(20), 0),
    Column::new("ACTION", Fit::Text(20), 3),
    Column::new("TIME", Fit::Number, 4),
    Column::new("CONTEXT", Fit::Number, 5),
    Column::new("COST", Fit::Number, 0),
    Column::new("CLAUDE CODE", Fit::Number, 6),
];

pub(super) fn run(arguments: &SessionsArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let (mut history, files) = context.history();
    let now = context.now();
    let zone = context.zone();
    let mut tracker = context.tracker(&mut history, files, Selection::All);
    let mut sessions = tracker.sessions_with_activity(now);
    sessions.retain(|session| !arguments.running || session.state() != State::Ended);
    if let Some(project) = &context.named_project {
        keep_within(project, &mut sessions, &history.histories(Selection::All).histories, context.places());
    }
    if arguments.by_cost {
        sessions.sort_by_key(|session| std::cmp::Reverse(session.total.cost));
    }
    let mut warnings = context.warn_of(&history);
    let unpriced = Total {
        unpriced_models: sessions.iter().flat_map(|session| session.total.unpriced_models.clone()).collect(),
        ..Total::default()
    };
    printer::warn(price_warnings(&unpriced));
    warnings.extend(price_warnings(&unpriced).into_iter().chain(tracker.warnings().iter().cloned()));

    if arguments.json {
        let listed = Vec::from_iter(sessions.iter().map(|session| session_json(session, now, &zone)));
        output.json_report(&BTreeMap::from([("sessions", listed)]), &warnings)?;
    } else if sessions.is_empty() {
        let folders: Vec<_> = context.config_dirs.iter().map(|folder| folder.display().to_string()).collect();
        let place = match &context.named_project {
            Some(project) => format!("in or below {}", project.display()),
            None => format!("in {}", folders.join(", ")),
        };
        output.line(&format!("No {}sessions {place}.", if arguments.running { "running " } else { "" }))?;
    } else {
        let mut table = Table::new(&COLUMNS);
        let by_id: HashMap<&String, &Arc<Session>> = sessions.iter().map(|session| (&session.id, session)).collect();
        let is_nested = |session: &Session| {
            session.belongs_to.as_ref().and_then(|id| by_id.get(id)).is_some_and(|outer| outer.belongs_to.is_none())
        };
        for session in sessions.iter().filter(|session| !is_nested(session)) {
            add_rows(&mut table, session, "", now, &zone);
            for member in session.members.iter().filter_map(|(id, _)| by_id.get(id)).filter(|it| is_nested(it)) {
                add_rows(&mut table, member, "↳ ", now, &zone);
            }
        }
        table.print(output)?;
    }
    Ok(CommandOutcome::Fine)
}

fn keep_within(project: &Path, sessions: &mut Vec<Arc<Session>>, histories: &SessionHistories, places: &Places) {
    let projects = Projects::new(histories, places);
    let within: HashSet<&String> = projects.sessions_within(project).collect();
    // A session that has written no transcript yet is known only from its state file.
    let starts_within = |cwd: &String| FolderKey::new(project).contains(&FolderKey::new(cwd));
    sessions.retain(|session| within.contains(&session.id) || session.cwd.as_ref().is_some_and(starts_within));
}

fn add_rows(table: &mut Table, session: &Session, mark: &str, now: Millis, zone: &TimeZone) {
    let fill = |stats: &ThreadStats| stats.context_percent().map(|percent| format!("{percent}%")).unwrap_or_default();
    let waited = session.status.since.map(|since| format::duration(now - since)).unwrap_or_default();
    let wait = session.short_reason().map(|reason| format!("{reason} {waited}").trim_end().to_owned());
    table.add([
        format::short_id(&session.id),
        session.state().name().to_owned(),
        session.project_name(),
        format!("{mark}{}", session.title.as_deref().unwrap_or_default()),
        wait.into_iter().chain(session.action(now, zone)).collect::<Vec<_>>().join(": "),
        session.last_at.map(|time| format::ago(time, now)).unwrap_or_default(),
        fill(&session.main),
        format::cost(&session.total),
        session.claude_code_total().map(format::money).unwrap_or_default(),
    ]);
    for (agent, branch) in session.agents.iter().zip(tree_branches(&session.agents)) {
        let (name, rest) = agent.full_name();
        table.add([
            String::new(),
            agent.state_name().to_owned(),
            String::new(),
            format!("{branch}{name} {rest}"),
            agent.stats.doing.as_ref().map(Doing::describe).unwrap_or_default(),
            agent.duration(now).map(format::duration).unwrap_or_default(),
            fill(&agent.stats),
            format::cost(&agent.stats.total),
        ]);
    }
}

fn session_json(session: &Session, now: Millis, zone: &TimeZone) -> Value {
    let status = &session.status;
    let awaited = |(agent, call): &(Option<String>, crate::app::live::OpenCall)| json!({"agent_id": agent, "tool": call.tool, "summary": call.summary});
    json!({
        "id": session.id,
        "cwd": session.cwd,
        "title": session.title,
        "state": status.state,
        "state_since": status.since.map(timestamp),
        "state_is_inferred": status.is_inferred,
        "waiting_for": status.waiting_for,
        "awaited_call": session.awaited.as_ref().map(awaited),
        "limited_until": session.limited_until.map(timestamp),
        "action": session.action(now, zone),
        "branch": session.branch(),
        "worktree": session.worktree(),
        "repository": session.history.summary.repository(),
        "teammate": session.teammate_name(),
        "lead_id": session.belongs_to.as_ref().filter(|_| session.teammate_name().is_some()),
        "continued_in": session.history.summary.continued_in,
        "print_mode": session.is_print_mode,
        "pid": session.pid,
        "started_at": session.started_at.map(timestamp),
        "last_activity_at": session.last_at.map(timestamp),
        "model": session.main.model,
        "context_tokens": session.main.context_tokens,
        "context_window": session.main.window.map(|window| window.tokens),
        "compacts_at": session.main.window.and_then(|window| window.compacts_at),
        "cache_expires_at": session.cache_expires_at().map(timestamp),
        "cost_usd": session.total.cost,
        "group_cost_usd": session.total_with_members().cost,
        "unpriced_models": session.total.unpriced_models,
        "client_cost_usd": session.claude_code_total(),
        "agents": session.agents.iter().map(|agent| agent_json(agent, now)).collect::<Vec<_>>(),
    })
}

fn agent_json(agent: &Agent, now: Millis) -> Value {
    json!({
        "id": agent.id,
        "parent_id": agent.parent,
        "type": agent.kind,
        "description": agent.description,
        "state": agent.state_name(),
        "workflow": agent.workflow,
        "phase": agent.phase,
        "background": agent.is_background,
        "action": agent.stats.doing.as_ref().map(Doing::describe),
        "started_at": agent.started_at.map(timestamp),
        "duration_ms": agent.duration(now),
        "model": agent.stats.model,
        "context_tokens": agent.stats.context_tokens,
        "context_window": agent.stats.window.map(|window| window.tokens),
        "compacts_at": agent.stats.window.and_then(|window| window.compacts_at),
        "cost_usd": agent.stats.total.cost,
        "unpriced_models": agent.stats.total.unpriced_models,
    })
}
