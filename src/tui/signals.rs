//! The signals that concern the interface.

use std::io;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signalled {
    End,
    /// After a stop, during which the shell has had the terminal.
    #[cfg_attr(not(unix), allow(dead_code))]
    Continue,
}

#[cfg(unix)]
pub(super) struct Signals(Vec<(tokio::signal::unix::Signal, Signalled)>);

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        let ending = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()];
        let continuing = (SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()), Signalled::Continue);
        let kinds = ending.map(|kind| (kind, Signalled::End)).into_iter().chain([continuing]);
        kinds.map(|(kind, meaning)| Ok((signal(kind)?, meaning))).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) -> Signalled {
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

#[cfg(not(unix))]
pub(super) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(not(unix))]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub async fn next(&mut self) -> Signalled {
        self.0.recv().await;
        Signalled::End
    }
}
