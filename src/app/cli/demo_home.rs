//! Deletes the demo's temporary home however the program ends.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use crate::app::demo::Demo;
use crate::app::tui::{SignalMeaning, Signals};
use crate::settings::places::Places;
use crate::system::time::Millis;

/// The status that a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller {
    /// The screen handles signals itself, and then returns.
    Screen,
    /// A command has no signal handler of its own, so a signal would end it at once, even in the middle of a write.
    Command,
}

/// Holds the playing demo until this is dropped, or a signal arrives.
pub(super) struct DemoHome(Arc<Mutex<Option<Demo>>>);

impl DemoHome {
    pub fn start(now: Millis, caller: Caller) -> io::Result<(Self, Places)> {
        let home = Self(Arc::default());
        // If a signal arrives while the folder is being written, its handler waits for this lock.
        let mut playing = home.0.lock().unwrap_or_else(PoisonError::into_inner);
        if caller == Caller::Command {
            exit_on_signal(home.0.clone())?;
        }
        let demo = playing.insert(Demo::start(now)?);
        let places = Places::new(&demo.home, &demo.project).with_managed_dir(demo.home.join("managed"));
        drop(playing);
        Ok((home, places))
    }

    pub fn play(&self) {
        if let Some(demo) = self.0.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
            demo.play();
        }
    }
}

fn exit_on_signal(playing: Arc<Mutex<Option<Demo>>>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signals = runtime.block_on(async { Signals::listen() })?;
    let wait = move || {
        runtime.block_on(async { while signals.next().await != SignalMeaning::End {} });
        drop(DemoHome(playing));
        std::process::exit(INTERRUPTED)
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

impl Drop for DemoHome {
    fn drop(&mut self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
