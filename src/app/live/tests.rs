//! Setting old sessions aside changes nothing that is shown.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::Places;
use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::history::{Depth, History, HistorySources, Selection, SessionHistories};
use crate::app::time::DAY;
use crate::cost::Prices;
use crate::support::Home;
use crate::support::lines::{at, jsonl, reply, with};
use crate::system::time::{Millis, timestamp};

const NOW: Millis = 1_790_000_000_000;
const IDS: [&str; 6] = ["leadlead-1", "mate", "earlier", "later", "alone", "recent"];

fn histories(home: &Home, places: &Places) -> SessionHistories {
    for (index, id) in IDS.into_iter().enumerate() {
        let time = if id == "recent" { NOW - DAY / 2 } else { NOW - 9 * DAY + index as Millis };
        let mut lines = vec![at(timestamp(time), reply(id))];
        match id {
            "mate" => lines[0] = with(lines[0].clone(), json!({"teamName": "session-leadlead", "agentName": "scout"})),
            "earlier" => lines.push(json!({"type": "continued-in", "continuedInSessionId": "later"})),
            _ => {}
        }
        let lines = lines.into_iter().map(|line| with(line, json!({"sessionId": id})));
        home.write(&format!("~/.claude/projects/-shop/{id}.jsonl"), jsonl(lines));
    }
    let config_dirs = &[places.config_dir().to_owned()];
    let (prices, secrets) = (&Prices::default(), &SecretWatcher::new(places, config_dirs));
    let mut history =
        History::new(&HistorySources { places, config_dirs, store: None, prices, secrets }, Depth::Everything);
    history.find_all_changes();
    history.catch_up(|_| {});
    history.histories(Selection::All).histories
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn sessions_may_be_loaded_in_any_order_and_again(order in Just([IDS, IDS].concat()).prop_shuffle()) {
        let home = Home::new();
        let places = Places::new(home.home(), home.project()).with_managed_dir(home.managed());
        let (all, config_dirs) = (histories(&home, &places), [places.config_dir().to_owned()]);
        let secrets = SecretWatcher::new(&places, &config_dirs);
        let mut tracker = SessionTracker::new(&places, &config_dirs, Prices::default().into(), secrets);
        let mut loaded = Vec::new();
        for id in order {
            tracker.add_histories([(id.to_owned(), all[id].clone())].into_iter().collect());
            loaded.extend((!loaded.contains(&id)).then_some(id));
            let sessions = tracker.sessions(NOW);
            assert_eq!(sessions.len(), loaded.len());
            assert_eq!(tracker.sums().map(|sum| sum.counts.requests).sum::<u64>(), loaded.len() as u64);
            for (inner, outer) in [("mate", "leadlead-1"), ("earlier", "later")] {
                let shown_under = sessions.iter().find(|it| it.id == inner).and_then(|it| it.belongs_to.as_deref());
                assert_eq!(shown_under, (loaded.contains(&inner) && loaded.contains(&outer)).then_some(outer));
            }
        }
        let changing = tracker.changing_sessions(NOW + 3 * DAY);
        assert!(changing.iter().any(|it| it.id == "recent") && changing.iter().all(|it| it.id != "alone"));
    }
}
