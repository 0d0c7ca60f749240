//! The screen's search of all sessions. Each key makes a new request, which ends the work on the one before.

use std::sync::Arc;

use foldhash::HashMap;

use super::hit::Hit;
use super::newest_first::Search;
use super::passage::Passage;
use super::query::Query;
use crate::app::insight::request::{PageRequest, RequestSources, StepResult};
use crate::system::time::Millis;

const MAX_ROWS: usize = 100;
/// One talkative session must not hide the others. The reader leads to its other matches.
const ROWS_PER_SESSION: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SearchRequest {
    pub query: Query,
    /// Asking again later searches again.
    pub asked_at: Millis,
}

pub(crate) struct Found {
    pub session: String,
    pub time: Millis,
    /// `None` for a session of which only the title matches.
    pub hit: Option<Hit>,
    pub passage: Passage,
}

#[derive(Clone, Default)]
pub(crate) struct SearchResults {
    /// The newest comes first.
    pub rows: Vec<Arc<Found>>,
    /// How many matches each session has, with those that have no row.
    pub counts: HashMap<String, usize>,
    pub is_searching: bool,
    /// Whether older matches were left out, because there are enough rows.
    pub is_cut_short: bool,
    /// How many sessions could be searched only by their titles.
    pub title_only_sessions: usize,
    pub warnings: Vec<String>,
}

impl PageRequest for SearchRequest {
    type Response = SearchResults;
    type Saved = Option<(Search, SearchResults)>;

    fn step(&self, saved: &mut Self::Saved, sources: RequestSources) -> StepResult<SearchResults> {
        // At the program's start, the files have not been listed yet.
        if sources.sessions.iter().all(|session| session.history.summary.last_at().is_none()) {
            return StepResult::Complete(SearchResults::default());
        }
        let (search, results) = saved.get_or_insert_with(|| {
            let search = Search::new(self.query.clone(), sources.tracker.files.all().cloned()).in_short_steps();
            (search, SearchResults { is_searching: true, ..SearchResults::default() })
        });
        if results.is_searching {
            for hit in search.next_hits() {
                results.add(hit, &self.query, sources);
            }
            results.is_searching = !search.is_finished() && !results.is_cut_short;
            results.warnings = search.warnings.iter().cloned().collect();
            if !results.is_searching {
                results.add_titles(&self.query, sources);
            }
        }
        if results.is_searching { StepResult::Partial(results.clone()) } else { StepResult::Complete(results.clone()) }
    }
}

impl SearchResults {
    fn add(&mut self, hit: Hit, query: &Query, sources: RequestSources) {
        self.is_cut_short |= self.rows.len() >= MAX_ROWS;
        if self.is_cut_short {
            return;
        }
        let count = self.counts.entry(hit.thread.session.clone()).or_default();
        *count += 1;
        if *count <= ROWS_PER_SESSION
            && let Some(passage) = Passage::of(&hit, query, sources.tracker.secrets())
        {
            self.rows.push(Arc::new(Found {
                session: hit.thread.session.clone(),
                time: hit.time,
                hit: Some(hit),
                passage,
            }));
        }
    }

    fn add_titles(&mut self, query: &Query, sources: RequestSources) {
        for session in sources.sessions.iter().filter(|_| query.kinds.is_empty()) {
            self.title_only_sessions +=
                usize::from(session.pid.is_none() && sources.tracker.files_of(&session.id).is_empty());
            if self.counts.contains_key(&session.id) {
                continue;
            }
            let title = session.title.as_deref().filter(|title| query.pattern.find(title).is_some());
            if let Some(title) = title.filter(|_| self.rows.len() < MAX_ROWS) {
                let passage = Passage::around(title, &query.pattern, sources.tracker.secrets());
                let time = session.last_at.unwrap_or_default();
                self.counts.insert(session.id.clone(), 1);
                self.rows.push(Arc::new(Found { session: session.id.clone(), time, hit: None, passage }));
            }
        }
    }
}
