//! Writes configuration into a test's home, and loads it.

use cch_top::lint::{self, Finding, Options, Severity};
use cch_top::{Places, Setup};
use serde_json::{Value, json};

use crate::support::Home;

pub const PROJECT: &str = ".claude/settings.json";
pub const LOCAL: &str = ".claude/settings.local.json";
pub const USER: &str = "~/.claude/settings.json";
pub const MANAGED: &str = "/etc/claude-code/managed-settings.json";

impl Home {
    pub fn trusted() -> Self {
        let home = Self::new();
        home.write_json(
            "~/.claude.json",
            json!({"projects": {home.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}}}),
        );
        home
    }

    pub fn write_json(&self, name: &str, value: Value) {
        self.write(name, serde_json::to_string_pretty(&value).unwrap());
    }

    pub fn client_places(&self) -> Places {
        Places::new(self.home(), self.project())
            .with_managed_dir(self.managed())
            .with_env([("PATH", self.search_path())])
    }

    pub fn setup(&self) -> Setup {
        Setup::load(&self.client_places())
    }

    /// Errors and warnings.
    pub fn complaints(&self) -> Vec<Finding> {
        let mut findings = lint::check(&self.setup(), &Options::default());
        findings.retain(|finding| finding.severity() > Severity::Notice);
        findings
    }
}

/// Each finding as its code and severity.
pub fn report(places: &Places) -> Vec<String> {
    let findings = lint::check(&Setup::load(places), &Options::default());
    findings.iter().map(|finding| format!("{} {}", finding.code(), finding.severity().as_str())).collect()
}

pub fn command(text: &str) -> Value {
    json!({"type": "command", "command": text})
}

/// Settings with one handler.
pub fn hook(event: &str, matcher: &str, handler: Value) -> Value {
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
}

/// Settings with a Stop hook whose label is `echo NAME`.
pub fn echo(name: &str) -> Value {
    hook("Stop", "", command(&format!("echo {name}")))
}

pub fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

/// The names given to [`echo`] of the hooks that are active.
pub fn running(setup: &Setup) -> Vec<String> {
    let active = setup.hooks().iter().filter(|hook| hook.is_active());
    active.map(|hook| hook.handler().label().replace("echo ", "")).collect()
}
