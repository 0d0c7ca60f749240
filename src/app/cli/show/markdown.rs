//! Writes a conversation as Markdown whose structure no text from the transcript can change.

use std::io;

use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::app::cli::printer::Printer;
use crate::app::display::format;
use crate::app::insight::conversation::Item;
use crate::app::live::{Agent, FeedKind, Session};
use crate::system::time::Millis;
use crate::text;

pub(super) struct MarkdownWriter<'a> {
    session: &'a Session,
    /// Who writes the prompts.
    asker: &'static str,
    zone: TimeZone,
    output: &'a mut Printer,
    /// The tool and the summary of each call that has no result yet, and the id of the last call.
    open_calls: HashMap<String, String>,
    last_call: Option<String>,
    is_in_answer: bool,
    written: HashSet<(u64, Millis)>,
}

impl<'a> MarkdownWriter<'a> {
    pub fn start(
        session: &'a Session,
        agent: Option<&Agent>,
        zone: TimeZone,
        output: &'a mut Printer,
    ) -> io::Result<Self> {
        let title = agent.map(|agent| &agent.label).or(session.title.as_ref());
        output.line(&format!("# {}\n", escaped(title.map_or("Conversation", String::as_str))))?;
        let facts = [
            ("Session", Some(code(&session.id))),
            ("Subagent", agent.map(|agent| code(&agent.id))),
            ("Folder", session.cwd.as_deref().map(code)),
            ("Cost", Some(format::cost(agent.map_or(&session.total, |agent| &agent.stats.total)))),
        ];
        for (name, value) in facts.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            output.line(&format!("- {name}: {value}"))?;
        }
        let asker = if agent.is_some() { "Task" } else { "You" };
        Ok(Self {
            session,
            asker,
            zone,
            output,
            open_calls: HashMap::default(),
            last_call: None,
            is_in_answer: false,
            written: HashSet::default(),
        })
    }

    pub fn write(&mut self, item: &Item) -> io::Result<()> {
        let entry = &item.entry;
        // Claude Code writes some lines again, with the same id.
        if !self.written.insert((entry.id, entry.time)) {
            return Ok(());
        }
        let sections = item.sections.as_deref().unwrap_or_default();
        let whole = sections.first().map_or("", |section| &section.text);
        let (word, summary) = entry.describe();
        let last_call = self.last_call.take();
        let time = format::local(entry.time, &self.zone, "%F %T");
        if item.is_prompt || matches!(entry.kind, FeedKind::Message { .. }) {
            let who = match &entry.kind {
                FeedKind::Message { from } => format!("Message from {}", escaped(from)),
                _ => self.asker.to_owned(),
            };
            self.is_in_answer = false;
            self.block(&format!("## {who} · {time}"))?;
            return self.block(&fenced("text", whole));
        }
        let is_answer = matches!(entry.kind, FeedKind::Reply | FeedKind::Thinking | FeedKind::ToolCall { .. });
        if is_answer && !std::mem::replace(&mut self.is_in_answer, true) {
            self.block(&format!("## Claude · {time}"))?;
        }
        let heading = match &entry.kind {
            FeedKind::Reply if is_self_contained(whole) => return self.block(&with_lower_headings(whole)),
            FeedKind::Reply => return self.block(&fenced("markdown", whole)),
            FeedKind::Compaction { .. } => {
                return self.block(format!("*The conversation was compacted.* {summary}").trim_end());
            }
            FeedKind::Interruption => return self.block("*Interrupted.*"),
            FeedKind::ToolCall { call_id, .. } => {
                let mut launched = self.session.agents.iter().filter(|agent| agent.call_id.as_ref() == Some(call_id));
                let agent = launched.next().map(|agent| format!(", as subagent {}", code(&agent.id)));
                self.open_calls.insert(call_id.clone(), text::cut(&format!("{word} {summary}"), 80).into_owned());
                self.last_call = Some(call_id.clone());
                Some(escaped(&word) + &agent.unwrap_or_default())
            }
            // A result that comes right after its call needs no heading.
            FeedKind::ToolResult { call_id, .. } => {
                let call = self.open_calls.remove(call_id).map_or("a call".to_owned(), |call| code(&call));
                (last_call.as_ref() != Some(call_id)).then(|| format!("Result of {call}"))
            }
            FeedKind::Thinking => Some("Thinking".to_owned()),
            FeedKind::Hook { .. } => Some("Hook".to_owned()),
            FeedKind::TaskEnd { .. } => Some("A background task ended".to_owned()),
            FeedKind::Error => Some("Error".to_owned()),
            _ => Some("Note".to_owned()),
        };
        if let Some(heading) = heading {
            self.block(&format!("### {heading}"))?;
        }
        let is_labelled =
            matches!(entry.kind, FeedKind::ToolCall { .. } | FeedKind::ToolResult { .. } | FeedKind::Hook { .. });
        for section in sections {
            let label = if is_labelled { format!("{}:\n", code(&section.heading)) } else { String::new() };
            self.block(&(label + &fenced(if section.is_diff { "diff" } else { "text" }, &section.text)))?;
        }
        Ok(())
    }

    fn block(&mut self, markdown: &str) -> io::Result<()> {
        self.output.line(&format!("\n{markdown}"))
    }
}

/// A run of backticks that is longer than any in the text.
fn backticks_for(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(at_least))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = backticks_for(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn code(text: &str) -> String {
    let text = text::one_line(text);
    let (ticks, space) = (backticks_for(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn escaped(text: &str) -> String {
    let backslash = |letter: char| r"\`*_[]<>#&~|".contains(letter).then_some('\\');
    text::one_line(text).chars().flat_map(|letter| backslash(letter).into_iter().chain([letter])).collect()
}

/// Whether a reply can stand as it is: it leaves no fence open, and has no HTML, no image that a viewer would load
/// and no heading whose level cannot be changed.
fn is_self_contained(reply: &str) -> bool {
    let followed = format!("{reply}\n\n# next");
    let mut last = None;
    for (event, span) in Parser::new(&followed).into_offset_iter() {
        let is_underlined =
            matches!(event, Event::Start(Tag::Heading { .. })) && followed[span].trim_end().contains('\n');
        if is_underlined || matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })) {
            return false;
        }
        last = Some(event);
    }
    last == Some(Event::End(TagEnd::Heading(HeadingLevel::H1)))
}

/// Puts a reply's headings below those of the turns and calls, so that it cannot pass for one.
fn with_lower_headings(reply: &str) -> String {
    let (mut lowered, mut copied) = (String::new(), 0);
    for (event, span) in Parser::new(reply).into_offset_iter() {
        if let Event::Start(Tag::Heading {
            level: level @ (HeadingLevel::H1 | HeadingLevel::H2 | HeadingLevel::H3),
            ..
        }) = event
        {
            let start = span.start + reply[span].find('#').unwrap_or(0);
            lowered += &reply[copied..start];
            lowered += &"#".repeat(4 - level as usize);
            copied = start;
        }
    }
    lowered + &reply[copied..]
}
