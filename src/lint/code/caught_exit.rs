//! Python exits by raising an exception, which a bare `except:` catches like any other.

use super::language::Language;
use super::lexical::mentions;
use super::script::{Chain, ScriptFacts, callee};
use super::source::Code;

const MAX_EXITS: usize = 64;

/// The offset of an exit with status 2 that is always caught, by a handler that cannot end with that status itself.
pub fn find(code: &Code<'_>) -> Option<usize> {
    let has_catch_all = ["except:", "except BaseException"].iter().any(|sign| code.text.contains(sign));
    if code.language != Language::Python || !has_catch_all {
        return None;
    }
    code.with_facts(|facts| {
        let mut exits = facts.chains.iter().filter(|chain| exits_with_2(chain)).take(MAX_EXITS);
        exits.find(|exit| is_always_caught(code, facts, exit)).map(Chain::at)
    })
}

fn exits_with_2(chain: &Chain<'_>) -> bool {
    matches!(callee(chain.tokens), Some((name, [status])) if matches!(&*name, "sys.exit" | "exit") && status.text == "2")
}

fn is_always_caught<'a>(code: &Code<'_>, facts: &ScriptFacts<'a>, exit: &Chain<'a>) -> bool {
    let is_dropped = |at: usize| {
        let innermost = facts.catch_alls.iter().find(|(block, _)| block.contains(&at));
        innermost.is_some_and(|(_, handlers)| {
            let names = |name: &&str| mentions(&code.text[handlers.clone()], name).next().is_some();
            let mut statuses = code.text[handlers.clone()].split("exit(").skip(1);
            let may_block = statuses.any(|status| !status.starts_with([')', '0', '1']));
            !may_block && !["raise", "SystemExit", "2"].iter().chain(&facts.functions).any(names)
        })
    };
    let is_dropped_by_callers = |name: &str| {
        let uses: Vec<_> = mentions(&code.text, name).filter(|at| !code.text[..*at].ends_with("def ")).collect();
        !uses.is_empty() && uses.into_iter().all(is_dropped)
    };
    is_dropped(exit.at()) || facts.function_name(exit).is_some_and(is_dropped_by_callers)
}
