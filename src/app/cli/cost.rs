//! `cch-top cost`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{ensure, eyre};
use jiff::tz::TimeZone;
use serde_json::json;

use super::context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{Printer, without_workflow_commands};
use super::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::report::blocks::{ActiveBlock, Blocks};
use crate::app::history::report::{
    Days, Grouping, Report, ReportRow, date_of, end_of, parse_zone, start_of, undercount_reasons,
};
use crate::app::history::{Depth, Selection, SessionHistories, SpendHistory};
use crate::cost::Total;
use crate::cost::total::Pricer;
use crate::system::time::{Millis, timestamp};
use crate::text;

#[derive(Args)]
pub(super) struct CostArgs {
    /// What each row is
    #[arg(long, value_name = "GROUP", default_value = "day")]
    by: Grouping,
    /// The first day: 2026-12-01, 20261201, 2026-12, today, yesterday, 7d or 2w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day, which is included
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// The time zone that days are in, such as Europe/Paris or UTC+8 [default: the system's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub(super) fn run(arguments: &CostArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let now = context.now();
    let zone = zone_named(arguments.tz.as_deref(), context)?;
    let days = |flag: &str, typed: &Option<String>| {
        typed
            .as_ref()
            .map(|typed| Days::parse(typed, date_of(now, &zone)).map_err(|problem| eyre!("{flag}: {problem}")))
            .transpose()
    };
    let start = days("--since", &arguments.since)?.map_or(Millis::MIN, |days| start_of(days.first, &zone));
    let end = days("--until", &arguments.until)?.map_or(Millis::MAX, |days| end_of(days.last, &zone));
    ensure!(start < end, "--since is after --until");

    let (mut history, _) =
        context.history_of(if arguments.by.needs_names() { Depth::Everything } else { Depth::Spend });
    let histories = if arguments.by.needs_names() {
        history.histories(Selection::All).histories
    } else {
        SessionHistories::default()
    };
    let SpendHistory { sums, five_hour_resets } = history.spend();
    let skipped_lines: u64 = history.skipped_lines().iter().map(|(_, lines)| lines).sum();
    context.warn_of(&history);

    let prices = &context.config.prices;
    let blocks = Blocks::new(&sums, &five_hour_resets);
    let report =
        Report { sums: &sums, period: start..end, blocks: &blocks, histories: &histories, prices, zone: &zone };
    let rows = report.rows(arguments.by);
    let total = report.total();
    let active = blocks.burn(&sums, &mut Pricer::new(prices), now).filter(|_| report.period.contains(&now));
    if arguments.json {
        let active_block = active.as_ref().map(active_block_json);
        output.json(
            &json!({"total": total, "rows": rows, "skipped_lines": skipped_lines, "active_block": active_block}),
        )?;
    } else if arguments.csv {
        print_csv(&rows, output)?;
    } else {
        print_table(arguments.by, &rows, &total, &zone, output)?;
        print_notes(&total, active.as_ref(), skipped_lines, (now, &zone), output)?;
    }
    Ok(CommandOutcome::Fine)
}

pub(super) fn zone_named(name: Option<&str>, context: &CommandContext) -> Result<TimeZone> {
    let Some(name) = name else { return Ok(context.zone()) };
    parse_zone(name).map_err(|problem| eyre!("--tz: {problem}"))
}

fn active_block_json(active: &ActiveBlock) -> serde_json::Value {
    json!({
        "start": timestamp(active.block.start),
        "end": timestamp(active.block.end),
        "end_is_confirmed": active.block.is_confirmed,
        "cost_usd": active.total.cost,
        "usd_per_hour": active.per_hour,
        "projected_usd": active.projected,
    })
}

fn print_table(
    grouping: Grouping,
    rows: &[ReportRow],
    total: &Total,
    zone: &TimeZone,
    output: &mut Printer,
) -> Result<()> {
    if rows.is_empty() {
        return Ok(output.line("No requests.")?);
    }
    let (name, key_fit) = match grouping {
        Grouping::Day => ("DAY", Fit::Word),
        Grouping::Week => ("WEEK OF", Fit::Word),
        Grouping::Month => ("MONTH", Fit::Word),
        Grouping::Block => ("BLOCK FROM", Fit::Word),
        Grouping::Project => ("PROJECT", Fit::Text(32)),
        Grouping::Session => ("SESSION", Fit::Word),
        Grouping::Agent => ("AGENT", Fit::Text(17)),
        Grouping::Model => ("MODEL", Fit::Text(24)),
    };
    let mut table = Table::new(&[
        Column::new(name, key_fit, 0),
        Column::new("ABOUT", Fit::Text(20), 1),
        Column::new("REQUESTS", Fit::Number, 2),
        Column::new("INPUT", Fit::Number, 4),
        Column::new("OUTPUT", Fit::Number, 3),
        Column::new("CACHE WRITE", Fit::Number, 6),
        Column::new("CACHE READ", Fit::Number, 5),
        Column::new("COST", Fit::Number, 0),
    ]);
    let mut add = |key: String, label: Option<&String>, total: &Total| {
        let tokens = total.tokens;
        let counts = [
            total.requests,
            tokens.input,
            tokens.output,
            tokens.cache_write_5m.saturating_add(tokens.cache_write_1h),
            tokens.cache_read,
        ];
        table.add(
            [key, label.cloned().unwrap_or_default()]
                .into_iter()
                .chain(counts.map(format::number))
                .chain([format::cost(total)]),
        );
    };
    for row in rows {
        let key = match grouping {
            Grouping::Block => format::local(row.time, zone, "%F %H:%M"),
            Grouping::Session => row.key.chars().take(8).collect(),
            _ => row.key.clone(),
        };
        add(key, row.label.as_ref(), &row.total);
    }
    add("Total".to_owned(), None, total);
    Ok(table.print(output)?)
}

fn print_notes(
    total: &Total,
    active: Option<&ActiveBlock>,
    skipped_lines: u64,
    (now, zone): (Millis, &TimeZone),
    output: &mut Printer,
) -> Result<()> {
    let mut notes = Vec::new();
    let uncached = total.cost_without_cache;
    let paid = total.cost;
    if uncached != paid {
        let (effect, amount) = if uncached > paid {
            ("saved", uncached.saturating_sub(paid))
        } else {
            ("added", paid.saturating_sub(uncached))
        };
        notes.push(format!(
            "Caching {effect} {}: without it, this would have cost {}.",
            format::money(amount),
            format::money(uncached)
        ));
    }
    notes.extend(active.map(|active| {
        format!(
            "Active five-hour block, {} to {}: {} so far at {}/h, projected {} (an estimate).",
            format::moment(active.block.start, now, zone),
            format::moment(active.block.end, now, zone),
            format::cost(&active.total),
            format::money(active.per_hour),
            format::money(active.projected),
        )
    }));
    let reasons = undercount_reasons(total, skipped_lines);
    if !reasons.is_empty() {
        notes.push(format!("The total is a floor. {}", reasons.join(" ")));
    }
    if !notes.is_empty() {
        output.line("")?;
    }
    Ok(notes.iter().try_for_each(|note| output.paragraph(note))?)
}

fn print_csv(rows: &[ReportRow], output: &mut Printer) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record([
        "key",
        "requests",
        "input_tokens",
        "output_tokens",
        "cache_write_5m_tokens",
        "cache_write_1h_tokens",
        "cache_read_tokens",
        "cost_usd",
        "unpriced_models",
        "label",
    ])?;
    for ReportRow { key, label, total, .. } in rows {
        let counts = [total.requests].into_iter().chain(total.tokens.counts()).map(|count| count.to_string());
        let models = total.unpriced_models.iter().map(String::as_str).collect::<Vec<_>>().join(" ");
        let rest = [
            format!("{:.6}", total.cost.dollars()),
            spreadsheet_safe(&models),
            spreadsheet_safe(label.as_deref().unwrap_or_default()),
        ];
        table.write_record([spreadsheet_safe(key)].into_iter().chain(counts).chain(rest))?;
    }
    Ok(std::io::Write::write_all(output, &table.into_inner()?)?)
}

/// Escapes text that a spreadsheet would run as a formula. In many locales a `;` starts a new cell, so the text after
/// each `;` is escaped too.
fn spreadsheet_safe(cell: &str) -> String {
    let is_formula = |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    let quoted = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    without_workflow_commands(&text::one_line(cell)).split_inclusive(';').map(quoted).collect()
}
