//! Bash rules that no command matches.

use crate::Setup;
use crate::analysis::condition::{command, habits};
use crate::analysis::package;
use crate::analysis::permission::List;
use crate::lint::context::quote;
use crate::lint::rules::permissions::fault::{self, Advice, Certainty, Fault};

/// A pattern counts as a misspelling only if it is close to one of these.
#[rustfmt::skip]
const COMMON_PROGRAMS: &[&str] = &[
    "aws", "bash", "brew", "bun", "cargo", "cat", "cd", "chmod", "chown", "cp", "curl", "dd", "docker", "echo", "find",
    "gh", "git", "go", "grep", "head", "kill", "kubectl", "ls", "make", "mkdir", "mv", "node", "npm", "npx", "pip",
    "pnpm", "pytest", "python", "python3", "rg", "rm", "sed", "sh", "ssh", "sudo", "tail", "terraform", "touch", "uv",
    "wget", "yarn",
];

/// The names of the scripts in the project's `package.json`.
pub fn package_scripts(setup: &Setup) -> Vec<String> {
    let manifest = package::read(setup.places().project()).unwrap_or_default();
    manifest["scripts"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

pub fn diagnose(specifier: &str, list: List, scripts: &[String]) -> Option<Fault> {
    // With quotes, it is usually a command that Claude Code saved as it was run.
    if habits::has_quotes(specifier) {
        return None;
    }
    diagnose_program(specifier).or_else(|| diagnose_list(specifier)).or_else(|| match specifier.strip_suffix(":*") {
        Some(prefix) => diagnose_prefix(prefix).or_else(|| diagnose_script_family(prefix, scripts)),
        None => diagnose_compound(specifier, list),
    })
}

fn likely(complaint: &str, meant: String) -> Option<Fault> {
    Some(Fault::new(Certainty::Likely, complaint, Advice::Write(format!("Bash({meant})"))))
}

fn diagnose_program(specifier: &str) -> Option<Fault> {
    let (program, rest) = specifier.split_at(specifier.find([' ', ':']).unwrap_or(specifier.len()));
    let known = COMMON_PROGRAMS.iter().find(|known| known.eq_ignore_ascii_case(program))?;
    if *known != program {
        return likely("has a capital in the program's name", format!("{known}{rest}"));
    }
    let second_word = rest.split(' ').nth(1).unwrap_or_default();
    let has_colon_inside = rest.starts_with(':') && rest != ":*"
        || program == "git" && second_word.ends_with(":*") && !rest.trim_start().ends_with(second_word);
    if !has_colon_inside || specifier.contains(['|', ',']) {
        return None;
    }
    let (head, tail) = specifier.split_once(':')?;
    likely("has a `:` where the command has a space", format!("{head} {}", tail.trim_start()))
}

fn diagnose_list(specifier: &str) -> Option<Fault> {
    let starts_command =
        |part: &str| COMMON_PROGRAMS.contains(&part.trim().split([' ', ':']).next().unwrap_or_default());
    let second_word = specifier.split(' ').nth(1).unwrap_or_default();
    let lists_subcommands =
        second_word.starts_with('{') && habits::has_brace_list(second_word) && specifier.contains('*');
    let lists_commands = !specifier.contains('{')
        && (specifier.split(',').skip(1).any(starts_command) || specifier.contains("*,") || specifier.contains(":*|"));
    (lists_subcommands || lists_commands)
        .then(|| Fault::new(Certainty::Likely, "lists choices, and is read as one pattern", fault::one_each()))
}

/// `PREFIX:*` matches the prefix as it stands, alone or followed by a space.
fn diagnose_prefix(prefix: &str) -> Option<Fault> {
    // In `git push origin :*` the colon is git's own, and deletes a branch.
    if prefix.ends_with(' ') && prefix.starts_with("git push ") && prefix.split_whitespace().count() > 2 {
        let advice = Advice::text("drop the `:` to cover every push there, or test the line in a PreToolUse hook");
        return Some(Fault::new(Certainty::Likely, "has a space before `:*`", advice));
    }
    if prefix.ends_with(' ') {
        return likely("has a space before `:*`", format!("{} *", prefix.trim_end()));
    }
    if prefix.ends_with('=') || prefix.ends_with('/') && !prefix.contains(' ') {
        return likely("ends in `:*`, which matches only at the end of a word", format!("{prefix}*"));
    }
    if prefix.strip_suffix('*').is_some_and(|stem| stem.ends_with(char::is_alphanumeric)) {
        return likely("ends in `:*`, which makes its other `*` literal", prefix.to_owned());
    }
    None
}

fn diagnose_script_family(prefix: &str, scripts: &[String]) -> Option<Fault> {
    let name = ["npm run ", "pnpm run ", "yarn run ", "bun run "].iter().find_map(|run| prefix.strip_prefix(run))?;
    let missed = scripts.iter().find(|script| script.strip_prefix(name).is_some_and(|rest| rest.starts_with(':')))?;
    let certainty = if scripts.iter().any(|script| script == name) { Certainty::Possible } else { Certainty::Likely };
    let complaint = format!("does not match the script {}, since `:*` ends a word", quote(missed));
    let fault = Fault::new(certainty, complaint, Advice::Write(format!("Bash({prefix}*)")));
    Some(fault.with_consequence("it has no effect on that script"))
}

/// A compound command matches when it is written out. With a wildcard, an allow rule is tried on each command of a
/// line, and the other rules on each stage of a pipeline, without its redirections.
fn diagnose_compound(specifier: &str, list: List) -> Option<Fault> {
    let advice = || Advice::text("write a rule for one command, or test the whole line in a PreToolUse hook");
    let has_pipe = specifier.replace("||", "").contains('|');
    let complaint = match list {
        // A `*` inside a word is more likely the shell's own.
        List::Allow if specifier.split(' ').any(|word| word == "*") && command::spans_commands(specifier) => {
            "spans several commands, but is tried on each alone"
        }
        List::Allow => return None,
        _ if !specifier.contains('*') => return None,
        _ if has_pipe => "has a wildcard and a pipe, but is tried on each side of a pipe alone",
        _ if specifier.contains('>') => "has a wildcard and a redirection, which is removed before the test",
        _ => return None,
    };
    Some(Fault::new(Certainty::Likely, complaint, advice()))
}
