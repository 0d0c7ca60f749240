//! How far a session's task list has come. Only ids and states are kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::system::time::Millis;
use crate::transcript::{TaskProgress, TaskState};

/// What `TaskCreate` and `TaskUpdate` have reported, by task id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tasks(BTreeMap<String, Task>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Task {
    created_at: Option<Millis>,
    changed_at: Millis,
    state: TaskState,
}

impl Tasks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn note(&mut self, id: String, state: TaskState, is_new: bool, at: Millis) {
        self.add(id, Task { created_at: is_new.then_some(at), changed_at: at, state });
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (id, task) in later.0 {
            self.add(id, task);
        }
    }

    fn add(&mut self, id: String, task: Task) {
        let known = self.0.entry(id).or_insert(task);
        let created_at = known.created_at.into_iter().chain(task.created_at).min();
        if (task.changed_at, task.state) > (known.changed_at, known.state) {
            *known = task;
        }
        known.created_at = created_at;
    }

    /// Returns the progress of the current list. A task that is created after all earlier ones were completed starts a
    /// new list.
    pub fn progress(&self) -> Option<TaskProgress> {
        let mut tasks: Vec<_> = self.0.values().filter(|task| task.state != TaskState::Deleted).collect();
        tasks.sort_by_key(|task| task.created_at);
        let (mut progress, mut completed_at) = (TaskProgress::default(), None);
        for task in tasks {
            if progress.done == progress.total && completed_at < task.created_at {
                progress = TaskProgress::default();
            }
            progress.total += 1;
            progress.done += usize::from(task.state == TaskState::Completed);
            completed_at = completed_at.max(Some(task.changed_at));
        }
        (progress.total > 0).then_some(progress)
    }
}
