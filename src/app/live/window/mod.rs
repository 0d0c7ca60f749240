//! The context window that Claude Code measures a thread against, and the size at which it compacts.
//!
//! No transcript line reliably names the window. It is worked out from the model and the settings, and then corrected
//! by what the thread was seen to do.

mod cache;

use std::collections::BTreeMap;

pub(crate) use cache::WindowSettingsCache;
use serde_json::Value;

use super::limits::WindowReport;
use crate::Places;
use crate::app::history::summary::window_evidence::{Sign, WindowEvidence};
use crate::cost::ModelWindow;
use crate::settings::Settings;
use crate::text::model_name::short_model_name;

const SMALLEST_OVERRIDE: u64 = 100_000;
const STANDARD_WINDOW: u64 = 200_000;
const LARGE_WINDOW: u64 = 1_000_000;
/// Claude Code keeps this much free for a reply, unless `CLAUDE_CODE_MAX_OUTPUT_TOKENS` is lower.
const REPLY_RESERVE: u64 = 20_000;
/// Claude Code compacts this many tokens below the window less the reply's reserve.
const COMPACTION_MARGIN: u64 = 13_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub tokens: u64,
    /// `None` when automatic compaction is off.
    pub compacts_at: Option<u64>,
}

/// What a project's settings and the environment say about the window.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WindowSettings {
    is_compaction_off: bool,
    is_large_window_off: bool,
    from_environment: Option<u64>,
    /// One entry for each settings file, the highest precedence first.
    files: Vec<FileWindows>,
    compaction_percent: Option<u64>,
    longest_reply: Option<u64>,
    unknown_model_window: Option<u64>,
}

/// The `autoCompactWindow` of one settings file.
#[derive(Clone, Debug, PartialEq)]
struct FileWindows {
    for_all: Option<u64>,
    /// The keys are short model names. `None` stands for `"auto"`, which means the model's own window.
    by_model: BTreeMap<String, Option<u64>>,
}

impl WindowSettings {
    fn new(settings: &Settings, places: &Places) -> Self {
        let variable = |name: &str| match settings.values("env").find_map(|(_, env)| env.get(name)) {
            Some(set) => Some(set.value.as_str().map_or_else(|| set.value.to_string(), str::to_owned)),
            None => places.variable(name).map(str::to_owned),
        };
        let is_on = |name| variable(name).is_some_and(|it| ["1", "true", "yes", "on"].contains(&&*it.to_lowercase()));
        let number =
            |name| variable(name).and_then(|text| crate::text::parse_token_count(&text)).filter(|&number| number > 0);
        let is_disabled = settings.values("autoCompactEnabled").next().is_some_and(|(_, set)| set.value == false);
        Self {
            is_compaction_off: is_disabled || is_on("DISABLE_AUTO_COMPACT") || is_on("DISABLE_COMPACT"),
            is_large_window_off: is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"),
            from_environment: number("CLAUDE_CODE_AUTO_COMPACT_WINDOW").map(|tokens| tokens.max(SMALLEST_OVERRIDE)),
            files: settings.per_file(["autoCompactWindow", "modelSettings"]).map(FileWindows::new).collect(),
            compaction_percent: number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").filter(|&percent| percent <= 100),
            longest_reply: number("CLAUDE_CODE_MAX_OUTPUT_TOKENS"),
            unknown_model_window: number("CLAUDE_CODE_MAX_CONTEXT_TOKENS"),
        }
    }

    /// `model` is the model id as it was requested, and `known` is that model's window in the price table.
    /// `context_tokens` is the thread's current size.
    pub fn window(
        &self,
        model: &str,
        known: Option<ModelWindow>,
        evidence: &WindowEvidence,
        context_tokens: u64,
    ) -> Option<Window> {
        let largest = match known {
            _ if self.is_large_window_off => known.map(|known| known.largest.min(STANDARD_WINDOW)),
            _ if model.to_lowercase().ends_with("[1m]") => Some(LARGE_WINDOW),
            Some(known) => Some(known.largest),
            None => self.unknown_model_window,
        };
        let usual = known.and_then(|known| known.usual).filter(|_| self.compaction_percent.is_none());
        let chosen = self.from_environment.or_else(|| self.files.iter().find_map(|file| file.window_of(model))?);
        let limit = chosen.or(usual).filter(|_| !self.is_compaction_off);
        let assumed = limit.into_iter().chain(largest).min();
        let shown = match evidence.sign {
            Some(Sign::Stated(window)) => Some(window),
            Some(Sign::Compacted { at, after }) if !self.is_compaction_off && self.compaction_percent.is_none() => {
                Some(self.window_that_compacts(after.below_threshold(), at, assumed))
            }
            _ => None,
        };
        // A prompt that is larger than a candidate window proves that a larger window applies.
        let prompt = evidence.largest_prompt.max(context_tokens);
        // The user may have lowered the window since the transcript showed it.
        let lowered = assumed.filter(|&assumed| chosen.is_some() && shown.is_some_and(|shown| assumed < shown));
        let first = lowered.or(shown).or(assumed)?;
        let candidates =
            [Some(first), shown, assumed, usual.filter(|_| !self.is_compaction_off), largest, Some(LARGE_WINDOW)];
        let tokens =
            candidates.into_iter().flatten().find(|&window| window >= prompt).unwrap_or(first.max(LARGE_WINDOW));
        Some(Window { tokens, compacts_at: (!self.is_compaction_off).then(|| self.threshold(tokens)) })
    }

    /// Corrects a window by what Claude Code told the status line. That gives the model's whole window, and a rounded
    /// percentage of the one that applies. So the roundest size that fits the percentage is taken.
    pub fn corrected(&self, window: Option<Window>, report: &WindowReport, model: &str) -> Option<Window> {
        if short_model_name(&report.model) != short_model_name(model) || report.largest == 0 {
            return window;
        }
        let assumed = window.map_or(report.largest, |window| window.tokens.min(report.largest));
        let fitting =
            report.tokens.zip(report.used_percent.filter(|percent| *percent < 100.0)).and_then(|(tokens, percent)| {
                let fits = |size: &u64| (tokens as f64 * 100.0 / *size as f64 - percent).abs() <= 0.5;
                let steps = [100_000, 10_000, 1000].into_iter();
                let round =
                    steps.flat_map(|step| (1..=(report.largest / step).min(10_000)).map(move |count| count * step));
                [assumed, report.largest].into_iter().chain(round).find(fits)
            });
        let tokens = fitting.unwrap_or(assumed);
        Some(Window { tokens, compacts_at: (!self.is_compaction_off).then(|| self.threshold(tokens)) })
    }

    fn reply_reserve(&self) -> u64 {
        self.longest_reply.unwrap_or(REPLY_RESERVE).min(REPLY_RESERVE)
    }

    fn threshold(&self, window: u64) -> u64 {
        let usable = window.saturating_sub(self.reply_reserve());
        let by_percent = self.compaction_percent.map_or(u64::MAX, |percent| usable.saturating_mul(percent) / 100);
        usable.saturating_sub(COMPACTION_MARGIN).min(by_percent)
    }

    /// Estimates the window from an automatic compaction. The threshold lies between `not_at`, a size that did not
    /// trigger it, and `at`. The assumed window is kept if it fits. Otherwise the roundest size that fits is taken,
    /// because people choose round numbers.
    fn window_that_compacts(&self, not_at: Option<u64>, at: u64, assumed: Option<u64>) -> u64 {
        let reserve = self.reply_reserve() + COMPACTION_MARGIN;
        let lowest = not_at.unwrap_or(at / 10 * 9).min(at);
        // The range is generous, since earlier releases of Claude Code kept between 13,000 and 45,000 tokens free.
        let fitting = lowest.saturating_add(COMPACTION_MARGIN)..=at.saturating_add(reserve + COMPACTION_MARGIN);
        if let Some(assumed) = assumed.filter(|assumed| fitting.contains(assumed)) {
            return assumed;
        }
        let highest = at.saturating_add(reserve);
        let rounded = [LARGE_WINDOW, 100_000, 50_000, 10_000].map(|step| highest / step * step);
        let is_close = |window: &u64| *window >= lowest.saturating_add(reserve).min(highest / 100 * 98);
        rounded.into_iter().find(is_close).unwrap_or(highest / 1_000 * 1_000).max(SMALLEST_OVERRIDE)
    }
}

impl FileWindows {
    fn new([for_all, by_model]: [Option<&Value>; 2]) -> Self {
        let size = |value: &Value| value.as_u64().filter(|&tokens| tokens >= SMALLEST_OVERRIDE);
        let mut windows = Self { for_all: for_all.and_then(size), by_model: BTreeMap::new() };
        for (model, settings) in by_model.and_then(Value::as_object).into_iter().flatten() {
            let window = &settings["autoCompactWindow"];
            if window == "auto" || size(window).is_some() {
                windows.by_model.insert(short_model_name(model), size(window));
            }
        }
        windows
    }

    /// `None` if this file says nothing, and `Some(None)` if it asks for the model's own window.
    fn window_of(&self, model: &str) -> Option<Option<u64>> {
        self.by_model.get(&short_model_name(model)).copied().or(self.for_all.map(Some))
    }
}
