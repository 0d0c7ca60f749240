//! A session's page, and a subagent's.

use super::cost;
use super::page::Page;
use crate::app::display::format;
use crate::app::insight::replay::{ReplayRequest, ReplayScope};
use crate::app::live::{Agent, Doing, FeedKind, Session, ThreadStats};
use crate::app::tui::panes::{AGENT_COLUMN, FEED_COLUMNS, event_row};
use crate::app::tui::theme::{FAINT, PLAIN};
use crate::app::tui::view::View;
use crate::transcript::AgentState;

pub(super) fn session(page: &mut Page, view: View, session: &Session) {
    let status = &session.status;
    let moment = |time| format::moment(time, view.now, view.zone);
    page.title = format!("Session · {}", session.project_name());
    page.field("title", session.title.as_ref());
    let since = status.since.map(|since| format!(" since {}", moment(since))).unwrap_or_default();
    let basis = if status.is_inferred { ", going by its transcript" } else { "" };
    page.field("state", Some(format!("{}{since}{basis}", status.state.name())));
    page.field("waits for", status.waiting_for.as_ref());
    page.field(if session.awaited.is_some() { "asks" } else { "now" }, session.action(view.now, view.zone));
    page.field("folder", session.cwd.as_ref().map(|cwd| view.short_path(cwd.as_ref())));
    page.field("branch", session.branch());
    page.field("worktree", session.worktree());
    page.field("repository", session.history.summary.repository().map(|path| view.short_path(path.as_ref())));
    page.field(if session.teammate_name().is_some() { "lead" } else { "goes on in" }, session.belongs_to.as_ref());
    let members = session.members.iter().map(|(id, total)| format!("{id:.8} {}", format::cost(total)));
    page.field("includes", Some(members.collect::<Vec<_>>().join(", ")));
    stats(page, &session.main);
    // The cost has as many decimal places as Claude Code's own total, which is shown below it.
    let total = &session.total;
    page.field("cost", Some(if total.is_complete() { format!("{:.4}", total.cost) } else { format::cost(total) }));
    page.field(
        "Claude Code",
        session.claude_code_total().map(|total| {
            format!("counted {total:.4} at its last exit. It adds calls that leave no line and what a fork inherited, and restarts after a crash")
        }),
    );
    page.field("started", session.started_at.map(moment));
    page.field("id", Some(&session.id));
    page.field(
        "process",
        session.pid.map(|pid| format!("{pid}{}", if session.is_print_mode { ", claude -p" } else { "" })),
    );
    cost::by_thread(page, session);
}

fn stats(page: &mut Page, stats: &ThreadStats) {
    page.field("tasks", stats.progress.map(|tasks| format!("{} of {} done", tasks.done, tasks.total)));
    page.field("model", stats.model.as_ref());
    let window = stats.window.zip(stats.context_percent()).map(|(window, percent)| {
        let compaction = window.compacts_at.map(|tokens| format!(", compacts at {}", format::tokens(tokens)));
        format!(" of {} ({percent}%){}", format::tokens(window.tokens), compaction.unwrap_or_default())
    });
    page.field("context", stats.context_tokens.map(|tokens| format::tokens(tokens) + &window.unwrap_or_default()));
}

pub(super) fn agent_request(session: &str, agent: &str) -> ReplayRequest {
    ReplayRequest { scope: ReplayScope { session: session.to_owned(), agents: vec![agent.to_owned()] }, anchor: None }
}

pub(super) fn agent(page: &mut Page, view: View, session: &Session, agent: &Agent) {
    page.title = format!("Agent · {}", agent.label);
    page.field("task", agent.description.as_ref());
    page.field(
        "type",
        agent
            .kind
            .as_ref()
            .map(|kind| format!("{kind}{}", if agent.is_background { ", in the background" } else { "" })),
    );
    let length = agent.duration(view.now).map(|length| format!(", {}", format::duration(length))).unwrap_or_default();
    page.field("state", Some(format!("{}{length}", agent.state_name())));
    page.field("workflow", agent.workflow.as_ref());
    page.field("phase", agent.phase.as_ref());
    page.field(
        if session.is_asking(Some(&agent.id)) { "asks you" } else { "now" },
        agent.stats.doing.as_ref().map(Doing::describe),
    );
    page.field("started by", Some(session.thread_label(agent.parent.as_deref())));
    stats(page, &agent.stats);
    page.field(
        "cost",
        Some(format!(
            "{} in {}",
            format::cost(&agent.stats.total),
            crate::text::count(agent.stats.total.requests as usize, "request")
        )),
    );
    page.field("id", Some(&agent.id));

    let Some(replayed) = view.response(&agent_request(&session.id, &agent.id)) else {
        return page.heading("Reading…");
    };
    let result = replayed.last_reply.as_ref().filter(|_| agent.state != AgentState::Running);
    for (heading, sections) in [("Prompt", replayed.prompt.as_ref()), ("Result", result)] {
        let Some(sections) = sections else { continue };
        page.heading(heading);
        for section in sections.iter() {
            page.text(&section.text, PLAIN);
        }
    }
    page.heading("Calls");
    let calls = replayed.latest.rows.iter().filter(|event| matches!(event.kind, FeedKind::ToolCall { .. }));
    let calls: Vec<_> =
        calls.map(|event| event_row(view, session, event, page.columns).without(AGENT_COLUMN)).collect();
    let all = replayed.timeline.values().map(|thread| thread.calls as usize).sum::<usize>();
    match calls.len() {
        0 if replayed.latest.rows.is_empty() => page.text("Its transcript is empty or gone.", FAINT),
        0 => page.text("None.", FAINT),
        shown if shown < all => page.text(&format!("The last {shown} of {all}. Narrow the feed to see all."), FAINT),
        _ => {}
    }
    page.rows(FEED_COLUMNS, calls);
}
