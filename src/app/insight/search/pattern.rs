//! What the user typed, compiled once for decoded text and once for the JSON that holds it.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::{self, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// The characters that JSON writers escape with a backslash and one letter.
const SHORT_ESCAPES: [(char, &str); 7] =
    [('"', r#"\""#), ('\\', r"\\"), ('\n', r"\n"), ('\r', r"\r"), ('\t', r"\t"), ('\u{8}', r"\b"), ('\u{c}', r"\f")];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Syntax {
    Literal,
    /// Like `Literal`, but a space also stands for a line break, and for the marks that rendered Markdown hides.
    #[default]
    Phrase,
    Regex,
}

/// It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    source: String,
    has_capital: bool,
    in_text: Regex,
    /// Matches wherever `in_text` would after decoding, unless the JSON has a rarer kind of escape there.
    in_json: Regex,
    /// Every character that a match can hold.
    alphabet: ClassUnicode,
    unicode_escape: Finder<'static>,
    /// A slash may be escaped, and the name and the arguments of a slash command are stored apart.
    signs_of_slash: Vec<Finder<'static>>,
}

impl Pattern {
    /// Case is ignored unless the text has a capital. The error is a sentence for the user.
    pub fn new(typed: &str, syntax: Syntax) -> Result<Self, String> {
        let source = match syntax {
            Syntax::Literal => regex_syntax::escape(typed),
            Syntax::Phrase => {
                let mut letters: Vec<char> = regex_syntax::escape(typed).chars().collect();
                letters.dedup_by(|a, b| (*a, *b) == (' ', ' '));
                String::from_iter(letters).replace(' ', r"[`*_]*\s+[`*_]*")
            }
            Syntax::Regex => typed.to_owned(),
        };
        let faulty = |problem: &dyn std::fmt::Display, span: &ast::Span| {
            format!("the regex is faulty at character {}: {problem}", span.start.column)
        };
        let parsed = ast::parse::Parser::new().parse(&source).map_err(|error| faulty(error.kind(), error.span()))?;
        let has_capital = ast::visit(&parsed, CapitalFinder).is_err();
        let mut translator = hir::translate::TranslatorBuilder::new();
        let mut translator = translator.case_insensitive(!has_capital).multi_line(true).build();
        let hir = translator.translate(&source, &parsed).map_err(|error| faulty(error.kind(), error.span()))?;

        let build = |hir: &Hir| Regex::builder().build_from_hir(hir).map_err(|_| "the regex is too large".to_owned());
        let mut alphabet = ClassUnicode::empty();
        let in_json = build(&as_in_json(&hir, &mut alphabet))?;
        let signs = [r"\/", "<command-name>"].into_iter().filter(|_| holds(&alphabet, '/'));
        let signs_of_slash = signs.map(Finder::new).collect();
        let (in_text, unicode_escape) = (build(&hir)?, Finder::new(r"\u"));
        Ok(Self(Arc::new(Compiled { source, has_capital, in_text, in_json, alphabet, unicode_escape, signs_of_slash })))
    }

    /// What to tell the user if it matches nothing.
    pub fn no_match_message(&self) -> &'static str {
        if self.0.has_capital {
            "Nothing matches. Case matters, since the text has a capital."
        } else {
            "Nothing matches."
        }
    }

    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<Range<usize>> {
        self.0.in_text.find(text.as_ref()).map(|found| found.range())
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.in_text.find_iter(text).map(|found| found.range())
    }

    /// An offset in the first of these JSON lines that may hold a match.
    pub(super) fn first_candidate(&self, lines: &[u8]) -> Option<usize> {
        let mut first = self.0.in_json.search_half(&Input::new(lines).earliest(true)).map(|end| end.offset());
        let before = |first: Option<usize>| &lines[..first.unwrap_or(lines.len())];
        let mut escapes = self.0.unicode_escape.find_iter(before(first));
        first = escapes.find(|&start| self.may_match_escape(&lines[start + 2..])).or(first);
        for sign in &self.0.signs_of_slash {
            first = sign.find(before(first)).or(first);
        }
        first
    }

    /// `digits` is what follows a `\u`.
    fn may_match_escape(&self, digits: &[u8]) -> bool {
        let unit = digits.get(..4).and_then(|digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        match unit.map(char::from_u32) {
            Some(Some(character)) => holds(&self.0.alphabet, character),
            // It is half of a surrogate pair.
            Some(None) => self.0.alphabet.ranges().last().is_some_and(|last| last.end() >= char::REPLACEMENT_CHARACTER),
            None => false,
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.source == other.0.source
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Pattern").finish_non_exhaustive()
    }
}

fn holds(class: &ClassUnicode, character: char) -> bool {
    class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&character))
}

fn class_of(characters: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(characters.into_iter().map(|character| ClassUnicodeRange::new(character, character)))
}

/// Rewrites an expression to match the inside of JSON strings, and adds its characters to `alphabet`. Anchors are
/// dropped, since an escape changes what is next to a match.
fn as_in_json(hir: &Hir, alphabet: &mut ClassUnicode) -> Hir {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
        HirKind::Literal(hir::Literal(bytes)) => {
            let one = |character| class_in_json(class_of([character]), alphabet);
            Hir::concat(String::from_utf8_lossy(bytes).chars().map(one).collect())
        }
        HirKind::Class(Class::Unicode(class)) => class_in_json(class.clone(), alphabet),
        HirKind::Class(Class::Bytes(class)) => {
            class_in_json(class.to_unicode_class().unwrap_or_else(ClassUnicode::empty), alphabet)
        }
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(as_in_json(&repetition.sub, alphabet))),
        HirKind::Capture(group) => as_in_json(&group.sub, alphabet),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(|part| as_in_json(part, alphabet)).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(|part| as_in_json(part, alphabet)).collect()),
    }
}

fn class_in_json(mut class: ClassUnicode, alphabet: &mut ClassUnicode) -> Hir {
    alphabet.union(&class);
    let escapes = SHORT_ESCAPES.into_iter().filter(|(character, _)| holds(&class, *character));
    let mut spellings: Vec<Hir> = escapes.map(|(_, escape)| Hir::literal(escape.as_bytes())).collect();
    // These end a line or a string, so no match may run across them.
    class.difference(&class_of(['\n', '\0', '"']));
    spellings.extend((!class.ranges().is_empty()).then(|| Hir::class(Class::Unicode(class))));
    Hir::alternation(spellings)
}

/// Stops with an error at the first capital that stands for itself. The `S` of `\S` does not.
struct CapitalFinder;

impl ast::Visitor for CapitalFinder {
    type Output = ();
    type Err = ();

    fn finish(self) -> Result<(), ()> {
        Ok(())
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), ()> {
        if matches!(node, Ast::Literal(literal) if literal.c.is_uppercase()) { Err(()) } else { Ok(()) }
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), ()> {
        match item {
            ClassSetItem::Literal(literal) if literal.c.is_uppercase() => Err(()),
            ClassSetItem::Range(range) if range.start.c.is_uppercase() => Err(()),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_capital_that_stands_for_itself_makes_case_matter() {
        let finds = |typed| Pattern::new(typed, Syntax::Regex).unwrap().find("CAFÉ au lait").is_some();
        assert_eq!([r"café\Wau", "Café", "[A-Z]u", "CAFÉ"].map(finds), [true, false, false, true]);
    }

    #[test]
    fn a_phrase_is_found_as_the_screen_shows_it() {
        let pattern = Pattern::new("use  cargo test", Syntax::Phrase).unwrap();
        let texts = ["Use `cargo test`", "use **cargo**\n  test", "use cargo_test"];
        assert_eq!(texts.map(|text| pattern.find(text).is_some()), [true, true, false]);
    }

    #[test]
    fn lines_without_the_text_are_no_candidates() {
        let lines = "{\"a\":\"red \\u001b[0m\"}\n{\"a\":\"say \\\"hi\\\"\"}\n";
        let line_of = |typed| {
            let offset = Pattern::new(typed, Syntax::Literal).unwrap().first_candidate(lines.as_bytes())?;
            Some(lines[..offset].matches('\n').count())
        };
        assert_eq!([r#"say "hi""#, "blue", "RED"].map(line_of), [Some(1), None, None]);
    }

    proptest! {
        #[test]
        fn a_line_whose_text_matches_is_a_candidate_however_it_is_escaped(
            letters in prop::collection::vec(("[aB/ é🧾\"\\\\\n\t\u{1b}]", any::<bool>()), 1..12),
            start in any::<prop::sample::Index>(),
            form in prop::sample::select(vec!["{}", "(?s).?{}$", r"\b*({})+", r"[^x]*{}"]),
        ) {
            let spelt = |(letter, is_escaped): &(String, bool)| match is_escaped {
                true if letter == "/" => r"\/".to_owned(),
                true => letter.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect(),
                false => serde_json::to_string(letter).map(|json| json[1..json.len() - 1].to_owned()).unwrap(),
            };
            let line = format!("{{\"x\":\"{}\"}}\n", letters.iter().map(spelt).collect::<String>());
            let wanted: String = letters[start.index(letters.len())..].iter().map(|(letter, _)| letter.as_str()).collect();
            let pattern = Pattern::new(&form.replace("{}", &regex_syntax::escape(&wanted.to_lowercase())), Syntax::Regex).unwrap();
            prop_assert!(pattern.first_candidate(line.as_bytes()).is_some());
        }
    }
}
