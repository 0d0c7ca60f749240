//! The YAML at the top of a skill, command or agent, read as leniently as Claude Code reads it.

mod positions;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::scanned_item::{incomplete, malformed};
use crate::settings::Location;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::{BoundedValue, Document, MAX_DEPTH, Node, Spans};
use crate::settings::files::Files;
use crate::settings::format::FileFormat;
use crate::settings::problem::LoadError;
use crate::text;

/// Only this much of a file is read, so its frontmatter has to end within it.
const MAX_BYTES_READ: u64 = 64 << 10;
/// The YAML parser's time grows with the square of the number of brackets that are open at once.
const MAX_OPEN_BRACKETS: isize = 512;
/// The bytes of memory allowed for each byte of YAML. Only aliases, and keys inside keys, can exceed it.
const MAX_EXPANSION: usize = 128;

pub(crate) struct Markdown {
    /// The parsed frontmatter. Its value is null if the file has no usable frontmatter.
    document: Arc<Document>,
    /// Why what looks like frontmatter is not used.
    pub error: Option<LoadError>,
    /// Whether the top of the file, valid or not, names `hooks`.
    pub mentions_hooks: bool,
    first_line: Option<String>,
}

impl Markdown {
    pub fn read(path: &Path, files: &mut Files) -> Result<Self, LoadError> {
        let bytes = files.start_of_markdown(path, MAX_BYTES_READ)?;
        let bytes = bytes.ok_or_else(|| {
            incomplete(Location::of_file(path), "the file, or what it links to, does not exist")
                .with_detail(ProblemDetail::MissingFile)
        })?;
        let mut markdown = Self::parse(path, &encoding_rs::UTF_8.decode(&bytes).0);
        markdown.document.add_secrets_to(&mut files.secrets);
        // A link may lead to a private file of another kind, so its first line must not be shown.
        markdown.first_line.take_if(|_| !files.target(path).is_ok_and(|real| real.extension() == path.extension()));
        Ok(match FileFormat::Markdown.encoding_error(path, &bytes) {
            None => markdown,
            error => Self { document: Document::without_text(path, Value::Null), error, first_line: None, ..markdown },
        })
    }

    pub fn fields(&self) -> Node<'_> {
        self.document.root()
    }

    /// The `description`, or else the first line of the body.
    pub fn description(&self) -> Option<&str> {
        self.fields().text("description").or(self.first_line.as_deref())
    }

    pub fn parse(path: &Path, source: &str) -> Self {
        let is_fence = |line: &&str| line.trim_end() == "---";
        let mut lines = source.trim_start().split_inclusive('\n');
        let opening = lines.next().filter(is_fence).map_or(0, str::len);
        let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
        let start = source.len() - source.trim_start().len() + opening;
        let (head, body) = source.split_at(if opening == 0 { 0 } else { start + length });
        let mentions_hooks = head.lines().any(|line| line.starts_with("hooks:"));

        let parsed = match opening {
            0 => Ok(Value::Null),
            _ if start != opening => Err(FrontmatterError::at_top(
                ProblemDetail::BadFrontmatterFence,
                "the frontmatter does not start on the first line",
            )),
            _ if body.is_empty() => {
                let message = format!("the frontmatter has no closing `---` within {} KiB", MAX_BYTES_READ >> 10);
                Err(FrontmatterError::at_top(ProblemDetail::BadFrontmatterFence, message))
            }
            _ => parse_yaml(&head[start..]),
        };
        let (value, error) = match parsed {
            Ok(value) => (value, None),
            Err(error) => (Value::Null, Some(error)),
        };
        let spans = if value.is_null() { Spans::default() } else { positions::spans(head, start, &value) };
        let document = Arc::new(Document::new(path, head.to_owned(), value, spans));
        let error = error.map(|FrontmatterError { lines_before, message, detail }| {
            let offset = head.split_inclusive('\n').take(lines_before).map(str::len).sum();
            malformed(document.at_offset(offset), message).with_detail(detail)
        });
        let mut body_lines =
            body.lines().filter(|line| !is_fence(line)).map(|line| line.trim_start_matches('#').trim());
        Self {
            document,
            error,
            mentions_hooks,
            first_line: body_lines.find(|line| !line.is_empty()).map(str::to_owned),
        }
    }
}

struct FrontmatterError {
    /// How many lines of the file come before the one with the error.
    lines_before: usize,
    message: String,
    detail: ProblemDetail,
}

impl FrontmatterError {
    fn at_top(detail: ProblemDetail, message: impl Into<String>) -> Self {
        Self { lines_before: 0, message: message.into(), detail }
    }
}

fn parse_yaml(yaml: &str) -> Result<Value, FrontmatterError> {
    let depths = yaml.bytes().scan(0, |open, byte| {
        *open = (*open + isize::from(matches!(byte, b'[' | b'{')) - isize::from(matches!(byte, b']' | b'}'))).max(0);
        Some(*open)
    });
    if depths.max().is_some_and(|open| open > MAX_OPEN_BRACKETS) {
        let message = format!("the frontmatter has over {MAX_OPEN_BRACKETS} brackets open at once");
        return Err(FrontmatterError::at_top(ProblemDetail::TooComplex, message));
    }
    let parsed = match read_yaml(yaml) {
        // Input that exceeds a limit is not retried, because quoting would only hide that error.
        Err(error) if exceeded_limit(&error).is_none() => read_yaml(&yaml.lines().map(repair).collect::<String>()),
        parsed => parsed,
    };
    parsed.map_err(|error| {
        let cause = error.to_string();
        let cause = text::excerpt(cause.split(" at line ").next().unwrap_or_default(), 80);
        let lines_before = error.location().map_or(0, |location| location.line()).min(yaml.lines().count());
        let (detail, message) = match exceeded_limit(&error) {
            Some(message) => (ProblemDetail::TooComplex, message),
            None => (ProblemDetail::InvalidYaml, format!("invalid YAML in the frontmatter: {cause}")),
        };
        FrontmatterError { lines_before, message, detail }
    })
}

fn read_yaml(yaml: &str) -> serde_yaml::Result<Value> {
    let budget = MAX_EXPANSION * (yaml.len() + 1);
    BoundedValue::within(budget, serde_yaml::Deserializer::from_str(yaml)).map(|BoundedValue(value)| value)
}

/// Returns a message if the error is about one of our limits or the parser's. Only the error's text shows that.
fn exceeded_limit(error: &serde_yaml::Error) -> Option<String> {
    let cause = error.to_string();
    if cause.contains(BoundedValue::TOO_LARGE) || cause.starts_with("repetition limit") {
        Some(format!("the frontmatter's aliases or nested keys expand it to over {MAX_EXPANSION} times its size"))
    } else {
        cause
            .contains(BoundedValue::TOO_DEEP)
            .then(|| format!("the frontmatter is nested more than {MAX_DEPTH} levels deep"))
    }
}

/// Rewrites a line as Claude Code does before its second attempt to parse: tabs become spaces, and top-level values
/// that YAML would misread are quoted.
fn repair(line: &str) -> String {
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
    let Some((key, value)) = line.split_once(": ").filter(|(key, _)| is_key(key)) else {
        let rest = line.trim_start_matches('\t');
        return format!("{}{rest}\n", "  ".repeat(line.len() - rest.len()));
    };
    let value = value.trim();
    let is_quoted =
        ['"', '\''].iter().any(|&quote| value.len() > 1 && value.starts_with(quote) && value.ends_with(quote));
    let opens_block = value.starts_with(['|', '>']) && value[1..].chars().all(|c| matches!(c, '-' | '+' | '1'..='9'));
    let is_collection =
        value.starts_with(['[', '{']) && read_yaml(value).err().is_none_or(|error| exceeded_limit(&error).is_some());
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    if is_special && !is_quoted && !opens_block && !is_collection {
        format!("{key}: {}\n", Value::from(value))
    } else {
        format!("{line}\n")
    }
}
