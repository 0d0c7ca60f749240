//! Shares a width between a table's columns, for the screen and for printed tables alike.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fit {
    /// Aligned left, and shown whole or not at all.
    Word,
    /// Aligned right, and shown whole or not at all.
    Number,
    /// Aligned left, and cut to fit. The number is its minimum width, which is given up only as a last resort.
    Text(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub title: &'static str,
    pub fit: Fit,
    /// The highest rank is dropped first when there is no room. Rank 0 is dropped only after all text is cut away.
    pub rank: u8,
}

impl Column {
    pub const fn new(title: &'static str, fit: Fit, rank: u8) -> Self {
        Self { title, fit, rank }
    }
}

/// Returns the width of each column, with 0 for a dropped one. `wanted` is the width of each one's widest cell.
pub(crate) fn allot(columns: &[Column], wanted: &[usize], available: usize, gap: usize) -> Vec<usize> {
    let least = |(column, &wanted): (&Column, &usize)| {
        if let Fit::Text(least) = column.fit { wanted.min(least) } else { wanted }
    };
    let mut widths: Vec<usize> = columns.iter().zip(wanted).map(least).collect();
    let used = |widths: &[usize]| {
        widths.iter().filter(|&&width| width > 0).map(|width| width + gap).sum::<usize>().saturating_sub(gap)
    };
    let is_text = |index: &usize| matches!(columns[*index].fit, Fit::Text(_));

    while used(&widths) > available {
        let shown = || (0..widths.len()).filter(|&index| widths[index] > 0);
        let Some(last) = shown().max_by_key(|&index| columns[index].rank) else { break };
        match shown().filter(is_text).max_by_key(|&index| widths[index]) {
            Some(widest) if columns[last].rank == 0 => widths[widest] -= 1,
            _ => widths[last] = 0,
        }
    }
    let mut spare = available.saturating_sub(used(&widths));
    while spare > 0 {
        let short: Vec<usize> =
            (0..widths.len()).filter(|&index| (1..wanted[index]).contains(&widths[index])).collect();
        if short.is_empty() {
            break;
        }
        let share = (spare / short.len()).max(1);
        for index in short {
            let more = share.min(spare).min(wanted[index] - widths[index]);
            widths[index] += more;
            spare -= more;
        }
    }
    widths
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: [Column; 3] = [
        Column::new("name", Fit::Text(8), 0),
        Column::new("tokens", Fit::Number, 1),
        Column::new("cost", Fit::Number, 0),
    ];

    #[test]
    fn text_is_cut_and_numbers_are_dropped_whole() {
        let at = |available| allot(&COLUMNS, &[20, 9, 6], available, 1);
        assert_eq!(at(100), [20, 9, 6]);
        assert_eq!(at(25), [8, 9, 6]);
        assert_eq!(at(24), [17, 0, 6]);
        assert_eq!(at(10), [3, 0, 6]);
        assert_eq!(at(6), [0, 0, 6]);
        assert_eq!(at(5), [0, 0, 0]);
    }
}
