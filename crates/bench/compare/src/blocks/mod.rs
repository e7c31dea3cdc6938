//! The model's blocks, behind their pins.

mod arbiter;
mod interface;
mod interface_pins;
mod kind;
mod model;
mod network;

pub(crate) use interface::SETTINGS;
pub(crate) use interface_pins::unknown_status;
pub use kind::{BlockKind, Levels};
pub(crate) use model::{Expected, Link, Model, Pin, Traffic};

use multiplus_input::Error;

use crate::binding::Binder;

/// Names that suggest that a scope is `block`, the most telling first.
pub(crate) fn landmarks(block: &str) -> &'static [&'static [&'static str]] {
    const NUMBERED: &[&str] = &["in_0_ready", "in0_ready", "io_in_0_ready", "in_[0].ready"];
    match block {
        "switch" => &[NUMBERED, &["in_ready"]],
        "fabric" => &[&["in_ready"], NUMBERED],
        "arbiter" => &[&["grant"]],
        _ => &[&["done_statuses"]],
    }
}

pub(crate) fn bind(block: &str, binder: &mut Binder<'_>) -> Result<(Vec<Pin>, Box<dyn Model>), Error> {
    match block {
        "arbiter" => arbiter::bind(binder),
        "interface" => interface::bind(binder),
        _ => network::bind(binder, block == "fabric"),
    }
}

/// The paper's block of a kind, at reset.
pub(crate) fn model(kind: BlockKind) -> Box<dyn Model> {
    match kind {
        BlockKind::Switch { width, depth } => network::switch_model(depth, width),
        BlockKind::Arbiter => arbiter::model(),
        BlockKind::Interface(config) => interface::model(config),
    }
}
