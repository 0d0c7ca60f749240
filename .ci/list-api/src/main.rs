//! Usage: list-api RUSTDOC.json
//!
//! Prints the `public-api` crate's line for each public item, without the noise, and with the facts that it omits.

use std::collections::BTreeSet;
use std::error::Error;

use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

/// Traits that the compiler implements, and that we make no promise about.
const UNPROMISED_TRAITS: [&str; 6] =
    ["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe", "StructuralPartialEq"];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: list-api RUSTDOC.json")?;
    let api = public_api::Builder::from_rustdoc_json(&path).omit_blanket_impls(true).build()?;
    let docs: Crate = serde_json::from_slice(&std::fs::read(&path)?)?;

    let mut lines = BTreeSet::new();
    for public in api.items() {
        let item = &docs.index[&public.id()];
        let parent = public.parent_id().and_then(|id| docs.index.get(&id));
        if is_noise(item, parent) {
            continue;
        }
        lines.insert(public.to_string());
        if let Some(members) = exhaustive_members(item) {
            let names: Vec<&str> = members.iter().filter_map(|id| docs.index[id].name.as_deref()).collect();
            lines.insert(format!("{public} has exactly {{{}}}", names.join(", ")));
        }
        if let ItemEnum::Constant { const_, .. } = &item.inner {
            lines.insert(format!("{public} = {}", const_.value.as_ref().unwrap_or(&const_.expr)));
        }
    }
    for line in lines {
        println!("{line}");
    }
    Ok(())
}

fn is_noise(item: &Item, parent: Option<&Item>) -> bool {
    match (&item.inner, parent.map(|parent| &parent.inner)) {
        (ItemEnum::Impl(block), _) => {
            block.is_negative
                || block.trait_.as_ref().is_none_or(|name| UNPROMISED_TRAITS.contains(&name.path.as_str()))
        }
        // The line of a trait's `impl` already implies its methods.
        (ItemEnum::Function(_), Some(ItemEnum::Impl(block))) => block.trait_.is_some(),
        _ => false,
    }
}

/// The variants or fields of an item, if a program may name all of them. Adding one then breaks that program.
fn exhaustive_members(item: &Item) -> Option<&[Id]> {
    if item.attrs.contains(&Attribute::NonExhaustive) {
        return None;
    }
    match &item.inner {
        ItemEnum::Enum(found) if !found.has_stripped_variants => Some(&found.variants),
        ItemEnum::Struct(found) => match &found.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => Some(fields),
            StructKind::Unit => Some(&[]),
            _ => None,
        },
        ItemEnum::Variant(found) => match &found.kind {
            VariantKind::Struct { fields, has_stripped_fields: false } => Some(fields),
            _ => None,
        },
        _ => None,
    }
}
