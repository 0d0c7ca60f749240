//! An organisation's limits on the marketplaces that plugins may come from.

use serde_json::Value;

use crate::settings::document::Node;
use crate::settings::{Location, Settings, Source};
use crate::text::wildcard;

/// The managed setting that forbids a marketplace with this `source`, as its key and its place.
pub(super) fn ban(settings: &Settings, source: &Value) -> Option<(&'static str, Location)> {
    let managed = |key| {
        let (_, list) =
            settings.values(key).find(|(origin, list)| *origin == Source::Managed && list.value.is_array())?;
        Some((key, list))
    };
    let lists_it = |list: &Node<'_>| list.items().any(|entry| covers(entry.value, source));
    let blocked = managed("blockedMarketplaces").filter(|(_, list)| lists_it(list));
    let (key, list) = blocked.or_else(|| managed("strictKnownMarketplaces").filter(|(_, list)| !lists_it(list)))?;
    Some((key, list.key_location()))
}

fn covers(entry: &Value, source: &Value) -> bool {
    let fits = |pattern: &Value, text: Option<&str>| {
        let regex = pattern.as_str().and_then(|pattern| regress::Regex::new(pattern).ok());
        regex.zip(text).is_some_and(|(regex, text)| regex.find(text).is_some())
    };
    let remote = address(source);
    match entry["source"].as_str() {
        Some("hostPattern") => fits(&entry["hostPattern"], remote.as_deref().and_then(|it| it.split('/').next())),
        Some("pathPattern") => fits(&entry["pathPattern"], source["path"].as_str().filter(|_| remote.is_none())),
        _ if entry.get("ref").is_some_and(|wanted| *wanted != source["ref"]) => false,
        _ => match address(entry).zip(remote) {
            Some((wanted, remote)) => wildcard::matches(&wanted, &remote),
            None => ["source", "path", "package", "name"].iter().all(|key| entry[key] == source[key]),
        },
    }
}

/// The host and path of a remote source, the same for every way of writing it.
fn address(source: &Value) -> Option<String> {
    let written = match source["repo"].as_str() {
        Some(repository) => format!("github.com/{repository}"),
        None => source["url"].as_str()?.to_owned(),
    };
    let without_user = written.rsplit("://").next()?.rsplit('@').next()?;
    Some(without_user.replace(':', "/").trim_end_matches('/').trim_end_matches(".git").to_lowercase())
}
