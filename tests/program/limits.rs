//! Input past a limit is refused with its cause, and costs only itself. `tests/bench/limits.py` has the large cases.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
#[cfg(unix)]
use std::{fs::Permissions, process::Command};

use serde_json::{Value, json};

use crate::run::Outcome;
use crate::store::CONFIG;
use crate::support::Home;
use crate::support::lines::*;

const BAD_TRANSCRIPT: &str = "~/.claude/projects/-shop/bad.jsonl";
const CLIENT: &str = "~/.claude/sessions/1.json";
const SETTINGS: &str = "~/.claude/settings.json";
const AGENT: &str = ".claude/agents/bad.md";
const SKILL: &str = ".claude/skills/bad/SKILL.md";
const JSON_FILES: [&str; 6] = [
    SETTINGS,
    "~/.claude.json",
    "~/.claude/plugins/installed_plugins.json",
    "~/.claude/skills/kit/.claude-plugin/plugin.json",
    ".claude/settings.local.json",
    ".mcp.json",
];

/// Each command, with what it shows of the sound files.
const ANSWERS: [(&[&str], &str); 9] = [
    (&["sessions"], "$1.00"),
    (&["status"], "today $"),
    (&["tail", SESSION, "--no-follow"], "Reply 1."),
    (&["cost"], "$1.00"),
    (&["cost", "--no-store"], "$1.00"),
    (&["inventory"], "skills/sound/SKILL.md"),
    (&["hooks"], "sound.sh"),
    (&["lint"], "sound.sh"),
    (&["--once"], "Reply 1."),
];

fn guard(matcher: &str, command: &str) -> String {
    json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}})
        .to_string()
}

fn sound_home() -> Home {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([with(reply("1"), json!({"cwd": home.project()}))]));
    home.write(".claude/settings.json", guard("Bash", "./sound.sh"));
    home.write(".claude/skills/sound/SKILL.md", "---\ndescription: Sound\n---\n");
    home
}

fn with_everywhere(plant: impl Fn(&Path)) -> Home {
    let home = sound_home();
    for name in [BAD_TRANSCRIPT, CLIENT, CONFIG, AGENT, SKILL].into_iter().chain(JSON_FILES) {
        fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
        plant(&home.path(name));
    }
    home
}

/// Only Linux enforces the cap. The number of threads is that of a large machine.
fn under_cap(home: &Home, arguments: &[&str]) -> Outcome {
    #[cfg(target_os = "linux")]
    let mut command = home.in_shell(r#"ulimit -v 262144; ulimit -d 262144; exec "$@""#, arguments);
    #[cfg(not(target_os = "linux"))]
    let mut command = home.command(arguments);
    command.env("RAYON_NUM_THREADS", "64");
    Outcome::of(command)
}

/// The distinct lines that the commands printed.
struct Said(String);

impl Said {
    fn by_every_command(home: &Home, run: fn(&Home, &[&str]) -> Outcome) -> Self {
        let mut lines = std::collections::BTreeSet::new();
        for (arguments, answer) in ANSWERS {
            let Outcome { code, stdout, stderr } = run(home, arguments);
            assert_eq!(code, i32::from(arguments == ["lint"]), "{arguments:?}: {stderr}");
            let [stdout, stderr] = [stdout, stderr].map(|text| text.replace(std::path::MAIN_SEPARATOR, "/"));
            assert!(stdout.contains(answer), "{arguments:?} lacks `{answer}`:\n{stdout}");
            lines.extend(stdout.lines().chain(stderr.lines()).map(|line| format!("{line}\n")));
        }
        Self(lines.into_iter().collect())
    }

    #[track_caller]
    fn blames(&self, names: &[&str], cause: &str) -> &Self {
        for name in names.iter().map(|name| name.trim_start_matches('~')) {
            let is_told = self.0.lines().any(|line| line.contains(name) && line.contains(cause));
            assert!(is_told, "no line has {name} and `{cause}`:\n{}", self.0);
        }
        self
    }
}

#[test]
fn files_over_their_size() {
    let home = with_everywhere(|path| fs::File::create(path).unwrap().set_len(65 << 20).unwrap());
    home.write(BAD_TRANSCRIPT, jsonl([prompt(&"x".repeat(4 << 20))]));
    Said::by_every_command(&home, under_cap)
        .blames(&[CLIENT, CONFIG, AGENT, SKILL], "over 1 MiB")
        .blames(&[SETTINGS, ".mcp.json"], "over 2 MiB")
        .blames(&["installed_plugins.json", "plugin.json"], "over 8 MiB")
        .blames(&["~/.claude.json"], "over 40 MiB")
        .blames(&[BAD_TRANSCRIPT], "skipped 1 line");
}

#[test]
fn a_line_is_read_up_to_the_limit_and_counted_past_it() {
    let padded = |id: &str, length: usize| prompt(id).to_string() + &" ".repeat(length - prompt(id).to_string().len());
    let home = Home::new();
    home.write(TRANSCRIPT, format!("{}\n{}\n{}\n", padded("1", 8 << 20), padded("2", (8 << 20) + 1), reply("3")));
    let cost = home.json(&["cost", "--json"]);
    assert_eq!((cost["total"]["cost_usd"].as_f64(), cost["skipped_lines"].as_u64()), (Some(1.0), Some(1)));
}

#[test]
fn a_long_line_that_never_ends_is_reported_each_time() {
    let home = sound_home();
    home.append(TRANSCRIPT, "x".repeat(9 << 20));
    for ending in ["", "", "\n"] {
        home.append(TRANSCRIPT, ending);
        let Outcome { stdout, stderr, .. } = home.run(&["cost"]);
        assert!(stdout.contains("$1.00"), "{stdout}");
        assert_eq!(stderr.matches("skipped 1 line, damaged or over 8 MiB").count(), 1, "{stderr}");
    }
}

#[test]
fn open_brackets() {
    let brackets = "[".repeat(200_000);
    let home = with_everywhere(|path| fs::write(path, format!("{{\"a\": {brackets}\n")).unwrap());
    home.write(CONFIG, format!("a = {brackets}"));
    home.write(AGENT, format!("---\nname: {brackets}\n---\n"));
    home.write(SKILL, format!("---\nname: {}\n---\n", &brackets[..60_000]));
    Said::by_every_command(&home, under_cap)
        .blames(&[SETTINGS, "plugin.json", ".mcp.json"], "more than 64 levels")
        .blames(&["~/.claude.json"], "invalid JSON")
        .blames(&[BAD_TRANSCRIPT], "skipped 1 line")
        .blames(&[CONFIG], "line 1")
        .blames(&[AGENT], "within 64 KiB")
        .blames(&[SKILL], "brackets open at once");
}

#[test]
fn random_bytes() {
    let bytes: Vec<u8> = (0..200_000_u32).map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as u8).collect();
    let home = with_everywhere(|path| fs::write(path, &bytes).unwrap());
    Said::by_every_command(&home, under_cap)
        .blames(&JSON_FILES, "invalid JSON")
        .blames(&[BAD_TRANSCRIPT], "damaged")
        .blames(&[CLIENT], "not a state file of Claude Code")
        .blames(&[CONFIG], "The rest is not read")
        .blames(&[AGENT], "no frontmatter");
}

#[test]
fn too_many_values() {
    let home = sound_home();
    let holding = |values: usize| json!({"notes": vec![0; values - 2]}).to_string();
    home.write(SETTINGS, holding(20_001));
    Said::by_every_command(&home, under_cap).blames(&[SETTINGS], "over 20000 values");
    let findings = &home.run(&["lint"]).stdout;
    assert!(findings.contains("warning[CCH006]") && findings.contains("Claude Code may load it"), "{findings}");

    for name in [SETTINGS, ".claude/settings.local.json", "/etc/claude-code/managed-settings.json"] {
        home.write(name, holding(20_000));
    }
    let Outcome { stdout, stderr, .. } = home.run(&["hooks"]);
    assert_eq!(stderr.matches("cannot read").count(), 1, "{stderr}");
    assert!(stdout.contains("sound.sh") && stderr.contains("the files together hold more values"), "{stderr}");
}

#[test]
fn an_alias_bomb() {
    let level = |level: usize| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "));
    let (home, levels) = (sound_home(), (1..30).map(level).collect::<String>());
    home.write(AGENT, format!("---\nname: bad\ndescription: Bad\na0: &a0 [x]\n{levels}---\n"));
    Said::by_every_command(&home, under_cap).blames(&[AGENT], "over 128 times its size");
}

#[test]
fn a_matcher_that_backtracks() {
    let home = sound_home();
    home.write(SETTINGS, guard("^(.*)*(.*)*(.*)*!$", "true"));
    Said::by_every_command(&home, under_cap).blames(&["matcher"], "too long");
}

#[cfg(unix)]
#[test]
fn a_fifo() {
    let home = with_everywhere(|path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success()));
    Said::by_every_command(&home, under_cap)
        .blames(&JSON_FILES, "not a regular file")
        .blames(&[BAD_TRANSCRIPT, CLIENT, CONFIG, AGENT, SKILL], "not a regular file");
}

#[test]
fn a_folder_named_like_a_file() {
    let home = with_everywhere(|path| fs::create_dir(path).unwrap());
    Said::by_every_command(&home, under_cap)
        .blames(&JSON_FILES, "not a regular file")
        .blames(&[BAD_TRANSCRIPT, CLIENT, CONFIG, SKILL], "not a regular file");
}

#[cfg(unix)]
#[test]
fn a_symlink_loop() {
    let home = with_everywhere(|path| symlink(path, path).unwrap());
    for above in ["~/.claude/projects/-shop/up", ".claude/agents/up"] {
        symlink("..", home.path(above)).unwrap();
    }
    Said::by_every_command(&home, under_cap)
        .blames(&JSON_FILES, "symbolic links")
        .blames(&[BAD_TRANSCRIPT, CLIENT, CONFIG, AGENT, SKILL], "symbolic links");
}

#[cfg(unix)]
#[test]
fn a_file_that_may_not_be_read() {
    let home =
        with_everywhere(|path| fs::File::create(path).unwrap().set_permissions(Permissions::from_mode(0o0)).unwrap());
    Said::by_every_command(&home, Home::run_unprivileged)
        .blames(&JSON_FILES, "Permission denied")
        .blames(&[BAD_TRANSCRIPT, CLIENT, CONFIG, AGENT, SKILL], "Permission denied");
}

#[cfg(unix)]
#[test]
fn a_folder_that_may_not_be_entered() {
    let (home, folders) =
        (sound_home(), ["~/.claude/projects/-shut", "~/.claude/sessions", ".claude/agents", ".claude/skills/shut"]);
    let set_mode =
        |mode| folders.map(|name| fs::set_permissions(home.path(name), Permissions::from_mode(mode)).unwrap());
    folders.iter().for_each(|name| fs::create_dir_all(home.path(name)).unwrap());
    set_mode(0o0);
    let said = Said::by_every_command(&home, Home::run_unprivileged);
    set_mode(0o700);
    said.blames(&folders, "Permission denied");
}

#[test]
fn the_lines_of_many_agents_come_in_order_of_time() {
    let home = sound_home();
    for agent in 0..50 {
        let line = |second: i64| at(jiff::Timestamp::from_second(second).unwrap(), reply(&format!("s{second}")));
        let file = TRANSCRIPT.replace(".jsonl", &format!("/subagents/agent-a{agent}.jsonl"));
        home.write(&file, jsonl((0..4).map(|turn| line(1_700_000_000 + turn * 50 + agent * 7 % 50))));
    }
    let printed = home.run(&["tail", SESSION, "--no-follow", "--json"]).stdout;
    let texts = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].clone());
    let expected = (0..200).map(|step| format!("Reply s{}.", 1_700_000_000 + step)).chain(["Reply 1.".to_owned()]);
    assert_eq!(Vec::from_iter(texts), Vec::from_iter(expected));
}
