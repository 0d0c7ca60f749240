//! Rules that name no tool, or a tool that does not decide what they are about.

use super::paths;
use crate::Setup;
use crate::analysis::condition::Condition;
use crate::analysis::permission::{List, PermissionRule};
use crate::hook::catalogue::CATALOGUE;
use crate::lint::context::{misspelt, quote};
use crate::lint::rules::permissions::fault::{self, Advice, Certainty, Fault};
use crate::lint::rules::permissions::skipped_permission::is_comment;
use crate::text::tool_name::ToolName;
use crate::text::wildcard;

pub fn diagnose(rule: &PermissionRule<'_>, setup: &Setup) -> Option<Fault> {
    let Condition { tool, specifier } = rule.condition();
    let for_tool = |name: &str| specifier.map_or_else(|| name.to_owned(), |specifier| format!("{name}({specifier})"));
    let instead = |certainty, name: &str| {
        let complaint = format!("is never consulted, because `{name}(…)` rules decide about those files");
        // The path may have a fault of its own, which the advice must not repeat.
        let meant = match specifier.and_then(|path| paths::diagnose(path, rule, setup)) {
            Some(Fault { certainty: Certainty::Certain, advice: Advice::Write(it), .. }) => it.replacen(tool, name, 1),
            _ => for_tool(name),
        };
        Some(Fault::new(certainty, complaint, Advice::Write(meant)))
    };
    match (tool, specifier) {
        ("Write" | "MultiEdit" | "NotebookEdit", Some(_)) => instead(Certainty::Certain, "Edit"),
        ("Glob", Some(_)) => instead(Certainty::Certain, "Read"),
        ("Grep", Some(_)) if rule.list != List::Allow => Some(
            Fault::new(Certainty::Likely, "does not cover Read", Advice::Add(for_tool("Read")))
                .with_consequence("the files can still be read"),
        ),
        ("Read" | "Glob" | "Grep", None) if rule.list == List::Allow && rule.text.ends_with("(*)") => {
            let advice = Advice::Text(format!("remove it, or write `{tool}` to allow every path"));
            let fault = Fault::new(Certainty::Possible, "covers only the working directories", advice);
            Some(fault.with_consequence("it adds nothing, since those are read without asking"))
        }
        ("Edit", None) => {
            let fault = |certainty| Fault::new(certainty, "does not cover Write", Advice::Add("Write".to_owned()));
            Some(match rule.list {
                List::Allow => {
                    fault(Certainty::Possible).with_consequence("Claude Code still asks before each new file")
                }
                List::Ask | List::Deny => fault(Certainty::Likely).with_consequence("files can still be overwritten"),
            })
        }
        _ if CATALOGUE.tool_names().any(|known| known == tool) || is_comment(tool) => None,
        _ if ToolName::new(tool).is_mcp() => diagnose_mcp(tool, setup),
        _ if CATALOGUE.retired_tools.iter().any(|retired| retired == tool) => (rule.list != List::Allow).then(|| {
            Fault::new(Certainty::Possible, "names a tool that Claude Code no longer has", Advice::text("remove it"))
        }),
        _ => diagnose_name(rule, tool, for_tool),
    }
}

fn diagnose_name(rule: &PermissionRule<'_>, tool: &str, for_tool: impl Fn(&str) -> String) -> Option<Fault> {
    let known_as = |name: &str| CATALOGUE.tool_names().find(|known| known.eq_ignore_ascii_case(name.trim()));
    if let Some(known) = known_as(tool.trim_end_matches(":*")) {
        return Some(Fault::new(Certainty::Certain, "names no tool as it is spelt", Advice::Write(for_tool(known))));
    }
    if tool.starts_with('*')
        || tool.contains('*') && CATALOGUE.tool_names().chain(["mcp__"]).any(|known| wildcard::matches(tool, known))
    {
        return None;
    }
    if tool.split([',', '|', ' ']).filter_map(known_as).count() > 1 {
        return Some(Fault::new(Certainty::Certain, "lists tools, and is read as one name", fault::one_each()));
    }
    if let Some((known, rest)) = tool.split_once([':', ' ']).and_then(|(name, rest)| Some((known_as(name)?, rest))) {
        let advice = Advice::Write(format!("{known}({})", rest.trim()));
        return Some(Fault::new(Certainty::Certain, "has no parentheses, and is read as a tool's name", advice));
    }
    if tool.to_ascii_lowercase().starts_with("mcp") {
        let advice = Advice::text("write `mcp__SERVER` or `mcp__SERVER__TOOL`, with two underscores each time");
        return Some(Fault::new(Certainty::Likely, "names no tool", advice));
    }
    // Claude Code has tools that it does not publish, so an unknown name is never certain to be wrong.
    let is_guard = rule.list != List::Allow && rule.condition().specifier.is_some();
    let (certainty, advice) = match misspelt(tool, CATALOGUE.tool_names()) {
        Some(near) => (Certainty::Likely, Advice::Write(for_tool(near))),
        None => (
            if is_guard { Certainty::Likely } else { Certainty::Possible },
            Advice::text("name a tool such as `Bash`, `Read` or `Edit`; a command belongs in `Bash(…)`"),
        ),
    };
    Some(Fault::new(certainty, "names no known tool", advice))
}

fn diagnose_mcp(tool: &str, setup: &Setup) -> Option<Fault> {
    if tool.contains(".*") {
        let advice = Advice::Write(tool.replace(".*", "*"));
        return Some(Fault::new(Certainty::Certain, "is read as a glob, not as a regular expression", advice));
    }
    if tool.matches("mcp__").count() > 1 && tool.contains([',', '|', ' ']) {
        return Some(Fault::new(Certainty::Certain, "lists tools, and is read as one name", fault::one_each()));
    }
    let trimmed = tool.trim_end().trim_end_matches(":*").trim_end_matches("__");
    if trimmed != tool && trimmed.starts_with("mcp__") {
        let complaint = format!("ends in {}, which no tool's name does", quote(&tool[trimmed.len()..]));
        return Some(Fault::new(Certainty::Certain, complaint, Advice::Write(trimmed.to_owned())));
    }
    let rest = tool.strip_prefix("mcp__")?;
    let written = rest.split("__").next()?;
    let mut installed = setup.inventory().mcp_servers().iter().map(|server| ToolName::spell_server(server.name()));
    if written.contains('*') || installed.clone().any(|server| server == written) {
        return None;
    }
    let tool_of =
        |server: &str| written.strip_prefix(server)?.strip_prefix(['.', ':', '/']).filter(|_| written == rest);
    if let Some(meant) = installed.clone().find_map(|server| Some(format!("mcp__{server}__{}", tool_of(&server)?))) {
        return Some(Fault::new(Certainty::Likely, "has no `__` after the server's name", Advice::Write(meant)));
    }
    // A server that is not installed may belong to another project, so only a near miss is reported.
    let meant = installed.find(|server| server.eq_ignore_ascii_case(&ToolName::spell_server(written)))?;
    let complaint = format!("does not name the server as its tools do, which is {}", quote(&meant));
    Some(Fault::new(Certainty::Likely, complaint, Advice::Write(format!("mcp__{meant}{}", &rest[written.len()..]))))
}
