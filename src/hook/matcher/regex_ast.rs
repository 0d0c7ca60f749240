//! The structure of a valid regular expression: enough to bound its work and to spell out what it matches.

use regress::Regex;

const MAX_SAMPLES: usize = 256;
/// What a wildcard may have to cover in `mcp__<server>__<tool>`.
const FILLERS: [&str; 4] = ["x__x", "__x", "__x__", "mcp__x__"];

#[derive(Debug)]
pub enum RegexAst {
    Literal(char),
    /// One character of a class, as written.
    Class(String),
    Anchor,
    /// A back reference, or an escape that is not decoded here.
    Opaque,
    Lookaround(Box<RegexAst>),
    Sequence(Vec<RegexAst>),
    Choice(Vec<RegexAst>),
    Repeat {
        body: Box<RegexAst>,
        min: f64,
        max: f64,
    },
}

/// Upper bounds for one attempt at one position.
struct MatchCost {
    /// The number of ways to succeed, after each of which the rest of the pattern is tried.
    ways: f64,
    steps: f64,
}

impl RegexAst {
    /// The engine must have accepted `pattern`, which also bounds its nesting.
    pub fn of(mut pattern: &str) -> Self {
        parse_choice(&mut pattern)
    }

    pub fn max_steps(&self, length: usize) -> f64 {
        let length = length as f64;
        if self.can_hang_engine(false) { f64::INFINITY } else { self.cost(length).steps * (length + 1.0) }
    }

    /// Whether the pattern repeats something that may be empty inside another repeat. regress can loop on that until
    /// memory runs out.
    fn can_hang_engine(&self, is_repeated: bool) -> bool {
        match self {
            Self::Literal(_) | Self::Class(_) | Self::Anchor | Self::Opaque => false,
            Self::Lookaround(body) => body.can_hang_engine(is_repeated),
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().any(|part| part.can_hang_engine(is_repeated)),
            Self::Repeat { body, .. } => is_repeated && body.may_be_empty() || body.can_hang_engine(true),
        }
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::Literal(_) | Self::Class(_) => false,
            Self::Anchor | Self::Opaque | Self::Lookaround(_) => true,
            Self::Sequence(parts) => parts.iter().all(Self::may_be_empty),
            Self::Choice(options) => options.iter().any(Self::may_be_empty),
            Self::Repeat { body, min, .. } => *min == 0.0 || body.may_be_empty(),
        }
    }

    fn cost(&self, length: f64) -> MatchCost {
        match self {
            Self::Literal(_) | Self::Class(_) | Self::Anchor | Self::Opaque => MatchCost { ways: 1.0, steps: 1.0 },
            Self::Lookaround(body) => MatchCost { ways: 1.0, steps: body.cost(length).steps },
            Self::Sequence(parts) => parts.iter().fold(MatchCost { ways: 1.0, steps: 1.0 }, |before, part| {
                let part = part.cost(length);
                MatchCost { ways: before.ways * part.ways, steps: before.steps + before.ways * part.steps }
            }),
            Self::Choice(options) => options.iter().fold(MatchCost { ways: 0.0, steps: 0.0 }, |before, option| {
                let option = option.cost(length);
                MatchCost { ways: before.ways + option.ways, steps: before.steps + option.steps }
            }),
            Self::Repeat { body, min, max } => {
                // Beyond the minimum count, each repetition has to consume a character.
                let (body, turns) = (body.cost(length), max.min(min + length));
                let paths = body.ways.powf(turns);
                MatchCost { ways: paths * (turns - min + 1.0).max(1.0), steps: paths * body.steps * (turns + 1.0) }
            }
        }
    }

    /// Short texts that together take every branch. Returns `None` when there would be too many.
    pub fn samples(&self) -> Option<Vec<String>> {
        let samples = match self {
            Self::Literal(character) => vec![character.to_string()],
            Self::Class(class) => {
                matching_texts(class, ["x", "X", "0", "_", "-"]).take(1).chain(first_listed(class)).collect()
            }
            Self::Anchor => vec![String::new()],
            Self::Opaque | Self::Lookaround(_) => return None,
            Self::Choice(options) => options.iter().map(Self::samples).collect::<Option<Vec<_>>>()?.concat(),
            Self::Sequence(parts) => parts.iter().try_fold(vec![String::new()], |starts, part| {
                let ends = part.samples().filter(|ends| ends.len() * starts.len() <= MAX_SAMPLES)?;
                Some(starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect())
            })?,
            Self::Repeat { min, .. } if *min > 8.0 => return None,
            Self::Repeat { body, min, max } => {
                let mut samples: Vec<_> = body.samples()?.iter().map(|one| one.repeat(min.max(1.0) as usize)).collect();
                samples.extend((*min == 0.0).then(String::new));
                if let (Self::Class(class), true) = (&**body, max.is_infinite()) {
                    samples.extend(matching_texts(&format!("{class}+"), FILLERS));
                }
                samples
            }
        };
        (samples.len() <= MAX_SAMPLES && samples.iter().all(|sample| sample.len() <= 256)).then_some(samples)
    }
}

fn matching_texts<const N: usize>(pattern: &str, texts: [&'static str; N]) -> impl Iterator<Item = String> + use<N> {
    let regex = Regex::new(&format!("^{pattern}$")).ok();
    texts
        .into_iter()
        .filter(move |text| regex.as_ref().is_some_and(|regex| regex.find(text).is_some()))
        .map(String::from)
}

fn first_listed(class: &str) -> Option<String> {
    class
        .strip_prefix('[')
        .filter(|list| !list.starts_with('^'))?
        .chars()
        .find(char::is_ascii_alphanumeric)
        .map(String::from)
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn next(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

fn parse_choice(rest: &mut &str) -> RegexAst {
    let mut options = Vec::new();
    loop {
        let mut parts = Vec::new();
        while !rest.is_empty() && !rest.starts_with(['|', ')']) {
            let body = parse_atom(rest);
            parts.push(match parse_quantifier(rest) {
                Some((min, max)) => RegexAst::Repeat { body: Box::new(body), min, max },
                None => body,
            });
        }
        options.push(RegexAst::Sequence(parts));
        if !eat(rest, "|") {
            return RegexAst::Choice(options);
        }
    }
}

fn parse_atom(rest: &mut &str) -> RegexAst {
    let start = *rest;
    match next(rest) {
        Some('(') => {
            let looks_around = ["?=", "?!", "?<=", "?<!"].iter().any(|opening| eat(rest, opening));
            if !looks_around && rest.starts_with('?') {
                *rest = rest.split_once([':', '>']).map_or("", |(_, body)| body);
            }
            let body = parse_choice(rest);
            eat(rest, ")");
            if looks_around { RegexAst::Lookaround(Box::new(body)) } else { body }
        }
        Some('[') => {
            while let Some(character) = next(rest).filter(|&character| character != ']') {
                if character == '\\' {
                    next(rest);
                }
            }
            RegexAst::Class(start[..start.len() - rest.len()].to_owned())
        }
        Some('\\') => match next(rest) {
            Some('d' | 'D' | 'w' | 'W' | 's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v') => {
                RegexAst::Class(start[..2].to_owned())
            }
            Some('b' | 'B') => RegexAst::Anchor,
            Some('0'..='9' | 'k' | 'x' | 'u' | 'c') | None => RegexAst::Opaque,
            Some(character) => RegexAst::Literal(character),
        },
        Some('.') => RegexAst::Class(".".to_owned()),
        Some('^' | '$') | None => RegexAst::Anchor,
        Some(character) => RegexAst::Literal(character),
    }
}

fn parse_quantifier(rest: &mut &str) -> Option<(f64, f64)> {
    let count = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse::<f64>().ok())?;
    let (bounds, after) = match rest.split_at_checked(1)? {
        ("*", after) => ((0.0, f64::INFINITY), after),
        ("+", after) => ((1.0, f64::INFINITY), after),
        ("?", after) => ((0.0, 1.0), after),
        ("{", after) => {
            let (range, after) = after.split_once('}')?;
            let (min, max) = range.split_once(',').unwrap_or((range, range));
            ((count(min)?, if max.is_empty() { f64::INFINITY } else { count(max)? }), after)
        }
        _ => return None,
    };
    *rest = after.strip_prefix('?').unwrap_or(after);
    Some(bounds)
}
