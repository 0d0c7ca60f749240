//! The values that fields of events can have.

use crate::hook::wire::wire_enums;

wire_enums! {
    /// How permissions are asked for. Claude Code's "Manual" is `Default`.
    PermissionMode {
        Default = "default",
        Plan = "plan",
        AcceptEdits = "acceptEdits",
        Auto = "auto",
        DontAsk = "dontAsk",
        BypassPermissions = "bypassPermissions",
    }

    /// How hard the model thinks.
    EffortLevel {
        Low = "low",
        Medium = "medium",
        High = "high",
        Xhigh = "xhigh",
        Max = "max",
    }

    /// How a session came to start.
    SessionSource {
        Startup = "startup",
        Resume = "resume",
        Clear = "clear",
        Compact = "compact",
        Fork = "fork",
    }

    /// What asked for set-up.
    SetupTrigger {
        Init = "init",
        Maintenance = "maintenance",
    }

    /// Why a session ends.
    SessionEndReason {
        Clear = "clear",
        Resume = "resume",
        Logout = "logout",
        PromptInputExit = "prompt_input_exit",
        Other = "other",
    }

    /// Who sent a prompt.
    PromptSource {
        User = "user",
        Sdk = "sdk",
        System = "system",
        LoopWakeup = "loop_wakeup",
        ScheduleWakeup = "schedule_wakeup",
        PollEvent = "poll_event",
    }

    /// What a typed `/command` is.
    ExpansionType {
        SlashCommand = "slash_command",
        McpPrompt = "mcp_prompt",
    }

    /// Who invoked a skill or a command.
    CommandInvoker {
        User = "user",
        Claude = "claude",
        Other = "other",
    }

    /// Why Claude Code wants attention.
    NotificationType {
        PermissionPrompt = "permission_prompt",
        IdlePrompt = "idle_prompt",
        AuthSuccess = "auth_success",
        AuthStorageFailure = "auth_storage_failure",
        ElicitationDialog = "elicitation_dialog",
        ElicitationUrlDialog = "elicitation_url_dialog",
        ElicitationComplete = "elicitation_complete",
        ElicitationResponse = "elicitation_response",
        AgentNeedsInput = "agent_needs_input",
        AgentCompleted = "agent_completed",
        QuotaAutoResumeFired = "quota_auto_resume_fired",
        QuotaAutoResumeStale = "quota_auto_resume_stale",
        QuotaAutoResumeDisabled = "quota_auto_resume_disabled",
        PluginNotification = "plugin_notification",
    }

    /// The kind of error that ended a turn.
    ApiError {
        RateLimit = "rate_limit",
        Overloaded = "overloaded",
        AuthenticationFailed = "authentication_failed",
        OauthOrgNotAllowed = "oauth_org_not_allowed",
        AccountOnHold = "account_on_hold",
        VerificationRequired = "verification_required",
        BillingError = "billing_error",
        InvalidRequest = "invalid_request",
        ModelNotFound = "model_not_found",
        ServerError = "server_error",
        MaxOutputTokens = "max_output_tokens",
        CloudCredentialError = "cloud_credential_error",
        Unknown = "unknown",
    }

    /// Who interrupted a turn.
    InterruptSource {
        User = "user",
        Session = "session",
        System = "system",
    }

    /// Why a turn was interrupted.
    InterruptReason {
        Stop = "stop",
        PermissionDenied = "permission_denied",
        Rewind = "rewind",
        Other = "other",
    }

    /// What asked for a compaction.
    CompactTrigger {
        Manual = "manual",
        Auto = "auto",
    }

    /// What asked for another model.
    ModelSwitchSource {
        Command = "command",
        Picker = "picker",
        Sdk = "sdk",
        Auto = "auto",
        Resume = "resume",
    }

    /// How an MCP server asks.
    ElicitationMode {
        Form = "form",
        Url = "url",
    }

    /// An answer to an MCP server.
    ElicitationAction {
        Accept = "accept",
        Decline = "decline",
        Cancel = "cancel",
    }

    /// What kind of configuration changed.
    ConfigSource {
        UserSettings = "user_settings",
        ProjectSettings = "project_settings",
        LocalSettings = "local_settings",
        PolicySettings = "policy_settings",
        Skills = "skills",
    }

    /// Whose instructions they are.
    MemoryType {
        User = "User",
        Project = "Project",
        Local = "Local",
        Managed = "Managed",
    }

    /// Why instructions were loaded.
    LoadReason {
        SessionStart = "session_start",
        NestedTraversal = "nested_traversal",
        PathGlobMatch = "path_glob_match",
        Include = "include",
        Compact = "compact",
    }

    /// What happened to a watched file.
    FileChange {
        Change = "change",
        Add = "add",
        Unlink = "unlink",
    }

    /// What added a working directory.
    DirectorySource {
        SlashCommand = "slash_command",
        RegisterRepoRoot = "register_repo_root",
    }
}
