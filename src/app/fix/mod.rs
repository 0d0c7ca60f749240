//! Plans the fixes that findings offer, checks in memory that they do no harm, and writes them.

pub(crate) mod draft;
mod harm;
pub(crate) mod plan;
pub(crate) mod write;
