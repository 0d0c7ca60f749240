//! Shares a whole amount by weights, with nothing lost to rounding.

/// The shares add up to `total`, unless there are no weights. If all weights are zero, the last gets everything.
pub(crate) fn apportion(total: u128, weights: &[f64]) -> impl Iterator<Item = u128> {
    let whole: f64 = weights.iter().map(|weight| weight.max(0.0)).sum();
    let last = weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(weights.len().saturating_sub(1));
    let (mut weight_so_far, mut given) = (0.0, 0);
    weights.iter().enumerate().map(move |(index, weight)| {
        weight_so_far += weight.max(0.0);
        let due = if index >= last { total } else { (weight_so_far / whole * total as f64).round() as u128 };
        let share = due.clamp(given, total) - given;
        given += share;
        share
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_and_follow_the_weights() {
        let shares = |total, weights: &[f64]| apportion(total, weights).collect::<Vec<_>>();
        assert_eq!(shares(100, &[1.0, 1.0, 1.0]), [33, 34, 33]);
        assert_eq!(shares(10, &[0.0, 3.0, -1.0, 2.0, 0.0]), [0, 6, 0, 4, 0]);
        assert_eq!(shares(7, &[0.0, 0.0]), [0, 7]);
        assert_eq!(shares(u128::MAX, &[1.0, 2.0]).into_iter().sum::<u128>(), u128::MAX);
    }
}
