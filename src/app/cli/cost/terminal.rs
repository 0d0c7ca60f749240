//! A cost report as a table, with notes below it.

use std::io;

use super::figures::{CostReport, readable_figures};
use crate::app::cli::printer::Printer;
use crate::app::cli::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::report::{Grouping, undercount_reasons};

const FIGURE_COLUMNS: [Column; 7] = [
    Column::new("ABOUT", Fit::Text(20), 1),
    Column::new("REQUESTS", Fit::Number, 2),
    Column::new("INPUT", Fit::Number, 4),
    Column::new("OUTPUT", Fit::Number, 3),
    Column::new("CACHE WRITE", Fit::Number, 6),
    Column::new("CACHE READ", Fit::Number, 5),
    Column::new("COST", Fit::Number, 0),
];

pub(super) fn print(report: &CostReport, output: &mut Printer) -> io::Result<()> {
    match report.project {
        _ if !report.rows.is_empty() => print_table(report, output)?,
        Some(project) => output.line(&format!("No requests in or below {}.", project.display()))?,
        None => output.line("No requests.")?,
    }
    let notes = notes(report);
    if !notes.is_empty() {
        output.line("")?;
    }
    notes.iter().try_for_each(|note| output.paragraph(note))
}

fn key_column(grouping: Grouping) -> Column {
    let (title, fit) = match grouping {
        Grouping::Day => ("DAY", Fit::Word),
        Grouping::Week => ("WEEK OF", Fit::Word),
        Grouping::Month => ("MONTH", Fit::Word),
        Grouping::Block => ("BLOCK FROM", Fit::Word),
        Grouping::Project => ("PROJECT", Fit::Text(32)),
        Grouping::Worktree => ("WORKTREE", Fit::Text(32)),
        Grouping::Session => ("SESSION", Fit::Word),
        Grouping::Agent => ("AGENT", Fit::Text(17)),
        Grouping::Model => ("MODEL", Fit::Text(24)),
    };
    Column::new(title, fit, 0)
}

fn print_table(report: &CostReport, output: &mut Printer) -> io::Result<()> {
    let key_columns = report.groupings.iter().copied().map(key_column);
    let mut table = Table::new(&key_columns.chain(FIGURE_COLUMNS).collect::<Vec<_>>());
    for row in &report.rows {
        let label = row.label.clone().unwrap_or_default();
        table.add([report.readable_keys(row), vec![label], readable_figures(&row.total)].concat());
    }
    let blanks = vec![String::new(); report.groupings.len()];
    table.add([vec!["Total".to_owned()], blanks, readable_figures(&report.total)].concat());
    table.print(output)
}

fn notes(report: &CostReport) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(active) = &report.active_block {
        let moment = |time| format::moment(time, report.now, &report.period.zone);
        notes.push(format!(
            "Active five-hour block, {} to {}: {} so far at {}, projected {} (an estimate).",
            moment(active.block.start),
            moment(active.block.end),
            format::cost(&active.total),
            format::hourly_rate(active.per_hour, &active.total),
            format::derived_cost(active.projected, &active.total),
        ));
    }
    let reasons = undercount_reasons(&report.total, report.skipped_lines);
    if !reasons.is_empty() {
        notes.push(format!("The total is a floor. {}", reasons.join(" ")));
    }
    if report.total.requests > 0 {
        notes.push("`cch-top why` explains where the money went, for a period or a session.".to_owned());
    }
    notes
}
