//! Which project each session belongs to: the folder that it started in, or that folder's repository if it is a
//! worktree.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashMap;

use super::batch::SessionHistories;
use super::summary::SessionSummary;
use crate::Places;
use crate::system::FolderKey;
use crate::transcript::files::projects_of;

/// The folders in which a repository holds its own worktrees. These tell the repository even after a worktree is gone.
const INNER_WORKTREE_FOLDERS: [&str; 2] = ["/.claude/worktrees/", "/.worktrees/"];
/// An editor puts the worktrees of `shop` in `shop.worktrees`.
const SIBLING_WORKTREE_FOLDER: &str = ".worktrees/";
/// Claude Desktop has kept worktrees in `~/.claude-worktrees/<repository's name>/`.
const DESKTOP_WORKTREE_FOLDER: &str = "/.claude-worktrees/";
/// The most renames of one folder that are followed.
const MAX_RENAMES: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct SessionFolders {
    pub project: String,
    /// The folder that the session started in, which may be a worktree of the project.
    pub start: String,
}

/// By session id.
#[derive(Default)]
pub(crate) struct Projects(HashMap<String, SessionFolders>);

/// What all sessions together say about folders. One session can tell of a folder that another started in.
struct Evidence<'a> {
    home: FolderKey,
    /// The repository of each worktree.
    repositories: HashMap<FolderKey, &'a str>,
    /// The new path of each folder that was renamed.
    renames: HashMap<FolderKey, &'a str>,
}

impl Projects {
    pub fn new(histories: &SessionHistories, places: &Places) -> Self {
        // The latest session comes first, so that it decides how a folder is spelt.
        let mut sessions: Vec<_> = histories.iter().map(|(id, history)| (id, &history.summary)).collect();
        sessions.sort_unstable_by_key(|(id, summary)| (Reverse(summary.last_at()), *id));
        let mut evidence = Evidence::new(sessions.iter().map(|(_, summary)| *summary), places.home());
        // If a transcript still names the old folder, single sessions were moved and not the project.
        let transcripts = projects_of(places.config_dir());
        for (id, summary) in &sessions {
            if let (Some(cwd), Some(name)) = (summary.cwd().map(FolderKey::new), &summary.project)
                && evidence.renames.contains_key(&cwd)
                && transcripts.join(name).join(format!("{id}.jsonl")).exists()
            {
                evidence.renames.remove(&cwd);
            }
        }

        let mut spellings = HashMap::<FolderKey, String>::default();
        let mut in_usual_spelling = |folder: String| spellings.entry(FolderKey::new(&folder)).or_insert(folder).clone();
        let mut by_cwd = HashMap::<&str, SessionFolders>::default();
        // A session without a `cwd` has only its folder under `projects/`, whose name cannot be decoded.
        let mut by_folder_name = HashMap::<&str, &str>::default();
        for (_, summary) in &sessions {
            let Some(cwd) = summary.cwd() else { continue };
            by_cwd.entry(cwd).or_insert_with(|| SessionFolders {
                project: in_usual_spelling(evidence.renamed(evidence.repository_of(cwd).unwrap_or(cwd))),
                start: in_usual_spelling(evidence.renamed(cwd)),
            });
            if let Some(name) = &summary.project {
                by_folder_name.entry(name).or_insert(cwd);
            }
        }
        join_desktop_worktrees(&mut by_cwd);

        let folders_of = |summary: &SessionSummary| {
            let name = summary.project.as_deref().unwrap_or("unknown");
            let known = summary.cwd().or(by_folder_name.get(name).copied()).and_then(|cwd| by_cwd.get(cwd));
            known.cloned().unwrap_or_else(|| SessionFolders { project: name.to_owned(), start: name.to_owned() })
        };
        Self(sessions.iter().map(|(id, summary)| ((*id).clone(), folders_of(summary))).collect())
    }

    pub fn of(&self, session: &str) -> Option<&SessionFolders> {
        self.0.get(session)
    }

    /// The ids of the sessions that started in or below `folder`, or in a worktree of a repository there.
    pub fn sessions_within(&self, folder: &Path) -> impl Iterator<Item = &String> {
        let folder = FolderKey::new(folder);
        let is_within = move |it: &SessionFolders| {
            [&it.project, &it.start].into_iter().any(|path| folder.contains(&FolderKey::new(path)))
        };
        self.0.iter().filter(move |(_, folders)| is_within(folders)).map(|(id, _)| id)
    }
}

impl<'a> Evidence<'a> {
    fn new(summaries: impl Iterator<Item = &'a SessionSummary>, home: &Path) -> Self {
        let mut evidence =
            Self { home: FolderKey::new(home), repositories: HashMap::default(), renames: HashMap::default() };
        for summary in summaries {
            for (worktree, repository) in &summary.repositories {
                evidence.repositories.entry(FolderKey::new(worktree)).or_insert(repository);
            }
            let Some(new) = summary.cwd() else { continue };
            // If the old folder is still there, or holds the new one, only this session has moved.
            let is_gone =
                |old: &&String| !Path::new(old).exists() && !FolderKey::new(old).contains(&FolderKey::new(new));
            for old in summary.former_cwds.iter().filter(is_gone) {
                evidence.renames.entry(FolderKey::new(old)).or_insert(new);
            }
        }
        evidence
    }

    fn repository_of(&self, cwd: &'a str) -> Option<&'a str> {
        let recorded =
            |folder| ancestors(folder).find_map(|above| self.repositories.get(&FolderKey::new(above)).copied());
        let find = |folder| self.named_repository(folder).or_else(|| recorded(folder));
        // A worktree can be made from within another one.
        find(cwd).map(|repository| find(repository).unwrap_or(repository))
    }

    /// The repository, if the worktree's path tells it.
    fn named_repository(&self, cwd: &'a str) -> Option<&'a str> {
        let path = cwd.replace('\\', "/");
        let markers = INNER_WORKTREE_FOLDERS.into_iter().chain([SIBLING_WORKTREE_FOLDER]);
        let repository = &cwd[..markers.filter_map(|marker| path.find(marker)).min()?];
        // `~/.worktrees` holds those of many repositories.
        (!repository.is_empty() && FolderKey::new(repository) != self.home).then_some(repository)
    }

    /// Where `folder` is now, if it or a folder above it was renamed.
    fn renamed(&self, folder: &str) -> String {
        let mut folder = folder.to_owned();
        for _ in 0..MAX_RENAMES {
            let rename =
                ancestors(&folder).find_map(|above| Some((above.len(), self.renames.get(&FolderKey::new(above))?)));
            let Some((length, new)) = rename else { break };
            folder.replace_range(..length, new);
        }
        folder
    }
}

impl SessionSummary {
    /// The repository that the session's folder is a worktree of, as far as this session alone tells.
    pub fn repository(&self) -> Option<&str> {
        let cwd = self.cwd()?;
        let recorded = ancestors(cwd).find_map(|above| self.repositories.get(above)).map(String::as_str);
        let path = cwd.replace('\\', "/");
        recorded.or_else(|| Some(&cwd[..INNER_WORKTREE_FOLDERS.iter().filter_map(|marker| path.find(marker)).min()?]))
    }
}

/// The folder and those above it. Either kind of slash separates, since transcripts can come from another system.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::once(folder).chain(folder.rmatch_indices(['/', '\\']).map(|(end, _)| &folder[..end]))
}

/// Gives removed worktrees of Claude Desktop to the one project of their repository's name, or else one project of
/// their own.
fn join_desktop_worktrees(by_cwd: &mut HashMap<&str, SessionFolders>) {
    let desktop_parent = |project: &str| {
        let name_start = project.replace('\\', "/").find(DESKTOP_WORKTREE_FOLDER)? + DESKTOP_WORKTREE_FOLDER.len();
        let name = project[name_start..].split(['/', '\\']).next()?;
        Some((project[..name_start + name.len()].to_owned(), name.to_owned()))
    };
    let mut others: Vec<String> = by_cwd.values().map(|folders| folders.project.clone()).collect();
    others.retain(|project| desktop_parent(project).is_none());
    others.sort_unstable();
    others.dedup();
    for folders in by_cwd.values_mut() {
        if let Some((parent, name)) = desktop_parent(&folders.project) {
            let namesakes: Vec<_> = others.iter().filter(|it| it.rsplit(['/', '\\']).next() == Some(&name)).collect();
            folders.project = if let [only] = namesakes[..] { only.clone() } else { parent };
        }
    }
}
