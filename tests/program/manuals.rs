//! Completions and the man page.

use crate::support::Home;

#[test]
fn each_shell_and_the_man_page_know_the_commands_and_their_flags() {
    let home = Home::new();
    let scripts = ["bash", "zsh", "fish", "elvish", "powershell"].map(|shell| home.run(&["completions", shell]));
    for outcome in scripts.into_iter().chain([home.run(&["man"])]) {
        let text = outcome.stdout.replace("\\-", "-");
        assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
        for word in ["cch-top", "verdict", "unsafe-fixes", "config-dir", "no-follow"] {
            assert!(text.contains(word), "{word} in {text}");
        }
    }
    assert!(home.run(&["man"]).stdout.contains("Lanes: subagents side by side"));
}
