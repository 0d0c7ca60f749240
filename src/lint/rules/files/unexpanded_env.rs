//! A value in the settings' `env` that is written as if a shell would expand it.

use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH056",
    name: "unexpanded-env",
    explanation: "Claude Code sets the variables in `env` exactly as they are written, and expands neither `$NAME` nor \
        `~`. A `PATH` that ends in `${PATH}` therefore loses every usual folder: hooks cannot find `cat`, and a guard \
        lets calls through. A leading `~` in another variable is a notice, since some programs expand it themselves.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"env": {"PATH": "/opt/shop/bin:${PATH}"}}"#)],
    good: &[(".claude/settings.json", r#"{"env": {"PATH": "/opt/shop/bin:/usr/local/bin:/usr/bin:/bin"}}"#)],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let variables = context.setup.settings().values("env").flat_map(|(_, env)| env.members());
    let findings = variables.filter_map(|(name, value)| {
        let parts: Vec<_> = value.value.as_str()?.split([':', ';']).collect();
        let has_variable = parts.iter().any(|part| starts_with_variable(part));
        // Claude Code expands `~` in its own variables. A prompt is expanded by the shell that shows it.
        let has_tilde = !name.starts_with("CLAUDE_") && parts.iter().any(|part| part.starts_with("~/"));
        let (severity, consequence) = match name {
            "PS1" | "PROMPT_COMMAND" | "BASH_ENV" | "ENV" => return None,
            "PATH" if has_variable || has_tilde => {
                (Severity::Warning, "hooks and commands do not find the programs there")
            }
            _ if has_variable => (Severity::Warning, "programs get the text as it is written"),
            _ if has_tilde => (Severity::Notice, "most programs take `~` for the name of a folder"),
            _ => return None,
        };
        let message =
            format!("{} in {} is not expanded", if has_variable { "the variable" } else { "`~`" }, quote(name));
        let help = "write the value out, or set it in the shell that starts Claude Code";
        Some(Finding::new(severity, value.location(), message).with_consequence(consequence).with_help(help))
    });
    findings.collect()
}

/// A `$` elsewhere may well be a part of a password.
fn starts_with_variable(text: &str) -> bool {
    let word = text.split('/').next().unwrap_or_default();
    let name =
        word.strip_prefix("${").map(|rest| rest.trim_end_matches('}')).or(word.strip_prefix('$')).unwrap_or_default();
    name.len() > 2 && name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
}
