//! The checks that Claude Code makes when it loads a permission rule.

use super::List;
use crate::text::tool_name::ToolName;

/// The tools whose specifier Claude Code checks as a path.
const FILE_TOOLS: [&str; 4] = ["Read", "Edit", "Write", "Glob"];

/// Why Claude Code skips a rule. The rest of the file still applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    NotText,
    Empty,
    /// A parenthesis has no partner, or text follows the last one.
    Malformed,
    /// The rule ends in `()` or, for Bash, `(:*)`.
    EmptySpecifier,
    LowerCaseTool,
    /// An allow rule may have a wildcard in its tool's name only after `mcp__SERVER__`.
    WildcardTool,
    McpSpecifier,
    /// `:*` belongs to Bash rules.
    PrefixOnPath,
    NoDomain,
    SearchWildcard,
}

pub fn skip_reason(list: List, rule: &str) -> Option<SkipReason> {
    if rule.trim().is_empty() {
        return Some(SkipReason::Empty);
    }
    let Some((tool, specifier)) = split(rule) else { return Some(SkipReason::Malformed) };
    let name = ToolName::new(tool);
    let names_its_server = name.mcp_parts().is_some_and(|(server, _)| !server.contains('*'));
    if list == List::Allow && tool.contains('*') && !names_its_server {
        return Some(SkipReason::WildcardTool);
    }
    if tool.starts_with(char::is_lowercase) && !tool.contains('_') {
        return Some(SkipReason::LowerCaseTool);
    }
    let specifier = specifier?;
    if name.is_mcp() {
        let tests_a_parameter = list != List::Allow && name.mcp_parts().is_some() && specifier.contains(':');
        return (!tests_a_parameter).then_some(SkipReason::McpSpecifier);
    }
    match (tool, specifier) {
        (_, "*") => None,
        (_, "") | ("Bash", ":*") => Some(SkipReason::EmptySpecifier),
        _ if FILE_TOOLS.contains(&tool) && specifier.contains(":*") => Some(SkipReason::PrefixOnPath),
        ("WebFetch", _) if !specifier.starts_with("domain:") || specifier.contains("://") => Some(SkipReason::NoDomain),
        ("WebSearch", _) if specifier.contains(['*', '?']) => Some(SkipReason::SearchWildcard),
        _ => None,
    }
}

/// The tool and the specifier as they are written. Returns `None` if the rule has neither of the two forms.
fn split(rule: &str) -> Option<(&str, Option<&str>)> {
    let Some((tool, rest)) = rule.split_once('(') else { return (!rule.contains(')')).then_some((rule, None)) };
    let specifier = rest.strip_suffix(')')?;
    let backslashes = specifier.len() - specifier.trim_end_matches('\\').len();
    (!tool.is_empty() && backslashes % 2 == 0).then_some((tool, Some(specifier)))
}
