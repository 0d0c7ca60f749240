//! `cch-top tail`.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::bail;
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use serde_json::json;
use tokio::time::MissedTickBehavior;

use super::output::{self, Output};
use super::{Context, Exit};
use crate::app::display::format;
use crate::app::history::{History, Selection};
use crate::app::live::{Agent, FeedEntry, Follower, Session, SessionTracker, State, TailLimits};
use crate::app::observer::{TICK, TICKS_PER_FULL_SWEEP, Watches};
use crate::system::time::timestamp;
use crate::text;
use crate::transcript::{FileKind, TranscriptFile};

const EARLIER_EVENTS: usize = 200;
const TEXT_COLUMNS: usize = 300;
const JSON_COLUMNS: usize = 4000;

#[derive(Args)]
pub(super) struct Arguments {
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

struct Tailing<'a> {
    arguments: &'a Arguments,
    context: &'a Context,
    zone: TimeZone,
    history: History,
    tracker: SessionTracker,
    revision: i64,
    sessions: Vec<Arc<Session>>,
    /// The id that the argument stands for.
    only: Option<String>,
    followers: BTreeMap<String, Follower>,
    /// By session and agent. A session that wakes up later is printed from here.
    sizes_at_start: HashMap<(Option<String>, Option<String>), u64>,
}

/// A session with its agents by id, since each event names one of what may be thousands.
struct Cast<'a> {
    session: &'a Session,
    agents: HashMap<&'a str, &'a Agent>,
}

impl<'a> Cast<'a> {
    fn of(session: &'a Session) -> Self {
        Self { session, agents: session.agents.iter().map(|agent| (agent.id.as_str(), agent)).collect() }
    }
}

pub(super) fn run(arguments: &Arguments, context: &Context, output: &mut Output) -> Result<Exit> {
    let (mut history, files) = context.history();
    let sizes_at_start =
        files.iter().filter(|file| file.kind != FileKind::AgentMeta).map(|file| (lane_of(file), file.size)).collect();
    let mut tracker = context.tracker(&mut history, files, Selection::All);
    context.warn_of(&history);
    let sessions = tracker.sessions(context.now());
    let only = arguments.session.as_deref().map(|prefix| find(prefix, &sessions)).transpose()?;
    let (zone, followers) = (context.zone(), BTreeMap::new());
    let mut tailing =
        Tailing { arguments, context, zone, history, tracker, revision: 0, sessions, only, followers, sizes_at_start };
    tailing.print_earlier(output)?;
    if tailing.followers.is_empty() {
        output::tell(
            "note",
            if arguments.no_follow { "no session is running" } else { "waiting for a session to start" },
        );
    }
    if !arguments.no_follow {
        tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(tailing.follow(output))?;
    }
    Ok(Exit::Fine)
}

fn lane_of(file: &TranscriptFile) -> (Option<String>, Option<String>) {
    (file.session_id().map(str::to_owned), file.agent_id().map(str::to_owned))
}

fn find(prefix: &str, sessions: &[Arc<Session>]) -> Result<String> {
    let ids: Vec<&str> =
        sessions.iter().map(|session| session.id.as_str()).filter(|id| id.starts_with(prefix)).collect();
    match ids[..] {
        [id] => Ok(id.to_owned()),
        _ if ids.contains(&prefix) => Ok(prefix.to_owned()),
        [] => bail!("no session's id starts with `{prefix}`: `cch-top sessions` lists them"),
        _ => bail!("`{prefix}` is the start of {} sessions' ids, such as {}", ids.len(), ids[..2].join(" and ")),
    }
}

impl Tailing<'_> {
    fn limits(&self, backlog_bytes: u64) -> TailLimits {
        TailLimits {
            backlog_bytes,
            turn_bytes: 128 << 10,
            text_columns: if self.arguments.json { JSON_COLUMNS } else { TEXT_COLUMNS },
        }
    }

    fn print_earlier(&mut self, output: &mut Output) -> Result<()> {
        let count = self.arguments.lines.or((!self.arguments.no_follow).then_some(EARLIER_EVENTS));
        // Few events are further apart than this.
        let backlog = count.map_or(u64::MAX, |count| (count as u64).saturating_add(8).saturating_mul(256 << 10));
        let is_wanted = |session: &&Arc<Session>| {
            self.only.as_ref().map_or(session.state() != State::Ended, |id| *id == session.id)
        };
        let mut lanes = Vec::new();
        for session in self.sessions.iter().filter(is_wanted) {
            let mut follower =
                Follower::new(self.limits(backlog), self.context.secrets.including(session.cwd.as_deref()));
            let files = self.tracker.files_of(&session.id);
            if files.is_empty() && session.state() == State::Ended {
                output::warn([format!(
                    "the transcript of {} is gone; only its cost and outline were kept",
                    session.id
                )]);
            }
            files.into_iter().for_each(|file| follower.notice(file));
            let mut ready = VecDeque::new();
            for event in std::iter::from_fn(|| follower.next_shown()).take(if count.is_some() { usize::MAX } else { 1 })
            {
                ready.push_back(event);
                ready.drain(..ready.len().saturating_sub(count.unwrap_or(1)));
            }
            lanes.push((Cast::of(session), follower, ready));
        }
        while let Some((cast, follower, ready)) =
            lanes.iter_mut().filter(|lane| !lane.2.is_empty()).min_by_key(|lane| lane.2[0].time)
        {
            ready.pop_front().iter().try_for_each(|event| self.print(cast, event, output))?;
            ready.extend(follower.next_shown());
        }
        for (Cast { session, .. }, mut follower, _) in lanes {
            // History has warned of these.
            follower.take_problems();
            self.followers.insert(session.id.clone(), follower);
        }
        Ok(output.flush()?)
    }

    async fn follow(&mut self, output: &mut Output) -> Result<()> {
        let (mut watches, mut hints) = Watches::new();
        let (mut ticker, mut ticks, mut has_warned) = (tokio::time::interval(TICK), 0, false);
        ticker.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let files = tokio::select! {
                paths = hints.next() => {
                    let paths: std::collections::BTreeSet<_> = paths.into_iter().collect();
                    paths.iter().flat_map(|path| self.history.look_at(path)).collect()
                }
                _ = ticker.tick() => {
                    ticks += 1;
                    let (folders_changed, polling) = (watches.keep_on_sessions(&self.context.config_dirs), watches.warning());
                    let is_sweep = folders_changed || polling.is_some() || hints.were_lost() || ticks % TICKS_PER_FULL_SWEEP == 0;
                    output::warn(polling.filter(|_| !std::mem::replace(&mut has_warned, true)));
                    if is_sweep { self.history.look_everywhere() } else { Vec::new() }
                }
            };
            let changed: Vec<_> = files.into_iter().filter(|file| self.tracker.files.add(file.clone())).collect();
            if !changed.is_empty() {
                self.print_new(&changed, output)?;
            }
        }
    }

    fn print_new(&mut self, changed: &[TranscriptFile], output: &mut Output) -> Result<()> {
        // History knows what the agents are called.
        self.history.catch_up(|_| {});
        let update = self.history.histories(Selection::ChangedSince(self.revision));
        self.revision = update.revision;
        self.tracker.add_histories(update.histories);
        self.sessions = self.tracker.sessions(self.context.now());

        let changed: HashSet<u64> = changed.iter().map(|file| file.stamp).collect();
        let is_named = |session: &&Arc<Session>| self.only.as_ref().is_none_or(|id| *id == session.id);
        for session in self.sessions.iter().filter(is_named) {
            let files = self.tracker.files_of(&session.id);
            if !files.iter().any(|file| changed.contains(&file.stamp)) {
                continue;
            }
            let secrets = self.context.secrets.refreshed(session.cwd.as_deref());
            let mut follower = self.followers.remove(&session.id).unwrap_or_else(|| {
                let mut follower = Follower::new(self.limits(u64::MAX), secrets.clone());
                files.iter().for_each(|file| {
                    follower.notice_from(file, self.sizes_at_start.get(&lane_of(file)).copied().unwrap_or(0))
                });
                follower
            });
            follower.secrets = secrets;
            files.into_iter().for_each(|file| follower.notice(file));
            let cast = Cast::of(session);
            std::iter::from_fn(|| follower.next_shown()).try_for_each(|event| self.print(&cast, &event, output))?;
            output.flush()?;
            output::warn(follower.take_problems());
            self.followers.insert(session.id.clone(), follower);
        }
        Ok(output.flush()?)
    }

    fn print(&self, cast: &Cast, event: &FeedEntry, output: &mut Output) -> std::io::Result<()> {
        let (session, agent) = (cast.session, event.thread.agent.as_deref());
        let known = agent.and_then(|id| cast.agents.get(id));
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
        let whose =
            if self.only.is_some() { String::new() } else { format!("{} {:.8} ", session.project_name(), session.id) };
        let start = format!(
            "{} {whose}{:<9} {word:<8} ",
            format::local(event.time, &self.zone, "%T"),
            known.map_or_else(|| session.thread_label(agent), |agent| &agent.label)
        );
        let ending = ending.as_deref().unwrap_or_default().trim_end();
        let room = output
            .width()
            .map_or(usize::MAX, |width| width.saturating_sub(text::width(&start) + text::width(ending)).max(20));
        output.line(&format!("{start}{}{ending}", text::cut(&text, room)))
    }
}
