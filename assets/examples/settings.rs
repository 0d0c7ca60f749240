//! `settings HOME PROJECT MANAGED_DIR` resolves the hooks that apply in a project, and lints them.

use cch_top::{Places, Setup, lint};

fn main() -> Result<(), &'static str> {
    let folders: Vec<String> = std::env::args().skip(1).collect();
    let [home, project, managed] = &folders[..] else { return Err("give a home, a project and a managed folder") };
    let setup = Setup::load(&Places::new(home, project).with_managed_dir(managed));
    for hook in setup.hooks() {
        println!("{} {}: {}", hook.event(), hook.handler().label(), hook.reason().unwrap_or("active"));
    }
    for finding in lint::check(&setup, &lint::Options::default()) {
        println!("{} {}: {}", finding.code(), finding.location(), finding.message());
    }
    Ok(())
}
