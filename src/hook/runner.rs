//! Runs closures as a command hook.

use std::fmt::{self, Display};
use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use filedescriptor::{FileDescriptor, StdioDescriptor};
use serde_json::{Value, json};

use super::catalogue::CATALOGUE;
use super::channels::CHANNELS;
use super::event::{self, PermissionRequest};
use super::matcher::Matcher;
use super::matcher::diagnosis;
use super::response::Answer;
use super::{Event, EventType, Output, Response, Tool};

/// What a hook does when it panics, returns an error, cannot read its input, or has a matcher that cannot match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fail {
    /// It exits with 1: the user sees the failure, and the action goes ahead. Use it for formatters and loggers.
    Open,
    /// It blocks the action. Use it for guards. It never blocks an event that would only fire again, such as `Stop`.
    /// A panic is caught only if the program unwinds: do not build it with `panic = "abort"`.
    Closed,
}

type Closure<'a> = Box<dyn FnMut(&Event) -> Result<Answer, String> + 'a>;

struct Registration<'a> {
    /// This is `None` for a closure that sees every event.
    event: Option<&'static str>,
    matcher: String,
    closure: Closure<'a>,
}

/// Reads an event, calls the closures that match it, and puts their answers together as Claude Code would.
///
/// ```
/// use cch_top::hook::{self, Fail, Runner, Tool, event::PreToolUse};
///
/// let mut guard = Runner::new(Fail::Closed).on("Bash", |event: &PreToolUse| match &event.tool {
///     Tool::Bash(bash) if bash.command.contains("rm -rf") => event.respond().deny("Delete files one by one"),
///     _ => event.respond(),
/// });
///
/// // `guard.run()` in `main`. A test needs no process:
/// let mut payload = hook::sample("PreToolUse", Some("Bash")).unwrap();
/// payload["tool_input"]["command"] = "rm -rf build".into();
/// let output = guard.respond_to(payload.to_string());
/// assert_eq!(output.json()["hookSpecificOutput"]["permissionDecision"], "deny");
/// ```
#[must_use = "a runner does nothing until it is run"]
pub struct Runner<'a> {
    on_failure: Fail,
    registered: Vec<Registration<'a>>,
}

impl<'a> Runner<'a> {
    /// A runner with no closures.
    pub fn new(on_failure: Fail) -> Self {
        Self { on_failure, registered: Vec::new() }
    }

    /// Calls `closure` for the event that it takes, if `matcher` fits: `"*"` for all, names such as `"Edit|Write"`, or
    /// a JavaScript regular expression, exactly as in settings.
    ///
    /// A matcher that cannot match, such as `"bash"`, `"Bash(rm *)"` or `"Bash Edit"`, is a failure each time the event
    /// comes. So is a list with such a member. The name of a tool that this release does not know is accepted.
    pub fn on<E: EventType>(self, matcher: &str, mut closure: impl FnMut(&E) -> Response<E> + 'a) -> Self {
        self.try_on(matcher, move |event: &E| Ok::<_, std::convert::Infallible>(closure(event)))
    }

    /// Like [`on`](Self::on), for a closure that can fail.
    pub fn try_on<E: EventType, Error: Display>(
        mut self,
        matcher: &str,
        mut closure: impl FnMut(&E) -> Result<Response<E>, Error> + 'a,
    ) -> Self {
        let closure = Box::new(move |event: &Event| match E::from_event(event).map(&mut closure) {
            Some(answered) => answered.map(|response| response.answer).map_err(|error| error.to_string()),
            None => Ok(Answer::default()),
        });
        self.registered.push(Registration { event: Some(E::NAME), matcher: matcher.to_owned(), closure });
        self
    }

    /// Shows `closure` every event, those that this release does not know included. It cannot answer.
    pub fn observe(mut self, mut closure: impl FnMut(&Event) + 'a) -> Self {
        let closure = Box::new(move |event: &Event| {
            closure(event);
            Ok(Answer::default())
        });
        self.registered.push(Registration { event: None, matcher: String::new(), closure });
        self
    }

    /// Reads stdin and writes the answer. Return its result from `main`. Anything else on stdout would make Claude Code
    /// take the answer for plain text, so what closures and their child processes print goes to stderr.
    #[must_use = "the exit status is part of the answer: return it from `main`"]
    pub fn run(mut self) -> ExitCode {
        let stdout = FileDescriptor::redirect_stdio(&std::io::stderr(), StdioDescriptor::Stdout);
        let stdout = stdout.map_err(std::io::Error::other);
        let mut payload = Vec::new();
        let output = match std::io::stdin().read_to_end(&mut payload) {
            Ok(_) => self.respond_to(payload),
            Err(error) => self.finish(None, Answer::default(), vec![format!("cannot read its input: {error}")]),
        };
        let _ = std::io::stderr().write_all(output.stderr.as_bytes());
        match stdout.and_then(|mut stdout| stdout.write_all(output.stdout.as_bytes()).and_then(|()| stdout.flush())) {
            Ok(()) => output.status.into(),
            Err(error) => {
                let _ = writeln!(std::io::stderr(), "The hook failed: cannot write its answer: {error}");
                ExitCode::from(if self.on_failure == Fail::Closed { 2 } else { 1 })
            }
        }
    }

    /// What [`run`](Self::run) would print for `payload`, without a process.
    pub fn respond_to(&mut self, payload: impl AsRef<[u8]>) -> Output {
        let payload = event::parse(payload.as_ref());
        let name = payload.as_ref().ok().and_then(|payload| payload["hook_event_name"].as_str());
        let mut answer = Answer::default();
        let mut failures = Vec::new();
        let is_wanted =
            |registered: &&mut Registration| name.is_none() || registered.event.is_none_or(|event| Some(event) == name);
        let wanted: Vec<_> = self.registered.iter_mut().filter(is_wanted).collect();
        match payload.as_ref().map_err(Clone::clone).and_then(|payload| Ok((Event::from_json(payload)?, payload))) {
            Ok((event, payload)) => {
                for registered in wanted {
                    // The closure is called even if its matcher has a fault, since another name in the list may match
                    // and lead to a denial.
                    failures.extend(registered.matcher_fault());
                    match registered.call(&event, payload) {
                        Ok(more) => answer.add(more),
                        Err(failure) => failures.push(failure),
                    }
                }
            }
            Err(_) if wanted.is_empty() => {}
            Err(error) => failures.push(error.to_string()),
        }
        self.finish(name, answer, failures)
    }

    fn finish(&self, event: Option<&str>, mut answer: Answer, failures: Vec<String>) -> Output {
        // Input with no name is most likely for the one event that was registered.
        let mut registered = self.registered.iter().filter_map(|registered| registered.event);
        let event =
            event.or(registered.next().filter(|first| registered.all(|other| other == *first))).unwrap_or_default();
        if failures.is_empty() {
            return answer.output(event);
        }
        let message = format!("The hook failed: {}", failures.join("; "));
        let is_closed = self.on_failure == Fail::Closed && CHANNELS.get(event).is_none_or(|channels| !channels.loops);
        if is_closed && event == PermissionRequest::NAME {
            // This event ignores exit status 2.
            answer.merge(Response::<PermissionRequest>::default().deny(&message).answer);
            return answer.output(event);
        }
        // The closure that failed might have denied the call, so no `allow` is kept.
        answer.withdraw_allow();
        if !is_closed && answer.output(event).json().is_object() {
            // Claude Code ignores exit status 1 when stdout holds a valid answer, so the failure is added to the
            // answer.
            answer.merge(Answer::top(json!({"systemMessage": message})));
        }
        let output = answer.output(event);
        Output {
            stderr: format!("{}{message}\n", output.stderr),
            status: output.status.max(if is_closed { 2 } else { 1 }),
            ..output
        }
    }
}

impl Registration<'_> {
    fn call(&mut self, event: &Event, payload: &Value) -> Result<Answer, String> {
        if !self.matches(payload)? {
            return Ok(Answer::default());
        }
        // On a guard event, a known tool's input must decode. Otherwise a malformed Bash call would arrive as
        // `Tool::Other`, and get past a guard that looks for `Tool::Bash`.
        let tool = payload["tool_name"].as_str().unwrap_or_default();
        let known = self.event.and_then(|name| CATALOGUE.event(name));
        let typed = known.filter(|known| known.guard).and_then(|_| Tool::typed(tool, &payload["tool_input"]));
        let typed = typed.transpose().map_err(|error| error.below("tool_input").to_string())?;

        let answer =
            catch_unwind(AssertUnwindSafe(|| (self.closure)(event))).map_err(|_| "it panicked".to_owned())??;
        match answer.input_for.as_deref().filter(|other| *other != typed.as_ref().map_or(tool, Tool::name)) {
            Some(other) => Err(format!("it gave the input of {other} to a call of another tool")),
            None => Ok(answer),
        }
    }

    fn matches(&self, payload: &Value) -> Result<bool, String> {
        let Some(event) = self.event.and_then(|name| CATALOGUE.event(name)) else { return Ok(true) };
        let subject = event.matcher.as_ref().and_then(|subject| payload[&subject.field].as_str()).unwrap_or_default();
        let fires = Matcher::new(event, Some(&self.matcher)).fires(event, subject);
        fires.ok_or_else(|| format!("the matcher `{}` takes too long", self.matcher))
    }

    fn matcher_fault(&self) -> Option<String> {
        diagnosis::fault_in_code(CATALOGUE.event(self.event?)?, &self.matcher)
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let registered: Vec<_> =
            self.registered.iter().map(|registered| (registered.event, &registered.matcher)).collect();
        formatter.debug_struct("Runner").field("on_failure", &self.on_failure).field("registered", &registered).finish()
    }
}
