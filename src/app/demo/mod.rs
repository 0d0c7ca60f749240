//! `--demo`: a temporary home in which invented sessions are written as Claude Code would write them.

mod script;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use script::{Cue, Script};
use tempfile::TempDir;

use crate::system::real_path;
use crate::system::time::{DAY, Millis};

/// It plays until it is dropped, and then its home is deleted.
pub(crate) struct Demo {
    pub home: PathBuf,
    pub project: PathBuf,
    player: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    _folder: TempDir,
}

impl Demo {
    /// What happened before `now` is on disk when this returns.
    pub fn start(now: Millis) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("cch-top-demo").tempdir()?;
        let (home, script) = (real_path(folder.path())?, Script::bundled()?);
        for (name, content) in script.files() {
            let file = write(&home.join(name), &content, false)?;
            // Lint forgives the failures of a script that has changed since.
            file.set_modified(SystemTime::now() - Duration::from_millis(30 * DAY as u64))?;
            if content.starts_with("#!") && !script.not_executable.iter().any(|plain| plain == name) {
                #[cfg(unix)]
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        let mut cues: VecDeque<Cue> = script.cues(&home, now).into();
        while let Some(cue) = cues.pop_front_if(|cue| cue.time <= now) {
            cue.play()?;
        }
        let (stop, stopped) = mpsc::channel();
        let player = std::thread::spawn(move || {
            let started = std::time::Instant::now();
            let pause = |cue: &Cue| Duration::from_millis((cue.time - now) as u64).saturating_sub(started.elapsed());
            cues.iter()
                .all(|cue| stopped.recv_timeout(pause(cue)) == Err(RecvTimeoutError::Timeout) && cue.play().is_ok());
        });
        Ok(Self { project: home.join(&script.project), home, player: Some((stop, player)), _folder: folder })
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        // A line that was written after the deletion would bring the folder back.
        if let Some((stop, player)) = self.player.take() {
            drop(stop);
            let _ = player.join();
        }
    }
}

impl Cue {
    fn play(&self) -> io::Result<()> {
        let is_transcript = self.file.extension().is_some_and(|ending| ending == "jsonl");
        write(&self.file, &format!("{}\n", self.content), is_transcript).map(drop)
    }
}

fn write(path: &Path, content: &str, appends: bool) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::options().create(true).write(true).append(appends).truncate(!appends).open(path)?;
    file.write_all(content.as_bytes()).map(|()| file)
}
