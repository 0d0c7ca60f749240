//! Finds the name that a misspelt one was meant to be.

use super::catalogue::{CATALOGUE, EventInfo};

/// A name that is at least this similar to another is taken for a misspelling of it.
const MIN_SIMILARITY: f64 = 0.7;
/// An event name of at most this many letters may have only one typo, because two would make a different word.
const SHORT_NAME: usize = 5;
const SEPARATORS: [char; 4] = ['_', '-', ' ', '.'];
/// Words that other programs use in event names, each with Claude Code's equivalent.
const SYNONYMS: [(&str, &str); 3] = [("before", "pre"), ("after", "post"), ("toolcall", "tooluse")];

/// The first of the names fewest edits away from `written`, with how alike they are from 0 to 1.
/// Case does not count.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let written = written[..written.floor_char_boundary(64)].to_lowercase();
    let name = names.into_iter().min_by_key(|name| strsim::osa_distance(&written, &name.to_lowercase()))?;
    Some((name, strsim::normalized_damerau_levenshtein(&written, &name.to_lowercase())))
}

/// The name that `written` is most likely a misspelling of.
pub fn misspelt<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(written, names)
        .filter(|(near, similarity)| *near != written && *similarity >= MIN_SIMILARITY)
        .map(|(near, _)| near)
}

/// The event whose name differs from `written` only in case and separators.
pub fn event_spelt_as(written: &str) -> Option<&'static EventInfo> {
    let written = letters(written);
    CATALOGUE.events.iter().find(|event| letters(&event.name) == written)
}

/// The event that `written` is a misspelling of. Many events share a prefix, so similarity alone means little:
/// `PostCommand` is not `PostCompact`.
pub fn event_meant_by(written: &str) -> Option<&'static EventInfo> {
    let mut translated = letters(written);
    for (theirs, ours) in SYNONYMS {
        translated = translated.replace(theirs, ours);
    }
    if let Some(event) = event_spelt_as(translated.strip_prefix("on").unwrap_or(&translated)) {
        return Some(event);
    }
    let mut candidates: Vec<_> =
        CATALOGUE.events.iter().filter_map(|event| Some((typos(written, &event.name)?, event))).collect();
    candidates.sort_by_key(|(typos, _)| *typos);
    match candidates[..] {
        [(fewest, _), (next, _), ..] if fewest == next => None,
        _ => candidates.first().map(|(_, event)| *event),
    }
}

/// How many letters of `name` are mistyped in `written`, if it is few enough for a typo.
fn typos(written: &str, name: &str) -> Option<usize> {
    let most = if name.len() <= SHORT_NAME { 1 } else { 2 };
    let written_letters = letters(written);
    if written_letters.chars().count() > name.len() + most {
        return None;
    }
    let typos = strsim::osa_distance(&written_letters, &letters(name));
    (typos <= most && !has_another_word(written, name)).then_some(typos)
}

/// Whether `written` has a different word, and not just a typo. A word is different if its first letter differs and it
/// is more than one edit away, as `Move` is from `Remove`.
fn has_another_word(written: &str, name: &str) -> bool {
    let (written, name) = (words(written), words(name));
    let is_another = |(written, meant): (&String, &String)| {
        written.chars().next() != meant.chars().next() && strsim::osa_distance(written, meant) > 1
    };
    written.len() == name.len() && written.iter().zip(&name).any(is_another)
}

fn letters(name: &str) -> String {
    name.replace(SEPARATORS, "").to_lowercase()
}

/// Splits a name into lower-case words. A word starts after a separator, or at a capital that follows a small letter.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced.split(SEPARATORS).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meant(written: &str) -> Option<&'static str> {
        event_meant_by(written).map(|event| event.name.as_str())
    }

    #[test]
    fn a_misspelling_leads_to_its_event() {
        let misspellings: [(&str, &[&str]); 6] = [
            (
                "PreToolUse",
                &["preToolUse", "PRE_TOOL_USE", "pre-tool-use", "pre.tool.use", "PreTolUs", "BeforeToolUse"],
            ),
            ("PostToolUse", &["PosToolUse", "PostToolUes", "post_tol_use", "PostToolCall"]),
            ("SessionStart", &["SesionStrat", "onSessionStart", "Session Start"]),
            ("Notification", &["Notifications", "Notifcaton", "Motification"]),
            ("Stop", &["stop", "Stpo", "Stopp"]),
            ("PostCompact", &["PostCompat"]),
        ];
        for (event, spellings) in misspellings {
            for written in spellings {
                assert_eq!(meant(written), Some(event), "{written}");
            }
        }
    }

    #[test]
    fn a_name_that_only_looks_like_an_event_leads_nowhere() {
        let others = "PostCommand PreCommand PreCompile PostComment PRClosed PostEdit PreTask TaskDeleted TaskUpdated \
            FileCreated RuleChanged Modification WorktreeMove SessionIdle SubagentSpawn Start Startup Skip ToolUse on";
        for written in others.split(' ').chain([""]) {
            assert_eq!(meant(written), None, "{written}");
        }
    }

    #[test]
    fn a_misspelling_between_two_events_leads_to_neither() {
        assert_eq!(meant("SubagentStor"), Some("SubagentStop"));
        assert_eq!(meant("SubagentStat"), Some("SubagentStart"));
        assert_eq!(meant("SubagentSta"), None);
    }
}
