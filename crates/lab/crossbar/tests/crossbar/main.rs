//! The crossbars alone.

mod circuits;
mod contention;
mod rig;
mod timing;
