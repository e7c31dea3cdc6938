//! Wires that are held at a value.

mod held;
mod wire;

pub(crate) use held::{Forces, Hold};
pub(crate) use wire::Wire;
