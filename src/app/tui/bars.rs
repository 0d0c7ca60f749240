//! The header and the footer.

use super::keymap::{KeyAction, Landmark};
use super::pages::BINDINGS;
use super::symbols;
use super::table::{Cell, cell, cut, fit_parts, width};
use super::target::Target;
use super::theme::{ACCENT, BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, span};
use super::view::View;
use crate::app::display::format;
use crate::app::health::hook_errors;
use crate::app::live::State;
use crate::app::live::limits::LimitWindow;
use crate::cost::Money;
use crate::lint::Severity;

/// How much the header spells out, from most to least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Wording {
    WithRemarks,
    Full,
    Short,
    Bare,
}

/// Builds the header. The waiting sessions, today's cost and the count of hook errors are shown at any width, and lose
/// only their labels.
pub(super) fn header(view: View, columns: usize) -> Cell {
    let columns = columns.saturating_sub(1);
    let fits = |parts: &Vec<(u8, Cell)>| {
        parts.iter().filter(|(rank, _)| *rank == 0).map(|(_, part)| width(part) + 2).sum::<usize>() <= columns + 2
    };
    let line = |working| {
        let parts_in = |wording| header_parts(view, wording, working);
        let parts = [Wording::WithRemarks, Wording::Full, Wording::Short].into_iter().map(parts_in).find(fits);
        fit_parts(parts.unwrap_or_else(|| parts_in(Wording::Bare)), "  ", columns)
    };
    // If the count of working sessions had to go, it may still fit without its word.
    let with_word = Some(line(" working")).filter(|line| line.iter().any(|it| it.content.ends_with(" working")));
    [cell(" ", PLAIN), with_word.unwrap_or_else(|| line(""))].concat()
}

/// Each part has a rank for `fit_parts`. Those of rank 0 must always fit.
fn header_parts(view: View, wording: Wording, working: &str) -> Vec<(u8, Cell)> {
    let live = view.live();
    let recent = &view.live().recent;
    let count = |state| live.changing.iter().filter(|session| session.state() == state).count();
    let counted = |state, words: &str| {
        let (glyph, style) = symbols::of_session(state);
        if count(state) == 0 { Vec::new() } else { cell(format!("{glyph} {}{words}", count(state)), style) }
    };
    let needs_you = match (wording, count(State::Waiting)) {
        (Wording::Bare, _) => "",
        (_, 1) => " needs you",
        _ => " need you",
    };
    let label = |word: &str| span(if wording <= Wording::Full { word } else { "" }, FAINT);
    let today = if live.progress.has_begun { format::cost(&recent.today) } else { "…".to_owned() };
    let priced_block = recent.active_block.as_ref().filter(|block| block.per_hour > Money::ZERO);
    let rate = priced_block.map(|block| cell(format::hourly_rate(block.per_hour, &block.total), PLAIN));
    let has_recent_spend = recent.quarter_hours.iter().any(|&amount| amount > Money::ZERO);
    let rate = rate.filter(|_| has_recent_spend);

    let found = |severity| view.health().map(|health| health.count(severity));
    let mut warnings = found(Severity::Warning)
        .filter(|&warnings| warnings > 0)
        .map(|warnings| span(format!("▲ {warnings}"), DOUBTFUL));
    let failing = live.changing.iter().flat_map(|session| session.hooks_failing_now());
    let worst =
        match view.health().map(|health| (hook_errors(&health.setup, &health.findings, failing), health.is_checked)) {
            None => span("…", FAINT),
            Some((0, false)) => span("?", FAINT),
            Some((0, true)) => warnings.take().unwrap_or(span("✔", GOOD)),
            Some((errors, _)) => span(format!("✖ {errors}"), BAD.patch(STRONG)),
        };
    let limit = |window: LimitWindow| {
        let Some(limit) = live.limits.iter().find(|limit| limit.reading.window == window) else { return Vec::new() };
        let mut part = cell(limit.share(), symbols::style_of_limit(limit));
        part.extend((wording <= Wording::Full).then(|| span(format!(" {}", limit.reset(view.now)), FAINT)));
        let remark =
            limit.remark(view.now, view.zone).filter(|_| wording == Wording::WithRemarks || limit.full_at.is_none());
        part.extend(remark.filter(|_| wording < Wording::Bare).map(|remark| span(format!(" ({remark})"), FAINT)));
        part
    };
    let finished = live.changing.iter().filter(|session| view.ui.unseen.contains(&session.id)).count();
    let alerts = &view.snapshot.live.config.alerts;
    let budgets = [(alerts.daily_budget, &recent.today), (alerts.monthly_budget, &recent.month)];
    let budget_state = if budgets.iter().any(|(budget, total)| budget.is_some_and(|budget| total.cost > budget.0)) {
        cell("▲ over budget", BAD)
    } else if budgets.iter().any(|(budget, total)| budget.is_some() && !total.is_complete()) {
        cell("▲ budget lacks a price", DOUBTFUL)
    } else {
        Vec::new()
    };
    let skipped: u64 = live.progress.skipped_lines.iter().map(|(_, lines)| lines).sum();
    vec![
        (9, cell("cch-top", STRONG)),
        (0, counted(State::Waiting, needs_you)),
        (3, counted(State::Working, working)),
        (
            2,
            if finished > 0 {
                cell(format!("{} {finished} finished", symbols::UNSEEN.0), symbols::UNSEEN.1)
            } else {
                Vec::new()
            },
        ),
        (u8::from(wording == Wording::Bare), limit(LimitWindow::FiveHour)),
        (u8::from(wording >= Wording::Short) * 2, limit(LimitWindow::SevenDay)),
        (0, vec![label("today "), span(today, STRONG)]),
        (2, budget_state),
        (5, rate.unwrap_or_default()),
        (8, if has_recent_spend { cell(symbols::sparkline(&recent.quarter_hours), ACCENT) } else { Vec::new() }),
        (0, vec![label("hooks "), worst]),
        (4, warnings.into_iter().collect()),
        (1, live.progress.percent.map(|percent| cell(format!("loading {percent}%"), ACCENT)).unwrap_or_default()),
        (2, if skipped > 0 { cell(format!("{skipped} skipped"), DOUBTFUL) } else { Vec::new() }),
    ]
}

pub(super) fn footer(view: View, columns: usize) -> Cell {
    let ui = view.ui;
    let typed = ui.reading().and_then(|reading| reading.typed.as_ref());
    if let Some(typed) = typed.or(ui.is_typing.then(|| &ui.list(ui.focus).search)) {
        return cut(vec![span(format!(" /{typed}"), PLAIN), span("▏", ACCENT)], columns);
    }
    if let Some((message, _)) = &ui.message {
        return cut(cell(format!(" {message}"), STRONG), columns);
    }
    let has_page = !ui.pages.is_empty();
    // Letters are typed into the search, so it has keys of its own.
    if ui.page() == Some(&Target::Search) {
        let keys =
            [(0, "enter", "read"), (3, "↑↓", "pick"), (1, "esc", "back"), (2, "tab", "kind"), (2, "ctrl-r", "regex")];
        return hint_line(keys.into_iter(), columns);
    }
    let selection = view.selection();
    let applies = |action: KeyAction| match action {
        KeyAction::Back => has_page || ui.is_zoomed || ui.narrowed.is_some() || !ui.list(ui.focus).search.is_empty(),
        KeyAction::Help | KeyAction::Quit | KeyAction::Copy => true,
        KeyAction::OpenPage(_) => !has_page || matches!(selection, Some(Target::KeyedPage(_))),
        KeyAction::Edit => matches!(selection, Some(Target::Finding(_) | Target::Hook(_) | Target::Item(_))),
        KeyAction::Narrow => matches!(selection, Some(Target::Agent { .. })),
        KeyAction::Jump => {
            matches!(selection, Some(Target::Session(_)))
                && view.session().is_some_and(|session| session.tmux_pane.is_some())
        }
        KeyAction::Open => {
            let can_run = ui.is_in_tmux && matches!(selection, Some(Target::Resume(_)));
            !has_page || can_run || ui.reading().is_some() || view.selected_link().is_some()
        }
        KeyAction::Resume => ui.reading().is_some() || (has_page && matches!(selection, Some(Target::Session(_)))),
        KeyAction::Read => !has_page || matches!(selection, Some(Target::Session(_) | Target::Agent { .. })),
        KeyAction::Search => !has_page || ui.reading().is_some(),
        KeyAction::Seek(landmark, _) => {
            ui.reading().is_some_and(|reading| landmark == Landmark::Prompt || reading.pattern.is_some())
        }
        KeyAction::Follow => !has_page && ui.anchor.is_some(),
        _ => !has_page,
    };
    let hints = BINDINGS.iter().filter(|binding| applies(binding.action)).filter_map(|binding| {
        let (word, rank) = binding.hint?;
        Some((rank, binding.keys[0], word))
    });
    hint_line(hints, columns)
}

/// Each hint is a rank, a key and a word. Neighbours with the same word share it.
fn hint_line<'a>(hints: impl Iterator<Item = (u8, &'a str, &'a str)>, columns: usize) -> Cell {
    let hints: Vec<_> = hints.collect();
    let hints = hints.chunk_by(|one, next| one.2 == next.2).map(|group| {
        let keys: Vec<&str> = group.iter().map(|(_, key, _)| *key).collect();
        (group[0].0, vec![span(keys.join(" "), STRONG), span(format!(" {}", group[0].2), FAINT)])
    });
    [cell(" ", PLAIN), fit_parts(hints.collect(), "  ", columns.saturating_sub(1))].concat()
}
