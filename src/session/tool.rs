//! What a tool call is about, in a few words.

use crate::text;
use crate::transcript::Json;

pub(crate) fn launches_agent(tool: &[u8]) -> bool {
    matches!(tool, b"Agent" | b"Task")
}

pub(super) fn asks_the_user(tool: &[u8]) -> bool {
    matches!(tool, b"AskUserQuestion" | b"ExitPlanMode")
}

/// The keys that say most about a call, best first. They cover tools that did not exist when this was written.
const TELLING_KEYS: [&str; 15] = [
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "skill",
    "subject",
    "description",
    "summary",
    "plan",
    "path",
    "name",
    "prompt",
    "message",
];

pub(super) fn summarise(tool: &str, input: Json, cwd: &str, columns: usize) -> String {
    let members = input.members();
    let field = |key: &str| members.iter().find(|(name, _)| name == key).map(|(_, value)| *value).unwrap_or_default();
    let telling = TELLING_KEYS.iter().find_map(|key| field(key).text());
    let subject = telling.as_deref().map(|text| relative(text, cwd));
    let summary = match (tool, subject) {
        ("Edit", Some(path)) => {
            let (added, removed) = changed_lines(field("old_string"), field("new_string"));
            format!("{path} +{added} -{removed}")
        }
        ("Write", Some(path)) => format!("{path} +{}", field("content").text().map_or(0, |text| text.lines().count())),
        ("AskUserQuestion", _) => {
            let questions = field("questions").items();
            questions.iter().filter_map(|item| item.get("question").text()).collect::<Vec<_>>().join(" ")
        }
        ("TodoWrite", _) => text::count(field("todos").items().len(), "task"),
        (_, Some(subject)) => subject.to_owned(),
        (_, None) => {
            let shown =
                |value: &Json| value.string().unwrap_or_else(|| String::from_utf8_lossy(value.raw()).into_owned());
            members.iter().take(6).map(|(key, value)| format!("{key}={}", shown(value))).collect::<Vec<_>>().join(" ")
        }
    };
    text::excerpt(&summary, columns)
}

fn relative<'a>(path: &'a str, cwd: &str) -> &'a str {
    path.strip_prefix(cwd).filter(|_| !cwd.is_empty()).and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
}

/// Lines added and removed, leaving out those that an edit repeats at its two ends to find its place.
fn changed_lines(old: Json, new: Json) -> (usize, usize) {
    let (old, new) = (old.text().unwrap_or_default(), new.text().unwrap_or_default());
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    (new.len() - head - tail, old.len() - head - tail)
}
