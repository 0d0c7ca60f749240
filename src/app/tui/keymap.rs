//! The one table of keys. It drives dispatch, the footer, the help and the manual.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::panes::Pane;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    NextPane,
    PreviousPane,
    Focus(Pane),
    Zoom,
    Move(Motion),
    Open,
    Back,
    Search,
    Toggle(Toggle),
    Follow,
    Pause,
    Narrow,
    Lanes,
    Timeline,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Toggle {
    Thinking,
    Tools,
    Hooks,
    EndedSessions,
}

pub(super) struct Binding {
    /// As `name_of` spells them. The footer shows the first.
    pub keys: &'static [&'static str],
    pub action: Action,
    pub help: &'static str,
    /// Its word in the footer, and its rank there: the highest goes first when there is no room.
    pub hint: Option<(&'static str, u8)>,
}

const fn bind(keys: &'static [&'static str], action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help, hint: None }
}

impl Binding {
    const fn hinted(self, word: &'static str, rank: u8) -> Self {
        Self { hint: Some((word, rank)), ..self }
    }
}

pub(super) const BINDINGS: &[Binding] = &[
    bind(&["tab", "→", "l"], Action::NextPane, "Next pane").hinted("pane", 2),
    bind(&["shift-tab", "←", "h"], Action::PreviousPane, "Previous pane"),
    bind(&["1"], Action::Focus(Pane::Sessions), "Sessions"),
    bind(&["2"], Action::Focus(Pane::Live), "Live"),
    bind(&["3"], Action::Focus(Pane::Cost), "Cost"),
    bind(&["4"], Action::Focus(Pane::Hooks), "Hooks"),
    bind(&["5"], Action::Focus(Pane::Inventory), "Inventory"),
    bind(&["↑", "k"], Action::Move(Motion::Up), "Up"),
    bind(&["↓", "j"], Action::Move(Motion::Down), "Down"),
    bind(&["pgup", "ctrl-u", "ctrl-b"], Action::Move(Motion::PageUp), "A page up"),
    bind(&["pgdn", "ctrl-d", "ctrl-f"], Action::Move(Motion::PageDown), "A page down"),
    bind(&["home", "g"], Action::Move(Motion::First), "To the top: in Live, the session's first line"),
    bind(&["end", "G"], Action::Move(Motion::Last), "To the bottom"),
    bind(&["enter"], Action::Open, "Open the selected row").hinted("open", 4),
    bind(&["esc", "backspace"], Action::Back, "Back: close, widen, leave the zoom, or clear the marks")
        .hinted("back", 2),
    bind(&["L"], Action::Lanes, "Lanes: subagents side by side").hinted("lanes", 3),
    bind(&["t"], Action::Timeline, "Timeline: where the time and money went").hinted("timeline", 5),
    bind(&["a"], Action::Narrow, "Narrow the feed to the selected agent and its children").hinted("narrow", 4),
    bind(&["e"], Action::Edit, "Open a finding, hook or item in $EDITOR").hinted("edit", 3),
    bind(&["J"], Action::Jump, "Jump to the session's tmux pane").hinted("jump", 3),
    bind(&["y"], Action::Copy, "Copy the page, the row, or the session's id").hinted("copy", 8),
    bind(&["z"], Action::Zoom, "Zoom the pane, or zoom out").hinted("zoom", 6),
    bind(&["/"], Action::Search, "Search the pane").hinted("search", 7),
    bind(&["space", "p"], Action::Pause, "Pause the feed, or go on"),
    bind(&["f"], Action::Follow, "Follow the newest session and its newest line again").hinted("follow", 2),
    bind(&["T"], Action::Toggle(Toggle::Thinking), "Show or hide thinking"),
    bind(&["C"], Action::Toggle(Toggle::Tools), "Show or hide tool calls"),
    bind(&["H"], Action::Toggle(Toggle::Hooks), "Show or hide hook runs"),
    bind(&["E"], Action::Toggle(Toggle::EndedSessions), "Show or fold ended sessions and earlier agents"),
    bind(&["m"], Action::Mouse, "Use the mouse, or leave it to select text"),
    bind(&["ctrl-l"], Action::Redraw, "Draw the screen again"),
    bind(&["ctrl-z"], Action::Suspend, "Suspend"),
    bind(&["?"], Action::Help, "Help").hinted("help", 0),
    bind(&["q", "ctrl-c"], Action::Quit, "Quit").hinted("quit", 1),
];

pub(super) fn action_of(key: KeyEvent) -> Option<Action> {
    let name = name_of(key)?;
    BINDINGS.iter().find(|binding| binding.keys.contains(&name.as_str())).map(|binding| binding.action)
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
