//! An explanation as text that fits one screen.

use std::io;

use crate::app::cli::command_context::CommandContext;
use crate::app::cli::period::Period;
use crate::app::cli::printer::Printer;
use crate::app::cli::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format::{self, money, short_id};
use crate::app::insight::why::{Explanation, PartRow, findings, notes, part_rows};
use crate::cost::{Money, Total};
use crate::text::{self, count};

/// With the headings, the notes and the findings, this makes 24 lines.
const PROMPT_ROWS: usize = 4;
const PART_ROWS: usize = 6;
/// A pipe has no width, and a whole prompt would be too long even there.
const TEXT_COLUMNS: usize = 90;

pub(super) struct Scope<'a> {
    pub session: Option<&'a str>,
    /// How many sessions made requests.
    pub sessions: usize,
    pub period: &'a Period,
    pub total: &'a Total,
    pub note_on_members: Option<String>,
}

pub(super) fn print(
    why: &Explanation,
    scope: &Scope,
    context: &CommandContext,
    output: &mut Printer,
) -> io::Result<()> {
    let days = match (scope.period.first_day, scope.period.last_day) {
        (Some(first), Some(last)) => format!(" from {first} to {last}"),
        (Some(first), None) => format!(" since {first}"),
        (None, Some(last)) => format!(" up to {last}"),
        (None, None) => String::new(),
    };
    if scope.total.requests == 0 {
        let hint = if scope.period.first_day.is_some() { " `--since` takes an earlier day." } else { "" };
        return output.line(&format!("No requests{days}.{hint}"));
    }
    let subject =
        scope.session.map_or_else(|| count(scope.sessions, "session"), |id| format!("Session {}", short_id(id)));
    let requests = count(scope.total.requests as usize, "request");
    if scope.total.cost == Money::ZERO && !scope.total.is_complete() {
        output.paragraph(&format!("{subject} made {requests}{days}, to a model with no price."))?;
    } else {
        output.paragraph(&format!("{subject} cost {}{days}, in {requests}.", format::cost(scope.total)))?;
    }

    let home = context.places().home();
    if !why.prompts.is_empty() {
        output.line("")?;
        prompts(why, scope, context).print(output)?;
    }
    if !why.parts.is_empty() {
        output.line("")?;
        parts(why, context).print(output)?;
    }
    let notes = notes(why).into_iter().chain(scope.note_on_members.clone()).collect();
    for block in [notes, findings(why).into_iter().map(|finding| format!("▸ {finding}")).collect::<Vec<_>>()] {
        if !block.is_empty() {
            output.line("")?;
        }
        block.iter().try_for_each(|sentence| output.paragraph(&format::with_tilde(sentence, home)))?;
    }
    Ok(())
}

fn share(cost: Money, why: &Explanation) -> String {
    if cost == Money::ZERO { String::new() } else { format::percent(cost.picodollars(), why.cost.picodollars()) }
}

fn prompts(why: &Explanation, scope: &Scope, context: &CommandContext) -> Table {
    let mut table = Table::new(&[
        Column::new("COST", Fit::Number, 0),
        Column::new("SHARE", Fit::Number, 1),
        Column::new("DEAREST PROMPTS", Fit::Text(28), 0),
        Column::new("SUBAGENTS", Fit::Number, 3),
        Column::new("SESSION", Fit::Word, 2),
        Column::new("TIME", Fit::Number, 4),
    ]);
    for prompt in why.prompts.iter().take(PROMPT_ROWS) {
        table.add([
            prompt.describe_cost(),
            share(prompt.cost, why),
            text::cut(prompt.text(), TEXT_COLUMNS).into_owned(),
            prompt.describe_agents(),
            if scope.session.is_some() { String::new() } else { short_id(&prompt.session) },
            format::moment(prompt.time, context.now(), &scope.period.zone),
        ]);
    }
    table
}

fn parts(why: &Explanation, context: &CommandContext) -> Table {
    let mut table = Table::new(&[
        Column::new("COST", Fit::Number, 0),
        Column::new("SHARE", Fit::Number, 1),
        Column::new("DEAREST PARTS", Fit::Text(28), 0),
        Column::new("TOKENS IN ALL", Fit::Number, 2),
    ]);
    for PartRow { label, part, .. } in part_rows(why, PART_ROWS) {
        let label = text::cut(&format::with_tilde(&label, context.places().home()), TEXT_COLUMNS).into_owned();
        let tokens = if part.tokens > 0 { format::tokens(part.tokens) } else { String::new() };
        table.add([money(part.cost), share(part.cost, why), label, tokens]);
    }
    table
}
