//! The answers that one event alone accepts, or accepts in its own way.

use std::path::Path;

use serde_json::{Value, json};

use super::{Answer, Response};
use crate::hook::Tool;
use crate::hook::event::*;
use crate::hook::wire::Wire;

fn decision(word: &str, reason: impl Into<String>) -> Answer {
    Answer::specific(json!({"permissionDecision": word, "permissionDecisionReason": reason.into()}))
}

impl Response<PreToolUse> {
    /// Runs the call **without a permission prompt**. If you only have no objection, return the neutral answer instead.
    /// The user sees the reason.
    pub fn allow(self, reason: impl Into<String>) -> Self {
        self.with(decision("allow", reason))
    }

    /// Refuses the call, in every permission mode. The model is given the reason.
    pub fn deny(self, reason: impl Into<String>) -> Self {
        self.with(decision("deny", reason))
    }

    /// Makes Claude Code ask, even where a rule or auto mode would allow the call. The user sees the reason.
    pub fn ask(self, reason: impl Into<String>) -> Self {
        self.with(decision("ask", reason))
    }

    /// Makes `claude -p` exit with the call pending, to be resumed. Neither the user nor the model is told. Claude Code
    /// ignores this in an interactive session, and for a call that is one of several.
    pub fn defer(self) -> Self {
        self.with(Answer::specific(json!({"permissionDecision": "defer"})))
    }

    /// Replaces the call's whole input, with one for the same tool. Neither the user nor the model is told.
    pub fn update_input(self, input: impl Into<Tool>) -> Self {
        let tool = input.into();
        self.with(Answer {
            input_for: Some(tool.name().to_owned()),
            ..Answer::specific(json!({"updatedInput": tool.input()}))
        })
    }
}

impl Response<PermissionRequest> {
    fn decide(self, decision: Value) -> Self {
        self.with(Answer::specific(json!({"decision": decision})))
    }

    /// Allows the call in the user's place. Nobody is asked or told.
    pub fn allow(self) -> Self {
        self.decide(json!({"behavior": "allow"}))
    }

    /// Allows the call with another input, for the same tool. Nobody is told.
    pub fn allow_with_input(mut self, input: impl Into<Tool>) -> Self {
        let tool = input.into();
        self.answer.input_for = Some(tool.name().to_owned());
        self.decide(json!({"behavior": "allow", "updatedInput": tool.input()}))
    }

    /// Allows the call and changes permissions, as "always allow" does. Nobody is told.
    pub fn allow_with_permissions(self, updates: impl IntoIterator<Item = PermissionUpdate>) -> Self {
        self.decide(json!({"behavior": "allow", "updatedPermissions": Vec::from_iter(updates).to_wire()}))
    }

    /// Refuses the call. The model is given the message.
    pub fn deny(self, message: impl Into<String>) -> Self {
        self.decide(json!({"behavior": "deny", "message": message.into()}))
    }

    /// Refuses the call, and ends the turn. The model is given the message.
    pub fn deny_and_interrupt(self, message: impl Into<String>) -> Self {
        self.decide(json!({"behavior": "deny", "message": message.into(), "interrupt": true}))
    }
}

impl Response<PermissionDenied> {
    /// Tells the model that it may try again. The current call is still denied.
    pub fn retry(self) -> Self {
        self.with(Answer::specific(json!({"retry": true})))
    }
}

impl Response<PostToolUse> {
    /// Replaces the result that the model gets. For a built-in tool, Claude Code ignores an output that does not have
    /// the shape of `tool_response`, so start from a clone of `tool_response`.
    pub fn update_output(self, output: Value) -> Self {
        self.with(Answer::specific(json!({"updatedToolOutput": output})))
    }

    /// Gives auto mode's classifier up to 2,000 characters. Neither the user nor the model sees them.
    pub fn add_classifier_context(self, text: impl Into<String>) -> Self {
        self.with(Answer::specific(json!({"classifierContext": text.into()})))
    }
}

impl Response<PreSkillShellCommand> {
    /// Skips the command. The skill still loads, and both the user and the model see the reason.
    pub fn deny(self, reason: impl Into<String>) -> Self {
        self.with(decision("deny", reason))
    }
}

impl Response<PreModelSwitch> {
    /// Lets the switch go ahead without a question. The user sees the reason.
    pub fn allow(self, reason: impl Into<String>) -> Self {
        self.with(decision("allow", reason))
    }

    /// Cancels the switch. The user sees the reason.
    pub fn deny(self, reason: impl Into<String>) -> Self {
        self.with(decision("deny", reason))
    }

    /// Asks the user, with the reason, under an interactive `/model`. Elsewhere it cancels the switch.
    pub fn ask(self, reason: impl Into<String>) -> Self {
        self.with(decision("ask", reason))
    }
}

impl Response<SessionStart> {
    /// Sends the model a first prompt, under `claude -p` only.
    pub fn initial_user_message(self, prompt: impl Into<String>) -> Self {
        self.with(Answer::specific(json!({"initialUserMessage": prompt.into()})))
    }

    /// Makes Claude Code look for skills again, such as those that this hook installed. Neither the user nor the model
    /// is told.
    pub fn reload_skills(self) -> Self {
        self.with(Answer::specific(json!({"reloadSkills": true})))
    }
}

impl Response<MessageDisplay> {
    /// Replaces the lines that the user sees. The model and the transcript keep the original.
    pub fn display(self, text: impl Into<String>) -> Self {
        self.with(Answer::specific(json!({"displayContent": text.into()})))
    }
}

impl Response<PreCompact> {
    /// Instructs the model that writes the summary. The instructions are printed as plain text, so an http hook cannot
    /// send them.
    pub fn instruct_summary(self, instructions: impl Into<String>) -> Self {
        self.with(Answer { plain: Some(instructions.into()), ..Answer::default() })
    }
}

impl Response<WorktreeCreate> {
    /// The absolute path of the worktree that this hook has made. Without it the creation fails. Only Claude Code reads
    /// it.
    pub fn worktree_path(self, path: impl AsRef<Path>) -> Self {
        self.with(Answer::specific(json!({"worktreePath": path.as_ref().to_string_lossy()})))
    }
}
