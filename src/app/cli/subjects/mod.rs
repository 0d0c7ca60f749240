//! The projects, plugins and marketplaces that `lint` and `inventory` check on their own.

mod nested;
mod root;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::WrapErr;

use crate::app::history::workers;
use crate::{Places, Setup};
use nested::{Layout, Nested, Search};
pub(super) use root::enclosing_plugin;

const MOST_FOLDERS: usize = 50_000;
/// Without a path, the search only serves a hint, and must not take noticeable time.
const MOST_FOLDERS_FOR_HINT: usize = 300;
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Subjects {
    pub setups: Vec<Setup>,
    /// Says what was found and not checked.
    pub warnings: Vec<String>,
}

impl Subjects {
    /// The path itself comes first, and then everything that is nested in it.
    pub fn at(path: &Path, session: &Places) -> Result<Self> {
        let real = root::resolve_links(path).wrap_err_with(|| format!("cannot check {}", path.display()))?;
        let mut subjects = Self::default();
        let is_config_copy = real.is_dir() && nested::is_config_copy(&real);
        let places = if is_config_copy { config_copy(&real, session) } else { root::places_for(&real, session)? };
        let mut search = Search::default();
        let search_below = || {
            if real.is_dir() && !is_config_copy && !real.ends_with(".claude") {
                search = nested::search(&real, MOST_FOLDERS);
            }
        };
        subjects.setups.push(workers::beside(|| Setup::load(&places), search_below));
        subjects.add_nested(search, &real, session);
        Ok(subjects)
    }

    /// The plugin or marketplace that the session's folder is in, which a session there would not load.
    pub fn around(session: &Places) -> Self {
        let mut subjects = Self::default();
        let top = enclosing_plugin(session);
        if let Some(top) = top {
            // The project's own settings are checked as part of the session.
            subjects.setups.push(Setup::load(&session.alone(top, top).with_setting_sources(&[])));
        }
        if session.project() != session.home() && session.project() != session.config_dir() {
            let mut found = nested::search(top.unwrap_or(session.project()), MOST_FOLDERS_FOR_HINT).found;
            let checked = subjects.plugin_folders();
            found.retain(|it| it.layout == Layout::Plugin && !it.is_test_data && !checked.contains(&it.folder));
            subjects.leave_out(&found, session, "a session here does not load", "run `cch-top lint .` to check");
        }
        subjects
    }

    fn add_nested(&mut self, search: Search, top: &Path, session: &Places) {
        let (mut checked, mut test_data, mut templates) = (self.plugin_folders(), Vec::new(), Vec::new());
        for found in search.found {
            let folder = &found.folder;
            let places = match found.layout {
                _ if checked.contains(folder) => continue,
                _ if found.is_test_data => {
                    test_data.push(found);
                    continue;
                }
                Layout::Template => {
                    templates.push(found);
                    continue;
                }
                Layout::ConfigCopy => config_copy(folder, session),
                Layout::Project | Layout::Plugin => session.alone(folder, folder),
            };
            let setup = Setup::load(&places);
            checked.extend(plugin_folders_of(&setup));
            self.setups.push(setup);
        }
        let places = session.alone(top, top);
        self.leave_out(&test_data, &places, "left out what looks like test data in", "name a folder to check");
        self.leave_out(
            &templates,
            &places,
            "left out the templates in",
            "name the file that is made from one to check",
        );
        for (folder, error) in &search.unreadable {
            self.warnings.push(format!("cannot search {}: {error}", folder.display()));
        }
        if search.is_cut_short {
            self.warnings.push(format!("searched only the first {MOST_FOLDERS} folders below {}", top.display()));
        }
    }

    fn plugin_folders(&self) -> HashSet<PathBuf> {
        self.setups.iter().flat_map(plugin_folders_of).collect()
    }

    fn leave_out(&mut self, found: &[Nested], places: &Places, start: &str, advice: &str) {
        let mut names: Vec<_> = found.iter().take(MOST_NAMED).map(|found| places.abbreviate(&found.folder)).collect();
        names.extend((found.len() > MOST_NAMED).then(|| format!("and {} more", found.len() - MOST_NAMED)));
        if !found.is_empty() {
            self.warnings.push(format!("{start} {}: {advice} it", names.join(", ")));
        }
    }
}

fn config_copy(folder: &Path, session: &Places) -> Places {
    session.alone(folder, folder).with_config_dir(folder)
}

fn plugin_folders_of(setup: &Setup) -> impl Iterator<Item = PathBuf> {
    setup.inventory().plugins().iter().filter_map(|plugin| Some(plugin.path()?.to_owned()))
}
