//! The context and the cost of a session over its requests.

use super::explanation::Explanation;
use crate::app::insight::context::SessionContext;
use crate::cost::Money;
use crate::system::time::Millis;

/// This is more than a screen has columns.
const MAX_POINTS: usize = 400;

/// One request of the main thread, or several neighbouring ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChartPoint {
    pub time: Millis,
    /// The size of the context at the last of them.
    pub tokens: u64,
    /// This includes what subagents spent until the next point.
    pub cost: Money,
    pub has_rebuild: bool,
}

impl ChartPoint {
    /// Joins neighbours, so that at most `most` points are left.
    pub fn at_most(points: &[Self], most: usize) -> Vec<Self> {
        let join = |a: Self, b: Self| Self {
            time: a.time,
            tokens: b.tokens,
            cost: a.cost + b.cost,
            has_rebuild: a.has_rebuild || b.has_rebuild,
        };
        let count = points.len().min(most);
        let group = |index: usize| &points[index * points.len() / count..(index + 1) * points.len() / count];
        (0..count).filter_map(|index| group(index).iter().copied().reduce(join)).collect()
    }
}

pub(super) fn chart(context: &SessionContext, explanation: &Explanation) -> Vec<ChartPoint> {
    let Some(main) = context.threads.get(&None) else { return Vec::new() };
    let mut points: Vec<ChartPoint> = (main.measured_steps())
        .map(|step| ChartPoint {
            time: step.request.time,
            tokens: step.tokens,
            cost: Money::ZERO,
            has_rebuild: step.rebuild.is_some(),
        })
        .collect();
    for &(time, cost) in &explanation.spending {
        let index = points.partition_point(|point| point.time <= time).saturating_sub(1);
        if let Some(point) = points.get_mut(index) {
            point.cost += cost;
        }
    }
    ChartPoint::at_most(&points, MAX_POINTS)
}
