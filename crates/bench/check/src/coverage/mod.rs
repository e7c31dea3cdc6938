//! Functional coverage: which of the things that the hardware can do have been seen on its wires.

mod points;
mod taps;
mod watch;

pub use points::Coverage;
pub use watch::CoverageWatch;
