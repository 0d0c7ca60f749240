//! Finds the hook protocol in the SDK's declarations, by the fields that tag its types.

use std::collections::{BTreeMap, BTreeSet};

use super::error::SpecError;
use super::lexer;
use super::parser::{self, Declarations};
use super::resolve::Resolver;
use super::types::{Properties, Property, Type};
use crate::hook::fields::{Exchange, Field, Fields, Spec};

const INPUT_TAG: &str = "hook_event_name";
const OUTPUT_TAG: &str = "hookEventName";
const SPECIFIC_OUTPUT: &str = "hookSpecificOutput";
const TAGS: [&str; 3] = [INPUT_TAG, OUTPUT_TAG, SPECIFIC_OUTPUT];

/// Reads the text of `sdk.d.ts`.
pub fn extract(source: &str) -> Result<Spec, SpecError> {
    let declarations = parser::declarations(&lexer::tokens(source)?);
    let mut resolver = Resolver::new(&declarations);
    let mut inputs = BTreeMap::new();
    let mut outputs = BTreeMap::new();
    let mut common_output = Properties::new();
    for name in hook_declarations(&declarations) {
        let Some(whole) = resolver.declared(name)? else { continue };
        let mut objects = Vec::new();
        collect_tagged(name, &whole, &mut objects, &mut resolver)?;
        keep_most_complete(&mut inputs, &objects, INPUT_TAG);
        keep_most_complete(&mut outputs, &objects, OUTPUT_TAG);
        let answer = merge(&whole.variants().into_iter().filter_map(Type::properties).collect::<Vec<_>>());
        if answer.contains_key(SPECIFIC_OUTPUT) && answer.len() > common_output.len() {
            common_output = answer;
        }
    }

    let common_input = common_input(resolver.declared("BaseHookInput")?, &inputs);
    let mut events = BTreeMap::<_, Exchange>::new();
    for (event, mut input) in inputs {
        input.retain(|name, property| common_input.get(name) != Some(property));
        events.entry(event).or_default().input = fields(input);
    }
    for (event, output) in outputs {
        events.entry(event).or_default().output = fields(output);
    }
    for event in names_listed_in(&mut resolver, &["typeof HOOK_EVENTS", "HookEvent"])? {
        events.entry(event).or_default();
    }
    if events.is_empty() {
        return Err(SpecError::NoEvents);
    }
    let common = Exchange { input: fields(common_input), output: fields(common_output) };
    let tools = names_listed_in(&mut resolver, &["typeof BUILTIN_TOOL_NAMES", "BuiltinToolName"])?;
    Ok(Spec { sdk: None, common, events, tools })
}

/// Returns the declarations that mention one of `TAGS`, and those that are built from them. The rest of the file may
/// use syntax that the parser does not know.
fn hook_declarations<'a>(declarations: &'a Declarations) -> BTreeSet<&'a str> {
    let (mut users, mut pending) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (name, declaration) in declarations {
        if TAGS.iter().any(|tag| declaration.mentions.contains(tag)) {
            pending.push(name.as_str());
        }
        for part in declaration.body.iter().flat_map(named_parts) {
            users.entry(part).or_default().push(name.as_str());
        }
    }
    let mut found = BTreeSet::new();
    while let Some(name) = pending.pop() {
        found.insert(name);
        pending.extend(users.remove(name).into_iter().flatten());
    }
    found
}

fn named_parts(whole: &Type) -> Vec<&str> {
    match whole {
        Type::Name(name, arguments) => arguments.iter().flat_map(named_parts).chain([name.as_str()]).collect(),
        Type::Union(parts) => parts.iter().flat_map(named_parts).collect(),
        Type::Intersection(parts) => parts.iter().flat_map(named_parts).collect(),
        _ => Vec::new(),
    }
}

fn events_of<'a>(properties: &'a Properties, tag: &str) -> Vec<&'a str> {
    properties.get(tag).and_then(|property| property.value.literals()).unwrap_or_default()
}

fn is_tagged(properties: &Properties) -> bool {
    [INPUT_TAG, OUTPUT_TAG].iter().any(|tag| !events_of(properties, tag).is_empty())
}

fn collect_tagged<'a>(
    name: &str,
    whole: &'a Type,
    found: &mut Vec<&'a Properties>,
    resolver: &mut Resolver,
) -> Result<(), SpecError> {
    for variant in whole.variants() {
        match variant {
            Type::Object(properties) if is_tagged(properties) => {
                let events = events_of(properties, INPUT_TAG).len() + events_of(properties, OUTPUT_TAG).len();
                resolver.spend_on_copies(name, variant, events)?;
                found.push(properties);
            }
            Type::Object(properties) => {
                properties.values().try_for_each(|property| collect_tagged(name, &property.value, found, resolver))?
            }
            // An intersection is left unmerged only if one of its parts is no plain object.
            Type::Intersection(parts) if parts.iter().filter_map(Type::properties).any(is_tagged) => {
                let part = parts.iter().find(|part| part.properties().is_none()).unwrap_or(variant).to_string();
                return Err(SpecError::UnknownFields { name: name.to_owned(), part });
            }
            _ => {}
        }
    }
    Ok(())
}

/// An event's type may be declared in several pieces. The piece with the most fields is the complete one.
fn keep_most_complete(events: &mut BTreeMap<String, Properties>, objects: &[&Properties], tag: &str) {
    let mut variants = BTreeMap::<_, Vec<_>>::new();
    for &properties in objects {
        for event in events_of(properties, tag) {
            variants.entry(event).or_default().push(properties);
        }
    }
    for (event, variants) in variants {
        let (merged, kept) = (merge(&variants), events.entry(event.to_owned()).or_default());
        if (merged.len(), values_in(&merged)) > (kept.len(), values_in(kept)) {
            *kept = merged;
        }
    }
}

fn values_in(properties: &Properties) -> usize {
    properties.values().map(|property| property.value.variants().len()).sum()
}

/// The properties of all variants. Each is optional unless every variant requires it.
fn merge(variants: &[&Properties]) -> Properties {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (name, property) in variants.iter().copied().flatten() {
        by_name.entry(name).or_default().push(property);
    }
    let merged = by_name.into_iter().map(|(name, properties)| {
        let optional = properties.len() < variants.len() || properties.iter().any(|property| property.optional);
        (
            name.clone(),
            Property { value: Type::union(properties.iter().map(|property| property.value.clone())), optional },
        )
    });
    merged.collect()
}

/// The SDK's base type or, in a file without one, the fields that several events all have.
fn common_input(base: Option<Type>, inputs: &BTreeMap<String, Properties>) -> Properties {
    match base {
        Some(Type::Object(properties)) => properties,
        _ if inputs.len() < 2 => Properties::new(),
        _ => {
            let mut shared = inputs.values().next().cloned().unwrap_or_default();
            shared.retain(|name, property| inputs.values().all(|input| input.get(name) == Some(property)));
            shared
        }
    }
}

fn names_listed_in(resolver: &mut Resolver, lists: &[&str]) -> Result<BTreeSet<String>, SpecError> {
    let mut names = BTreeSet::new();
    for list in lists {
        if let Some(whole) = resolver.declared(list)? {
            let not_names = || SpecError::NotNames(list.trim_start_matches("typeof ").to_owned());
            names.extend(whole.literals().ok_or_else(not_names)?.into_iter().map(str::to_owned));
        }
    }
    Ok(names)
}

fn fields(properties: Properties) -> Fields {
    let own = properties.into_iter().filter(|(name, _)| !TAGS.contains(&name.as_str()));
    own.map(|(name, Property { value, optional })| (name, Field { type_text: value.to_string(), optional })).collect()
}
