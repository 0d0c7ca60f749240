//! `cch-top tail`.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use serde_json::json;

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::session_id::by_prefix;
use crate::app::display::format;
use crate::app::history::{History, Selection};
use crate::app::live::{Agent, FeedEntry, Follower, Session, SessionTracker, State, TailLimits};
use crate::app::observer::{self, Consumer, HistoryUpdate};
use crate::system::time::timestamp;
use crate::text;
use crate::transcript::TranscriptFile;
use crate::transcript::files::FileKind;

const EARLIER_EVENTS: usize = 200;
const TEXT_COLUMNS: usize = 300;
const JSON_COLUMNS: usize = 4000;

#[derive(Args)]
pub(super) struct TailArgs {
    /// A session's id, or its start [default: all running sessions]
    session: Option<String>,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    /// Print what there is, and stop
    #[arg(long)]
    no_follow: bool,
    /// How many earlier events of each session to print first [default: 200, or all with --no-follow]
    #[arg(short = 'n', long, value_name = "N")]
    lines: Option<usize>,
}

impl TailArgs {
    pub fn whole_session_as_json(session: &str) -> Self {
        Self { session: Some(session.to_owned()), json: true, no_follow: true, lines: None }
    }
}

struct TailPrinter<'a> {
    arguments: &'a TailArgs,
    context: &'a CommandContext,
    zone: TimeZone,
    tracker: SessionTracker,
    sessions: Vec<Arc<Session>>,
    /// The full id of the session that the argument names.
    only: Option<String>,
    followers: BTreeMap<String, Follower>,
    /// Each file's size when `tail` started, by session and agent. A session that becomes active later is printed from
    /// these offsets.
    sizes_at_start: HashMap<(Option<String>, Option<String>), u64>,
}

/// A session with an index of its agents by id. Every event needs a lookup, and there may be thousands of agents.
struct IndexedSession<'a> {
    session: &'a Session,
    agents: HashMap<&'a str, &'a Agent>,
}

impl<'a> IndexedSession<'a> {
    fn of(session: &'a Session) -> Self {
        Self { session, agents: session.agents.iter().map(|agent| (agent.id.as_str(), agent)).collect() }
    }
}

/// A session's earlier events, waiting to be merged with those of other sessions in order of time.
struct SessionQueue<'a> {
    indexed: IndexedSession<'a>,
    follower: Follower,
    ready: VecDeque<FeedEntry>,
}

pub(super) fn run(arguments: &TailArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let (mut history, files) = context.history();
    let sizes_at_start =
        files.iter().filter(|file| file.kind != FileKind::AgentMeta).map(|file| (thread_of(file), file.size)).collect();
    let mut tracker = context.tracker(&mut history, files, Selection::All);
    context.warn_of(&history);
    let sessions = tracker.sessions(context.now());
    let find = |prefix| by_prefix("session", prefix, &sessions, |session| &session.id).map(|found| found.id.clone());
    let only = arguments.session.as_deref().map(find).transpose()?;
    let zone = context.zone();
    let followers = BTreeMap::new();
    let mut printer = TailPrinter { arguments, context, zone, tracker, sessions, only, followers, sizes_at_start };
    printer.print_earlier(output)?;
    if printer.followers.is_empty() {
        printer::tell(
            "note",
            if arguments.no_follow { "no session is running" } else { "waiting for a session to start" },
        );
    }
    if !arguments.no_follow {
        printer.follow(history, output)?;
    }
    Ok(CommandOutcome::Fine)
}

fn thread_of(file: &TranscriptFile) -> (Option<String>, Option<String>) {
    (file.session_id().map(str::to_owned), file.agent_id().map(str::to_owned))
}

impl TailPrinter<'_> {
    fn limits(&self, backlog_bytes: u64) -> TailLimits {
        TailLimits {
            text_bytes: u64::MAX,
            backlog_bytes,
            turn_bytes: 128 << 10,
            text_columns: if self.arguments.json { JSON_COLUMNS } else { TEXT_COLUMNS },
        }
    }

    fn print_earlier(&mut self, output: &mut Printer) -> Result<()> {
        let count = self.arguments.lines.or((!self.arguments.no_follow).then_some(EARLIER_EVENTS));
        // Look back 256 KiB for each wanted event, since few events are further apart than that in a file.
        let backlog = count.map_or(u64::MAX, |count| (count as u64).saturating_add(8).saturating_mul(256 << 10));
        let is_wanted = |session: &&Arc<Session>| {
            self.only.as_ref().map_or(session.state() != State::Ended, |id| *id == session.id)
        };
        let mut queues = Vec::new();
        for session in self.sessions.iter().filter(is_wanted) {
            let mut follower =
                Follower::new(self.limits(backlog), self.context.secrets.including(session.cwd.as_deref()));
            let files = self.tracker.files_of(&session.id);
            if files.is_empty() && session.state() == State::Ended {
                printer::warn([format!(
                    "the transcript of {} is gone; only its cost and summary were kept",
                    session.id
                )]);
            }
            for file in files {
                follower.notice(file);
            }
            let mut ready = VecDeque::new();
            if let Some(count) = count {
                while let Some(event) = follower.next_shown() {
                    ready.push_back(event);
                    if ready.len() > count {
                        ready.pop_front();
                    }
                }
            } else {
                // Everything is printed, so the events are read one at a time instead of all being held.
                ready.extend(follower.next_shown());
            }
            queues.push(SessionQueue { indexed: IndexedSession::of(session), follower, ready });
        }
        while let Some(queue) =
            queues.iter_mut().filter(|queue| !queue.ready.is_empty()).min_by_key(|queue| queue.ready[0].time)
            && let Some(event) = queue.ready.pop_front()
        {
            self.print(&queue.indexed, &event, output)?;
            queue.ready.extend(queue.follower.next_shown());
        }
        for SessionQueue { indexed, mut follower, .. } in queues {
            // Discard the read errors, since the history scan has already reported them.
            follower.take_problems();
            self.followers.insert(indexed.session.id.clone(), follower);
        }
        Ok(output.flush()?)
    }

    /// Prints new lines as the observer reports them, until the output fails or the process is ended.
    fn follow(&mut self, history: History, output: &mut Printer) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let (sender, mut updates) = tokio::sync::mpsc::channel(1);
        let consumer = Consumer::Tail { history: Box::new(history), updates: sender };
        self.context.play_demo();
        let observer = runtime.spawn(observer::observe(self.context.observer_inputs(), consumer));
        let result = runtime.block_on(async {
            let mut has_warned = false;
            while let Some(update) = updates.recv().await {
                if !has_warned && let Some(warning) = &update.polling_warning {
                    printer::warn([warning]);
                    has_warned = true;
                }
                self.print_new(update, output)?;
            }
            Ok(observer.await??)
        });
        // There is no need to wait for a running scan, because the next run reads again whatever was not saved.
        runtime.shutdown_background();
        result
    }

    fn print_new(&mut self, update: HistoryUpdate, output: &mut Printer) -> Result<()> {
        // The updated histories supply the names of new agents.
        self.tracker.add_histories(update.sessions.histories);
        let mut changed = HashSet::default();
        for file in update.files {
            let stamp = file.stamp;
            if self.tracker.files.add(file) {
                changed.insert(stamp);
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        self.sessions = self.tracker.sessions(self.context.now());

        let is_named = |session: &&Arc<Session>| self.only.as_ref().is_none_or(|id| *id == session.id);
        for session in self.sessions.iter().filter(is_named) {
            let files = self.tracker.files_of(&session.id);
            if !files.iter().any(|file| changed.contains(&file.stamp)) {
                continue;
            }
            let secrets = self.context.secrets.refreshed(session.cwd.as_deref());
            let mut follower = self.followers.remove(&session.id).unwrap_or_else(|| {
                let mut follower = Follower::new(self.limits(u64::MAX), secrets.clone());
                for file in &files {
                    follower.notice_from(file, self.sizes_at_start.get(&thread_of(file)).copied().unwrap_or(0));
                }
                follower
            });
            follower.secrets = secrets;
            for file in files {
                follower.notice(file);
            }
            let indexed = IndexedSession::of(session);
            while let Some(event) = follower.next_shown() {
                self.print(&indexed, &event, output)?;
            }
            output.flush()?;
            printer::warn(follower.take_problems());
            self.followers.insert(session.id.clone(), follower);
        }
        Ok(output.flush()?)
    }

    fn print(&self, indexed: &IndexedSession, event: &FeedEntry, output: &mut Printer) -> std::io::Result<()> {
        let session = indexed.session;
        let agent = event.thread.agent.as_deref();
        let known = agent.and_then(|id| indexed.agents.get(id));
        if self.arguments.json {
            let agent_type = known.and_then(|agent| agent.kind.as_ref());
            let mut line = json!({"time": timestamp(event.time), "session_id": session.id, "agent_id": agent, "agent_type": agent_type});
            if let (Some(line), serde_json::Value::Object(kind)) = (line.as_object_mut(), json!(event.kind)) {
                line.extend(kind.into_iter().chain([("text".to_owned(), json!(event.text))]));
            }
            return output.json_line(&line);
        }
        let (word, text) = event.describe();
        let ending = event.ending().map(|(is_good, detail)| format!("  {} {detail}", if is_good { "✔" } else { "✖" }));
        let session_label =
            if self.only.is_some() { String::new() } else { format!("{} {:.8} ", session.project_name(), session.id) };
        let start = format!(
            "{} {session_label}{:<14} {word:<8} ",
            format::local(event.time, &self.zone, "%T"),
            text::cut(known.map_or_else(|| session.thread_label(agent), |agent| &agent.label), 14)
        );
        let ending = ending.as_deref().unwrap_or_default().trim_end();
        let room = output
            .width()
            .map_or(usize::MAX, |width| width.saturating_sub(text::width(&start) + text::width(ending)).max(20));
        output.line(&format!("{start}{}{ending}", text::cut(&text, room)))
    }
}
