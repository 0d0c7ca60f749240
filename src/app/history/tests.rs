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

fn bytes_in_memory(history: &History) -> usize {
    if let Backend::Memory(held) = &history.storage.backend { held.bytes() } else { 0 }
}

fn requests_in_memory(history: &History) -> u64 {
    let Backend::Memory(held) = &history.storage.backend else { return 0 };
    held.spend(&[]).sums.iter().map(|sum| sum.counts.requests).sum()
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

    home.write(TRANSCRIPT, replies(0..3));
    assert_eq!((total_now(&mut history).as_str(), requests_in_memory(&history)), ("$3.00", 3));
    history.storage.max_in_memory = Some(bytes_in_memory(&history));
    home.write(&elsewhere, replies(2..5));
    assert_eq!((total_now(&mut history).as_str(), bytes_in_memory(&history)), ("$5.00", 0));
    home.append(&elsewhere, replies(0..6));
    assert_eq!((total_now(&mut history).as_str(), bytes_in_memory(&history)), ("$6.00", 0));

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

#[test]
fn spend_that_was_loaded_ahead_is_brought_up_to_date() {
    let home = Home::new();
    let (store, folders) = (home.path("~/history.db"), [home.path("~/.claude")]);
    let total = || {
        let mut history = open(&home, &folders, &store);
        history.expect_spend();
        total_now(&mut history)
    };
    let in_session = |session: &str, id| with(reply(id), serde_json::json!({"sessionId": session}));
    home.write(TRANSCRIPT, replies(0..2));
    let fork =
        home.write(&TRANSCRIPT.replace(SESSION, "fork"), jsonl([in_session("fork", "0"), in_session("fork", "2")]));
    home.write(&TRANSCRIPT.replace(SESSION, "other"), jsonl([in_session("other", "9")]));
    assert_eq!([total(), total()], ["$4.00", "$4.00"]);

    std::fs::remove_file(fork).unwrap();
    home.append(TRANSCRIPT, replies(2..4));
    assert_eq!([total(), total()], ["$5.00", "$5.00"]);
}

#[test]
fn a_history_of_many_steps_is_stored_whole() {
    let home = Home::new();
    let (store, folders) = (home.path("~/history.db"), [home.path("~/.claude")]);
    let filler =
        jsonl([serde_json::json!({"type": "filler", "text": "x".repeat(SMALLEST_STEP_BYTES as usize * 2 / 3)})]);
    for file in 0..5 {
        // Each file repeats half of the one before, so a batch holds both new and stored requests.
        home.write(&TRANSCRIPT.replace(SESSION, &file.to_string()), replies(file * 50..file * 50 + 100) + &filler);
    }
    assert_eq!(total_now(&mut open(&home, &folders, &store)), "$300.00");
    std::fs::remove_dir_all(folders[0].join("projects")).unwrap();
    assert_eq!(total_now(&mut open(&home, &folders, &store)), "$300.00");
}

#[test]
fn a_report_of_spend_stores_the_meta_files_of_a_session_that_went_on() {
    let home = Home::new();
    let (folders, store) = ([home.path("~/.claude")], home.path("~/history.db"));
    let meta = TRANSCRIPT.replace(".jsonl", "/subagents/agent-a1.meta.json");
    for (id, description) in ["Survey", "Survey again"].into_iter().enumerate() {
        home.write(&meta, serde_json::json!({"description": description}).to_string());
        home.append(TRANSCRIPT, replies(id..id + 1));
        total_now(&mut History { needed: Depth::Spend, ..open(&home, &folders, &store) });
        let query = "SELECT description FROM threads WHERE agent_id = 'a1'";
        let stored = rusqlite::Connection::open(&store).unwrap().query_row(query, [], |row| row.get(0));
        assert_eq!(stored.ok(), Some(description.to_owned()));
    }
}
