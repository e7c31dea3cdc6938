//! The crossbars alone.

mod contention;
mod rig;
#[path = "../../../rtl/tests/rigs/mod.rs"]
mod rigs;
mod timing;
