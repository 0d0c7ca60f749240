//! Events of a session: its start and end, its model and context, and its files.

use super::common::Common;
use super::values::{
    CompactTrigger, ConfigSource, DirectorySource, FileChange, LoadReason, MemoryType, ModelSwitchSource,
    SessionEndReason, SessionSource, SetupTrigger,
};
use crate::hook::wire::wire_structs;

wire_structs! {
    /// A session was opened, resumed, cleared, compacted or forked.
    SessionStart {
        /// The fields that every event has.
        common: Common,
        /// How it started.
        source: SessionSource,
        /// The session's title.
        session_title: Option<String>,
        /// On resume or fork, how long it has been idle.
        seconds_since_last_response: Option<f64>,
        /// On resume or fork, the size of the context.
        context_tokens: Option<u64>,
        /// On resume or fork, whether the prompt cache has probably expired.
        prompt_cache_likely_expired: Option<bool>,
        /// On resume or fork, what writing the cache again would cost.
        estimated_cache_write_usd: Option<f64>,
    }

    /// Claude Code was started with `--init`, `--init-only` or `--maintenance`.
    Setup {
        /// The fields that every event has.
        common: Common,
        /// Which flag it was started with.
        trigger: SetupTrigger,
    }

    /// The session is ending. All its hooks share 1.5 seconds, unless one sets a timeout.
    SessionEnd {
        /// The fields that every event has.
        common: Common,
        /// Why it is ending.
        reason: SessionEndReason,
    }

    /// Before the conversation is compacted.
    PreCompact {
        /// The fields that every event has.
        common: Common,
        /// What triggered the compaction.
        trigger: CompactTrigger,
        /// What followed `/compact`.
        custom_instructions: Option<String>,
    }

    /// After the conversation was compacted.
    PostCompact {
        /// The fields that every event has.
        common: Common,
        /// What triggered the compaction.
        trigger: CompactTrigger,
        /// The summary.
        compact_summary: String,
    }

    /// Before a switch of model that was asked for.
    PreModelSwitch {
        /// The fields that every event has.
        common: Common,
        /// The model before.
        from_model: String,
        /// The model after.
        to_model: String,
        /// The name that was asked for, which may be an alias.
        requested_model: Option<String>,
        /// What requested the switch.
        source: ModelSwitchSource,
        /// The size of the context.
        context_tokens: u64,
        /// Whether the switch gives up a warm cache.
        prompt_cache_warm: bool,
        /// `5m` or `1h`.
        cache_ttl: String,
        /// What writing the cache again would cost.
        estimated_cache_write_usd: f64,
        /// Where that estimate's prices are from: `configured`, `catalog` or `default`.
        pricing: String,
    }

    /// After any switch of model.
    PostModelSwitch {
        /// The fields that every event has.
        common: Common,
        /// The model before.
        from_model: String,
        /// The model after.
        to_model: String,
        /// The name that was asked for, which may be an alias.
        requested_model: Option<String>,
        /// What requested the switch.
        source: ModelSwitchSource,
        /// The size of the context.
        context_tokens: u64,
        /// Whether the switch gives up a warm cache.
        prompt_cache_warm: bool,
        /// `5m` or `1h`.
        cache_ttl: String,
        /// What writing the cache again would cost.
        estimated_cache_write_usd: f64,
        /// Where that estimate's prices are from: `configured`, `catalog` or `default`.
        pricing: String,
    }

    /// A settings file or a skill has changed.
    ConfigChange {
        /// The fields that every event has.
        common: Common,
        /// Which kind of configuration changed.
        source: ConfigSource,
        /// The file.
        file_path: Option<String>,
    }

    /// A `CLAUDE.md` or a rule file was loaded.
    InstructionsLoaded {
        /// The fields that every event has.
        common: Common,
        /// The file.
        file_path: String,
        /// Whose instructions the file holds.
        memory_type: MemoryType,
        /// Why it was loaded.
        load_reason: LoadReason,
        /// The paths that a rule applies to.
        globs: Option<Vec<String>>,
        /// The file whose use loaded it.
        trigger_file_path: Option<String>,
        /// The file that includes it.
        parent_file_path: Option<String>,
    }

    /// The working directory has moved.
    CwdChanged {
        /// The fields that every event has.
        common: Common,
        /// The previous directory.
        old_cwd: String,
        /// The new directory.
        new_cwd: String,
    }

    /// A watched file has changed, whoever wrote it.
    FileChanged {
        /// The fields that every event has.
        common: Common,
        /// The file.
        file_path: String,
        /// What happened to it.
        event: FileChange,
    }

    /// A working directory was added to a running session.
    DirectoryAdded {
        /// The fields that every event has.
        common: Common,
        /// The directory.
        directory: String,
        /// What added it.
        source: DirectorySource,
    }

    /// A worktree is needed. Any hook on this event replaces `git worktree`, and must answer with a path.
    WorktreeCreate {
        /// The fields that every event has.
        common: Common,
        /// The worktree's name.
        name: String,
    }

    /// A worktree is being removed.
    WorktreeRemove {
        /// The fields that every event has.
        common: Common,
        /// The worktree.
        worktree_path: String,
    }
}
