//! A script that is written as CommonJS where Node treats it as an ES module, or the other way round.

use std::path::Path;

use crate::analysis::package;
use crate::lint::checked::CheckedHook;
use crate::lint::code::script::{Chain, Kind, ScriptFacts, Token, tokenise};
use crate::lint::code::{Code, Language, opening, shebang_program};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH037",
    name: "require-in-module",
    explanation: "Node treats a `.js` file as an ES module when the nearest package.json says `\"type\": \"module\"`, \
        and a module has no `require` or `__dirname`. With `\"commonjs\"`, or the ending `.cjs`, it has no `import`. \
        A script that works in one project therefore fails in another, with status 1, which blocks nothing.",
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

enum ModuleKind {
    Es,
    CommonJs,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.all_code().filter_map(|(checked, code)| requires(context, checked, code)).collect()
}

fn requires(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let launch = code.launch().filter(|_| code.language == Language::Node)?;
    let script = launch.path.as_deref()?;
    // Bun, Deno and tsx accept both kinds.
    let is_run_by_node = match launch.interpreter.as_deref() {
        Some(interpreter) => interpreter == "node",
        None => shebang_program(&opening(script)?) == Some("node"),
    };
    let (kind, cause) = kind_of(script, context).filter(|_| is_run_by_node)?;
    let (at, always_runs, fault, help) = match kind {
        ModuleKind::Es => code.with_facts(|facts| {
            let used = first_use_of_commonjs(facts)?;
            let always_runs = used.is_at_top_level && used.is_unconditional();
            let (fault, help) = match used.tokens[0].text {
                "require" => ("calls `require`".to_owned(), "use `import`"),
                name => (format!("uses `{name}`"), "use `import.meta.dirname` or `import.meta.filename`"),
            };
            let fault = format!("{fault}, but {cause} makes it an ES module");
            Some((used.at(), always_runs, fault, format!("{help}, or give the script the ending `.cjs`")))
        })?,
        ModuleKind::CommonJs => {
            let fault = format!("has an `import`, but {cause} makes it CommonJS");
            (first_import(code)?, true, fault, "use `require`, or give the script the ending `.mjs`".to_owned())
        }
    };
    let severity = if always_runs { Severity::Error } else { Severity::Warning };
    let finding = checked.finding(severity, format!("{} {fault}", code.place(context, at)));
    Some(finding.with_consequence(checked.failure(launch)).with_help(help))
}

/// Finds `require(…)`, `__dirname` or `__filename`, unless the script defines that name or tests for it.
fn first_use_of_commonjs<'a>(facts: &'a ScriptFacts<'a>) -> Option<&'a Chain<'a>> {
    let is_provided = |name: &str| {
        let is_tested = |chain: &Chain<'_>| chain.statement.iter().any(|token| token.text.contains("typeof"));
        let mut mentions = facts.chains.iter().filter(|it| it.tokens.iter().any(|token| token.text == name));
        facts.functions.contains(name)
            || facts.declares(name)
            || mentions.any(|it| it.is_assigned || is_tested(it) || it.statement[0].text == "import")
    };
    ["require", "__dirname", "__filename"].into_iter().filter(|name| !is_provided(name)).find_map(|name| {
        facts.chains.iter().find(|chain| match chain.tokens {
            [first, call, ..] if name == "require" => first.text == name && call.kind == Kind::Parentheses,
            [first, ..] => first.text == name && name != "require",
            [] => false,
        })
    })
}

/// Finds an `import` statement. CommonJS allows the function `import(…)`.
fn first_import(code: &Code<'_>) -> Option<usize> {
    let tokens = tokenise(&code.text, code.language);
    let is_import = |pair: &&[Token<'_>]| {
        pair[0].kind == Kind::Keyword && pair[0].text == "import" && pair[1].kind != Kind::Parentheses
    };
    tokens.windows(2).find(is_import).map(|pair| pair[0].at)
}

/// How Node loads a script, and what makes it do so. Without a `type`, recent releases accept both kinds.
fn kind_of(script: &Path, context: &Context<'_>) -> Option<(ModuleKind, String)> {
    match script.extension()?.to_str()? {
        "mjs" => Some((ModuleKind::Es, "its ending".to_owned())),
        "cjs" => Some((ModuleKind::CommonJs, "its ending".to_owned())),
        "js" => {
            let (folder, nearest) = script.ancestors().skip(1).find_map(|it| Some((it, package::read(it)?)))?;
            let kind = match nearest["type"].as_str()? {
                "module" => ModuleKind::Es,
                "commonjs" => ModuleKind::CommonJs,
                _ => return None,
            };
            Some((kind, context.short_path(&folder.join(package::FILE_NAME))))
        }
        _ => None,
    }
}
