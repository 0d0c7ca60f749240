//! No planted secret reaches any output, screen or file of ours.

use crate::support::Home;
use crate::support::planted::{self, assert_no_secret};

#[test]
fn no_command_prints_a_secret() {
    let (home, inline) = (Home::planted(), planted::settings());
    // Each with a word that shows that it got as far as the secrets.
    for (line, shown) in [
        ("lint", "literal secret"),
        ("lint .", "literal secret"),
        ("lint --format json", "refused ***"),
        ("lint --format sarif", "literal secret"),
        ("lint --format github", "literal secret"),
        ("lint --diff --unsafe-fixes", "TILL"),
        ("hooks", "refused ***"),
        ("hooks --json", "X-Shop"),
        ("hooks which PostToolUse Bash", "audit.example"),
        ("hooks which PostToolUse Bash --json", "X-Shop"),
        ("inventory", "untyped"),
        ("inventory --json", "mcp.example"),
        ("sessions", "Deploy with"),
        ("sessions --json", "Deploy with"),
        ("status --json", "hook"),
        ("tail aaaa --no-follow", "refused ***"),
        ("tail aaaa --no-follow --json", "refused ***"),
        ("show aaaa", "refused ***"),
        ("search --regex .", "Deploy with"),
        ("search --regex --json .$", "Deploy with"),
        ("cost --by session --csv", "Deploy with"),
        ("--once --size 300x200", "refused ***"),
        ("lint --fix --unsafe-fixes", "literal secret"),
    ] {
        for flags in [&[][..], &["--settings", &inline]] {
            let outcome = home.run(&[&line.split(' ').collect::<Vec<_>>(), flags].concat());
            assert!(outcome.stdout.contains(shown), "{line}: {}{}", outcome.stdout, outcome.stderr);
            assert_no_secret(line, &(outcome.stdout + &outcome.stderr));
        }
    }
}

#[test]
fn no_error_repeats_a_secret() {
    let (home, text) = (Home::new(), planted::with_secrets(r#""env": {"API_TOKEN": "§"}"#));
    home.write_config(planted::with_secrets("token = \"§\"\n"));
    let (unclosed, quoted) = (format!("{{{text}"), format!("'{{{text}}}'"));
    for arguments in [
        &["hooks", "--settings", &unclosed][..],
        &["hooks", "--settings", &quoted],
        &["hooks", "which", "PreToolUse", "Bash", "--input", &unclosed],
        &["lint", &unclosed],
    ] {
        let outcome = home.run(arguments);
        assert!(outcome.stderr.lines().count() > 1, "{}", outcome.stderr);
        assert_no_secret(&arguments[..2].join(" "), &(outcome.stdout + &outcome.stderr));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn history_holds_no_secret_and_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::planted();
    home.run(&["sessions"]);
    let folder = home.path("~/.local/share/cch-top");
    let bytes: Vec<u8> =
        folder.read_dir().unwrap().flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    let stored = String::from_utf8_lossy(&bytes);
    assert!(stored.contains("Deploy with") && !stored.contains("refused") && !stored.contains("audit.example"));
    assert_no_secret("history.db", &stored);
    assert_eq!(folder.join("history.db").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[cfg(unix)]
#[test]
fn no_page_of_the_screen_shows_a_secret() {
    let home = Home::planted();
    let mut terminal = crate::pty::Terminal::start(&home, &[], (160, 100));
    terminal.wait_for("literal secret");
    terminal.wait_for("refused ***");
    let mut pages = String::new();
    for (pane, rows) in [(1, 1), (2, 14), (4, 60), (5, 6)] {
        for row in 0..rows {
            terminal.press(&format!("{pane}{}\r", if row == 0 { "g" } else { "j" }));
            let is_page = |screen: &vt100::Screen| {
                let contents = screen.contents();
                !contents.contains("5 Inventory") && !contents.contains("Reading…") && contents.contains("esc back")
            };
            pages += &terminal.wait_until("a page", is_page);
            terminal.press("\x7f");
            terminal.wait_for("5 Inventory");
        }
    }
    for shown in ["exit status", "How to fix it", "last error", "X-Shop", "mcp.example"] {
        assert!(pages.contains(shown), "no page had {shown}");
    }
    assert_no_secret("a page", &(pages + &terminal.received()));
}
