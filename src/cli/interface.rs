use super::{Context, Output, Verdict};
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {}
pub(super) fn run(_: &Arguments, _: &Context, _: &mut Output) -> color_eyre::Result<Verdict> {
    Ok(Verdict::Fine)
}
