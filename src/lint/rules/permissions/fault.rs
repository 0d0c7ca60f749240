//! What is wrong with a permission rule, and the finding that says so.

use crate::analysis::permission::{List, PermissionRule, Reach};
use crate::lint::context::{Context, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Severity};

/// Rules are compared with each other only up to this many, because the work grows with the square.
const MOST_COMPARED: usize = 4000;

/// How sure it is that a rule does not do what its author meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Possible,
    Likely,
    Certain,
}

pub struct Fault {
    pub certainty: Certainty,
    /// Continues a sentence that starts with the rule.
    pub complaint: String,
    pub advice: Advice,
    /// What happens, if the rule has some effect after all.
    pub consequence: Option<&'static str>,
}

pub enum Advice {
    /// The rule that was probably meant.
    Write(String),
    /// A rule that is needed beside this one.
    Add(String),
    Text(String),
}

impl Advice {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}

impl Fault {
    pub fn new(certainty: Certainty, complaint: impl Into<String>, advice: Advice) -> Self {
        Self { certainty, complaint: complaint.into(), advice, consequence: None }
    }

    pub fn with_consequence(self, consequence: &'static str) -> Self {
        Self { consequence: Some(consequence), ..self }
    }

    fn severity(&self, list: List) -> Severity {
        match self.certainty {
            Certainty::Possible => Severity::Notice,
            Certainty::Certain if list != List::Allow => Severity::Error,
            Certainty::Certain | Certainty::Likely => Severity::Warning,
        }
    }
}

/// Names a rule at the start of a message.
pub fn subject(rule: &PermissionRule<'_>) -> String {
    match rule.text.trim() {
        "" => format!("an entry of `{}`", rule.list.key()),
        _ => format!("{} rule {}", rule.list.key(), quote(rule.text)),
    }
}

/// The rules that Claude Code accepts, as far as they are compared with each other.
pub fn compared_rules<'a>(context: &'a Context<'a>) -> impl Iterator<Item = &'a PermissionRule<'a>> {
    context.permissions.iter().filter(|rule| rule.skip_reason().is_none()).take(MOST_COMPARED)
}

/// Reports each rule for which `diagnose` finds a fault. A fault does no harm if another rule does what was meant.
pub fn report(context: &Context<'_>, diagnose: impl Fn(&PermissionRule<'_>) -> Option<Fault>) -> Vec<Finding> {
    let faulty: Vec<_> = context.permissions.iter().filter_map(|rule| Some((rule, diagnose(rule)?))).collect();
    if faulty.is_empty() {
        return Vec::new();
    }
    // `Read(*)` looks as if it allowed every path, but covers only the working directories.
    let reliable = compared_rules(context).filter(|rule| !(rule.list == List::Allow && rule.text == "Read(*)"));
    let others: Vec<_> = reliable.map(|rule| (rule, Reach::of(rule.text, rule, context.setup))).collect();
    let mut findings = Vec::new();
    for (index, (rule, fault)) in faulty.into_iter().enumerate() {
        let stand_in = match &fault.advice {
            Advice::Write(meant) | Advice::Add(meant) if index < MOST_COMPARED => {
                let wanted = Reach::of(meant, rule, context.setup);
                let does_the_job = |other: &PermissionRule<'_>| other.list == rule.list && other.text != rule.text;
                others.iter().find(|(other, reach)| does_the_job(other) && reach.covers(&wanted)).map(|found| found.0)
            }
            _ => None,
        };
        let (location, message) = (rule.node.location(), format!("{} {}", subject(rule), fault.complaint));
        let finding = match (stand_in, &fault.advice) {
            (Some(_), Advice::Add(_)) => continue,
            (Some(other), _) => Finding::new(Severity::Notice, location, message)
                .with_consequence(format!("it adds nothing to {}", quote(other.text)))
                .with_help("remove it"),
            (None, advice) => {
                let finding = Finding::new(fault.severity(rule.list), location.clone(), message)
                    .with_consequence(fault.consequence.unwrap_or(without_effect(rule.list)));
                // Every fix changes which calls are let through.
                let (help, edit) = match advice {
                    Advice::Write(meant)
                        if rule.list == List::Allow && rule.text.contains('(') && !meant.contains('(') =>
                    {
                        (format!("write {} to allow every call of it, or else a narrower rule", quote(meant)), None)
                    }
                    Advice::Write(meant) => (format!("write {}", quote(meant)), Some(location.replace_with(&**meant))),
                    Advice::Add(meant) => (format!("add {}", quote(meant)), None),
                    Advice::Text(text) => (text.clone(), None),
                };
                let is_fixable = fault.certainty != Certainty::Possible && location.is_in_json_file();
                finding.with_help(help).with_fix(Safety::Unsafe, edit.filter(|_| is_fixable))
            }
        };
        findings.push(finding);
    }
    findings
}

fn without_effect(list: List) -> &'static str {
    match list {
        List::Allow => "it allows nothing",
        List::Ask => "it never makes Claude Code ask",
        List::Deny => "it guards nothing",
    }
}

pub fn one_each() -> Advice {
    Advice::text("write one rule for each, as separate entries of the list")
}
