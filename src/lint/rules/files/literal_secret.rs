//! A secret written into a handler.

use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::hook::Cause;
use crate::settings::{Hook, Location};
use crate::text::secret;

pub const RULE: Rule = Rule {
    code: "CCH005",
    name: "literal-secret",
    explanation: "A token or password in a hook's URL, header or command is shared with everyone who reads the file, \
        and commands and URLs are copied into transcripts. Keep it in an environment variable. A header \
        can use one that `allowedEnvVars` lists; a URL cannot.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "API_TOKEN=made-up-1234 sh ~/notify.sh"}
]}]}}"#,
        ),
        ("~/notify.sh", ""),
    ],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "API_TOKEN=$NOTIFY_TOKEN sh ~/notify.sh"}
]}]}}"#,
        ),
        ("~/notify.sh", ""),
    ],
    check,
};

const USE_VARIABLE: &str = "read it from an environment variable, and revoke this one";
const USE_HEADER: &str = "send it in a header as `$NAME`, list NAME in `allowedEnvVars`, and revoke this one";

fn check(context: &Context<'_>) -> Vec<Finding> {
    // An inactive hook still leaks its secret. Only the hooks of plugins that are not in use are skipped.
    let is_in_unused_plugin = |hook: &Hook| hook.plugin_id().is_some() && hook.cause() == Some(&Cause::Unused);
    let hooks = context.setup.hooks().iter().enumerate().filter(|(_, hook)| !is_in_unused_plugin(hook));
    let findings = hooks.flat_map(|(index, hook)| {
        secrets(hook).into_iter().map(move |(location, place, help)| {
            Finding::new(Severity::Error, location, format!("{place} holds a literal secret"))
                .with_consequence("anyone who reads the file has it")
                .with_help(help)
                .about(index)
        })
    });
    findings.collect()
}

/// Where each secret is, what to call that place, and what to do instead.
fn secrets(hook: &Hook) -> Vec<(Location, String, &'static str)> {
    let (handler, location) = (hook.handler(), hook.location());
    let mut found = Vec::new();
    if handler.url().is_some_and(secret::is_in) {
        found.push((location.below(&["url"]), "the URL".to_owned(), USE_HEADER));
    }
    if handler.command().is_some_and(secret::is_in) {
        found.push((location.below(&["command"]), "the command".to_owned(), USE_VARIABLE));
    }
    let arguments = handler.arguments().unwrap_or_default();
    for index in (0..arguments.len()).filter(|&index| secret::is_in_argument(&arguments, index)) {
        found.push((location.below(&["args", &index.to_string()]), "an argument".to_owned(), USE_VARIABLE));
    }
    for (name, value) in handler.written()["headers"].as_object().into_iter().flatten() {
        if value.as_str().is_some_and(|value| secret::is_in_header(name, value)) {
            found.push((location.below(&["headers", name]), format!("the header {}", quote(name)), USE_HEADER));
        }
    }
    found
}
