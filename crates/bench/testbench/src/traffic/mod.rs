//! Generated and replayed traffic, for the bare fabric and for the machine.

pub(crate) mod accesses;
pub(crate) mod injection;
pub(crate) mod messages;
mod pattern;
mod permutation;
pub(crate) mod random;
mod replay;
pub(crate) mod workload;
