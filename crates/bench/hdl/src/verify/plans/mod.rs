//! The runs that a block is put through: directed corners first, as their failures are the plainest, and then random traffic.

mod arbiter;
mod author;
mod interface;
mod switch;

use multiplus_compare::BlockKind;

use super::step::Step;
use super::stimulus::Stimulus;
use crate::device::Outline;
use author::Author;

pub(super) fn plan(outline: &Outline, seed: u64) -> Vec<Stimulus> {
    let mut author = Author::new(seed);
    match outline.pinout.kind {
        BlockKind::Switch { width, .. } => switch::write(&mut author, width, outline.setup.terms().overtakes),
        BlockKind::Arbiter => arbiter::write(&mut author),
        BlockKind::Interface(config) => interface::write(&mut author, outline, config.clusters),
    }
    let mut runs = author.finish();
    if outline.pinout.reset.is_none() {
        runs.iter_mut().for_each(|run| run.steps.retain(|step| *step != Step::Reset));
    }
    runs
}
