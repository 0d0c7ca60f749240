//! What each skill, agent, plugin, MCP server and instruction file adds to a request, and how much it is used.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::context::{Part, PartKind, SessionContext};
use super::why::{SessionSource, explain};
use crate::Places;
use crate::app::extensions::ItemKind;
use crate::app::history::{FileIndex, SessionHistories, SessionHistory, UseKind};
use crate::app::time::DAY;
use crate::cost::{Money, Prices};
use crate::inventory::{Inventory, Item};
use crate::settings::Scope;
use crate::system::FolderKey;
use crate::system::time::{Millis, timestamp};
use crate::text::secret::KnownSecrets;
use crate::text::tool_name::ToolName;

const COST_DAYS: i64 = 30;

/// `None` stands for what no transcript tells.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct ItemCost {
    pub uses: Option<usize>,
    pub last_used_at: Option<jiff::Timestamp>,
    /// What it added to each request of the latest session that sent it.
    pub context_tokens: Option<u64>,
    #[serde(rename = "cost_usd")]
    pub cost: Option<Money>,
    /// Whether that session listed the skill by its name alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub description_dropped: bool,
}

/// What one session's transcripts say of the configuration.
struct SessionUsage<'a> {
    history: &'a SessionHistory,
    is_in_project: bool,
    /// The tokens of each part at the last request of the main thread, or else of a subagent, that had it.
    tokens: HashMap<Part, u64>,
    costs: HashMap<Part, Money>,
    /// Whether `costs` leave out a model with no price.
    has_unpriced: bool,
    errors: Vec<String>,
    undescribed_skills: HashSet<String>,
    /// The key and the time of each use.
    uses: HashMap<(UseKind, String), Vec<(u64, Millis)>>,
}

/// The sessions of the project come first, and within each group the latest.
pub(crate) struct ConfigCosts<'a> {
    sessions: Vec<SessionUsage<'a>>,
    /// What could not be read, and so is missing from the figures.
    pub warnings: Vec<String>,
}

/// How transcripts refer to an item.
pub(crate) struct ItemTraces {
    pub used_as: Vec<(UseKind, String)>,
    /// The parts that are sent whether it is used or not.
    pub standing_parts: Vec<Part>,
}

impl ItemTraces {
    /// A plugin has the traces of all its active items.
    pub fn of(kind: ItemKind, item: &Item, inventory: &Inventory) -> Self {
        let belongs = |(_, it): &(ItemKind, &Item)| kind == ItemKind::Plugin && it.plugin_id() == Some(item.name());
        let mut traces = Self { used_as: Vec::new(), standing_parts: Vec::new() };
        for (kind, item) in inventory.items().filter(belongs).filter(|(_, it)| it.is_active()).chain([(kind, item)]) {
            let (used_as, part, name) = match kind {
                ItemKind::Skill | ItemKind::Command => (UseKind::Skill, PartKind::Skills, item.name().to_owned()),
                ItemKind::Agent => (UseKind::Agent, PartKind::Agents, item.name().to_owned()),
                ItemKind::Server => (UseKind::Server, PartKind::Mcp, ToolName::spell_server(item.name())),
                ItemKind::Plugin => continue,
            };
            traces.standing_parts.push(Part::new(part, &name));
            traces.used_as.push((used_as, name));
        }
        traces
    }
}

fn is_configured(part: &Part) -> bool {
    use PartKind::{Agents, Instructions, Mcp, SkillBody, Skills};
    matches!(part.kind, Agents | Instructions | Mcp | SkillBody | Skills) && !part.name.is_empty()
}

impl<'a> ConfigCosts<'a> {
    pub fn read(
        histories: &'a SessionHistories,
        files: &'a FileIndex,
        places: &Places,
        prices: &Prices,
        secrets: &KnownSecrets,
        now: Millis,
    ) -> Self {
        let project = FolderKey::new(places.project());
        let sources = histories.iter().map(|(id, history)| SessionSource::new(id, history, files));
        let mut warnings = Vec::new();
        let without_huge_files = |mut source: SessionSource<'a>| {
            if SessionContext::is_too_large(&source.files) {
                warnings.push(format!("session {} is too large to count uses and costs in", source.id));
                source.files.clear();
            }
            source
        };
        let sources = sources.map(without_huge_files).collect();
        let mut sessions = SessionSource::read_all(sources, secrets, |source, context| {
            let explanation =
                explain(source.id, source.history, context, &(now - COST_DAYS * DAY..Millis::MAX), prices);
            let has_unpriced = explanation.prompts.iter().any(|prompt| prompt.has_unpriced);
            let costs = explanation.parts.into_iter().filter(|(part, _)| is_configured(part));
            SessionUsage {
                is_in_project: source.history.summary.cwd().is_some_and(|cwd| project.contains(&FolderKey::new(cwd))),
                costs: costs.map(|(part, cost)| (part, cost.cost)).collect(),
                has_unpriced,
                errors: explanation.errors,
                ..SessionUsage::new(source.history, context)
            }
        });
        sessions.sort_by_key(|it| std::cmp::Reverse((it.is_in_project, it.history.summary.last_at())));
        warnings.extend(sessions.iter().flat_map(|session| session.errors.iter().cloned()));
        Self { sessions, warnings }
    }

    /// A transcript records only names, so all that it says goes to the item of that name that Claude Code loads.
    pub fn of_item(&self, kind: ItemKind, item: &Item, inventory: &Inventory) -> ItemCost {
        let traces = ItemTraces::of(kind, item, inventory);
        let is_local = matches!(item.scope(), Scope::Project | Scope::Local);
        let sessions: Vec<_> = self.sessions.iter().filter(|session| session.is_in_project || !is_local).collect();
        if !item.is_active() || traces.used_as.is_empty() || sessions.is_empty() {
            return ItemCost::default();
        }
        let (mut keys, mut last_use, mut in_lost_transcripts) = (HashSet::<u64>::default(), None, 0);
        for (session, used) in sessions.iter().flat_map(|it| traces.used_as.iter().map(move |used| (it, used))) {
            let remembered = session.history.summary.uses.last(used.0, &used.1);
            let found = session.uses.get(used).map_or(&[][..], Vec::as_slice);
            keys.extend(found.iter().map(|(key, _)| key));
            // History remembers only that a session used it, and not how often.
            in_lost_transcripts += usize::from(found.is_empty() && remembered.is_some());
            last_use = last_use.max(remembered).max(found.iter().map(|(_, time)| *time).max());
        }
        let bodies = traces.used_as.iter().filter(|(kind, _)| *kind == UseKind::Skill);
        let bodies: Vec<Part> = bodies.map(|(_, name)| Part::new(PartKind::SkillBody, name)).collect();
        let latest = sessions.iter().find(|it| traces.standing_parts.iter().any(|part| it.tokens.contains_key(part)));
        ItemCost {
            uses: Some(keys.len() + in_lost_transcripts),
            last_used_at: last_use.map(timestamp),
            context_tokens: latest.map(|it| traces.standing_parts.iter().filter_map(|part| it.tokens.get(part)).sum()),
            cost: cost_of(&sessions, traces.standing_parts.iter().chain(&bodies)).or_else(|| latest?.cost_of_nothing()),
            description_dropped: kind != ItemKind::Plugin
                && latest.is_some_and(|session| session.undescribed_skills.contains(item.name())),
        }
    }

    /// The files that the project's sessions were sent, and those that its next session would be. A use is a session
    /// that was sent the file.
    pub fn of_instructions(&self, places: &Places) -> Vec<(PathBuf, ItemCost)> {
        let usual = [
            places.config_dir().join("CLAUDE.md"),
            places.project().join("CLAUDE.md"),
            places.project().join(".claude").join("CLAUDE.md"),
            places.project().join("CLAUDE.local.md"),
        ];
        let mut paths: BTreeSet<PathBuf> = usual.into_iter().filter(|path| path.is_file()).collect();
        for session in &self.sessions {
            let sent = session.tokens.keys().filter(|part| part.kind == PartKind::Instructions);
            let applies = |path: &&Path| session.is_in_project || path.starts_with(places.config_dir().join("rules"));
            paths.extend(sent.map(|part| Path::new(&part.name)).filter(applies).map(Path::to_owned));
        }
        let cost_of_file = |path: &Path| {
            // On Windows, transcripts spell one path with either kind of slash.
            let parts = self.sessions.iter().flat_map(|session| session.tokens.keys());
            let parts: BTreeSet<&Part> =
                parts.filter(|part| part.kind == PartKind::Instructions && Path::new(&part.name) == path).collect();
            let tokens_in = |session: &SessionUsage| parts.iter().find_map(|part| session.tokens.get(*part).copied());
            let sessions: Vec<_> = self.sessions.iter().filter(|session| tokens_in(session).is_some()).collect();
            let Some(latest) = sessions.first() else { return ItemCost::default() };
            ItemCost {
                uses: Some(sessions.len()),
                last_used_at: sessions.iter().filter_map(|it| it.history.summary.last_at()).max().map(timestamp),
                context_tokens: tokens_in(latest),
                cost: cost_of(&sessions, parts.iter().copied()).or(latest.cost_of_nothing()),
                description_dropped: false,
            }
        };
        paths.into_iter().map(|path| (path.clone(), cost_of_file(&path))).collect()
    }
}

fn cost_of<'p>(sessions: &[&SessionUsage], parts: impl Iterator<Item = &'p Part>) -> Option<Money> {
    parts.flat_map(|part| sessions.iter().filter_map(|it| it.costs.get(part).copied())).reduce(|a, b| a + b)
}

impl<'a> SessionUsage<'a> {
    /// The cost of a part that the session sent, but that was not charged for in the period.
    fn cost_of_nothing(&self) -> Option<Money> {
        (!self.has_unpriced).then_some(Money::ZERO)
    }

    fn new(history: &'a SessionHistory, context: &SessionContext) -> Self {
        let mut tokens = HashMap::default();
        // The main thread is the first, and so is visited last.
        for thread in context.threads.values().rev() {
            // A part that a compaction has dropped was still sent before it.
            let first_sizes = thread.changes().iter().rev().filter(|change| change.tokens > 0);
            let earlier = first_sizes.map(|change| (context.part(change.part), change.tokens as u64));
            let parts = earlier.chain(context.latest_parts(thread)).filter(|(part, _)| is_configured(part));
            tokens.extend(parts.map(|(part, tokens)| (part.clone(), tokens)));
        }
        let undescribed = context.threads.get(&None).into_iter().flat_map(|main| &main.undescribed_skills);
        let mut uses = HashMap::<_, Vec<_>>::default();
        for used in &context.uses {
            uses.entry((used.kind, used.name.clone())).or_default().push((used.key, used.time));
        }
        Self {
            history,
            is_in_project: false,
            tokens,
            costs: HashMap::default(),
            has_unpriced: false,
            errors: Vec::new(),
            undescribed_skills: undescribed.map(|&part| context.part(part).name.clone()).collect(),
            uses,
        }
    }
}
