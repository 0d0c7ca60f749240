//! The four places in which a transcript records a hook's run.
//!
//! The keys that are made here are stored in `history.db`, so what goes into them must not change.

use crate::text::json::Json;
use crate::transcript::event::TranscriptEvent;
use crate::transcript::event::hook_run::{HandlerKey, HookOutcome, HookRun, HookText};
use crate::transcript::event::text::Text;
use crate::transcript::record::{ContentBlock, Record};
use crate::transcript::thread::LineOrigin;

pub(super) fn in_attachment<'a>(kind: &[u8], record: &Record<'a>, origin: &LineOrigin) -> Option<TranscriptEvent<'a>> {
    #[rustfmt::skip]
    let [name, event, occasion, command, code, duration, stdout, stderr, message, timed_out, blocking, process] =
        record.attachment.fields([
            "hookName", "hookEvent", "toolUseID", "command", "exitCode", "durationMs", "stdout", "stderr", "message",
            "timedOut", "blockingError", "processId",
        ]);
    let exit_code = code.number().map(|code| code as i32);
    let [blocking_text, blocking_command] = blocking.fields(["blockingError", "command"]);
    let handler = command.text().or(blocking_command.text());
    let is_stop = event.word() == b"Stop";
    let outcome = match (kind, exit_code) {
        (b"hook_success", _) | (b"async_hook_response", Some(0) | None) => HookOutcome::Succeeded,
        (b"hook_non_blocking_error", Some(0 | 200)) if handler.is_some() => HookOutcome::Discarded,
        (b"hook_non_blocking_error" | b"hook_error_during_execution" | b"async_hook_response", _) => {
            HookOutcome::Failed
        }
        (b"hook_cancelled", _) if timed_out.is_true() => HookOutcome::TimedOut,
        (b"hook_cancelled", _) => HookOutcome::Cancelled,
        (b"hook_blocking_error", _) => HookOutcome::Blocked,
        // On Stop and PreToolUse this attachment is skipped, because another record describes the same run.
        (b"hook_stopped_continuation", _) if !is_stop && event.word() != b"PreToolUse" => HookOutcome::Blocked,
        _ => return None,
    };
    let time = record.time.unwrap_or_default().to_le_bytes();
    let key = match &handler {
        Some(command) if is_stop => key_of([occasion.word(), command.as_bytes()]),
        _ => key_of([occasion.word(), command.word(), name.word(), &time, duration.raw(), process.raw(), stderr.raw()]),
    };
    let mut run = new_run(key, &name.text().or(event.text())?, outcome, origin);
    run.exit_code = exit_code;
    run.duration = milliseconds(duration);
    run.handler = match &handler {
        Some(handler) => HandlerKey::named(handler),
        None if kind == b"async_hook_response" => HandlerKey::ASYNC,
        None if outcome == HookOutcome::Failed => unreachable_address(stderr),
        None => HandlerKey::UNKNOWN,
    };
    let outputs = [stderr, if blocking.is_present() { blocking_text } else { message }, stdout];
    let output = outputs.into_iter().find(|output| !output.word().is_empty()).unwrap_or_default();
    let text = HookText { handler: Text::decoded(handler.unwrap_or_default()), output: Text::encoded(output) };
    Some(TranscriptEvent::HookRun(run, text))
}

/// A PreToolUse hook that blocks has no record of its own, so its run is read from the result of the blocked call.
pub(super) fn in_refused_call<'a>(
    record: &Record,
    result: &ContentBlock,
    origin: &LineOrigin,
) -> Option<TranscriptEvent<'a>> {
    let text = result.body.word().starts_with(b"PreToolUse:").then(|| result.body.text())??;
    let (name, reason) = text.split_once(" hook error: ")?;
    let key = key_of([result.call_id.word()]) ^ record.time.unwrap_or_default() as u64;
    Some(blocked(key, name, reason, origin))
}

pub(super) fn in_blocked_prompt<'a>(
    record: &Record,
    notice: Json,
    content: Json,
    origin: &LineOrigin,
) -> Option<TranscriptEvent<'a>> {
    let [kind, event] = notice.fields(["kind", "event"]);
    let text = (kind.word() == b"blocked").then(|| content.text())??;
    let reason = text.split_once('\n')?.1.split("\n\nOriginal prompt: ").next()?;
    Some(blocked(key_of([&record.time?.to_le_bytes(), event.word()]), &event.text()?, reason, origin))
}

pub(super) fn in_stop_summary<'a>(
    record: &Record<'a>,
    origin: &LineOrigin,
    emit: &mut impl FnMut(TranscriptEvent<'a>),
) {
    let [occasion, hooks, errors] = record.whole.fields(["toolUseID", "hookInfos", "hookErrors"]);
    let occasion = if occasion.is_present() { occasion } else { record.uuid };
    let hooks = hooks.items();
    let errors: Vec<_> = errors.items().into_iter().filter_map(Json::text).collect();
    for hook in &hooks {
        let [command, duration] = hook.fields(["command", "durationMs"]);
        let Some(command) = command.text() else { continue };
        let prefix = format!("[{command}]: ");
        let (outcome, output) = match (errors.iter().find_map(|error| error.strip_prefix(&prefix)), &errors[..]) {
            (Some(reason), _) => (HookOutcome::Blocked, reason),
            // Other errors do not name their hook, so one is attributed only if there is a single hook. Newer releases
            // of Claude Code add an attachment that names the hook.
            (None, [error]) if hooks.len() == 1 => (HookOutcome::Failed, &**error),
            (None, _) => (HookOutcome::Succeeded, ""),
        };
        let mut run = new_run(key_of([occasion.word(), command.as_bytes()]), "Stop", outcome, origin);
        run.handler = HandlerKey::named(&command);
        run.duration = milliseconds(duration);
        let text = HookText { handler: Text::decoded(command), output: Text::decoded(output.to_owned()) };
        emit(TranscriptEvent::HookRun(run, text));
    }
}

/// `reason` is `[command]: text` if the hook exited with 2, and only the text if the hook answered in JSON.
fn blocked<'a>(key: u64, name: &str, reason: &str, origin: &LineOrigin) -> TranscriptEvent<'a> {
    let named = reason.strip_prefix('[').and_then(|rest| rest.split_once("]: "));
    let mut run = new_run(key, name, HookOutcome::Blocked, origin);
    run.handler = named.map_or(HandlerKey::UNKNOWN, |(command, _)| HandlerKey::named(command));
    let (handler, output) = named.unwrap_or(("", reason));
    let text = HookText { handler: Text::decoded(handler.to_owned()), output: Text::decoded(output.to_owned()) };
    TranscriptEvent::HookRun(run, text)
}

fn new_run(key: u64, name: &str, outcome: HookOutcome, origin: &LineOrigin) -> HookRun {
    HookRun {
        name: name.into(),
        outcome,
        exit_code: None,
        duration: None,
        key,
        handler: HandlerKey::UNKNOWN,
        thread: origin.thread.clone(),
        time: origin.time,
        offset: origin.offset,
    }
}

fn milliseconds(duration: Json) -> Option<u32> {
    (duration.number()? as i64).try_into().ok()
}

/// Makes a key from the address in an error such as `connect ECONNREFUSED 127.0.0.1:8788` or
/// `getaddrinfo ENOTFOUND example.test`.
fn unreachable_address(error: Json) -> HandlerKey {
    match error.text().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
        ["connect" | "getaddrinfo", _, address] => HandlerKey::unreachable(address),
        _ => HandlerKey::UNKNOWN,
    }
}

fn key_of<const N: usize>(parts: [&[u8]; N]) -> u64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed))
}
