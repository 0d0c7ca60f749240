//! What the names and values of secrets look like.

use std::ops::Range;

use super::{Confidence, MASK};

/// Prefixes that issuers give their tokens, with the least number of characters that follow.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[(&str, usize)] = &[
    ("sk-", 16), ("sk_live_", 8), ("sk_test_", 8), ("rk_live_", 8), ("whsec_", 12), ("ghp_", 12), ("gho_", 12),
    ("ghu_", 12), ("ghs_", 12), ("ghr_", 12), ("github_pat_", 12), ("glpat-", 12), ("xoxb-", 10), ("xoxp-", 10),
    ("xoxa-", 10), ("xoxs-", 10), ("xapp-", 10), ("AKIA", 16), ("ASIA", 16), ("AIza", 30), ("npm_", 30),
    ("pypi-", 30), ("hf_", 30), ("gsk_", 30), ("xai-", 30), ("dop_v1_", 30), ("shpat_", 20), ("lin_api_", 20),
    ("ntn_", 30), ("sbp_", 30), ("sntrys_", 20), ("tvly-", 20), ("figd_", 20),
];
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "token", "secret", "password", "passwd", "passphrase", "apikey", "authorization", "credential", "credentials",
];
const KEY_QUALIFIERS: &[&str] =
    &["api", "access", "secret", "private", "auth", "license", "signing", "subscription", "master", "encryption"];
const DOUBTFUL_NAMES: &[&str] = &["key", "auth", "pass", "pwd", "pat", "cookie", "sig", "signature"];
/// The words of a value that a test suite is given.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "example", "dummy", "fake", "test", "testing", "dev", "ci", "key", "secret", "token", "unset", "missing", "default",
];
const PLACEHOLDERS: &[&str] = &["your", "xxxx", "changeme", "placeholder", "redacted", "replace", "...", "…"];
/// Keeps the scan linear in a text of unclosed references.
const LONGEST_DEFAULT: usize = 512;

/// How surely a variable, flag, header or key of this name holds a secret.
pub fn name_confidence(name: &str) -> Option<Confidence> {
    if SECRET_ENDINGS.iter().any(|ending| without_ending(name, ending).is_some()) {
        return Some(Confidence::Likely);
    }
    let (before, last) = DOUBTFUL_NAMES.iter().find_map(|last| Some((without_ending(name, last)?, *last)))?;
    let qualifier = before.trim_end_matches(['_', '-']);
    if last == "key" && KEY_QUALIFIERS.iter().any(|word| without_ending(qualifier, word).is_some()) {
        return Some(Confidence::Likely);
    }
    // A whole word only: `monkey` and `bypass` are nothing.
    (before.is_empty() || before.ends_with(['_', '-'])).then_some(Confidence::Possible)
}

fn without_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (before, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(before)
}

/// The word that opens the value of an `Authorization` header.
pub fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "bot", "apikey", "digest"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

pub fn is_issued_token(word: &str) -> bool {
    word.len() >= 15
        && TOKEN_PREFIXES.iter().any(|&(prefix, least)| {
            let is_opaque = |rest: &str| rest.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
            word.strip_prefix(prefix).is_some_and(|rest| {
                rest.len() >= least && (is_opaque(rest) || rest.split(['-', '_']).any(|part| part.len() >= 20))
            })
        })
}

/// Letters with digits, as no word of prose is.
pub fn looks_generated(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 6 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) && !value.contains(' ')
}

/// Opaque enough to be a secret though nothing names it as one.
pub fn is_long_and_random(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'='))
        && value.split(['-', '_', '=']).any(|part| part.len() >= 24 && looks_generated(part))
        && !value.starts_with('-')
}

/// A UUID, or a long run of letters and digits.
pub fn is_opaque(value: &str) -> bool {
    let is_uuid = || value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    value.len() >= 16 && (value.split(['-', '_']).any(|part| part.len() >= 16 && looks_generated(part)) || is_uuid())
}

/// With more capitals than a name in code has. A digest has none, and the API's ids are no secrets.
pub fn is_random(value: &str) -> bool {
    is_long_and_random(value)
        && value.bytes().filter(u8::is_ascii_uppercase).count() * 5 >= value.len()
        && !["toolu_", "msg_", "req_"].iter().any(|id| value.starts_with(id))
}

/// Whether the same characters elsewhere are surely the same secret.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 12 || value.len() >= 7 && looks_generated(value)
}

/// Whether the value is written out, rather than named, computed or already masked.
pub fn is_literal(value: &str) -> bool {
    let refers = value.find('$').is_some_and(|at| {
        let rest = &value[at + 1..];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        let is_variable = name.starts_with(|c: char| !c.is_ascii_digit()) && !name.contains(char::is_lowercase);
        at == 0 || !looks_generated(&value[..at]) && (is_variable || rest.starts_with(['{', '(']))
    });
    let is_switch = ["true", "false", "null", "none", "0", "1"].iter().any(|word| value.eq_ignore_ascii_case(word));
    let is_path = ["~/", "./", "../"].iter().any(|start| value.starts_with(start));
    let is_template = value.starts_with(['`', '{', '<', '\\']) || value.starts_with('%') && value.ends_with(['%', 's']);
    !(value.is_empty() || value == MASK || refers || is_switch || is_path || is_template)
}

/// Where the default is, in a text that starts with `${NAME:-default}`.
pub fn default_in(text: &str) -> Option<Range<usize>> {
    let (inside, _) = text[..text.floor_char_boundary(LONGEST_DEFAULT)].strip_prefix("${")?.split_once('}')?;
    let (_, default) = inside.rsplit_once(":-")?;
    let end = "${".len() + inside.len();
    Some(end - default.len()..end)
}

/// Lowers the confidence that a value's place gave it, if it reads as an example.
pub fn value_confidence(value: &str, by_place: Confidence) -> Confidence {
    let lower = value.to_lowercase();
    let is_example = value.len() < 5
        || value.starts_with('/') && !is_long_and_random(&value.replace('/', ""))
        || lower.split(['-', '_']).all(|word| STAND_INS.contains(&word))
        || PLACEHOLDERS.iter().any(|word| lower.starts_with(word) || lower.ends_with(word));
    match by_place {
        _ if is_example => Confidence::Possible,
        Confidence::Possible if value.len() >= 16 && looks_generated(value) && !value.contains(['/', '.']) => {
            Confidence::Likely
        }
        _ => by_place,
    }
}
