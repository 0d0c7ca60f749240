//! What a tool call is about, in a few words.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::text;
use crate::text::json::Json;
use crate::text::secret::{self, KnownSecrets};

const DIFF_PATIENCE: Duration = Duration::from_millis(100);

pub(crate) fn launches_agent(tool: &[u8]) -> bool {
    matches!(tool, b"Agent" | b"Task")
}

pub(crate) fn asks_the_user(tool: &[u8]) -> bool {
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

pub(crate) fn summarise(tool: &str, input: Json, cwd: &str, columns: usize, secrets: &KnownSecrets) -> String {
    let members = input.members();
    let field = |key: &str| members.iter().find(|(name, _)| name == key).map(|(_, value)| *value).unwrap_or_default();
    let telling = TELLING_KEYS.iter().find_map(|key| field(key).text());
    let subject = telling.as_deref().map(|text| relative(text, cwd));
    let summary = match (tool, subject) {
        ("Edit", Some(path)) => {
            let changes = changes(field("old_string"), field("new_string"));
            let count = |wanted| changes.iter().filter(|(tag, _)| *tag == wanted).count();
            format!("{path} +{} -{}", count(ChangeTag::Insert), count(ChangeTag::Delete))
        }
        ("Write", Some(path)) => format!("{path} +{}", field("content").text().map_or(0, |text| text.lines().count())),
        ("AskUserQuestion", _) => {
            let questions = field("questions").items();
            questions.iter().filter_map(|item| item.get("question").text()).collect::<Vec<_>>().join(" ")
        }
        ("TodoWrite", _) => text::count(field("todos").items().len(), "task"),
        (_, Some(subject)) => subject.to_owned(),
        (_, None) => {
            let shown = |key: &str, value: &Json| match value.string() {
                // Without its quotes, nothing would tell where the value ends.
                Some(text) if crate::app::secrets::is_secret_field(key, &text) => secret::MASK.to_owned(),
                text => text.unwrap_or_else(|| String::from_utf8_lossy(value.raw()).into_owned()),
            };
            members
                .iter()
                .take(6)
                .map(|(key, value)| format!("{key}={}", shown(key, value)))
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    text::excerpt_without(secrets, &summary, columns)
}

fn relative<'a>(path: &'a str, cwd: &str) -> &'a str {
    path.strip_prefix(cwd).filter(|_| !cwd.is_empty()).and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
}

/// The lines of an edit, each as added, removed or kept. Those tags display as `+`, `-` and a space.
pub(crate) fn changes(old: Json, new: Json) -> Vec<(ChangeTag, String)> {
    let [old, new] = [old, new]
        .map(|side| side.text().map(|text| text.trim_end_matches('\n').to_owned() + "\n").unwrap_or_default());
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&old, &new);
    diff.iter_all_changes().map(|change| (change.tag(), change.value().to_owned())).collect()
}
