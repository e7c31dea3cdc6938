//! The crossbars alone.

mod circuits;
mod contention;
mod rig;
#[path = "../../../../hardware/rtl/tests/rigs/mod.rs"]
mod rigs;
mod timing;
