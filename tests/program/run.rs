//! Starts the program in a test's home, with a cleared environment.

use std::process::Command;

use serde_json::Value;

use crate::support::Home;

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status)), stdout, stderr }
    }
}

impl Home {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cch-top"));
        command.env_clear().env("HOME", self.home()).env("PATH", self.search_path()).env("TZ", "UTC");
        if cfg!(windows) {
            command.env("USERPROFILE", self.home()).env("SystemRoot", std::env::var_os("SystemRoot").unwrap());
            command.env("APPDATA", self.path("~/AppData/Roaming")).env("LOCALAPPDATA", self.path("~/AppData/Local"));
            command.env("TMP", self.path("/"));
        }
        command.env("LANG", "C.UTF-8").current_dir(self.project());
        command.arg("--managed-dir").arg(self.managed()).args(arguments);
        command
    }

    /// The same, started by a line of shell in which it is `"$@"`.
    #[cfg(unix)]
    pub fn in_shell(&self, line: &str, arguments: &[&str]) -> Command {
        let (program, mut shell) = (self.command(arguments), Command::new("/bin/sh"));
        shell.args(["-c", line, "sh"]).arg(program.get_program()).args(program.get_args()).current_dir(self.project());
        shell.env_clear().envs(program.get_envs().map(|(name, value)| (name, value.unwrap())));
        shell
    }

    /// Runs it as a user whom permissions bind. Root is not one, and its checkout may be closed to the others.
    #[cfg(unix)]
    pub fn run_unprivileged(&self, arguments: &[&str]) -> Outcome {
        use std::os::unix::{fs::MetadataExt, process::CommandExt};
        const NOBODY: u32 = 65534;

        if self.home().metadata().unwrap().uid() != 0 {
            return self.run(arguments);
        }
        let (program, copy) = (env!("CARGO_BIN_EXE_cch-top"), self.path("/cch-top"));
        if !copy.exists() {
            // A file that this process had written could still be open in another test's child, and so not start.
            assert!(Command::new("cp").arg(program).arg(&copy).status().unwrap().success());
            assert!(Command::new("chmod").arg("a+rx").args([&copy, &self.path("/")]).status().unwrap().success());
        }
        let mut command = self.in_shell(r#"shift; exec ../../cch-top "$@""#, arguments);
        command.uid(NOBODY).gid(NOBODY);
        Outcome::of(command)
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(arguments))
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(arguments);
        assert!(outcome.code < 2, "exit {}: {}", outcome.code, outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }
}

impl Home {
    /// A client's state file, with this test's own process standing in for the client.
    pub fn write_client(&self, changes: Value) {
        use crate::support::lines::{SESSION, with};

        let mut state = serde_json::json!({
            "pid": std::process::id(),
            "sessionId": SESSION,
            "cwd": "/shop",
            "statusUpdatedAt": jiff::Timestamp::now().as_millisecond(),
        });
        if cfg!(target_os = "linux") {
            let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
            state["procStart"] = stat.rsplit_once(") ").unwrap().1.split(' ').nth(19).into();
            state["pidDomain"] =
                format!("linux::{}", std::fs::read_link("/proc/self/ns/pid").unwrap().display()).into();
        }
        self.write("~/.claude/sessions/1.json", with(state, changes).to_string());
    }
}
