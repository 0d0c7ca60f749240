//! The table of keys. It drives dispatch, the footer, the help and the manual. Pages add their own keys to it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::pane::Pane;
use crate::app::insight::search::Direction;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum KeyAction {
    NextPane,
    PreviousPane,
    Focus(Pane),
    Zoom,
    Move(Motion),
    Open,
    Back,
    Search,
    SearchAll,
    Read,
    Resume,
    Seek(Landmark, Direction),
    Toggle(Toggle),
    Follow,
    Pause,
    Narrow,
    Fold,
    /// Opens or closes the page of this name.
    OpenPage(&'static str),
    Edit,
    Copy,
    Jump,
    Mouse,
    Redraw,
    Suspend,
    Help,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

/// What the reader can go to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Landmark {
    Prompt,
    Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Toggle {
    Thinking,
    Tools,
    Hooks,
    EndedSessions,
    SortByCost,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    /// The keys, spelled as `name_of` spells them. The footer shows the first.
    pub keys: &'static [&'static str],
    pub action: KeyAction,
    pub help: &'static str,
    /// Its word in the footer, and its rank there. The highest rank is left out first when there is no room.
    pub hint: Option<(&'static str, u8)>,
}

const fn bind(keys: &'static [&'static str], action: KeyAction, help: &'static str) -> Binding {
    Binding { keys, action, help, hint: None }
}

impl Binding {
    const fn hinted(self, word: &'static str, rank: u8) -> Self {
        Self { hint: Some((word, rank)), ..self }
    }
}

const NAVIGATION: &[Binding] = &[
    bind(&["tab", "→", "l"], KeyAction::NextPane, "Next pane").hinted("pane", 2),
    bind(&["shift-tab", "←", "h"], KeyAction::PreviousPane, "Previous pane"),
    bind(&["1"], KeyAction::Focus(Pane::Sessions), "Sessions"),
    bind(&["2"], KeyAction::Focus(Pane::Live), "Live"),
    bind(&["3"], KeyAction::Focus(Pane::Cost), "Cost"),
    bind(&["4"], KeyAction::Focus(Pane::Hooks), "Hooks and settings"),
    bind(&["5"], KeyAction::Focus(Pane::Inventory), "Inventory"),
    bind(&["↑", "k"], KeyAction::Move(Motion::Up), "Up"),
    bind(&["↓", "j"], KeyAction::Move(Motion::Down), "Down"),
    bind(&["pgup", "ctrl-u", "ctrl-b"], KeyAction::Move(Motion::PageUp), "A page up"),
    bind(&["pgdn", "ctrl-d", "ctrl-f"], KeyAction::Move(Motion::PageDown), "A page down"),
    bind(&["home", "g"], KeyAction::Move(Motion::First), "To the top: in Live, the session's first line"),
    bind(&["end", "G"], KeyAction::Move(Motion::Last), "To the bottom"),
    bind(&["enter"], KeyAction::Open, "Open the selected row").hinted("open", 4),
    bind(&["esc", "backspace"], KeyAction::Back, "Back: close, widen, leave the zoom, or clear the marks")
        .hinted("back", 2),
];

const COMMANDS: &[Binding] = &[
    bind(&["s"], KeyAction::SearchAll, "Search all that was said, in all sessions. Enter reads on from a match")
        .hinted("search all", 2),
    bind(&["r"], KeyAction::Read, "Read the conversation. Enter opens a call, or leads to its subagent")
        .hinted("read", 2),
    bind(&["R"], KeyAction::Resume, "Resume the session: copy the command, or go to its tmux pane").hinted("resume", 1),
    bind(&["n"], KeyAction::Seek(Landmark::Match, Direction::Later), "In the reader, the next match")
        .hinted("next match", 3),
    bind(&["N"], KeyAction::Seek(Landmark::Match, Direction::Earlier), "In the reader, the previous match"),
    bind(&["["], KeyAction::Seek(Landmark::Prompt, Direction::Earlier), "In the reader, the previous prompt")
        .hinted("prompt", 3),
    bind(&["]"], KeyAction::Seek(Landmark::Prompt, Direction::Later), "In the reader, the next prompt")
        .hinted("prompt", 3),
    bind(&["a"], KeyAction::Narrow, "Narrow the feed to the selected agent and its children").hinted("narrow", 4),
    bind(&["o"], KeyAction::Fold, "Fold or unfold the selected session's agents"),
    bind(&["e"], KeyAction::Edit, "Open a finding, hook or item in $EDITOR").hinted("edit", 3),
    bind(&["J"], KeyAction::Jump, "Jump to the session's tmux pane").hinted("jump", 3),
    bind(&["y"], KeyAction::Copy, "Copy the page, the row, or the session's id").hinted("copy", 8),
    bind(&["z"], KeyAction::Zoom, "Zoom the pane, or zoom out").hinted("zoom", 6),
    bind(&["/"], KeyAction::Search, "Find in the pane, or in the reader").hinted("find", 7),
    bind(&["space", "p"], KeyAction::Pause, "Pause the feed, or go on. In the reader, a page down"),
    bind(&["f"], KeyAction::Follow, "Follow the newest session and its newest line again").hinted("follow", 2),
    bind(&["T"], KeyAction::Toggle(Toggle::Thinking), "Show or hide thinking"),
    bind(&["C"], KeyAction::Toggle(Toggle::Tools), "Show or hide tool calls"),
    bind(&["H"], KeyAction::Toggle(Toggle::Hooks), "Show or hide hook runs"),
    bind(&["E"], KeyAction::Toggle(Toggle::EndedSessions), "Show or fold ended sessions and finished agents"),
    bind(&["$"], KeyAction::Toggle(Toggle::SortByCost), "List all sessions by cost, or by state again"),
    bind(&["m"], KeyAction::Mouse, "Use the mouse, or leave it to select text"),
    bind(&["ctrl-l"], KeyAction::Redraw, "Draw the screen again"),
    bind(&["ctrl-z"], KeyAction::Suspend, "Suspend"),
    bind(&["?"], KeyAction::Help, "Help").hinted("help", 0),
    bind(&["q", "ctrl-c"], KeyAction::Quit, "Quit").hinted("quit", 1),
];

/// Returns all bindings in the order in which the help and the footer list them.
pub(super) fn with_pages(pages: impl Iterator<Item = Binding>) -> Vec<Binding> {
    NAVIGATION.iter().copied().chain(pages).chain(COMMANDS.iter().copied()).collect()
}

pub(super) fn action_of(bindings: &[Binding], key: KeyEvent) -> Option<KeyAction> {
    let name = name_of(key)?;
    bindings.iter().find(|binding| binding.keys.contains(&name.as_str())).map(|binding| binding.action)
}

fn name_of(key: KeyEvent) -> Option<String> {
    let name = match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return Some(format!("ctrl-{letter}"));
        }
        KeyCode::Char(' ') => "space",
        KeyCode::Char(letter) => return Some(letter.to_string()),
        KeyCode::Tab => "tab",
        KeyCode::BackTab => "shift-tab",
        KeyCode::Enter => "enter",
        KeyCode::Esc => "esc",
        KeyCode::Backspace => "backspace",
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "pgup",
        KeyCode::PageDown => "pgdn",
        KeyCode::Home => "home",
        KeyCode::End => "end",
        _ => return None,
    };
    Some(name.to_owned())
}
