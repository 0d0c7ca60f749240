//! The flags that every command takes, and the environment, resolved once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, WrapErr, ensure};
use directories::{BaseDirs, ProjectDirs};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::config::Config;
use crate::demo::Demo;
use crate::places::{Places, SettingSource};
use crate::secret_watcher::SecretWatcher;
use crate::time::Millis;

#[derive(Args)]
#[command(next_help_heading = "Where to look")]
pub(super) struct Common {
    /// Claude Code's config folder; repeat it to merge several [default: $CLAUDE_CONFIG_DIR, else ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    config_dir: Vec<PathBuf>,
    /// The folder whose settings apply [default: the current one]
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
    setting_sources: Option<Vec<Source>>,
    /// Neither read nor write history.db
    #[arg(long, global = true)]
    no_store: bool,
    /// Play invented sessions in a temporary folder, and read nothing of yours
    #[arg(long, global = true)]
    demo: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Source {
    User,
    Project,
    Local,
    /// The client takes an empty list, too.
    #[value(name = "", hide = true)]
    None,
}

pub(super) struct Context {
    /// With the first config folder, which is the one whose settings apply.
    places: Places,
    pub config_dirs: Vec<PathBuf>,
    /// `--project`, if it was given.
    pub named_project: Option<PathBuf>,
    pub store: Option<PathBuf>,
    pub config: Config,
    pub secrets: SecretWatcher,
    _demo: Option<Demo>,
}

impl Context {
    pub fn new(common: Common) -> Result<Self> {
        if common.demo {
            return Self::of_demo();
        }
        let home = BaseDirs::new().ok_or_eyre("cannot tell the home folder: set HOME")?.home_dir().to_owned();
        let own = ProjectDirs::from("", "", "cch-top").ok_or_eyre("cannot tell the home folder: set HOME")?;
        let named_project = common.project.as_deref().map(resolved).transpose()?;
        let project = named_project.clone().map_or_else(|| resolved(Path::new(".")), Ok)?;

        let from_environment =
            std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let named =
            if common.config_dir.is_empty() { from_environment.into_iter().collect() } else { common.config_dir };
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let mut places = Places::new(home, project).with_env(variables);
        if let Some(first) = named.first() {
            places = places.with_config_dir(std::path::absolute(first)?);
        }
        if let Some(folder) = common.managed_dir {
            places = places.with_managed_dir(std::path::absolute(folder)?);
        }
        if let Some(settings) = common.settings {
            places = match settings.to_str().filter(|text| text.trim_start().starts_with('{')) {
                Some(json) => places.with_flag_settings(json),
                None => places.with_flag_file(std::path::absolute(settings)?),
            };
        }
        if let Some(sources) = common.setting_sources {
            places = places
                .with_setting_sources(&sources.into_iter().filter_map(Source::into_setting_source).collect::<Vec<_>>());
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
        let store = (!common.no_store).then(|| own.data_dir().join("history.db"));
        Ok(Self {
            secrets: SecretWatcher::new(&places, &config_dirs),
            places,
            config_dirs,
            named_project,
            store,
            config: Config::load(&own.config_dir().join("config.toml")),
            _demo: None,
        })
    }

    fn of_demo() -> Result<Self> {
        let demo =
            Demo::start(Timestamp::now().as_millisecond()).wrap_err("cannot write the demo to a temporary folder")?;
        let places = Places::new(&demo.home, &demo.project).with_managed_dir(demo.home.join("managed"));
        let config_dirs = vec![places.config_dir().to_owned()];
        let secrets = SecretWatcher::new(&places, &config_dirs);
        Ok(Self {
            places,
            config_dirs,
            secrets,
            named_project: None,
            store: None,
            config: Config::default(),
            _demo: Some(demo),
        })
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

impl Source {
    fn into_setting_source(self) -> Option<SettingSource> {
        match self {
            Self::User => Some(SettingSource::User),
            Self::Project => Some(SettingSource::Project),
            Self::Local => Some(SettingSource::Local),
            Self::None => None,
        }
    }
}

/// One spelling for a folder, which stays the same when the folder is deleted.
fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).wrap_err_with(|| format!("cannot find the folder `{}`", path.display()))?;
    let real = path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    Ok(real.unwrap_or(path).components().collect())
}
