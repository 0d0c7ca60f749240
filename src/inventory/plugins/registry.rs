//! Claude Code's records of installed plugins and known marketplaces.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::contents::inside;
use super::policy;
use crate::inventory::scanned_item::incomplete;
use crate::inventory::scanner::InventoryScanner;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::{Document, Node};
use crate::settings::format::FileFormat;
use crate::settings::problem::LoadError;
use crate::settings::{Location, Scope};
use crate::system::FolderKey;

pub(super) const CATALOGUE: &str = ".claude-plugin/marketplace.json";
/// Renames may form a circle.
const MOST_RENAMES: usize = 16;
const DECLARING_KEYS: [&str; 2] = ["extraKnownMarketplaces", "additionalMarketplaces"];

pub(super) struct Registry {
    installed: Option<Arc<Document>>,
    marketplaces: HashMap<String, Marketplace>,
    /// Marketplaces that only an untrusted project declares.
    untrusted: Vec<String>,
    /// Claude Code cannot read its record of marketplaces, and so loads no plugin from any of them.
    pub is_damaged: bool,
}

struct Marketplace {
    folder: PathBuf,
    /// Its plugins run from where they are, not from the cache.
    is_local: bool,
    catalogue: Result<Arc<Document>, LoadError>,
    /// The managed setting that forbids it.
    ban: Option<(&'static str, Location)>,
}

pub(super) struct Install {
    pub scope: Scope,
    pub folder: Option<PathBuf>,
    pub version: Option<String>,
    pub location: Location,
}

/// What a plugin's marketplace says about it.
#[derive(Default)]
pub(super) struct PluginListing {
    pub entry: Option<Location>,
    /// The folder that it runs from, when that is not the installed copy.
    pub folder: Option<PathBuf>,
}

impl Registry {
    pub fn load(scan: &mut InventoryScanner<'_>) -> Self {
        let folder = scan.places.plugins_dir();
        let [installed, known] = ["installed_plugins.json", "known_marketplaces.json"].map(|name| {
            let document = scan.files.json(&folder.join(name), FileFormat::PluginData)?.valid();
            let consequence = "the plugins that it records are not found";
            Some(document.map_err(|error| scan.problems.push(error.with_consequence(consequence))))
        });
        let is_damaged = matches!(known, Some(Err(())));
        let [installed, known] = [installed, known].map(|document| document?.ok());
        let settings = scan.settings;
        let declared = DECLARING_KEYS.iter().flat_map(|key| settings.trusted_values(key)).map(|(_, names)| names);
        let mut marketplaces = HashMap::new();
        for (name, record) in known.iter().map(Document::root).chain(declared).flat_map(|names| names.members()) {
            if !marketplaces.contains_key(name) {
                marketplaces.extend(Marketplace::load(&record, scan).map(|marketplace| (name.to_owned(), marketplace)));
            }
        }
        let all_declared =
            DECLARING_KEYS.iter().flat_map(|key| settings.values(key)).flat_map(|(_, names)| names.members());
        let is_local = |record: &Node<'_>| record.value["source"]["path"].is_string();
        let untrusted = all_declared.filter(|(name, record)| is_local(record) && !marketplaces.contains_key(*name));
        Self { installed, untrusted: untrusted.map(|(name, _)| name.to_owned()).collect(), marketplaces, is_damaged }
    }

    pub fn installed_ids(&self) -> IndexSet<String> {
        self.records().iter().flat_map(Node::members).map(|(id, _)| id.to_owned()).collect()
    }

    fn records(&self) -> Option<Node<'_>> {
        self.installed.as_ref()?.root().get("plugins")
    }

    /// The plugin's installation record for this project, or else the user's record, or else any record.
    pub fn install(&self, id: &str, scan: &InventoryScanner<'_>) -> Option<Install> {
        let here = [FolderKey::new(scan.places.project()), FolderKey::new(&scan.settings.workspace.root)];
        let rank = |record: &Node<'_>| match record.text("projectPath").map(FolderKey::new) {
            Some(project) if here.contains(&project) => 0,
            None => 1,
            Some(_) => 2,
        };
        let record = self.records()?.get(id)?.one_or_many().into_iter().min_by_key(rank)?;
        let scope = match record.text("scope") {
            Some("managed") => Scope::Managed,
            Some("project") => Scope::Project,
            Some("local") => Scope::Local,
            _ => Scope::User,
        };
        Some(Install {
            scope,
            folder: record.text("installPath").map(|folder| scan.places.resolve(folder)),
            version: record.text("version").filter(|version| *version != "unknown").map(str::to_owned),
            location: record.nearest(&["installPath"]).location(),
        })
    }

    /// The id that a plugin has now, if its marketplace has renamed it.
    pub fn current_id(&self, id: &str) -> String {
        let Some((mut name, origin)) = id.rsplit_once('@') else { return id.to_owned() };
        if let Some(Ok(catalogue)) = self.marketplaces.get(origin).map(|marketplace| &marketplace.catalogue) {
            let renames = &catalogue.root().value["renames"];
            name = std::iter::successors(Some(name), |name| renames[name].as_str())
                .take(MOST_RENAMES)
                .last()
                .unwrap_or(name);
        }
        format!("{name}@{origin}")
    }

    /// The managed setting that forbids the plugin's marketplace, as its key and its place.
    pub fn ban(&self, id: &str) -> Option<&(&'static str, Location)> {
        self.marketplaces.get(id.rsplit_once('@')?.1)?.ban.as_ref()
    }

    /// Fails if the plugin depends on a local marketplace that cannot be read.
    pub fn listing(&self, id: &str) -> Result<PluginListing, LoadError> {
        let named =
            id.rsplit_once('@').and_then(|(name, marketplace)| Some((name, self.marketplaces.get(marketplace)?)));
        let Some((name, marketplace)) = named else { return Ok(PluginListing::default()) };
        let catalogue = match &marketplace.catalogue {
            Ok(catalogue) => catalogue.root(),
            Err(error) if marketplace.is_local => return Err(error.clone()),
            Err(_) => return Ok(PluginListing::default()),
        };
        let entry =
            catalogue.get("plugins").and_then(|entries| entries.items().find(|entry| entry.text("name") == Some(name)));
        let source = entry.as_ref().and_then(|entry| entry.text("source")).filter(|_| marketplace.is_local);
        let folder = source.and_then(|source| folder_of(&marketplace.folder, &catalogue, source));
        Ok(PluginListing { entry: entry.map(|entry| entry.location()), folder })
    }

    pub fn why_not_installed(&self, id: &str) -> &'static str {
        if id.rsplit_once('@').is_some_and(|(_, marketplace)| self.untrusted.iter().any(|name| name == marketplace)) {
            "unapproved: the project that declares its marketplace is not trusted yet"
        } else {
            "missing: it is enabled but not installed"
        }
    }
}

/// Where an entry's `source` leads, unless that is out of the marketplace.
pub(super) fn folder_of(marketplace: &Path, catalogue: &Node<'_>, source: &str) -> Option<PathBuf> {
    let base = catalogue.value["metadata"]["pluginRoot"].as_str().filter(|_| !source.starts_with('.'));
    inside(&inside(marketplace, base.unwrap_or("."))?, source)
}

impl Marketplace {
    fn load(record: &Node<'_>, scan: &mut InventoryScanner<'_>) -> Option<Self> {
        let source = &record.value["source"];
        let local = source["path"].as_str().filter(|_| source["source"] == "directory" || source["source"] == "file");
        let path = scan.places.resolve(local.or(record.text("installLocation"))?);
        let (folder, file) = if source["source"] == "file" {
            let parent = path.parent()?;
            (if parent.ends_with(".claude-plugin") { parent.parent()? } else { parent }.to_owned(), path)
        } else {
            (path.clone(), path.join(CATALOGUE))
        };
        let absent = || {
            let location = record.nearest(&["source", "path"]).location();
            incomplete(location, "the marketplace's catalogue does not exist").with_detail(ProblemDetail::MissingFile)
        };
        let catalogue = scan.files.json(&file, FileFormat::Catalogue).ok_or_else(absent).and_then(|json| json.valid());
        Some(Self { folder, is_local: local.is_some(), catalogue, ban: policy::ban(scan.settings, source) })
    }
}
