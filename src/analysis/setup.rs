//! Everything that configures one session.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Places;
use crate::analysis::launch::{self, Host, Launch};
use crate::analysis::package;
use crate::inventory::{Inventory, Scanned};
use crate::settings::files::Files;
use crate::settings::misplaced::{self, MisplacedHooks};
use crate::settings::{Hook, Problem, Settings};
use crate::system::System;
use crate::text::secret::{KnownSecrets, SecretValues};

/// The settings, inventory and hooks of a session that starts in one folder.
///
/// ```no_run
/// use cch_top::{Places, Setup};
///
/// let setup = Setup::load(&Places::new("/home/dev", "/home/dev/shop"));
/// for hook in setup.hooks().iter().filter(|hook| hook.is_active()) {
///     println!("{} {} ({})", hook.event(), hook.handler().label(), hook.location());
/// }
/// ```
#[derive(Clone)]
pub struct Setup {
    places: Places,
    settings: Settings,
    inventory: Inventory,
    hooks: Vec<Hook>,
    host: Host,
    /// What each hook starts, in the order of `hooks`.
    launches: Vec<Vec<Launch>>,
    problems: Vec<Problem>,
    unread: Vec<MisplacedHooks>,
    watched: Vec<PathBuf>,
    secret_values: SecretValues,
    secrets: KnownSecrets,
    /// Scripts that count as executable whatever their mode, so that a fix can be checked before it is applied.
    pub(crate) assumed_executable: BTreeSet<PathBuf>,
}

impl Setup {
    /// Reads the configuration. What cannot be read or is rejected is listed in [`Self::problems`], and the rest is
    /// still read.
    pub fn load(places: &Places) -> Self {
        Self::load_with(places, BTreeMap::new())
    }

    /// Loads the setup as if the files in `drafts` held those texts.
    pub(crate) fn load_with(places: &Places, drafts: BTreeMap<PathBuf, String>) -> Self {
        let mut files = Files::with_drafts(drafts);
        let settings = Settings::load(places, &mut files);
        let scanned = Inventory::scan(places, &settings, &mut files);
        let plugins = scanned.inventory.plugins().iter().filter(|plugin| plugin.is_active());
        let plugins: Vec<_> = plugins.filter_map(|plugin| plugin.path()).collect();
        let unread = misplaced::find(places, &settings, &scanned.hooks, &plugins, &mut files);
        Self { unread, ..Self::assemble(places, settings, scanned, files) }
    }

    /// A setup of these settings alone, for linting documents held in memory. Its inventory is empty.
    pub fn from_settings(places: &Places, settings: Settings) -> Self {
        Self::assemble(places, settings, Scanned::default(), Files::default())
    }

    fn assemble(places: &Places, mut settings: Settings, mut scanned: Scanned, mut files: Files) -> Self {
        let mut watched = files.take_watched();
        settings.resolve(&mut scanned.hooks);
        let mut secret_values = files.secrets;
        secret_values.add_all(&settings.secret_values);
        let secrets = KnownSecrets::new(&secret_values);
        settings.hide(&secrets);
        scanned.inventory.hide(&secrets);
        scanned.hooks.iter_mut().for_each(|hook| hook.hide(&secrets));
        scanned.problems.iter_mut().for_each(|problem| problem.hide(&secrets));
        let hooks: Vec<_> = settings.hooks().iter().cloned().chain(scanned.hooks).collect();
        let mut problems: Vec<_> = settings.problems().iter().cloned().chain(scanned.problems).collect();
        problems.dedup();
        let shared = shared_variables(places, &settings);
        let mut host = Host::detect(places.system(), |name| variable(name, places, &settings));
        if places.subject().is_some() {
            host = host.assuming_git_bash();
        }
        let mut launches: Vec<_> = hooks.iter().map(|hook| launches_of(hook, &host, places, &shared)).collect();
        for launch in launches.iter_mut().flatten().filter(|launch| host.is_windows() && launch.interpreter.is_none()) {
            // Windows starts `guard.exe` for `guard`.
            let Some(program) = launch.path.as_ref().map(|path| path.with_added_extension("exe")) else { continue };
            watched.insert(program.clone());
            if program.is_file() {
                launch.path = Some(program);
            }
        }
        for script in launches.iter_mut().flatten().filter_map(|launch| launch.path.as_mut()) {
            if let Some(copy) = copy_in_dotfiles(script, places) {
                *script = copy;
            }
        }
        watched.insert(places.project().join(package::FILE_NAME));
        let inventory = scanned.inventory;
        let mut setup = Self {
            places: places.clone(),
            settings,
            inventory,
            hooks,
            host,
            launches,
            problems,
            unread: Vec::new(),
            watched: Vec::new(),
            secret_values,
            secrets,
            assumed_executable: BTreeSet::new(),
        };

        for launch in setup.launches.iter().flatten() {
            match &launch.path {
                Some(script) => {
                    watched.insert(script.clone());
                }
                None => {
                    let candidates = setup.program_candidates(&launch.name).unwrap_or_default();
                    let found = candidates.iter().find(|candidate| candidate.exists()).cloned();
                    watched.extend(found.map_or(candidates, |found| vec![found]));
                }
            }
        }
        setup.watched = watched.into_iter().collect();
        setup
    }

    /// The places that it was read from.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// The settings files alone.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Plugins, skills, commands, agents and MCP servers.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// The hooks of every source, active or not: settings in rising precedence, then plugins, skills and agents.
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// What Claude Code rejects, and what could not be read.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Every file and folder whose change can change this setup or its findings, in order. Some do not exist,
    /// and a folder counts for its own entries only. The scripts and programs that hooks name are included.
    pub fn watched_paths(&self) -> &[PathBuf] {
        &self.watched
    }

    /// The values of `env` and `headers` that look secret, in every file that was read.
    #[doc(hidden)]
    pub fn secret_values(&self) -> &SecretValues {
        &self.secret_values
    }

    /// The values of [`Self::secret_values`], prepared for masking.
    pub(crate) fn secrets(&self) -> &KnownSecrets {
        &self.secrets
    }

    /// Hooks in places that Claude Code does not read. They are not among [`Self::hooks`].
    pub(crate) fn misplaced_hooks(&self) -> &[MisplacedHooks] {
        &self.unread
    }

    pub(crate) fn host(&self) -> &Host {
        &self.host
    }

    /// What the hook at `index` starts.
    pub(crate) fn launches(&self, index: usize) -> &[Launch] {
        &self.launches[index]
    }

    /// Where a hook's shell would look for a program, or `None` when its `PATH` is not known.
    pub(crate) fn program_candidates(&self, name: &str) -> Option<Vec<PathBuf>> {
        let path = variable("PATH", &self.places, &self.settings)?;
        let folders = std::env::split_paths(path).chain(self.host.own_program_folders()?);
        let files_in = |folder| self.places.system().program_files(&self.places.project().join(folder), name);
        Some(folders.flat_map(files_in).collect())
    }
}

/// A repository of dotfiles that is checked on its own holds the scripts that its hooks name under `~/.claude`.
fn copy_in_dotfiles(script: &Path, places: &Places) -> Option<PathBuf> {
    let rest = script.strip_prefix(places.home().join(".claude")).ok().filter(|_| places.subject().is_some())?;
    [places.config_dir().join(rest), places.project().join(".claude").join(rest)]
        .into_iter()
        .find(|copy| copy.is_file())
}

/// A variable of Claude Code's environment, in which the settings' `env` wins.
fn variable<'a>(name: &str, places: &'a Places, settings: &'a Settings) -> Option<&'a str> {
    settings.values("env").find_map(|(_, env)| env.text(name)).or(places.variable(name))
}

/// The variables that every hook's command can rely on. This process's environment is not Claude Code's.
fn shared_variables(places: &Places, settings: &Settings) -> HashMap<String, String> {
    let folder = |name: &str, path: &Path| Some((name.to_owned(), path.to_str()?.to_owned()));
    let mut variables = HashMap::from_iter(folder("HOME", places.home()));
    if places.system() == System::Windows {
        variables.extend(folder("USERPROFILE", places.home()));
    }
    let env = settings.merged("env").unwrap_or_default();
    // Only paths can name a script, and leaving the rest out keeps secrets out of messages.
    let paths = env.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name, value.as_str()?)));
    let paths = paths.filter(|(_, value)| value.starts_with(['/', '.']) || Path::new(value).is_absolute());
    variables.extend(paths.map(|(name, value)| (name.clone(), value.to_owned())));
    variables.extend(["CLAUDE_PROJECT_DIR", "PWD"].into_iter().filter_map(|name| folder(name, places.project())));
    variables
}

fn launches_of(hook: &Hook, host: &Host, places: &Places, shared: &HashMap<String, String>) -> Vec<Launch> {
    let mut variables = shared.clone();
    let root = variables.entry("CLAUDE_PLUGIN_ROOT".to_owned()).or_default();
    match hook.plugin_root().map(Path::to_str) {
        Some(Some(folder)) => folder.clone_into(root),
        Some(None) => {
            variables.remove("CLAUDE_PLUGIN_ROOT");
        }
        None => {}
    }
    launch::launches(hook.handler(), host, places.project(), variables)
}

impl fmt::Debug for Setup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Setup")
            .field("places", &self.places)
            .field("inventory", &self.inventory)
            .field("hooks", &self.hooks)
            .field("problems", &self.problems)
            .finish_non_exhaustive()
    }
}
