//! Reduces the many spellings of a model's id to one name.

/// The name that price tables use: `us.anthropic.claude-haiku-4-5-20251001-v1:0` is `haiku-4-5`.
/// It is then matched exactly, since a prefix would price `opus-4-5` as `opus-4`, three times too high.
pub(crate) fn short_model_name(id: &str) -> String {
    let id = id.trim().to_lowercase();
    let id = id.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).map_or(id.as_str(), |(before, _)| before);
    let id = id.rsplit("claude-").next().unwrap_or(id);
    let id = id.split('@').next().unwrap_or(id).replace('.', "-");

    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let id = without_last_part(&id, |part| part.strip_prefix('v').is_some_and(|rest| rest.splitn(2, ':').all(digits)));
    let id = without_last_part(id, |part| part == "latest" || (part.len() == 8 && digits(part)));
    id.strip_suffix("-0").filter(|rest| rest.ends_with("-4")).unwrap_or(id).to_owned()
}

fn without_last_part(id: &str, is_dropped: impl Fn(&str) -> bool) -> &str {
    id.rsplit_once('-').filter(|(_, last)| is_dropped(last)).map_or(id, |(before, _)| before)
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
            ("llama-instruct", "llama-instruct"),
            ("llama-v", "llama-v"),
            ("llama-vision", "llama-vision"),
        ] {
            assert_eq!(short_model_name(id), name, "{id}");
        }
    }
}
