//! Expands references and merges intersections, so that equal types look equal however they were declared.

use std::collections::{BTreeMap, BTreeSet};

use super::error::SpecError;
use super::parser::Declarations;
use super::types::{MAX_DEPTH, Properties, Property, Type};

/// This is in the units of `Type::size`. A limit is needed because aliases that each name the next one twice expand
/// exponentially.
const MAX_WORK: usize = 1_000_000;

type TypeArguments<'a> = BTreeMap<&'a str, Type>;

pub struct Resolver<'a> {
    declarations: &'a Declarations<'a>,
    /// The declarations being expanded, outermost first.
    open: Vec<&'a str>,
    depth: usize,
    work: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        Self { declarations, open: Vec::new(), depth: 0, work: 0 }
    }

    pub fn declared(&mut self, name: &str) -> Result<Option<Type>, SpecError> {
        self.declarations.contains_key(name).then(|| self.reference(name, Vec::new())).transpose()
    }

    /// Counts the copies that are about to be made of a part of the declaration `name`.
    pub fn spend_on_copies(&mut self, name: &str, part: &Type, copies: usize) -> Result<(), SpecError> {
        self.spend(part.size().saturating_mul(copies)).map_err(|_| SpecError::TooComplex(name.to_owned()))
    }

    fn spend(&mut self, work: usize) -> Result<(), SpecError> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK || self.depth > MAX_DEPTH { Err(self.too_complex()) } else { Ok(()) }
    }

    fn too_complex(&self) -> SpecError {
        SpecError::TooComplex(self.open.first().copied().unwrap_or_default().to_owned())
    }

    fn resolve(&mut self, written: &Type, scope: &TypeArguments) -> Result<Type, SpecError> {
        self.depth += 1;
        self.spend(written.own_size())?;
        let resolved = match written {
            Type::Literal(_) | Type::Opaque(_) => written.clone(),
            Type::Name(name, arguments) => match scope.get(name.as_str()) {
                Some(argument) if self.depth + argument.depth() > MAX_DEPTH => return Err(self.too_complex()),
                Some(argument) => self.spend(argument.size()).map(|()| argument.clone())?,
                None => self.resolve_all(arguments, scope).and_then(|arguments| self.reference(name, arguments))?,
            },
            Type::Object(properties) => {
                let properties =
                    properties.iter().map(|(name, property)| Ok((name.clone(), self.property(property, scope)?)));
                Type::Object(properties.collect::<Result<_, SpecError>>()?)
            }
            Type::Union(parts) => Type::union(self.resolve_all(parts, scope)?),
            Type::Intersection(parts) => {
                let mut parts = self.resolve_all(parts, scope)?.into_iter();
                let first = parts.next().unwrap_or(Type::Object(Properties::new()));
                parts.try_fold(first, |left, right| self.intersect(&left, &right))?
            }
            Type::Array(element) => Type::Array(self.resolve(element, scope)?.into()),
            Type::Tuple(parts) => Type::Tuple(self.resolve_all(parts, scope)?),
            Type::Index(whole, key) => index(self.resolve(whole, scope)?, self.resolve(key, scope)?),
        };
        self.depth -= 1;
        Ok(resolved)
    }

    fn resolve_all<'t>(
        &mut self,
        parts: impl IntoIterator<Item = &'t Type>,
        scope: &TypeArguments,
    ) -> Result<Vec<Type>, SpecError> {
        parts.into_iter().map(|part| self.resolve(part, scope)).collect()
    }

    /// JSON has no `undefined`, so a member that allows it is an optional one.
    fn property(&mut self, property: &Property, scope: &TypeArguments) -> Result<Property, SpecError> {
        let value = self.resolve(&property.value, scope)?;
        let variants = if let Type::Union(parts) = value { Vec::from_iter(parts) } else { vec![value] };
        let (absent, present): (Vec<_>, Vec<_>) = variants.into_iter().partition(|part| part.is("undefined"));
        Ok(Property { value: Type::union(present), optional: property.optional || !absent.is_empty() })
    }

    fn reference(&mut self, name: &str, arguments: Vec<Type>) -> Result<Type, SpecError> {
        // A recursive type keeps its name where it recurs.
        let found = self.declarations.get_key_value(name).filter(|_| !self.open.contains(&name));
        let Some((name, declaration)) = found else {
            self.spend(arguments.iter().map(Type::size).sum())?;
            return Ok(utility_type(name, &arguments).unwrap_or_else(|| Type::Name(name.to_owned(), arguments)));
        };
        self.open.push(name);
        self.spend(declaration.parameters.len())?;
        let (mut scope, mut arguments) = (TypeArguments::new(), arguments.into_iter());
        for (parameter, default) in &declaration.parameters {
            let argument = match (arguments.next(), default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.resolve(default, &scope)?,
                (None, None) => continue,
            };
            scope.insert(parameter, argument);
        }
        let resolved = self.resolve(declaration.body.as_ref().map_err(SpecError::clone)?, &scope)?;
        self.open.pop();
        Ok(resolved)
    }

    fn intersect(&mut self, left: &Type, right: &Type) -> Result<Type, SpecError> {
        let mut products = Vec::new();
        for left in left.variants() {
            for right in right.variants() {
                self.spend(left.size() + right.size())?;
                products.extend(self.intersect_variants(left, right)?);
            }
        }
        Ok(Type::union(products))
    }

    /// Returns `None` if no value is of both types.
    fn intersect_variants(&mut self, left: &Type, right: &Type) -> Result<Option<Type>, SpecError> {
        let covers = |wide: &Type, narrow: &Type| {
            wide == narrow || wide.is("unknown") || wide.is("string") && matches!(narrow, Type::Literal(_))
        };
        Ok(match (left, right) {
            _ if covers(left, right) => Some(right.clone()),
            _ if covers(right, left) => Some(left.clone()),
            (Type::Literal(_), Type::Literal(_)) => None,
            (Type::Object(left), Type::Object(right)) => {
                let mut properties = left.clone();
                for (name, property) in right {
                    let mut property = property.clone();
                    if let Some(other) = left.get(name) {
                        property.optional &= other.optional;
                        if property.value != other.value {
                            property.value = self.intersect(&other.value, &property.value)?;
                        }
                    }
                    properties.insert(name.clone(), property);
                }
                Some(Type::Object(properties))
            }
            _ => {
                let parts = [left, right].into_iter().flat_map(|side| match side {
                    Type::Intersection(parts) => parts.as_slice(),
                    other => std::slice::from_ref(other),
                });
                Some(Type::Intersection(parts.cloned().collect()))
            }
        })
    }
}

fn index(whole: Type, key: Type) -> Type {
    match (&whole, &key) {
        (Type::Tuple(parts), _) if key.is("number") => Type::union(parts.iter().cloned()),
        (Type::Array(element), _) if key.is("number") => (**element).clone(),
        (Type::Object(properties), Type::Literal(name)) if properties.contains_key(name) => {
            properties[name].value.clone()
        }
        _ => Type::Index(whole.into(), key.into()),
    }
}

/// Expands TypeScript's own generic types.
fn utility_type(name: &str, arguments: &[Type]) -> Option<Type> {
    match (name, arguments) {
        ("Array" | "ReadonlyArray", [element]) => Some(Type::Array(element.clone().into())),
        ("Readonly", [inner]) => Some(inner.clone()),
        ("Partial" | "Required", [Type::Object(properties)]) => {
            let mut properties = properties.clone();
            for property in properties.values_mut() {
                property.optional = name == "Partial";
            }
            Some(Type::Object(properties))
        }
        ("Pick" | "Omit", [Type::Object(properties), keys]) => {
            let (keys, mut properties) = (BTreeSet::from_iter(keys.literals()?), properties.clone());
            properties.retain(|key, _| keys.contains(key.as_str()) == (name == "Pick"));
            Some(Type::Object(properties))
        }
        ("Extract" | "Exclude", [all, named]) => {
            let (all, named) = (all.literals()?, BTreeSet::from_iter(named.literals()?));
            let kept = all.into_iter().filter(|value| named.contains(value) == (name == "Extract"));
            Some(Type::union(kept.map(|value| Type::Literal(value.to_owned()))))
        }
        _ => None,
    }
}
