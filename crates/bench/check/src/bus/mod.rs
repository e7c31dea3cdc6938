//! The lines of every bus, from one change to the next.

mod group;
mod synchronous;
mod watch;

pub use watch::BusWatch;
