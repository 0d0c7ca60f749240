//! The parts of an explanation, as the few rows that people are shown.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::explanation::{Explanation, PartCost};

/// A part is small if it is less than the whole divided by this.
const SMALL_SHARE: u128 = 50;

pub(crate) struct PartRow {
    pub is_tool_result: bool,
    pub label: String,
    pub part: PartCost,
    /// How many parts it stands for.
    pub count: usize,
}

/// At most `most` rows, the dearest first, which add up to all parts. A tool's small results share a row, since a
/// hundred files can matter together when none does alone.
pub(crate) fn part_rows(explanation: &Explanation, most: usize) -> Vec<PartRow> {
    let (mut rows, mut small_results) = (Vec::new(), BTreeMap::<String, Vec<PartRow>>::new());
    for ((label, tool), part) in explanation.parts_by(|it| (it.label(), it.tool_of_result())) {
        let row = PartRow { is_tool_result: tool.is_some(), label, part, count: 1 };
        match tool.filter(|_| part.cost < explanation.cost.scaled(1, SMALL_SHARE)) {
            Some(tool) => small_results.entry(tool).or_default().push(row),
            None => rows.push(row),
        }
    }
    for (tool, results) in small_results {
        rows.extend(merged(results, |count| format!("{count} small results of {tool}")));
    }
    rows.sort_by_key(|row| Reverse(row.part.cost));
    let rest = rows.split_off(rows.len().min(most - 1));
    rows.extend(merged(rest, |count| format!("{count} smaller parts")));
    rows
}

/// One row stays as it is.
fn merged(mut rows: Vec<PartRow>, label: impl Fn(usize) -> String) -> Option<PartRow> {
    let mut whole = rows.pop()?;
    for row in rows {
        whole.part += row.part;
        whole.count += row.count;
        whole.is_tool_result &= row.is_tool_result;
        whole.label = label(whole.count);
    }
    Some(whole)
}
