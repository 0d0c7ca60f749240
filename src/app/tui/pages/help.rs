//! The keys, and what the glyphs mean.

use super::page::Page;
use crate::app::display::terminal_text::wrap;
use crate::app::live::State;
use crate::app::tui::keymap::Binding;
use crate::app::tui::symbols;
use crate::app::tui::theme::{PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::text;
use crate::transcript::AgentState;

pub(super) fn write(page: &mut Page, view: View, bindings: &[Binding]) {
    page.title = "Help".to_owned();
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
    page.heading("Sessions");
    for state in [State::Waiting, State::Working, State::Idle, State::Ended] {
        let (glyph, style) = symbols::of_session(state);
        page.line(vec![span(glyph, style), span(format!(" {}", state.name()), PLAIN)]);
    }
    page.heading("Agents");
    for state in
        [AgentState::Running, AgentState::Completed, AgentState::Failed, AgentState::Stopped, AgentState::Unknown]
    {
        let (glyph, style) = symbols::of_agent(state);
        page.line(vec![span(glyph, style), span(format!(" {}", state.name()), PLAIN)]);
    }
    page.heading("Figures");
    page.text("★ marks what has finished since you were last on it. 3/7 is tasks done, and a percentage how full the context is. A cost that ends in + leaves out a model with no price. -p marks a run of `claude -p`. A hook's runs are ✔ succeeded, ■ blocked and ✖ failed or timed out.", PLAIN);
    page.heading("Watching");
    for folder in view.snapshot.config_dirs.iter() {
        page.text(&view.short_path(folder), PLAIN);
    }
}
