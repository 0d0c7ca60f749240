//! One settings file, validated as Claude Code validates it.

use std::sync::Arc;

use super::collector::HookCollector;
use super::document::{Document, Node};
use super::files::JsonFile;
use super::problem::{LoadError, Problem, ProblemKind};
use super::schema::SCHEMA;
use super::source::HookOrigin;
use super::{Hook, Source};
use crate::text::secret::SecretValues;

/// A settings file that applies.
#[derive(Clone)]
pub(crate) struct Layer {
    pub source: Source,
    document: Arc<Document>,
    /// The keys with invalid values. Only a managed file still applies when it has any.
    dropped: Vec<&'static str>,
}

/// The result of loading one settings file.
pub(crate) struct LoadedFile {
    /// Absent when Claude Code skips the file.
    pub layer: Option<Layer>,
    pub hooks: Vec<Hook>,
    pub problems: Vec<Problem>,
    pub secrets: SecretValues,
}

impl Layer {
    pub(super) fn load(source: Source, json: JsonFile) -> LoadedFile {
        let JsonFile { document, error } = json;
        let mut collector = HookCollector::new(HookOrigin::of_settings(source));
        if let Some(error) = error {
            collector.report_fatal(error);
        }
        let root = document.root();
        let mut dropped = Vec::new();
        for (key, shape) in &SCHEMA.settings {
            let Some(Err(defect)) = root.value.get(key).map(|value| shape.check_member(key, value)) else { continue };
            let error =
                LoadError::new(ProblemKind::Setting, root.nearest(&defect.path).location(), defect.describe(key));
            if source == Source::Managed {
                dropped.push(key.as_str());
                collector.report(error.with_consequence("this setting is dropped"));
            } else {
                collector.report_fatal(error);
            }
        }
        collector.read_file(&root);

        let applies = collector.fatal_error().is_none();
        let loss = if source == Source::Managed { "Claude Code refuses to start" } else { "the whole file is skipped" };
        let (hooks, problems) = collector.finish(loss);
        let mut secrets = SecretValues::default();
        document.add_secrets_to(&mut secrets);
        LoadedFile { layer: applies.then_some(Self { source, document, dropped }), hooks, problems, secrets }
    }

    pub fn get(&self, key: &str) -> Option<Node<'_>> {
        self.written(key).filter(|_| !self.dropped.contains(&key))
    }

    /// Returns the value even if it is invalid, because Claude Code enforces a lock setting even when its value is
    /// invalid.
    pub fn written(&self, key: &str) -> Option<Node<'_>> {
        self.document.root().get(key)
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.document.root().members().filter(|(key, _)| !self.dropped.contains(key))
    }
}
