//! A block's neighbours, which play steps on its pins.

mod arbiter;
mod cluster;
mod driver;
mod interface;
mod link;
mod peer;
mod switch;

use multiplus_compare::BlockKind;

pub(super) use cluster::HOME;
pub(super) use driver::Driver;

/// The neighbours of a block, at reset.
pub(super) fn around(kind: BlockKind) -> Box<dyn Driver> {
    match kind {
        BlockKind::Switch { width, .. } => Box::new(switch::Links::new(width)),
        BlockKind::Arbiter => Box::new(arbiter::Modules::default()),
        BlockKind::Interface(config) => Box::new(interface::Surroundings::new(config)),
    }
}
