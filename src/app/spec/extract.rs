//! Finds the hook protocol in the SDK's declarations, by the fields that tag its types.

use std::collections::{BTreeMap, BTreeSet};

use super::error::Error;
use super::lexer;
use super::parser::{self, Declarations};
use super::resolve::Resolver;
use super::types::{Member, Members, Type};
use crate::hook::fields::{Exchange, Field, Fields, Spec};

const INPUT_TAG: &str = "hook_event_name";
const OUTPUT_TAG: &str = "hookEventName";
const SPECIFIC_OUTPUT: &str = "hookSpecificOutput";
const TAGS: [&str; 3] = [INPUT_TAG, OUTPUT_TAG, SPECIFIC_OUTPUT];

/// Reads the text of `sdk.d.ts`.
pub fn extract(source: &str) -> Result<Spec, Error> {
    let declarations = parser::declarations(&lexer::tokens(source)?);
    let mut resolver = Resolver::new(&declarations);
    let (mut inputs, mut outputs, mut common_output) = (BTreeMap::new(), BTreeMap::new(), Members::new());
    for name in hook_declarations(&declarations) {
        let Some(whole) = resolver.declared(name)? else { continue };
        let mut objects = Vec::new();
        collect_tagged(name, &whole, &mut objects, &mut resolver)?;
        keep_fullest(&mut inputs, &objects, INPUT_TAG);
        keep_fullest(&mut outputs, &objects, OUTPUT_TAG);
        let answer = merge(&whole.variants().into_iter().filter_map(Type::members).collect::<Vec<_>>());
        if answer.contains_key(SPECIFIC_OUTPUT) && answer.len() > common_output.len() {
            common_output = answer;
        }
    }

    let common_input = common_input(resolver.declared("BaseHookInput")?, &inputs);
    let mut events = BTreeMap::<_, Exchange>::new();
    for (event, mut input) in inputs {
        input.retain(|name, member| common_input.get(name) != Some(member));
        events.entry(event).or_default().input = fields(input);
    }
    for (event, output) in outputs {
        events.entry(event).or_default().output = fields(output);
    }
    for event in listed(&mut resolver, &["typeof HOOK_EVENTS", "HookEvent"])? {
        events.entry(event).or_default();
    }
    if events.is_empty() {
        return Err(Error::NoEvents);
    }
    let common = Exchange { input: fields(common_input), output: fields(common_output) };
    let tools = listed(&mut resolver, &["typeof BUILTIN_TOOL_NAMES", "BuiltinToolName"])?;
    Ok(Spec { sdk: None, common, events, tools })
}

/// Those that mention a tag, and those made of them. The rest of the file may use any syntax.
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

fn events_of<'a>(members: &'a Members, tag: &str) -> Vec<&'a str> {
    members.get(tag).and_then(|member| member.value.literals()).unwrap_or_default()
}

fn is_tagged(members: &Members) -> bool {
    [INPUT_TAG, OUTPUT_TAG].iter().any(|tag| !events_of(members, tag).is_empty())
}

fn collect_tagged<'a>(
    name: &str,
    whole: &'a Type,
    found: &mut Vec<&'a Members>,
    resolver: &mut Resolver,
) -> Result<(), Error> {
    for variant in whole.variants() {
        match variant {
            Type::Object(members) if is_tagged(members) => {
                let events = events_of(members, INPUT_TAG).len() + events_of(members, OUTPUT_TAG).len();
                resolver.spend_on_copies(name, variant, events)?;
                found.push(members);
            }
            Type::Object(members) => {
                members.values().try_for_each(|member| collect_tagged(name, &member.value, found, resolver))?
            }
            // An intersection is left unmerged only if one of its parts is no plain object.
            Type::Intersection(parts) if parts.iter().filter_map(Type::members).any(is_tagged) => {
                let part = parts.iter().find(|part| part.members().is_none()).unwrap_or(variant).to_string();
                return Err(Error::UnknownFields { name: name.to_owned(), part });
            }
            _ => {}
        }
    }
    Ok(())
}

/// An event's type may be declared in pieces, of which the one with most fields is the whole.
fn keep_fullest(events: &mut BTreeMap<String, Members>, objects: &[&Members], tag: &str) {
    let mut variants = BTreeMap::<_, Vec<_>>::new();
    for &members in objects {
        events_of(members, tag).into_iter().for_each(|event| variants.entry(event).or_default().push(members));
    }
    for (event, variants) in variants {
        let (merged, kept) = (merge(&variants), events.entry(event.to_owned()).or_default());
        if (merged.len(), values_in(&merged)) > (kept.len(), values_in(kept)) {
            *kept = merged;
        }
    }
}

fn values_in(members: &Members) -> usize {
    members.values().map(|member| member.value.variants().len()).sum()
}

/// The members of any variant: optional unless all require them.
fn merge(variants: &[&Members]) -> Members {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (name, member) in variants.iter().copied().flatten() {
        by_name.entry(name).or_default().push(member);
    }
    let merged = by_name.into_iter().map(|(name, members)| {
        let optional = members.len() < variants.len() || members.iter().any(|member| member.optional);
        (name.clone(), Member { value: Type::union(members.iter().map(|member| member.value.clone())), optional })
    });
    merged.collect()
}

/// The SDK's base type or, in a file without one, the fields that several events all have.
fn common_input(base: Option<Type>, inputs: &BTreeMap<String, Members>) -> Members {
    match base {
        Some(Type::Object(members)) => members,
        _ if inputs.len() < 2 => Members::new(),
        _ => {
            let mut shared = inputs.values().next().cloned().unwrap_or_default();
            shared.retain(|name, member| inputs.values().all(|input| input.get(name) == Some(member)));
            shared
        }
    }
}

fn listed(resolver: &mut Resolver, lists: &[&str]) -> Result<BTreeSet<String>, Error> {
    let mut names = BTreeSet::new();
    for list in lists {
        if let Some(whole) = resolver.declared(list)? {
            let not_names = || Error::NotNames(list.trim_start_matches("typeof ").to_owned());
            names.extend(whole.literals().ok_or_else(not_names)?.into_iter().map(str::to_owned));
        }
    }
    Ok(names)
}

fn fields(members: Members) -> Fields {
    let own = members.into_iter().filter(|(name, _)| !TAGS.contains(&name.as_str()));
    own.map(|(name, Member { value, optional })| (name, Field { type_text: value.to_string(), optional })).collect()
}
