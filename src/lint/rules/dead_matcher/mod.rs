//! A matcher, or one of its names, that nothing can match.

mod repair;

use repair::repair;

use crate::hook::catalogue::{self, CATALOGUE, Subject, SubjectKind};
use crate::hook::matcher::{Matcher, Pattern, alternatives};
use crate::inventory::{FACTS, Item};
use crate::lint::context::{Context, Group, misspelt, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    code: "CCH008",
    name: "dead-matcher",
    explanation: "A matcher of letters, digits, `_`, `-`, spaces, `,` and `|` is a list of exact, case-sensitive \
        names. Anything else is a JavaScript regular expression. It is compared with one field of the \
        event, such as the tool's name, and never with a command or a path: that is what `if` is for. When \
        it matches nothing, Claude Code does not say so.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash(git push *)", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "if": "Bash(git push *)"}
]}]}}"#,
    )],
    check,
};

/// A regular expression with more alternatives is only judged whole.
const MOST_BRANCHES: usize = 64;

/// Why a matcher or a name matches nothing.
struct Flaw {
    severity: Severity,
    help: String,
}

fn flaw(severity: Severity, help: impl Into<String>) -> Option<Flaw> {
    Some(Flaw { severity, help: help.into() })
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.groups.iter().filter_map(|group| {
        let finding = check_group(context, group)?.fixed_by(Safety::Unsafe, repair(group).unwrap_or_default());
        Some(finding.about(group.hooks[0].index))
    });
    findings.collect()
}

/// The values that the event is known to carry here.
fn known_values<'a>(context: &Context<'a>, subject: &'a Subject) -> Vec<&'a str> {
    let inventory = context.setup.inventory();
    let names = |items: &'a [Item]| items.iter().map(Item::name);
    let built_in = |names: &'a [String]| names.iter().map(String::as_str);
    match subject.kind {
        SubjectKind::Tool => CATALOGUE.tool_names().collect(),
        SubjectKind::Agent => names(inventory.agents())
            .chain(built_in(&FACTS.built_in_agents))
            .chain(built_in(&FACTS.occasional_agents))
            .collect(),
        _ if names_commands(subject) => names(inventory.skills())
            .chain(names(inventory.commands()))
            .chain(built_in(&FACTS.built_in_commands))
            .collect(),
        _ => subject.values.iter().map(String::as_str).collect(),
    }
}

fn names_commands(subject: &Subject) -> bool {
    subject.field == "command_name"
}

fn check_group(context: &Context<'_>, group: &Group<'_>) -> Option<Finding> {
    let (written, subject) = (group.written?, group.event.matcher.as_ref()?);
    let (known, unlisted) = (known_values(context, subject), context.when_not_in_inventory(group.hooks[0]));
    let report = |Flaw { severity, help }, fault: &str| {
        let consequence = if group.event.guard { "lets every call through" } else { "never runs" };
        let message = format!("matcher {} {fault}", quote(written));
        Finding::new(severity, group.location.clone(), message).costing(consequence).mended_by(help)
    };
    let flaw = match &group.matcher {
        _ if subject.kind == SubjectKind::File => return unwatched(context, group, written),
        Matcher::Everything => None,
        Matcher::Invalid(cause) => {
            let help = rule_syntax(written, subject)
                .unwrap_or_else(|| "`*` repeats what precedes it: any text is `.*`".to_owned());
            return Some(report(
                flaw(Severity::Error, help)?,
                &format!("is not a valid regular expression ({})", cause.to_lowercase()),
            ));
        }
        Matcher::Names(names) => {
            let flaws: Vec<_> =
                names.iter().filter_map(|name| Some((*name, name_flaw(name, subject, &known, unlisted)?))).collect();
            if flaws.len() < names.len() {
                return dead_alternative(group, names, flaws);
            }
            let mildest = flaws.into_iter().map(|(_, flaw)| flaw).min_by_key(|flaw| flaw.severity);
            mildest.or_else(|| flaw(Severity::Error, "remove the matcher to match everything"))
        }
        matcher => match (matcher, matcher.matches_any(known.iter().copied())) {
            (_, Some(true)) => return dead_branch(group, written, subject, &known),
            (Matcher::Pattern(pattern), Some(false)) => match pattern_flaw(pattern, written, subject) {
                None => return dead_branch(group, written, subject, &known),
                flaw => flaw,
            },
            _ => {
                let flaw = flaw(Severity::Notice, "use a list of names, or fewer repetitions")?;
                return Some(
                    report(flaw, "is too long or backtracks too much to evaluate").costing("it is not checked"),
                );
            }
        },
    }?;
    let fault = if flaw.severity == Severity::Error {
        "never matches".to_owned()
    } else {
        format!("matches no known `{}`", subject.field)
    };
    Some(report(flaw, &fault))
}

/// A pattern among the names of the files to watch.
fn unwatched(context: &Context<'_>, group: &Group<'_>, written: &str) -> Option<Finding> {
    let name = written.split('|').find(|name| name.contains(['*', '\\', '^', '$', '{', ',']))?;
    // A pattern still selects among the files that a hook's answer asks to watch.
    let is_filter = context.all_code().any(|(_, code)| code.text.contains("watchPaths"));
    let severity = if is_filter { Severity::Notice } else { Severity::Warning };
    let finding = Finding::new(severity, group.location.clone(), format!("{} is taken for a file's name", quote(name)));
    Some(
        finding
            .costing("nothing is watched for it")
            .mended_by("list the files by their literal names, separated by `|`"),
    )
}

/// An alternative that matches nothing, in a regular expression that does match something.
fn dead_branch(group: &Group<'_>, written: &str, subject: &Subject, known: &[&str]) -> Option<Finding> {
    let branches = alternatives(written);
    if !(2..=MOST_BRANCHES).contains(&branches.len()) {
        return None;
    }
    let flaws = branches
        .iter()
        .filter(|branch| !CATALOGUE.retired_tools.iter().any(|retired| branch.contains(retired)))
        .filter_map(|branch| {
            // The group keeps a plain name a regular expression, as it is in the whole.
            let alone = format!("(?:{branch})");
            let Matcher::Pattern(pattern) = Matcher::new(group.event, Some(&alone)) else { return None };
            let is_dead = Matcher::new(group.event, Some(&alone)).matches_any(known.iter().copied()) == Some(false);
            let flaw = pattern_flaw(&pattern, branch, subject).filter(|_| is_dead)?;
            let is_other_case = known.iter().any(|tool| tool.eq_ignore_ascii_case(branch));
            Some((*branch, if is_other_case { name_flaw(branch, subject, known, Severity::Notice)? } else { flaw }))
        });
    dead_alternative(group, &branches, flaws.collect())
}

/// A name that matches nothing, in a list where others do.
fn dead_alternative(group: &Group<'_>, names: &[&str], flaws: Vec<(&str, Flaw)>) -> Option<Finding> {
    let is_harmless = |name: &str| {
        let is_spelt_right_too = names.iter().take(256).any(|other| *other != name && other.eq_ignore_ascii_case(name));
        is_spelt_right_too || CATALOGUE.retired_tools.iter().any(|retired| retired == name)
    };
    let (name, flaw) =
        flaws.into_iter().filter(|(name, _)| !is_harmless(name)).max_by_key(|(_, flaw)| flaw.severity)?;
    let is_typo = |tool: &str| name.len() < 64 && !names.contains(&tool) && strsim::osa_distance(name, tool) == 1;
    let is_sure =
        flaw.severity == Severity::Error || group.event.matches_tools() && CATALOGUE.tool_names().any(is_typo);
    let severity = if is_sure { Severity::Warning } else { Severity::Notice };
    let finding =
        Finding::new(severity, group.location.clone(), format!("{} in the matcher matches nothing", quote(name)));
    Some(finding.costing("the hook misses what it stands for").mended_by(flaw.help))
}

/// `unlisted` is how bad it is to name an agent or command that is not here.
fn name_flaw(name: &str, subject: &Subject, known: &[&str], unlisted: Severity) -> Option<Flaw> {
    let is_tool = subject.kind == SubjectKind::Tool;
    let is_free = subject.kind == SubjectKind::Free && !names_commands(subject);
    if is_free || known.contains(&name) || is_tool && catalogue::is_mcp_tool_name(name) {
        return None;
    }
    let near = misspelt(name, known.iter().copied());
    let suggestion = near.map(|near| format!("did you mean {}?", quote(near)));
    let is_other_case = near.is_some_and(|near| near.eq_ignore_ascii_case(name));
    match subject.kind {
        SubjectKind::Closed => flaw(Severity::Error, values_help(subject)),
        SubjectKind::Open => flaw(Severity::Warning, suggestion.unwrap_or_else(|| values_help(subject))),
        SubjectKind::Agent if is_other_case => flaw(Severity::Warning, suggestion?),
        SubjectKind::Free => {
            flaw(unlisted, suggestion.unwrap_or_else(|| "name a skill or command, without its `/`".to_owned()))
        }
        SubjectKind::Agent => {
            let names_a_tool = CATALOGUE.tool_names().any(|tool| tool == name);
            let severity = if names_a_tool { Severity::Warning } else { unlisted };
            flaw(severity, suggestion.unwrap_or_else(|| "name an agent's type, such as `general-purpose`".to_owned()))
        }
        _ if name.contains(' ') => flaw(Severity::Error, "separate names with `|`; to match a command, use `if`"),
        _ if name.starts_with("mcp__") => {
            let every_tool = if name.trim_end_matches('_') == "mcp" {
                "mcp__.*".to_owned()
            } else {
                format!("{}__.*", name.trim_end_matches('_'))
            };
            flaw(Severity::Error, format!("a plain name must be a whole tool name: write {}", quote(&every_tool)))
        }
        _ if CATALOGUE.retired_tools.iter().any(|retired| retired == name) => {
            flaw(Severity::Error, "Claude Code no longer has this tool: name the ones that replace it")
        }
        _ if is_other_case => flaw(Severity::Error, format!("names are case-sensitive: {}", suggestion?)),
        // The client has tools that it does not publish.
        _ => flaw(
            Severity::Warning,
            suggestion.unwrap_or_else(|| "name a tool, such as `Bash`, `Edit` or `Write`".to_owned()),
        ),
    }
}

/// For a pattern that matches none of the known values.
fn pattern_flaw(pattern: &Pattern, written: &str, subject: &Subject) -> Option<Flaw> {
    match subject.kind {
        SubjectKind::Closed => return flaw(Severity::Error, values_help(subject)),
        SubjectKind::Open => return flaw(Severity::Warning, values_help(subject)),
        SubjectKind::Tool => {}
        _ if names_commands(subject) && written.trim_start_matches(['^', '(']).starts_with('/') => {
            return flaw(Severity::Warning, "name a skill or command, without its `/`");
        }
        _ => return None,
    }
    let fragments = pattern.mcp_fragments();
    if let Some(help) = rule_syntax(written, subject).filter(|_| !written.contains("mcp")) {
        return flaw(Severity::Error, help);
    }
    // An MCP tool may be called anything, but a fragment such as `bash` was meant for the built-in one.
    let means_built_in = |fragment: &String| {
        let fragment = fragment.to_lowercase();
        let mut tools = CATALOGUE.tools.iter().chain(&CATALOGUE.retired_tools).filter(|tool| tool.len() > 3);
        !fragment.contains("__") && tools.any(|tool| fragment.contains(&tool.to_lowercase())) && !fragment.contains('_')
    };
    let help = "it is a case-sensitive regular expression, and only the tool's name is tested";
    match fragments? {
        fragments if fragments.is_empty() => flaw(Severity::Error, help),
        fragments => {
            flaw(Severity::Warning, help).filter(|_| !written.contains("mcp") && fragments.iter().any(means_built_in))
        }
    }
}

/// Advice for a permission rule such as `Bash(git *)`, or a glob of files, in a matcher's place.
fn rule_syntax(written: &str, subject: &Subject) -> Option<String> {
    let (before, _) = written.split_once(['(', ':']).unwrap_or_default();
    let tool = before.rsplit('|').next().filter(|tool| CATALOGUE.tool_names().any(|known| known == *tool));
    let advice = match tool {
        Some(tool) => format!("name `{tool}` alone in the matcher, and put a `{tool}(…)` rule in the handler's `if`"),
        None if written.starts_with('*') && written.contains('.') => {
            "name tools in the matcher, and put a rule such as `Edit(*.py)` in the handler's `if`".to_owned()
        }
        None => return None,
    };
    (subject.kind == SubjectKind::Tool).then_some(advice)
}

fn values_help(subject: &Subject) -> String {
    format!("`{}` is one of {}", subject.field, subject.values.join(", "))
}
