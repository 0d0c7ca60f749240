//! The answers that several events accept. A test compares this list with `assets/hook-answers.json`.

use std::path::Path;

use serde_json::json;

use super::{Answer, Response};
use crate::hook::event::*;
use crate::text::one_line;

macro_rules! method {
    (block $effect:literal) => {
        #[doc = $effect]
        pub fn block(self, reason: impl Into<String>) -> Self {
            self.with(Answer::top(json!({"decision": "block", "reason": reason.into()})))
        }
    };
    (refuse $effect:literal) => {
        #[doc = $effect]
        ///
        /// This event can be blocked only by exit status 2, so an http hook cannot send this answer.
        pub fn block(self, reason: impl Into<String>) -> Self {
            self.with(Answer { refusal: Some(reason.into()), ..Answer::default() })
        }
    };
    (context $($more:literal)?) => {
        /// Gives the model some text, which the user does not see. Past 10,000 characters the model gets a preview.
        $(#[doc = ""] #[doc = $more])?
        pub fn add_context(self, text: impl Into<String>) -> Self {
            self.with(Answer::specific(json!({"additionalContext": text.into()})))
        }
    };
    (message) => {
        method!(message "Shows the user a message, which the model does not hear.");
    };
    (message $about:literal) => {
        #[doc = $about]
        pub fn system_message(self, text: impl Into<String>) -> Self {
            self.with(Answer::top(json!({"systemMessage": text.into()})))
        }
    };
    (stop) => {
        /// Stops the agent, and denies a call that was about to run. The user sees the reason, and it stays in the
        /// conversation.
        pub fn stop(self, reason: impl Into<String>) -> Self {
            self.stopping(reason.into())
        }
    };
    (title) => {
        /// Names the session. The user sees the title.
        pub fn session_title(self, title: impl Into<String>) -> Self {
            self.with(Answer::specific(json!({"sessionTitle": title.into()})))
        }
    };
    (suppress) => {
        /// Leaves the prompt's text out of the message that the user sees when it is blocked.
        pub fn suppress_original_prompt(self) -> Self {
            self.with(Answer::specific(json!({"suppressOriginalPrompt": true})))
        }
    };
    (watch) => {
        /// Sets the absolute paths of files that fire `FileChanged`, in addition to those that matchers name. Neither
        /// the user nor the model is told.
        pub fn watch_paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
            let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_string_lossy().into_owned()).collect();
            self.with(Answer::specific(json!({"watchPaths": paths})))
        }
    };
    (elicit) => {
        /// Answers with the form filled in. The answer goes to the MCP server, and not to the user or the model.
        pub fn accept(self, content: serde_json::Map<String, serde_json::Value>) -> Self {
            self.with(Answer::specific(json!({"action": "accept", "content": content})))
        }

        /// Declines. Only the MCP server is told.
        pub fn decline(self) -> Self {
            self.with(Answer::specific(json!({"action": "decline"})))
        }

        /// Cancels. Only the MCP server is told.
        pub fn cancel(self) -> Self {
            self.with(Answer::specific(json!({"action": "cancel"})))
        }
    };
    (alert) => {
        /// Has the user's terminal ring and show a desktop notification (OSC 9), in an interactive session.
        pub fn notify_terminal(self, text: &str) -> Self {
            self.with_terminal_sequence(format!("\x1b]9;{}\x07\x07", one_line(text)))
        }
    };
}

macro_rules! accepts {
    ($($event:ident: $($method:ident $($about:literal)?),*;)*) => {
        $(impl Response<$event> {
            $(method!($method $($about)?);)*
        })*

        #[cfg(test)]
        pub(in crate::hook) const ACCEPTED: &[(&str, &[&str])] = &[$((stringify!($event), &[$(stringify!($method)),*])),*];
    };
}

accepts! {
    PreToolUse: context, message, stop, alert;
    PostToolUse: block "Puts the reason beside the result, for the model. Nothing is undone.", context, message, stop, alert;
    PostToolUseFailure: block "Puts the reason beside the error, for the model.", context, message, stop, alert;
    PostToolBatch: block "Ends the turn. The user sees the reason, and it stays in the conversation.", context, message, stop, alert;
    PermissionRequest: message, stop, alert;
    PermissionDenied: alert;
    PreSkillShellCommand: alert;
    Notification: alert;
    UserPromptSubmit: block "Drops the prompt. The user sees the reason, and the model hears nothing.", context, title, suppress, message, stop, alert;
    UserPromptExpansion: block "Keeps the command from expanding. The user sees the reason.", context, suppress, message, stop, alert;
    SessionStart: context, title, watch, message, stop, alert;
    SessionEnd: alert;
    Stop: block "Keeps the turn going, and tells the model why. Claude Code overrides the ninth block in a row.",
        context "That keeps the turn going, too.", message, stop, alert;
    StopFailure: alert;
    SubagentStart: context "It is the subagent's model that hears it.", message, alert;
    SubagentStop: block "Keeps the subagent working, and tells its model why.", context "That keeps it working, too.", message, stop, alert;
    PreCompact: block "Cancels the compaction. The user sees the reason, if they asked for it.";
    PostCompact: alert;
    PreModelSwitch: message, stop, alert;
    PostModelSwitch: context, message, alert;
    TeammateIdle: refuse "Keeps the teammate working, and tells its model why.", message, stop, alert;
    TaskCreated: block "Rolls the task back, and tells the model why.", message, alert;
    TaskCompleted: refuse "Keeps the task open, and tells the model why.", message, stop, alert;
    Elicitation: elicit, alert;
    ElicitationResult: elicit, alert;
    ConfigChange: block "Keeps the change from applying, unless it is to managed settings. Nobody hears the reason.", alert;
    WorktreeCreate: refuse "Makes the creation fail. The user sees the reason.";
    WorktreeRemove: refuse "Makes the removal fail, if the folder is still there. The user sees the reason.";
    CwdChanged: watch, message, alert;
    FileChanged: watch, message, alert;
    DirectoryAdded: message "Gives the model a message after `/add-dir`. The user does not see it.", alert;
}
