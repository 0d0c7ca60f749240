//! Why a matcher, or a member of it, matches nothing. Lint reports it, and the runner fails on it.

use std::collections::HashSet;

use super::{Matcher, Pattern, alternatives, canonical_model};
use crate::hook::catalogue::{self, CATALOGUE, EventInfo, Subject, SubjectKind};
use crate::hook::spelling::misspelt;
use crate::text;
use crate::text::tool_name::ToolName;

/// A regular expression with more alternatives is only judged whole.
const MAX_BRANCHES: usize = 64;
/// `if` can test only a command or a path.
const TESTED_BY_IF: &[&str] = &["Bash", "PowerShell", "Read", "Edit", "Write", "NotebookEdit"];
const WITHOUT_SLASH: &str = "name a skill or command, without its `/`";

pub enum Diagnosis<'a> {
    Invalid {
        cause: String,
        help: String,
    },
    /// It is too long, or backtracks too much, to be evaluated.
    TooCostly,
    Examined {
        /// This is set when the matcher matches no known value at all.
        whole: Option<Flaw>,
        /// The names of a list, or the alternatives of a regular expression.
        members: Vec<&'a str>,
        /// The members that match nothing, and that the other members do not make up for.
        dead_members: Vec<(&'a str, Flaw)>,
    },
}

#[derive(Clone)]
pub struct Flaw {
    pub kind: FlawKind,
    pub help: String,
}

/// The kinds are in rising order of certainty.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlawKind {
    /// It names an agent or a command that is not installed here.
    NotInstalled,
    /// It is well formed, and may name something that this release does not know.
    Unknown,
    /// It was plainly meant for something that it does not match.
    Mistaken,
    /// Nothing can match it.
    Impossible,
}

/// Where the matcher is written. The advice on how to test a command or a path differs between settings and code.
#[derive(Clone, Copy)]
pub enum WrittenIn {
    Settings,
    Code,
}

/// Judges the matchers of one event.
pub struct Examiner<'a> {
    pub event: &'a EventInfo,
    pub subject: &'a Subject,
    /// The values that the event is known to carry.
    pub known: &'a [&'a str],
    pub written_in: WrittenIn,
}

/// What is certainly wrong with the matcher of a closure, and what to write instead.
pub fn fault_in_code(event: &EventInfo, written: &str) -> Option<String> {
    let subject = event.matcher.as_ref()?;
    let examiner = Examiner { event, subject, known: &subject.built_in_values(), written_in: WrittenIn::Code };
    let shown = quote(written);
    match examiner.diagnose(&Matcher::new(event, Some(written)), written) {
        Diagnosis::Invalid { cause, help } => {
            Some(format!("the matcher {shown} is not a regular expression ({cause}): {help}"))
        }
        // This is not reported here. The runner tests only one value, and finds out then whether that is too costly.
        Diagnosis::TooCostly => None,
        Diagnosis::Examined { whole: Some(flaw), .. } if flaw.kind >= FlawKind::Mistaken => {
            Some(format!("the matcher {shown} never matches: {}", flaw.help))
        }
        Diagnosis::Examined { dead_members, .. } => {
            let (name, flaw) = dead_members.into_iter().find(|(_, flaw)| flaw.kind >= FlawKind::Mistaken)?;
            Some(format!("{} in the matcher {shown} never matches: {}", quote(name), flaw.help))
        }
    }
}

impl Examiner<'_> {
    /// `matcher` is what `written` means for this event.
    pub fn diagnose<'w>(&self, matcher: &Matcher<'w>, written: &'w str) -> Diagnosis<'w> {
        match matcher {
            Matcher::Everything => examined(None, Vec::new(), Vec::new()),
            Matcher::TooLong => Diagnosis::TooCostly,
            Matcher::Invalid(cause) => {
                let help = self.rule_help(written).or_else(|| self.glob_help(written));
                let help = help.unwrap_or_else(|| match written.contains('*') {
                    true => "`*` repeats what precedes it: any text is `.*`".to_owned(),
                    false => {
                        "write a JavaScript regular expression without flags, or names with `|` between".to_owned()
                    }
                });
                Diagnosis::Invalid { cause: cause.to_lowercase(), help }
            }
            Matcher::Names(names) if names.is_empty() => {
                let help = match self.written_in {
                    WrittenIn::Settings => "remove the matcher to match everything",
                    WrittenIn::Code => "write `*` to match everything",
                };
                examined(flaw(FlawKind::Impossible, help), Vec::new(), Vec::new())
            }
            Matcher::Names(names) => {
                let dead: Vec<_> = names.iter().filter_map(|name| Some((*name, self.name_flaw(name)?))).collect();
                let mildest = dead.iter().map(|(_, flaw)| flaw).min_by_key(|flaw| flaw.kind);
                examined(mildest.filter(|_| dead.len() == names.len()).cloned(), names.clone(), dead)
            }
            Matcher::Pattern(pattern) => {
                let Some(is_live) = matcher.matches_any(self.known.iter().copied()) else {
                    return Diagnosis::TooCostly;
                };
                let whole = if is_live { None } else { self.pattern_flaw(pattern, written) };
                let branches = alternatives(written);
                let dead = self.dead_branches(written, &branches);
                examined(whole, branches, dead)
            }
        }
    }

    fn dead_branches<'w>(&self, written: &str, branches: &[&'w str]) -> Vec<(&'w str, Flaw)> {
        if !(2..=MAX_BRANCHES).contains(&branches.len()) {
            return Vec::new();
        }
        // In `^(a|b)$` the anchors hold for each alternative.
        let is_in_group = branches.join("|") != written;
        let start = if is_in_group && written.starts_with('^') { "^" } else { "" };
        let end = if is_in_group && written.ends_with('$') { "$" } else { "" };
        let mut dead = Vec::new();
        for &branch in branches {
            if branch.is_empty() || CATALOGUE.retired_tools.iter().any(|retired| branch.contains(retired)) {
                continue;
            }
            // Without the group, a plain name would be matched exactly, and not as a regular expression as it is in the
            // full pattern.
            let alone = format!("{start}(?:{branch}){end}");
            let matcher = Matcher::new(self.event, Some(&alone));
            if let Matcher::Pattern(pattern) = &matcher
                && matcher.matches_any(self.known.iter().copied()) == Some(false)
                && let Some(flaw) = self.pattern_flaw(pattern, branch)
            {
                let name_flaw = self.in_other_case(branch).and_then(|_| self.name_flaw(branch));
                dead.push((branch, name_flaw.unwrap_or(flaw)));
            }
        }
        dead
    }

    /// The known value that equals `name` when case is ignored.
    fn in_other_case(&self, name: &str) -> Option<&str> {
        self.known.iter().copied().find(|known| known.eq_ignore_ascii_case(name))
    }

    fn name_flaw(&self, name: &str) -> Option<Flaw> {
        if self.known.contains(&name) {
            return None;
        }
        let suggestion_or = |help: &str| match misspelt(name, self.known.iter().copied()) {
            Some(near) => format!("did you mean {}?", quote(near)),
            None => help.to_owned(),
        };
        match self.subject.kind {
            SubjectKind::Tool if catalogue::is_mcp_tool_name(name) => None,
            SubjectKind::Tool => {
                let help = suggestion_or("name a tool, such as `Bash`, `Edit` or `Write`");
                // Claude Code has tools that it does not publish.
                let kind = if catalogue::could_be_built_in(name) { FlawKind::Unknown } else { FlawKind::Mistaken };
                self.impossible_tool(name).or_else(|| flaw(kind, help))
            }
            SubjectKind::Closed => flaw(FlawKind::Impossible, self.values_help()),
            SubjectKind::Open => {
                let is_mistaken = name.contains(' ') || self.in_other_case(&name.replace('-', "_")).is_some();
                let kind = if is_mistaken { FlawKind::Mistaken } else { FlawKind::Unknown };
                flaw(kind, suggestion_or(&self.values_help()))
            }
            SubjectKind::Agent => {
                let kind = if CATALOGUE.current_tool_name(name) == "Agent" {
                    FlawKind::Mistaken
                } else if self.in_other_case(name).is_some() || CATALOGUE.tool_names().any(|tool| tool == name) {
                    FlawKind::Unknown
                } else {
                    FlawKind::NotInstalled
                };
                flaw(kind, suggestion_or("name an agent's type, such as `general-purpose`"))
            }
            SubjectKind::Free if self.subject.names_commands() => {
                flaw(FlawKind::NotInstalled, suggestion_or(WITHOUT_SLASH))
            }
            SubjectKind::Free if self.subject.names_models() => model_flaw(name),
            SubjectKind::Free | SubjectKind::File => None,
        }
    }

    fn impossible_tool(&self, name: &str) -> Option<Flaw> {
        let help = if name.contains(' ') {
            let tools: Option<Vec<_>> = name.split_whitespace().map(|word| self.in_other_case(word)).collect();
            match (tools, self.written_in) {
                (Some(tools), _) => format!("separate names with `|`: write {}", quote(&tools.join("|"))),
                (None, WrittenIn::Settings) => "separate names with `|`; to match a command, use `if`".to_owned(),
                (None, WrittenIn::Code) => "separate names with `|`, and test a command in the closure".to_owned(),
            }
        } else if ToolName::new(name).is_mcp() || name == "mcp" {
            let every_tool = format!("{}__.*", name.trim_end_matches('_'));
            format!("a plain name must be a whole tool name: write {}", quote(&every_tool))
        } else if is_retired(name) {
            "Claude Code no longer has this tool: name the ones that replace it".to_owned()
        } else {
            format!("names are case-sensitive: did you mean {}?", quote(self.in_other_case(name)?))
        };
        flaw(FlawKind::Impossible, help)
    }

    /// What is wrong with a pattern that matches none of the known values.
    fn pattern_flaw(&self, pattern: &Pattern, written: &str) -> Option<Flaw> {
        let samples = pattern.ast.samples().unwrap_or_default();
        let always_contains =
            |characters: &[char]| !samples.is_empty() && samples.iter().all(|it| it.contains(characters));
        match self.subject.kind {
            SubjectKind::Tool => self.tool_pattern_flaw(pattern, written, &samples),
            SubjectKind::Closed => flaw(FlawKind::Impossible, self.values_help()),
            SubjectKind::Open => {
                let is_other_case = samples.iter().any(|sample| self.in_other_case(sample).is_some());
                let is_mistaken = is_other_case || always_contains(&[' ', ',', ';', '/']);
                flaw(if is_mistaken { FlawKind::Mistaken } else { FlawKind::Unknown }, self.values_help())
            }
            SubjectKind::File if always_contains(&['/', ',']) => {
                flaw(FlawKind::Mistaken, "name files without their folders, and separate the names with `|`")
            }
            _ if self.subject.names_commands() && written.trim_start_matches(['^', '(']).starts_with('/') => {
                flaw(FlawKind::Mistaken, WITHOUT_SLASH)
            }
            _ => None,
        }
    }

    fn tool_pattern_flaw(&self, pattern: &Pattern, written: &str, samples: &[String]) -> Option<Flaw> {
        const HELP: &str = "it is a case-sensitive regular expression, and only the tool's name is tested";
        let is_for_mcp = written.contains("mcp");
        if !is_for_mcp && let Some((tool, is_exact)) = self.tool_of_rule(written) {
            return flaw(
                if is_exact { FlawKind::Impossible } else { FlawKind::Mistaken },
                self.help_for_rules(tool, written),
            );
        }
        if [r"\A", r"\z", r"\Z"].iter().any(|anchor| written.contains(anchor)) {
            return flaw(FlawKind::Mistaken, "in JavaScript the anchors are `^` and `$`");
        }
        let fragments = pattern.mcp_fragments()?;
        // A wildcard in front leaves room for a server's name, so `.*write.*` is taken to be for MCP tools.
        let is_for_built_in = !is_for_mcp && !written.trim_start_matches(['^', '(']).starts_with('.');
        if is_for_built_in && let Some(tool) = samples.iter().find_map(|sample| self.in_other_case(sample)) {
            let kind = if fragments.is_empty() { FlawKind::Impossible } else { FlawKind::Mistaken };
            return flaw(
                kind,
                format!("names are case-sensitive: write `{tool}`, or start with `mcp__` for MCP tools"),
            );
        }
        if fragments.is_empty() {
            let is_new_tool = |sample: &String| catalogue::could_be_built_in(sample) && !is_retired(sample);
            if samples.iter().any(|sample| is_new_tool(sample) && pattern.matches(sample) == Some(true)) {
                return flaw(FlawKind::Unknown, HELP);
            }
            let help = self.rule_help(written).or_else(|| self.glob_help(written));
            return flaw(
                FlawKind::Impossible,
                help.unwrap_or_else(|| format!("{HELP}: write names as in `Edit|Write`")),
            );
        }
        // An MCP tool may be called anything, but a fragment such as `bash` was probably meant for the built-in one.
        let means_built_in = |fragment: &String| {
            let fragment = fragment.to_lowercase();
            let mut tools = CATALOGUE.tools.iter().chain(&CATALOGUE.retired_tools).filter(|tool| tool.len() > 3);
            !fragment.contains('_') && tools.any(|tool| fragment.contains(&tool.to_lowercase()))
        };
        flaw(FlawKind::Unknown, HELP).filter(|_| !is_for_mcp && fragments.iter().any(means_built_in))
    }

    /// The tool of a permission rule such as `Bash(git *)` or a search such as `Bash.*git`, and whether it is
    /// spelt as in a real rule.
    fn tool_of_rule(&self, written: &str) -> Option<(&str, bool)> {
        if self.subject.kind != SubjectKind::Tool {
            return None;
        }
        let Some((before, after)) = written.split_once(['(', ':']) else {
            let (before, _) = written.trim_start_matches('^').split_once(".*")?;
            return self.in_other_case(before).filter(|tool| matches!(*tool, "Bash" | "PowerShell")).zip(Some(false));
        };
        let name = before.rsplit('|').next()?;
        let tool = self.in_other_case(name.trim_start_matches('^').trim())?;
        // `read(_file|_dir)` is a reasonable pattern for MCP tools, so it is not treated as a rule for `Read`.
        (tool == name || !after.starts_with(['_', '-', '.', '?'])).then_some((tool, tool == name))
    }

    fn rule_help(&self, written: &str) -> Option<String> {
        self.tool_of_rule(written).map(|(tool, _)| self.help_for_rules(tool, written))
    }

    /// The help for a matcher that holds a permission rule for `tool`, and perhaps for other tools too.
    fn help_for_rules(&self, tool: &str, written: &str) -> String {
        let named = written.split('|').filter_map(|rule| self.in_other_case(rule.split_once('(')?.0.trim()));
        let mut seen = HashSet::new();
        let tools: Vec<_> = named.filter(|tool| seen.insert(*tool)).collect();
        match self.written_in {
            WrittenIn::Settings if tools.len() > 1 && tools.iter().all(|tool| TESTED_BY_IF.contains(tool)) => {
                format!(
                    "write the matcher `{}`, and give each rule a handler with that rule in its `if`",
                    tools.join("|")
                )
            }
            _ => self.help_to_name_tool_alone(tool),
        }
    }

    fn help_to_name_tool_alone(&self, tool: &str) -> String {
        match self.written_in {
            WrittenIn::Settings if !TESTED_BY_IF.contains(&tool) => {
                let field = match tool {
                    "Skill" => "tool_input.skill",
                    "Agent" | "Task" => "tool_input.subagent_type",
                    "WebFetch" => "tool_input.url",
                    _ => "tool_input",
                };
                format!("name `{tool}` alone in the matcher, and test `{field}` in the script")
            }
            WrittenIn::Settings => {
                format!("name `{tool}` alone in the matcher, and put a `{tool}(…)` rule in the handler's `if`")
            }
            WrittenIn::Code => {
                format!("only the tool's name is tested: write `{tool}`, and test its input in the closure")
            }
        }
    }

    /// Advice for a matcher that is a file glob where a tool's name is expected.
    fn glob_help(&self, written: &str) -> Option<String> {
        let is_glob = written.contains("*.") || written.contains(r"*\.") || written.contains("/*");
        let help = match self.written_in {
            WrittenIn::Settings => {
                "name tools in the matcher, and put a rule such as `Edit(*.py)` in the handler's `if`"
            }
            WrittenIn::Code => "name tools, as in `Edit|Write`, and test the file's path in the closure",
        };
        (is_glob && self.subject.kind == SubjectKind::Tool).then(|| help.to_owned())
    }

    fn values_help(&self) -> String {
        format!("`{}` is one of {}", self.subject.field, self.subject.values.join(", "))
    }
}

/// Leaves out the dead members that do no harm: a retired tool, and a second spelling of a member that works.
fn examined<'a>(whole: Option<Flaw>, members: Vec<&'a str>, mut dead_members: Vec<(&'a str, Flaw)>) -> Diagnosis<'a> {
    let dead: HashSet<_> = dead_members.iter().map(|(name, _)| *name).collect();
    let live: HashSet<_> = members.iter().filter(|name| !dead.contains(*name)).map(|it| it.to_lowercase()).collect();
    dead_members.retain(|(name, _)| !is_retired(name) && !live.contains(&name.to_lowercase()));
    Diagnosis::Examined { whole, members, dead_members }
}

/// Reports an alias such as `opus`, or an id with a date. The matcher is never compared with either form.
fn model_flaw(name: &str) -> Option<Flaw> {
    let canonical = canonical_model(name);
    let has_version = canonical.contains(|character: char| character.is_ascii_digit());
    let meant = if has_version { canonical } else { format!("{canonical}-.*") };
    let help = format!("a model goes by its full name, without a date: write {}", quote(&meant));
    flaw(FlawKind::Mistaken, help).filter(|_| meant != name)
}

fn is_retired(name: &str) -> bool {
    CATALOGUE.retired_tools.iter().any(|retired| retired == name)
}

fn flaw(kind: FlawKind, help: impl Into<String>) -> Option<Flaw> {
    Some(Flaw { kind, help: help.into() })
}

fn quote(input: &str) -> String {
    format!("`{}`", text::excerpt(input, 48))
}
