//! The variables that Claude Code gives a hook, and those that people expect, from `assets/hook-variables.json`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static VARIABLES: LazyLock<Variables> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/hook-variables.json")).expect("the bundled variables are valid")
});

#[derive(Deserialize)]
pub struct Variables {
    pub always: Vec<String>,
    pub in_plugins: Vec<String>,
    pub on_events: HashMap<String, Vec<String>>,
    /// The prefixes that people put before a field's name, longest first.
    prefixes: Vec<String>,
    /// A field of the payload, and the names that people give it after a prefix.
    in_payload: HashMap<String, Vec<String>>,
    /// The names that people also use without a prefix, in addition to those that start with `TOOL_`.
    unprefixed: Vec<String>,
    /// Maps a wrong name to the variable that was meant.
    pub misnamed: HashMap<String, String>,
}

impl Variables {
    /// The field of the payload that a variable of this name would hold. Other names may be the user's own.
    pub fn field_meant_by(&self, name: &str) -> Option<&str> {
        let name = name.to_ascii_uppercase();
        let is_guessed = name.starts_with("TOOL_") || self.unprefixed.contains(&name);
        let stem = self.prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).or(is_guessed.then_some(&name))?;
        let field = self.field_named(stem);
        field.or(["TOOL_INPUT_", "TOOL_ARG_"].iter().any(|start| stem.starts_with(start)).then_some("tool_input"))
    }

    /// The field of the payload that was meant by a key such as `tool_output` or `toolInput`.
    pub fn field_guessed_as(&self, key: &str) -> Option<&str> {
        let spelt = |letter: char| letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter]);
        let key: String = key.chars().flat_map(spelt).collect();
        self.field_named(&key).or_else(|| self.field_named(&format!("tool_{key}")))
    }

    pub fn field_named(&self, stem: &str) -> Option<&str> {
        let mut fields = self.in_payload.iter();
        fields.find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(stem))).map(|(field, _)| &**field)
    }
}
