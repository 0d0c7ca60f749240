//! The YAML at the top of a skill, command or agent, read as leniently as the client reads it.

mod positions;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::scanner::{incomplete, malformed};
use crate::settings::Location;
use crate::settings::document::{Bounded, DEEPEST, Document, Node, Spans};
use crate::settings::files::Files;
use crate::settings::format::Format;
use crate::settings::problem::Fault;
use crate::system::real_path;
use crate::text;

/// Only this much of a file is read, so its frontmatter has to end within it.
const LARGEST: u64 = 64 << 10;
/// The YAML parser slows with the square of the brackets that are open at once.
const MOST_OPEN_BRACKETS: isize = 512;
/// Bytes of memory for a byte of YAML. Only aliases, and keys inside keys, take more.
const MOST_EXPANSION: usize = 128;

pub(crate) struct Markdown {
    /// Its value is null without usable frontmatter.
    document: Arc<Document>,
    /// Why what looks like frontmatter is not used.
    pub fault: Option<Fault>,
    /// Whether the top of the file, valid or not, names `hooks`.
    pub mentions_hooks: bool,
    first_line: Option<String>,
}

impl Markdown {
    pub fn read(path: &Path, files: &mut Files) -> Result<Self, Fault> {
        let bytes = files.start_of_markdown(path, LARGEST)?;
        let bytes = bytes
            .ok_or_else(|| incomplete(Location::of_file(path), "the file, or what it links to, does not exist"))?;
        let mut markdown = Self::parse(path, &encoding_rs::UTF_8.decode(&bytes).0);
        markdown.document.add_secrets_to(&mut files.secrets);
        // A link may lead to any file, whose first line is then not ours to show.
        markdown.first_line.take_if(|_| !real_path(path).is_ok_and(|real| real.extension() == path.extension()));
        Ok(match Format::Markdown.refusal(path, &bytes) {
            None => markdown,
            fault => Self { document: Document::without_text(path, Value::Null), fault, first_line: None, ..markdown },
        })
    }

    pub fn fields(&self) -> Node<'_> {
        self.document.root()
    }

    /// The `description`, or else how the body opens.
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
            _ if start != opening => Err((0, "the frontmatter does not start on the first line".to_owned())),
            _ if body.is_empty() => {
                Err((0, format!("the frontmatter has no closing `---` within {} KiB", LARGEST >> 10)))
            }
            _ => parse_yaml(&head[start..]),
        };
        let (value, error) = match parsed {
            Ok(value) => (value, None),
            Err(error) => (Value::Null, Some(error)),
        };
        let spans = if value.is_null() { Spans::default() } else { positions::spans(head, start, &value) };
        let document = Arc::new(Document::new(path, head.to_owned(), value, spans));
        let fault = error.map(|(lines_before, message)| {
            let offset = head.split_inclusive('\n').take(lines_before).map(str::len).sum();
            malformed(document.at_offset(offset), message)
        });
        let mut body_lines =
            body.lines().filter(|line| !is_fence(line)).map(|line| line.trim_start_matches('#').trim());
        Self {
            document,
            fault,
            mentions_hooks,
            first_line: body_lines.find(|line| !line.is_empty()).map(str::to_owned),
        }
    }
}

/// An error has the number of the file's lines before the faulty one.
fn parse_yaml(yaml: &str) -> Result<Value, (usize, String)> {
    let depths = yaml.bytes().scan(0, |open, byte| {
        *open = (*open + isize::from(matches!(byte, b'[' | b'{')) - isize::from(matches!(byte, b']' | b'}'))).max(0);
        Some(*open)
    });
    if depths.max().is_some_and(|open| open > MOST_OPEN_BRACKETS) {
        return Err((0, format!("the frontmatter has over {MOST_OPEN_BRACKETS} brackets open at once")));
    }
    let parsed = match read_yaml(yaml) {
        // Quoting would hide the excess, not mend it.
        Err(error) if excess(&error).is_none() => read_yaml(&yaml.lines().map(repair).collect::<String>()),
        parsed => parsed,
    };
    parsed.map_err(|error| {
        let cause = error.to_string();
        let cause = text::excerpt(cause.split(" at line ").next().unwrap_or_default(), 80);
        let line = error.location().map_or(0, |location| location.line()).min(yaml.lines().count());
        (line, excess(&error).unwrap_or_else(|| format!("invalid YAML in the frontmatter: {cause}")))
    })
}

fn read_yaml(yaml: &str) -> serde_yaml::Result<Value> {
    let budget = MOST_EXPANSION * (yaml.len() + 1);
    Bounded::within(budget, serde_yaml::Deserializer::from_str(yaml)).map(|Bounded(value)| value)
}

/// The limit that an error is about, ours or the parser's. Only its text tells.
fn excess(error: &serde_yaml::Error) -> Option<String> {
    let cause = error.to_string();
    if cause.contains(Bounded::TOO_LARGE) || cause.starts_with("repetition limit") {
        Some(format!("the frontmatter's aliases or nested keys expand it to over {MOST_EXPANSION} times its size"))
    } else {
        cause.contains(Bounded::TOO_DEEP).then(|| format!("the frontmatter is nested more than {DEEPEST} levels deep"))
    }
}

/// The client's second attempt: tabs become spaces, and top-level values that YAML would misread are quoted.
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
        value.starts_with(['[', '{']) && read_yaml(value).err().is_none_or(|error| excess(&error).is_some());
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    if is_special && !is_quoted && !opens_block && !is_collection {
        format!("{key}: {}\n", Value::from(value))
    } else {
        format!("{line}\n")
    }
}
