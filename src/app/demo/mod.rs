//! `--demo`: a temporary home in which invented sessions are written as Claude Code would write them.

mod script;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use script::{DemoScript, TimedWrite};
use tempfile::TempDir;

use crate::app::time::DAY;
use crate::system::real_path;
use crate::system::time::Millis;

/// A running demo. Dropping it stops the playback and deletes its temporary home.
pub(crate) struct Demo {
    pub home: PathBuf,
    pub project: PathBuf,
    /// The writes that are still to come, and the time from which they are counted.
    future: (VecDeque<TimedWrite>, Millis),
    player: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    _folder: TempDir,
}

impl Demo {
    /// Writes all that the script has from before `now`.
    pub fn start(now: Millis) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("cch-top-demo").tempdir()?;
        let home = real_path(folder.path())?;
        let script = DemoScript::bundled()?;
        for (name, content) in script.files() {
            let file = write_file(&home.join(name), &content, false)?;
            // Lint ignores failures from before a script's last change, so the scripts must look old.
            file.set_modified(SystemTime::now() - Duration::from_millis(30 * DAY as u64))?;
            if content.starts_with("#!") && !script.not_executable.iter().any(|plain| plain == name) {
                #[cfg(unix)]
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        let mut writes: VecDeque<TimedWrite> = script.writes(&home, now).into();
        while let Some(write) = writes.pop_front_if(|write| write.time <= now) {
            write.apply()?;
        }
        Ok(Self { project: home.join(&script.project), home, future: (writes, now), player: None, _folder: folder })
    }

    /// Writes the rest of the script as its time comes.
    pub fn play(&mut self) {
        let (writes, now) = std::mem::take(&mut self.future);
        let (stop, stopped) = mpsc::channel();
        let player = std::thread::spawn(move || {
            let started = std::time::Instant::now();
            let pause =
                |write: &TimedWrite| Duration::from_millis((write.time - now) as u64).saturating_sub(started.elapsed());
            for write in &writes {
                let is_stopped = stopped.recv_timeout(pause(write)) != Err(RecvTimeoutError::Timeout);
                if is_stopped || write.apply().is_err() {
                    break;
                }
            }
        });
        self.player = Some((stop, player));
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        // Stop the player first, since a line written after the deletion would create the folder again.
        if let Some((stop, player)) = self.player.take() {
            drop(stop);
            let _ = player.join();
        }
    }
}

impl TimedWrite {
    fn apply(&self) -> io::Result<()> {
        let is_transcript = self.file.extension().is_some_and(|ending| ending == "jsonl");
        write_file(&self.file, &format!("{}\n", self.content), is_transcript).map(drop)
    }
}

fn write_file(path: &Path, content: &str, appends: bool) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::options().create(true).write(true).append(appends).truncate(!appends).open(path)?;
    file.write_all(content.as_bytes()).map(|()| file)
}
