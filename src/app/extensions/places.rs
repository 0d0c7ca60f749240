//! Builds the places that the command line asks for, and compares folders with the project.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Places;
use crate::system::FolderKey;

impl Places {
    /// Like [`Self::with_flag_settings`], for a file whose path need not be valid UTF-8.
    pub(crate) fn with_flag_file(mut self, file: PathBuf) -> Self {
        self.flag_settings = Some(file.into());
        self
    }

    /// The places for checking `subject` on its own. `root` is the project, and counts as trusted. The user's and the
    /// machine's configuration are left out.
    pub(crate) fn alone(&self, root: &Path, subject: &Path) -> Self {
        let nowhere = Path::new("/dev/null/nowhere");
        let program_search_variables = ["PATH", "CLAUDE_CODE_GIT_BASH_PATH", "ProgramFiles", "LOCALAPPDATA"];
        let env = program_search_variables.into_iter().filter_map(|name| Some((name, self.variable(name)?)));
        let mut places = Self::new(self.home(), root).with_config_dir(nowhere).with_managed_dir(nowhere).with_env(env);
        places.subject = Some(subject.to_owned());
        places
    }

    /// Whether a folder, as Claude Code wrote it, is the project.
    pub(crate) fn is_project(&self, folder: impl AsRef<OsStr>) -> bool {
        FolderKey::new(folder) == FolderKey::new(self.project())
    }
}
