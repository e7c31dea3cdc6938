//! The results of a run, as values, text and JSON.

mod json;
mod results;
mod stats;
mod summary;

pub use results::{Ending, Report, Waiver};
pub(crate) use results::{FabricResults, LONG_TIMEOUT, MachineResults, Results};
pub use stats::{AccessStats, Class, MessageCounts};
