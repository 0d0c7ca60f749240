//! A cost report as JSON or CSV.

use std::io::Write;

use color_eyre::Result;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use super::figures::CostReport;
use crate::app::cli::printer::{self, Printer, without_workflow_commands};
use crate::app::history::report::blocks::ActiveBlock;
use crate::app::history::report::{ReportRow, price_warnings};
use crate::cost::Total;
use crate::system::time::timestamp;
use crate::text;

#[rustfmt::skip]
const CSV_COLUMNS: [&str; 10] = [
    "key", "requests", "input_tokens", "output_tokens", "cache_write_5m_tokens", "cache_write_1h_tokens",
    "cache_read_tokens", "cost_usd", "unpriced_models", "label",
];

#[derive(Serialize)]
struct JsonRow<'a> {
    key: String,
    /// With two groupings, the key of each by its name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    keys: IndexMap<String, &'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    #[serde(flatten)]
    total: &'a Total,
}

/// The names of the groupings, if there are two. A single one has only `key`.
fn key_names(report: &CostReport) -> Vec<String> {
    report.groupings.iter().filter(|_| report.groupings.len() > 1).map(|grouping| grouping.name()).collect()
}

pub(super) fn print_json(report: &CostReport, output: &mut Printer) -> Result<()> {
    let names = key_names(report);
    let rows = report.rows.iter().map(|row| JsonRow {
        key: row.key(),
        keys: names.iter().cloned().zip(&row.keys).collect(),
        label: row.label.as_deref(),
        total: &row.total,
    });
    let figures = json!({
        "total": report.total,
        "rows": rows.collect::<Vec<_>>(),
        "skipped_lines": report.skipped_lines,
        "active_block": report.active_block.as_ref().map(active_block_json),
    });
    Ok(output.json_report(&figures, &report.warnings())?)
}

fn active_block_json(active: &ActiveBlock) -> serde_json::Value {
    json!({
        "start": timestamp(active.block.start),
        "end": timestamp(active.block.end),
        "end_is_confirmed": active.block.is_confirmed,
        "cost_usd": active.total.cost,
        "usd_per_hour": active.per_hour,
        "projected_usd": active.projected,
        "unpriced_models": active.total.unpriced_models,
    })
}

pub(super) fn print_csv(report: &CostReport, output: &mut Printer) -> Result<()> {
    printer::warn(price_warnings(&report.total));
    let names = key_names(report);
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(CSV_COLUMNS.into_iter().chain(names.iter().map(String::as_str)))?;
    for row @ ReportRow { keys, label, total } in &report.rows {
        let counts = [total.requests].into_iter().chain(total.tokens.counts()).map(|count| count.to_string());
        let models = total.unpriced_models.iter().map(String::as_str).collect::<Vec<_>>().join(" ");
        let texts = [&models, label.as_deref().unwrap_or_default()].into_iter();
        let texts = texts.chain(keys.iter().take(names.len()).map(String::as_str)).map(spreadsheet_safe);
        let cost = format!("{:.6}", total.cost.dollars());
        table.write_record([spreadsheet_safe(&row.key())].into_iter().chain(counts).chain([cost]).chain(texts))?;
    }
    Ok(output.write_all(&table.into_inner()?)?)
}

/// Escapes text that a spreadsheet would run as a formula. In many locales a `;` starts a new cell, so the text after
/// each `;` is escaped too.
fn spreadsheet_safe(cell: &str) -> String {
    let is_formula = |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    let quoted = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    without_workflow_commands(&text::one_line(cell)).split_inclusive(';').map(quoted).collect()
}
