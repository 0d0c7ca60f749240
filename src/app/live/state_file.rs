//! The state that each running client writes to `sessions/<pid>.json`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::app::live::process::{Liveness, ProcessId};
use crate::system::time::Millis;
use crate::text;
use crate::text::json::Json;
use crate::text::secret::KnownSecrets;
use crate::transcript::{ReadError, read_small};

/// What a client says that it waits for. It may say other things too.
pub(super) const PERMISSION: &str = "permission prompt";
pub(super) const QUESTION: &str = "input needed";
pub(super) const DIALOG: &str = "dialog open";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Status {
    Idle,
    /// No turn, but a background shell.
    Shell,
    Busy,
    /// For what, in the client's words.
    Waiting(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateFile {
    pub session: String,
    pub process: ProcessId,
    pub liveness: Liveness,
    pub status: Status,
    pub status_since: Option<Millis>,
    pub cwd: Option<String>,
    pub name: Option<String>,
    pub entrypoint: Option<String>,
    /// The 3 of `work:@1.%3`.
    pub tmux_pane: Option<u32>,
}

/// The clients of some config folders, by file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateFiles {
    files: HashMap<PathBuf, StateFile>,
    /// Files that gave nothing, and why.
    pub problems: Vec<String>,
}

pub(crate) fn clients_folder(config_dir: &Path) -> PathBuf {
    config_dir.join("sessions")
}

impl StateFiles {
    /// Reads the files again. One that is caught while it is rewritten keeps its last state.
    pub fn refreshed(&self, config_dirs: &[PathBuf]) -> Self {
        let mut fresh = Self::default();
        let mut paths = Vec::new();
        for folder in config_dirs.iter().map(|folder| clients_folder(folder)) {
            match folder.read_dir() {
                Ok(entries) => paths.extend(entries.flatten().map(|entry| entry.path())),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => fresh.problems.push(ReadError::new(&folder, cause).to_string()),
            }
        }
        // The key files beside them are never opened.
        for path in paths.into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "json")) {
            // The client truncates the file and then writes it, so a second look nearly always finds it whole.
            match StateFile::read(&path)
                .or_else(|_| StateFile::read(&path))
                .or_else(|problem| self.files.get(&path).cloned().ok_or(problem))
            {
                Ok(client) => {
                    drop(fresh.files.insert(path, StateFile { liveness: client.process.liveness(), ..client }))
                }
                Err(problem) if path.symlink_metadata().is_ok() => fresh.problems.push(problem),
                Err(_) => {}
            }
        }
        fresh
    }

    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.files.values().filter_map(|client| client.cwd.as_deref())
    }

    pub fn hide(&mut self, secrets: &KnownSecrets) {
        for client in self.files.values_mut() {
            client.name.iter_mut().for_each(|name| secrets.hide_in(name));
            if let Status::Waiting(reason) = &mut client.status {
                secrets.hide_in(reason);
            }
        }
    }

    /// By session id. A killed client's file stays, so a session can have several: the most alive one speaks for it.
    pub fn by_session(&self) -> HashMap<&str, &StateFile> {
        let mut clients: Vec<&StateFile> = self.files.values().collect();
        clients.sort_by_key(|client| (client.liveness, client.status_since));
        clients.into_iter().map(|client| (client.session.as_str(), client)).collect()
    }
}

impl StateFile {
    fn read(path: &Path) -> Result<Self, String> {
        let bytes = read_small(path).map_err(|error| error.to_string())?;
        Json::parse(&bytes)
            .and_then(Self::parse)
            .ok_or_else(|| format!("{} is not a client's state file", path.display()))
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
                b"busy" => Status::Busy,
                b"shell" => Status::Shell,
                b"waiting" => Status::Waiting(label(waiting_for).unwrap_or_else(|| "input needed".to_owned())),
                _ => Status::Idle,
            },
            status_since: time(since).or(time(updated)).or(time(started_at)),
            cwd: cwd.string(),
            name: label(name),
            entrypoint: label(entrypoint),
            tmux_pane: file.get("tmux").text().and_then(|target| target.rsplit_once('%')?.1.parse().ok()),
        })
    }
}
