//! An mcp_tool handler whose server is not there.

use crate::hook::HandlerType;
use crate::inventory::{FACTS, Item};
use crate::lint::context::{Context, misspelt, quote};
use crate::lint::{Finding, Profile, Rule};
use crate::text::tool_name::ToolName;

pub const RULE: Rule = Rule {
    code: "CCH018",
    name: "unknown-server",
    explanation: "An mcp_tool handler fails when its server is not connected, and a guard that fails lets the call \
        through. A server that only awaits approval is not reported. For a hook that also applies in other \
        projects, which may have the server, this is a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "mcp_tool", "server": "policy", "tool": "check"}
]}]}}"#,
    )],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "mcp_tool", "server": "policy", "tool": "check"}
]}]}}"#,
        ),
        (".mcp.json", r#"{"mcpServers": {"policy": {"command": "policy-server"}}}"#),
    ],
    check,
};

/// The prefix of a claude.ai account's connectors, which no configuration file lists.
const CONNECTOR: &str = "claude_ai";

fn check(context: &Context<'_>) -> Vec<Finding> {
    let configured = context.setup.inventory().mcp_servers().iter().map(Item::name);
    let servers: Vec<_> = configured.chain(FACTS.reserved_servers.iter().map(String::as_str)).collect();
    let handlers = context.hooks.iter().filter(|checked| checked.hook.handler().kind() == Some(HandlerType::McpTool));
    let findings = handlers.filter_map(|checked| {
        let written = checked.hook.handler().text("server")?;
        let wanted = ToolName::spell_server(written);
        // A plugin's server has the plugin's name in front.
        let is_meant = |name: &&str| ToolName::spell_server(name) == wanted || name.rsplit(':').next() == Some(written);
        if wanted.starts_with(CONNECTOR) || servers.iter().any(is_meant) {
            return None;
        }
        let help = match misspelt(written, servers.iter().copied()) {
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None => "add the server to .mcp.json, or name one that `cch-top inventory` lists".to_owned(),
        };
        let (severity, message) =
            (context.when_not_in_inventory(*checked), format!("no MCP server is named {}", quote(written)));
        let finding =
            Finding::new(severity, checked.field("server"), message).with_consequence(checked.failure_to_run());
        Some(finding.with_help(help).about(checked.index))
    });
    findings.collect()
}
