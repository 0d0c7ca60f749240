//! Finds secrets that can be recognised by their form alone: the tokens of well-known issuers, and key blocks.

use std::ops::Range;

use super::span::{Confidence, SecretSpan};
use super::value::{is_word_byte, run_end, text_before};
use super::{shape, words};

/// Prefixes that issuers give their tokens, with the least number of characters that follow.
#[rustfmt::skip]
const PREFIXES: &[(&str, usize)] = &[
    ("sk-", 16), ("sk_live_", 8), ("sk_test_", 8), ("rk_live_", 8), ("rk_test_", 8), ("whsec_", 12), ("ghp_", 12),
    ("gho_", 12), ("ghu_", 12), ("ghs_", 12), ("ghr_", 12), ("github_pat_", 12), ("glpat-", 12), ("glptt-", 12),
    ("gldt-", 12), ("glrt-", 12), ("xoxb-", 10), ("xoxp-", 10), ("xoxa-", 10), ("xoxs-", 10), ("xoxr-", 10),
    ("xoxc-", 10), ("xoxe-", 10), ("xapp-", 10), ("AKIA", 16), ("ASIA", 16), ("AIza", 30), ("GOCSPX-", 20),
    ("npm_", 30), ("pypi-", 30), ("rubygems_", 30), ("hf_", 30), ("gsk_", 30), ("xai-", 30), ("pplx-", 30),
    ("r8_", 30), ("nvapi-", 30), ("pcsk_", 30), ("lsv2_", 30), ("dop_v1_", 30), ("doo_v1_", 30), ("dor_v1_", 30),
    ("shpat_", 20), ("shpss_", 20), ("shpca_", 20), ("shppa_", 20), ("lin_api_", 20), ("ntn_", 30), ("sbp_", 30),
    ("sb_secret_", 20), ("sntrys_", 20), ("sntryu_", 20), ("tvly-", 20), ("figd_", 20), ("dckr_pat_", 20),
    ("glsa_", 30), ("glc_", 30), ("ATATT3", 30), ("sq0atp-", 20), ("sq0csp-", 20), ("PMAK-", 30), ("NRAK-", 20),
    ("pul-", 40), ("tskey-", 20), ("nfp_", 30), ("sqp_", 30), ("squ_", 30), ("xkeysib-", 30), ("pscale_tkn_", 20),
    ("pscale_pw_", 20), ("CCIPAT_", 30), ("bkua_", 30), ("ops_eyJ", 30), ("AGE-SECRET-KEY-1", 30),
];
/// Like `PREFIXES`, for tokens that contain dots.
#[rustfmt::skip]
const DOTTED_PREFIXES: &[(&str, usize)] = &[
    ("SG.", 30), ("hvs.", 20), ("hvb.", 20), ("hvr.", 20), ("ya29.", 20), ("1//0", 30), ("dp.pt.", 30), ("dp.st.", 30),
    ("dp.sa.", 30), ("sk.eyJ", 20), ("xoxe.", 20), ("sl.", 60), ("v2.local.", 30), ("v4.local.", 30), ("dt0c01.", 30),
];
/// Prefixes that ordinary words have too, with the exact number of hexadecimal digits that follow.
const HEX_PREFIXES: &[(&str, usize)] = &[("key-", 32), ("SK", 32), ("dapi", 32)];
/// If the text was cut inside a token, this many characters are enough to recognise the token.
const MIN_BEFORE_CUT: usize = 8;
const SHORTEST_KEY: usize = 8;

pub fn secret(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    if let Some(span) = key_block(text, word) {
        return Some(SecretSpan { span, confidence: Confidence::Likely });
    }
    // The dash of `${KEY:-default}` is not part of the default, nor is the `n` of an escaped line break.
    let mut name = text[word.clone()].trim_start_matches('-');
    if text[..word.start].ends_with('\\') {
        name = name.strip_prefix(['n', 't']).unwrap_or(name);
    }
    let start = word.end - name.len();
    let end = if has_issuer_prefix(name, text[word.end..].starts_with('…')) {
        // Some issuers add a checksum after a dot.
        let suffix = text[word.end..].strip_prefix('.').map_or(0, |rest| run_end(rest, 0, is_word_byte));
        if suffix > 0 && !words::parts(&text[word.end..=word.end + suffix]).all(words::is_word) {
            dotted_end(text, word.end)
        } else {
            word.end
        }
    } else if name.len() >= 10 && name.starts_with("eyJ") && text[word.end..].starts_with(['.', '…']) {
        dotted_end(text, word.end)
    } else {
        dotted_token_end(text, start).or_else(|| bot_token_end(text, word))?
    };
    Some(SecretSpan { confidence: shape::value_confidence(&text[start..end], Confidence::Likely), span: start..end })
}

fn has_issuer_prefix(word: &str, is_cut: bool) -> bool {
    let has_prefix = |&(prefix, min_length): &(&str, usize)| {
        word.strip_prefix(prefix).is_some_and(|rest| {
            let is_opaque = rest.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
                || rest.split(['-', '_']).any(|part| part.len() >= 20);
            is_opaque && rest.len() >= if is_cut { MIN_BEFORE_CUT } else { min_length }
        })
    };
    let has_hex = |&(prefix, digits): &(&str, usize)| {
        word.strip_prefix(prefix)
            .is_some_and(|rest| rest.len() == digits && rest.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    word.len() >= 12 && (PREFIXES.iter().any(has_prefix) || HEX_PREFIXES.iter().any(has_hex))
}

/// The end of a token with dots in it, without the full stop of a sentence.
fn dotted_end(text: &str, start: usize) -> usize {
    let end = run_end(text, start, |byte| is_word_byte(byte) || byte == b'.');
    start + text[start..end].trim_end_matches('.').len()
}

fn dotted_token_end(text: &str, start: usize) -> Option<usize> {
    let first = *text.as_bytes().get(start)?;
    let (prefix, min_length) = DOTTED_PREFIXES
        .iter()
        .find(|(prefix, _)| prefix.as_bytes()[0] == first && text[start..].starts_with(prefix))?;
    let body = start + prefix.len();
    let nearby = &text[..text.floor_char_boundary(body + 128)];
    let end = dotted_end(nearby, body);
    let is_cut = text[end..].starts_with('…') && end - body >= MIN_BEFORE_CUT;
    (is_cut || end - body >= *min_length && !words::parts(&text[body..end]).all(words::is_word))
        .then(|| dotted_end(text, body))
}

/// A Telegram token is the bot's number, a colon and 35 characters.
fn bot_token_end(text: &str, word: &Range<usize>) -> Option<usize> {
    if word.len() < 8 || !text[word.end..].starts_with(":AA") || !words::is_digits(&text[word.clone()]) {
        return None;
    }
    Some(run_end(text, word.end + 1, is_word_byte)).filter(|end| end - word.end > 30)
}

/// The body of a PEM, PGP, SSH2, OpenVPN or PuTTY key. `word` is the last word of its opening line.
fn key_block(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let (start, closing) = if name == "Private-Lines" && text[word.end..].starts_with(':') {
        (word.end + 1, "Private-MAC")
    } else if name.ends_with("----") {
        let (_, label) = text_before(text, word.end, 64).rsplit_once("BEGIN ")?;
        let is_secret = ["PRIVATE KEY", "SECRET KEY", "Static key"].iter().any(|kind| label.contains(kind));
        if !is_secret || label.trim_end_matches('-').contains('-') {
            return None;
        }
        (word.end, if name == "----" { "---- END" } else { "-----END" })
    } else {
        return None;
    };
    let end = text[start..].find(closing).map_or(text.len(), |length| start + length);
    (end - start > SHORTEST_KEY).then_some(start..end)
}
