//! Prints each match as it comes, as text or as a part of one JSON object.

use std::io::{self, Write};

use foldhash::HashSet;
use jiff::tz::TimeZone;
use serde_json::json;

use super::sessions::FoundSession;
use crate::app::cli::printer::{self, Printer};
use crate::app::display::format;
use crate::app::insight::search::{Passage, Pattern, TextKind};
use crate::system::time::{Millis, timestamp};
use crate::text;

const EXCERPT_COLUMNS: usize = 200;

pub(super) struct Match<'a> {
    pub session: &'a FoundSession,
    pub agent: Option<&'a str>,
    pub time: Millis,
    /// `None` for the title of a session whose transcript is gone.
    pub kind: Option<TextKind>,
    pub passage: Passage,
}

pub(super) struct Report {
    is_json: bool,
    pub limit: usize,
    zone: TimeZone,
    now: Millis,
    pub count: usize,
    /// Whether there was a match beyond the limit.
    pub is_cut_short: bool,
    latest_session: Option<String>,
    introduced: HashSet<String>,
}

impl Report {
    pub fn new(is_json: bool, limit: Option<usize>, zone: TimeZone, now: Millis) -> Self {
        let (limit, introduced) = (limit.unwrap_or(usize::MAX), HashSet::default());
        Self { is_json, limit, zone, now, count: 0, is_cut_short: false, latest_session: None, introduced }
    }

    pub fn add(&mut self, found: &Match, output: &mut Printer) -> io::Result<()> {
        self.is_cut_short = self.count == self.limit;
        if self.is_cut_short {
            return Ok(());
        }
        self.count += 1;
        if self.is_json { self.print_json(found, output) } else { self.print_text(found, output) }
    }

    fn print_json(&self, found: &Match, output: &mut Printer) -> io::Result<()> {
        output.write_all(if self.count == 1 { b"{\"matches\": [\n " } else { b"," })?;
        output.json_line(&json!({
            "session_id": found.session.id,
            "agent_id": found.agent,
            "cwd": found.session.cwd,
            "title": found.session.title,
            "time": timestamp(found.time),
            "kind": found.kind.map_or("title", TextKind::name),
            "text": found.passage.excerpt(EXCERPT_COLUMNS).concat(),
            "resume": found.session.resume.as_ref().ok().map(|resume| &resume.command),
        }))
    }

    fn print_text(&mut self, found: &Match, output: &mut Printer) -> io::Result<()> {
        if self.latest_session.replace(found.session.id.clone()).as_ref() != Some(&found.session.id) {
            self.print_heading(found.session, output)?;
        }
        let kind = found.kind.map_or("title", TextKind::word);
        let whose = if found.agent.is_some() { "agent's " } else { "" };
        let is_this_year = format::local(found.time, &self.zone, "%Y") == format::local(self.now, &self.zone, "%Y");
        let time = format::local(found.time, &self.zone, if is_this_year { "%b %e %H:%M" } else { "%b %e  %Y" });
        let start = format!("  {time}  {whose}{kind:<6}  ");
        let room = output.width().map_or(EXCERPT_COLUMNS, |width| width.saturating_sub(text::width(&start)).max(20));
        let [before, matched, after] = found.passage.excerpt(room);
        output.styled(&format!("{start}{before}{}{after}", output.emphasised(&matched)))
    }

    fn print_heading(&mut self, session: &FoundSession, output: &mut Printer) -> io::Result<()> {
        if self.count > 1 {
            output.line("")?;
        }
        let heading =
            format!("{}  {}", format::short_id(&session.id), session.title.as_deref().unwrap_or("(no prompt)"));
        let heading = text::sanitise(&heading);
        output.styled(&output.emphasised(&text::cut(&heading, output.width().unwrap_or(usize::MAX))))?;
        if !self.introduced.insert(session.id.clone()) {
            return Ok(());
        }
        match &session.resume {
            Ok(resume) => {
                let is_gone = resume.folder.as_ref().is_some_and(|folder| !folder.is_dir());
                output.line(&format!("  {}", resume.command))?;
                if is_gone { output.line("  That folder is gone.") } else { Ok(()) }
            }
            Err(reason) => output.line(&format!("  {reason}")),
        }
    }

    pub fn finish(
        &self,
        pattern: &Pattern,
        title_only_sessions: usize,
        warnings: &[String],
        output: &mut Printer,
    ) -> io::Result<()> {
        if self.is_json {
            output.write_all(if self.count == 0 { b"{\"matches\": [], " } else { b"], " })?;
            return output.json_ending(&json!({
                "is_cut_short": self.is_cut_short,
                "title_only_sessions": title_only_sessions,
                "warnings": printer::masked(warnings),
            }));
        }
        let sessions = text::count(title_only_sessions, "session");
        let notes = [
            (self.count == 0).then(|| pattern.no_match_message().to_owned()),
            self.is_cut_short.then(|| format!("These are the newest {}. `--limit 0` shows all.", self.count)),
            (title_only_sessions > 0)
                .then(|| format!("{sessions} with no transcript left could be searched only by title.")),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
        if self.count > 0 && !notes.is_empty() {
            output.line("")?;
        }
        if notes.is_empty() { Ok(()) } else { output.paragraph(&notes) }
    }
}
