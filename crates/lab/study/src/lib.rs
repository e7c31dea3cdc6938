//! Sweeps, reports and the papers' experiments for the Multiplus model.
//!
//! The commands `sweep`, `merge`, `study` and `run --report` are thin layers over this crate.

mod lab;
mod page;
mod picture;
mod point;
mod portrait;
mod spread;
mod studies;
mod sweep;
mod table;

pub use lab::{Stop, Workers};
pub use portrait::run_report;
pub use studies::{Findings, Study};
pub use sweep::{Results, Shard, Share, Sweep, merge};

/// A file of results: its name, and what it holds.
pub type Document = (String, String);
