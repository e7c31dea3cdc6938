//! Functional coverage: which of the things that the hardware can do have been seen on its wires.

mod taps;
mod watch;

use multiplus_coverage as points;
pub use points::Coverage;
pub use watch::CoverageWatch;
