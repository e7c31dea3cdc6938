//! Scenarios, traffic, faults, monitors and reports for the Multiplus model.
//!
//! The `multiplus` crate re-exports what testbench authors need, and shows how to use it.

mod bench;
mod coverage;
mod error;
mod explain;
mod fate;
mod faults;
mod input;
mod log;
mod monitor;
mod report;
mod scenario;
mod story;
pub mod strategies;
mod traffic;
mod usage;

pub use bench::{Checks, Completion, Delivery, Options, SignalHandle, Testbench, Value};
pub use coverage::{Coverage, CoverageWatch};
pub use error::Error;
pub use explain::{Delay, Explanation, Part, Subject};
pub use fate::Fate;
pub use faults::FaultAccount;
pub use log::Log;
pub use monitor::rule::{Rule, Violation};
pub use multiplus_fabric::{Switching, Vectors};
pub use report::{
    AccessStats, Class, Ending, Evidence, Latency, Measurement, MessageCounts, Report, Saturation, Slice,
};
pub use scenario::op::{OpKind, Outcome};
pub use scenario::{Builtin, Op, Scenario, ScenarioBuilder};
pub use story::Story;
pub use usage::{BusUsage, LinkUsage, NetworkUsage, Usage, UsageWatch};
