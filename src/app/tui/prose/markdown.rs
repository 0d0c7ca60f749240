//! Turns Markdown into lines for the terminal.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

use super::table;
use super::wrapping::Measure;
use crate::app::tui::table::{Cell, cell, width};
use crate::app::tui::theme::{ACCENT, FAINT, PLAIN, STRONG};
use crate::text;

/// `source` must be sanitised.
pub(in crate::app::tui) fn render(source: &str, measure: Measure) -> Vec<Cell> {
    let mut renderer = Renderer::default();
    for event in Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        renderer.take(event, measure);
    }
    renderer.flush(measure);
    renderer.lines
}

/// What a quote, a list item or a code block puts before its first line, and before the others.
struct Margin {
    first: Option<String>,
    rest: String,
}

#[derive(Default)]
struct Renderer {
    lines: Vec<Cell>,
    /// The text of the block or the table cell that is being read.
    inline: Cell,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The number of the next item of each open list, or `None` for bullets.
    lists: Vec<Option<u64>>,
    /// The address of each open link, and where its text starts in `inline`.
    links: Vec<(String, usize)>,
    table: Vec<Vec<Cell>>,
    needs_gap: bool,
}

impl Renderer {
    fn take(&mut self, event: Event, measure: Measure) {
        match event {
            Event::Start(tag) => self.start(tag, measure),
            Event::End(tag) => self.end(tag, measure),
            Event::Code(code) => self.add(&code, ACCENT),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.add(&text, PLAIN),
            // Claude Code keeps the line breaks of a paragraph too.
            Event::SoftBreak | Event::HardBreak => self.add("\n", PLAIN),
            Event::Rule => {
                self.flush(measure);
                self.put(vec![cell("─".repeat(self.room(measure).columns.min(20)), FAINT)], measure);
                self.needs_gap = true;
            }
            _ => {}
        }
    }

    /// An entity such as `&#27;` becomes a control character only now.
    fn add(&mut self, text: &str, style: Style) {
        let style = self.styles.iter().fold(PLAIN, |outer, inner| outer.patch(*inner)).patch(style);
        self.inline.push(Span::styled(text::sanitise(text).into_owned(), style));
    }

    fn start(&mut self, tag: Tag, measure: Measure) {
        let margin = |text: &str| Margin { first: None, rest: text.to_owned() };
        match tag {
            Tag::Emphasis => self.styles.push(PLAIN.italic()),
            Tag::Strong | Tag::TableHead => self.styles.push(STRONG),
            Tag::Strikethrough => self.styles.push(PLAIN.crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.into_string(), self.inline.len()));
            }
            Tag::TableRow | Tag::TableCell => {}
            block => {
                self.flush(measure);
                self.add_gap(measure);
                match block {
                    Tag::Heading { .. } => self.styles.push(STRONG.underlined()),
                    Tag::BlockQuote(_) => self.margins.push(margin("│ ")),
                    Tag::CodeBlock(_) => {
                        self.margins.push(margin("  "));
                        self.styles.push(ACCENT);
                    }
                    Tag::List(first) => self.lists.push(first),
                    Tag::Item => {
                        let number = self.lists.last_mut().and_then(Option::as_mut);
                        let marker = number
                            .map_or("• ".to_owned(), |next| format!("{}. ", std::mem::replace(next, *next + 1)));
                        self.margins.push(Margin { rest: " ".repeat(text::width(&marker)), first: Some(marker) });
                    }
                    Tag::Table(_) => self.table.push(Vec::new()),
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd, measure: Measure) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => drop(self.styles.pop()),
            TagEnd::Link | TagEnd::Image => {
                let (address, start) = self.links.pop().unwrap_or_default();
                if self.inline.iter().skip(start).map(|span| &*span.content).collect::<String>() != address {
                    self.add(&format!(" ({address})"), FAINT);
                }
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.last_mut() {
                    row.push(std::mem::take(&mut self.inline));
                }
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                self.styles.clear();
                self.table.push(Vec::new());
            }
            TagEnd::Table => {
                self.table.pop();
                let lines = table::lay_out(&std::mem::take(&mut self.table), self.room(measure));
                self.put(lines, measure);
                self.needs_gap = true;
            }
            block => {
                if block == TagEnd::Item
                    && self.inline.is_empty()
                    && self.margins.last().is_some_and(|it| it.first.is_some())
                {
                    self.add("", PLAIN);
                }
                self.flush(measure);
                self.styles.clear();
                match block {
                    TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Item => drop(self.margins.pop()),
                    TagEnd::List(_) => drop(self.lists.pop()),
                    _ => {}
                }
                // The items of a list follow each other closely.
                self.needs_gap = self.lists.is_empty();
            }
        }
    }

    fn margin(&mut self, measure: Measure) -> Cell {
        let whole: String =
            self.margins.iter_mut().map(|it| it.first.take().unwrap_or_else(|| it.rest.clone())).collect();
        // Deep nesting must leave room for the text.
        cell(whole.chars().skip(whole.chars().count().saturating_sub(measure.columns / 2)).collect::<String>(), FAINT)
    }

    fn room<'a>(&self, measure: Measure<'a>) -> Measure<'a> {
        let margin: usize = self.margins.iter().map(|margin| text::width(&margin.rest)).sum();
        measure.narrowed(margin.min(measure.columns / 2))
    }

    fn add_gap(&mut self, measure: Measure) {
        if std::mem::take(&mut self.needs_gap) {
            self.put(vec![Cell::new()], measure);
        }
    }

    fn flush(&mut self, measure: Measure) {
        let mut inline = std::mem::take(&mut self.inline);
        if let Some(last) = inline.last_mut() {
            last.content = last.content.trim_end_matches('\n').to_owned().into();
            self.put(self.room(measure).wrap(&inline), measure);
        }
    }

    fn put(&mut self, lines: Vec<Cell>, measure: Measure) {
        for line in lines {
            let margin = self.margin(measure);
            self.lines.push(if width(&margin) == 0 { line } else { [margin, line].concat() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(source: &str, columns: usize) -> String {
        let lines = render(source, Measure { columns, pattern: None }).into_iter();
        lines.map(|line| format!("{}\n", ratatui::text::Line::from(line).to_string().trim_end())).collect()
    }

    #[test]
    fn lists_quotes_and_code_keep_their_shape_when_wrapped() {
        let source = "# Plan\n1. **Read** the [docs](http://a.test)\n   - then `this`\n2. Go\n\n> a quote that wraps here\n\n\
            ```sh\nif a\n  b\n```\nEnd&#27;.";
        assert_eq!(
            rendered(source, 20),
            "Plan\n\n1. Read the docs\n   (http://a.test)\n   • then this\n2. Go\n\n│ a quote that wraps\n│ here\n\n  \
             if a\n    b\n\nEnd.\n"
        );
    }

    #[test]
    fn a_table_wraps_its_cells_and_then_becomes_a_list() {
        let source = "| Name | What it does |\n|--|--|\n| cart | adds up all the prices |\n| tax | none |";
        assert_eq!(
            rendered(source, 22),
            "Name │ What it does\n─────┼────────────────\ncart │ adds up all the\n     │ prices\ntax  │ none\n"
        );
        assert_eq!(
            rendered(source, 14),
            "Name: cart\nWhat it does:\nadds up all\nthe prices\n\nName: tax\nWhat it does:\nnone\n"
        );
    }
}
