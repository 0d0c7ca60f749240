//! Bash rules that no command matches.

use super::compounds;
use crate::Setup;
use crate::analysis::condition::habits;
use crate::analysis::permission::List;
use crate::analysis::{launch, package};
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

const NEED_AN_OPERAND: &[&str] =
    &["chmod", "chown", "cp", "curl", "dd", "kill", "mv", "rm", "scp", "ssh", "sudo", "wget"];

/// The names of the scripts in the project's `package.json`.
pub fn package_scripts(setup: &Setup) -> Vec<String> {
    let manifest = package::read(setup.places().project()).unwrap_or_default();
    manifest["scripts"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

pub fn diagnose(specifier: &str, list: List, scripts: &[String]) -> Option<Fault> {
    let misread = diagnose_variable(specifier).or_else(|| diagnose_quoted(specifier));
    // With quotes, it is usually a command that Claude Code saved as it was run.
    if misread.is_some() || habits::has_quotes(specifier) {
        return misread.or_else(|| diagnose_mixed_wildcards(specifier, list));
    }
    let prefix = specifier.strip_suffix(":*");
    diagnose_list(specifier)
        .or_else(|| compounds::diagnose(specifier, list))
        .or_else(|| diagnose_mixed_wildcards(specifier, list))
        .or_else(|| diagnose_program(specifier))
        .or_else(|| diagnose_prefix(prefix?))
        .or_else(|| diagnose_script_family(prefix?, scripts))
        .or_else(|| diagnose_bare_program(specifier, list))
}

fn likely(complaint: &str, meant: String) -> Option<Fault> {
    Some(Fault::new(Certainty::Likely, complaint, Advice::Write(format!("Bash({meant})"))))
}

/// Claude Code fills these placeholders in for hooks, and not in rules.
fn diagnose_variable(specifier: &str) -> Option<Fault> {
    let plain = specifier.replace(['{', '}', '"'], "");
    let name =
        ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"].into_iter().find(|name| plain.contains(&format!("${name}/")))?;
    let advice = Advice::text("write the path as it appears in the command");
    Some(Fault::new(Certainty::Likely, format!("has `${name}`, which is not expanded"), advice))
        .filter(|_| specifier.contains('*'))
}

fn diagnose_quoted(specifier: &str) -> Option<Fault> {
    let inner = ['"', '\''].into_iter().find_map(|quote| specifier.strip_prefix(quote)?.strip_suffix(quote))?;
    let is_one_command = starts_command(inner) && !habits::has_quotes(inner);
    likely("takes its quotes for part of the command", inner.to_owned()).filter(|_| is_one_command)
}

/// Before a final `:*`, a `*` stands for itself. Claude Code warns of that.
fn diagnose_mixed_wildcards(specifier: &str, list: List) -> Option<Fault> {
    let prefix = specifier.strip_suffix(":*").filter(|prefix| prefix.replace("\\*", "").contains('*'))?;
    // The shell's own `*` may be meant, as in `rm -rf /*`.
    let may_be_literal = habits::has_quotes(prefix) || prefix.starts_with("rm -") && prefix.ends_with('*');
    let certainty = if may_be_literal { Certainty::Possible } else { Certainty::Likely };
    let stem = prefix.trim_end_matches(":*").trim_end_matches('*');
    let advice = match stem {
        "" => Advice::Write("Bash".to_owned()),
        // A wildcard in the middle of an allow rule also admits options, so that is not suggested.
        _ if list == List::Allow && stem.contains('*') => Advice::text("put the exact text in place of the inner `*`"),
        _ => Advice::Write(format!("Bash({stem}*)")),
    };
    let fault = Fault::new(certainty, "ends in `:*`, which makes its other `*` literal", advice);
    Some(if may_be_literal { fault.with_consequence("it matches only where the command has that `*`") } else { fault })
}

/// Without a wildcard a rule is the whole command, and these programs do nothing without an operand.
fn diagnose_bare_program(specifier: &str, list: List) -> Option<Fault> {
    let mut words = specifier.split(' ');
    let is_bare = words.next().is_some_and(|program| NEED_AN_OPERAND.contains(&program))
        && words.all(|word| word.starts_with('-') && !word.contains('*'));
    let opens_shell = matches!(specifier, "sudo -i" | "sudo -s");
    likely("has no `*`, and so matches only without arguments", format!("{specifier} *"))
        .filter(|_| is_bare && !opens_shell && list != List::Allow)
}

fn starts_command(text: &str) -> bool {
    COMMON_PROGRAMS.contains(&text.trim().split([' ', ':']).next().unwrap_or_default())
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
    // A family of programs, such as `mkfs.ext4` and `mkfs.vfat`.
    if let Some(stem) =
        prefix.strip_suffix(['.', '-']).filter(|it| it.len() > 1 && it.chars().all(char::is_alphanumeric))
    {
        return likely("ends in `:*`, which matches only at the end of a word", format!("{stem}*"));
    }
    let names_scripts = prefix.split_once(' ').is_none_or(|(program, _)| launch::is_interpreter(program));
    if prefix.ends_with('=') || prefix.ends_with('/') && names_scripts {
        return likely("ends in `:*`, which matches only at the end of a word", format!("{prefix}*"));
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
