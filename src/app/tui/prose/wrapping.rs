//! Wraps styled text, and marks the matches of a search in it.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use crate::app::display::terminal_text::wrap;
use crate::app::insight::search::Pattern;
use crate::app::tui::table::Cell;
use crate::app::tui::theme::MATCH;

/// The width to wrap to, and what to mark.
#[derive(Clone, Copy)]
pub(in crate::app::tui) struct Measure<'a> {
    pub columns: usize,
    pub pattern: Option<&'a Pattern>,
}

impl Measure<'_> {
    pub fn narrowed(self, by: usize) -> Self {
        Self { columns: self.columns.saturating_sub(by).max(1), ..self }
    }

    /// `text` must be sanitised.
    pub fn plain(self, text: &str, style: Style) -> Vec<Cell> {
        self.wrap(&[Span::styled(text, style)])
    }

    /// The spans must be sanitised. They may hold line breaks.
    pub fn wrap(self, spans: &[Span]) -> Vec<Cell> {
        let whole: String = spans.iter().map(|span| &*span.content).collect();
        let runs = self.runs(spans, &whole);
        let line = |text: &str| {
            let start = text.as_ptr().addr() - whole.as_ptr().addr();
            let end = start + text.len();
            let within = runs[runs.partition_point(|(run, _)| run.end <= start)..].iter();
            let part = |(run, style): &(Range<usize>, Style)| {
                Span::styled(whole[run.start.max(start)..run.end.min(end)].to_owned(), *style)
            };
            within.take_while(|(run, _)| run.start < end).map(part).collect()
        };
        wrap(&whole, self.columns).into_iter().map(line).collect()
    }

    /// The stretches of `whole` that have one style, in order. Matches are found before wrapping, which could split one.
    fn runs(self, spans: &[Span], whole: &str) -> Vec<(Range<usize>, Style)> {
        let mut matches = self.pattern.into_iter().flat_map(|pattern| pattern.find_all(whole)).peekable();
        let (mut runs, mut start) = (Vec::new(), 0);
        for span in spans {
            let span_end = start + span.content.len();
            while start < span_end {
                while matches.next_if(|found| found.end <= start).is_some() {}
                let (end, style) = match matches.peek() {
                    Some(found) if found.start <= start => (found.end, MATCH),
                    next => (next.map_or(span_end, |found| found.start), span.style),
                };
                runs.push((start..end.min(span_end), style));
                start = end.min(span_end);
            }
        }
        runs
    }
}

pub(in crate::app::tui) fn has_match(line: &[Span]) -> bool {
    line.iter().any(|span| span.style == MATCH)
}
