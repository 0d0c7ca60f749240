//! Tells the words of prose and code from what a person or a program made up as a secret.

/// Words that follow the name of a secret in prose, in messages and in type declarations.
const COMMON_WORDS: &str = "a absent active again all also always an and any anything are as at auto available await \
    bad be bearer because been before being below blank bool boolean both broken but by bytea bytes const dyn impl mut can cannot change \
    char check choose click compulsory confidential correct could current dead default different do does done dummy \
    each either else empty enough enter error everywhere example fail failure false field final fine float for forgotten \
    found fresh from function given gone good has have here hidden how i if important in incorrect inherit input \
    insecure inside instead int integer internal into invalid is it its just keep kept known lambda leave long lost \
    make mandatory max maximum may min minimum mismatch missing must my n/a necessary need needs never new nil no none \
    not nothing now null number object obsolete of off ok okay old omit on once one only optional or other our over \
    overdue password plain plaintext please present private public raw read readonly ready require reset return right \
    rotate run safe same secret secure see self sensitive sent set short should shown simple so some something \
    somewhere stale still stolen str string strong success temporary text that the their them then there these they \
    this those to todo token too true try type undefined unique unknown unsafe unset up update use uuid valid value \
    varchar very visible void was we weak were what when where which why will with without would write written wrong \
    yes you your";
/// Endings of English words, which few passwords have.
#[rustfmt::skip]
const ENGLISH_ENDINGS: &[&str] = &[
    "ed", "ing", "ly", "tion", "tions", "sion", "ment", "ments", "ity", "able", "ible", "ive", "ance", "ence", "ture",
    "ous", "ful", "less", "ness", "ical", "ional", "ory", "ary",
];
/// Technical terms that end in a number.
#[rustfmt::skip]
const NUMBERED_TERMS: &[&str] = &[
    "sha", "md", "base", "utf", "oauth", "argon", "pbkdf", "aes", "rsa", "hs", "rs", "es", "ed", "x", "v", "u", "i",
    "int", "uint", "float", "http", "tls", "ipv", "uuid", "uuidv", "python", "rfc", "iso", "erc", "pkcs", "auth", "fido",
    "line", "step", "bytes", "token",
];

/// For each letter from `a` to `z`, the letters that often follow it in English and in code.
#[rustfmt::skip]
const USUAL_FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "abeijlorsuy", "acehiklorstuy", "abdegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy",
    "aeghilnorsu", "aeimortuy", "abcdefgklmnoprstvxz", "aeosu", "aeins", "adefilopstuvy", "abeilmopsuy",
    "acdefgiklnopstuvy", "abcdfgijklmnoprstuvwxy", "aehiloprstuy", "lu", "abcdefgiklmnoprstuvwy",
    "acehiklmopqstuwy", "acehilmoprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "eilmnopst", "aeio",
];

pub fn is_common(word: &str) -> bool {
    word.len() <= 12 && COMMON_WORDS.split(' ').any(|common| common.eq_ignore_ascii_case(word))
}

/// Whether it is a common word, or ends as English words do.
pub fn is_english(word: &str) -> bool {
    let has_ending = || ENGLISH_ENDINGS.iter().any(|ending| word.ends_with(ending));
    is_common(word) || word.len() <= 20 && is_letters(word) && is_pronounceable(word) && has_ending()
}

pub fn is_letters(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The runs of letters and digits.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty())
}

/// Whether a run of letters and digits could be a word, a small number or a name in code, such as `b64encode`.
pub fn is_word(part: &str) -> bool {
    if is_number_in_code(part) || part.len() <= 8 && part.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return true;
    }
    let Some(start) = part.find(|letter: char| letter.is_ascii_digit()) else { return is_pronounceable(part) };
    let after = part[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number = &part[start..part.len() - after.len()];
    let is_placed = after.is_empty()
        || start == 0 && after.len() <= 2
        || after.starts_with(char::is_uppercase) && number.len() <= 3
        || ["2", "8", "16", "18", "32", "64", "256", "512"].contains(&number);
    number.len() <= 5
        && is_placed
        && !after.contains(|letter: char| letter.is_ascii_digit())
        && is_pronounceable(&part.replace(number, ""))
}

/// Whether it is a number literal such as `0x1F` or `8u32`.
fn is_number_in_code(part: &str) -> bool {
    let is_hex = |digits: &str| digits.len() <= 8 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_typed = |(number, bits)| is_digits(number) && ["8", "16", "32", "64", "size"].contains(&bits);
    part.strip_prefix("0x").is_some_and(is_hex) || part.split_once(['u', 'i']).is_some_and(is_typed)
}

/// Whether it is a word followed by a number, such as `Hunter22`, and not a known term such as `sha256`.
pub fn is_word_with_number(part: &str) -> bool {
    let word = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
    word.len() < part.len()
        && word.len() >= 3
        && word.starts_with(char::is_alphabetic)
        && !NUMBERED_TERMS.iter().any(|term| term.eq_ignore_ascii_case(word))
}

/// About half of all pairs of random letters are unusual. A pair that spans two words of camel case does not count.
fn has_unusual_pairs(letters: &[u8]) -> bool {
    let mut pairs = 0;
    let mut unusual = 0;
    for pair in letters.windows(2).filter(|pair| !(pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())) {
        let followers = USUAL_FOLLOWERS.get(usize::from(pair[0].to_ascii_lowercase().wrapping_sub(b'a')));
        pairs += 1;
        unusual +=
            usize::from(followers.is_some_and(|usual| !usual.as_bytes().contains(&pair[1].to_ascii_lowercase())));
    }
    unusual >= 3 && unusual * 3 > pairs
}

/// Whether letters could be a word. Random letters have unusual pairs, long runs of consonants, few vowels, or a case
/// that changes all the time.
fn is_pronounceable(letters: &str) -> bool {
    let bytes = letters.as_bytes();
    if has_unusual_pairs(bytes) {
        return false;
    }
    let mut vowels = 0;
    let mut consonants_in_a_row = 0;
    let mut lone_lower_case = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| bytes[before]);
        let follows = |test: fn(&u8) -> bool| before.as_ref().is_some_and(test);
        if byte.is_ascii_uppercase() && follows(u8::is_ascii_lowercase) {
            consonants_in_a_row = 0;
        }
        if byte.is_ascii_lowercase()
            && !follows(u8::is_ascii_lowercase)
            && bytes.get(index + 1).is_some_and(u8::is_ascii_uppercase)
        {
            lone_lower_case += 1;
        }
        let pair = [before.unwrap_or_default(), byte].map(|byte| byte.to_ascii_lowercase());
        if b"aeiouy".contains(&pair[1]) {
            vowels += 1;
            consonants_in_a_row = 0;
        } else if !matches!(&pair, b"th" | b"ch" | b"sh" | b"gh" | b"ng" | b"st" | b"ss" | b"ck" | b"tt") {
            consonants_in_a_row += 1;
        }
        if consonants_in_a_row >= 5 {
            return false;
        }
    }
    let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    if bytes.len() >= 10 && capitals * 5 >= bytes.len() * 2 && capitals + 2 < bytes.len() {
        return false;
    }
    bytes.len() < 8 || lone_lower_case < 2 && (bytes.len() < 10 || vowels * 6 >= bytes.len())
}
