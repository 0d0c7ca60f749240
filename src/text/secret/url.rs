//! Secrets in the authority and path of a URL. The query is a list of assignments, which `scan` reads.

use std::ops::Range;

use super::span::{Confidence, SecretSpan};
use super::value::run_end;
use super::{code, shape, words};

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
pub fn secrets(text: &str, scheme: &str, start: usize, found: &mut Vec<SecretSpan>) {
    let window = &text[start..text.floor_char_boundary(start + LONGEST_URL)];
    let word = window.split(|c: char| c.is_whitespace() || "\"'`\\".contains(c)).next().unwrap_or_default();
    let host_start = host_after_unescaped_password(word).unwrap_or(0);
    let end_at = |signs: &[char]| word[host_start..].find(signs).map_or(word.len(), |length| host_start + length);
    let (url, authority) = (&word[..end_at(&['<', '>'])], &word[..end_at(&['<', '>', '/', '?'])]);
    let mut report = |span: Range<usize>, confidence| {
        let default = code::default_in(&url[span.clone()]);
        let span = default.map_or(span.clone(), |default| span.start + default.start..span.start + default.end);
        let value = &url[span.clone()];
        if code::is_literal(value) {
            let confidence = shape::value_confidence(value, confidence);
            found.push(SecretSpan { span: start + span.start..start + span.end, confidence });
        }
    };

    let (user_info, host) = crate::text::url::split_authority(authority);
    match user_info.split_once(':') {
        Some((user, _)) => {
            // For example, `postgres:postgres@localhost`.
            let is_default_login = user_info[user.len() + 1..] == *user;
            report(
                user.len() + 1..user_info.len(),
                if is_default_login { Confidence::Possible } else { Confidence::Likely },
            );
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
            found.push(SecretSpan { span, confidence: Confidence::Possible });
        }
        at += segment.len() + 1;
    }
}

/// A password may hold characters that should have been escaped, and then looks like a port that is not a number.
/// Returns where the host starts in that case.
fn host_after_unescaped_password(url: &str) -> Option<usize> {
    let colon = url.find([':', '/', '?', '[']).filter(|&at| url[at..].starts_with(':'))?;
    let port = url[colon + 1..].split(['/', '?', '<', '>']).next().unwrap_or_default();
    if port.parse::<u16>().is_ok() || !port.is_empty() && !code::is_literal(port) && !port.contains(char::is_numeric) {
        return None;
    }
    let is_host = |&(at, _): &(usize, &str)| {
        let is_host_byte = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte);
        let end = run_end(url, at + 1, is_host_byte);
        // For example, `https://host:port/@scope/name`.
        let is_in_path = url[..at].ends_with('/') && words::is_word(port);
        end > at + 1 && !is_in_path && (end == url.len() || url[end..].starts_with(['/', '?', '<', '>', ')', ',', ';']))
    };
    url.match_indices('@').filter(|&(at, _)| at > colon).find(is_host).map(|(at, _)| at + 1)
}
