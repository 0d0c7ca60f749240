//! `cch-top completions` and `cch-top man`.

use std::io::Write;

use clap::{Args, Command};
use clap_complete::{Generator, Shell};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use color_eyre::Result;

use super::outcome::CommandOutcome;
use super::printer::Printer;

const ENVIRONMENT: [(&str, &str); 4] = [
    ("CLAUDE_CONFIG_DIR", "Claude Code's config folder, unless --config-dir is given"),
    ("COLUMNS", "The width that tables keep to"),
    ("NO_COLOR", "Turns colour off"),
    ("VISUAL, EDITOR", "What the key e opens a file in"),
];
const FILES: [(&str, &str); 2] = [
    (
        "~/.config/cch-top/config.toml",
        "Alerts, prices and lint options. On macOS, in ~/Library/Application Support/cch-top",
    ),
    (
        "~/.local/share/cch-top/history.db",
        "Spend and sessions, kept after their transcripts are deleted. On macOS, beside config.toml",
    ),
];

#[derive(Args)]
pub(super) struct CompletionsArgs {
    /// The shell to write them for
    shell: Shell,
}

pub(super) fn completions(
    arguments: &CompletionsArgs,
    program: Command,
    output: &mut Printer,
) -> Result<CommandOutcome> {
    let mut program = program.bin_name("cch-top");
    program.build();
    // Some generators panic when they cannot write, as to a closed pipe.
    let mut script = Vec::new();
    arguments.shell.try_generate(&program, &mut script)?;
    output.write_all(&script)?;
    Ok(CommandOutcome::Fine)
}

/// One page that holds every command, so that one file installs it.
pub(super) fn man(program: Command, output: &mut Printer) -> Result<CommandOutcome> {
    let page = Man::new(program.clone());
    page.render_title(output)?;
    page.render_name_section(output)?;
    page.render_synopsis_section(output)?;
    page.render_description_section(output)?;
    page.render_options_section(output)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(output)?;
    commands(&program, program.get_name(), output)?;
    terms("KEYS", crate::app::tui::keys(), output)?;
    terms("ENVIRONMENT", ENVIRONMENT, output)?;
    terms("FILES", FILES, output)?;
    Ok(CommandOutcome::Fine)
}

fn terms(
    title: &str,
    entries: impl IntoIterator<Item = (impl Into<String>, &'static str)>,
    output: &mut Printer,
) -> std::io::Result<()> {
    let mut section = Roff::new();
    section.control("SH", [title]);
    for (term, meaning) in entries {
        section.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
    section.to_writer(output)
}

fn commands(parent: &Command, path: &str, output: &mut Printer) -> Result<()> {
    for command in parent.get_subcommands() {
        let path = format!("{path} {}", command.get_name());
        let alone = command.clone().bin_name(&path).disable_help_flag(true).disable_help_subcommand(true);
        let help = alone.help_template("{about-with-newline}\n{usage}\n\n{all-args}").term_width(72).render_help();
        let mut section = Roff::new();
        section.control("SS", [path.as_str()]).control("nf", []);
        section.text([roman(help.to_string().trim_end())]).control("fi", []).to_writer(output)?;
        commands(command, &path, output)?;
    }
    Ok(())
}
