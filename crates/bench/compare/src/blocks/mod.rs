//! The model's blocks, behind their pins.

mod interface;
mod model;
mod network;

pub(crate) use model::{Expected, Link, Model, Pin, Traffic};

use multiplus_input::Error;

use crate::binding::Binder;

/// Names that suggest that a scope is `block`, the most telling first.
pub(crate) fn landmarks(block: &str) -> &'static [&'static [&'static str]] {
    const NUMBERED: &[&str] = &["in_0_ready", "in0_ready", "io_in_0_ready", "in_[0].ready"];
    match block {
        "switch" => &[NUMBERED, &["in_ready"]],
        "fabric" => &[&["in_ready"], NUMBERED],
        _ => &[&["done_statuses"]],
    }
}

pub(crate) fn bind(block: &str, binder: &mut Binder<'_>) -> Result<(Vec<Pin>, Box<dyn Model>), Error> {
    match block {
        "interface" => interface::bind(binder),
        _ => network::bind(binder, block == "fabric"),
    }
}
