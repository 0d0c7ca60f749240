//! Finds the user's home, and the folders in which cch-top keeps its own files.

use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::{OptionExt, WrapErr};
use directories::ProjectDirs;

use crate::system::{System, real_path};

pub(super) struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    /// On Windows this folder is outside the roaming profile, since copying an open database corrupts it.
    pub data: PathBuf,
}

impl Folders {
    pub fn find() -> Result<Self> {
        let unknown = "cannot tell the home folder: set HOME, or USERPROFILE on Windows";
        let variable = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        // Like Claude Code, this takes the home from the environment. On Windows, `directories` would ignore that.
        let home = std::env::home_dir().ok_or_eyre(unknown)?;
        if System::CURRENT == System::Windows {
            return Ok(Self::on_windows(home, variable));
        }
        let own = ProjectDirs::from("", "", "cch-top").ok_or_eyre(unknown)?;
        Ok(Self { home, config: own.config_dir().to_owned(), data: own.data_local_dir().to_owned() })
    }

    fn on_windows(home: PathBuf, variable: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let own = |name, usual| variable(name).unwrap_or_else(|| home.join("AppData").join(usual)).join("cch-top");
        Self { config: own("APPDATA", "Roaming").join("config"), data: own("LOCALAPPDATA", "Local").join("data"), home }
    }
}

/// Returns the canonical path of a folder. The result is the same after the folder has been deleted.
pub(super) fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).wrap_err_with(|| format!("cannot find the folder `{}`", path.display()))?;
    let real = path.ancestors().find_map(|above| Some(real_path(above).ok()?.join(path.strip_prefix(above).ok()?)));
    // A mapped drive resolves to `\\?\UNC\…`, while Claude Code keeps the drive's letter.
    let real = real.filter(|real| !real.as_os_str().as_encoded_bytes().starts_with(br"\\?\"));
    Ok(real.unwrap_or(path).components().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_settings_roam_and_the_history_does_not() {
        let usual = Folders::on_windows("home".into(), |_| None);
        assert_eq!(usual.config, Path::new("home/AppData/Roaming/cch-top/config"));
        assert_eq!(usual.data, Path::new("home/AppData/Local/cch-top/data"));
        let moved = Folders::on_windows("home".into(), |name| Some(name.into()));
        assert_eq!(moved.config, Path::new("APPDATA/cch-top/config"));
        assert_eq!(moved.data, Path::new("LOCALAPPDATA/cch-top/data"));
    }
}
