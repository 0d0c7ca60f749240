//! What the program asks of the system, as `strace` sees it.

#[allow(dead_code, reason = "the program's own tests use the rest")]
#[path = "../program/pty.rs"]
mod pty;
#[allow(dead_code, reason = "the program's own tests use the rest")]
#[path = "../program/run.rs"]
mod run;

use std::process::Command;

use crate::support::Home;
use crate::support::planted::CREDENTIALS;

/// Calls that take a path and change nothing. An `open` is judged by its flags.
const LOOKS: [&str; 7] = ["stat", "access", "readlink", "getcwd", "inotify_add_watch", "open", "execve"];

fn traced(home: &Home, line: &str) -> Command {
    let strace = r#"exec strace -f -qq -y -o ~/trace -e trace=%file,%network,%process,fchmod,fchown,ftruncate "$@""#;
    home.in_shell(strace, &line.split_whitespace().collect::<Vec<_>>())
}

fn assert_only_read(home: &Home, line: &str) {
    let trace = std::fs::read_to_string(home.path("~/trace")).unwrap();
    let calls: Vec<_> = trace.lines().filter_map(|call| call.split_once(' ')?.1.trim_start().split_once('(')).collect();
    let none = |what: &str, is_it: &dyn Fn(&str, &str) -> bool| {
        assert_eq!(calls.iter().find(|(name, arguments)| is_it(name, arguments)), None, "`{line}` {what}");
    };
    // Signals reach the screen's loop through a `socketpair`, which leads nowhere else.
    none("made a socket", &|name, _| matches!(name, "socket" | "connect" | "bind"));
    none("started a process", &|name, flags| {
        name.contains("fork") || name.starts_with("clone") && !flags.contains("CLONE_THREAD")
    });
    none("opened credentials", &|name, arguments| {
        name.starts_with("open") && CREDENTIALS.iter().any(|file| arguments.contains(&file[1..]))
    });
    let root = home.path("/").display().to_string();
    let own =
        ["~/.local\"", "~/.local/share\"", "~/.local/share/cch-top"].map(|it| home.path(it).display().to_string());
    none("wrote outside its own folder", &|name, arguments| {
        let is_look = LOOKS.iter().any(|look| name.contains(look))
            && !["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"].iter().any(|flag| arguments.contains(flag));
        !is_look
            && arguments.contains(&root)
            && !arguments.contains("\"/dev/")
            && !own.iter().any(|it| arguments.contains(it))
    });
    assert_eq!(calls.iter().filter(|(name, _)| *name == "execve").count(), 1, "{line}");
    assert!(calls.iter().any(|(name, arguments)| name.starts_with("open") && arguments.contains(".claude")), "{line}");
}

fn tempting_home() -> Home {
    let home = Home::planted();
    home.write_client(serde_json::json!({"status": "busy", "cwd": home.project()}));
    for (index, file) in CREDENTIALS.iter().enumerate() {
        home.link(&format!(".claude/commands/{index}.md"), file);
    }
    home.link("~/gone.sh", CREDENTIALS[3]);
    home
}

#[test]
fn commands_open_no_socket_start_nothing_and_write_only_history() {
    let home = tempting_home();
    for line in [
        "sessions",
        "status",
        "cost",
        "tail aaaa --no-follow",
        "inventory",
        "hooks",
        "hooks which PostToolUse Bash",
        "lint",
        "lint . --diff --unsafe-fixes",
        "--once",
    ] {
        let output = traced(&home, line).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty(), "{line}: {output:?}");
        assert_only_read(&home, line);
    }
}

#[test]
fn the_screen_does_no_more() {
    let home = tempting_home();
    let mut terminal = pty::Terminal::run(&home, &traced(&home, ""), (160, 50));
    terminal.wait_for("literal secret");
    terminal.press("4\r");
    terminal.wait_for("How to fix it");
    terminal.press("q");
    terminal.assert_clean_exit();
    assert_only_read(&home, "the screen");
}
