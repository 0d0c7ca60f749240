//! The glyph and the colour of each state, and small charts.

use ratatui::style::Style;
use ratatui::text::Span;

use super::theme::{ACCENT, BAD, DOUBTFUL, FAINT, GOOD, NEEDS_YOU, PLAIN};
use crate::app::insight::timeline::Activity;
use crate::app::live::State;
use crate::app::live::limits::LimitUsage;
use crate::cost::Money;
use crate::lint::Severity;
use crate::transcript::AgentState;

pub(super) type Symbol = (&'static str, Style);

/// Marks a session or an agent that has finished since the user last selected it.
pub(super) const UNSEEN: Symbol = ("★", GOOD.bold());

pub(super) fn of_activity(activity: Activity) -> Symbol {
    match activity {
        Activity::Model => ("━", ACCENT),
        Activity::Tools => ("▆", GOOD),
        Activity::Hooks => ("▒", DOUBTFUL),
        Activity::Waiting => ("◆", NEEDS_YOU),
        Activity::Agents => ("·", FAINT),
        Activity::Idle => (" ", PLAIN),
    }
}

pub(super) fn of_session(state: State) -> Symbol {
    match state {
        State::Waiting => ("◆", NEEDS_YOU),
        State::Working => ("●", ACCENT),
        State::Idle => ("○", PLAIN),
        State::Ended => ("·", FAINT),
    }
}

pub(super) fn of_agent(state: AgentState) -> Symbol {
    match state {
        AgentState::Running => ("●", ACCENT),
        AgentState::Completed => ("✔", GOOD),
        AgentState::Failed => ("✖", BAD),
        AgentState::Stopped => ("■", DOUBTFUL),
        AgentState::Unknown => ("?", FAINT),
    }
}

pub(super) fn of_severity(severity: Severity) -> Symbol {
    match severity {
        Severity::Error => ("✖", BAD),
        Severity::Warning => ("▲", DOUBTFUL),
        Severity::Notice => ("·", FAINT),
    }
}

pub(super) fn style_of_limit(limit: &LimitUsage) -> Style {
    match limit.reading.used_percent {
        90.0.. => BAD.bold(),
        percent if percent >= 75.0 || limit.full_at.is_some() => DOUBTFUL,
        _ => PLAIN,
    }
}

/// `███░░`.
pub(super) fn gauge(limit: &LimitUsage) -> Vec<Span<'static>> {
    const COLUMNS: usize = 5;
    let filled = ((limit.reading.used_percent / 100.0 * COLUMNS as f64).round() as usize).min(COLUMNS);
    vec![Span::styled("█".repeat(filled), style_of_limit(limit)), Span::styled("░".repeat(COLUMNS - filled), FAINT)]
}

/// How many of `steps` a part fills. Any amount above zero fills at least one.
fn share(part: u128, whole: u128, steps: usize) -> usize {
    part.saturating_mul(steps as u128).div_ceil(whole.max(1)).min(steps as u128) as usize
}

pub(super) fn bar(part: Money, whole: Money, columns: usize) -> String {
    bar_of_counts(part.picodollars(), whole.picodollars(), columns)
}

pub(super) fn bar_of_counts(part: u128, whole: u128, columns: usize) -> String {
    let eighths = share(part, whole, columns * 8);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

pub(super) fn sparkline(amounts: &[Money]) -> String {
    let highest = amounts.iter().copied().max().unwrap_or_default();
    amounts
        .iter()
        .map(|&amount| ['▁', '▂', '▃', '▄', '▅', '▆', '▇'][share(amount.picodollars(), highest.picodollars(), 6)])
        .collect()
}

/// A column for each amount, as lines from the top down.
pub(super) fn column_chart(amounts: &[u128], height: usize) -> Vec<String> {
    const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let highest = amounts.iter().copied().max().unwrap_or_default();
    let glyph = |amount: u128, row: usize| EIGHTHS[share(amount, highest, 8 * height).saturating_sub(8 * row).min(8)];
    (0..height).rev().map(|row| amounts.iter().map(|&amount| glyph(amount, row)).collect()).collect()
}
