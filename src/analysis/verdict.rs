//! What Claude Code does with a hook's output and exit status.

use serde::Serialize;
use serde_json::Value;

use crate::hook::channels::{Audience, CHANNELS, Channels, PlainText};
use crate::hook::shape::Shape;
use crate::hook::wire::Object;
use crate::text::excerpt;

const COMMON_FIELDS: [(&str, Shape); 6] = [
    ("continue", Shape::Boolean),
    ("suppressOutput", Shape::Boolean),
    ("stopReason", Shape::Text),
    ("systemMessage", Shape::Text),
    ("terminalSequence", Shape::Text),
    ("reason", Shape::Text),
];

const STOPS: &str = "the agent stops";
const ALLOWS: &str = "it goes ahead without a permission prompt";
const ASKS: &str = "the user is asked";
const DEFERS: &str = "`claude -p` exits with the call pending; elsewhere nothing changes";

/// What a hook printed, how it exited, and how it is configured.
#[derive(Clone, Copy, Default)]
pub struct FinishedHook<'a> {
    pub stdout: &'a str,
    pub stderr: &'a str,
    pub status: i32,
    /// The handler has `"onFailure": "block"`.
    pub blocks_on_failure: bool,
    pub is_async: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    pub blocked: bool,
    /// Claude Code records the run as an error.
    pub failed: bool,
    pub effects: Vec<String>,
    pub heard: Vec<DeliveredText>,
    /// The parts of the output that have no effect, each with the reason.
    pub dropped: Vec<String>,
}

/// Text from the hook that reaches the user or the model.
#[derive(Debug, Serialize)]
pub struct DeliveredText {
    pub by: Audience,
    pub from: &'static str,
    pub text: String,
}

struct VerdictBuilder<'a> {
    event: &'a str,
    channels: &'static Channels,
    verdict: Verdict,
}

/// Returns `None` if there is no such event.
pub fn judge(event: &str, run: FinishedHook) -> Option<Verdict> {
    let mut builder = VerdictBuilder { event, channels: CHANNELS.get(event)?, verdict: Verdict::default() };
    let text = run.stdout.trim();
    let is_json = text.starts_with('{') && text.ends_with('}') && builder.channels.stdout != PlainText::Path;
    let mut answer = None;
    if is_json {
        match builder.validate(text) {
            Ok(valid) => answer = Some(valid),
            Err(fault) => builder.ignore(format!("the whole answer: {fault}")),
        }
    }
    if run.is_async {
        builder.apply_async(answer);
        return Some(builder.verdict);
    }
    let heeds_status = answer.is_none() || run.blocks_on_failure || event.starts_with("Worktree");
    let fails_by_status = ![0, 2].contains(&run.status) && heeds_status;
    let lacks_path = builder.channels.stdout == PlainText::Path && text.is_empty();
    builder.verdict.failed = run.status != 2 && (fails_by_status || lacks_path || (is_json && answer.is_none()));
    match answer.filter(|_| !builder.verdict.failed) {
        Some(answer) => builder.apply_answer(&answer, run.status),
        None if !is_json && !text.is_empty() => builder.apply_plain_text(text, run.status),
        None => {}
    }
    builder.apply_exit_status(run);
    builder.resolve_conflicts();
    Some(builder.verdict)
}

impl VerdictBuilder<'_> {
    fn ignore(&mut self, what: String) {
        self.verdict.dropped.push(what);
    }

    fn deliver(&mut self, by: Audience, from: &'static str, text: Option<&str>) {
        match text.map(str::trim).filter(|text| !text.is_empty()) {
            Some(_) if by == Audience::Nobody => {
                self.ignore(format!("{from}: on {} it is shown to nobody", self.event))
            }
            Some(text) => self.verdict.heard.push(DeliveredText { by, from, text: text.to_owned() }),
            None => {}
        }
    }

    fn block(&mut self) {
        let effect =
            self.channels.blocks.as_deref().or((self.event == "PermissionRequest").then_some("the call is denied"));
        if let Some(effect) = effect.filter(|_| !self.verdict.blocked) {
            self.verdict.blocked = true;
            self.verdict.effects.insert(0, effect.to_owned());
        }
    }

    /// Where parts of an answer contradict each other, keeps only the one that wins.
    fn resolve_conflicts(&mut self) {
        let Verdict { blocked, effects, dropped, .. } = &mut self.verdict;
        let stops = effects.iter().any(|effect| effect == STOPS);
        if *blocked && stops && self.channels.loops {
            *blocked = false;
            effects.remove(0);
            dropped.push("the block: `continue: false` outranks it".to_owned());
        } else if *blocked {
            let is_outranked =
                |effect: &mut String| [ALLOWS, ASKS, DEFERS, "`updatedInput` is applied"].contains(&&**effect);
            dropped.extend(
                effects.extract_if(.., is_outranked).map(|effect| format!("\"{effect}\": the block outranks it")),
            );
        } else if stops && self.event == "PreToolUse" {
            effects.insert(0, "the call still runs".to_owned());
        }
    }

    fn validate(&self, text: &str) -> Result<Object, String> {
        let answer: Object =
            serde_json::from_str(text).map_err(|error| format!("it is not one JSON object ({error})"))?;
        let check = |shape: &Shape, key: &str, fields: &Object| {
            fields
                .get(key)
                .map_or(Ok(()), |value| shape.check_member(key, value))
                .map_err(|defect| defect.describe("it"))
        };
        COMMON_FIELDS.iter().try_for_each(|(key, shape)| check(shape, key, &answer))?;
        check(&Shape::OneOf(vec!["approve".to_owned(), "block".to_owned()]), "decision", &answer)?;
        check(&Shape::Object, "hookSpecificOutput", &answer)?;
        let Some(specific) = answer.get("hookSpecificOutput").and_then(Value::as_object) else { return Ok(answer) };
        let is_own = |name: &str| name == self.event || (self.event, name) == ("PreSkillShellCommand", "PreToolUse");
        if self.channels.fields.is_empty() && !["Setup", "Notification"].contains(&self.event) {
            return Err(format!("{} takes no `hookSpecificOutput`", self.event));
        } else if !specific.get("hookEventName").and_then(Value::as_str).is_some_and(is_own) {
            return Err(format!("`hookSpecificOutput` needs `\"hookEventName\": \"{}\"`", self.event));
        } else if self.event == "PermissionRequest" && !specific.contains_key("decision") {
            return Err("`hookSpecificOutput` needs `\"decision\": {\"behavior\": …}` on PermissionRequest".to_owned());
        }
        let mut shapes = self.channels.fields.iter().filter_map(|(key, shape)| Some((key, shape.as_ref()?)));
        shapes.try_for_each(|(key, shape)| check(shape, key, specific))?;
        Ok(answer)
    }

    fn apply_answer(&mut self, answer: &Object, status: i32) {
        let text = |key| answer.get(key).and_then(Value::as_str);
        for (key, value) in answer {
            match key.as_str() {
                "continue" if *value == false && self.channels.stops => {
                    self.verdict.effects.push(STOPS.to_owned());
                    self.deliver(Audience::Both, "`stopReason`", text("stopReason"));
                }
                "continue" if *value == false => {
                    self.ignore(format!("`continue`: {} cannot stop the agent", self.event))
                }
                "decision" => self.apply_decision(value == "block", text("reason"), status),
                "systemMessage" => self.deliver(self.channels.system_message, "`systemMessage`", value.as_str()),
                "terminalSequence" => self.verdict.effects.push(
                    "an interactive terminal gets the sequence, if it is a title, a notification or a bell".to_owned(),
                ),
                "hookSpecificOutput" => {
                    if let Some(specific) = value.as_object() {
                        self.apply_specific(specific, status);
                    }
                }
                "continue" => {}
                "reason" if answer.contains_key("decision") => {}
                "stopReason" if answer.get("continue").is_some_and(|goes_on| *goes_on == false) => {}
                "reason" | "stopReason" => self.ignore(format!("`{key}`: nothing was decided for it to explain")),
                "suppressOutput" => self.ignore("`suppressOutput`: it does nothing".to_owned()),
                _ if self.channels.fields.contains_key(key) || key == "hookEventName" => {
                    self.ignore(format!("`{key}`: it belongs inside `hookSpecificOutput`"))
                }
                _ => self.ignore(format!("`{}`: there is no such field", excerpt(key, 40))),
            }
        }
    }

    fn apply_decision(&mut self, is_block: bool, reason: Option<&str>, status: i32) {
        match self.channels.block_reason.filter(|_| is_block) {
            Some(audience) => {
                self.block();
                self.deliver(audience, "`reason`", reason);
            }
            None if self.event == "PreToolUse" => self.apply_permission("allow", reason, status),
            None => self.ignore(format!("`decision`: {} does not take this one", self.event)),
        }
    }

    fn apply_permission(&mut self, decision: &str, reason: Option<&str>, status: i32) {
        let is_skill = self.event == "PreSkillShellCommand";
        let effect = match decision {
            "deny" => None,
            _ if status == 2 && self.channels.blocks.is_some() => {
                return self.ignore(format!("`{decision}`: exit status 2 outranks it"));
            }
            "allow" if is_skill => return self.ignore("`allow`: on this event it changes nothing".to_owned()),
            _ if is_skill => None,
            "allow" => Some(ALLOWS),
            "ask" => Some(ASKS),
            _ => Some(DEFERS),
        };
        let audience = match effect {
            Some(effect) => {
                self.verdict.effects.push(effect.to_owned());
                Audience::User
            }
            None => {
                self.block();
                self.channels.block_reason.unwrap_or(Audience::Model)
            }
        };
        self.deliver(audience, "the reason", reason);
    }

    fn apply_specific(&mut self, specific: &Object, status: i32) {
        for (key, value) in specific.iter().filter(|(key, _)| *key != "hookEventName") {
            match key.as_str() {
                "updatedInput" if self.event == "PreSkillShellCommand" => self.block(),
                _ if !self.channels.fields.contains_key(key) => {
                    self.ignore(format!("`{}`: it does nothing on {}", excerpt(key, 40), self.event))
                }
                "permissionDecision" => {
                    self.apply_permission(
                        value.as_str().unwrap_or_default(),
                        specific.get("permissionDecisionReason").and_then(Value::as_str),
                        status,
                    );
                }
                "permissionDecisionReason" if specific.contains_key("permissionDecision") => {}
                "permissionDecisionReason" => self.ignore(format!("`{key}`: nothing was decided for it to explain")),
                "decision" => {
                    self.apply_permission(value["behavior"].as_str().unwrap_or_default(), value["message"].as_str(), 0)
                }
                "additionalContext" => {
                    self.deliver(Audience::Model, "`additionalContext`", value.as_str());
                    if self.channels.loops {
                        self.block();
                    }
                }
                "action" if status != 0 => self.ignore("`action`: it is read only after exit status 0".to_owned()),
                "action" if value == "decline" => self.block(),
                "displayContent" => self.deliver(Audience::User, "`displayContent`", value.as_str()),
                _ => self.verdict.effects.push(format!("`{key}` is applied")),
            }
        }
    }

    fn apply_plain_text(&mut self, text: &str, status: i32) {
        if text.contains("{\"") || text.starts_with('{') {
            self.ignore("the JSON: stdout counts as an answer only if it is one object and nothing else".to_owned());
        }
        match self.channels.stdout {
            _ if status != 0 => self.ignore(format!("stdout: text is not read after exit status {status}")),
            PlainText::Log => self.ignore(format!("stdout: on {} text goes only to the debug log", self.event)),
            PlainText::Model => self.deliver(Audience::Model, "stdout", Some(text)),
            PlainText::Summary => self.deliver(Audience::Model, "stdout, as instructions for the summary", Some(text)),
            PlainText::Path => self
                .verdict
                .effects
                .push(format!("the worktree is `{}`", excerpt(text.lines().last().unwrap_or(text), 200))),
        }
    }

    fn apply_exit_status(&mut self, run: FinishedHook) {
        let stderr =
            Some(run.stderr).filter(|text| !text.trim().is_empty()).or(Some("(whatever it printed to stderr)"));
        let fails_closed = self.event.starts_with("Worktree") || (run.blocks_on_failure && !self.channels.loops);
        if self.verdict.failed && fails_closed {
            self.block();
            self.deliver(self.channels.exit_2, "stderr", stderr);
        } else if self.verdict.failed {
            self.verdict.effects.push("the hook counts as failed, and all goes on as without it".to_owned());
            self.deliver(
                Audience::User,
                "the first line of stderr",
                stderr.filter(|_| run.status != 0).and_then(|text| text.lines().next()),
            );
        } else if run.status == 2 && !self.verdict.blocked {
            if self.channels.blocks.is_some() {
                self.block();
            } else {
                self.ignore(format!("exit status 2: it does not block {}", self.event));
            }
            self.deliver(self.channels.exit_2, "stderr", stderr);
        } else if !run.stderr.trim().is_empty() {
            self.ignore("stderr: it goes only to the debug log".to_owned());
        }
    }

    fn apply_async(&mut self, answer: Option<Object>) {
        let answer = Value::from(answer.unwrap_or_default());
        self.deliver(Audience::Model, "`systemMessage`, at the next request", answer["systemMessage"].as_str());
        self.deliver(
            Audience::Model,
            "`additionalContext`, at the next request",
            answer["hookSpecificOutput"]["additionalContext"].as_str(),
        );
        self.ignore("any decision, and the exit status: an async hook is not waited for".to_owned());
    }
}
