//! Reduces the many spellings of a model's id to one name.

/// Words that gateways append to say how a model is called. They do not change its price.
#[rustfmt::skip]
const MODE_WORDS: [&str; 17] = [
    "thinking", "think", "nothinking", "reasoning", "minimal", "low", "medium", "high", "xhigh", "max", "beta",
    "latest", "online", "nitro", "floor", "exacto", "1m",
];
const BEDROCK_REGIONS: [&str; 8] = ["global.", "us.", "eu.", "apac.", "au.", "jp.", "ca.", "us-gov."];

/// The name that price tables use: `us.anthropic.claude-haiku-4-5-20251001-v1:0` is `haiku-4-5`.
/// It is then matched exactly, since a prefix would price `opus-4-5` as `opus-4`, three times too high.
pub(crate) fn short_model_name(id: &str) -> String {
    let id = without_window_suffix(id).to_lowercase();
    let id = id.rsplit("claude-").next().unwrap_or(&id);
    let id = id.split(['@', ':', '(']).next().unwrap_or(id);
    let mut parts: Vec<&str> = id.split(['-', '.']).collect();
    while parts.len() > 1 && parts.last().is_some_and(|part| MODE_WORDS.contains(part) || is_label(part)) {
        parts.pop();
    }
    if parts.ends_with(&["4", "0"]) {
        parts.pop();
    }
    // Up to Claude 3 the version comes first, and after it the family does. Gateways write both ways round.
    match parts[..] {
        [family, "3", ..] if parts[2..].iter().all(|part| is_number(part)) && !is_number(family) => {
            parts.rotate_left(1)
        }
        [ref version @ .., _] if version.first() > Some(&"3") && version.iter().all(|part| is_number(part)) => {
            parts.rotate_right(1);
        }
        _ => {}
    }
    parts.join("-")
}

/// The short name, if `id` is that of a Claude model. Another maker's `-v3` or date tells two models apart.
pub(crate) fn claude_model_name(id: &str) -> Option<String> {
    id.to_lowercase().contains("claude-").then(|| short_model_name(id))
}

/// Whether Anthropic's API, Bedrock or Vertex spells a model this way, unlike a gateway.
pub(crate) fn is_official_spelling(id: &str) -> bool {
    let id = id.to_lowercase();
    let id = BEDROCK_REGIONS.iter().find_map(|region| id.strip_prefix(region)).unwrap_or(&id);
    let id = id.strip_prefix("anthropic.").unwrap_or(id);
    let labels = id.strip_prefix(&format!("claude-{}", short_model_name(id)));
    labels.is_some_and(|labels| labels.split(['-', '@', ':']).all(|part| ["", "0"].contains(&part) || is_label(part)))
}

/// Drops a suffix such as `[1m]`, which asks for a larger context window.
pub(crate) fn without_window_suffix(id: &str) -> &str {
    let id = id.trim();
    id.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).map_or(id, |(before, _)| before)
}

/// A date, a provider's revision such as `v1`, or a thinking budget such as `32k`.
fn is_label(part: &str) -> bool {
    (part.len() == 8 && is_number(part)) || part.strip_prefix('v').or(part.strip_suffix('k')).is_some_and(is_number)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_comes_to_one_name() {
        for (id, name) in [
            ("claude-haiku-4-5-20251001", "haiku-4-5"),
            ("claude-3-5-haiku-latest", "3-5-haiku"),
            ("claude-opus-4-0", "opus-4"),
            ("Claude-Opus-5-6[1m]", "opus-5-6"),
            ("anthropic.claude-opus-4-6-v1", "opus-4-6"),
            ("us-gov.anthropic.claude-haiku-4-5-20251001-v1:0", "haiku-4-5"),
            ("arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-sonnet-4-20250514-v1:0", "sonnet-4"),
            ("claude-3-5-sonnet-v2@20241022", "3-5-sonnet"),
            ("anthropic/claude-haiku-5.5", "haiku-5-5"),
            ("claude-opus-5-0", "opus-5-0"),
            ("anthropic/claude-4.6-opus-20260205", "opus-4-6"),
            ("claude-4-sonnet", "sonnet-4"),
            ("claude-sonnet-3.7", "3-7-sonnet"),
            ("anthropic/claude-3.7-sonnet:thinking", "3-7-sonnet"),
            ("claude-opus-4-5-thinking", "opus-4-5"),
            ("claude-opus-4-5-20251101-thinking-32k", "opus-4-5"),
            ("claude-opus-4-6-fast", "opus-4-6-fast"),
            ("claude-mythos-preview", "mythos-preview"),
            ("llama-instruct", "llama-instruct"),
            ("llama-v", "llama-v"),
            ("llama-vision", "llama-vision"),
        ] {
            assert_eq!(short_model_name(id), name, "{id}");
        }
    }
}
