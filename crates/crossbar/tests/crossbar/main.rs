//! The crossbars alone.

mod circuits;
mod contention;
mod rig;
#[path = "../../../rtl/tests/rigs/mod.rs"]
mod rigs;
mod timing;
