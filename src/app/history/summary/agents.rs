//! Links each subagent to the call that launched it, and says how it ended.

use foldhash::{HashMap, HashSet};

use super::model::{AgentEnd, AgentSummary, LaunchCall, SessionSummary, ThreadSummary};
use crate::system::time::{Millis, SECOND};
use crate::transcript::{AgentState, Phase};

/// A stopped agent writes its last lines just after its parent is notified. Lines within this time do not count as a
/// resumption.
const LATE_LINES: Millis = SECOND / 4;

pub(crate) struct LinkedAgent<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
    /// The id of the call that launched it.
    pub call_id: Option<&'a str>,
    /// The depth in the tree of agents. It is 0 for an agent that the main thread launched.
    pub depth: usize,
    pub kind: Option<&'a str>,
    pub description: Option<&'a str>,
    pub teammate_name: Option<&'a str>,
    /// The name of its workflow, or else the id of the run, and its phase in it.
    pub workflow: Option<&'a str>,
    pub phase: Option<&'a str>,
    pub is_background: bool,
    /// Whether the agent was launched in an earlier session. `/clear` passes agents on to the new session.
    pub is_inherited: bool,
    /// `None` if nothing says that it has ended.
    pub end: Option<AgentState>,
    pub started_at: Option<Millis>,
    pub thread: &'a ThreadSummary,
}

impl SessionSummary {
    /// Returns the agents in tree order: each comes right after its parent, and siblings are in order of start.
    pub fn linked_agents(&self) -> Vec<LinkedAgent<'_>> {
        let launches = self.launch_of_each_agent();
        let mut agents: Vec<_> =
            self.agents.iter().map(|(id, agent)| self.link(id, agent, launches.get(id.as_str()).copied())).collect();
        // `/clear` also copies the meta files of agents that have long finished.
        agents.retain(|agent| !(agent.is_inherited && agent.end.is_some() && agent.thread.last_at.is_none()));
        agents.sort_by_key(|agent| agent.started_at);
        in_tree_order(agents)
    }

    fn launch_of_each_agent(&self) -> HashMap<&str, (&str, &LaunchCall)> {
        // Other tools report an agent's id too, but only a real launch has a time, so entries with a time are
        // preferred.
        let mut launches: Vec<_> = self.launches.iter().collect();
        launches.sort_by_key(|(_, launch)| (launch.at.is_none(), launch.at));
        let by_meta: HashMap<&str, &str> = self
            .agents
            .iter()
            .filter_map(|(id, agent)| Some((agent.meta.as_ref()?.call_id.as_deref()?, id.as_str())))
            .collect();

        let (mut linked, mut by_prompt) = (HashMap::default(), HashMap::<u64, Vec<(&str, &LaunchCall)>>::default());
        for (call_id, launch) in launches.into_iter().rev() {
            match by_meta.get(call_id.as_str()).copied().or(launch.agent.as_deref()) {
                Some(agent) => {
                    linked.insert(agent, (call_id.as_str(), launch));
                }
                None => {
                    if let Some(hash) = launch.prompt_hash {
                        by_prompt.entry(hash).or_default().push((call_id, launch));
                    }
                }
            }
        }
        let mut unlinked: Vec<_> = self.agents.iter().filter(|(id, _)| !linked.contains_key(id.as_str())).collect();
        unlinked.sort_by_key(|(_, agent)| agent.thread.first_at);
        for (id, agent) in unlinked {
            let launch = agent.thread.first_prompt.as_ref().and_then(|prompt| by_prompt.get_mut(&prompt.hash)?.pop());
            linked.extend(launch.map(|launch| (id.as_str(), launch)));
        }
        linked
    }

    fn link<'a>(
        &'a self,
        id: &'a str,
        agent: &'a AgentSummary,
        call: Option<(&'a str, &'a LaunchCall)>,
    ) -> LinkedAgent<'a> {
        let (call_id, launch) = call.unzip();
        let meta = agent.meta.as_ref();
        let parent =
            meta.and_then(|meta| meta.parent.as_deref()).or(launch.and_then(|launch| launch.caller.as_deref()));
        let launched_kind = launch
            .filter(|launch| launch.at.is_some())
            .map(|launch| launch.kind.as_deref().unwrap_or("general-purpose"));
        let own_kind =
            [("acompact-", "compaction"), ("aside_question", "btw")].into_iter().find(|(part, _)| id.contains(part));
        let teammate_name = meta.and_then(|meta| meta.teammate_name.as_deref());
        let run = meta.and_then(|meta| meta.workflow_run.as_ref());
        // A teammate is stopped by its name, and is given no notice of it.
        let stop = teammate_name.and_then(|name| self.stop_requests.get(name));
        let is_stopped = stop.is_some_and(|&at| Some(at) >= agent.thread.first_at);
        // The first line of a workflow's agent has the time of the user's prompt.
        let task_at = run.and(agent.thread.first_prompt.as_ref()).map(|prompt| prompt.at);
        LinkedAgent {
            id,
            call_id,
            teammate_name,
            workflow: run.map(|run| self.workflows.get(run).unwrap_or(run).as_str()),
            phase: meta.and_then(|meta| meta.workflow_phase.as_deref()),
            parent: parent.filter(|parent| self.agents.contains_key(*parent)),
            depth: 0,
            kind: meta.and_then(|meta| meta.kind.as_deref()).or(launched_kind).or(own_kind.map(|(_, kind)| kind)),
            description: (meta.and_then(|meta| meta.description.as_deref()))
                .or(launch.and_then(|launch| launch.description.as_deref()))
                .or(agent.thread.prompt_as_title()),
            is_background: meta.is_some_and(|meta| meta.is_background),
            is_inherited: launch.is_none() && meta.is_some_and(|meta| meta.call_id.is_some()),
            end: (is_stopped.then_some(AgentState::Stopped))
                .or_else(|| end_of(agent, self.ends.get(id).copied().max(launch.and_then(|launch| launch.end)))),
            started_at: task_at
                .or(agent.thread.first_at)
                .or(launch.and_then(|launch| launch.at))
                .or(meta.map(|meta| meta.written_at)),
            thread: &agent.thread,
        }
    }
}

fn end_of(agent: &AgentSummary, reported: Option<AgentEnd>) -> Option<AgentState> {
    let phase = agent.thread.phase;
    // An agent that wrote more lines after its reported end has been resumed.
    let reported = reported.filter(|end| phase.is_none_or(|(at, _)| at <= end.at + LATE_LINES));
    let meta = agent.meta.as_ref();
    match (phase.map(|(_, phase)| phase), reported) {
        (Some(Phase::Interrupted), _) => Some(AgentState::Stopped),
        (Some(Phase::Failed), _) => Some(AgentState::Failed),
        (_, Some(end)) => Some(end.state),
        (Some(Phase::Done), _) => Some(AgentState::Completed),
        _ if meta.is_some_and(|meta| meta.is_stopped) => Some(AgentState::Stopped),
        _ => meta.filter(|meta| meta.is_finished).map(|_| AgentState::Completed),
    }
}

fn in_tree_order(agents: Vec<LinkedAgent<'_>>) -> Vec<LinkedAgent<'_>> {
    let mut children = HashMap::<Option<&str>, Vec<usize>>::default();
    for (index, agent) in agents.iter().enumerate() {
        children.entry(agent.parent).or_default().push(index);
    }
    let roots = children.remove(&None).unwrap_or_default();

    let (mut order, mut placed) = (Vec::new(), HashSet::default());
    // Agents that name each other as parent cannot be reached from a root, so the first of them is treated as a root.
    for root in roots.into_iter().chain(0..agents.len()) {
        let mut pending = vec![(root, 0)];
        while let Some((index, depth)) = pending.pop() {
            if placed.insert(index) {
                order.push((index, depth));
                let below = children.get(&Some(agents[index].id)).into_iter().flatten();
                pending.extend(below.rev().map(|&child| (child, depth + 1)));
            }
        }
    }
    let mut agents: Vec<_> = agents.into_iter().map(Some).collect();
    let place = |(index, depth): (usize, usize)| {
        agents[index].take().map(|agent| LinkedAgent { depth, parent: agent.parent.filter(|_| depth > 0), ..agent })
    };
    order.into_iter().filter_map(place).collect()
}
