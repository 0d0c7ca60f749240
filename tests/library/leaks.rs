//! No planted secret reaches `Debug` output or an error.

use cch_top::builder::{Command, Hooks, Http, McpTool};
use cch_top::hook::event::PostToolUse;
use cch_top::settings::SettingsText;
use cch_top::transcript::{Entry, Reader};
use cch_top::{Setup, lint};

use crate::support::Home;
use crate::support::lines::TRANSCRIPT;
use crate::support::planted::{self, assert_no_secret, with_secrets};

#[test]
fn what_is_loaded_shows_no_secret() {
    let home = Home::planted();
    let places = home.client_places().with_flag_settings(planted::settings()).with_env([("SHOP", with_secrets("§"))]);
    let setup = Setup::load(&places);
    let findings = lint::check(&setup, &lint::Options::default());
    let text = SettingsText::project("settings.json", planted::settings());
    let labels: Vec<_> = setup.hooks().iter().map(|hook| hook.handler().label()).collect();
    let shown = format!("{:#?}", (&setup, setup.settings(), findings, text, labels));
    assert!(["X-Shop", "mcp.example", "literal secret"].iter().all(|word| shown.contains(word)));
    assert_no_secret("Debug", &shown);
}

#[test]
fn a_transcripts_lines_show_no_secret() {
    let home = Home::planted();
    let (mut reader, mut lines) = (Reader::open(home.path(TRANSCRIPT), &Default::default()).unwrap(), 0);
    while let Some(entry) = reader.next_entry().unwrap() {
        lines += usize::from(matches!(entry, Entry::Line(_)));
        assert_no_secret("a line", &format!("{entry:?}"));
    }
    assert!(lines > 10);
}

#[test]
fn what_is_built_or_refused_shows_no_secret() {
    let secret = with_secrets("§");
    let allowed = Hooks::new().on::<PostToolUse>("Bash", McpTool::call("stock", "log").input("apiKey", &*secret));
    let refused = (allowed.clone())
        .on::<PostToolUse>("Bash", Command::program("notify", ["--token", &secret]))
        .on::<PostToolUse>("Bash", Http::post("https://audit.example/").header("X-Api-Key", &secret));
    let (fragment, refusal) = (allowed.build().unwrap(), refused.clone().build().unwrap_err());
    let unmerged = fragment.merge_into(&with_secrets(r#"{"env": {"SHOP": § }}"#)).unwrap_err();
    assert_no_secret("the builder", &format!("{refused:?} {fragment:?} {refusal:?} {refusal} {unmerged:?}"));
}

#[test]
fn a_finding_quotes_no_part_of_a_secret_that_the_shell_splits() {
    let home = Home::new();
    let commands = ["DB_PASSWORD=x7&§", "DB_PASSWORD=x7;c0de7", "DB_PASSWORD=x7|§/§ run"];
    let handlers = commands.map(|command| serde_json::json!({"type": "command", "command": with_secrets(command)}));
    home.write(".claude/settings.json", serde_json::json!({"hooks": {"Stop": [{"hooks": handlers}]}}).to_string());
    let places = home.client_places().with_env([("PATH", home.project().to_str().unwrap())]);
    let shown = format!("{:#?}", lint::check(&Setup::load(&places), &lint::Options::default()));
    assert!(shown.contains("literal secret") && (cfg!(windows) || shown.contains("is not on PATH")), "{shown}");
    assert_no_secret("a finding", &shown);
}
