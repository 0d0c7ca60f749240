use super::*;
use crate::cost::total::Pricer;
use crate::support::Home;
use crate::support::lines::*;

fn replies(ids: std::ops::Range<usize>) -> String {
    jsonl(ids.map(|id| reply(&id.to_string())))
}

fn open(home: &Home, config_dirs: &[PathBuf], store: &Path) -> History {
    let places = &Places::new(home.home(), home.project()).with_managed_dir(home.managed());
    let secrets = &SecretWatcher::new(places, config_dirs);
    let sources = HistorySources { places, config_dirs, store: Some(store), prices: &Prices::builtin(), secrets };
    History::new(&sources, Depth::Everything)
}

fn records_in_memory(history: &History) -> usize {
    if let Backend::Memory(batch) = &history.storage.backend { batch.records() } else { 0 }
}

fn total_now(history: &mut History) -> String {
    history.find_all_changes();
    history.catch_up(|_| {});
    Pricer::new(&Prices::builtin()).total(&history.spend().sums).cost.to_string()
}

#[test]
fn records_that_outgrow_memory_move_to_a_temporary_store() {
    let (home, elsewhere) = (Home::new(), TRANSCRIPT.replace(".claude", ".work"));
    let store = home.path("~/history.db");
    rusqlite::Connection::open(&store).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    let folders = [home.path("~/.claude"), home.path("~/.work")];
    let mut history = open(&home, &folders, &store);
    history.storage.max_in_memory = Some(3);

    home.write(TRANSCRIPT, replies(0..3));
    assert_eq!((total_now(&mut history).as_str(), records_in_memory(&history)), ("$3.00", 3));
    home.write(&elsewhere, replies(2..5));
    assert_eq!((total_now(&mut history).as_str(), records_in_memory(&history)), ("$5.00", 0));
    home.append(&elsewhere, replies(0..6));
    assert_eq!((total_now(&mut history).as_str(), records_in_memory(&history)), ("$6.00", 0));

    assert_eq!(history.histories(Selection::All).histories[SESSION].summary.cwd(), Some("/shop"));
    assert!(matches!(&history.warnings()[..], [warning] if warning.contains("history.db: it is some other")));
}

#[test]
fn a_large_history_is_whole_when_its_store_fails_during_a_query() {
    let home = Home::new();
    let (store, folders) = (home.path("~/history.db"), [home.path("~/.claude")]);
    let mut history = open(&home, &folders, &store);
    history.storage.max_in_memory = Some(3);
    home.write(TRANSCRIPT, replies(0..5));
    assert_eq!(total_now(&mut history), "$5.00");

    rusqlite::Connection::open(&store).unwrap().execute_batch("DROP TABLE sums").unwrap();
    assert_eq!(Pricer::new(&Prices::builtin()).total(&history.spend().sums).cost.to_string(), "$5.00");
    assert!(matches!(&history.warnings()[..], [warning] if warning.contains("history.db")));
}
