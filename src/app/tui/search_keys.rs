//! The keys that lead from a search to a conversation, and from there back into Claude Code.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::effect::{Effect, KeyOutcome};
use super::pages::resume;
use super::pane::Pane;
use super::reading::{Place, Reading};
use super::state::{OpenPage, UiState};
use super::target::Target;
use super::typed_line::edit_line;
use super::view::{FrameInput, View};
use crate::app::insight::conversation::ThreadFile;
use crate::app::insight::search::{Syntax, TextKind};
use crate::transcript::Thread;

const KINDS: [Option<TextKind>; 6] = [
    None,
    Some(TextKind::Prompt),
    Some(TextKind::Reply),
    Some(TextKind::ToolCall),
    Some(TextKind::ToolResult),
    Some(TextKind::Thinking),
];

impl UiState {
    /// What was typed into Sessions is carried over.
    pub(super) fn search_all(&mut self, frame: FrameInput) {
        let is_open = self.pages.iter().position(|page| page.target == Target::Search);
        self.pages.truncate(is_open.unwrap_or(self.pages.len()));
        self.pages.push(OpenPage::new(Target::Search, None));
        self.search.typed = std::mem::take(&mut self.list_mut(Pane::Sessions).search);
        self.search.search_again(frame.now);
    }

    /// Returns `None` if the key is not for the search, and so has its usual meaning.
    pub(super) fn type_search_of_all(&mut self, key: KeyEvent, frame: FrameInput) -> Option<KeyOutcome> {
        let input = &mut self.search;
        if self.pages.last()?.target != Target::Search || (key.code == KeyCode::Char('?') && input.typed.is_empty()) {
            return None;
        }
        let kind = KINDS.iter().position(|kind| *kind == input.kind).unwrap_or(0);
        match key.code {
            KeyCode::Enter => return Some(self.read_match(frame).map(|()| None)),
            KeyCode::Left | KeyCode::Right => return Some(Ok(None)),
            KeyCode::Tab => input.kind = KINDS[(kind + 1) % KINDS.len()],
            KeyCode::BackTab => input.kind = KINDS[(kind + KINDS.len() - 1) % KINDS.len()],
            KeyCode::Char('r') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                input.syntax = if input.syntax == Syntax::Regex { Syntax::Phrase } else { Syntax::Regex };
            }
            _ => {
                let before = input.typed.clone();
                edit_line(&mut input.typed, key).then_some(())?;
                if input.typed == before {
                    return Some(Ok(None));
                }
            }
        }
        input.search_again(frame.now);
        Some(Ok(None))
    }

    fn read_match(&mut self, frame: FrameInput) -> Result<(), &'static str> {
        let results = View { frame, ui: self }.search_results();
        let found = results.and_then(|results| results.rows.get(self.search.selected)).cloned();
        let (found, request) = found.zip(self.search.valid_request()).ok_or("There is no match to read.")?;
        match &found.hit {
            Some(hit) => self.read(Reading::at_hit(hit, request.query.pattern.clone())),
            None => self.pages.push(OpenPage::new(Target::Session(found.session.clone()), None)),
        }
        Ok(())
    }

    /// Opens the selected row's thread: at that row if it is one of the feed, and otherwise at its end.
    pub(super) fn read_selection(&mut self, frame: FrameInput) -> Result<(), &'static str> {
        let view = View { frame, ui: self };
        let selection = view.selection();
        let entry = selection.as_ref().and_then(|target| view.event(target));
        if let Some(entry) = entry.filter(|_| self.anchor.is_some() || !self.pages.is_empty()) {
            let source = ThreadFile { thread: (*entry.thread).clone(), path: Some(entry.place.path.to_path_buf()) };
            self.read(Reading::new(source, Place::Line { offset: entry.place.offset, id: entry.id, line: 0 }));
            return Ok(());
        }
        let thread = match selection {
            Some(Target::Agent { session, agent }) => Thread { session, agent: Some(agent) },
            _ => Thread { session: self.session_in_view().ok_or("No session is selected.")?, agent: None },
        };
        self.read(Reading::new(ThreadFile { thread, path: None }, Place::End));
        Ok(())
    }

    /// The panes and the other pages follow the session that is being read.
    pub(super) fn read(&mut self, reading: Reading) {
        let session = &reading.source.thread.session;
        if self.session.as_ref() != Some(session) {
            self.list_mut(Pane::Sessions).selected = Some(Target::Session(session.clone()));
        }
        self.pages.push(OpenPage { reading: Some(reading), ..OpenPage::new(Target::Conversation, None) });
    }

    /// A session that was named on the command line is selected before history has it.
    fn session_in_view(&self) -> Option<String> {
        match self
            .page()
            .filter(|page| matches!(page, Target::Session(_)))
            .or(self.list(Pane::Sessions).selected.as_ref())
        {
            Some(Target::Session(id)) => Some(id.clone()),
            _ => self.session.clone(),
        }
    }

    pub(super) fn resume(&mut self, frame: FrameInput) -> KeyOutcome {
        let id = self.session_in_view().ok_or("No session is selected.")?;
        let session = frame.snapshot.live.session(&id).ok_or("This session is still being read.")?;
        if let Some(pane) = session.tmux_pane {
            return Ok(Some(Effect::JumpToPane(pane)));
        }
        let command = resume::of(View { frame, ui: self }, session)?.command;
        self.pages.retain(|page| !matches!(page.target, Target::Resume(_)));
        self.pages.push(OpenPage::new(Target::Resume(id), None));
        Ok(Some(Effect::Copy(command)))
    }

    pub(super) fn run_resume_command(&mut self, frame: FrameInput) -> KeyOutcome {
        let view = View { frame, ui: self };
        let Some(Target::Resume(id)) = self.page() else { return Ok(None) };
        let session = view.live().session(id).ok_or("This session is gone.")?;
        let command = resume::of(view, session)?.command;
        if resume::is_folder_gone(view, session) {
            return Err("Its folder is gone.");
        }
        if !self.is_in_tmux {
            return Err("Paste the command into a terminal. In tmux, enter runs it.");
        }
        self.pages.pop();
        Ok(Some(Effect::RunInWindow(command)))
    }
}
