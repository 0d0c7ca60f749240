//! A hook with each kind of answer, chosen by a word in the command or the prompt, for the tests in `hooks.rs`.

use cch_top::hook::event::*;
use cch_top::hook::{Fail, Response, Runner, Tool};

fn command(tool: &Tool) -> &str {
    if let Tool::Bash(bash) = tool { &bash.command } else { "" }
}

fn before_call(event: &PreToolUse) -> Response<PreToolUse> {
    match (command(&event.tool), event.tool.clone()) {
        ("touch denied", _) => {
            println!("Stray output must not cost the denial");
            event.respond().deny("reason-for-denial")
        }
        ("touch allowed", _) => event.respond().allow("It is harmless"),
        ("mkdir asked", _) => event.respond().ask("Are you sure?"),
        ("touch deferred", _) => event.respond().defer(),
        ("mkdir panicked", _) => panic!("on purpose"),
        ("mkdir original", Tool::Bash(mut bash)) => {
            bash.command = "mkdir rewritten".to_owned();
            event.respond().update_input(bash).add_context("context-before-call")
        }
        _ => event.respond(),
    }
}

fn permission(event: &PermissionRequest) -> Response<PermissionRequest> {
    let rule = PermissionRule::new("Bash", Some("touch remembered"));
    match command(&event.tool) {
        "touch granted" => event.respond().allow_with_permissions([PermissionUpdate::add_rules(
            Behavior::Allow,
            vec![rule],
            Destination::Session,
        )]),
        "touch refused" => event.respond().deny("reason-for-refusal"),
        _ => event.respond(),
    }
}

fn after_call(event: &PostToolUse) -> Response<PostToolUse> {
    let mut output = event.tool_response.clone();
    output["stdout"] = "replaced-output".into();
    if command(&event.tool) == "echo private" { event.respond().update_output(output) } else { event.respond() }
}

fn main() -> std::process::ExitCode {
    Runner::new(Fail::Closed)
        .on("Bash", before_call)
        .on("Bash", permission)
        .on("Bash", after_call)
        .on("startup", |event: &SessionStart| event.respond().add_context("context-at-start"))
        .on(
            "*",
            |event: &UserPromptSubmit| {
                if event.prompt.contains("forbidden") { event.respond().block("Not that") } else { event.respond() }
            },
        )
        .on("*", |event: &Stop| match event.last_assistant_message.as_deref() {
            Some("Finished early.") => event.respond().block("reason-to-go-on"),
            _ => event.respond(),
        })
        .run()
}
