//! Merges the summaries of two ranges of lines. Merging the same lines twice changes nothing.

use super::model::{AgentEnd, LaunchCall, SessionSummary, ThreadSummary};

/// How many failed calls are kept for matching with a launch in an earlier range of lines. Only the first failures in a
/// range can belong to such a launch.
const UNSETTLED_CALLS: usize = 64;

impl SessionSummary {
    /// Merges in the summary of lines that were read later.
    pub fn merge(&mut self, mut later: Self) {
        self.follow_rename(&later);
        if later.main.is_stale_beside(&self.main) {
            std::mem::swap(self, &mut later);
        }
        self.former_cwds.extend(later.former_cwds);
        self.repositories.extend(later.repositories);
        // The project folder is taken from a subagent's file only if no other file has supplied it.
        if later.main.last_at.is_some() || self.project.is_none() {
            update(&mut self.project, later.project);
        }
        update(&mut self.filed_under, later.filed_under);
        keep_least(&mut self.start, later.start);
        update(&mut self.branch, later.branch);
        update(&mut self.worktree, later.worktree);
        update(&mut self.entrypoint, later.entrypoint);
        update(&mut self.custom_title, later.custom_title);
        update(&mut self.generated_title, later.generated_title);
        update(&mut self.legacy_title, later.legacy_title);
        update(&mut self.claude_code_total, later.claude_code_total);
        update(&mut self.is_closed, later.is_closed);
        self.limit = self.limit.max(later.limit);
        update(&mut self.continues_after_limit, later.continues_after_limit);
        self.uses_subscription |= later.uses_subscription;
        keep_least(&mut self.cleared_at, later.cleared_at);
        update(&mut self.continued_in, later.continued_in);
        update(&mut self.teammate, later.teammate);
        self.teams.extend(later.teams);
        self.stop_requests.extend(later.stop_requests);
        self.workflows.extend(later.workflows);
        self.five_hour_resets.extend(later.five_hour_resets);
        self.mcp_servers.extend(later.mcp_servers);
        self.tasks.merge(later.tasks);
        self.uses.merge(later.uses);
        self.main.merge(later.main);
        for (id, agent) in later.agents {
            let known = self.agents.entry(id).or_default();
            known.thread.merge(agent.thread);
            update(&mut known.meta, agent.meta);
        }
        for (id, launch) in later.launches {
            self.launches.entry(id).or_default().merge(launch);
        }
        for (id, end) in later.ends {
            self.note_end(id, end);
        }
        self.failed_calls.extend(later.failed_calls);
        self.settle_failed_calls();
        // Message text is kept only for as long as it serves as the title.
        let has_title = self.custom_title.is_some() || self.generated_title.is_some() || self.legacy_title.is_some();
        if let Some(prompt) = self.main.first_prompt.as_mut().filter(|_| has_title) {
            prompt.title = None;
        }
    }

    /// If the same first line now names another folder, a tool has rewritten the transcript for a renamed project.
    fn follow_rename(&mut self, later: &Self) {
        if let (Some((time, cwd)), Some((later_time, later_cwd))) = (&mut self.start, &later.start)
            && time == later_time
            && cwd != later_cwd
            && later.main.first_at.is_some()
        {
            self.former_cwds.insert(std::mem::replace(cwd, later_cwd.clone()));
            self.former_cwds.remove(later_cwd);
        }
    }

    pub(super) fn note_end(&mut self, agent: String, end: AgentEnd) {
        self.ends.entry(agent).and_modify(|known| *known = end.max(*known)).or_insert(end);
    }

    fn settle_failed_calls(&mut self) {
        self.failed_calls.retain(|(id, end)| {
            let Some(launch) = self.launches.get_mut(id) else { return true };
            launch.end = launch.end.max(Some(*end));
            false
        });
        self.failed_calls.truncate(UNSETTLED_CALLS);
    }
}

impl ThreadSummary {
    /// Whether this summary comes from an older copy of the file, such as syncing between machines leaves behind. Two
    /// summaries of one file are never stale, because there the order of the lines decides which is newer.
    fn is_stale_beside(&self, other: &Self) -> bool {
        self.source != other.source && self.last_at.zip(other.last_at).is_some_and(|(own, other)| own < other)
    }

    fn merge(&mut self, mut later: Self) {
        if later.is_stale_beside(self) {
            std::mem::swap(self, &mut later);
        }
        keep_least(&mut self.first_at, later.first_at);
        keep_least(&mut self.first_prompt, later.first_prompt);
        self.last_at = self.last_at.max(later.last_at);
        self.replied_at = self.replied_at.max(later.replied_at);
        update(&mut self.source, later.source);
        update(&mut self.phase, later.phase);
        if self.model.is_some() && later.first_model.as_ref().is_some_and(|model| Some(model) != self.model.as_ref()) {
            self.window.note_model_change();
        }
        self.window.merge(later.window);
        if self.model.is_none() {
            self.first_model = later.first_model;
        }
        update(&mut self.model, later.model);
        update(&mut self.requested_model, later.requested_model);
        update(&mut self.context_tokens, later.context_tokens);
        update(&mut self.todos, later.todos);
    }
}

impl LaunchCall {
    pub(super) fn merge(&mut self, later: Self) {
        update(&mut self.at, later.at);
        update(&mut self.caller, later.caller);
        update(&mut self.kind, later.kind);
        update(&mut self.description, later.description);
        update(&mut self.prompt_hash, later.prompt_hash);
        update(&mut self.agent, later.agent);
        self.end = self.end.max(later.end);
    }
}

pub(super) fn update<T>(known: &mut Option<T>, later: Option<T>) {
    if later.is_some() {
        *known = later;
    }
}

pub(super) fn keep_least<T: Ord>(known: &mut Option<T>, other: Option<T>) {
    *known = known.take().into_iter().chain(other).min();
}
