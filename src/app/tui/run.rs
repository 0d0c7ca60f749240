//! The event loop. It draws when a key, a snapshot or the clock has changed something, and otherwise sleeps.

use std::time::Duration;

use color_eyre::Result;
use crossterm::event::{Event, EventStream, KeyEventKind, MouseEvent, MouseEventKind};
use futures_core::Stream;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use super::alerts::{Alert, AlertDetector};
use super::draw::draw;
use super::effect::Effect;
use super::signals::{SignalMeaning, Signals};
use super::state::UiState;
use super::terminal::{self, Terminal};
use super::theme::Theme;
use super::view::FrameInput;
use super::{clipboard, programs, requests};
use crate::app::live::State;
use crate::app::observer::{self, Consumer, ObserverInputs, ViewRequest};
use crate::system::time::{Millis, SECOND};

pub(crate) fn run(inputs: ObserverInputs, session: Option<String>, theme: Theme) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(interact(inputs, session, theme));
    // There is no need to wait for a running scan, because the next run reads again whatever was not saved.
    runtime.shutdown_background();
    result
}

fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

async fn interact(inputs: ObserverInputs, session: Option<String>, mut theme: Theme) -> Result<()> {
    let zone = inputs.zone.clone();
    let home = inputs.places.home().to_owned();
    let store_gate = inputs.store_gate.clone();
    let mut configured = inputs.config.screen;
    let (snapshot_sender, mut snapshots) = watch::channel(inputs.empty_snapshot());
    let (request_sender, request_receiver) = watch::channel(ViewRequest::default());
    let consumer = Consumer::Screen { requests: request_receiver, snapshots: snapshot_sender };
    let mut observer = tokio::spawn(observer::observe(inputs, consumer));
    let mut signals = Signals::listen()?;
    let mut detector = AlertDetector::new(now());
    let mut ui = UiState::starting_on(session);
    ui.is_in_tmux = programs::is_in_tmux();
    let mut terminal = Terminal::take(configured.mouse)?;
    let mut events = EventStream::new();
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        let frame = FrameInput { snapshot: &snapshot, now: now(), zone: &zone, home: &home };
        let before = std::mem::replace(&mut configured, snapshot.live.config.screen);
        theme.is_ascii = configured.ascii;
        if before.mouse != configured.mouse {
            terminal.set_mouse(configured.mouse)?;
        }
        let wanted = requests::update(&mut ui, frame);
        request_sender.send_if_modified(|sent| std::mem::replace(sent, wanted) != *sent);
        announce(detector.detect(frame, &mut ui.unseen), frame, &terminal, &mut ui)?;
        ui.expire_message(frame.now);
        terminal.draw(|screen| draw(screen, frame, &mut ui, theme))?;

        let shows_seconds = snapshot.live.changing.iter().any(|session| session.state() <= State::Working);
        let is_ticking = shows_seconds || detector.is_unsettled() || ui.message.is_some();
        let next_second = Duration::from_millis((SECOND - frame.now.rem_euclid(SECOND)) as u64);
        let mut effect = None;
        tokio::select! {
            biased;
            meaning = signals.next() => effect = Some(if meaning == SignalMeaning::End { Effect::Quit } else { Effect::Redraw }),
            event = next_event(&mut events) => {
                let frame = FrameInput { now: now(), ..frame };
                match event.transpose()? {
                    Some(Event::Key(key)) if key.kind != KeyEventKind::Release => effect = ui.press(key, frame),
                    Some(Event::Mouse(mouse)) => ui.handle_mouse(mouse, frame),
                    Some(Event::Paste(text)) => ui.paste(&text, frame),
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
            Some(Effect::Suspend) => {
                let _no_lock = store_gate.hold();
                terminal.suspend().map(|()| None)?
            }
            Some(Effect::JumpToPane(pane)) => spawn_blocking(move || programs::jump_to(pane)).await?.err(),
            Some(Effect::RunInWindow(command)) => {
                spawn_blocking(move || programs::run_in_window(&command)).await?.err()
            }
            Some(Effect::Copy(content)) => Some(spawn_blocking(move || clipboard::copy(&content)).await?),
            Some(Effect::ToggleMouse) => {
                terminal.set_mouse(!terminal.has_mouse())?;
                Some(format!("The mouse is {}.", if terminal.has_mouse() { "on" } else { "off" }))
            }
            Some(Effect::Edit(file, line)) => {
                // The event stream's thread would otherwise read the keys that are meant for the editor.
                drop(events);
                terminal::restore();
                // Ctrl-Z in the editor stops this process too.
                let gate = store_gate.clone();
                let edit = move || {
                    let _no_lock = gate.hold();
                    programs::edit(&file, line)
                };
                let edited = spawn_blocking(edit).await?;
                terminal.retake()?;
                events = EventStream::new();
                edited.err()
            }
        };
        if let Some(message) = message {
            ui.show_message(message, now());
        }
    }
}

/// Skips plain mouse movement, which sends hundreds of events that change nothing.
async fn next_event(events: &mut EventStream) -> Option<std::io::Result<Event>> {
    loop {
        match std::future::poll_fn(|context| std::pin::Pin::new(&mut *events).poll_next(context)).await {
            Some(Ok(Event::Mouse(MouseEvent { kind: MouseEventKind::Moved | MouseEventKind::Drag(_), .. }))) => {}
            event => return event,
        }
    }
}

fn announce(alerts: Vec<Alert>, frame: FrameInput, terminal: &Terminal, ui: &mut UiState) -> Result<()> {
    let config = &frame.snapshot.live.config.alerts;
    for alert in alerts.into_iter().filter(|alert| alert.occasion.is_none_or(|occasion| config.on.contains(&occasion)))
    {
        for &signal in &config.by {
            terminal.alert(signal, &alert.text)?;
        }
        ui.show_message(alert.text, frame.now);
    }
    Ok(())
}
