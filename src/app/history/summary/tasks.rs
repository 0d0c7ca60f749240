//! How far a session's task list has come. Only ids and states are kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::keep_least;
use crate::system::time::Millis;
use crate::text::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub done: usize,
    pub total: usize,
}

/// What `TaskCreate` and `TaskUpdate` have reported, by task id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tasks(BTreeMap<String, Task>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Task {
    created_at: Option<Millis>,
    changed_at: Millis,
    state: TaskState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TaskState {
    Open,
    Completed,
    Deleted,
}

impl Progress {
    /// Each call of `TodoWrite` holds the whole list.
    pub(super) fn of_todos(input: Json) -> Self {
        let todos = input.get("todos").items();
        Self { done: todos.iter().filter(|todo| todo.get("status").word() == b"completed").count(), total: todos.len() }
    }
}

impl Tasks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn note(&mut self, result: Json, at: Millis) {
        let [created, id, change] = result.fields(["task", "taskId", "statusChange"]);
        let (id, created_at, state) = match change.get("to").word() {
            b"" => (created.get("id"), Some(at), TaskState::Open),
            b"completed" => (id, None, TaskState::Completed),
            b"deleted" => (id, None, TaskState::Deleted),
            _ => (id, None, TaskState::Open),
        };
        id.string().into_iter().for_each(|id| self.add(id, Task { created_at, changed_at: at, state }));
    }

    pub(super) fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(id, task)| self.add(id, task));
    }

    fn add(&mut self, id: String, task: Task) {
        let known = self.0.entry(id).or_insert(task);
        keep_least(&mut known.created_at, task.created_at);
        (known.changed_at, known.state) = (known.changed_at, known.state).max((task.changed_at, task.state));
    }

    /// A task that is created after all before it were completed starts a new list.
    pub fn progress(&self) -> Option<Progress> {
        let mut tasks: Vec<_> = self.0.values().filter(|task| task.state != TaskState::Deleted).collect();
        tasks.sort_by_key(|task| task.created_at);
        let (mut progress, mut completed_at) = (Progress { done: 0, total: 0 }, None);
        for task in tasks {
            if progress.done == progress.total && completed_at < task.created_at {
                progress = Progress { done: 0, total: 0 };
            }
            progress.total += 1;
            progress.done += usize::from(task.state == TaskState::Completed);
            completed_at = completed_at.max(Some(task.changed_at));
        }
        (progress.total > 0).then_some(progress)
    }
}
