//! Facts from a session's stored history, so that the screen and the commands need not know its shape.

use super::session::Session;
use crate::app::history::UseKind;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::HookOutcome;
use crate::transcript::event::hook_run::HandlerKey;

impl Session {
    pub fn branch(&self) -> Option<&str> {
        self.history.summary.branch.as_deref()
    }

    pub fn worktree(&self) -> Option<&str> {
        self.history.summary.worktree()
    }

    /// Whether its transcript ever had a line with a time. A session without a prompt has none.
    pub fn has_activity(&self) -> bool {
        self.history.summary.last_at().is_some()
    }

    /// When it last used the skill, agent or MCP server of this name.
    pub fn last_use(&self, kind: UseKind, name: &str) -> Option<Millis> {
        self.history.summary.uses.last(kind, name)
    }

    /// When the main thread's cache goes cold, unless another request renews it. It is `None` if nothing was cached.
    pub fn cache_expires_at(&self) -> Option<Millis> {
        let main = self.history.sums.iter().filter(|sum| sum.key.thread.agent.is_none());
        let writes = main.map(|sum| (sum.key.time, sum.counts.tokens.cache_write_1h, sum.counts.tokens.cache_write_5m));
        let (_, long_lived, _) = writes.filter(|(_, long, short)| *long > 0 || *short > 0).max()?;
        Some(self.history.summary.main.replied_at? + if long_lived > 0 { 60 * MINUTE } else { 5 * MINUTE })
    }

    /// The event and the handler of each hook that has failed, timed out or had its answer dropped since `time`.
    pub fn hooks_failing_since(&self, time: Millis) -> impl Iterator<Item = (&str, HandlerKey)> {
        let latest_runs = self.history.hook_tallies.iter().map(|tally| &tally.latest);
        latest_runs
            .filter(move |run| run.time >= time)
            .filter(|run| matches!(run.outcome, HookOutcome::Failed | HookOutcome::TimedOut | HookOutcome::Discarded))
            .map(|run| (run.name.split(':').next().unwrap_or_default(), run.handler))
    }
}
