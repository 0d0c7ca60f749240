//! Patterns in which a star stands for anything.

/// Whether all of `text` matches `pattern`, in which `*` stands for any text. It takes linear time.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

/// Like `matches`, for items that are not compared by equality, such as the segments of a path. A plain text search
/// cannot compare those, so this takes quadratic time at worst, and the caller must limit the lengths.
pub fn matches_items<P, T>(pattern: &[P], items: &[T], star: P, fits: impl Fn(&P, &T) -> bool) -> bool
where
    P: PartialEq,
{
    let starts = |piece: &[P], items: &[T]| {
        piece.len() <= items.len() && piece.iter().zip(items).all(|(wanted, item)| fits(wanted, item))
    };
    let mut pieces = pattern.split(|element| *element == star);
    let first = pieces.next().unwrap_or_default();
    if !starts(first, items) {
        return false;
    }
    let mut rest = &items[first.len()..];
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        let Some(at) = (0..=rest.len()).find(|&at| starts(piece, &rest[at..])) else { return false };
        rest = &rest[at + piece.len()..];
    }
    starts(last, &rest[rest.len().saturating_sub(last.len())..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{matches, matches_items};

    proptest! {
        #[test]
        fn wildcards_agree_with_a_regular_expression(pattern in "[ab*]{0,7}", text in "[ab]{0,7}") {
            let regex = regress::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
            let expected = regex.find(&text).is_some();
            prop_assert_eq!(matches(&pattern, &text), expected);
            prop_assert_eq!(matches_items(pattern.as_bytes(), text.as_bytes(), b'*', u8::eq), expected);
        }
    }
}
