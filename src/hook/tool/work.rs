//! The inputs of the tools that plan, delegate and ask.

use serde_json::Value;

use crate::hook::wire::{Object, wire_enums, wire_structs};

wire_structs! {
    /// Starts a subagent. Old versions of Claude Code call it `Task`.
    Agent {
        /// The task, in a few words.
        description: String,
        /// The whole task.
        prompt: String,
        /// The agent's type.
        subagent_type: Option<String>,
        /// An alias, such as `haiku`.
        model: Option<String>,
        /// The subagent's effort level.
        effort: Option<String>,
        /// Whether the caller goes on meanwhile.
        run_in_background: Option<bool>,
        /// A name to address it by.
        name: Option<String>,
        /// Its team.
        team_name: Option<String>,
        /// Its permission mode.
        mode: Option<String>,
        /// `worktree` or `remote`.
        isolation: Option<String>,
    }

    /// Sends a message to an agent.
    SendMessage {
        /// The agent.
        to: Option<String>,
        /// The message, in a few words.
        summary: Option<String>,
        /// The message: text, or an object of the team protocol.
        message: Option<Value>,
    }

    /// Lists the agents that can be addressed.
    ListAgents {}

    /// Asks the user to choose.
    AskUserQuestion {
        /// One to four questions.
        questions: Vec<Question>,
        /// The label that was chosen, by the question's text. A hook that fills this in answers for the user.
        answers: Option<Object>,
        /// The user's notes, by the question's text.
        annotations: Option<Object>,
        /// Where the question comes from.
        metadata: Option<Object>,
    }

    /// One question.
    Question {
        /// Its text.
        question: String,
        /// A short label.
        header: String,
        /// Whether several options can be chosen.
        multi_select as "multiSelect": Option<bool>,
        /// Two to four options.
        options: Vec<Choice>,
    }

    /// One option of a question.
    Choice {
        /// Its name.
        label: String,
        /// What it means.
        description: Option<String>,
        /// What it would look like.
        preview: Option<String>,
    }

    /// Loads a skill.
    Skill {
        /// Its name.
        skill: String,
        /// Its arguments.
        args: Option<String>,
    }

    /// Loads the schemas of deferred tools.
    ToolSearch {
        /// Words, or `select:` and names.
        query: String,
        /// The most tools to load.
        max_results: Option<u64>,
    }

    /// Starts planning.
    EnterPlanMode {}

    /// Asks the user to approve a plan.
    ExitPlanMode {
        /// The plan.
        plan: Option<String>,
        /// The file that holds it.
        plan_file_path as "planFilePath": Option<String>,
    }

    /// Replaces the list of things to do.
    TodoWrite {
        /// The whole list.
        todos: Vec<Todo>,
    }

    /// One thing to do.
    Todo {
        /// What it is.
        content: String,
        /// Its status.
        status: TaskStatus,
        /// What is shown while it is in progress.
        active_form as "activeForm": Option<String>,
    }

    /// Creates a task.
    TaskCreate {
        /// Its title.
        subject: String,
        /// What it is.
        description: String,
        /// What is shown while it is in progress.
        active_form as "activeForm": Option<String>,
        /// Any other data about the task.
        metadata: Option<Object>,
    }

    /// Changes a task.
    TaskUpdate {
        /// The task.
        task_id as "taskId": String,
        /// A new title.
        subject: Option<String>,
        /// A new description.
        description: Option<String>,
        /// What is shown while it is in progress.
        active_form as "activeForm": Option<String>,
        /// A new status.
        status: Option<TaskStatus>,
        /// Tasks that wait for it.
        add_blocks as "addBlocks": Option<Vec<String>>,
        /// Tasks that it waits for.
        add_blocked_by as "addBlockedBy": Option<Vec<String>>,
        /// Who works on it.
        owner: Option<String>,
        /// Any other data about the task.
        metadata: Option<Object>,
    }

    /// Reads a task.
    TaskGet {
        /// The task.
        task_id as "taskId": String,
    }

    /// Lists the tasks.
    TaskList {}

    /// Stops a background agent or shell.
    TaskStop {
        /// Its id.
        task_id: Option<String>,
        /// Its id, as older versions of Claude Code call it.
        shell_id: Option<String>,
    }

    /// Schedules a prompt.
    CronCreate {
        /// A cron expression.
        cron: String,
        /// The prompt.
        prompt: String,
        /// Whether it repeats.
        recurring: Option<bool>,
        /// Whether it outlives the session.
        durable: Option<bool>,
    }

    /// Cancels a scheduled prompt.
    CronDelete {
        /// Its id.
        id: String,
    }

    /// Lists the scheduled prompts.
    CronList {}
}

wire_enums! {
    /// The status of a task.
    TaskStatus {
        Pending = "pending",
        InProgress = "in_progress",
        Completed = "completed",
        Deleted = "deleted",
    }
}
