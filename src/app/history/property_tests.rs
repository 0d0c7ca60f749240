//! No sequence of moves, forks, deletions, rescans and restarts changes a total.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::support::Home;
use crate::support::lines::{at, jsonl, reply, with};

/// What the API, or a gateway before it, does with ids.
#[derive(Clone, Copy, Debug)]
enum Ids {
    FirstParty,
    /// Each session counts from 1, and there is neither a request id nor Claude Code's own.
    Counted,
    AllTheSame,
}

/// A `usize` picks one of the transcripts that exist.
#[derive(Clone, Debug)]
enum Step {
    Start(Ids),
    Reply(usize),
    Fork(usize),
    MoveTranscript(usize),
    /// Claude Code's clean-up, which comes long after a transcript was last written.
    Delete(usize),
    Rewrite(usize),
    Scan,
    Restart,
    RenameHome,
    MoveConfigFolder,
    ChangeCountingRules,
    DamageStore,
}

struct Transcript {
    session: String,
    project: usize,
    ids: Ids,
    lines: Vec<Value>,
}

struct World {
    root: Home,
    home: PathBuf,
    config_name: String,
    transcripts: Vec<Transcript>,
    history: Option<History>,
    /// Gives each new thing a number of its own.
    counter: usize,
    requests: u64,
}

impl World {
    fn config_dir(&self) -> PathBuf {
        self.home.join(&self.config_name)
    }

    fn path_of(&self, transcript: &Transcript) -> PathBuf {
        self.config_dir().join(format!("projects/-{}/{}.jsonl", transcript.project, transcript.session))
    }

    fn write(&self, index: usize) {
        let path = self.path_of(&self.transcripts[index]);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, jsonl(self.transcripts[index].lines.clone())).unwrap();
    }

    fn scan(&mut self) -> (u64, u64) {
        let (config_dirs, store) = (&[self.config_dir()], self.home.join("history.db"));
        let places = Places::new(&self.home, &self.home).with_managed_dir(self.root.managed());
        let places = &places.with_config_dir(self.config_dir());
        let history = self.history.get_or_insert_with(|| {
            let secrets = &SecretWatcher::new(places, config_dirs);
            let sources =
                HistorySources { places, config_dirs, store: Some(&store), prices: &Prices::default(), secrets };
            History::new(&sources, Depth::Everything)
        });
        history.find_all_changes();
        history.catch_up(|_| {});
        let sums = history.spend().sums;
        (sums.iter().map(|sum| sum.counts.requests).sum(), sums.iter().map(|sum| sum.counts.tokens.output).sum())
    }

    /// Adds a reply of two lines, the first with a placeholder for its output.
    fn reply(&mut self, index: usize) {
        self.requests += 1;
        let (number, transcript) = (self.counter, &mut self.transcripts[index]);
        let ids = match transcript.ids {
            Ids::FirstParty => json!({}),
            Ids::Counted => json!({"requestId": null, "message": {"id": format!("gen-{}", transcript.lines.len())}}),
            Ids::AllTheSame => {
                json!({"requestRef": format!("00000000-0000-4000-8000-{number:012}"), "message": {"id": "same"}})
            }
        };
        let line = with(with(reply(&number.to_string()), ids), json!({"sessionId": transcript.session}));
        let line = at(crate::system::time::timestamp(1_790_000_000_000 + number as i64 * 70_000), line);
        transcript.lines.extend([with(line.clone(), json!({"message": {"usage": {"output_tokens": 1}}})), line]);
        self.write(index);
    }

    fn alter_store(&mut self, sql: &str) {
        self.scan();
        self.history = None;
        rusqlite::Connection::open(self.home.join("history.db")).unwrap().execute_batch(sql).unwrap();
    }

    fn take(&mut self, step: &Step) {
        self.counter += 1;
        let (count, name) = (self.transcripts.len(), self.counter.to_string());
        match *step {
            Step::Start(ids) => {
                self.transcripts.push(Transcript { session: name, project: 0, ids, lines: Vec::new() });
                self.reply(count);
            }
            Step::Scan => assert_eq!(self.scan(), (self.requests, self.requests * 100_000)),
            Step::Restart => self.history = None,
            Step::RenameHome => {
                self.scan();
                self.history = None;
                let new = self.root.path(&format!("/home-{name}"));
                fs::rename(std::mem::replace(&mut self.home, new), &self.home).unwrap();
            }
            Step::ChangeCountingRules => {
                self.alter_store("UPDATE state SET counting_version = 1; UPDATE requests SET counting_version = 1");
            }
            Step::DamageStore => {
                self.alter_store("UPDATE sums SET requests = 'many'; UPDATE sessions SET outline = '{'")
            }
            _ if count == 0 => {}
            Step::MoveConfigFolder => {
                self.scan();
                self.history = None;
                let old = self.config_dir();
                self.config_name = format!(".claude-{name}");
                fs::rename(old, self.config_dir()).unwrap();
                self.scan();
            }
            Step::Reply(pick) => self.reply(pick % count),
            Step::Rewrite(pick) => {
                fs::remove_file(self.path_of(&self.transcripts[pick % count])).unwrap();
                self.write(pick % count);
            }
            Step::Fork(pick) => {
                let original = &self.transcripts[pick % count];
                let copy = |line: &Value| {
                    let first_session = line.get("requestSessionId").unwrap_or(&line["sessionId"]);
                    with(line.clone(), json!({"sessionId": name, "requestSessionId": first_session}))
                };
                let lines = original.lines.iter().map(copy).collect();
                self.transcripts.push(Transcript { session: name, lines, ..*original });
                self.write(count);
            }
            Step::MoveTranscript(pick) => {
                let old = self.path_of(&self.transcripts[pick % count]);
                self.transcripts[pick % count].project = self.counter;
                let new = self.path_of(&self.transcripts[pick % count]);
                fs::create_dir_all(new.parent().unwrap()).and_then(|()| fs::rename(old, new)).unwrap();
            }
            Step::Delete(pick) => {
                self.scan();
                let transcript = self.transcripts.remove(pick % count);
                fs::remove_file(self.path_of(&transcript)).unwrap();
            }
        }
    }
}

fn step() -> impl Strategy<Value = Step> {
    let pick = || 0..8usize;
    prop_oneof![
        2 => prop::sample::select(&[Ids::FirstParty, Ids::Counted, Ids::AllTheSame]).prop_map(Step::Start),
        3 => pick().prop_map(Step::Reply),
        3 => pick().prop_map(Step::Fork),
        1 => pick().prop_map(Step::MoveTranscript),
        2 => pick().prop_map(Step::Delete),
        1 => pick().prop_map(Step::Rewrite),
        3 => prop::sample::select(&[Step::Scan, Step::Restart]),
        3 => prop::sample::select(&[Step::RenameHome, Step::MoveConfigFolder, Step::ChangeCountingRules, Step::DamageStore]),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_sequence_of_steps_changes_a_total(steps in prop::collection::vec(step(), 1..40)) {
        let root = Home::new();
        let mut world = World {
            home: root.home(),
            root,
            config_name: ".claude".to_owned(),
            transcripts: Vec::new(),
            history: None,
            counter: 0,
            requests: 0,
        };
        for step in steps.iter().chain([&Step::Scan, &Step::Restart, &Step::Scan]) {
            world.take(step);
        }
    }
}
