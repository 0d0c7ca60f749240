//! Runs a program in a pseudo-terminal, and reads its screen.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{Home, eventually, is_under_wine};

fn side(length: u16) -> std::num::NonZero<u16> {
    length.try_into().unwrap()
}

fn in_terminal(home: &Home, plain: &std::process::Command) -> CommandBuilder {
    let words = std::iter::once(plain.get_program()).chain(plain.get_args());
    let mut command = CommandBuilder::from_argv(words.map(Into::into).collect());
    if is_under_wine() {
        // `.ci/wine` builds this, since Wine does not connect a new process's output to its console.
        command.get_argv_mut().insert(0, r"C:\windows\system32\with-console.exe".into());
    }
    command.env_clear();
    plain.get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
    command.env("TERM", "xterm-256color");
    command.cwd(home.project());
    command
}

/// Only a controlling terminal sends a signal when it closes.
#[cfg(unix)]
pub fn start_and_hang_up(home: &Home, is_controlling: bool, once_shown: &str) -> Box<dyn Child + Send + Sync> {
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = in_terminal(home, &home.command(&[]));
    command.set_controlling_tty(is_controlling);
    let (child, mut output) = (pty.slave.spawn_command(command).unwrap(), pty.master.try_clone_reader().unwrap());
    let (mut emulator, mut bytes) = (vt100::Parser::default(), [0; 4096]);
    while !emulator.screen().contents().contains(once_shown) {
        let length = output.read(&mut bytes).unwrap();
        emulator.process(&bytes[..length]);
    }
    child
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Arc<Mutex<Box<dyn Write + Send>>>,
    emulator: Arc<Mutex<vt100::Parser>>,
    received: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    pub fn start(home: &Home, arguments: &[&str], size: (u16, u16)) -> Self {
        Self::run(home, &home.command(arguments), size)
    }

    pub fn run(home: &Home, plain: &std::process::Command, (cols, rows): (u16, u16)) -> Self {
        let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let (emulator, received) =
            (Arc::new(Mutex::new(vt100::Parser::new(side(rows), side(cols), 0))), Arc::<Mutex<Vec<u8>>>::default());
        let (mut output, emulated, kept) = (pty.master.try_clone_reader().unwrap(), emulator.clone(), received.clone());
        let keys = Arc::new(Mutex::new(pty.master.take_writer().unwrap()));
        let answers = Arc::downgrade(&keys);
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                // The console of Windows starts nothing until it is told where the cursor is.
                if let Some(answers) =
                    answers.upgrade().filter(|_| bytes[..length].windows(4).any(|it| it == b"\x1b[6n"))
                {
                    answers.lock().unwrap().write_all(b"\x1b[1;1R").unwrap();
                }
                kept.lock().unwrap().extend(&bytes[..length]);
                emulated.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self {
            child: pty.slave.spawn_command(in_terminal(home, plain)).unwrap(),
            keys,
            master: pty.master,
            emulator,
            received,
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.lock().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    pub fn wait_until(&self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> String {
        eventually(what, || {
            let emulator = self.emulator.lock().unwrap();
            let screen = emulator.screen();
            if holds(screen) { Ok(screen.contents()) } else { Err(screen.contents()) }
        })
    }

    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    pub fn received(&self) -> String {
        String::from_utf8_lossy(&self.received.lock().unwrap()).into_owned()
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        self.emulator.lock().unwrap().screen_mut().set_size(side(rows), side(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    #[cfg(unix)]
    pub fn is_line_buffered(&self) -> bool {
        format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON")
    }

    pub fn wait_until_restored(&self) {
        self.wait_until("the first screen", |screen| !screen.alternate_screen() && !screen.hide_cursor());
        #[cfg(unix)]
        self.wait_until("line buffering", |_| self.is_line_buffered());
    }

    pub fn wait_to_receive(&self, bytes: &str) {
        eventually(bytes, || self.received().contains(bytes).then_some(()).ok_or_else(|| self.received()));
    }

    pub fn assert_clean_exit(mut self) {
        let status = eventually("the exit", || self.child.try_wait().unwrap().ok_or_else(|| self.received()));
        assert!(status.success(), "{status}: {}", self.received());
        self.wait_until_restored();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
