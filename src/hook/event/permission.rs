//! Changes to permissions, which a prompt suggests and a hook can make.

use super::values::PermissionMode;
use crate::hook::wire::{Object, wire_enums, wire_structs};

wire_structs! {
    /// A change to permissions. Which fields it has depends on its `kind`, so use a constructor or a suggestion.
    PermissionUpdate {
        /// What it does.
        kind as "type": UpdateKind,
        /// Where it is kept.
        destination: Destination,
        /// The rules to add, replace or remove.
        rules: Option<Vec<PermissionRule>>,
        /// What those rules do.
        behavior: Option<Behavior>,
        /// The mode to set.
        mode: Option<PermissionMode>,
        /// The directories to add or remove.
        directories: Option<Vec<String>>,
    }

    /// A rule, such as `Bash(npm test)`.
    PermissionRule {
        /// The tool.
        tool_name as "toolName": String,
        /// The text between the parentheses.
        rule_content as "ruleContent": Option<String>,
    }
}

wire_enums! {
    /// What a change to permissions does.
    UpdateKind {
        AddRules = "addRules",
        ReplaceRules = "replaceRules",
        RemoveRules = "removeRules",
        SetMode = "setMode",
        AddDirectories = "addDirectories",
        RemoveDirectories = "removeDirectories",
    }

    /// Where a change to permissions is kept.
    Destination {
        UserSettings = "userSettings",
        ProjectSettings = "projectSettings",
        LocalSettings = "localSettings",
        Session = "session",
        CliArg = "cliArg",
    }

    /// What a permission rule does.
    Behavior {
        Allow = "allow",
        Deny = "deny",
        Ask = "ask",
    }
}

impl PermissionRule {
    /// `PermissionRule::new("Bash", Some("npm test"))` is `Bash(npm test)`, and without content it is the whole tool.
    pub fn new(tool: impl Into<String>, content: Option<&str>) -> Self {
        Self { tool_name: tool.into(), rule_content: content.map(str::to_owned), extra: Object::new() }
    }
}

impl PermissionUpdate {
    fn bare(kind: UpdateKind, destination: Destination) -> Self {
        Self { kind, destination, rules: None, behavior: None, mode: None, directories: None, extra: Object::new() }
    }

    /// Adds rules.
    pub fn add_rules(behavior: Behavior, rules: Vec<PermissionRule>, destination: Destination) -> Self {
        Self { rules: Some(rules), behavior: Some(behavior), ..Self::bare(UpdateKind::AddRules, destination) }
    }

    /// Replaces all rules of this behaviour.
    pub fn replace_rules(behavior: Behavior, rules: Vec<PermissionRule>, destination: Destination) -> Self {
        Self { kind: UpdateKind::ReplaceRules, ..Self::add_rules(behavior, rules, destination) }
    }

    /// Removes rules.
    pub fn remove_rules(behavior: Behavior, rules: Vec<PermissionRule>, destination: Destination) -> Self {
        Self { kind: UpdateKind::RemoveRules, ..Self::add_rules(behavior, rules, destination) }
    }

    /// Sets the permission mode.
    pub fn set_mode(mode: PermissionMode, destination: Destination) -> Self {
        Self { mode: Some(mode), ..Self::bare(UpdateKind::SetMode, destination) }
    }

    /// Adds working directories.
    pub fn add_directories(directories: Vec<String>, destination: Destination) -> Self {
        Self { directories: Some(directories), ..Self::bare(UpdateKind::AddDirectories, destination) }
    }

    /// Removes working directories.
    pub fn remove_directories(directories: Vec<String>, destination: Destination) -> Self {
        Self { kind: UpdateKind::RemoveDirectories, ..Self::add_directories(directories, destination) }
    }
}
