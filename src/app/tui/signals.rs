//! The signals that concern the interface.

use std::io;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SignalMeaning {
    End,
    /// The process resumes after a stop, during which the shell has had the terminal.
    #[cfg_attr(not(unix), allow(dead_code))]
    Continue,
}

#[cfg(unix)]
pub(crate) struct Signals(Vec<(tokio::signal::unix::Signal, SignalMeaning)>);

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        let ending = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()];
        let continuing = (SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()), SignalMeaning::Continue);
        let kinds = ending.map(|kind| (kind, SignalMeaning::End)).into_iter().chain([continuing]);
        kinds.map(|(kind, meaning)| Ok((signal(kind)?, meaning))).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) -> SignalMeaning {
        use std::task::Poll;

        std::future::poll_fn(|context| {
            let ready = self
                .0
                .iter_mut()
                .find_map(|(signal, meaning)| signal.poll_recv(context).is_ready().then_some(*meaning));
            ready.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

#[cfg(windows)]
pub(crate) struct Signals {
    interrupt: tokio::signal::windows::CtrlC,
    quit: tokio::signal::windows::CtrlBreak,
    close: tokio::signal::windows::CtrlClose,
}

#[cfg(windows)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

        Ok(Self { interrupt: ctrl_c()?, quit: ctrl_break()?, close: ctrl_close()? })
    }

    pub async fn next(&mut self) -> SignalMeaning {
        tokio::select! {
            _ = self.interrupt.recv() => SignalMeaning::End,
            _ = self.quit.recv() => SignalMeaning::End,
            _ = self.close.recv() => SignalMeaning::End,
        }
    }
}
