//! Rows that say what a link or a bus is doing, worked out from its pins.

mod bus;
mod link;
mod pins;

pub use bus::{BusPins, BusRow};
pub use link::{Field, Label, LinkRow};
pub use pins::PinRows;
