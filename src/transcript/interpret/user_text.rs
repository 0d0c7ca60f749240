//! Distinguishes what the user typed from text that Claude Code wrote under the `user` role.

use crate::text::json::Json;
use crate::transcript::event::text::Text;
use crate::transcript::event::{AgentState, TaskEnd, TranscriptEvent};
use crate::transcript::record::Record;

/// Tags that start with one of these hold reminders, caveats and the output of local commands.
const NOTE_TAGS: [&str; 4] = ["local-command-", "bash-", "system-", "ide_"];

/// Returns `None` for text that the user did not type and that reports no event.
pub(super) fn interpret<'a>(body: Json<'a>, record: &Record) -> Option<TranscriptEvent<'a>> {
    let decoded = body.text()?;
    let text = decoded.trim_start();
    if text.starts_with("[Request interrupted") {
        return Some(TranscriptEvent::Interruption);
    }
    if let Some(rest) = text.strip_prefix("[Workflow harness") {
        return workflow_task(rest);
    }
    if text.starts_with("<teammate-message") || text.starts_with("Another Claude session sent a message:") {
        return Some(team_message(text));
    }
    let inner = |name| element(text, name).unwrap_or_default();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split_once(['>', ' '])).map_or("", |(tag, _)| tag);
    let typed = match tag {
        "task-notification" => {
            return Some(TranscriptEvent::TaskEnded(TaskEnd {
                task_id: Text::decoded(inner("task-id").to_owned()),
                state: end_state(inner("status").as_bytes()),
                summary: Text::decoded(inner("summary").to_owned()),
                message: Text::encoded(body),
                sent_at: Some(record.whole.get("sentAtMs").counter() as i64).filter(|&time| time > 0),
            }));
        }
        "command-name" | "command-message" => {
            let command = format!("{} {}", inner("command-name"), inner("command-args"));
            return Some(TranscriptEvent::Command(Text::decoded(command.trim().to_owned())));
        }
        "bash-input" => return Some(TranscriptEvent::Command(Text::decoded(format!("! {}", inner("bash-input"))))),
        _ if NOTE_TAGS.iter().any(|prefix| tag.starts_with(prefix)) => typed_after_notes(text)?,
        _ if text.is_empty() => return None,
        _ => text,
    };
    let prompt = if typed.len() == decoded.len() { decoded } else { typed.to_owned().into() };
    Some(TranscriptEvent::Prompt(Text::decoded(prompt)))
}

/// A workflow's agent first gets a copy of the user's prompt, and then its task. In both, the text is indented below a
/// paragraph of Claude Code's own.
fn workflow_task<'a>(message: &str) -> Option<TranscriptEvent<'a>> {
    let (heading, rest) = message.split_once(']')?;
    let lines = rest.lines().skip_while(|line| !line.starts_with("  "));
    let task: Vec<&str> = lines.map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
    (!heading.ends_with("user request")).then(|| TranscriptEvent::Prompt(Text::decoded(task.join("\n"))))
}

/// One line can hold the messages of several senders.
fn team_message<'a>(text: &str) -> TranscriptEvent<'a> {
    let (mut senders, mut bodies) = (Vec::new(), Vec::new());
    let elements = text.rsplit_once("</teammate-message>").map_or(text, |(elements, _)| elements);
    for (tag, body) in elements.split("</teammate-message>").filter_map(|it| it.split_once('<')?.1.split_once(">\n")) {
        senders.extend(tag.split_once("teammate_id=\"").and_then(|(_, rest)| rest.split('"').next()));
        let [kind, result] = Json::parse(body.as_bytes()).unwrap_or_default().fields(["type", "result"]);
        bodies.push(match (kind.word(), result.text()) {
            (b"idle_notification", Some(result)) => format!("is idle: {result}"),
            (b"idle_notification", None) => "is idle".to_owned(),
            _ => body.trim().to_owned(),
        });
    }
    senders.dedup();
    senders.retain(|sender| !sender.is_empty());
    let from = if senders.is_empty() { "a teammate".to_owned() } else { senders.join(", ") };
    let text = if bodies.is_empty() { text.to_owned() } else { bodies.join("\n") };
    TranscriptEvent::TeamMessage { from: Text::decoded(from), text: Text::decoded(text) }
}

/// The final state that the status of a result or a notification stands for. `async_launched` is not a final state.
pub(super) fn end_state(status: &[u8]) -> Option<AgentState> {
    match status {
        b"completed" => Some(AgentState::Completed),
        b"failed" | b"error" => Some(AgentState::Failed),
        b"killed" | b"stopped" | b"cancelled" => Some(AgentState::Stopped),
        _ => None,
    }
}

/// Returns what the user typed, without the editor's notes and the reminders that can come before it.
fn typed_after_notes(text: &str) -> Option<&str> {
    let mut rest = text;
    while let Some(after) = after_note(rest) {
        rest = after;
    }
    (!rest.is_empty() && !rest.starts_with('<')).then_some(rest)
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
