//! Reads an entry's line again, for all the text that the feed left out.

use std::borrow::Cow;
use std::path::Path;

use super::saved_output::{self, SavedOutput};
use crate::app::history::FileIndex;
use crate::app::live::call_summary::changes;
use crate::app::live::{FeedEntry, FeedKind, masked_output};
use crate::text::{self, secret, secret::KnownSecrets};
use crate::transcript::{Entry, HookRun, HookText, InputValue, Reader, Text, TranscriptEvent};

/// Longer text is cut. The limit is more than anyone would scroll through.
const MAX_SECTION_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Section {
    pub heading: String,
    /// Sanitised and masked.
    pub text: String,
    /// Each line starts with `+`, `-` or a space.
    pub is_diff: bool,
}

impl Section {
    fn new(heading: &str, text: &str) -> Self {
        Self::of_start(heading, text, text.len())
    }

    /// `text` is the start of a text of `length` bytes.
    fn of_start(heading: &str, text: &str, length: usize) -> Self {
        let kept = &text[..text.floor_char_boundary(MAX_SECTION_BYTES)];
        let mut shown = secret::mask(&text::sanitise(&kept.replace('\t', "    "))).trim_end().to_owned();
        if kept.len() < length {
            shown += &format!("\n… and {} more bytes", length - kept.len());
        }
        Self { heading: text::excerpt(heading, 60), text: shown, is_diff: false }
    }

    fn diff(old: InputValue, new: InputValue) -> Self {
        // The signs would keep a secret on one line from being recognised by its name on another.
        let [old, new] = [old, new].map(|side| side.text().map(|text| secret::mask(&text).into_owned()));
        let lines: String =
            changes(old.as_deref(), new.as_deref()).iter().map(|(sign, line)| format!("{sign}{line}")).collect();
        Self { is_diff: true, ..Self::new("change", &lines) }
    }
}

/// A member of a call's input as text. It still has to be masked, unless its name shows that all of it is a secret.
pub(super) fn text_of_member<'a>(input: InputValue, key: &str, value: InputValue<'a>) -> Cow<'a, str> {
    let pretty = || Some(format!("{:#}", serde_json::from_str::<serde_json::Value>(&value.to_json()).ok()?));
    let shown = value.text().unwrap_or_else(|| pretty().unwrap_or_else(|| value.to_json()).into());
    // Often only the name shows that a value is a secret, so the two are checked together, as in the feed's row.
    let is_secret_under = |name: &str| {
        let start = format!("{name}={}", &shown[..shown.floor_char_boundary(200)]);
        secret::find(&start).first().is_some_and(|secret| secret.span.start == name.len() + 1)
    };
    let mut paired_names = ["name", "key"].into_iter().filter(|_| key == "value").filter_map(|it| input.get(it).text());
    if is_secret_under(key) || paired_names.any(|name| is_secret_under(&name)) { secret::MASK.into() } else { shown }
}

/// The whole text of an entry, and of its result if it is a call.
pub(crate) fn read_in_full(entry: &FeedEntry, secrets: &KnownSecrets) -> Vec<Section> {
    let found = map_events_at(&entry.place.path, entry.place.offset, |found| sections_of(entry, found));
    let mut sections = finished(entry, found, secrets);
    if let FeedKind::ToolCall { result: Some(result), .. } = &entry.kind {
        sections.extend(read_in_full(result, secrets));
    }
    sections
}

/// The whole text of an entry, from the event that it was made from.
pub(crate) fn sections_in(entry: &FeedEntry, event: &TranscriptEvent, secrets: &KnownSecrets) -> Vec<Section> {
    finished(entry, sections_of(entry, event), secrets)
}

fn finished(entry: &FeedEntry, mut sections: Vec<Section>, secrets: &KnownSecrets) -> Vec<Section> {
    if sections.is_empty() {
        // The file was moved or truncated, or the line holds no more text. Show the entry's own text instead.
        sections.push(Section::new(&entry.describe().0, &entry.describe().1));
    }
    for section in &mut sections {
        secrets.hide_in(&mut section.heading);
        secrets.hide_in(&mut section.text);
    }
    sections
}

/// Reads the start of a hook's output from its transcript, since history stores only the position of that line.
pub(crate) fn output_of(run: &HookRun, files: &FileIndex, secrets: &KnownSecrets) -> Option<String> {
    let output = |event: &TranscriptEvent| match event {
        TranscriptEvent::HookRun(found, text) if found.key == run.key => vec![masked_output(text)],
        _ => Vec::new(),
    };
    let output = files.holding(&run.thread).find_map(|file| map_events_at(file.path(), run.offset, output).pop())?;
    Some(text::excerpt_without(secrets, &output, 300)).filter(|output| !output.is_empty())
}

/// Applies `read` to each event of the line at `offset`. The result is empty if that line cannot be read.
fn map_events_at<T>(path: &Path, offset: u64, read: impl Fn(&TranscriptEvent) -> Vec<T>) -> Vec<T> {
    let Ok(mut reader) = Reader::open_span(path, offset..u64::MAX) else { return Vec::new() };
    match reader.next_entry() {
        Ok(Some(Entry::Line(line))) => line.events().iter().flat_map(read).collect(),
        _ => Vec::new(),
    }
}

/// Returns the full text of `event` as sections, or nothing if `entry` was not made from that event.
fn sections_of(entry: &FeedEntry, event: &TranscriptEvent) -> Vec<Section> {
    use TranscriptEvent as Event;

    let whole = |text: &Text| Vec::from_iter(text.non_empty().map(|text| Section::new(&entry.describe().0, &text)));
    match (&entry.kind, event) {
        (FeedKind::ToolCall { call_id, .. }, Event::ToolCall(call) | Event::CallStarted(call))
            if call.id.decode() == *call_id =>
        {
            input_sections(call.input)
        }
        (FeedKind::ToolResult { call_id, .. }, Event::ToolResult(result)) if result.call_id.decode() == *call_id => {
            let content = result.content.decode();
            let told = Section::new(if result.is_error { "error" } else { "output" }, &content);
            [told].into_iter().chain(saved_section(&content, &entry.place.path)).collect()
        }
        (FeedKind::Hook { .. }, Event::HookRun(run, text)) if run.key == entry.id => hook_sections(run, text),
        (FeedKind::TaskEnd { .. }, Event::TaskEnded(end)) => whole(&end.message),
        (FeedKind::Prompt, Event::Prompt(text))
        | (FeedKind::Message { .. }, Event::TeamMessage { text, .. })
        | (FeedKind::Reply, Event::Reply(text))
        | (FeedKind::Thinking, Event::Thinking(text))
        | (FeedKind::Error, Event::ApiError(text))
        | (FeedKind::Notice, Event::Notice(text) | Event::Command(text) | Event::LocalCommand(text)) => whole(text),
        _ => Vec::new(),
    }
}

fn saved_section(result: &str, transcript: &Path) -> Option<Section> {
    let name = saved_output::name_in(result)?;
    let output = SavedOutput::open(&saved_output::folder_of(transcript).join(name)).ok()?;
    let start = output.read(0..MAX_SECTION_BYTES as u64).ok()?;
    Some(Section::of_start("saved output", &String::from_utf8_lossy(&start), output.length() as usize))
}

fn input_sections(input: InputValue) -> Vec<Section> {
    let [old, new, path] = ["old_string", "new_string", "file_path"].map(|key| input.get(key));
    let mut sections = Vec::new();
    for (key, value) in input.members() {
        match &*key {
            "old_string" if new.is_present() => {}
            "new_string" => sections.push(Section::diff(old, new)),
            "content" if path.is_present() => sections.push(Section::diff(InputValue::default(), value)),
            _ => sections.push(Section::new(&key, &text_of_member(input, &key, value))),
        }
    }
    sections
}

fn hook_sections(run: &HookRun, text: &HookText) -> Vec<Section> {
    let handler = text.handler.non_empty().unwrap_or_else(|| "not recorded".to_owned());
    let mut sections = vec![Section::new("event", &run.name), Section::new("handler", &handler)];
    sections.extend(run.exit_code.map(|code| Section::new("exit status", &code.to_string())));
    sections.push(Section::new("output", &masked_output(text)));
    sections
}
