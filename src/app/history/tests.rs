use super::*;
use crate::cost::Prices;
use crate::cost::total::Pricer;
use crate::support::Home;
use crate::support::lines::*;

fn replies(ids: std::ops::Range<usize>) -> String {
    jsonl(ids.map(|id| reply(&id.to_string())))
}

fn total_now(history: &mut History) -> String {
    history.find_all_changes();
    history.catch_up(|_| {});
    Pricer::new(&Prices::builtin()).total(&history.spend().sums).cost.to_string()
}

#[test]
fn records_that_outgrow_memory_move_to_a_temporary_store() {
    let (home, elsewhere) = (Home::new(), TRANSCRIPT.replace(".claude", ".work"));
    let store = home.write("~/history.db", "This is no database, but it is long enough to be taken for one.");
    let folders = [home.path("~/.claude"), home.path("~/.work")];
    let places = crate::Places::new(home.home(), home.project()).with_managed_dir(home.managed());
    let mut history = History::open(&folders, Some(&store), Depth::Everything, SecretWatcher::new(&places, &folders));
    history.max_in_memory = Some(3);

    home.write(TRANSCRIPT, replies(0..3));
    assert_eq!((total_now(&mut history).as_str(), history.records_in_memory()), ("$3.00", 3));
    home.write(&elsewhere, replies(2..5));
    assert_eq!((total_now(&mut history).as_str(), history.records_in_memory()), ("$5.00", 0));
    home.append(&elsewhere, replies(0..6));
    assert_eq!((total_now(&mut history).as_str(), history.records_in_memory()), ("$6.00", 0));

    assert_eq!(history.histories(Selection::All).histories[SESSION].summary.cwd(), Some("/shop"));
    assert!(matches!(&history.warnings()[..], [warning] if warning.contains("history.db: it is damaged")));
}

#[test]
fn a_large_history_is_whole_when_its_store_fails_during_a_query() {
    let home = Home::new();
    let (store, folders) = (home.path("~/history.db"), [home.path("~/.claude")]);
    let places = crate::Places::new(home.home(), home.project()).with_managed_dir(home.managed());
    let mut history = History::open(&folders, Some(&store), Depth::Everything, SecretWatcher::new(&places, &folders));
    history.max_in_memory = Some(3);
    home.write(TRANSCRIPT, replies(0..5));
    assert_eq!(total_now(&mut history), "$5.00");

    rusqlite::Connection::open(&store).unwrap().execute_batch("DROP TABLE sums").unwrap();
    assert_eq!(Pricer::new(&Prices::builtin()).total(&history.spend().sums).cost.to_string(), "$5.00");
    assert!(matches!(&history.warnings()[..], [warning] if warning.contains("history.db")));
}
