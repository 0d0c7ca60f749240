//! Where configuration comes from.

use std::path::PathBuf;

use serde::Serialize;

/// What declares a hook. The sources of settings come first, in rising precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// `settings.json` in the config folder.
    User,
    /// `.claude/settings.json`.
    Project,
    /// `.claude/settings.local.json`.
    Local,
    /// `--settings`.
    Flag,
    /// An organisation's policy.
    Managed,
    /// A plugin's `hooks.json`, manifest or marketplace entry.
    Plugin,
    /// The frontmatter of a skill or command.
    Skill,
    /// The frontmatter of an agent.
    Agent,
}

impl Source {
    /// The name in JSON output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Flag => "flag",
            Self::Managed => "managed",
            Self::Plugin => "plugin",
            Self::Skill => "skill",
            Self::Agent => "agent",
        }
    }

    pub(crate) fn scope(self) -> Scope {
        match self {
            Self::User => Scope::User,
            Self::Project => Scope::Project,
            Self::Local | Self::Flag => Scope::Local,
            Self::Managed => Scope::Managed,
            Self::Plugin | Self::Skill | Self::Agent => Scope::Plugin,
        }
    }
}

/// Who a hook or an item belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// The organisation's.
    Managed,
    /// The user's, in every project.
    User,
    /// The project's, for everyone.
    Project,
    /// The user's, in this project.
    Local,
    /// A plugin's.
    Plugin,
    /// Shipped in Claude Code.
    Builtin,
}

impl Scope {
    /// The name in JSON output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Managed => "managed",
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Plugin => "plugin",
            Self::Builtin => "builtin",
        }
    }
}

/// Where a hook comes from. All hooks of one file, plugin, skill or agent share this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HookOrigin {
    pub source: Source,
    /// For a plugin's hooks, the scope that enables the plugin.
    pub scope: Scope,
    pub plugin_id: Option<String>,
    /// The value of `CLAUDE_PLUGIN_ROOT`.
    pub root: Option<PathBuf>,
}

impl HookOrigin {
    pub fn of_settings(source: Source) -> Self {
        Self { source, scope: source.scope(), plugin_id: None, root: None }
    }
}
