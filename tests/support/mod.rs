//! A temporary home for each test, so that none sees the developer's own.
#![allow(dead_code, reason = "each test binary uses a part of this module")]

pub mod lines;
pub mod outcomes;
pub mod planted;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path that needs no escaping in JSON or in a shell. Windows takes forward slashes too.
pub fn portable(path: &Path) -> String {
    path.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Wine's console passes on no escape sequences and cannot be resized, and Wine deletes no folder that is watched.
pub fn is_under_wine() -> bool {
    std::env::var_os("CCH_TOP_TEST_WINE").is_some()
}

/// Whether Claude Code's `/bin/sh` would be dash here.
pub fn sh_is_dash() -> bool {
    cfg!(unix) && dunce::canonicalize("/bin/sh").unwrap().ends_with("dash")
}

/// `home/` with the project `home/shop/`, and the managed folder `etc/claude-code/`.
pub struct Home {
    root: PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        Self::within(TempDir::new().unwrap())
    }

    fn within(folder: TempDir) -> Self {
        let home = Self { root: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        fs::create_dir_all(home.project()).unwrap();
        if cfg!(windows) {
            // Lint only looks for these, to tell that Git Bash would run the hooks.
            let tools = "sh cat chmod date du env grep jq sed sleep tee timeout touch".split(' ');
            for program in tools.map(|tool| format!("usr/bin/{tool}")).chain(["bin/bash".into(), "cmd/git".into()]) {
                home.write(&format!("/Git/{program}.exe"), "");
            }
        }
        home
    }

    /// A copy of a home that the real client wrote, with its paths moved here.
    pub fn recorded(name: &str) -> Self {
        Self::new().with_recording(name)
    }

    /// The same, with paths of one length on every machine. Tokens are shared out by the size of calls, paths included.
    pub fn recorded_with_fixed_sizes(name: &str) -> Self {
        let padding = 80_usize.saturating_sub(dunce::canonicalize(std::env::temp_dir()).unwrap().as_os_str().len());
        Self::within(TempDir::with_prefix("x".repeat(padding)).unwrap()).with_recording(name)
    }

    fn with_recording(self, name: &str) -> Self {
        self.copy_recording(&repository().join("fixtures/recorded").join(name).join("home"), &self.home());
        self
    }

    fn copy_recording(&self, from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let target = to.join(entry.file_name());
            if entry.path().is_dir() {
                self.copy_recording(&entry.path(), &target);
            } else {
                let text = fs::read_to_string(entry.path()).unwrap();
                let project = serde_json::to_string(&self.project()).unwrap();
                let text = text.replace(r#""cwd":"/home/dev/shop""#, &format!(r#""cwd":{project}"#));
                fs::write(&target, text.replace("/home/dev", &portable(&self.home()))).unwrap();
                fs::set_permissions(&target, entry.metadata().unwrap().permissions()).unwrap();
            }
        }
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("shop")
    }

    pub fn managed(&self) -> PathBuf {
        self.path("/etc/claude-code")
    }

    /// `~/x` is in the home, `/etc/x` in this test's `etc`, and the rest in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        let (folder, rest) = match (name.strip_prefix("~/"), name.strip_prefix('/')) {
            (Some(rest), _) => (self.home(), rest),
            (_, Some(rest)) => (self.root.clone(), rest),
            _ => (self.project(), name),
        };
        folder.join(rest.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    /// The value of `PATH` for a program that runs in this home.
    pub fn search_path(&self) -> String {
        if cfg!(windows) { self.path("/Git/cmd").display().to_string() } else { "/usr/bin:/bin".to_owned() }
    }

    /// Writes a file, which is executable if it starts with `#!`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        #[cfg(unix)]
        if content.as_ref().starts_with(b"#!") {
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
        path
    }

    pub fn append(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::File::options().create(true).append(true).open(&path).unwrap().write_all(content.as_ref()).unwrap();
        path
    }
}

/// Polls until `attempt` succeeds. The limit only keeps a failing test from hanging.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = std::time::Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(last) => assert!(started.elapsed().as_secs() < 90, "gave up waiting for {what}:\n{last}"),
        }
        std::thread::sleep(std::time::Duration::from_millis(25));
    }
}

/// Two tests may rewrite one page.
static MANUAL: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// The part of a page of the manual between `<!-- name -->` and `<!-- /name -->`.
pub fn part_of_manual(page: &str, name: &str) -> String {
    let _turn = MANUAL.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let text = fs::read_to_string(repository().join("assets/docs").join(page)).unwrap();
    let (_, rest) = text.split_once(&format!("<!-- {name} -->\n")).unwrap();
    rest.split_once(&format!("<!-- /{name} -->")).unwrap().0.to_owned()
}

/// Holds that part to what the code generates.
pub fn assert_in_manual(page: &str, name: &str, generated: &str) {
    let _turn = MANUAL.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let path = repository().join("assets/docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (start, end) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
    let current =
        format!("{}{start}{generated}{end}{}", text.split_once(&start).unwrap().0, text.split_once(&end).unwrap().1);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(path, current).unwrap();
    }
    assert!(text == current, "{page} is out of date: run the tests with INSTA_UPDATE=always");
}
