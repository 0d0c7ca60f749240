//! The rules about what a command starts.

use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

/// Each complaint about a guard, as its code and consequence.
fn verdict(handler: Value) -> Vec<String> {
    let home = Home::trusted();
    home.write("bin/ok.sh", "#!/bin/sh\n");
    home.write("bin/plain.sh", "exit 0\n");
    home.write("bin/lost.sh", "#!/no/such/shell\n");
    home.write_json(PROJECT, with(hook("PreToolUse", "Bash", handler), "env", json!({"TOOLS": home.path("bin")})));
    home.complaints().iter().map(|finding| format!("{} {}", finding.code(), finding.consequence())).collect()
}

#[test]
fn healthy_commands_get_no_complaint() {
    for line in [
        "$CLAUDE_PROJECT_DIR/bin/ok.sh",
        "${CLAUDE_PROJECT_DIR:-.}/bin/ok.sh 2>/dev/null >> ~/logs/x.log",
        "$TOOLS/ok.sh && ~/shop/bin/ok.sh",
        "D=$HOME/shop/bin; \"$D\"/ok.sh",
        "cd \"$CLAUDE_PROJECT_DIR/bin\" && ./ok.sh",
        "cd \"$(git rev-parse --show-toplevel)\" && ./gone.sh",
        "sh -eu bin/plain.sh",
        "chmod +x bin/plain.sh && bin/plain.sh",
        "[ -x bin/gone.sh ] && bin/gone.sh",
        "if test -f bin/gone.sh; then sh bin/gone.sh; fi",
        "command -v shop-fmt >/dev/null || exit 0; shop-fmt",
        "bin/gone.sh || exit 0",
        "{ bin/gone.sh; date; } || true",
        "shop-fmt || cat",
        "\"$UNKNOWN\"/gone.sh; $(which x) a; bin/*.sh",
        "PATH=$PWD/node_modules/.bin:$PATH shop-fmt",
        ". bin/plain.sh; shop-fmt",
        "grep -E 'rm[[:space:]]+/x' | sed s/a/b/",
        "case $(cat) in */gone.sh) exit 2 ;; esac",
        "warn() { echo \"$1\" >&2; }; warn bin/gone.sh",
        "for f in a/b c/d; do \"$f\"; done",
        "sh -c 'exit 0' gone.sh",
        "cat <<END\nbin/gone.sh\nEND",
    ] {
        assert_eq!(verdict(command(line)), [""; 0], "{line}");
    }
}

#[test]
fn broken_commands_get_their_consequence() {
    let (through, blocks) = ("CCH009 lets every call through", "CCH009 blocks every matching call");
    let behind_sh = if crate::support::sh_is_dash() { blocks } else { through };
    for (line, expected) in [
        ("cat | A=1 timeout 5 env B=2 bin/gone.sh", through),
        ("bash bin/gone.sh", through),
        ("sh \"$TOOLS/gone.sh\"", behind_sh),
        ("sh -c 'cd bin && ./gone.sh'", through),
        ("'$CLAUDE_PROJECT_DIR/bin/ok.sh'", through),
        ("command -v jq >/dev/null || exit 0; bin/gone.sh", through),
        ("bin/gone.sh || exit 2", blocks),
        #[cfg(unix)]
        ("exec bin/plain.sh", "CCH010 fails every time"),
        #[cfg(unix)]
        ("bin/lost.sh", "CCH010 lets every call through"),
        ("./bin", "CCH010 lets every call through"),
        ("shop-fmt || true", "CCH016 lets every call through"),
        ("ok.sh", "CCH016 lets every call through"),
    ] {
        assert_eq!(verdict(command(line)), [expected], "{line}");
    }
    assert_eq!(verdict(with(command("bin/gone.sh"), "onFailure", "block")), [blocks]);
    assert_eq!(verdict(with(command("sh"), "args", json!(["${CLAUDE_PROJECT_DIR}/bin/gone.sh"]))), [behind_sh]);
    assert_eq!(verdict(with(command("~/shop/bin/ok.sh"), "args", json!([]))), [through]);
}
