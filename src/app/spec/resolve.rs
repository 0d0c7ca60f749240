//! Expands references and merges intersections, so that equal types look equal however they were declared.

use std::collections::{BTreeMap, BTreeSet};

use super::error::Error;
use super::parser::Declarations;
use super::types::{MAX_DEPTH, Member, Members, Type};

/// In the units of `Type::size`. Aliases that each name the next one twice expand exponentially.
const MAX_WORK: usize = 1_000_000;

type Arguments<'a> = BTreeMap<&'a str, Type>;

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

    pub fn declared(&mut self, name: &str) -> Result<Option<Type>, Error> {
        self.declarations.contains_key(name).then(|| self.reference(name, Vec::new())).transpose()
    }

    /// Counts the copies that are about to be made of a part of the declaration `name`.
    pub fn spend_on_copies(&mut self, name: &str, part: &Type, copies: usize) -> Result<(), Error> {
        self.spend(part.size().saturating_mul(copies)).map_err(|_| Error::TooComplex(name.to_owned()))
    }

    fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK || self.depth > MAX_DEPTH { Err(self.too_complex()) } else { Ok(()) }
    }

    fn too_complex(&self) -> Error {
        Error::TooComplex(self.open.first().copied().unwrap_or_default().to_owned())
    }

    fn resolve(&mut self, written: &Type, scope: &Arguments) -> Result<Type, Error> {
        self.depth += 1;
        self.spend(written.own_size())?;
        let resolved = match written {
            Type::Literal(_) | Type::Opaque(_) => written.clone(),
            Type::Name(name, arguments) => match scope.get(name.as_str()) {
                Some(argument) if self.depth + argument.depth() > MAX_DEPTH => return Err(self.too_complex()),
                Some(argument) => self.spend(argument.size()).map(|()| argument.clone())?,
                None => self.each(arguments, scope).and_then(|arguments| self.reference(name, arguments))?,
            },
            Type::Object(members) => {
                let members = members.iter().map(|(name, member)| Ok((name.clone(), self.member(member, scope)?)));
                Type::Object(members.collect::<Result<_, Error>>()?)
            }
            Type::Union(parts) => Type::union(self.each(parts, scope)?),
            Type::Intersection(parts) => {
                let mut parts = self.each(parts, scope)?.into_iter();
                let first = parts.next().unwrap_or(Type::Object(Members::new()));
                parts.try_fold(first, |left, right| self.intersect(&left, &right))?
            }
            Type::Array(element) => Type::Array(self.resolve(element, scope)?.into()),
            Type::Tuple(parts) => Type::Tuple(self.each(parts, scope)?),
            Type::Index(whole, key) => index(self.resolve(whole, scope)?, self.resolve(key, scope)?),
        };
        self.depth -= 1;
        Ok(resolved)
    }

    fn each<'t>(&mut self, parts: impl IntoIterator<Item = &'t Type>, scope: &Arguments) -> Result<Vec<Type>, Error> {
        parts.into_iter().map(|part| self.resolve(part, scope)).collect()
    }

    /// JSON has no `undefined`, so a member that allows it is an optional one.
    fn member(&mut self, member: &Member, scope: &Arguments) -> Result<Member, Error> {
        let value = self.resolve(&member.value, scope)?;
        let variants = if let Type::Union(parts) = value { Vec::from_iter(parts) } else { vec![value] };
        let (absent, present): (Vec<_>, Vec<_>) = variants.into_iter().partition(|part| part.is("undefined"));
        Ok(Member { value: Type::union(present), optional: member.optional || !absent.is_empty() })
    }

    fn reference(&mut self, name: &str, arguments: Vec<Type>) -> Result<Type, Error> {
        // A recursive type keeps its name where it recurs.
        let found = self.declarations.get_key_value(name).filter(|_| !self.open.contains(&name));
        let Some((name, declaration)) = found else {
            self.spend(arguments.iter().map(Type::size).sum())?;
            return Ok(utility(name, &arguments).unwrap_or_else(|| Type::Name(name.to_owned(), arguments)));
        };
        self.open.push(name);
        self.spend(declaration.parameters.len())?;
        let (mut scope, mut arguments) = (Arguments::new(), arguments.into_iter());
        for (parameter, default) in &declaration.parameters {
            let argument = match (arguments.next(), default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.resolve(default, &scope)?,
                (None, None) => continue,
            };
            scope.insert(parameter, argument);
        }
        let resolved = self.resolve(declaration.body.as_ref().map_err(Error::clone)?, &scope)?;
        self.open.pop();
        Ok(resolved)
    }

    fn intersect(&mut self, left: &Type, right: &Type) -> Result<Type, Error> {
        let mut products = Vec::new();
        for left in left.variants() {
            for right in right.variants() {
                self.spend(left.size() + right.size())?;
                products.extend(self.intersect_variants(left, right)?);
            }
        }
        Ok(Type::union(products))
    }

    /// `None` if no value is of both types.
    fn intersect_variants(&mut self, left: &Type, right: &Type) -> Result<Option<Type>, Error> {
        let covers = |wide: &Type, narrow: &Type| {
            wide == narrow || wide.is("unknown") || wide.is("string") && matches!(narrow, Type::Literal(_))
        };
        Ok(match (left, right) {
            _ if covers(left, right) => Some(right.clone()),
            _ if covers(right, left) => Some(left.clone()),
            (Type::Literal(_), Type::Literal(_)) => None,
            (Type::Object(left), Type::Object(right)) => {
                let mut members = left.clone();
                for (name, member) in right {
                    let mut member = member.clone();
                    if let Some(other) = left.get(name) {
                        member.optional &= other.optional;
                        if member.value != other.value {
                            member.value = self.intersect(&other.value, &member.value)?;
                        }
                    }
                    members.insert(name.clone(), member);
                }
                Some(Type::Object(members))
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
        (Type::Object(members), Type::Literal(name)) if members.contains_key(name) => members[name].value.clone(),
        _ => Type::Index(whole.into(), key.into()),
    }
}

/// TypeScript's own generic types.
fn utility(name: &str, arguments: &[Type]) -> Option<Type> {
    match (name, arguments) {
        ("Array" | "ReadonlyArray", [element]) => Some(Type::Array(element.clone().into())),
        ("Readonly", [inner]) => Some(inner.clone()),
        ("Partial" | "Required", [Type::Object(members)]) => {
            let mut members = members.clone();
            members.values_mut().for_each(|member| member.optional = name == "Partial");
            Some(Type::Object(members))
        }
        ("Pick" | "Omit", [Type::Object(members), keys]) => {
            let (keys, mut members) = (BTreeSet::from_iter(keys.literals()?), members.clone());
            members.retain(|key, _| keys.contains(key.as_str()) == (name == "Pick"));
            Some(Type::Object(members))
        }
        ("Extract" | "Exclude", [all, named]) => {
            let (all, named) = (all.literals()?, BTreeSet::from_iter(named.literals()?));
            let kept = all.into_iter().filter(|value| named.contains(value) == (name == "Extract"));
            Some(Type::union(kept.map(|value| Type::Literal(value.to_owned()))))
        }
        _ => None,
    }
}
