//! One settings file, validated as the client does it.

use std::sync::Arc;

use super::collector::Declared;
use super::document::{Document, Node};
use super::files::Json;
use super::problem::{Fault, Problem, ProblemKind};
use super::schema::SCHEMA;
use super::source::Origin;
use super::{Hook, Source};
use crate::text::secret::SecretValues;

/// A settings file that applies.
#[derive(Clone)]
pub(crate) struct Layer {
    pub source: Source,
    document: Arc<Document>,
    /// Invalid keys. Only a managed file survives having any.
    dropped: Vec<&'static str>,
}

pub(super) struct Loaded {
    /// Absent when the client skips the file.
    pub layer: Option<Layer>,
    pub hooks: Vec<Hook>,
    pub problems: Vec<Problem>,
    pub secrets: SecretValues,
}

impl Layer {
    pub(super) fn load(source: Source, json: Json) -> Loaded {
        let Json { document, fault } = json;
        let mut declared = Declared::new(Origin::of_settings(source));
        fault.into_iter().for_each(|fault| declared.refuse(fault));
        let root = document.root();
        let mut dropped = Vec::new();
        for (key, shape) in &SCHEMA.settings {
            let Some(Err(defect)) = root.value.get(key).map(|value| shape.check_member(key, value)) else { continue };
            let fault = Fault::new(ProblemKind::Setting, root.nearest(&defect.path).location(), defect.describe(key));
            if source == Source::Managed {
                dropped.push(key.as_str());
                declared.report(fault.with_consequence("this setting is dropped"));
            } else {
                declared.refuse(fault);
            }
        }
        declared.read_file(&root);

        let applies = declared.refusal().is_none();
        let loss = if source == Source::Managed { "Claude Code refuses to start" } else { "the whole file is skipped" };
        let (hooks, problems) = declared.finish(loss);
        let mut secrets = SecretValues::default();
        document.add_secrets_to(&mut secrets);
        Loaded { layer: applies.then_some(Self { source, document, dropped }), hooks, problems, secrets }
    }

    pub fn get(&self, key: &str) -> Option<Node<'_>> {
        self.written(key).filter(|_| !self.dropped.contains(&key))
    }

    /// The value even if it is invalid, for locks that fail closed.
    pub fn written(&self, key: &str) -> Option<Node<'_>> {
        self.document.root().get(key)
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.document.root().members().filter(|(key, _)| !self.dropped.contains(key))
    }
}
