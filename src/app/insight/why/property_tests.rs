//! Whatever a transcript holds, the parts of a context add up to its size, and prompts and parts to what was spent.

use serde_json::{Value, json};

use super::*;
use crate::app::history::batch::{Depth, ScanBatch, ScanOptions};
use crate::app::history::memory::MemoryStore;
use crate::app::insight::context::SessionContext;
use crate::cost::total::Pricer;
use crate::cost::{Money, Prices};
use crate::support::Home;
use crate::support::lines::*;
use crate::system::time::Millis;
use crate::transcript::{Cursor, Reader, TranscriptFile};

struct RandomSession {
    random: fastrand::Rng,
    text: String,
    lines: usize,
    context: u64,
}

impl RandomSession {
    fn words(&mut self) -> String {
        "word ".repeat(self.random.usize(..400))
    }

    fn earlier_line(&mut self) -> String {
        format!("line-{}", self.random.usize(..=self.lines))
    }

    fn reply(&mut self) -> Value {
        self.context = match self.random.u8(..12) {
            0 => self.random.u64(..=self.context),
            1 => self.random.u64(..1 << 40),
            _ => self.context + self.random.u64(..3000),
        };
        let read = if self.random.u8(..4) == 0 { 0 } else { self.random.u64(..=self.context) };
        let written = self.random.u64(..=self.context - read);
        let thinking = self.random.bool().then(|| json!({"thinking_tokens": self.random.u64(..900)}));
        let usage = json!({"input_tokens": self.context - read - written, "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written, "output_tokens": self.random.u64(..900), "output_tokens_details": thinking});
        let block = match self.random.u8(..3) {
            0 => json!({"type": "thinking", "thinking": ""}),
            1 => json!({"type": "text", "text": self.words()}),
            _ => {
                json!({"type": "tool_use", "id": format!("toolu_{}", self.random.u8(..4)), "name": "Bash", "input": {"command": "ls"}})
            }
        };
        let model = ["claude-opus-4-6", "claude-haiku-4-5", "unpriced"][self.random.usize(..12).saturating_sub(9)];
        let stop = self.random.bool().then_some("tool_use");
        let id = (self.lines - self.random.usize(..3).min(self.lines)).to_string();
        with(reply(&id), json!({"message": {"model": model, "usage": usage, "content": [block], "stop_reason": stop}}))
    }

    fn add_line(&mut self) {
        let line = match self.random.u8(..20) {
            0..7 => self.reply(),
            7..10 => prompt(&self.words()),
            10..14 => result(&self.random.u8(..5).to_string(), &self.words()),
            14 => record("user", json!({"message": {"content": [{"type": "image"}]}})),
            15 => {
                let kept = json!({"preservedMessages": {"uuids": [self.earlier_line(), self.earlier_line()]}});
                record("system", json!({"subtype": "compact_boundary", "compactMetadata": kept}))
            }
            16 => {
                let tools =
                    self.random.bool().then(|| json!([{"name": "mcp__db__query", "description": self.words()}]));
                let snapshot = json!({"type": "prompt_snapshot", "systemPrompt": [self.words()], "tools": tools});
                record("attachment", json!({"attachment": snapshot}))
            }
            17 => with(self.reply(), json!({"isSidechain": true, "agentId": "a1"})),
            18 => {
                record("attachment", json!({"attachment": {"type": "date"}, "rendered": [{"content": self.words()}]}))
            }
            _ => return self.text += "{\"type\":\"user\",\"message\":{\"content\":\"torn\n",
        };
        let parent = if self.random.u8(..8) == 0 { self.earlier_line() } else { format!("line-{}", self.lines) };
        self.lines += 1;
        let time = jiff::Timestamp::from_second(1_790_000_000 + 50 * self.lines as i64).unwrap();
        let line = with(at(time, line), json!({"uuid": format!("line-{}", self.lines), "parentUuid": parent}));
        self.text += &jsonl([line]);
    }
}

fn summed_up(context: &SessionContext) -> Vec<Vec<(String, u64)>> {
    let labelled =
        |thread| context.latest_parts(thread).into_iter().map(|(part, tokens)| (part.label(), tokens)).collect();
    context.threads.values().map(labelled).collect()
}

#[test]
fn parts_always_add_up_and_reading_in_steps_changes_nothing() {
    let (home, prices) = (Home::new(), Prices::builtin());
    for seed in 0..150 {
        let mut session =
            RandomSession { random: fastrand::Rng::with_seed(seed), text: String::new(), lines: 0, context: 9000 };
        let mut followed = SessionContext::new(Default::default());
        let mut file = TranscriptFile::at(&home.write(TRANSCRIPT, "")).unwrap();
        for _ in 0..4 {
            (0..20).for_each(|_| session.add_line());
            file = TranscriptFile::at(&home.append(TRANSCRIPT, std::mem::take(&mut session.text))).unwrap();
            while followed.read(vec![&file], session.random.u64(1..20_000)) {}
        }
        let context = SessionContext::of_files(vec![&file], Default::default());
        assert_eq!(summed_up(&followed), summed_up(&context), "seed {seed}");
        for thread in context.threads.values() {
            for step in thread.measured_steps() {
                assert_eq!(thread.parts_at(step).map(|(_, tokens)| tokens).sum::<u64>(), step.tokens, "seed {seed}");
            }
        }

        let options = ScanOptions { depth: Depth::Everything, may_skip_lines: false, recount_until: None };
        let read = ScanBatch::read(&file, &mut Reader::open(file.path(), &Cursor::default()).unwrap(), options);
        let mut store = MemoryStore::default();
        store.save(read.unwrap().batch);
        let history = &store.histories(&[])[SESSION];
        for period in [Millis::MIN..Millis::MAX, 1_790_001_000_000..1_790_002_800_000] {
            let why = explain(SESSION, history, &context, &period, &prices);
            let spent = Pricer::new(&prices).total(history.sums.iter().filter(|sum| period.contains(&sum.key.time)));
            let of_prompts: Money = why.prompts.iter().map(|prompt| prompt.cost).sum();
            let of_parts: Money = why.parts.values().map(|part| part.cost).sum();
            assert_eq!(
                [why.cost, of_prompts + why.unexplained, of_parts + why.unexplained],
                [spent.cost; 3],
                "seed {seed}"
            );
        }
    }
}
