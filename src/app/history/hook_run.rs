//! The runs of hooks that a transcript records. A hook that is silent and succeeds leaves none, except on Stop.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::system::time::Millis;
use crate::text::json::Json;
use crate::transcript::{BlockKind, Record};

/// When two records tell of one run, the later variant is believed. The numbers are stored in `history.db`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Succeeded = 0,
    /// Ended early, and not known to be for its timeout.
    Cancelled = 1,
    Failed = 2,
    /// It exited 0, but the client threw its answer away.
    Discarded = 3,
    TimedOut = 4,
    Blocked = 5,
}

impl Outcome {
    pub const ALL: [Self; 6] =
        [Self::Succeeded, Self::Cancelled, Self::Failed, Self::Discarded, Self::TimedOut, Self::Blocked];

    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Discarded => "discarded",
            Self::TimedOut => "timed out",
            Self::Blocked => "blocked",
        }
    }
}

/// What a record gives away about the handler.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trace<'a> {
    /// Its command, URL, prompt or status message.
    Named(Cow<'a, str>),
    /// Only that it is async.
    Async,
    /// The `host:port` that could not be reached.
    Unreachable(String),
    Nothing,
}

pub(crate) struct HookRun<'a> {
    /// The same in every copy of the record, and in a Stop hook's two records.
    pub key: u64,
    /// The event, and after a colon what its matcher was compared with: `PreToolUse:Bash`.
    pub name: Cow<'a, str>,
    pub trace: Trace<'a>,
    pub outcome: Outcome,
    pub duration: Option<Millis>,
    pub exit_code: Option<i64>,
    output: Output<'a>,
}

enum Output<'a> {
    /// The first of these that is not empty. Decoding waits, since history never needs it.
    Fields([Json<'a>; 3]),
    Text(String),
}

impl<'a> HookRun<'a> {
    pub fn all_in(record: &Record<'a>) -> Vec<Self> {
        let mut runs: Vec<Self> = match record.kind.word() {
            b"attachment" => return Self::attached(record).into_iter().collect(),
            b"user" => record
                .blocks(BlockKind::ToolResult)
                .filter(|result| result.is_error)
                .filter_map(Self::refusal)
                .collect(),
            b"system" => return Self::in_system_line(record),
            _ => return Vec::new(),
        };
        runs.iter_mut().for_each(|run| run.key ^= record.time.unwrap_or_default() as u64);
        runs
    }

    pub fn output(&self) -> String {
        let output = match &self.output {
            Output::Fields(fields) => fields.iter().find_map(|field| field.text()).unwrap_or_default(),
            Output::Text(text) => text.into(),
        };
        let command = if let Trace::Named(command) = &self.trace { command } else { "" };
        let output = crate::text::secret::mask_output(&output, command);
        output.trim_start_matches("Failed with non-blocking status code: ").to_owned()
    }

    fn attached(record: &Record<'a>) -> Option<Self> {
        let [
            kind,
            name,
            event,
            occasion,
            command,
            code,
            duration,
            stdout,
            stderr,
            message,
            timed_out,
            blocking,
            process,
        ] = record.attachment.fields([
            "type",
            "hookName",
            "hookEvent",
            "toolUseID",
            "command",
            "exitCode",
            "durationMs",
            "stdout",
            "stderr",
            "message",
            "timedOut",
            "blockingError",
            "processId",
        ]);
        let exit_code = code.number().map(|code| code as i64);
        let [blocking_text, blocking_command] = blocking.fields(["blockingError", "command"]);
        let named = command.text().or(blocking_command.text());
        let is_stop = event.word() == b"Stop";
        let (outcome, unnamed) = match (kind.word(), exit_code) {
            (b"hook_success", _) => (Outcome::Succeeded, Trace::Nothing),
            (b"hook_non_blocking_error", Some(0 | 200)) if named.is_some() => (Outcome::Discarded, Trace::Nothing),
            (b"hook_non_blocking_error" | b"hook_error_during_execution", _) => (Outcome::Failed, address_in(stderr)),
            (b"hook_cancelled", _) if timed_out.is_true() => (Outcome::TimedOut, Trace::Nothing),
            (b"hook_cancelled", _) => (Outcome::Cancelled, Trace::Nothing),
            (b"hook_blocking_error", _) => (Outcome::Blocked, Trace::Nothing),
            // On these two events, another record tells of the same run.
            (b"hook_stopped_continuation", _) if !is_stop && event.word() != b"PreToolUse" => {
                (Outcome::Blocked, Trace::Nothing)
            }
            (b"async_hook_response", Some(0) | None) => (Outcome::Succeeded, Trace::Async),
            (b"async_hook_response", _) => (Outcome::Failed, Trace::Async),
            _ => return None,
        };
        let moment = record.time.unwrap_or_default().to_le_bytes();
        let key = match &named {
            Some(command) if is_stop => key_of([occasion.word(), command.as_bytes()]),
            _ => key_of([
                occasion.word(),
                command.word(),
                name.word(),
                &moment,
                duration.raw(),
                process.raw(),
                stderr.raw(),
            ]),
        };
        Some(Self {
            key,
            name: name.text().or(event.text())?,
            trace: named.map_or(unnamed, Trace::Named),
            outcome,
            duration: duration.number().map(|duration| duration as Millis),
            exit_code,
            output: Output::Fields([stderr, if blocking.is_present() { blocking_text } else { message }, stdout]),
        })
    }

    /// A PreToolUse hook that blocks leaves nothing but the call's result.
    fn refusal(result: &crate::transcript::Block) -> Option<Self> {
        let text = result.body.word().starts_with(b"PreToolUse:").then(|| result.body.text())??;
        let (name, reason) = text.split_once(" hook error: ")?;
        Some(Self::blocked(key_of([result.call_id.word()]), name, reason))
    }

    /// `reason` is `[command]: text` after exit 2, and only the text after an answer in JSON.
    fn blocked(key: u64, name: &str, reason: &str) -> Self {
        let named = reason.strip_prefix('[').and_then(|rest| rest.split_once("]: "));
        Self {
            key,
            name: name.to_owned().into(),
            trace: named.map_or(Trace::Nothing, |(command, _)| Trace::Named(command.to_owned().into())),
            outcome: Outcome::Blocked,
            duration: None,
            exit_code: None,
            output: Output::Text(named.map_or(reason, |(_, text)| text).to_owned()),
        }
    }

    fn in_system_line(record: &Record<'a>) -> Vec<Self> {
        let [subtype, occasion, hooks, errors, notice, content] =
            record.whole.fields(["subtype", "toolUseID", "hookInfos", "hookErrors", "promptHookNotice", "content"]);
        if subtype.word() == b"stop_hook_summary" {
            let occasion = if occasion.is_present() { occasion } else { record.uuid };
            let (hooks, errors): (_, Vec<_>) =
                (hooks.items(), errors.items().iter().filter_map(|error| error.string()).collect());
            return hooks.iter().filter_map(|hook| Self::summarised(*hook, occasion, &errors, hooks.len())).collect();
        }
        let [kind, event] = notice.fields(["kind", "event"]);
        let blocked_prompt = || {
            let text = content.text().filter(|_| kind.word() == b"blocked")?;
            let reason = text.split_once('\n')?.1.split("\n\nOriginal prompt: ").next()?;
            Some(Self::blocked(key_of([&record.time?.to_le_bytes(), event.word()]), &event.text()?, reason))
        };
        blocked_prompt().into_iter().collect()
    }

    fn summarised(hook: Json<'a>, occasion: Json, errors: &[String], hook_count: usize) -> Option<Self> {
        let [command, duration] = hook.fields(["command", "durationMs"]);
        let command = command.text()?;
        let prefix = format!("[{command}]: ");
        let (outcome, output) = match (errors.iter().find_map(|error| error.strip_prefix(&prefix)), errors) {
            (Some(reason), _) => (Outcome::Blocked, reason),
            // Other errors do not say whose they are. Newer clients add an attachment that does.
            (None, [error]) if hook_count == 1 => (Outcome::Failed, error.as_str()),
            (None, _) => (Outcome::Succeeded, ""),
        };
        Some(Self {
            key: key_of([occasion.word(), command.as_bytes()]),
            name: "Stop".into(),
            trace: Trace::Named(command),
            outcome,
            duration: duration.number().map(|duration| duration as Millis),
            exit_code: None,
            output: Output::Text(output.to_owned()),
        })
    }
}

/// From an error such as `connect ECONNREFUSED 127.0.0.1:8788` or `getaddrinfo ENOTFOUND example.test`.
fn address_in(error: Json) -> Trace<'static> {
    match error.text().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
        ["connect" | "getaddrinfo", _, address] => Trace::Unreachable(address.to_owned()),
        _ => Trace::Nothing,
    }
}

fn key_of<const N: usize>(parts: [&[u8]; N]) -> u64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed))
}
