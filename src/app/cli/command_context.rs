//! The flags that every command takes, and the environment, resolved once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use color_eyre::Result;
use color_eyre::eyre::{WrapErr, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::demo_home::{Caller, DemoHome};
use super::folders::{Folders, resolved};
use crate::app::config::{Config, ConfigFile};
use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::observer::ObserverInputs;
use crate::settings::places::{Places, SettingSource};
use crate::system::time::Millis;

#[derive(Args)]
#[command(next_help_heading = "Where to look")]
pub(super) struct GlobalArgs {
    /// Claude Code's config folder; repeat it to merge several [default: $CLAUDE_CONFIG_DIR, else ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    config_dir: Vec<PathBuf>,
    /// The folder whose settings apply [default: the current one]. If given, it limits cost, sessions, why and search to that project
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The folder of managed settings [default: the system's]
    #[arg(long, global = true, value_name = "DIR")]
    managed_dir: Option<PathBuf>,
    /// Further settings, as a file or as JSON, as in `claude --settings`
    #[arg(long, global = true, value_name = "FILE")]
    settings: Option<OsString>,
    /// Which settings files to load, as in `claude --setting-sources`
    #[arg(long, global = true, value_name = "LIST", value_delimiter = ',')]
    setting_sources: Option<Vec<SettingSourceArg>>,
    /// Neither read nor write history.db
    #[arg(long, global = true)]
    no_store: bool,
    /// Play invented sessions in a temporary folder, and read nothing of yours
    #[arg(long, global = true)]
    demo: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SettingSourceArg {
    User,
    Project,
    Local,
    /// Claude Code accepts an empty list too.
    #[value(name = "", hide = true)]
    None,
}

pub(super) struct CommandContext {
    /// These hold the first config folder, which is the one whose settings apply.
    places: Places,
    pub config_dirs: Vec<PathBuf>,
    /// Those of them that Claude Code uses only when `CLAUDE_CONFIG_DIR` names them.
    pub unusual_config_dirs: Vec<PathBuf>,
    /// `--project`, if it was given.
    pub named_project: Option<PathBuf>,
    pub store: Option<PathBuf>,
    /// Our own data folder. The demo has none.
    pub data_folder: Option<PathBuf>,
    pub config_file: ConfigFile,
    pub config: Config,
    pub secrets: SecretWatcher,
    demo: Option<DemoHome>,
}

impl CommandContext {
    pub fn new(global: GlobalArgs, caller: Caller) -> Result<Self> {
        if global.demo {
            return Self::of_demo(caller);
        }
        let folders = Folders::find()?;
        let named_project = global.project.as_deref().map(resolved).transpose()?;
        let project = named_project.clone().map_or_else(|| resolved(Path::new(".")), Ok)?;

        let from_environment =
            std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let named =
            if global.config_dir.is_empty() { from_environment.into_iter().collect() } else { global.config_dir };
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let mut places = Places::new(folders.home, project).with_env(variables);
        if let Some(first) = named.first() {
            places = places.with_config_dir(std::path::absolute(first)?);
        }
        if let Some(folder) = global.managed_dir {
            places = places.with_managed_dir(std::path::absolute(folder)?);
        }
        if let Some(settings) = global.settings {
            places = match settings.to_str().filter(|text| text.trim_start().starts_with('{')) {
                Some(json) => places.with_flag_settings(json),
                None => places.with_flag_file(std::path::absolute(settings)?),
            };
        }
        if let Some(sources) = global.setting_sources {
            places = places.with_setting_sources(
                &sources.into_iter().filter_map(SettingSourceArg::into_setting_source).collect::<Vec<_>>(),
            );
        }

        let mut config_dirs = Vec::new();
        for folder in [places.config_dir()].into_iter().chain(named.iter().skip(1).map(PathBuf::as_path)).map(resolved)
        {
            let folder = folder?;
            ensure!(
                !folder.is_file(),
                "{} is a file, and a config folder such as ~/.claude is needed",
                folder.display()
            );
            if !config_dirs.contains(&folder) {
                config_dirs.push(folder);
            }
        }
        let usual = resolved(&places.home().join(".claude")).ok();
        let unusual_config_dirs =
            config_dirs.iter().filter(|&folder| Some(folder) != usual.as_ref()).cloned().collect();
        let store = (!global.no_store).then(|| folders.data.join("history.db"));
        let mut config_file = ConfigFile::at(folders.config.join("config.toml"), places.clone());
        let config = config_file.read();
        let secrets = SecretWatcher::new(&places, &config_dirs);
        Ok(Self {
            places,
            config_dirs,
            unusual_config_dirs,
            named_project,
            store,
            data_folder: Some(folders.data),
            config_file,
            config,
            secrets,
            demo: None,
        })
    }

    fn of_demo(caller: Caller) -> Result<Self> {
        let (demo, places) = DemoHome::start(Timestamp::now().as_millisecond(), caller)
            .wrap_err("cannot write the demo to a temporary folder")?;
        let config_dirs = vec![places.config_dir().to_owned()];
        Ok(Self {
            secrets: SecretWatcher::new(&places, &config_dirs),
            config_dirs,
            unusual_config_dirs: Vec::new(),
            places,
            named_project: None,
            store: None,
            data_folder: None,
            config_file: ConfigFile::default(),
            config: Config::default(),
            demo: Some(demo),
        })
    }

    /// Lets the demo's sessions go on, if this is the demo. A command that answers once sees them stand still.
    pub fn play_demo(&self) {
        if let Some(demo) = &self.demo {
            demo.play();
        }
    }

    pub fn observer_inputs(&self) -> ObserverInputs {
        ObserverInputs {
            places: self.places.clone(),
            has_named_project: self.named_project.is_some(),
            config_dirs: self.config_dirs.clone(),
            unusual_config_dirs: self.unusual_config_dirs.clone(),
            store: self.store.clone(),
            data_folder: self.data_folder.clone(),
            config_file: self.config_file.clone(),
            config: Arc::new(self.config.clone()),
            secrets: self.secrets.clone(),
            zone: self.zone(),
            store_gate: Default::default(),
        }
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    pub fn now(&self) -> Millis {
        Timestamp::now().as_millisecond()
    }

    pub fn zone(&self) -> TimeZone {
        TimeZone::system()
    }
}

impl SettingSourceArg {
    fn into_setting_source(self) -> Option<SettingSource> {
        match self {
            Self::User => Some(SettingSource::User),
            Self::Project => Some(SettingSource::Project),
            Self::Local => Some(SettingSource::Local),
            Self::None => None,
        }
    }
}
