//! Has the terminal raise a notification when an agent needs you. Register it on Notification.

use cch_top::hook::{Fail, Runner, event::Notification};

fn main() -> std::process::ExitCode {
    Runner::new(Fail::Open)
        .on("permission_prompt|agent_needs_input|elicitation_dialog", |event: &Notification| {
            let project = event.common.cwd.rsplit(['/', '\\']).next().unwrap_or_default();
            event.respond().notify_terminal(&format!("{project}: {}", event.message))
        })
        .run()
}
