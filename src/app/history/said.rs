//! What the text of a `user` line really is: the client writes much there that nobody typed.

use crate::app::history::summary::AgentState;

#[derive(Debug, PartialEq)]
pub(crate) enum Said<'a> {
    Prompt(&'a str),
    /// A slash command or a `!` shell line, as the user typed it.
    Command(String),
    Interruption,
    Notification(Notification<'a>),
    /// Reminders, caveats, and the output of local commands.
    Machinery,
}

/// The end of a background agent or shell.
#[derive(Debug, PartialEq)]
pub(crate) struct Notification<'a> {
    pub task: &'a str,
    pub state: Option<AgentState>,
    pub summary: &'a str,
}

impl<'a> Said<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_start();
        if text.starts_with("[Request interrupted") {
            return Self::Interruption;
        }
        let Some((tag, _)) = text.strip_prefix('<').and_then(|rest| rest.split_once(['>', ' '])) else {
            return if text.is_empty() { Self::Machinery } else { Self::Prompt(text) };
        };
        let inner = |name| element(text, name).unwrap_or_default();
        match tag {
            "task-notification" => Self::Notification(Notification {
                task: inner("task-id"),
                state: AgentState::from_status(inner("status").as_bytes()),
                summary: inner("summary"),
            }),
            "command-name" | "command-message" => {
                Self::Command(format!("{} {}", inner("command-name"), inner("command-args")).trim().to_owned())
            }
            "bash-input" => Self::Command(format!("! {}", inner("bash-input"))),
            _ if ["local-command-", "bash-", "system-", "ide_"].iter().any(|prefix| tag.starts_with(prefix)) => {
                // An editor's note or a reminder can stand before what was typed.
                let mut rest = text;
                while let Some(after) = after_note(rest) {
                    rest = after;
                }
                if rest.len() < text.len() && !rest.is_empty() && !rest.starts_with('<') {
                    Self::Prompt(rest)
                } else {
                    Self::Machinery
                }
            }
            _ => Self::Prompt(text),
        }
    }
}

fn after_note(text: &str) -> Option<&str> {
    let tag = text.strip_prefix('<')?.split_once('>')?.0;
    let closing = (tag.starts_with("ide_") || tag == "system-reminder").then(|| format!("</{tag}>"))?;
    Some(text.split_once(&closing)?.1.trim_start())
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}
