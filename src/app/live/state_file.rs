//! The state that each running Claude Code writes to `sessions/<pid>.json`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::process::{Liveness, ProcessId};
use crate::app::files::read_small;
use crate::system::time::Millis;
use crate::text;
use crate::text::json::Json;
use crate::text::secret::KnownSecrets;
use crate::transcript::ReadError;

/// These three are known values of `waitingFor`. Claude Code may write other values too.
pub(super) const PERMISSION: &str = "permission prompt";
pub(super) const QUESTION: &str = "input needed";
pub(super) const DIALOG: &str = "dialog open";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ReportedState {
    Idle,
    /// No turn is running, but a background shell is.
    Shell,
    Busy,
    /// The session waits for the user. The text is the reason, in Claude Code's own words.
    Waiting(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateFile {
    pub session: String,
    pub process: ProcessId,
    pub liveness: Liveness,
    pub status: ReportedState,
    pub status_since: Option<Millis>,
    pub cwd: Option<String>,
    pub name: Option<String>,
    pub entrypoint: Option<String>,
    /// The number of the tmux pane, such as 3 for the target `work:@1.%3`.
    pub tmux_pane: Option<u32>,
}

/// The state files of some config folders.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateFiles {
    files: HashMap<PathBuf, StateFile>,
    /// A message for each file that could not be read.
    pub problems: Vec<String>,
}

pub(crate) fn state_files_folder(config_dir: &Path) -> PathBuf {
    config_dir.join("sessions")
}

pub(super) fn folder_name(path: &str) -> String {
    text::one_line(path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path))
}

/// The folder's name for each session, other than `except`, whose state file says that it waits for the user.
pub(crate) fn waiting_sessions(config_dirs: &[PathBuf], except: Option<&str>) -> Vec<String> {
    let files = StateFiles::default().refreshed(config_dirs);
    let waits = |file: &&StateFile| {
        matches!(&file.status, ReportedState::Waiting(reason) if reason != DIALOG)
            && !matches!(file.liveness, Liveness::Dead | Liveness::Suspended | Liveness::Unknowable)
            && Some(file.session.as_str()) != except
    };
    files.by_session().into_values().filter(waits).map(|file| folder_name(file.cwd.as_deref().unwrap_or("?"))).collect()
}

impl StateFiles {
    /// Reads the files again. A file that cannot be read, as when it is being rewritten, keeps its previous state.
    pub fn refreshed(&self, config_dirs: &[PathBuf]) -> Self {
        let mut fresh = Self::default();
        let mut paths = Vec::new();
        for folder in config_dirs.iter().map(|folder| state_files_folder(folder)) {
            match folder.read_dir() {
                Ok(entries) => paths.extend(entries.flatten().map(|entry| entry.path())),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => fresh.problems.push(ReadError::new(&folder, cause).to_string()),
            }
        }
        // Only JSON files are read, so the key files in the same folder are never opened.
        for path in paths.into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "json")) {
            // Claude Code truncates the file and then writes it. If one read fails, a second nearly always succeeds.
            match StateFile::read(&path)
                .or_else(|_| StateFile::read(&path))
                .or_else(|problem| self.files.get(&path).cloned().ok_or(problem))
            {
                Ok(state_file) => {
                    fresh.files.insert(path, StateFile { liveness: state_file.process.liveness(), ..state_file });
                }
                Err(problem) if path.symlink_metadata().is_ok() => fresh.problems.push(problem),
                Err(_) => {}
            }
        }
        fresh
    }

    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.files.values().filter_map(|state_file| state_file.cwd.as_deref())
    }

    pub fn hide(&mut self, secrets: &KnownSecrets) {
        for state_file in self.files.values_mut() {
            if let Some(name) = &mut state_file.name {
                secrets.hide_in(name);
            }
            if let ReportedState::Waiting(reason) = &mut state_file.status {
                secrets.hide_in(reason);
            }
        }
    }

    /// Returns one state file for each session id. A killed process leaves its file behind, so a session can have
    /// several. The file of a live process is preferred.
    pub fn by_session(&self) -> HashMap<&str, &StateFile> {
        let mut state_files: Vec<&StateFile> = self.files.values().collect();
        state_files.sort_by_key(|state_file| (state_file.liveness, state_file.status_since));
        state_files.into_iter().map(|state_file| (state_file.session.as_str(), state_file)).collect()
    }
}

impl StateFile {
    fn read(path: &Path) -> Result<Self, String> {
        let bytes = read_small(path).map_err(|error| error.to_string())?;
        Json::parse(&bytes)
            .and_then(Self::parse)
            .ok_or_else(|| format!("{} is not a state file of Claude Code", path.display()))
    }

    fn parse(file: Json) -> Option<Self> {
        let [pid, ticks, domain, started_at, session, status, waiting_for, since, updated, cwd, name, entrypoint] =
            file.fields([
                "pid",
                "procStart",
                "pidDomain",
                "startedAt",
                "sessionId",
                "status",
                "waitingFor",
                "statusUpdatedAt",
                "updatedAt",
                "cwd",
                "name",
                "entrypoint",
            ]);
        let time = |value: Json| Some(value.counter() as Millis).filter(|&time| time > 0);
        let label = |value: Json| value.text().map(|text| text::excerpt(&text, 200));
        Some(Self {
            session: text::one_line(&session.text()?),
            process: ProcessId {
                pid: pid.counter().try_into().ok()?,
                start_ticks: ticks.string().or(time(ticks).map(|ticks| ticks.to_string())),
                domain: domain.string(),
                started_at: time(started_at),
            },
            liveness: Liveness::Unknowable,
            status: match status.word() {
                b"busy" => ReportedState::Busy,
                b"shell" => ReportedState::Shell,
                b"waiting" => ReportedState::Waiting(label(waiting_for).unwrap_or_else(|| "input needed".to_owned())),
                _ => ReportedState::Idle,
            },
            status_since: time(since).or(time(updated)).or(time(started_at)),
            cwd: cwd.string(),
            name: label(name),
            entrypoint: label(entrypoint),
            tmux_pane: file.get("tmux").text().and_then(|target| target.rsplit_once('%')?.1.parse().ok()),
        })
    }
}
