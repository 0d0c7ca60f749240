//! `lint --fix` and `lint --diff`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use similar::{ChangeTag, TextDiff};

use crate::app::cli::printer::{self, Printer};
use crate::app::fix::draft::Rewrite;
use crate::app::fix::plan::{Plan, Withheld};
use crate::app::fix::write;
use crate::settings::document::Document;
use crate::text::secret::KnownSecrets;
use crate::{Places, Setup, text};

/// Tells the user of the fixes that the plan leaves out, and why.
pub(super) fn report_skipped(plan: &Plan, places: &Places) {
    for (file, reason) in &plan.refused {
        printer::tell("note", &format!("left {} alone: {reason}", places.abbreviate(file)));
    }
    for Withheld { finding, reason } in &plan.withheld {
        let (file, line) = (places.abbreviate(finding.location().file()), finding.location().line());
        printer::tell("note", &format!("withheld the fix for {} at {file}:{line}: {reason}", finding.code()));
    }
    for (file, reason) in &plan.unwritable {
        printer::tell("error", &format!("cannot fix {}: {reason}", places.abbreviate(file)));
    }
}

/// Applies the plan, and reports on stderr so that stdout holds only the remaining findings. Returns `false` if a file
/// could not be written.
pub(super) fn apply(plan: &Plan, places: &Places) -> bool {
    let rewrites = plan.draft.rewrites.iter().map(|(path, rewrite)| (path, write::rewrite(path, rewrite)));
    let executables = plan.draft.executables.iter().map(|script| (script, write::make_executable(script)));
    let mut all_written = plan.unwritable.is_empty();
    for (path, result) in rewrites.chain(executables) {
        all_written &= result.is_ok();
        match result {
            Ok(()) => printer::tell("fixed", &places.abbreviate(path)),
            Err(error) => printer::tell("error", &format!("cannot fix {}: {error}", places.abbreviate(path))),
        }
    }
    all_written
}

pub(super) fn preview(plan: &Plan, places: &Places, output: &mut Printer) -> io::Result<()> {
    let setup = Setup::load(places);
    for (path, rewrite) in &plan.draft.rewrites {
        let name = places.abbreviate(path);
        output.line(&format!("--- {name}"))?;
        output.line(&format!("+++ {name}"))?;
        print_hunks(path, rewrite, setup.secrets(), output)?;
    }
    for script in &plan.draft.executables {
        output.line(&format!("chmod +x {}", places.abbreviate(script)))?;
    }
    printer::tell("note", &format!("--fix would fix {}", text::count(plan.draft.fixed.len(), "finding")));
    Ok(())
}

fn print_hunks(path: &Path, rewrite: &Rewrite, secrets: &KnownSecrets, output: &mut Printer) -> io::Result<()> {
    let before = MaskedLines::new(path, &rewrite.before, secrets);
    let after = MaskedLines::new(path, &rewrite.after, secrets);
    for hunk in TextDiff::from_lines(&rewrite.before, &rewrite.after).unified_diff().iter_hunks() {
        output.line(&hunk.header().to_string())?;
        for change in hunk.iter_changes() {
            let line = match change.tag() {
                ChangeTag::Insert => change.new_index().and_then(|index| after.get(index)),
                _ => change.old_index().and_then(|index| before.get(index)),
            };
            output.line(&format!("{}{}", change.tag(), line.as_deref().unwrap_or("…")))?;
        }
    }
    Ok(())
}

/// The lines of a JSON text, with secrets masked as they are in a finding's snippet.
struct MaskedLines<'a> {
    document: Arc<Document>,
    line_starts: Vec<usize>,
    secrets: &'a KnownSecrets,
}

impl<'a> MaskedLines<'a> {
    fn new(path: &Path, text: &str, secrets: &'a KnownSecrets) -> Self {
        let (document, _) = Document::json(path, text.to_owned());
        let after_newlines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { document, line_starts: [0].into_iter().chain(after_newlines).collect(), secrets }
    }

    /// Returns `None` for a line that cannot be shown safely.
    fn get(&self, index: usize) -> Option<String> {
        let (line, _) = self.document.at_offset(*self.line_starts.get(index)?).shown_line(self.secrets)?;
        Some(line)
    }
}
