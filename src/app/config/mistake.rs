//! A mistake in `config.toml`, and the warning that reports it.

use std::path::Path;

use crate::text;

/// The effect of most mistakes.
pub(super) const IGNORED: &str = "It is ignored";

pub(super) struct ConfigMistake {
    pub line: usize,
    pub key: String,
    pub problem: String,
    /// What happens as a result, as a sentence without its full stop.
    pub effect: &'static str,
}

impl ConfigMistake {
    pub fn warning(&self, file: &Path) -> String {
        let key = text::excerpt(&self.key, 100);
        let problem = text::excerpt(&self.problem, 300);
        let stop = if problem.ends_with('?') { "" } else { "." };
        format!("{}: line {}: `{key}`: {problem}{stop} {}", file.display(), self.line, self.effect)
    }
}
