//! `lint --fix` and `--diff`.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::Home;

const SETTINGS: &str = ".claude/settings.json";
const BROKEN: &str = "{\r\n\t\"env\": {\"API_TOKEN\": \"made-up-é\",},\r\n\t\"hooks\":  {\"sessionEnd\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"},]}]}\r\n}";

fn fixed_settings() -> String {
    BROKEN.replace(",}", "}").replace(",]", "]").replace("sessionEnd", "SessionEnd")
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_the_layout_encoding_mode_and_link() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let home = Home::new();
        let real = home.write("~/dotfiles/settings.json", encode(BROKEN));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        home.link("~/.claude/settings.json", "~/dotfiles/settings.json");
        let outcome = home.run(&["lint", "--fix"]);
        assert_eq!((outcome.code, &*outcome.stderr), (0, "fixed: ~/.claude/settings.json\n"));
        assert_eq!(fs::read(&real).unwrap(), encode(&fixed_settings()));
        assert!(home.path("~/.claude/settings.json").is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_preview_changes_nothing_and_shows_no_secret() {
    let home = Home::new();
    let file = home.write(SETTINGS, BROKEN);
    let preview = home.run(&["lint", "--diff"]).stdout;
    assert!(
        preview.starts_with("--- .claude/settings.json\n+++ .claude/settings.json\n@@ -1,4 +1,4 @@\n"),
        "{preview}"
    );
    assert!(
        preview.lines().any(|line| line.starts_with('+') && line.contains("SessionEnd"))
            && !preview.contains("made-up")
    );
    assert_eq!(fs::read_to_string(file).unwrap(), BROKEN);
}

#[test]
fn a_guess_or_a_loss_of_comments_must_be_asked_for() {
    for text in [
        fixed_settings().replace("SessionEnd", "SesionEnd"),
        fixed_settings().replace("\t\"hooks\":  ", "\t// Mine\r\n\t\"hooks\":  "),
    ] {
        let home = Home::new();
        let file = home.write(SETTINGS, &text);
        assert!(home.run(&["lint", "--fix"]).stdout.contains("`--fix --unsafe-fixes` fixes 1."));
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        assert_eq!(home.run(&["lint", "--fix", "--unsafe-fixes"]).code, 0);
        assert_eq!(fs::read_to_string(&file).unwrap(), fixed_settings());
    }
}

#[test]
fn unsafe_fixes_count_the_safe_ones_and_need_a_flag_that_fixes() {
    let home = Home::new();
    home.write(SETTINGS, fixed_settings().replace("SessionEnd", "SesionEnd"));
    home.write(".claude/settings.local.json", "{\"a\": 1,}");
    assert!(home.run(&["lint"]).stdout.ends_with("`--fix` fixes 1.\n`--fix --unsafe-fixes` fixes 2.\n"));
    assert_eq!(home.run(&["lint", "--unsafe-fixes"]).code, 2);
}

#[cfg(unix)]
#[test]
fn managed_files_and_installed_plugins_are_left_alone() {
    let home = Home::new();
    home.write("~/.claude/skills/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    let files = ["/etc/claude-code/managed-settings.json", "~/.claude/skills/kit/hooks/hooks.json"]
        .map(|name| home.write(name, BROKEN));
    fs::create_dir_all(home.path(".claude")).and_then(|()| symlink(&files[0], home.path(SETTINGS))).unwrap();
    assert_eq!(home.run(&["lint", "--fix", "--unsafe-fixes"]).code, 1);
    assert!(files.iter().all(|file| fs::read_to_string(file).unwrap() == BROKEN));

    home.run(&["lint", "--fix", home.path("~/.claude/skills/kit").to_str().unwrap()]);
    assert_eq!(fs::read_to_string(&files[1]).unwrap(), fixed_settings());
}
