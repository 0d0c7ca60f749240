//! What `lint --fix` keeps of a file besides its text, and the files that it cannot write.

use std::fs;

use crate::support::Home;

const SETTINGS: &str = ".claude/settings.json";
/// Its fixes make it longer.
const FAULTY: &str = r#"{"env": {"A": "é😀"}, "hooks": {"sessionEnd": [{"hooks": [{"command": "true"}]}]}}"#;
const FIXED: &str =
    r#"{"env": {"A": "é😀"}, "hooks": {"SessionEnd": [{"hooks": [{"command": "true", "type": "command"}]}]}}"#;

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn files_beside_settings(home: &Home) -> usize {
    fs::read_dir(home.path(".claude")).unwrap().count() - 1
}

#[test]
fn every_encoding_is_kept_whether_the_file_grows_or_shrinks() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf_16(text, u16::to_le_bytes),
        |text| utf_16(text, u16::to_be_bytes),
    ];
    for encode in encodings {
        for faulty in [FAULTY, &FIXED.replace("SessionEnd", "session_end")] {
            let home = Home::new();
            let file = home.write(SETTINGS, encode(faulty));
            let outcome = home.run(&["lint", "--fix"]);
            assert!(outcome.stderr.starts_with("fixed: ") && outcome.code < 2, "{}", outcome.stderr);
            assert_eq!(fs::read(file).unwrap(), encode(FIXED));
            assert_eq!(files_beside_settings(&home), 0);
        }
    }
}

#[test]
fn bytes_that_are_no_text_are_refused_by_the_fix_and_the_preview_alike() {
    let latin_1 = [br#"{"model": ""#.as_slice(), b"\xe9", br#"",}"#].concat();
    let mut lone_surrogate = utf_16(r#"{"model": "e",}"#, u16::to_le_bytes);
    lone_surrogate[25] = 0xd8;
    let marked = ["\u{feff}".as_bytes(), &latin_1].concat();
    for (bytes, reason) in [(latin_1, "UTF-8"), (marked, "UTF-8"), (lone_surrogate, "UTF-16LE")] {
        let home = Home::new();
        let file = home.write(SETTINGS, &bytes);
        let [preview, fix] = ["--diff", "--fix"].map(|flag| home.run(&["lint", flag]));
        assert!([&preview, &fix].iter().all(|it| it.stderr.contains(&format!("it is not {reason}"))), "{}", fix.stderr);
        assert_eq!((&*preview.stdout, fix.code), ("", 2));
        assert_eq!(fs::read(file).unwrap(), bytes);
    }
}

#[test]
fn a_read_only_file_is_in_neither_the_preview_nor_the_count() {
    let home = Home::new();
    let file = home.write(SETTINGS, FAULTY);
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert_eq!(home.run(&["lint", "--diff"]).stdout, "");
    let outcome = home.run(&["lint", "--fix"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("it is read-only") && !outcome.stdout.contains("` fixes "));
    assert_eq!(fs::read_to_string(file).unwrap(), FAULTY);
}

#[test]
fn every_name_of_a_file_gets_the_fix() {
    let home = Home::new();
    let file = home.write(SETTINGS, FAULTY);
    let others = ["~/dotfile.json", ".claude/settings.local.json"].map(|name| home.path(name));
    for other in &others {
        fs::hard_link(&file, other).unwrap();
    }
    assert_eq!(home.run(&["lint", "--fix"]).code, 0);
    assert_eq!(others.map(|other| fs::read_to_string(other).unwrap()), [FIXED; 2]);
}

/// Extended attributes and access lists belong to the inode.
#[cfg(unix)]
#[test]
fn the_inode_its_mode_and_its_owner_stay() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let home = Home::new();
    let file = home.write(SETTINGS, FAULTY);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o664)).unwrap();
    let identity = || file.metadata().map(|it| (it.ino(), it.mode(), it.uid(), it.gid())).unwrap();
    let before = identity();
    home.run(&["lint", "--fix"]);
    assert_eq!((identity(), &*fs::read_to_string(&file).unwrap()), (before, FIXED));
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_finds_no_room_loses_nothing() {
    // The limit is 512 bytes. The first file fits and cannot grow, and the second cannot even be copied.
    for length in [510, 2000] {
        let home = Home::new();
        let text = FAULTY.to_owned() + &"\n".repeat(length - FAULTY.len());
        let file = home.write(SETTINGS, &text);
        let limited = home.in_shell(r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, &["lint", ".", "--fix"]);
        let outcome = crate::run::Outcome::of(limited);
        assert!(outcome.code == 2 && outcome.stderr.contains("cannot fix"), "{}", outcome.stderr);
        assert_eq!(fs::read_to_string(file).unwrap(), text);
        assert_eq!(files_beside_settings(&home), 0);
    }
}
