//! Facts from a session's stored history, so that the screen and the commands need not know its shape.

use super::session::Session;
use super::state_file::folder_name;
use super::status::State;
use crate::app::history::UseKind;
use crate::cost::Total;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::HookRun;

/// A success is often silent, so a hook counts as failing only for this long after a failure.
pub(crate) const FAILING_FOR: Millis = 15 * MINUTE;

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

    /// The latest failure of each hook that has failed since `time`.
    pub fn hooks_failing_since(&self, time: Millis) -> impl Iterator<Item = &HookRun> {
        let latest_runs = self.history.hook_tallies.iter().map(|tally| &tally.latest);
        latest_runs.filter(move |run| run.time >= time && run.is_failure())
    }

    /// The hooks that failed shortly before this running session's last line, and have recorded no success since.
    pub fn hooks_failing_now(&self) -> impl Iterator<Item = &HookRun> {
        let since = self.last_at.filter(|_| self.state() != State::Ended).map_or(Millis::MAX, |it| it - FAILING_FOR);
        self.hooks_failing_since(since).filter(|failure| {
            let mut runs = self.history.hook_tallies.iter().map(|tally| &tally.latest);
            let is_same_hook = |run: &HookRun| (run.event(), run.handler) == (failure.event(), failure.handler);
            !runs.any(|run| run.outcome.is_answer() && run.time > failure.time && is_same_hook(run))
        })
    }

    /// The last part of the path of its folder. A worktree's follows that of its repository.
    pub fn project_name(&self) -> String {
        let summary = &self.history.summary;
        let own = folder_name(self.cwd.as_deref().or(summary.project.as_deref()).unwrap_or("?"));
        summary.repository().map_or_else(|| own.clone(), |repository| format!("{}:{own}", folder_name(repository)))
    }

    pub fn teammate_name(&self) -> Option<&str> {
        self.history.summary.teammate.as_ref().map(|teammate| teammate.name.as_str())
    }

    /// Its cost with that of its team, or of the conversation before it.
    pub fn total_with_members(&self) -> Total {
        let mut total = self.total.clone();
        for (_, member) in &self.members {
            total.cost += member.cost;
            total.unpriced_models.extend(member.unpriced_models.iter().cloned());
        }
        total
    }
}
