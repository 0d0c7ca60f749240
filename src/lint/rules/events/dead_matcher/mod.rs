//! A matcher, or one of its names, that nothing can match.

mod repair;

use repair::repair;

use crate::hook::catalogue::{CATALOGUE, Subject, SubjectKind};
use crate::hook::matcher::diagnosis::{Diagnosis, Examiner, Flaw, FlawKind, WrittenIn};
use crate::inventory::{FACTS, Item};
use crate::lint::context::{Context, MatcherGroup, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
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

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.groups.iter().filter_map(|group| {
        let finding = check_group(context, group)?.with_fix(Safety::Unsafe, repair(group).unwrap_or_default());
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
        SubjectKind::Agent => names(inventory.agents())
            .chain(built_in(&FACTS.built_in_agents))
            .chain(built_in(&FACTS.occasional_agents))
            .collect(),
        _ if subject.names_commands() => names(inventory.skills())
            .chain(names(inventory.commands()))
            .chain(built_in(&FACTS.built_in_commands))
            .collect(),
        _ => subject.built_in_values(),
    }
}

fn check_group(context: &Context<'_>, group: &MatcherGroup<'_>) -> Option<Finding> {
    let (written, subject) = (group.written?, group.event.matcher.as_ref()?);
    if subject.kind == SubjectKind::File {
        return unwatched(context, group, written);
    }
    let known = known_values(context, subject);
    let examiner = Examiner { event: group.event, subject, known: &known, written_in: WrittenIn::Settings };
    let severity_of = |flaw: &Flaw| match flaw.kind {
        FlawKind::NotInstalled => context.when_not_in_inventory(group.hooks[0]),
        FlawKind::Unknown | FlawKind::Mistaken => Severity::Warning,
        FlawKind::Impossible => Severity::Error,
    };
    let report = |severity, complaint: &str, help: &str| {
        let consequence = if group.has_guard() { "lets every call through" } else { "never runs" };
        let message = format!("matcher {} {complaint}", quote(written));
        Finding::new(severity, group.location.clone(), message).with_consequence(consequence).with_help(help)
    };
    match examiner.diagnose(&group.matcher, written) {
        Diagnosis::Invalid { cause, help } => {
            Some(report(Severity::Error, &format!("is not a valid regular expression ({cause})"), &help))
        }
        Diagnosis::TooCostly => {
            let complaint = "is too long or backtracks too much to evaluate";
            let finding = report(Severity::Notice, complaint, "use a list of names, or fewer repetitions");
            Some(finding.with_consequence("it is not checked"))
        }
        Diagnosis::Examined { whole: Some(flaw), .. } => {
            let complaint = match flaw.kind {
                FlawKind::Impossible => "never matches".to_owned(),
                _ => format!("matches no known `{}`", subject.field),
            };
            Some(report(severity_of(&flaw), &complaint, &flaw.help))
        }
        // A matcher that fits any name misses nothing, and has a finding of its own.
        Diagnosis::Examined { .. } if group.matcher.matches("\0") == Some(true) => None,
        Diagnosis::Examined { whole: None, members, dead_members } => {
            let (name, flaw) = dead_members.into_iter().max_by_key(|(_, flaw)| flaw.kind)?;
            Some(dead_member(group, &members, name, flaw))
        }
    }
}

/// Reports a pattern among the files to watch, which Claude Code takes as a literal file name.
fn unwatched(context: &Context<'_>, group: &MatcherGroup<'_>, written: &str) -> Option<Finding> {
    let name = written.split('|').find(|name| name.contains(['*', '\\', '^', '$', '{', ',']))?;
    // A pattern still selects among the files that a hook's answer asks to watch.
    let is_filter = context.all_code().any(|(_, code)| code.text.contains("watchPaths"));
    let severity = if is_filter { Severity::Notice } else { Severity::Warning };
    let finding = Finding::new(severity, group.location.clone(), format!("{} is taken for a file's name", quote(name)));
    Some(
        finding
            .with_consequence("nothing is watched for it")
            .with_help("list the files by their literal names, separated by `|`"),
    )
}

/// Reports a name that matches nothing, in a list where other names do match.
fn dead_member(group: &MatcherGroup<'_>, members: &[&str], name: &str, flaw: Flaw) -> Finding {
    let is_typo = |tool: &str| name.len() < 64 && !members.contains(&tool) && strsim::osa_distance(name, tool) == 1;
    let is_sure = flaw.kind >= FlawKind::Mistaken || group.event.matches_tools() && CATALOGUE.tool_names().any(is_typo);
    let severity = if is_sure { Severity::Warning } else { Severity::Notice };
    let finding =
        Finding::new(severity, group.location.clone(), format!("{} in the matcher matches nothing", quote(name)));
    finding.with_consequence("the hook misses what it stands for").with_help(flaw.help)
}
