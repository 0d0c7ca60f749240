//! The event loop. It draws when a key, a snapshot or the clock has changed something, and otherwise sleeps.

use std::time::Duration;

use color_eyre::Result;
use crossterm::event::{Event, EventStream, KeyEventKind, MouseEvent, MouseEventKind};
use futures_core::Stream;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use super::draw::draw;
use super::input::Effect;
use super::news::{Lookout, News};
use super::signals::{Signalled, Signals};
use super::state::Ui;
use super::terminal::{self, Terminal};
use super::theme::Theme;
use super::view::Scene;
use super::{clipboard, outside};
use crate::app::live::State;
use crate::app::observer::{self, Inputs, Wishes};
use crate::system::time::{Millis, SECOND};

pub(crate) fn run(inputs: Inputs, theme: Theme) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(interact(inputs, theme));
    // A scan that is under way has nothing to finish: what it has not saved is read again next time.
    runtime.shutdown_background();
    result
}

fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

async fn interact(inputs: Inputs, mut theme: Theme) -> Result<()> {
    let (zone, home, mut configured) = (inputs.zone.clone(), inputs.places.home().to_owned(), inputs.config.screen);
    let (publisher, mut snapshots) = watch::channel(inputs.empty_snapshot());
    let (wishes, wished) = watch::channel(Wishes::default());
    let mut observer = tokio::spawn(observer::observe(inputs, wished, publisher));
    let (mut signals, mut lookout, mut ui) = (Signals::listen()?, Lookout::new(now()), Ui::default());
    let (mut terminal, mut events) = (Terminal::take(configured.mouse)?, EventStream::new());
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        let scene = Scene { snapshot: &snapshot, now: now(), zone: &zone, home: &home };
        let before = std::mem::replace(&mut configured, snapshot.live.config.screen);
        theme.is_ascii = configured.ascii;
        if before.mouse != configured.mouse {
            terminal.set_mouse(configured.mouse)?;
        }
        let wanted = ui.settle(&snapshot.live);
        wishes.send_if_modified(|wishes| std::mem::replace(wishes, wanted) != *wishes);
        announce(lookout.look(scene, &mut ui.unseen), scene, &terminal, &mut ui)?;
        ui.expire_message(scene.now);
        terminal.draw(|screen| draw(screen, scene, &mut ui, theme))?;

        let shows_seconds = snapshot.live.sessions.iter().any(|session| session.state() <= State::Working);
        let is_ticking = shows_seconds || lookout.is_unsettled() || ui.message.is_some();
        let next_second = Duration::from_millis((SECOND - scene.now.rem_euclid(SECOND)) as u64);
        let mut effect = None;
        tokio::select! {
            biased;
            signalled = signals.next() => effect = Some(if signalled == Signalled::End { Effect::Quit } else { Effect::Redraw }),
            event = next_event(&mut events) => {
                let scene = Scene { now: now(), ..scene };
                match event.transpose()? {
                    Some(Event::Key(key)) if key.kind != KeyEventKind::Release => effect = ui.press(key, scene),
                    Some(Event::Mouse(mouse)) => ui.point(mouse, scene),
                    Some(_) => {}
                    None => return Ok(()),
                }
            }
            ended = &mut observer => return Ok(ended??),
            _ = snapshots.changed() => {}
            () = tokio::time::sleep(next_second), if is_ticking => {}
        }
        let message = match effect {
            None => continue,
            Some(Effect::Quit) => return Ok(()),
            Some(Effect::Redraw) => terminal.retake().map(|()| None)?,
            Some(Effect::Suspend) => terminal.suspend().map(|()| None)?,
            Some(Effect::JumpToPane(pane)) => spawn_blocking(move || outside::jump_to(pane)).await?.err(),
            Some(Effect::Copy(content)) => Some(spawn_blocking(move || clipboard::copy(&content)).await?),
            Some(Effect::ToggleMouse) => {
                terminal.set_mouse(!terminal.has_mouse())?;
                Some(format!("The mouse is {}.", if terminal.has_mouse() { "on" } else { "off" }))
            }
            Some(Effect::Edit(file, line)) => {
                // The stream's thread would take keys from the editor.
                drop(events);
                terminal::restore();
                let edited = spawn_blocking(move || outside::edit(&file, line)).await?;
                terminal.retake()?;
                events = EventStream::new();
                edited.err()
            }
        };
        message.into_iter().for_each(|message| ui.say(message, now()));
    }
}

/// A pointer that only moves sends events by the hundred, and none is worth a frame.
async fn next_event(events: &mut EventStream) -> Option<std::io::Result<Event>> {
    loop {
        match std::future::poll_fn(|context| std::pin::Pin::new(&mut *events).poll_next(context)).await {
            Some(Ok(Event::Mouse(MouseEvent { kind: MouseEventKind::Moved | MouseEventKind::Drag(_), .. }))) => {}
            event => return event,
        }
    }
}

fn announce(news: Vec<News>, scene: Scene, terminal: &Terminal, ui: &mut Ui) -> Result<()> {
    let alerts = &scene.snapshot.live.config.alerts;
    for news in news.into_iter().filter(|news| news.occasion.is_none_or(|occasion| alerts.on.contains(&occasion))) {
        alerts.by.iter().try_for_each(|&signal| terminal.alert(signal, &news.text))?;
        ui.say(news.text, scene.now);
    }
    Ok(())
}
