//! Reads an event's record again, for all the text that the feed left out.

use std::path::Path;

use super::event::{FeedEntry, FeedKind};
use crate::app::history::file_index::FileIndex;
use crate::app::history::hook_run::{HookRun, Trace};
use crate::app::history::hook_tally::StoredHookRun;
use crate::app::live::call_summary::changes;
use crate::text::json::Json;
use crate::text::secret::KnownSecrets;
use crate::text::{self, secret};
use crate::transcript::{Entry, Reader, Record};

/// More than anyone scrolls through.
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
        let kept = &text[..text.floor_char_boundary(MAX_SECTION_BYTES)];
        let mut shown = secret::mask(&text::sanitise(&kept.replace('\t', "    "))).trim_end().to_owned();
        if kept.len() < text.len() {
            shown += &format!("\n… and {} more bytes", text.len() - kept.len());
        }
        Self { heading: text::excerpt(heading, 60), text: shown, is_diff: false }
    }

    fn of_value(key: &str, value: Json) -> Self {
        let pretty =
            || serde_json::to_string_pretty(&serde_json::from_slice::<serde_json::Value>(value.raw()).ok()?).ok();
        let shown = value.string().or_else(pretty).unwrap_or_else(|| String::from_utf8_lossy(value.raw()).into_owned());
        // Often only the key tells a secret, as it does in the feed's row.
        let start = format!("{key}={}", &shown[..shown.floor_char_boundary(200)]);
        let is_secret = secret::find(&start).first().is_some_and(|secret| secret.span.start == key.len() + 1);
        Self::new(key, if is_secret { secret::MASK } else { &shown })
    }

    fn diff(old: Json, new: Json) -> Self {
        let lines: String = changes(old, new).iter().map(|(sign, line)| format!("{sign}{line}")).collect();
        Self { is_diff: true, ..Self::new("change", &lines) }
    }
}

pub(crate) fn read_in_full(event: &FeedEntry, secrets: &KnownSecrets) -> Vec<Section> {
    let mut sections =
        with_record(&event.place.path, event.place.offset, |record| sections_of(event, record)).unwrap_or_default();
    if sections.is_empty() {
        // The file has moved or been cut, or the record has no more to say.
        sections.push(Section::new(&event.describe().0, &event.describe().1));
    }
    for section in &mut sections {
        secrets.hide_in(&mut section.heading);
        secrets.hide_in(&mut section.text);
    }
    if let FeedKind::ToolCall { result: Some(result), .. } = &event.kind {
        sections.extend(read_in_full(result, secrets));
    }
    sections
}

/// The start of what a hook printed. History keeps only where to find it.
pub(crate) fn output_of(run: &StoredHookRun, files: &FileIndex, secrets: &KnownSecrets) -> Option<String> {
    let output =
        |record: &Record| HookRun::all_in(record).iter().find(|found| found.key == run.key).map(HookRun::output);
    let output = files.holding(&run.thread).find_map(|file| with_record(file.path(), run.offset, output)?)?;
    Some(text::excerpt_without(secrets, &output, 300)).filter(|output| !output.is_empty())
}

fn with_record<T>(path: &Path, offset: u64, read: impl FnOnce(&Record) -> T) -> Option<T> {
    match Reader::open_span(path, offset..u64::MAX).ok()?.next_entry().ok()?? {
        Entry::Line(line) => Some(read(&line.record)),
        _ => None,
    }
}

fn sections_of(event: &FeedEntry, record: &Record) -> Vec<Section> {
    let block = |id: &str| record.message.blocks.iter().find(|block| block.call_id.word() == id.as_bytes());
    match &event.kind {
        FeedKind::ToolCall { call_id, .. } => {
            input_sections(block(call_id).map_or(record.whole.get("input"), |call| call.body))
        }
        FeedKind::ToolResult { call_id, is_error, .. } => {
            let heading = if *is_error { "error" } else { "output" };
            block(call_id).map(|result| Section::new(heading, &result.result_text())).into_iter().collect()
        }
        FeedKind::Hook { .. } => {
            HookRun::all_in(record).iter().filter(|run| run.key == event.id).flat_map(hook_sections).collect()
        }
        _ => {
            let others =
                [record.attachment.get("prompt"), record.attachment.get("content"), record.whole.get("content")];
            let texts = record.message.blocks.iter().map(|block| block.body).chain(others).filter_map(Json::text);
            texts.map(|text| Section::new(&event.describe().0, &text)).collect()
        }
    }
}

fn input_sections(input: Json) -> Vec<Section> {
    let [old, new, path, content] = input.fields(["old_string", "new_string", "file_path", "content"]);
    let section = |(key, value): (std::borrow::Cow<str>, Json)| match &*key {
        "old_string" if new.is_present() => None,
        "new_string" => Some(Section::diff(old, new)),
        "content" if path.is_present() => Some(Section::diff(Json::default(), content)),
        _ => Some(Section::of_value(&key, value)),
    };
    input.members().into_iter().filter_map(section).collect()
}

fn hook_sections(run: &HookRun) -> Vec<Section> {
    let handler = if let Trace::Named(command) = &run.trace { command } else { "not recorded" };
    let mut sections = vec![Section::new("event", &run.name), Section::new("handler", handler)];
    sections.extend(run.exit_code.map(|code| Section::new("exit status", &code.to_string())));
    sections.push(Section::new("output", &run.output()));
    sections
}
