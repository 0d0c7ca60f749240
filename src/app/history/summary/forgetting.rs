//! What is left of a summary when its session is forgotten, and goes on or is forked.

use foldhash::HashSet;

use super::model::SessionSummary;
use crate::system::time::Millis;

impl SessionSummary {
    /// Identifies the first prompt, in this session and in its forks.
    pub fn first_prompt_key(&self) -> Option<u64> {
        self.main.first_prompt.as_ref().map(|prompt| prompt.hash ^ prompt.at.cast_unsigned())
    }

    pub fn forget_titles(&mut self) {
        self.forget_stated_titles();
        self.main.first_prompt = None;
    }

    /// A title has no time, and Claude Code writes it again on each resume. So any title may be about the past.
    fn forget_stated_titles(&mut self) {
        self.custom_title = None;
        self.generated_title = None;
        self.legacy_title = None;
    }

    /// Keeps what happened from `time` on, and what is needed to tell the state of the session and its agents.
    pub fn forget_before(&mut self, time: Millis) {
        self.forget_stated_titles();
        self.main.first_prompt.take_if(|prompt| prompt.at < time);
        self.claude_code_total = None;
        self.uses.forget_before(time);

        let linked = self.linked_agents();
        let current = linked.iter().filter(|agent| agent.end.is_none() || agent.thread.last_at >= Some(time));
        let current: HashSet<String> = current.map(|agent| agent.id.to_owned()).collect();
        self.agents.retain(|id, _| current.contains(id));
        for agent in self.agents.values_mut() {
            if let Some(meta) = agent.meta.as_mut().filter(|meta| meta.written_at < time) {
                meta.description = None;
            }
        }
        for launch in self.launches.values_mut().filter(|launch| launch.at < Some(time)) {
            launch.description = None;
        }
    }
}
