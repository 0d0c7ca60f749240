//! Secrets in the authority and path of a URL. The query is a list of assignments, which `scan` reads.

use std::ops::Range;

use super::{Confidence, Secret, shape};

/// Keeps the scan linear in a text that is all URLs.
const LONGEST_URL: usize = 4096;

/// Services whose URL is the credential: the end of the host, and what precedes the secret in the path.
const WEBHOOKS: &[(&str, &str)] = &[
    ("hooks.slack.com", "/services/"),
    ("hooks.slack.com", "/workflows/"),
    ("hooks.slack.com", "/triggers/"),
    ("discord.com", "/webhooks/"),
    ("discordapp.com", "/webhooks/"),
    ("api.telegram.org", "/bot"),
    ("webhook.office.com", "/webhookb2/"),
    ("outlook.office.com", "/webhook/"),
    ("hooks.zapier.com", "/catch/"),
    ("maker.ifttt.com", "/key/"),
    ("open.feishu.cn", "/hook/"),
    ("open.larksuite.com", "/hook/"),
    ("hc-ping.com", "/"),
    ("api.day.app", "/"),
];

/// Reads the URL whose authority begins at `start`.
pub fn secrets(text: &str, scheme: &str, start: usize, found: &mut Vec<Secret>) {
    let window = &text[start..text.floor_char_boundary(start + LONGEST_URL)];
    let url = window.split(|c: char| c.is_whitespace() || "\"'`<>\\".contains(c)).next().unwrap_or_default();
    let authority = authority_of(url);
    let mut report = |span: Range<usize>, confidence| {
        let default = shape::default_in(&url[span.clone()]);
        let span = default.map_or(span.clone(), |default| span.start + default.start..span.start + default.end);
        let value = &url[span.clone()];
        if shape::is_literal(value) {
            let confidence = shape::value_confidence(value, confidence);
            found.push(Secret { span: start + span.start..start + span.end, confidence });
        }
    };

    let (user_info, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    match user_info.split_once(':') {
        Some((user, _)) => {
            // As `postgres:postgres@localhost`.
            let is_stock = user_info[user.len() + 1..] == *user;
            report(user.len() + 1..user_info.len(), if is_stock { Confidence::Possible } else { Confidence::Likely });
            if shape::is_long_and_random(user) {
                report(0..user.len(), Confidence::Likely);
            }
        }
        None if scheme.starts_with("http") => report(0..user_info.len(), Confidence::Possible),
        None => {}
    }

    let path = url[authority.len()..].split(['?', '#', ')', ';', '|', '&', ']']).next().unwrap_or_default();
    let path_end = authority.len() + path.len();
    let webhook = WEBHOOKS.iter().filter(|(service, _)| host.ends_with(service));
    if let Some(at) = webhook.filter_map(|(_, marker)| Some(path.find(marker)? + marker.len())).next()
        && !path[at..].contains('$')
    {
        return report(authority.len() + at..path_end, Confidence::Likely);
    }
    let mut at = authority.len();
    for segment in path.split('/') {
        let is_commit = segment.len() == 40 && segment.bytes().all(|byte| byte.is_ascii_hexdigit());
        if shape::is_opaque(segment) && !is_commit && !segment.contains(['.', '$']) {
            let span = start + at..start + at + segment.len();
            found.push(Secret { span, confidence: Confidence::Possible });
        }
        at += segment.len() + 1;
    }
}

/// A password may hold a slash that should have been escaped. It then looks like a port that is no number.
fn authority_of(url: &str) -> &str {
    let until_path = |start: usize| &url[..url[start..].find(['/', '?']).map_or(url.len(), |length| start + length)];
    let plain = until_path(0);
    let port = plain.split_once(':').map(|(_, port)| port).filter(|_| !plain.contains(['@', '[', '$', '{']));
    match url.find('@') {
        Some(at) if port.is_some_and(|port| port.parse::<u16>().is_err()) && !url[..at].ends_with('/') => {
            until_path(at)
        }
        _ => plain,
    }
}
