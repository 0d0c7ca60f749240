//! The event loop. It draws when a key, a snapshot or the clock has changed something, and otherwise sleeps.

use std::pin::pin;
use std::time::Duration;

use color_eyre::Result;
use crossterm::event::{Event, EventStream, KeyEventKind};
use futures_core::Stream;
use jiff::Timestamp;
use tokio::sync::watch;

use super::draw::draw;
use super::input::Effect;
use super::state::Ui;
use super::terminal::{Terminal, ending_signal};
use super::theme::Theme;
use super::view::Scene;
use crate::observer::{self, Inputs, Wishes};
use crate::session::State;
use crate::time::SECOND;

pub(crate) fn run(inputs: Inputs, theme: Theme) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(interact(inputs, theme));
    // A scan that is under way has nothing to finish: what it has not saved is read again next time.
    runtime.shutdown_background();
    result
}

async fn interact(inputs: Inputs, theme: Theme) -> Result<()> {
    let (zone, home) = (inputs.zone.clone(), inputs.places.home().to_owned());
    let (publisher, mut snapshots) = watch::channel(inputs.empty_snapshot());
    let (wishes, wished) = watch::channel(Wishes::default());
    let mut observer = tokio::spawn(observer::observe(inputs, wished, publisher));
    let mut signal = pin!(ending_signal()?);
    let (mut terminal, mut events, mut ui) = (Terminal::take()?, EventStream::new(), Ui::default());
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        let scene = Scene { snapshot: &snapshot, now: Timestamp::now().as_millisecond(), zone: &zone, home: &home };
        let wanted = ui.settle(&snapshot.live);
        wishes.send_if_modified(|wishes| std::mem::replace(wishes, wanted) != *wishes);
        terminal.draw(|screen| draw(screen, scene, &mut ui, theme))?;

        let shows_seconds = snapshot.live.sessions.iter().any(|session| session.state() <= State::Working);
        let next_second = Duration::from_millis((SECOND - scene.now.rem_euclid(SECOND)) as u64);
        tokio::select! {
            biased;
            () = &mut signal => return Ok(()),
            event = std::future::poll_fn(|context| Pin::new(&mut events).poll_next(context)) => match event.transpose()? {
                Some(Event::Key(key)) if key.kind != KeyEventKind::Release => match ui.press(key, scene) {
                    Some(Effect::Quit) => return Ok(()),
                    None => {}
                },
                Some(_) => {}
                None => return Ok(()),
            },
            ended = &mut observer => return Ok(ended??),
            _ = snapshots.changed() => {}
            () = tokio::time::sleep(next_second), if shows_seconds => {}
        }
    }
}
