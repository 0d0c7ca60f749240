//! Starts the program in a test's home, with a cleared environment.

use std::process::Command;

use serde_json::Value;

use crate::support::Home;

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cch-top"));
        command.env_clear().env("HOME", self.home()).env("PATH", "/usr/bin:/bin").env("TZ", "UTC");
        command.env("LANG", "C.UTF-8").current_dir(self.project());
        command.arg("--managed-dir").arg(self.managed()).args(arguments);
        command
    }

    /// The same, started by a line of shell in which it is `"$@"`.
    pub fn in_shell(&self, line: &str, arguments: &[&str]) -> Command {
        let (program, mut shell) = (self.command(arguments), Command::new("/bin/sh"));
        shell.args(["-c", line, "sh"]).arg(program.get_program()).args(program.get_args()).current_dir(self.project());
        shell.env_clear().envs(program.get_envs().map(|(name, value)| (name, value.unwrap())));
        shell
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(arguments);
        assert!(outcome.code < 2, "exit {}: {}", outcome.code, outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }
}

impl Home {
    /// A client's state file, with this test's own process standing in for the client.
    #[cfg(target_os = "linux")]
    pub fn write_client(&self, changes: Value) {
        use crate::support::lines::{SESSION, with};

        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        let state = serde_json::json!({
            "pid": std::process::id(),
            "procStart": stat.rsplit_once(") ").unwrap().1.split(' ').nth(19),
            "pidDomain": format!("linux::{}", std::fs::read_link("/proc/self/ns/pid").unwrap().display()),
            "sessionId": SESSION,
            "cwd": "/shop",
            "statusUpdatedAt": jiff::Timestamp::now().as_millisecond(),
        });
        self.write("~/.claude/sessions/1.json", with(state, changes).to_string());
    }
}
