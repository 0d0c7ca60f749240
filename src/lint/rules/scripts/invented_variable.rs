//! A variable that is expected to describe the call, and that nothing sets.

use crate::lint::checked::CheckedHook;
use crate::lint::code::variables::{self, VariableRead};
use crate::lint::code::{Code, CodeOrigin, Language, stdin};
use crate::lint::context::{Context, quote};
use crate::lint::variables::VARIABLES;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH020",
    name: "invented-variable",
    explanation: "The event reaches a command as JSON on stdin, and in no other way. `$CLAUDE_TOOL_INPUT`, \
        `$CLAUDE_FILE_PATH`, `$ARGUMENTS` and `$1` are empty, so a guard that tests them passes everything. \
        Shell, Python and Node scripts that the command starts are read too. A variable that the command, \
        the script or `env` sets is not reported, and one that only backs up stdin, or has a default, is a \
        notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case \"$CLAUDE_TOOL_INPUT\" in *.env*) exit 2 ;; esac"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case \"$(cat)\" in *.env*) exit 2 ;; esac"}
]}]}}"#,
    )],
    check,
};

/// The most variables that are examined, since each takes a search of all the hook's code.
const MAX_SUSPECTS: usize = 32;

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| worst_finding(context, checked)).collect()
}

/// A hook gets only one finding, since reading stdin fixes them all.
fn worst_finding(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let all = context.code_of(checked.index);
    let reads = all.iter().flat_map(|code| variables::reads(code).into_iter().map(move |read| (code, read)));
    let suspects = reads.filter_map(|(code, read)| Some((code, meaning(checked, code, &read)?, read)));
    let findings = suspects.take(MAX_SUSPECTS).filter_map(|(code, meant, read)| {
        let severity = severity(context, checked, code, &read, meant)?;
        let what = match meant {
            IntendedSource::Argument => "its first argument, and is given none".to_owned(),
            _ => format!("{}, which is not set", quote(read.name)),
        };
        let message = format!("{} reads {what}", code.place(context, read.at));
        let consequence = match meant {
            _ if severity == Severity::Notice => "that part of the hook does nothing",
            IntendedSource::Field(_) | IntendedSource::Argument if checked.event.guard => {
                "the hook does not see the call, and so cannot judge it"
            }
            _ => "it is always empty",
        };
        let help = match meant {
            IntendedSource::Field(field) => help_to_read(field, code.language),
            IntendedSource::Argument => help_to_read("tool_input", code.language),
            IntendedSource::Variable(name) => format!("use `{name}`"),
            IntendedSource::OtherEvent(events) => format!("it is set only on {}", events.join(", ")),
        };
        Some(checked.finding(severity, message).with_consequence(consequence).with_help(help))
    });
    findings.min_by_key(|finding| std::cmp::Reverse(finding.severity()))
}

fn help_to_read(field: &str, language: Language) -> String {
    let example = match language {
        Language::Python => format!("json.load(sys.stdin)['{}']", field.replace('.', "']['")),
        Language::Node => format!("JSON.parse(fs.readFileSync(0)).{field}"),
        Language::Sh | Language::OtherShell => format!("jq -r .{field}"),
    };
    format!("read the JSON on stdin, as in `{example}`")
}

#[derive(Clone, Copy)]
enum IntendedSource {
    Field(&'static str),
    Argument,
    Variable(&'static str),
    OtherEvent(&'static [String]),
}

fn meaning(checked: CheckedHook<'_>, code: &Code<'_>, read: &VariableRead<'_>) -> Option<IntendedSource> {
    let is_inline = code.launch().is_none();
    // `${tool_input.command}` is a placeholder, which has its own rule.
    let is_placeholder = code.text.contains(&format!("${{{}.", read.name));
    if is_placeholder || VARIABLES.always.iter().any(|name| name == read.name) {
        return None;
    } else if read.name == "1" {
        return lacks_arguments(checked, code, read.at).then_some(IntendedSource::Argument);
    } else if let Some(events) = VARIABLES.on_events.get(read.name) {
        // If the name appears twice, the code probably tests whether the variable is set.
        let is_relied_on = is_inline && code.text.matches(read.name).count() == 1;
        return (is_relied_on && !events.contains(&checked.event.name)).then_some(IntendedSource::OtherEvent(events));
    } else if let Some(meant) = VARIABLES.misnamed.get(read.name) {
        return Some(IntendedSource::Variable(meant));
    }
    // In a script, a name such as `FILE` is most likely the script's own variable.
    let is_suspicious =
        is_inline || ["CLAUDE_", "TOOL_INPUT", "TOOL_NAME"].iter().any(|start| read.name.starts_with(start));
    VARIABLES.field_meant_by(read.name).filter(|_| is_suspicious).map(IntendedSource::Field)
}

/// Whether `$1` here is the first argument of code that is given none.
fn lacks_arguments(checked: CheckedHook<'_>, code: &Code<'_>, at: usize) -> bool {
    let gets_none = match code.origin {
        CodeOrigin::CommandLine => true,
        CodeOrigin::Argument => false,
        CodeOrigin::Script(launch) => {
            let last = checked.command_texts().last().unwrap_or_default().trim_end_matches(['"', '\'', ' ']);
            let name = launch.file_name();
            launch.interpreter.as_deref() != Some(".") && last.ends_with(name) && !code.text.contains("$#")
        }
    };
    let before = code.text.get(..at).unwrap_or_default();
    let may_have_own = ["()", "( )", "function ", "set --", "set $", "set \"", "-n \"$1"];
    gets_none && !(code.is_shell() && may_have_own.iter().any(|sign| before.contains(sign)))
}

/// Whether the line at this offset treats `$1` as part of the event, and not as an option that may be left out.
fn expects_payload(code: &Code<'_>, at: usize) -> bool {
    let start = code.text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
    let line = code.text[start..].lines().next().unwrap_or_default().to_lowercase();
    let words = ["file", "path", "command", "cmd", "input", "tool", "json", "prompt", "payload", "jq", "grep", "*"];
    words.iter().any(|word| line.contains(word))
        || line.trim_start().starts_with("case ") && !code.text.contains("--help")
}

/// Returns `None` if the variable may well be set.
fn severity(
    context: &Context<'_>,
    checked: CheckedHook<'_>,
    code: &Code<'_>,
    read: &VariableRead<'_>,
    meant: IntendedSource,
) -> Option<Severity> {
    let all = context.code_of(checked.index);
    let is_argument = matches!(meant, IntendedSource::Argument);
    let is_prefixed = read.name.starts_with("CLAUDE_");
    let may_be_set = all.iter().any(|code| variables::may_set(code, read.name))
        || !is_prefixed && all.iter().any(variables::imports_variables);
    if context.is_in_env(read.name) || may_be_set && !is_argument {
        return None;
    }
    let reads_stdin = all.iter().any(stdin::seems_read);
    let names = |text: &str| all.iter().any(|code| code.text.contains(text));
    let has_other_source = match meant {
        IntendedSource::Argument if code.launch().is_some() && (reads_stdin || read.has_default) => return None,
        IntendedSource::Field(field) => {
            reads_stdin && (code.launch().is_some() || field.rsplit('.').take(1).any(names))
        }
        // Scripts often try such a variable first, and compute the value if it is unset.
        IntendedSource::Variable(name) => code.launch().is_some() || names(name),
        // A guard that blocks has nothing else to base its decision on.
        IntendedSource::Argument if checked.event.guard && code.first_refusal().is_some() => false,
        IntendedSource::Argument => code.launch().is_some() && !expects_payload(code, read.at),
        IntendedSource::OtherEvent(_) => false,
    };
    Some(match meant {
        _ if has_other_source || read.has_default || all.iter().any(variables::imports_variables) => Severity::Notice,
        IntendedSource::Field(_) if is_prefixed => code.max_severity(),
        _ => Severity::Warning,
    })
}
