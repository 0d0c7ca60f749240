//! Turns `assets/demo.json` into timed writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::system::time::{DAY, Millis, SECOND, timestamp};

#[derive(Deserialize)]
pub(super) struct Script {
    pub project: String,
    pub not_executable: Vec<String>,
    files: BTreeMap<String, Value>,
    hook_runs: Vec<HookRun>,
    /// For the chart of recent days: the title of each earlier day's session, and its count of replies.
    earlier_days: Vec<(String, usize)>,
    sessions: Vec<Part>,
}

/// What a hook of the project does at each call of a tool.
#[derive(Deserialize)]
struct HookRun {
    event: String,
    tool: String,
    command: String,
    seconds: f64,
    status: u8,
    stderr: String,
}

/// A session, or an agent.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    /// The session's folder, or the agent's type.
    name: String,
    title: String,
    model: String,
    /// Seconds from the start of the demo.
    starts: f64,
    context: u64,
    print_mode: bool,
    prompt: String,
    steps: Vec<Step>,
}

/// The first number is how many seconds the model takes, and the second how many the tool does.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Think(f64, String),
    Say(f64, String),
    Call(f64, String, Value, f64, String),
    /// Waits for permission, for good.
    Ask(f64, String, Value),
    Agents(f64, Vec<Part>),
    Fail(f64, String),
}

pub(super) struct Cue {
    pub time: Millis,
    pub file: PathBuf,
    pub content: Value,
}

/// Writes one thread.
#[derive(Clone)]
struct Actor<'a> {
    script: &'a Script,
    part: &'a Part,
    cwd: PathBuf,
    session: String,
    agent: Option<String>,
    file: PathBuf,
    time: Millis,
    context: u64,
}

impl Script {
    pub fn bundled() -> serde_json::Result<Self> {
        serde_json::from_str(include_str!("../../../assets/demo.json"))
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, String)> {
        let text = |content: &Value| content.as_str().map_or_else(|| format!("{content:#}\n"), str::to_owned);
        self.files.iter().map(move |(name, content)| (name.as_str(), text(content)))
    }

    /// In order of time.
    pub fn cues(&self, home: &Path, now: Millis) -> Vec<Cue> {
        let earlier = (1..).zip(&self.earlier_days).map(|(days, (title, replies))| Part {
            name: self.project.clone(),
            title: title.clone(),
            prompt: title.clone(),
            model: self.sessions[0].model.clone(),
            starts: (-days * DAY / SECOND) as f64,
            context: 200_000,
            steps: (1..=*replies).map(|step| Step::Say(20.0, format!("Step {step} is done."))).collect(),
            ..Part::default()
        });
        let (earlier, mut cues): (Vec<_>, _) = (earlier.collect(), Vec::new());
        let trusted =
            json!({"projects": {home.join(&self.project).to_string_lossy(): {"hasTrustDialogAccepted": true}}});
        cues.push(Cue { time: 0, file: home.join(".claude.json"), content: trusted });
        for (number, part) in (1..).zip(self.sessions.iter().chain(&earlier)) {
            let session = format!("{:08x}-0000-4000-8000-000000000000", 0x9e37_79b9_u32.wrapping_mul(number));
            let file = home.join(format!(".claude/projects/-{}/{session}.jsonl", part.name));
            let (cwd, time) = (home.join(&part.name), now + millis(part.starts));
            let mut actor = Actor { script: self, part, cwd, session, agent: None, file, time, context: part.context };
            actor.line(&mut cues, "ai-title", json!({"aiTitle": part.title}));
            let (start, state_file) = (time, home.join(format!(".claude/sessions/{number}.json")));
            actor.perform(&mut cues);
            if part.print_mode || number as usize > self.sessions.len() {
                actor.line(&mut cues, "cost-state", json!({}));
                continue;
            }
            let last = if matches!(part.steps.last(), Some(Step::Ask(..))) { "waiting" } else { "idle" };
            for (time, status) in [(start, "busy"), (actor.time, last)] {
                // A state is believed only while its process lives.
                let content = json!({"pid": std::process::id(), "sessionId": actor.session, "status": status,
                    "waitingFor": "permission prompt", "statusUpdatedAt": time});
                cues.push(Cue { time, file: state_file.clone(), content });
            }
        }
        cues.sort_by_key(|cue| cue.time);
        cues
    }
}

fn millis(seconds: f64) -> Millis {
    (seconds * SECOND as f64) as Millis
}

impl<'a> Actor<'a> {
    fn perform(&mut self, cues: &mut Vec<Cue>) {
        self.line(cues, "user", json!({"message": {"role": "user", "content": self.part.prompt}}));
        for (index, step) in self.part.steps.iter().enumerate() {
            self.line(cues, "api-request", json!({}));
            let (Step::Think(pause, ..)
            | Step::Say(pause, ..)
            | Step::Call(pause, ..)
            | Step::Ask(pause, ..)
            | Step::Agents(pause, ..)
            | Step::Fail(pause, ..)) = step;
            self.time += millis(*pause);
            let stop = if index + 1 == self.part.steps.len() { "end_turn" } else { "tool_use" };
            match step {
                Step::Think(_, text) => self.reply(cues, json!({"type": "thinking", "thinking": text}), stop),
                Step::Say(_, text) => self.reply(cues, json!({"type": "text", "text": text}), stop),
                Step::Ask(_, tool, input) => drop(self.call(cues, tool, input)),
                Step::Call(_, tool, input, seconds, output) => {
                    let id = self.call(cues, tool, input);
                    self.run_hooks(cues, "PreToolUse", tool, &id);
                    self.time += millis(*seconds);
                    self.result(cues, &id, output, Value::Null);
                    self.run_hooks(cues, "PostToolUse", tool, &id);
                }
                Step::Agents(_, parts) => {
                    let ends: Vec<_> = parts.iter().map(|part| self.launch(cues, part)).collect();
                    self.time = ends.into_iter().max().unwrap_or(self.time);
                }
                Step::Fail(_, text) => {
                    let message = json!({"model": "<synthetic>", "content": [{"type": "text", "text": text}]});
                    self.line(cues, "assistant", json!({"isApiErrorMessage": true, "message": message}));
                }
            }
        }
    }

    /// Returns when the agent ends.
    fn launch(&mut self, cues: &mut Vec<Cue>, part: &'a Part) -> Millis {
        let input = json!({"subagent_type": part.name, "description": part.title, "prompt": part.prompt});
        let (call, id) = (self.call(cues, "Agent", &input), format!("a{:016x}", cues.len()));
        let folder = if self.agent.is_some() {
            self.file.with_file_name("")
        } else {
            self.file.with_extension("").join("subagents")
        };
        let meta =
            json!({"agentType": part.name, "description": part.title, "toolUseId": call, "parentAgentId": self.agent});
        cues.push(Cue { time: self.time, file: folder.join(format!("agent-{id}.meta.json")), content: meta });
        let file = folder.join(format!("agent-{id}.jsonl"));
        let mut child = Self { part, agent: Some(id.clone()), file, context: part.context, ..self.clone() };
        child.perform(cues);
        let (text, status) = match part.steps.last() {
            Some(Step::Say(_, text)) => (text.clone(), "completed"),
            _ => ("Error: the agent failed".to_owned(), "failed"),
        };
        Self { time: child.time, ..self.clone() }.result(cues, &call, &text, json!({"status": status, "agentId": id}));
        child.time
    }

    fn call(&mut self, cues: &mut Vec<Cue>, tool: &str, input: &Value) -> String {
        let id = format!("toolu_{:024}", cues.len());
        self.reply(cues, json!({"type": "tool_use", "id": id, "name": tool, "input": input}), "tool_use");
        id
    }

    fn reply(&mut self, cues: &mut Vec<Cue>, block: Value, stop: &str) {
        let (id, added) = (cues.len(), 1500 + 9 * block.to_string().len() as u64);
        let usage = json!({"input_tokens": 4, "cache_read_input_tokens": self.context, "cache_creation_input_tokens": added, "output_tokens": added / 3});
        let message = json!({"id": format!("msg_{id:024}"), "model": self.part.model, "content": [block], "stop_reason": stop, "usage": usage});
        self.context += added;
        self.line(cues, "assistant", json!({"requestId": format!("req_{id}"), "message": message}));
    }

    fn result(&self, cues: &mut Vec<Cue>, call: &str, output: &str, details: Value) {
        let block = json!({"type": "tool_result", "tool_use_id": call, "content": output, "is_error": output.starts_with("Error")});
        self.line(cues, "user", json!({"message": {"role": "user", "content": [block]}, "toolUseResult": details}));
    }

    fn run_hooks(&mut self, cues: &mut Vec<Cue>, event: &str, tool: &str, call: &str) {
        let is_in_project = self.cwd.ends_with(&self.script.project);
        for run in self.script.hook_runs.iter().filter(|run| is_in_project && run.event == event && run.tool == tool) {
            self.time += millis(run.seconds);
            let kind = if run.status == 0 { "hook_success" } else { "hook_non_blocking_error" };
            let attachment = json!({"type": kind, "hookName": format!("{event}:{tool}"), "hookEvent": event, "toolUseID": call,
                "command": run.command, "exitCode": run.status, "stderr": run.stderr, "durationMs": millis(run.seconds)});
            self.line(cues, "attachment", json!({"attachment": attachment}));
        }
    }

    fn line(&self, cues: &mut Vec<Cue>, kind: &str, fields: Value) {
        let mut content = json!({"type": kind, "uuid": format!("line-{}", cues.len()), "timestamp": timestamp(self.time),
            "sessionId": self.session, "isSidechain": self.agent.is_some(), "agentId": self.agent, "cwd": self.cwd.to_string_lossy(),
            "gitBranch": "main", "entrypoint": if self.part.print_mode { "sdk-cli" } else { "cli" }});
        fields.as_object().into_iter().flatten().for_each(|(key, value)| content[key] = value.clone());
        cues.push(Cue { time: self.time, file: self.file.clone(), content });
    }
}
