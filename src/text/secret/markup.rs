//! Values that stand apart from their names: in XML, in name and value pairs, and in the arguments of a call.

use std::ops::Range;

use super::name::{NameKind, SecretName};
use super::span::{Confidence, SecretSpan};
use super::value::{Candidate, line_before, run_end, skip_spaces, text_before};
use super::{shape, words};

/// Keeps the scan linear in a text of unclosed elements.
const LONGEST_ELEMENT: usize = 4096;

pub fn secret(text: &str, word: &Range<usize>, name: SecretName) -> Option<SecretSpan> {
    let value = element(text, word).or_else(|| paired(text, word));
    if let Some(value) = value {
        let is_secret = name.implies_secret() && !words::is_common(value.text()) || shape::looks_secret(value.text());
        return is_secret.then(|| value.secret(Confidence::Possible))?;
    }
    argument(text, word, name)?.secret(Confidence::Possible)
}

/// `<password>…</password>`, `<entry key="password">…</entry>` and `<key>password</key><string>…</string>`.
fn element<'a>(text: &'a str, word: &Range<usize>) -> Option<Candidate<'a>> {
    let earlier = line_before(text, word.start);
    let (_, in_tag) = earlier.rsplit_once('<')?;
    let nearby = &text[..text.floor_char_boundary(word.end + LONGEST_ELEMENT)];
    let after_tag =
        |from: usize| Some(from + nearby[from..].find('>')? + 1).filter(|&end| !text[..end].ends_with("/>"));
    let start = if ["key>", "name>"].contains(&in_tag) && text[word.end..].starts_with("</") {
        let next = run_end(nearby, after_tag(word.end)?, |byte| byte.is_ascii_whitespace());
        after_tag(next).filter(|_| text[next..].starts_with("<string") || text[next..].starts_with("<value"))?
    } else {
        let is_element = (in_tag.is_empty() || in_tag.ends_with([':', '.']) && !in_tag.contains([' ', '/', '>']))
            && text[word.end..].starts_with(['>', ' ']);
        let is_attribute = !in_tag.contains('>')
            && ["name=\"", "key=\""].iter().any(|attribute| in_tag.contains(attribute))
            && text[word.end..].starts_with("\">");
        // `Vec<Token>` is a type.
        let is_generic = earlier[..earlier.len() - in_tag.len() - 1].ends_with(char::is_alphanumeric)
            && text[word.start..].starts_with(char::is_uppercase);
        after_tag(word.end).filter(|_| (is_element || is_attribute) && !is_generic)?
    };
    let start = run_end(nearby, start, |byte| byte.is_ascii_whitespace());
    if let Some(data) = nearby[start..].strip_prefix("<![CDATA[") {
        let start = nearby.len() - data.len();
        return Some(Candidate::enclosed(text, start..start + data.find("]]>").unwrap_or(data.len())));
    }
    if nearby[start..].starts_with('<') {
        return None;
    }
    let Some(length) = nearby[start..].find("</") else {
        // The text may have been cut, or `<token>` may be a placeholder in a sentence.
        return Some(Candidate::at(text, start)).filter(|value| {
            text[..start].ends_with('>')
                && !value.is_expression()
                && shape::looks_like(NameKind::Password, value.text())
        });
    };
    let content = nearby[start..start + length].trim_end();
    let is_text = !content.contains('\n') || shape::is_encoded(content);
    is_text.then(|| Candidate::enclosed(text, start..start + content.len()))
}

/// `name: PASSWORD` followed by `value: …`, in YAML, JSON or the attributes of an element.
fn paired<'a>(text: &'a str, word: &Range<usize>) -> Option<Candidate<'a>> {
    let is_quote = |byte: u8| b"\"'\\".contains(&byte);
    let key = run_end(text, word.end, |byte| is_quote(byte) || byte == b',' || byte.is_ascii_whitespace());
    let label = ["value", "ParameterValue"]
        .into_iter()
        .find(|label| text.get(key..key + label.len()).is_some_and(|written| written.eq_ignore_ascii_case(label)))?;
    let separator = skip_spaces(text, run_end(text, key + label.len(), is_quote));
    text[separator..].starts_with([':', '=']).then(|| Candidate::at(text, skip_spaces(text, separator + 1)))
}

/// The removed and the added `value:` of a name and value pair in a diff.
pub fn changed_value(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    if !text[word.start..].starts_with("value:") || !matches!(line_before(text, word.start).trim_end(), "+" | "-") {
        return None;
    }
    let mut earlier = text_before(text, word.start, 512).lines().rev().skip(1);
    let (_, name) = earlier.find(|line| !line.contains("value:"))?.split_once("name:")?;
    SecretName::of(name.trim().trim_matches(['"', '\''])).filter(|name| name.implies_secret())?;
    Candidate::at(text, skip_spaces(text, word.end + 1)).secret(Confidence::Possible)
}

/// `setPassword("…")` and `put("password", "…")`.
fn argument<'a>(text: &'a str, word: &Range<usize>, name: SecretName) -> Option<Candidate<'a>> {
    let after_name = run_end(text, word.end, |byte| b"\"'\\".contains(&byte));
    let is_quoted = after_name > word.end;
    if !text[after_name..].starts_with(if is_quoted { ',' } else { '(' }) {
        return None;
    }
    let value = Some(Candidate::at(text, skip_spaces(text, after_name + 1))).filter(|value| value.quoted)?;
    let written = &text[word.clone()];
    let is_setter = match is_quoted {
        true => line_before(text, word.start).trim_end_matches(['"', '\'', '\\']).ends_with('(') && name.is_setting,
        false => written == "PASSWORD" || written.starts_with("set") || written.starts_with("with"),
    };
    let is_set = is_setter && name.kind == NameKind::Password && SecretName::of(value.text()).is_none();
    (is_set || name.implies_secret() && shape::looks_like(name.kind, value.text())).then_some(value)
}
