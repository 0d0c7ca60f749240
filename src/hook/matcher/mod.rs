//! A group's `matcher`, evaluated as Claude Code does it.

pub mod diagnosis;
mod regex_ast;
#[cfg(test)]
mod tests;

use regress::Regex;

use super::catalogue::{self, CATALOGUE, EventInfo, SubjectKind};
use regex_ast::RegexAst;

/// Longer regular expressions are not evaluated.
const LONGEST_PATTERN: usize = 2048;
/// A regular expression that could take more steps than this on one value is not evaluated, since the engine backtracks
/// without limit.
const MAX_STEPS: f64 = 1e6;

#[derive(Debug)]
pub enum Matcher<'a> {
    Everything,
    Names(Vec<&'a str>),
    Pattern(Pattern),
    /// It is not a valid regular expression, for this reason, and it matches nothing.
    Invalid(String),
    TooLong,
}

#[derive(Debug)]
pub struct Pattern {
    regex: Box<Regex>,
    ast: RegexAst,
}

impl<'a> Matcher<'a> {
    pub fn new(event: &EventInfo, written: Option<&'a str>) -> Self {
        let (Some(subject), Some(text)) = (&event.matcher, written.filter(|text| !matches!(*text, "" | "*"))) else {
            return Self::Everything;
        };
        let punctuation = if subject.pipes_only { "_|" } else { "_|-, " };
        if text.chars().all(|character| character.is_ascii_alphanumeric() || punctuation.contains(character)) {
            return Self::Names(text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect());
        }
        if text.len() > LONGEST_PATTERN {
            return Self::TooLong;
        }
        match Regex::new(text) {
            Ok(regex) => Self::Pattern(Pattern { regex: Box::new(regex), ast: RegexAst::of(text) }),
            Err(error) => Self::Invalid(error.text),
        }
    }

    /// Returns `None` when finding out would take too long.
    pub fn matches(&self, value: &str) -> Option<bool> {
        match self {
            Self::Everything => Some(true),
            Self::Names(names) => Some(names.contains(&value)),
            Self::Pattern(pattern) => pattern.matches(value),
            Self::Invalid(_) => Some(false),
            Self::TooLong => None,
        }
    }

    /// Whether it lets `event` through, given the value of the field that the event's matchers are compared with.
    pub fn fires(&self, event: &EventInfo, value: &str) -> Option<bool> {
        match event.matcher.as_ref().map(|subject| (subject.kind, subject.field.as_str())) {
            Some((SubjectKind::Tool, _)) => self.matches_tool(CATALOGUE.current_tool_name(value)),
            Some((SubjectKind::File, _)) => self.matches(value.rsplit(['/', '\\']).next().unwrap_or(value)),
            Some((_, "to_model")) => self.matches(&canonical_model(value)),
            _ => self.matches(value),
        }
    }

    /// Like [`Self::matches`], but it tries the tool's former names too.
    pub fn matches_tool(&self, tool: &str) -> Option<bool> {
        let former = CATALOGUE.tool_aliases.iter().filter(|(_, today)| *today == tool).map(|(name, _)| name.as_str());
        self.matches_any(former.chain([tool]))
    }

    pub fn matches_any<'v>(&self, values: impl IntoIterator<Item = &'v str>) -> Option<bool> {
        for value in values {
            if self.matches(value)? {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Whether it leaves nothing out, by being absent or by a pattern such as `.*`.
    pub fn matches_everything(&self) -> bool {
        let unrelated = ["q", "Z", "mcp__a-1__b"];
        unrelated
            .into_iter()
            .chain(CATALOGUE.tools.iter().map(String::as_str))
            .all(|name| self.matches_tool(name) == Some(true))
    }
}

/// The name by which matchers know a model.
fn canonical_model(id: &str) -> String {
    format!("claude-{}", crate::text::model_name::short_model_name(id))
}

/// The alternatives of a valid regular expression, also when one group, anchored or not, holds them all.
pub fn alternatives(pattern: &str) -> Vec<&str> {
    let unanchored = pattern.trim_start_matches('^').trim_end_matches('$');
    let inner = unanchored.strip_prefix("(?:").or(unanchored.strip_prefix('(')).and_then(|rest| rest.strip_suffix(')'));
    inner
        .filter(|inner| !inner.starts_with('?'))
        .and_then(split_at_bars)
        .or_else(|| split_at_bars(pattern))
        .unwrap_or_default()
}

/// Returns `None` when a group is closed that was not opened.
fn split_at_bars(pattern: &str) -> Option<Vec<&str>> {
    let (mut pieces, mut start, mut depth, mut in_class) = (Vec::new(), 0, 0_usize, false);
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '[' | ']' => in_class = character == '[',
            _ if in_class => {}
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            '|' if depth == 0 => {
                pieces.push(&pattern[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&pattern[start..]);
    Some(pieces)
}

impl Pattern {
    fn matches(&self, value: &str) -> Option<bool> {
        (self.ast.max_steps(value.len()) <= MAX_STEPS).then(|| self.regex.find(value).is_some())
    }

    /// The texts that the pattern spells out and that could be, or be in, the name of an MCP tool.
    /// Returns `None` when the pattern is too intricate to tell.
    pub fn mcp_fragments(&self) -> Option<Vec<String>> {
        let mut fragments = Vec::new();
        for sample in self.ast.samples()? {
            let starts: &[&str] =
                if sample.starts_with("mcp_") { &[""] } else { &["", "mcp__", "mcp", "mcp__x", "mcp__x__"] };
            let names = starts.iter().flat_map(|start| {
                ["", "x", "__x", "x__x", "_x__x", "__x__x"].map(|end| format!("{start}{sample}{end}"))
            });
            for name in names.filter(|name| catalogue::is_mcp_tool_name(name)) {
                if self.matches(&name)? {
                    fragments.push(sample);
                    break;
                }
            }
        }
        Some(fragments)
    }
}
