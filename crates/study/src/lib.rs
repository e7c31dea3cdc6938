//! Sweeps, reports and the papers' experiments for the Multiplus model.
//!
//! The commands `sweep`, `merge`, `study` and `run --report` are thin layers over this crate.

mod lab;
mod page;
mod picture;
mod point;
mod studies;
mod table;

pub use lab::{Stop, Workers};
pub use studies::{Findings, Study};

/// A file of results: its name, and what it holds.
pub type Document = (String, String);
