//! `cch-top completions` and `cch-top man`.

use std::io::Write;

use clap::{Args, Command};
use clap_complete::{Generator, Shell};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use color_eyre::Result;

use super::Verdict;
use super::output::Output;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell to write them for
    shell: Shell,
}

pub(super) fn completions(arguments: &Completions, program: Command, output: &mut Output) -> Result<Verdict> {
    let mut program = program.bin_name("cch-top");
    program.build();
    // Some generators panic when they cannot write, as to a closed pipe.
    let mut script = Vec::new();
    arguments.shell.try_generate(&program, &mut script)?;
    output.write_all(&script)?;
    Ok(Verdict::Fine)
}

/// One page that holds every command, so that one file installs it.
pub(super) fn man(program: Command, output: &mut Output) -> Result<Verdict> {
    let page = Man::new(program.clone());
    page.render_title(output)?;
    page.render_name_section(output)?;
    page.render_synopsis_section(output)?;
    page.render_description_section(output)?;
    page.render_options_section(output)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(output)?;
    commands(&program, program.get_name(), output)?;
    Ok(Verdict::Fine)
}

fn commands(parent: &Command, path: &str, output: &mut Output) -> Result<()> {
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
