//! Random traffic, for the bare fabric and for the machine.

pub(crate) mod accesses;
pub(crate) mod messages;
pub(crate) mod pattern;
pub(crate) mod random;
