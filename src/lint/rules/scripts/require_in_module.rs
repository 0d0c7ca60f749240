//! A script that calls `require` where Node treats it as an ES module.

use std::path::Path;

use crate::analysis::package;
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, has_word, opening, shebang_program};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH037",
    name: "require-in-module",
    explanation: "Node treats a `.js` file as an ES module when the nearest package.json says `\"type\": \"module\"`, \
        and a module has no `require`. A script that works in one project therefore fails in another, with status 1, \
        which blocks nothing.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "node \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/done.js"}
]}]}}"#,
        ),
        (".claude/hooks/done.js", SCRIPT),
        PACKAGE,
    ],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "node \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/done.cjs"}
]}]}}"#,
        ),
        (".claude/hooks/done.cjs", SCRIPT),
        PACKAGE,
    ],
    check,
};

const SCRIPT: &str = "require('fs').appendFileSync('turns.log', 'done\\n');\n";
const PACKAGE: (&str, &str) = ("package.json", r#"{"type": "module"}"#);

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.all_code().filter_map(|(checked, code)| requires(context, checked, code)).collect()
}

fn requires(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let launch = code.launch().filter(|_| !code.is_shell() && !code.text.contains("createRequire"))?;
    let text = code.text.contains("require(").then(|| code.text_without_strings())?;
    let is_call = |at: &usize| !text[..*at].ends_with(|last: char| last.is_alphanumeric() || "_$.".contains(last));
    let at = text.match_indices("require(").map(|(at, _)| at).find(is_call)?;
    let script = launch.path.as_deref()?;
    // Bun, Deno and tsx accept both kinds.
    let is_run_by_node = match launch.interpreter.as_deref() {
        Some(interpreter) => interpreter == "node",
        None => shebang_program(&opening(script)?) == Some("node"),
    };
    let cause = why_it_is_a_module(script, context).filter(|_| is_run_by_node)?;
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    let always_runs = !line.starts_with(char::is_whitespace)
        && !["if", "try", "function"].iter().any(|word| has_word(line, word))
        && !["=>", "?", "&&", "||"].iter().any(|sign| line.contains(sign));
    let message = format!("{} calls `require`, but {cause} makes it an ES module", code.place(context, at));
    let finding = checked.finding(if always_runs { Severity::Error } else { Severity::Warning }, message);
    Some(
        finding
            .with_consequence(checked.failure(launch))
            .with_help("use `import`, or give the script the ending `.cjs`"),
    )
}

fn why_it_is_a_module(script: &Path, context: &Context<'_>) -> Option<String> {
    match script.extension()?.to_str()? {
        "mjs" => Some("its ending".to_owned()),
        "js" => {
            let (folder, nearest) = script.ancestors().skip(1).find_map(|it| Some((it, package::read(it)?)))?;
            (nearest["type"] == "module").then(|| context.short_path(&folder.join(package::FILE_NAME)))
        }
        _ => None,
    }
}
