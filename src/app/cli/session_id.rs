//! Finds a session or a subagent by the start of its id.

use color_eyre::Result;
use color_eyre::eyre::bail;

use crate::app::live::{Agent, Session};

/// The id may be given as in the name of the agent's file.
pub(super) fn agent_by_prefix<'a>(prefix: &str, session: &'a Session) -> Result<&'a Agent> {
    by_prefix("subagent", prefix.strip_prefix("agent-").unwrap_or(prefix), &session.agents, |agent| &agent.id)
}

/// `noun` says what the candidates are.
pub(super) fn by_prefix<'a, T>(
    noun: &str,
    prefix: &str,
    candidates: &'a [T],
    id_of: impl Fn(&T) -> &str,
) -> Result<&'a T> {
    // An id is often pasted with white space around it, or in capitals.
    let (prefix, lower_case) = (prefix.trim(), prefix.trim().to_lowercase());
    if let Some(exact) = candidates.iter().find(|it| id_of(it) == prefix) {
        return Ok(exact);
    }
    let found: Vec<&T> = candidates.iter().filter(|it| id_of(it).to_lowercase().starts_with(&lower_case)).collect();
    match found[..] {
        [only] => Ok(only),
        [] => bail!("no {noun}'s id starts with `{prefix}`: `cch-top sessions` lists them"),
        [first, second, ..] => {
            let (count, first, second) = (found.len(), id_of(first), id_of(second));
            bail!("`{prefix}` is the start of {count} {noun}s' ids, such as {first} and {second}")
        }
    }
}
