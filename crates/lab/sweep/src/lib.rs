//! Many runs of the Multiplus model, and the tables, plots and pages that report them.
//!
//! The commands `sweep`, `merge` and `run --report` are thin layers over this crate. An experiment
//! that is no [`Sweep`] makes its runs in a [`Lab`], and writes a [`Page`].

mod axis;
mod lab;
mod page;
mod parts;
mod picture;
mod plan;
mod plots;
mod plotting;
mod point;
mod portrait;
mod precision;
mod results;
mod shard;
mod spread;
mod store;
mod sweep;
mod table;
mod whole;

pub use lab::{Lab, Stop, Workers, reseeded};
pub use page::{Document, Page, Verdict};
pub use picture::{Bars, Chart, Mark, Series};
pub use plotting::{Plotting, Span};
pub use point::{Estimate, Point};
pub use portrait::run_report;
pub use precision::Precision;
pub use results::Results;
pub use shard::Shard;
pub use sweep::{Share, Sweep, merge};
pub use table::{Cell, Row, Table, rounded};
