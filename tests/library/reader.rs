use std::fs;
use std::path::Path;

use cch_top::transcript::{Cursor, Entry, Reader, find};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

/// Each entry as a word: a line's uuid, or the kind and the range of a fault.
fn read(path: &Path, cursor: &mut Cursor, cap: usize, most: usize) -> (Vec<String>, bool) {
    let mut reader = Reader::open(path, cursor).unwrap().with_max_line_bytes(cap);
    let mut words = Vec::new();
    while words.len() < most
        && let Some(entry) = reader.next_entry().unwrap()
    {
        words.push(match entry {
            Entry::Line(line) => line.uuid().unwrap_or_default().into_owned(),
            other => format!("{other:?}"),
        });
    }
    *cursor = serde_json::from_str(&serde_json::to_string(&reader.cursor().unwrap()).unwrap()).unwrap();
    (words, reader.restarted())
}

fn words_in(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let home = Home::new();
    read(&home.write("t.jsonl", bytes), &mut Cursor::default(), 1000, usize::MAX).0
}

fn line(id: &str) -> String {
    json!({"type": "user", "uuid": id}).to_string()
}

#[test]
fn a_line_gives_its_ids_its_range_and_its_payload() {
    let home = Home::new();
    let sidechain =
        with(reply("7"), json!({"isSidechain": true, "agentId": "a1", "parentUuid": "p", "session_id": "older"}));
    let text = jsonl([prompt("hi"), sidechain.clone()]);
    let mut reader = Reader::open(home.write("t.jsonl", &text), &Cursor::default()).unwrap();
    reader.next_entry().unwrap();
    let Some(Entry::Line(line)) = reader.next_entry().unwrap() else { panic!("no second line") };

    let ids = [line.kind(), line.uuid(), line.parent_uuid(), line.session_id(), line.agent_id()].map(Option::unwrap);
    assert_eq!(ids, ["assistant", "reply-7", "p", SESSION, "a1"]);
    assert!(line.is_sidechain() && line.compaction().is_none());
    assert_eq!(line.timestamp(), TIME.parse().ok());
    assert_eq!(text[line.range().start as usize..line.range().end as usize], sidechain.to_string());
    assert_eq!(line.payload::<Value>().unwrap(), sidechain);
    assert!(!format!("{line:?}").contains("Reply 7"));
}

#[test]
fn the_clients_compaction_boundary_is_found() {
    let home = Home::recorded("live");
    let mut found = Vec::new();
    for file in find(home.path("~/.claude")).files {
        let mut reader = Reader::open(file.path(), &Cursor::default()).unwrap();
        while let Some(Entry::Line(line)) = reader.next_entry().unwrap() {
            found.extend(
                line.compaction()
                    .map(|boundary| (boundary.trigger.unwrap(), boundary.tokens_before, boundary.tokens_after)),
            );
        }
    }
    assert_eq!(found, [("manual".to_owned(), Some(70372), Some(2945))]);
}

#[test]
fn an_unfinished_line_waits_and_a_whole_one_needs_no_newline() {
    let (home, mut cursor, second) = (Home::new(), Cursor::default(), line("b"));
    let path = home.write("t.jsonl", format!("{}\n{}", line("a"), &second[..9]));
    assert_eq!(read(&path, &mut cursor, 1000, 9).0, ["a"]);
    assert_eq!(cursor.offset(), line("a").len() as u64 + 1);
    home.append("t.jsonl", &second[9..]);
    assert_eq!(read(&path, &mut cursor, 1000, 9).0, ["b"]);
    home.append("t.jsonl", format!("\n{}\n", line("c")));
    assert_eq!(read(&path, &mut cursor, 1000, 9), (vec!["c".to_owned()], false));
}

#[test]
fn each_hazard_costs_only_itself() {
    let (a, b) = (line("a"), line("b"));
    assert_eq!(words_in(format!("{a}{b}\n")), ["a", "b"]);
    assert_eq!(words_in(format!("\u{feff}{a}\r\n\r\n  {b} \r\n")), ["a", "b"]);
    assert_eq!(words_in(format!("{a}\0\0\0\0{b}\n\0\0")), ["a", "b"]);
    assert_eq!(words_in(format!("{}\0\0{b}\n", &a[..10])), ["Damaged(0..10)", "b"]);
    assert_eq!(words_in(format!("{}\n{b}\n", &a[..10])), ["Damaged(0..10)", "b"]);
    assert_eq!(words_in(format!("// note\n[1]\n{b}\n")), ["Damaged(0..7)", "Damaged(8..11)", "b"]);
    assert_eq!(
        words_in(r#"{ "type" : "user" , "message" : {"0": 1, "content": 7, "usage": []}, "uuid" : "a" }"#),
        ["a"]
    );
    assert_eq!(words_in(b"{\"text\":\"\xff\\ud83d\",\"uuid\":\"a\"}\n"), ["a"]);
}

#[test]
fn a_record_that_follows_a_tear_at_any_byte_is_kept() {
    let torn = call("1", "Bash", json!({"command": "echo \"{\\\"a\\\": {}}\""})).to_string();
    for cut in 1..torn.len() {
        assert_eq!(
            words_in(format!("{}{}\n", &torn[..cut], line("b"))),
            [format!("Damaged(0..{cut})"), "b".to_owned()]
        );
    }
}

#[test]
fn a_payload_with_a_lone_surrogate_still_decodes() {
    let home = Home::new();
    let mut reader =
        Reader::open(home.write("t.jsonl", r#"{"text":"\\ud83d \ud83d\ude00 \ude00\ud83d"}"#), &Cursor::default())
            .unwrap();
    let Some(Entry::Line(line)) = reader.next_entry().unwrap() else { panic!("no line") };
    assert_eq!(line.payload::<Value>().unwrap(), json!({"text": "\\ud83d 😀 \u{fffd}\u{fffd}"}));
}

#[test]
fn a_line_over_the_cap_comes_back_as_its_range() {
    let (a, long) = (line("a"), line(&"x".repeat(300_000)));
    let oversize = format!("Oversize({}..{})", a.len() + 1, a.len() + 1 + long.len());
    assert_eq!(words_in(format!("{a}\n{long}\n{}\n", line("b"))), ["a", &oversize, "b"]);
    assert_eq!(words_in(format!("{a}\n{long}")), ["a"]);
    assert_eq!(words_in(format!("{}\n", line(&"x".repeat(1000 - line("").len()))))[0].len(), 1000 - line("").len());
}

#[test]
fn a_cursor_follows_a_move_and_gives_way_to_a_rewrite() {
    let (home, mut cursor) = (Home::new(), Cursor::default());
    read(&home.write("t.jsonl", line("a") + "\n"), &mut cursor, 1000, 9);
    fs::rename(home.path("t.jsonl"), home.path("moved.jsonl")).unwrap();
    assert_eq!(Reader::open(home.path("t.jsonl"), &cursor).err().unwrap().kind(), std::io::ErrorKind::NotFound);
    assert_eq!(
        read(&home.append("moved.jsonl", line("b") + "\n"), &mut cursor, 1000, 9),
        (vec!["b".to_owned()], false)
    );

    let regrown = home.write("moved.jsonl", [line("a"), line("c"), line("d"), String::new()].join("\n"));
    assert_eq!(read(&regrown, &mut cursor, 1000, 9), (["a", "c", "d"].map(String::from).to_vec(), true));
}

#[test]
fn an_error_names_the_file_and_the_cause() {
    let home = Home::new();
    let error = Reader::open(home.project(), &Cursor::default()).err().unwrap();
    assert_eq!(error.to_string(), format!("cannot read {}: it is not a regular file", home.project().display()));
}

#[derive(Clone, Debug)]
enum Step {
    /// Queues a piece of text, and writes some of what is queued.
    Append {
        piece: u8,
        padding: usize,
        share: prop::sample::Index,
    },
    Cut(prop::sample::Index),
    Replace,
    Rename,
    /// A new process, which takes this many entries from the saved cursor.
    Read(usize),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => (0..8u8, prop_oneof![0..50usize, 0..3000usize], any::<prop::sample::Index>()).prop_map(|(piece, padding, share)| Step::Append { piece, padding, share }),
        1 => any::<prop::sample::Index>().prop_map(Step::Cut),
        1 => prop_oneof![Just(Step::Replace), Just(Step::Rename)],
        4 => (1..6usize).prop_map(Step::Read),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..Default::default() })]

    #[test]
    fn any_appends_cuts_and_restarts_end_where_a_fresh_read_does(steps in prop::collection::vec(step(), 1..40)) {
        const CAP: usize = 200_000;
        let home = Home::new();
        let (mut path, mut cursor, mut seen, mut queued) = (home.write("0.jsonl", ""), Cursor::default(), Vec::new(), Vec::new());
        for (number, step) in steps.into_iter().enumerate() {
            let mut bytes = fs::read(&path).unwrap();
            match step {
                Step::Append { piece, padding, share } => {
                    let record = json!({"type": "user", "text": "é\"".repeat(padding), "uuid": number.to_string()}).to_string();
                    queued.extend(match piece {
                        0 => record,
                        1 => format!("{record}\r\n"),
                        2 => format!("\0\0{record}\n"),
                        3 => format!("{}\n", &record[..12]),
                        4 if padding < 5 => format!("\n{}\n", line(&format!("{number}-").repeat(CAP))),
                        _ => format!("{record}\n"),
                    }.into_bytes());
                    let written = if piece % 2 == 0 { share.index(queued.len()) } else { queued.len() };
                    bytes.extend(queued.drain(..written));
                    fs::write(&path, bytes).unwrap();
                }
                Step::Cut(length) => fs::write(&path, &bytes[..length.index(bytes.len() + 1)]).unwrap(),
                Step::Replace => fs::rename(home.write("new", [line("first").as_bytes(), b"\n", &bytes].concat()), &path).unwrap(),
                Step::Rename => {
                    let moved = home.path(&format!("{number}-moved.jsonl"));
                    fs::rename(std::mem::replace(&mut path, moved.clone()), moved).unwrap();
                }
                Step::Read(most) => {
                    let (words, restarted) = read(&path, &mut cursor, CAP, most);
                    seen.retain(|_| !restarted);
                    seen.extend(words);
                }
            }
        }
        // A cut can leave damage that was reported at the end of the file, where it would pass for an unfinished line.
        fs::write(&path, [fs::read(&path).unwrap(), b"\n".to_vec()].concat()).unwrap();
        let (words, restarted) = read(&path, &mut cursor, CAP, usize::MAX);
        seen.retain(|_| !restarted);
        seen.extend(words);
        let mut fresh = Cursor::default();
        prop_assert_eq!(seen, read(&path, &mut fresh, CAP, usize::MAX).0);
        prop_assert_eq!(cursor, fresh);
    }
}
