//! From a half-remembered phrase to the resumed session, by keys alone.

use serde_json::json;

use crate::rig::Rig;

#[test]
fn a_phrase_leads_to_its_session_in_a_new_window_and_then_to_its_pane() {
    let rig = Rig::start(&json!({
        "files": {"~/.bash_profile": "PATH=/opt/client:$PATH"},
        "threads": {"tax": [{"say": "Round the *walrus* tax per line."}], "other": [{"say": "Nothing to see."}]},
    }));
    rig.run("claude -p 'Plan it. @thread:tax' && claude -p 'Go. @thread:other'");
    rig.open("screen", (100, 30), "cd /; cch-top");
    let shows = |text: &str| println!("{}", rig.wait_for("screen", text, |screen| screen.contains(text)));
    shows("s search all");
    rig.press("screen", "s");
    rig.press("screen", "tax per");
    shows("1 in 1 session");
    rig.press("screen", "Enter");
    shows("▌Round the walrus tax per line.");
    rig.press("screen", "R");
    shows("cd /home/dev/shop && claude --resume ");
    rig.press("screen", "Enter");
    shows("● Round the walrus tax per line.");

    rig.select_window("screen", 0);
    rig.press("screen", "Escape");
    shows("Search all");
    rig.press("screen", "Escape");
    shows("J jump");
    rig.press("screen", "R");
    shows("● Round the walrus tax per line.");
}
