//! The run of a Multiplus scenario: its stimulus, faults and monitors, ticking, and what came of it.
//!
//! The `multiplus` crate re-exports what testbench authors need, and shows how to use it.

mod control;
mod events;
mod faults;
mod forces;
mod observers;
mod options;
mod properties;
mod report;
mod rigs;
mod signals;
mod sockets;
mod testbench;

pub use events::{Completion, Delivery};
pub use faults::FaultAccount;
pub use multiplus_check::pins::Terms;
pub use multiplus_check::{Fate, Rule, Violation};
pub use multiplus_fabric::{Switching, Vectors};
pub use multiplus_input::Error;
pub use multiplus_measure::{Evidence, Latency, Measurement, Saturation, Slice};
pub use multiplus_property::{Kind as PropertyKind, PropertyTally};
pub use multiplus_scenario::{Op, OpKind, Outcome};
pub use observers::{Log, Next, Observer, Until};
pub use options::{Checks, Options};
pub use report::{AccessStats, Class, Ending, MessageCounts, Report, Waiver};
pub use rigs::{Monitors, program_path};
pub use signals::{SignalHandle, Value};
pub use sockets::{Alone, Replace, Site, Voice};
pub use testbench::Testbench;

/// A scenario that names only the paper's hardware. A [`Testbench`] takes those of any catalogue.
pub type Scenario = multiplus_scenario::Scenario<multiplus_scenario::Paper>;
