//! A cost report in Markdown. It is meant to be handed on, so it says what it covers and what it leaves out.

use std::io;

use super::figures::{CostReport, readable_figures};
use crate::app::cli::printer::Printer;
use crate::app::display::format;
use crate::app::history::report::{date_of, undercount_reasons};
use crate::text::{self, count, secret};

const FIGURE_TITLES: [&str; 6] = ["Requests", "Input", "Output", "Cache write", "Cache read", "Cost"];
const LOWER_BOUND: &str = "This total is a lower bound. It prices the usage that Claude Code's transcripts record, \
    and some calls, such as those for titles and web searches, leave no record. On a subscription, it is what the same \
    use would cost through the API.";

pub(super) fn print(report: &CostReport, output: &mut Printer) -> io::Result<()> {
    let mut lines = vec!["# Claude Code cost".to_owned(), String::new(), format!("- **Period:** {}", period(report))];
    lines.extend(report.project.map(|project| format!("- **Project:** {}", escaped(&project.to_string_lossy()))));
    let requests = count(report.total.requests as usize, "request");
    lines.extend([format!("- **Total:** {} for {requests}", format::cost(&report.total)), String::new()]);
    if !report.rows.is_empty() {
        lines.extend(table(report));
        lines.push(String::new());
    }
    lines.push(LOWER_BOUND.to_owned());
    let caveats = [undercount_reasons(&report.total, 0), report.reading_warnings.clone()].concat();
    lines.extend((!caveats.is_empty()).then(String::new));
    lines.extend(caveats.iter().map(|caveat| format!("- {}", escaped(&secret::mask(caveat)))));
    lines.iter().try_for_each(|line| output.line(line))
}

fn period(report: &CostReport) -> String {
    let zone = &report.period.zone;
    let last = report.period.last_day.unwrap_or_else(|| date_of(report.now, zone));
    let first = report.period.first_day.or(report.first_request.map(|time| date_of(time, zone)));
    let zone_name = zone.iana_name().map_or_else(|| format::local(report.now, zone, "UTC%:z"), str::to_owned);
    match first {
        Some(first) if first > last => format!("from {first} ({zone_name})"),
        Some(first) => format!("{first} to {last} ({zone_name})"),
        None => format!("up to {last} ({zone_name})"),
    }
}

fn table(report: &CostReport) -> Vec<String> {
    let has_labels = report.rows.iter().any(|row| row.label.is_some());
    let mut titles: Vec<String> = report.groupings.iter().map(|grouping| format!("{grouping:?}")).collect();
    titles.extend(has_labels.then(|| "About".to_owned()));
    let text_columns = titles.len();
    titles.extend(FIGURE_TITLES.map(str::to_owned));
    let alignments = (0..titles.len()).map(|index| if index < text_columns { "---" } else { "--:" }.to_owned());

    let mut rows = vec![titles.clone(), alignments.collect()];
    for row in &report.rows {
        let label = has_labels.then(|| row.label.clone().unwrap_or_default());
        let texts = report.readable_keys(row).into_iter().chain(label).map(|text| escaped(&text));
        rows.push(texts.chain(readable_figures(&row.total)).collect());
    }
    let bold = |text: String| format!("**{text}**");
    let figures = readable_figures(&report.total).into_iter().map(bold).collect();
    rows.push([vec![bold("Total".to_owned())], vec![String::new(); text_columns - 1], figures].concat());
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect()
}

/// Titles and paths must not end their cell, or become a link, an image or HTML.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text::one_line(text).chars() {
        if r"\`*_[]<>|~&!$@#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
