//! The keys, and what the glyphs mean.

use super::page::Page;
use crate::app::display::terminal_text::wrap;
use crate::app::live::State;
use crate::app::tui::keymap::{Binding, KeyAction};
use crate::app::tui::symbols;
use crate::app::tui::theme::{PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::text;
use crate::transcript::AgentState;

pub(super) fn write(page: &mut Page, view: View, bindings: &[Binding]) {
    page.title = "Help".to_owned();
    if view.ui.pages.iter().any(|open| open.reading.is_some()) {
        page.text("In the reader", STRONG);
        let is_for_reading = |binding: &&Binding| {
            use KeyAction::{Back, Copy, Open, Resume, Search, Seek};
            matches!(binding.action, Open | Back | Search | Seek(..) | Resume | Copy)
        };
        keys(page, bindings.iter().filter(is_for_reading));
        page.gap();
    }
    legend(page);
    page.heading("Keys");
    // Scrolling and the numbers of panes need the least explaining, so they come last.
    let (moves, commands): (Vec<_>, Vec<_>) =
        bindings.iter().partition(|binding| matches!(binding.action, KeyAction::Move(_) | KeyAction::Focus(_)));
    keys(page, commands.into_iter().chain(moves));
    page.heading("Watching");
    for folder in view.snapshot.config_dirs.iter() {
        page.text(&view.short_path(folder), PLAIN);
    }
}

fn keys<'a>(page: &mut Page, bindings: impl Iterator<Item = &'a Binding>) {
    let key_columns = if page.columns >= 60 { 22 } else { 10 };
    for binding in bindings {
        let keys = Some(binding.keys.join(" "))
            .filter(|keys| text::width(keys) < key_columns)
            .unwrap_or(binding.keys[0].to_owned());
        for (index, line) in wrap(binding.help, page.columns.saturating_sub(key_columns)).into_iter().enumerate() {
            page.line(vec![
                span(format!("{:key_columns$}", if index == 0 { &keys } else { "" }), STRONG),
                span(line, PLAIN),
            ]);
        }
    }
}

fn legend(page: &mut Page) {
    use AgentState::{Completed, Failed, Running, Stopped, Unknown};

    let sessions = [State::Waiting, State::Working, State::Idle, State::Ended];
    let sessions = sessions.map(|state| format!("{} {}", symbols::of_session(state).0, state.name()));
    let agents = [Running, Completed, Failed, Stopped, Unknown];
    let agents = agents.map(|state| format!("{} {}", symbols::of_agent(state).0, state.name()));
    for (name, text) in [
        ("sessions", sessions.join("  ").as_str()),
        ("agents", &agents.join("  ")),
        (
            "header",
            "The sessions that need you and that are working, the plan's five-hour and weekly limits with ↻ the time \
             until they reset, today's cost, the hourly rate and the last two hours. `hooks ✖` counts errors in the \
             selected folder and hooks that are failing in any running session, and `▲` the warnings. `hooks ?` is a \
             folder that is not here.",
        ),
        (
            "rows",
            "★ has finished since you were last on it. ↳ is a teammate, or the earlier part of a conversation. 3/7 is \
             tasks done, and a percentage how full the context is. -p is a run of `claude -p`. A cost that ends in + \
             leaves out a model with no price.",
        ),
        (
            "calls",
            "`you 3s + 0.2s` waited for you and then ran, and `hooks` for hooks. A time with ≤ may include such waits.",
        ),
        ("hooks", "✔ succeeded  ■ blocked  ✖ failed or timed out"),
    ] {
        page.field(name, Some(text));
    }
}
