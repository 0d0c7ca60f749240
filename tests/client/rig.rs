//! Starts the rig with tmux inside it, and works that tmux from outside.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{eventually, repository};

pub struct Rig {
    sandbox: Child,
    out: TempDir,
}

pub fn scenario(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(repository().join(format!("tests/rig/scenarios/{name}.json"))).unwrap())
        .unwrap()
}

impl Rig {
    pub fn start(scenario: &Value) -> Self {
        let out = TempDir::new().unwrap();
        let file = out.path().join("scenario.json");
        std::fs::write(&file, scenario.to_string()).unwrap();
        let mut command = Command::new(repository().join("tests/rig/rig"));
        if let Some(version) = std::env::var_os("CCH_TOP_TEST_CLIENT") {
            command.arg("--client").arg(version);
        }
        command.arg(file).arg(out.path()).args(["--tool", env!("CARGO_BIN_EXE_cch-top"), "--", "sh", "-c"]);
        // The sandbox, and all in it, ends when its input is closed.
        command.arg("tmux -S /var/log/rig/tmux new-session -d -s idle && touch /var/log/rig/ready && read -r line");
        let rig = Self { sandbox: command.stdin(Stdio::piped()).spawn().unwrap(), out };
        eventually("the rig starts", || {
            rig.log("ready").exists().then_some(()).ok_or("see its error above".to_owned())
        });
        rig
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.out.path().join("log").join(name)
    }

    pub fn project(&self, name: impl AsRef<Path>) -> PathBuf {
        self.out.path().join("home/shop").join(name)
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output =
            Command::new("tmux").arg("-uS").arg(self.log("tmux")).args(arguments).env_remove("TMUX").output().unwrap();
        assert!(output.status.success(), "tmux {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn open(&self, window: &str, (width, height): (u16, u16), command: &str) {
        let (width, height, command) = (
            width.to_string(),
            height.to_string(),
            format!("export PATH=/opt/client:/opt/tools:/usr/bin:/bin; {command}"),
        );
        self.tmux(&[
            "new-session",
            "-d",
            "-s",
            window,
            "-x",
            &width,
            "-y",
            &height,
            "-c",
            "/home/dev/shop",
            "sh",
            "-c",
            &command,
        ]);
    }

    /// Runs a command inside, to its end, and returns what it printed.
    pub fn run(&self, command: &str) -> String {
        let _ = std::fs::remove_file(self.log("printed"));
        let name = format!("run{}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos());
        self.open(
            &name,
            (200, 50),
            &format!("({command}) >/var/log/rig/printing </dev/null; mv /var/log/rig/printing /var/log/rig/printed"),
        );
        eventually(command, || std::fs::read_to_string(self.log("printed")).map_err(|error| error.to_string()))
    }

    pub fn json(&self, command: &str) -> Value {
        let printed = self.run(command);
        serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{command} printed: {printed}"))
    }

    pub fn press(&self, window: &str, key: &str) {
        self.tmux(&["send-keys", "-t", &format!("={window}:"), key]);
    }

    pub fn select_window(&self, window: &str, index: usize) {
        self.tmux(&["select-window", "-t", &format!("={window}:{index}")]);
    }

    pub fn screen(&self, window: &str) -> String {
        self.tmux(&["capture-pane", "-p", "-t", &format!("={window}:")])
    }

    pub fn wait_for(&self, window: &str, what: &str, holds: impl Fn(&str) -> bool) -> String {
        eventually(what, || Some(self.screen(window)).filter(|screen| holds(screen)).ok_or_else(|| self.screen(window)))
    }

    pub fn prompt(&self, window: &str, text: &str) {
        self.wait_for(window, "the client's prompt", |screen| screen.contains('❯'));
        self.press(window, text);
        self.wait_for(window, "the typed prompt", |screen| screen.contains(text));
        self.press(window, "Enter");
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        drop(self.sandbox.stdin.take());
        let _ = self.sandbox.wait();
    }
}
