//! `lint --fix` and `lint --diff`.

use std::io;
use std::path::Path;

use similar::{ChangeTag, TextDiff};

use crate::app::cli::output::{self, Output};
use crate::app::fix::draft::Rewrite;
use crate::app::fix::plan::{Plan, Withheld};
use crate::app::fix::write;
use crate::settings::document::Document;
use crate::text::secret::KnownSecrets;
use crate::{Places, Setup, text};

/// Tells the user of the fixes that the plan leaves out, and why.
pub(super) fn tell_omissions(plan: &Plan, places: &Places) {
    for (file, reason) in &plan.refused {
        output::tell("note", &format!("left {} alone: {reason}", places.abbreviate(file)));
    }
    for Withheld { finding, reason } in &plan.withheld {
        let (file, line) = (places.abbreviate(finding.location().file()), finding.location().line());
        output::tell("note", &format!("withheld the fix for {} at {file}:{line}: {reason}", finding.code()));
    }
    for (file, reason) in &plan.unwritable {
        output::tell("error", &format!("cannot fix {}: {reason}", places.abbreviate(file)));
    }
}

/// Says on stderr what it did, so that stdout holds only the findings that are left. `false` if a file was not written.
pub(super) fn apply(plan: &Plan, places: &Places) -> bool {
    let rewrites = plan.draft.rewrites.iter().map(|(path, rewrite)| (path, write::rewrite(path, rewrite)));
    let executables = plan.draft.executables.iter().map(|script| (script, write::make_executable(script)));
    let mut is_whole = plan.unwritable.is_empty();
    for (path, result) in rewrites.chain(executables) {
        is_whole &= result.is_ok();
        match result {
            Ok(()) => output::tell("fixed", &places.abbreviate(path)),
            Err(error) => output::tell("error", &format!("cannot fix {}: {error}", places.abbreviate(path))),
        }
    }
    is_whole
}

pub(super) fn preview(plan: &Plan, places: &Places, output: &mut Output) -> io::Result<()> {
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
    output::tell("note", &format!("--fix would mend {}", text::count(plan.draft.fixed.len(), "finding")));
    Ok(())
}

fn print_hunks(path: &Path, rewrite: &Rewrite, secrets: &KnownSecrets, output: &mut Output) -> io::Result<()> {
    let [before, after] = [&rewrite.before, &rewrite.after].map(|text| Document::json(path, text.clone()).0);
    for hunk in TextDiff::from_lines(&rewrite.before, &rewrite.after).unified_diff().iter_hunks() {
        output.line(&hunk.header().to_string())?;
        for change in hunk.iter_changes() {
            let (document, index) = match change.tag() {
                ChangeTag::Insert => (&after, change.new_index()),
                _ => (&before, change.old_index()),
            };
            // As in a snippet, secrets are masked.
            let shown = index.and_then(|index| document.at_line(index)?.shown_line(secrets));
            output.line(&format!("{}{}", change.tag(), shown.map_or_else(|| "…".to_owned(), |(line, _)| line)))?;
        }
    }
    Ok(())
}
