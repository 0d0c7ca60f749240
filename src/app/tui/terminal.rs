//! Takes the terminal over, and gives it back on quit, error, signal and panic.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

#[cfg(windows)]
use super::legacy_console::LegacyConsole;
use super::programs::is_in_tmux;
use crate::app::config::AlertChannel;
use crate::text;

pub(super) struct Terminal {
    /// This is never dropped, because ratatui's `Drop` prints, and so panics, if the terminal has closed. `restore`
    /// does the cleanup instead.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
    #[cfg(windows)]
    legacy: Option<LegacyConsole>,
}

impl Terminal {
    /// color-eyre's panic hook must be installed first, so that its report is printed on the restored screen.
    pub fn take(has_mouse: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        // The buffer lets a frame go out in one write, which prevents tearing.
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout())))?;
        let mut terminal = Self {
            screen: ManuallyDrop::new(screen),
            has_mouse,
            #[cfg(windows)]
            legacy: LegacyConsole::detect()?,
        };
        terminal.retake()?;
        Ok(terminal)
    }

    /// Takes the terminal back after another program has had it. The next frame is drawn whole.
    pub fn retake(&mut self) -> io::Result<()> {
        // Raw mode is turned off first, since crossterm does nothing if it believes that the mode is still on.
        disable_raw_mode()?;
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Pasted text would otherwise be taken for keys. On Windows, crossterm cannot tell the two apart.
        if cfg!(unix) {
            execute!(io::stdout(), EnableBracketedPaste)?;
        }
        if self.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        #[cfg(windows)]
        if let Some(console) = &mut self.legacy {
            return console.clear();
        }
        let size = self.screen.size()?;
        self.screen.resize(Rect::new(0, 0, size.width, size.height))
    }

    pub fn has_mouse(&self) -> bool {
        self.has_mouse
    }

    pub fn set_mouse(&mut self, is_on: bool) -> io::Result<()> {
        // On Windows it is an error to release a mouse that was never captured.
        if std::mem::replace(&mut self.has_mouse, is_on) && !is_on {
            execute!(io::stdout(), DisableMouseCapture)?;
        }
        self.retake()
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        #[cfg(windows)]
        if let Some(console) = &mut self.legacy {
            return console.draw(paint);
        }
        self.screen.draw(|frame| paint(frame.buffer_mut())).map(drop)
    }

    pub fn alert(&self, signal: AlertChannel, message: &str) -> io::Result<()> {
        let notification = format!("\x1b]9;cch-top: {}\x1b\\", text::excerpt(message, 200));
        match signal {
            AlertChannel::Bell => write!(io::stdout(), "\x07"),
            AlertChannel::Notification if is_in_tmux() => {
                write!(io::stdout(), "\x1bPtmux;{}\x1b\\", notification.replace('\x1b', "\x1b\x1b"))
            }
            AlertChannel::Notification => write!(io::stdout(), "{notification}"),
        }?;
        io::stdout().flush()
    }

    /// Returns when the shell resumes the job.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        self.retake()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        #[cfg(windows)]
        if let Some(console) = &mut self.legacy {
            let _ = console.give_back();
        }
        restore();
    }
}

/// Errors are ignored, since nothing can be done about a terminal that has gone.
pub(super) fn restore() {
    let _ = execute!(io::stdout(), DisableMouseCapture);
    if cfg!(unix) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
    }
    let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}
