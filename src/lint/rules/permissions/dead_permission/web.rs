//! WebFetch and WebSearch rules that match no address or search.

use crate::lint::rules::permissions::fault::{self, Advice, Certainty, Fault};

/// A WebFetch rule is compared with the host's name alone.
pub fn diagnose_fetch(specifier: &str) -> Option<Fault> {
    let written = specifier.strip_prefix("domain:")?;
    let address = written.trim().trim_matches(['"', '\'']);
    if address.contains([',', '|', ' ']) {
        return Some(Fault::new(Certainty::Certain, "lists hosts, and is read as one name", fault::one_each()));
    }
    // An IPv6 address has colons of its own.
    if address.starts_with('[') {
        return None;
    }
    let host = address.split(['/', ':']).next().unwrap_or_default();
    let (complaint, meant) = match host {
        "" => ("names no host", "WebFetch".to_owned()),
        _ if host.starts_with('.') => ("has no `*` before its first dot", format!("WebFetch(domain:*{host})")),
        _ if host != written => ("has more than the name of a host", format!("WebFetch(domain:{host})")),
        _ => return None,
    };
    Some(Fault::new(Certainty::Certain, complaint, Advice::Write(meant)))
}

pub fn diagnose_search(specifier: &str) -> Option<Fault> {
    let advice = Advice::text("write `WebSearch` alone; only `WebFetch(domain:HOST)` tells sites apart");
    specifier.starts_with("domain:").then(|| Fault::new(Certainty::Certain, "cannot select searches by site", advice))
}
