//! The papers' experiments on the Multiplus model, and the sweeps and reports that they rest on.
//!
//! The command `study` is a thin layer over this crate.

mod buffers;
mod choices;
mod crossbar;
mod future_versions;
mod mailbox;
mod patterns;
mod pvm;
mod study;
mod switching;

pub use multiplus_sweep::{
    Document, Plotting, Precision, Results, Shard, Share, Span, Stop, Sweep, Workers, merge, run_report,
};
pub use study::{Findings, Study};
