//! Events around tool calls, permissions and MCP servers.

use serde_json::Value;

use super::common::Common;
use super::permission::PermissionUpdate;
use super::values::{CommandInvoker, ElicitationAction, ElicitationMode};
use crate::hook::Tool;
use crate::hook::wire::{Object, wire_structs};

wire_structs! {
    /// Before a tool call, in every permission mode.
    PreToolUse {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// The id of the call.
        tool_use_id: String,
        /// The server, if the tool is an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A permission prompt is about to show. It has no `tool_use_id`.
    PermissionRequest {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// What the prompt would offer to allow from now on.
        permission_suggestions: Option<Vec<PermissionUpdate>>,
        /// The server, if the tool is an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// Auto mode refused a call.
    PermissionDenied {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// The id of the call.
        tool_use_id: String,
        /// Why it was refused.
        reason: String,
        /// The server, if the tool is an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A tool succeeded.
    PostToolUse {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// The tool's structured output.
        tool_response: Value,
        /// The id of the call.
        tool_use_id: String,
        /// How long the tool ran, without prompts and hooks.
        duration_ms: Option<f64>,
        /// The server, if the tool is an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// A tool that had started failed.
    PostToolUseFailure {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// The id of the call.
        tool_use_id: String,
        /// What went wrong. For a shell, the first line is `Exit code N`.
        error: String,
        /// Whether an interrupt caused it.
        is_interrupt: Option<bool>,
        /// How long the tool ran, without prompts and hooks.
        duration_ms: Option<f64>,
        /// The server, if the tool is an MCP tool.
        mcp_server: Option<McpServer>,
    }

    /// All calls of one reply have ended, and the next request has not begun.
    PostToolBatch {
        /// The fields that every event has.
        common: Common,
        /// The calls.
        tool_calls: Vec<FinishedCall>,
    }

    /// Before an inline shell command of a skill or command that is loading. These skip `PreToolUse`.
    PreSkillShellCommand {
        /// The fields that every event has.
        common: Common,
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// An id that matches nothing in the transcript.
        tool_use_id: String,
        /// The skill or command.
        command_name: String,
        /// Where the skill or command comes from.
        command_source: Option<String>,
        /// Who invoked it.
        invoked_by: CommandInvoker,
    }

    /// An MCP server asks the user for input.
    Elicitation {
        /// The fields that every event has.
        common: Common,
        /// The server.
        mcp_server_name: String,
        /// What it asks.
        message: String,
        /// Whether it shows a form or opens a page.
        mode: Option<ElicitationMode>,
        /// The page.
        url: Option<String>,
        /// The id of the request.
        elicitation_id: Option<String>,
        /// The form, as a JSON Schema.
        requested_schema: Option<Object>,
    }

    /// The user has answered an MCP server's request, and the answer has not been sent to the server yet.
    ElicitationResult {
        /// The fields that every event has.
        common: Common,
        /// The server.
        mcp_server_name: String,
        /// The answer.
        action: ElicitationAction,
        /// Whether it showed a form or opened a page.
        mode: Option<ElicitationMode>,
        /// The id of the request.
        elicitation_id: Option<String>,
        /// What was filled in.
        content: Option<Object>,
    }

    /// One call of a batch.
    FinishedCall {
        /// The tool and its input, from `tool_name` and `tool_input`.
        tool: Tool,
        /// The id of the call.
        tool_use_id: String,
        /// What the model sees: a string or a list of blocks.
        tool_response: Option<Value>,
    }

    /// The server that offers an MCP tool.
    McpServer {
        /// The server's name. It is not validated, so treat it as untrusted text.
        name: String,
        /// Where it is configured, such as `user` or `plugin`.
        source: String,
        /// Whether it is part of Claude Code.
        built_in: Option<bool>,
    }
}
