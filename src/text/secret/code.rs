//! Values that are not written out: references to variables, templates and expressions.

use std::ops::Range;

use super::words::{is_word, is_word_with_number, parts};

/// Keeps the scan linear in a text of unclosed references.
const LONGEST_DEFAULT: usize = 512;

/// Whether the value is written out, rather than named, computed or already masked.
pub fn is_literal(value: &str) -> bool {
    let is_switch = ["true", "false", "null", "none", "0", "1"].iter().any(|word| value.eq_ignore_ascii_case(word));
    let is_path = ["~/", "./", "../"].iter().any(|start| value.starts_with(start)) && parts(value).all(is_name);
    let is_blank = value.chars().all(|letter| "*….{[(\\".contains(letter));
    !is_blank && !is_switch && (has_many_symbols(value) || !(is_path || is_reference(value) || is_template(value)))
}

/// Whether the value has too many symbols for a reference or a template. A generated password can start like either.
pub fn has_many_symbols(value: &str) -> bool {
    let symbols = "!#^&*@~".chars().filter(|&symbol| value.contains(symbol)).count();
    symbols >= 2 && value.len() >= 12 && !value.contains([' ', '"', '\''])
}

/// A word, or an abbreviation in capitals.
pub fn is_name(part: &str) -> bool {
    is_word(part)
        || part.len() <= 24 && part.matches(char::is_numeric).count() <= 3 && !part.contains(char::is_lowercase)
}

fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}

/// Whether it is a reference such as `$TOKEN`, `pre-${SUFFIX}` or `$(cat key)`. A password may hold a dollar sign too.
fn is_reference(value: &str) -> bool {
    let Some((before, after)) = value.split_once('$') else { return false };
    let is_plain = |text: &str| parts(text).all(is_name) && has_only(text, "-_/.:=$>[]{}'\"\\ ,;@");
    if !is_plain(before) {
        return false;
    }
    if after.starts_with(['{', '(']) {
        return parts(after).next().is_none_or(is_name);
    }
    let stands_apart = !before.ends_with(|letter: char| letter.is_ascii_alphanumeric());
    let is_variable =
        after.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') && is_plain(after);
    stands_apart && (is_variable || after.len() <= 1)
}

/// Whether it is a template such as `{{ token }}`, `<your key>`, `%s`, `%TOKEN%` or `` `cat key` ``, or the start of
/// an object or a list.
fn is_template(value: &str) -> bool {
    let opens = ["{{", "{%", "<%", "#{", "%(", "{\"", "{'", "[\"", "['", "{\\", "[{", "`"];
    let is_enclosed = [('{', '}'), ('<', '>'), ('[', ']'), ('%', '%'), ('%', 's'), ('%', 'v')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_unfinished = value.starts_with('<') && has_only(&value[1..], "-_");
    opens.iter().any(|open| value.starts_with(open)) && parts(value).next().is_none_or(is_name)
        || (is_enclosed || is_unfinished) && parts(value).all(|part| is_name(part) && !part.contains(char::is_numeric))
}

/// Where the default is, in a text that starts with `${NAME:-default}`.
pub fn default_in(text: &str) -> Option<Range<usize>> {
    let (inside, _) = text[..text.floor_char_boundary(LONGEST_DEFAULT)].strip_prefix("${")?.split_once('}')?;
    let (_, default) = inside.rsplit_once(":-")?;
    let end = "${".len() + inside.len();
    Some(end - default.len()..end)
}

/// Whether an unquoted value is a call, an index or a generic type. `rest` is what follows it on its line.
pub fn is_call(value: &str, rest: &str) -> bool {
    let Some(open) = value.find(['(', '[', '<']) else { return false };
    let callee = value[..open].trim_start_matches(['&', '*', '!']).trim_end_matches('!').replace("->", ".");
    let is_named = parts(&callee).all(is_name) || &value[open..] == "()";
    if !has_only(&callee, "_.:?") || callee.starts_with(char::is_numeric) || !is_named {
        return false;
    }
    let arguments = &value[open..];
    // What is in quotes can be anything, and is scanned on its own.
    let unquoted = arguments.split(['"', '\'', '`']).next().unwrap_or_default();
    let word_follows_bracket =
        unquoted.as_bytes().windows(2).any(|pair| b")]>".contains(&pair[0]) && pair[1].is_ascii_alphanumeric());
    let closer = match arguments.as_bytes()[0] {
        b'(' => ')',
        b'[' => ']',
        _ => '>',
    };
    let is_closed = arguments.contains(closer) || rest.contains(closer) || arguments.len() == 1 || value.ends_with('…');
    is_closed
        && !word_follows_bracket
        && !has_many_symbols(value)
        && has_only(unquoted, "_.:,;?!=-+*/&|$\\()[]<>{}…")
        && parts(unquoted).all(is_name)
}

/// Whether an unquoted value is a member or a path, as `self.token` and `Token::Comma` are.
pub fn is_member(value: &str) -> bool {
    let path = value.trim_start_matches(['&', '*', '!']).trim_end_matches(['?', '!', '…']).replace("->", ".");
    let is_owned = path.starts_with(|letter: char| letter.is_ascii_lowercase() || letter == '_')
        || path.contains("::")
        || parts(&path).count() == 2;
    (path.contains('.') || path.contains("::"))
        && is_owned
        && has_only(&path, "_.:?")
        && parts(&path).all(|part| is_name(part) && !is_word_with_number(part))
}

/// Whether it is the name of a constant, such as `FTS5_MAX_TOKEN_SIZE`.
pub fn is_constant(value: &str) -> bool {
    let ends_in_number = value.ends_with(char::is_numeric);
    !ends_in_number
        && value.contains('_')
        && has_only(value, "_")
        && !value.contains(char::is_lowercase)
        && parts(value).all(is_name)
}

/// Whether an unquoted value could be the name of a variable or a type.
pub fn is_identifier(value: &str) -> bool {
    let name = value.trim_start_matches(['&', '*', '!', '@', ':']).trim_end_matches(['?', '…']);
    is_constant(name)
        || !name.is_empty()
            && !name.starts_with(char::is_numeric)
            && has_only(name, "_")
            && parts(name).all(|part| is_word(part) && !is_word_with_number(part))
}
