//! Prints results to stdout and warnings to stderr, without the control sequences that a terminal or a CI runner obeys.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde::Serialize;

use crate::app::display::terminal_text::escape_in_json;
use crate::app::display::terminal_text::wrap;
use crate::text::{self, secret};

pub(super) struct Printer(BufWriter<Stdout>);

impl Printer {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(64 << 10, io::stdout()))
    }

    pub fn is_terminal(&self) -> bool {
        self.0.get_ref().is_terminal()
    }

    /// Returns `COLUMNS`, or else the terminal's width. A pipe has no width.
    pub fn width(&self) -> Option<usize> {
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || Some(usize::from(self.is_terminal().then(crossterm::terminal::size)?.ok()?.0));
        stated.or_else(measured).filter(|&width| width > 0)
    }

    pub fn line(&mut self, line: &str) -> io::Result<()> {
        self.styled(&text::sanitise(line))
    }

    /// Prints text unsanitised. Its only escape sequences must be our own colours.
    pub fn styled(&mut self, lines: &str) -> io::Result<()> {
        writeln!(self.0, "{}", without_workflow_commands(lines))
    }

    pub fn has_styles(&self) -> bool {
        self.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// Makes sanitised text bold, if the output is a terminal that may show styles.
    pub fn emphasised(&self, text: &str) -> String {
        if self.has_styles() { crossterm::style::Stylize::bold(text).to_string() } else { text.to_owned() }
    }

    /// Prints prose, wrapped between words if there is a width to keep to.
    pub fn paragraph(&mut self, prose: &str) -> io::Result<()> {
        wrap(&text::sanitise(prose), self.width().unwrap_or(usize::MAX)).iter().try_for_each(|line| self.line(line))
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.serialised(&serde_json::to_string_pretty(value)?)
    }

    /// Prints an object with one member. Unlike `json!`, it builds no tree of the value first.
    pub fn json_under(&mut self, key: &str, value: impl Serialize) -> io::Result<()> {
        self.json(&BTreeMap::from([(key, value)]))
    }

    /// Prints an object with the members of `report`, and `warnings`.
    pub fn json_report(&mut self, report: &impl Serialize, warnings: &[String]) -> io::Result<()> {
        #[derive(Serialize)]
        struct WithWarnings<'a, T> {
            #[serde(flatten)]
            report: &'a T,
            warnings: Vec<String>,
        }
        self.json(&WithWarnings { report, warnings: masked(warnings) })
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.serialised(&serde_json::to_string(value)?)
    }

    /// Prints the members of `object` and its closing brace, to end an object whose start was printed piece by piece.
    pub fn json_ending(&mut self, object: &serde_json::Value) -> io::Result<()> {
        self.serialised(object.to_string().strip_prefix('{').unwrap_or("}"))
    }

    fn serialised(&mut self, json: &str) -> io::Result<()> {
        writeln!(self.0, "{}", escape_in_json(json).replace("##[", r"#\u0023["))
    }
}

/// Breaks up workflow commands. GitHub's runner obeys `::` at the start of a log line, and `##[` anywhere in a line.
pub(super) fn without_workflow_commands(lines: &str) -> String {
    let broken = |line: &str| line.replacen("::", ": :", usize::from(line.trim_start().starts_with("::")));
    lines.split_inclusive('\n').map(broken).collect::<String>().replace("##[", "## [")
}

impl Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Warnings can quote a path or a setting, and so hold a secret.
pub(super) fn masked(warnings: &[String]) -> Vec<String> {
    warnings.iter().map(|warning| secret::mask(warning).to_string()).collect()
}

pub(super) fn warn(warnings: impl IntoIterator<Item = impl AsRef<str>>) {
    for warning in warnings {
        tell("warning", warning.as_ref());
    }
}

/// Prints one line on stderr. `eprintln!` would panic if that is closed.
pub(super) fn tell(level: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{level}: {}", without_workflow_commands(&secret::mask(&text::sanitise(message))));
}
