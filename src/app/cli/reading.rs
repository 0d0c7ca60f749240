//! What several commands read before they answer, with a progress bar and warnings.

use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::Result;
use color_eyre::eyre::ensure;
use indicatif::{ProgressBar, ProgressStyle};

use super::command_context::CommandContext;
use super::printer;
use crate::app::files::describe_skipped;
use crate::app::health::ProjectHealth;
use crate::app::history::{Depth, FileIndex, History, Selection, SessionHistories};
use crate::app::live::{SILENT_END, SessionTracker};
use crate::system::time::Millis;
use crate::transcript::TranscriptFile;
use crate::transcript::files::projects_of;
use crate::{Setup, lint, text};

/// The progress bar appears only if the scan takes longer than this.
const PROGRESS_DELAY: Duration = Duration::from_millis(50);

/// The project's configuration, with what the transcripts recorded of it.
pub(super) struct CheckedProject {
    pub health: ProjectHealth,
    pub histories: SessionHistories,
    pub files: FileIndex,
    /// What could not be read of the transcripts.
    pub warnings: Vec<String>,
}

impl CommandContext {
    /// Returns a history that has caught up with the transcripts, and the files that it found.
    pub fn history(&self) -> (History, Vec<TranscriptFile>) {
        self.history_since(Depth::Everything, Millis::MIN)
    }

    /// Like `history`, for a caller that needs only so much of each line, and nothing from before `since`.
    pub fn history_since(&self, needed: Depth, since: Millis) -> (History, Vec<TranscriptFile>) {
        catch_up(self.unread_history(needed), since)
    }

    /// Like `history`, for a caller that needs only so much of each line, and will ask for the spend of all sessions.
    pub fn history_for_spend(&self, needed: Depth) -> (History, Vec<TranscriptFile>) {
        let mut history = self.unread_history(needed);
        history.expect_spend();
        catch_up(history, Millis::MIN)
    }

    fn unread_history(&self, needed: Depth) -> History {
        History::new(&self.observer_inputs().history_sources(), needed)
    }

    /// Returns a tracker of the sessions that `selection` picks, and of all that have a Claude Code process.
    pub fn tracker(&self, history: &mut History, files: Vec<TranscriptFile>, selection: Selection) -> SessionTracker {
        let mut tracker =
            SessionTracker::new(self.places(), &self.config_dirs, self.config.prices.clone(), self.secrets.clone());
        tracker.files = FileIndex::new(files);
        tracker.plan = self.observer_inputs().plan_readings();
        tracker.refresh_state_files();
        // A waiting session may have been silent for long, and its history is still needed for its title.
        let selection = match (selection, tracker.longest_wait_since()) {
            (Selection::ActiveSince(time), Some(since)) => Selection::ActiveSince(time.min(since - SILENT_END)),
            _ => selection,
        };
        tracker.add_histories(history.histories(selection).histories);
        printer::warn(tracker.warnings());
        tracker
    }

    pub fn setup(&self) -> Result<Setup> {
        let project = self.places().project();
        ensure!(project.is_dir(), "--project: {} is not a folder", project.display());
        let setup = Setup::load(self.places());
        self.secrets.add_setup(&setup);
        Ok(setup)
    }

    pub fn check_project(&self, options: &lint::Options) -> Result<CheckedProject> {
        let setup = Arc::new(self.setup()?);
        let (mut history, files) = self.history();
        let histories = history.histories(Selection::All).histories;
        printer::warn(history.warnings());
        let files = FileIndex::new(files);
        let health = ProjectHealth::new(
            setup,
            options,
            histories.values(),
            &files,
            &self.secrets,
            &mut Default::default(),
            self.now(),
        );
        Ok(CheckedProject { health, histories, files, warnings: reading_warnings(&history) })
    }

    /// Says on stderr what history could not read or store, and returns all that makes a report on it incomplete.
    pub fn warn_of(&self, history: &History) -> Vec<String> {
        self.warn(reading_warnings(history))
    }

    /// Like `warn_of`, for a command that reads the lines itself and reports those that it skips.
    pub fn warn_of_files(&self, history: &History) -> Vec<String> {
        self.warn(history.warnings())
    }

    fn warn(&self, warnings: Vec<String>) -> Vec<String> {
        let missing = self.config_dirs.iter().filter(|folder| !projects_of(folder).exists());
        printer::warn(
            missing.map(|folder| format!("no transcripts in {}: it has no `projects` folder", folder.display())),
        );
        printer::warn(&warnings);
        // The mistakes in the configuration were printed when it was read.
        [warnings, self.config.warnings.clone()].concat()
    }
}

fn catch_up(mut history: History, since: Millis) -> (History, Vec<TranscriptFile>) {
    let files = history.find_all_changes();
    history.skip_files_before(since);
    let started = Instant::now();
    let total = history.unread_bytes();
    let mut bar: Option<ProgressBar> = None;
    history.catch_up(|unread| {
        if started.elapsed() > PROGRESS_DELAY {
            bar.get_or_insert_with(|| progress_bar(total)).set_position(total.saturating_sub(unread));
        }
    });
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    (history, files)
}

/// What a history could not read or store, skipped lines included.
pub(super) fn reading_warnings(history: &History) -> Vec<String> {
    const FILES_NAMED: usize = 5;
    let mut warnings = history.warnings();
    let skipped = history.skipped_lines();
    warnings.extend(skipped.iter().take(FILES_NAMED).map(|(path, lines)| describe_skipped(path, *lines)));
    let others = skipped.len().saturating_sub(FILES_NAMED);
    warnings.extend((others > 0).then(|| format!("skipped lines in {}", text::count(others, "more file"))));
    warnings
}

/// indicatif draws the bar only if stderr is a terminal.
fn progress_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("Reading transcripts {wide_bar} {decimal_bytes} of {decimal_total_bytes}");
    ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
