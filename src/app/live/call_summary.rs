//! What a tool call is about, in a few words.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::system::FolderKey;
use crate::text;
use crate::text::secret::{self, KnownSecrets};
use crate::transcript::{InputValue, ToolUse};

const DIFF_TIMEOUT: Duration = Duration::from_millis(100);

/// The input keys that best describe a call, in order of preference. Going by keys also covers tools that did not exist
/// when this was written.
const SUBJECT_KEYS: [&str; 15] = [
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

pub(crate) fn summarise(call: &ToolUse, cwd: &str, columns: usize, secrets: &KnownSecrets) -> String {
    let members = call.input.members();
    let field = |key: &str| members.iter().find(|(name, _)| name == key).map(|(_, value)| *value).unwrap_or_default();
    let named = SUBJECT_KEYS.iter().find_map(|key| field(key).text());
    let subject = named.as_deref().map(|text| relative(text, cwd));
    let summary = match (call.name().as_str(), subject) {
        ("Edit", Some(path)) => {
            let changes = changes(field("old_string").text().as_deref(), field("new_string").text().as_deref());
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
            let shown = |key: &str, value: &InputValue| match value.text() {
                // The value is shown without quotes, so later masking could not tell where a secret ends.
                Some(text) if crate::app::secrets::is_secret_field(key, &text) => secret::MASK.to_owned(),
                text => text.map_or_else(|| value.to_json(), Into::into),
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

pub(crate) fn relative<'a>(path: &'a str, cwd: &str) -> &'a str {
    let below =
        path.split_at_checked(cwd.len()).and_then(|(start, rest)| Some((start, rest.strip_prefix(['/', '\\'])?)));
    below.filter(|(start, _)| !cwd.is_empty() && FolderKey::new(start) == FolderKey::new(cwd)).map_or(path, |it| it.1)
}

/// The lines of an edit, each as added, removed or kept. Those tags display as `+`, `-` and a space.
pub(crate) fn changes(old: Option<&str>, new: Option<&str>) -> Vec<(ChangeTag, String)> {
    let [old, new] =
        [old, new].map(|side| side.map(|text| text.trim_end_matches('\n').to_owned() + "\n").unwrap_or_default());
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&old, &new);
    diff.iter_all_changes().map(|change| (change.tag(), change.value().to_owned())).collect()
}
