//! What Claude Code writes to the input of a status line.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::usage::{LimitWindow, Reading};
use crate::system::time::{MINUTE, Millis, SECOND};
use crate::text::{self, json::Json};

/// Every field is optional, and one of the wrong type counts as absent.
#[derive(Default)]
pub(crate) struct StatusInput {
    pub session: Option<String>,
    pub transcript: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub model_name: Option<String>,
    pub cost_usd: Option<f64>,
    pub window: Option<WindowReport>,
    pub cache_expires_at: Option<Millis>,
    /// When the cache was last renewed, which is about when the last request was made.
    pub cached_at: Option<Millis>,
    /// Their `seen_at` is 0, since the input does not say how old they are.
    pub(super) readings: Vec<Reading>,
}

/// What Claude Code says of a session's context window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WindowReport {
    pub model: String,
    /// The model's whole window. Claude Code may measure against a smaller one.
    pub largest: u64,
    /// The size of the last request, and its share of the window that Claude Code measures against.
    pub tokens: Option<u64>,
    pub used_percent: Option<f64>,
}

impl StatusInput {
    pub fn parse(bytes: &[u8]) -> Self {
        let decoded = encoding_rs::UTF_8.decode(bytes).0;
        let input = Json::parse(decoded.as_bytes()).unwrap_or_default();
        let time =
            |seconds: Json| seconds.number().filter(|it| (1.0..1e11).contains(it)).map(|it| it as Millis * SECOND);
        let percent = |value: Json| value.number().filter(|percent| (0.0..1e4).contains(percent));
        let [model, context, cache, limits] = input.fields(["model", "context_window", "prompt_cache", "rate_limits"]);

        let reading = |window: LimitWindow| {
            let [used, resets_at] = limits.get(window.key()).fields(["used_percentage", "resets_at"]);
            Some(Reading { window, used_percent: percent(used)?, resets_at: time(resets_at)?, seen_at: 0 })
        };
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let tokens = context.get("current_usage").fields(counts).map(Json::counter).iter().sum();
        let window = WindowReport {
            model: text::excerpt(&model.get("id").text().unwrap_or_default(), 200),
            largest: context.get("context_window_size").counter(),
            tokens: Some(tokens).filter(|&tokens| tokens > 0),
            used_percent: percent(context.get("used_percentage")),
        };
        let cache_expires_at = time(cache.get("expires_at"));
        let lifetime = if cache.get("ttl").word() == b"1h" { 60 * MINUTE } else { 5 * MINUTE };
        Self {
            session: input.get("session_id").text().map(|id| text::cut(&text::one_line(&id), 200).into_owned()),
            transcript: input.get("transcript_path").string().map(PathBuf::from),
            project: input
                .get("workspace")
                .get("project_dir")
                .string()
                .or(input.get("cwd").string())
                .map(PathBuf::from),
            model_name: model.get("display_name").text().or(model.get("id").text()).map(|it| text::excerpt(&it, 40)),
            cost_usd: input.get("cost").get("total_cost_usd").number().filter(|dollars| (0.0..1e9).contains(dollars)),
            window: Some(window).filter(|window| window.largest > 0 || window.used_percent.is_some()),
            cache_expires_at,
            cached_at: cache_expires_at.map(|time| time - lifetime),
            readings: LimitWindow::ALL.into_iter().filter_map(reading).collect(),
        }
    }
}
