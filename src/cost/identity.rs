//! Which lines record the same request.
//!
//! These keys are stored in `history.db`. If you change one, raise `COUNTING_VERSION` in `app::history::recount`.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::transcript::{LineOrigin, ModelResponse, Text};

pub(super) fn request_key(response: &ModelResponse, origin: &LineOrigin) -> u64 {
    let in_session = |id: &[u8]| {
        let session = match response.copied_from.as_written() {
            b"" => origin.thread.session.as_bytes(),
            original => original,
        };
        xxh3_64_with_seed(id, session_hash(session))
    };
    let ids = [&response.request_ref, &response.message_id, &response.request_id, &response.line_uuid];
    match ids.map(Text::as_written) {
        [b"", b"", b"", b""] => in_session(response.line_bytes.as_written()) ^ origin.offset,
        [b"", b"", b"", id] | [b"", b"", id, _] => in_session(id),
        // A gateway can reuse its ids, so they count as unique only within the session that made the request.
        [b"", id, b"", _] if !is_first_party_id(id) => in_session(id),
        // `requestId` and `sessionId` are left out, because copies of a line can differ in both.
        [reference, id, ..] if reference.is_empty() || (is_first_party_id(id) && !is_placeholder(id)) => xxh3_64(id),
        // Claude Code's own id tells requests apart even if a gateway gives them all the same ids.
        [reference, id, ..] => {
            let seed = if is_uuid(reference) { xxh3_64(reference) } else { in_session(reference) };
            // If a reply has no id, each fork invents a UUID for its copy.
            xxh3_64_with_seed(if is_uuid(id) { b"" } else { id }, seed)
        }
    }
}

/// A compaction has only the gateway's request id, which may be reused, so its time is part of the key.
pub(super) fn compaction_key(response: &ModelResponse, origin: &LineOrigin) -> u64 {
    match response.request_id.as_written() {
        b"" => request_key(response, origin),
        id => xxh3_64_with_seed(id, origin.stated_time.unwrap_or_default().cast_unsigned()),
    }
}

pub(crate) fn session_hash(id: &[u8]) -> u64 {
    xxh3_64(id)
}

pub(crate) fn is_first_party_id(id: &[u8]) -> bool {
    let Some(rest) = id.strip_prefix(b"msg_") else { return false };
    let rest = rest.strip_prefix(b"bdrk_").or_else(|| rest.strip_prefix(b"vrtx_")).unwrap_or(rest);
    rest.len() >= 20 && rest.iter().all(u8::is_ascii_alphanumeric)
}

/// Anthropic's ids are random, so one that is a single character repeated was made up by a gateway.
fn is_placeholder(id: &[u8]) -> bool {
    id.rsplit(|&byte| byte == b'_').next().is_some_and(|rest| rest.windows(2).all(|pair| pair[0] == pair[1]))
}

fn is_uuid(id: &[u8]) -> bool {
    id.len() == 36 && [8, 13, 18, 23].iter().all(|&index| id[index] == b'-')
}
