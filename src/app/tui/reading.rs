//! What the user has chosen in the reader, and typed into the search of all sessions.

use crate::app::insight::conversation::{ConversationRequest, ThreadFile};
use crate::app::insight::search::{Direction, Hit, Pattern, Query, SearchRequest, SeekRequest, Syntax, TextKind};
use crate::system::time::Millis;

/// Where the reader's cursor is. It names an item and not a row, so it stays put while more of the file is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Start,
    /// The cursor follows a live session.
    End,
    /// A line of the item with this id, or else of the first item at or after the offset.
    Line {
        offset: u64,
        id: u64,
        line: usize,
    },
    /// The match that one comes to first, going in this direction, in the item that has this offset.
    Match {
        offset: u64,
        direction: Direction,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub source: ThreadFile,
    pub place: Place,
    /// How far down the page the cursor is.
    pub row: usize,
    /// The offsets of the items that are open.
    pub unfolded: Vec<u64>,
    /// What is highlighted, and what `n` and `N` go to.
    pub pattern: Option<Pattern>,
    /// What is being typed after `/`.
    pub typed: Option<String>,
    /// The offset of the match that was last gone to, unless the cursor has since been moved by hand.
    pub last_match: Option<u64>,
    pub seek: Option<SeekRequest>,
}

/// A match is shown this far down, so that some of what led to it is in view.
const ROW_OF_MATCH: usize = 4;

impl Reading {
    pub fn new(source: ThreadFile, place: Place) -> Self {
        let row = ROW_OF_MATCH;
        Self { source, place, row, unfolded: Vec::new(), pattern: None, typed: None, last_match: None, seek: None }
    }

    pub fn at_hit(hit: &Hit, pattern: Pattern) -> Self {
        let source = ThreadFile { thread: (*hit.thread).clone(), path: Some(hit.file.path().to_owned()) };
        let mut reading = Self { pattern: Some(pattern), ..Self::new(source, Place::End) };
        reading.go_to_match(hit.line.start, Direction::Later);
        reading
    }

    pub fn go_to_match(&mut self, offset: u64, direction: Direction) {
        (self.place, self.row, self.last_match) = (Place::Match { offset, direction }, ROW_OF_MATCH, Some(offset));
        self.unfolded.push(offset);
    }

    pub fn offset(&self) -> u64 {
        match self.place {
            Place::Start => 0,
            Place::End => u64::MAX,
            Place::Line { offset, .. } | Place::Match { offset, .. } => offset,
        }
    }

    pub fn request(&self) -> ConversationRequest {
        ConversationRequest { source: self.source.clone(), around: self.offset(), unfolded: self.unfolded.clone() }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct SearchInput {
    pub typed: String,
    pub syntax: Syntax,
    pub kind: Option<TextKind>,
    /// `None` while nothing is typed. The error says what is wrong with the regex.
    pub request: Option<Result<SearchRequest, String>>,
    /// The index of the selected match.
    pub selected: usize,
}

impl SearchInput {
    /// Call this after each change to what is asked for.
    pub fn search_again(&mut self, now: Millis) {
        let request = |pattern| SearchRequest { query: Query::of_any_time(pattern, self.kind), asked_at: now };
        self.request = (!self.typed.is_empty()).then(|| Pattern::new(&self.typed, self.syntax).map(request));
        self.selected = 0;
    }

    pub fn valid_request(&self) -> Option<&SearchRequest> {
        self.request.as_ref()?.as_ref().ok()
    }
}
