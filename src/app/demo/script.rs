//! Turns `assets/demo.json` into timed writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::time::DAY;
use crate::system::time::{Millis, SECOND, timestamp};

#[derive(Deserialize)]
pub(super) struct DemoScript {
    pub project: String,
    pub not_executable: Vec<String>,
    files: BTreeMap<String, Value>,
    hook_runs: Vec<ScriptedHook>,
    /// The built-in tools, the system prompt and the instruction files of each thread, with their relative sizes.
    start_up: StartUp,
    /// For the chart of recent days: the title of each earlier day's session, and its count of replies.
    earlier_days: Vec<(String, usize)>,
    sessions: Vec<ThreadScript>,
}

#[derive(Deserialize)]
struct StartUp {
    system: usize,
    tools: BTreeMap<String, usize>,
    instructions: BTreeMap<String, usize>,
    skills: BTreeMap<String, usize>,
}

/// What a hook of the project does at each call of a tool.
#[derive(Deserialize)]
struct ScriptedHook {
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
struct ThreadScript {
    /// The session's folder, or the agent's type.
    name: String,
    title: String,
    model: String,
    /// Seconds from the start of the demo.
    starts: f64,
    /// The tokens of its first request.
    context: u64,
    print_mode: bool,
    prompt: String,
    steps: Vec<ScriptedStep>,
}

/// The first number is how many seconds the model takes, and the second how many the tool does.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScriptedStep {
    Think(f64, String),
    Say(f64, String),
    Call(f64, String, Value, f64, String),
    /// A call whose result has this many tokens.
    Load(f64, String, Value, u64),
    /// The next prompt, so many seconds from the start of the demo. The cache has gone cold by then.
    Prompt(f64, String),
    /// A call that waits for permission until the demo ends.
    Ask(f64, String, Value),
    Agents(f64, Vec<ThreadScript>),
    Fail(f64, String),
}

pub(super) struct TimedWrite {
    pub time: Millis,
    pub file: PathBuf,
    pub content: Value,
}

/// Writes one thread.
#[derive(Clone)]
struct ThreadWriter<'a> {
    script: &'a DemoScript,
    thread: &'a ThreadScript,
    cwd: PathBuf,
    session: String,
    agent: Option<String>,
    file: PathBuf,
    time: Millis,
    prompted_at: Millis,
    /// The tokens of the next request, and how many of them are in the cache.
    context: u64,
    cached: u64,
}

impl DemoScript {
    pub fn bundled() -> serde_json::Result<Self> {
        serde_json::from_str(include_str!("../../../assets/demo.json"))
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, String)> {
        let text = |content: &Value| content.as_str().map_or_else(|| format!("{content:#}\n"), str::to_owned);
        self.files.iter().map(move |(name, content)| (name.as_str(), text(content)))
    }

    /// Returns every write of the demo, in order of time.
    pub fn writes(&self, home: &Path, now: Millis) -> Vec<TimedWrite> {
        let earlier = (1..).zip(&self.earlier_days).map(|(days, (title, replies))| ThreadScript {
            name: self.project.clone(),
            title: title.clone(),
            prompt: title.clone(),
            model: self.sessions[0].model.clone(),
            starts: (-days * DAY / SECOND) as f64,
            context: self.sessions[0].context,
            steps: (1..=*replies)
                .map(|step| {
                    ScriptedStep::Load(20.0, "Read".into(), json!({"file_path": format!("src/{step}.py")}), 3000)
                })
                .chain([ScriptedStep::Say(20.0, "Done.".into())])
                .collect(),
            ..ThreadScript::default()
        });
        let earlier: Vec<_> = earlier.collect();
        let mut writes = Vec::new();
        let limit = |percent: u8, left: Millis| json!({"utilization": percent, "resets_at": timestamp(now + left)});
        let limits = json!({"five_hour": limit(71, 72 * 60 * SECOND), "seven_day": limit(38, 3 * DAY)});
        let trusted = json!({
            "projects": {home.join(&self.project).to_string_lossy(): {"hasTrustDialogAccepted": true}},
            "cachedUsageUtilization": {"fetchedAtMs": now, "utilization": limits},
        });
        writes.push(TimedWrite { time: 0, file: home.join(".claude.json"), content: trusted });
        for (number, thread) in (1..).zip(self.sessions.iter().chain(&earlier)) {
            let session = format!("{:08x}-0000-4000-8000-000000000000", 0x9e37_79b9_u32.wrapping_mul(number));
            let file = home.join(format!(".claude/projects/-{}/{session}.jsonl", thread.name));
            let cwd = home.join(&thread.name);
            let time = now + millis(thread.starts);
            let mut writer = ThreadWriter {
                script: self,
                thread,
                cwd,
                session,
                agent: None,
                file,
                time,
                prompted_at: time,
                context: thread.context,
                cached: 0,
            };
            writer.line(&mut writes, "ai-title", json!({"aiTitle": thread.title}));
            let state_file = home.join(format!(".claude/sessions/{number}.json"));
            writer.write_all(&mut writes);
            if thread.print_mode || number as usize > self.sessions.len() {
                writer.line(&mut writes, "cost-state", json!({}));
                continue;
            }
            let last = if matches!(thread.steps.last(), Some(ScriptedStep::Ask(..))) { "waiting" } else { "idle" };
            for (time, status) in [(writer.prompted_at, "busy"), (writer.time, last)] {
                // A state file counts only while its process is alive, so the demo uses its own pid.
                let content = json!({"pid": std::process::id(), "sessionId": writer.session, "cwd": writer.cwd,
                    "status": status, "waitingFor": "permission prompt", "statusUpdatedAt": time});
                writes.push(TimedWrite { time, file: state_file.clone(), content });
            }
        }
        writes.sort_by_key(|write| write.time);
        writes
    }
}

fn millis(seconds: f64) -> Millis {
    (seconds * SECOND as f64) as Millis
}

impl<'a> ThreadWriter<'a> {
    fn write_all(&mut self, writes: &mut Vec<TimedWrite>) {
        self.prompt(writes, &self.thread.prompt);
        self.start_up(writes);
        for (index, step) in self.thread.steps.iter().enumerate() {
            if let ScriptedStep::Prompt(at, text) = step {
                self.time = self.prompted_at + millis(at - self.thread.starts);
                self.cached = 0;
                self.prompt(writes, text);
                continue;
            }
            self.line(writes, "api-request", json!({}));
            let (ScriptedStep::Think(pause, ..)
            | ScriptedStep::Say(pause, ..)
            | ScriptedStep::Call(pause, ..)
            | ScriptedStep::Load(pause, ..)
            | ScriptedStep::Prompt(pause, ..)
            | ScriptedStep::Ask(pause, ..)
            | ScriptedStep::Agents(pause, ..)
            | ScriptedStep::Fail(pause, ..)) = step;
            self.time += millis(*pause);
            let ends_turn = matches!(self.thread.steps.get(index + 1), None | Some(ScriptedStep::Prompt(..)));
            let stop = if ends_turn { "end_turn" } else { "tool_use" };
            match step {
                ScriptedStep::Prompt(..) => {}
                ScriptedStep::Load(_, tool, input, tokens) => {
                    let id = self.call(writes, tool, input);
                    self.time += SECOND / 10;
                    self.result(writes, &id, "(long output)", Value::Null);
                    self.context += tokens;
                }
                ScriptedStep::Think(_, text) => self.reply(writes, json!({"type": "thinking", "thinking": text}), stop),
                ScriptedStep::Say(_, text) => self.reply(writes, json!({"type": "text", "text": text}), stop),
                ScriptedStep::Ask(_, tool, input) => drop(self.call(writes, tool, input)),
                ScriptedStep::Call(_, tool, input, seconds, output) => {
                    let id = self.call(writes, tool, input);
                    self.run_hooks(writes, "PreToolUse", tool, &id);
                    self.time += millis(*seconds);
                    self.result(writes, &id, output, Value::Null);
                    self.context += 200 + 10 * output.len() as u64;
                    self.run_hooks(writes, "PostToolUse", tool, &id);
                }
                ScriptedStep::Agents(_, threads) => {
                    let ends: Vec<_> = threads.iter().map(|thread| self.launch(writes, thread)).collect();
                    self.context += 500 * ends.len() as u64;
                    self.time = ends.into_iter().max().unwrap_or(self.time);
                }
                ScriptedStep::Fail(_, text) => {
                    let message = json!({"model": "<synthetic>", "content": [{"type": "text", "text": text}]});
                    self.line(writes, "assistant", json!({"isApiErrorMessage": true, "message": message}));
                }
            }
        }
    }

    fn prompt(&mut self, writes: &mut Vec<TimedWrite>, text: &str) {
        self.prompted_at = self.time;
        self.context += text.len() as u64;
        self.line(writes, "user", json!({"message": {"role": "user", "content": text}}));
    }

    /// Writes what every request starts with. Only the sizes of these texts are ever shown.
    fn start_up(&self, writes: &mut Vec<TimedWrite>) {
        let StartUp { system, tools, instructions, skills } = &self.script.start_up;
        let text = |size: &usize| "x".repeat(*size);
        let tools = Vec::from_iter(tools.iter().map(|(name, size)| json!({"name": name, "description": text(size)})));
        let snapshot = json!({"type": "prompt_snapshot", "systemPrompt": [text(system)], "tools": tools});
        let home = self.cwd.parent().unwrap_or(&self.cwd);
        let files = instructions
            .iter()
            .map(|(path, size)| json!({"path": home.join(path).to_string_lossy(), "content": text(size)}));
        let listing: String = skills.iter().map(|(name, size)| format!("- {name}: {}\n", text(size))).collect();
        for attachment in [
            snapshot,
            json!({"type": "instructions", "files": Vec::from_iter(files)}),
            json!({"type": "skill_listing", "content": listing}),
        ] {
            self.line(writes, "attachment", json!({"attachment": attachment}));
        }
    }

    /// Returns the time at which the agent ends.
    fn launch(&mut self, writes: &mut Vec<TimedWrite>, thread: &'a ThreadScript) -> Millis {
        let input = json!({"subagent_type": thread.name, "description": thread.title, "prompt": thread.prompt});
        let call = self.call(writes, "Agent", &input);
        let id = format!("a{:016x}", writes.len());
        let folder = if self.agent.is_some() {
            self.file.with_file_name("")
        } else {
            self.file.with_extension("").join("subagents")
        };
        let meta = json!({"agentType": thread.name, "description": thread.title, "toolUseId": call, "parentAgentId": self.agent});
        writes.push(TimedWrite { time: self.time, file: folder.join(format!("agent-{id}.meta.json")), content: meta });
        let file = folder.join(format!("agent-{id}.jsonl"));
        let mut child =
            Self { thread, agent: Some(id.clone()), file, context: thread.context, cached: 0, ..self.clone() };
        child.write_all(writes);
        let (text, status) = match thread.steps.last() {
            Some(ScriptedStep::Say(_, text)) => (text.clone(), "completed"),
            _ => ("Error: the agent failed".to_owned(), "failed"),
        };
        Self { time: child.time, ..self.clone() }.result(
            writes,
            &call,
            &text,
            json!({"status": status, "agentId": id}),
        );
        child.time
    }

    fn call(&mut self, writes: &mut Vec<TimedWrite>, tool: &str, input: &Value) -> String {
        let id = format!("toolu_{:024}", writes.len());
        self.reply(writes, json!({"type": "tool_use", "id": id, "name": tool, "input": input}), "tool_use");
        id
    }

    fn reply(&mut self, writes: &mut Vec<TimedWrite>, block: Value, stop: &str) {
        let id = writes.len();
        let output = 3 * block.to_string().len() as u64;
        let lifetime = if self.agent.is_some() { "ephemeral_5m_input_tokens" } else { "ephemeral_1h_input_tokens" };
        let usage = json!({"cache_read_input_tokens": self.cached, "cache_creation": {lifetime: self.context - self.cached}, "output_tokens": output});
        let message = json!({"id": format!("msg_{id:024}"), "model": self.thread.model, "content": [block], "stop_reason": stop, "usage": usage});
        self.cached = self.context;
        self.context += output;
        self.line(writes, "assistant", json!({"requestId": format!("req_{id}"), "message": message}));
    }

    fn result(&self, writes: &mut Vec<TimedWrite>, call: &str, output: &str, details: Value) {
        let block = json!({"type": "tool_result", "tool_use_id": call, "content": output, "is_error": output.starts_with("Error")});
        self.line(writes, "user", json!({"message": {"role": "user", "content": [block]}, "toolUseResult": details}));
    }

    fn run_hooks(&mut self, writes: &mut Vec<TimedWrite>, event: &str, tool: &str, call: &str) {
        let is_in_project = self.cwd.ends_with(&self.script.project);
        for run in self.script.hook_runs.iter().filter(|run| is_in_project && run.event == event && run.tool == tool) {
            self.time += millis(run.seconds);
            let kind = if run.status == 0 { "hook_success" } else { "hook_non_blocking_error" };
            let attachment = json!({"type": kind, "hookName": format!("{event}:{tool}"), "hookEvent": event, "toolUseID": call,
                "command": run.command, "exitCode": run.status, "stderr": run.stderr, "durationMs": millis(run.seconds)});
            self.line(writes, "attachment", json!({"attachment": attachment}));
        }
    }

    fn line(&self, writes: &mut Vec<TimedWrite>, kind: &str, fields: Value) {
        let mut content = json!({"type": kind, "uuid": format!("line-{}", writes.len()), "timestamp": timestamp(self.time),
            "sessionId": self.session, "isSidechain": self.agent.is_some(), "agentId": self.agent, "cwd": self.cwd.to_string_lossy(),
            "gitBranch": "main", "entrypoint": if self.thread.print_mode { "sdk-cli" } else { "cli" }});
        for (key, value) in fields.as_object().into_iter().flatten() {
            content[key] = value.clone();
        }
        writes.push(TimedWrite { time: self.time, file: self.file.clone(), content });
    }
}
