//! A variable that an http handler does not expand.

use indexmap::IndexSet;

use crate::hook::HandlerType;
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;

pub const RULE: Rule = Rule {
    code: "CCH047",
    name: "http-variable",
    explanation: "In the headers of an http handler, `$NAME` becomes empty unless the handler's `allowedEnvVars` lists \
        it, and the `httpHookAllowedEnvVars` setting too if that is set. The request is still sent. In the \
        URL nothing is expanded.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "http", "url": "https://audit.example/hook", "timeout": 5, "headers": {"X-Team": "$TEAM"}}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "http", "url": "https://audit.example/hook", "timeout": 5, "headers": {"X-Team": "$TEAM"},
   "allowedEnvVars": ["TEAM"]}
]}]}}"#,
    )],
    check,
};

const SENT_EMPTY: &str = "the request is sent with nothing in its place";

fn check(context: &Context<'_>) -> Vec<Finding> {
    let handlers = context.hooks.iter().filter(|checked| checked.hook.handler().kind() == Some(HandlerType::Http));
    let findings = handlers.flat_map(|checked| {
        let findings = [in_url(checked), not_listed(checked), not_permitted(checked, context)];
        findings.into_iter().flatten().map(|finding| finding.about(checked.index))
    });
    findings.collect()
}

fn in_url(checked: &CheckedHook<'_>) -> Option<Finding> {
    let name = variables(checked.hook.handler().url()?).next()?;
    let finding = Finding::new(
        Severity::Warning,
        checked.field("url"),
        format!("the URL names the variable {}, which is not expanded", quote(name)),
    );
    Some(
        finding
            .with_consequence("the request goes to the URL as written")
            .with_help("write the URL out, and pass secrets in a header"),
    )
}

fn not_listed(checked: &CheckedHook<'_>) -> Option<Finding> {
    let missing: Vec<_> = in_headers(checked).into_iter().filter(|name| !is_listed(checked, name)).collect();
    let message = format!("`allowedEnvVars` does not list {}", quote(&missing.join(", ")));
    let handler = checked.hook.location();
    let edit = match handler.node().get("allowedEnvVars") {
        _ if missing.is_empty() => return None,
        Some(list) => list
            .location()
            .replace_with(Vec::from_iter(list.items().filter_map(|name| name.value.as_str()).chain(missing))),
        None => handler.append(Some("allowedEnvVars"), missing),
    };
    let finding = Finding::new(Severity::Warning, checked.field("headers"), message).with_consequence(SENT_EMPTY);
    Some(
        finding
            .with_help("list each variable of the headers in the handler's `allowedEnvVars`")
            .with_fix(Safety::Safe, [edit]),
    )
}

fn not_permitted(checked: &CheckedHook<'_>, context: &Context<'_>) -> Option<Finding> {
    let lists: Vec<_> = context.setup.settings().values("httpHookAllowedEnvVars").collect();
    let (highest, _) = lists.first()?;
    if checked.hook.source() == Source::Managed && *highest != Source::Managed {
        return None;
    }
    let is_permitted = |name: &str| lists.iter().flat_map(|(_, list)| list.items()).any(|item| item.value == name);
    let name = in_headers(checked).into_iter().find(|name| !is_permitted(name))?;
    let message = format!("`httpHookAllowedEnvVars` in {} settings does not list {}", highest.as_str(), quote(name));
    Some(
        Finding::new(Severity::Warning, checked.field("headers"), message)
            .with_consequence(SENT_EMPTY)
            .with_help("add the variable to that setting"),
    )
}

fn is_listed(checked: &CheckedHook<'_>, name: &str) -> bool {
    checked.hook.handler().written()["allowedEnvVars"]
        .as_array()
        .is_some_and(|list| list.iter().any(|item| item == name))
}

fn in_headers<'a>(checked: &CheckedHook<'a>) -> IndexSet<&'a str> {
    let headers = checked.hook.handler().written()["headers"].as_object().into_iter().flatten();
    headers.filter_map(|(_, value)| value.as_str()).flat_map(variables).take(64).collect()
}

/// Finds variables with upper-case names only. `$filter` is common in URLs, and the part of a password after a `$` must
/// not be quoted in a message.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix('{').unwrap_or(rest);
        let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next()?;
        let is_conventional =
            name.starts_with(|first: char| !first.is_ascii_digit()) && !name.contains(char::is_lowercase);
        is_conventional.then_some(name)
    })
}
