//! A cycle-accurate, RTL-style model of the Multiplus multiprocessor's interconnect.
//!
//! Build a machine, give it programs, tick, and look at any signal:
//!
//! ```
//! use multiplus::{Op, Scenario, Testbench};
//!
//! let program = [Op::write(1023, 0x100, b"hi"), Op::read(1023, 0x100, 2).expect(b"hi")];
//! let mut bench = Testbench::new(&Scenario::machine(128).node(0, program).build()?);
//! let status = bench.signal("cluster_0.data_bus.status")?;
//! while bench.read(status) != "RELINQUISH_RETRY" {
//!     assert!(bench.tick(), "the run ended before any Relinquish&Retry");
//! }
//! println!("the read leaves the bus in cycle {}", bench.cycle());
//! let report = bench.run();
//! assert!(report.passed(), "{report}");
//! # Ok::<(), multiplus::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | describe a run | [`Scenario`], from a TOML file or a builder; [`scenario`] has its types |
//! | run it, under the [`Rule`]s | [`Testbench`] |
//! | watch it | [`observe`]: waveforms, logs, coverage, usage, and observers of your own |
//! | hold a wire, or read memory | [`Testbench::force`] and [`Testbench::memory`] |
//! | read what came of it | [`Report`], [`results`], [`Explanation`] and [`Diagnosis`] |
//! | put in a block of your own | [`hardware`] |
//! | test a property | [`ScenarioBuilder::assert`] or a file of [`Properties`], on one scenario or on those of [`strategies`] |
//! | program the nodes | [`Node`], with [`sync`], [`pvm`] and [`deck`] above it |

mod counterexample;
pub mod hardware;
pub mod strategies;

pub use multiplus_catalogue::{Scenario, ScenarioBuilder};
pub use multiplus_explain::{Diagnosis, Explanation, Story, Subject};
pub use multiplus_machine::{MasterId, Side};
pub use multiplus_message::Address;
pub use multiplus_messaging::{deck, pvm, sync};
pub use multiplus_program::{AccessError, Failure, Node, Watch};
pub use multiplus_rtl::{CYCLE_NS, Cycle};
pub use multiplus_scenario::Properties;
/// Sweeps, reports and ready experiments.
#[cfg(feature = "study")]
pub use multiplus_study as study;
pub use multiplus_testbench::{
    Checks, Completion, Error, Log, Op, OpKind, Options, Outcome, Report, Rule, Testbench, Vectors, Violation,
};
/// Waveforms of any design: choosing signals, formats and views.
pub use multiplus_wave as wave;
/// The version of proptest that [`strategies`] is written for.
pub use proptest;

/// What a [`Scenario`] is made of: its [`description`](scenario::description) as plain data, and the
/// [`plan`](scenario::plan) that checking gives.
pub mod scenario {
    pub use multiplus_scenario::{Builtin, Displaced, description, plan};
    pub use multiplus_testbench::Switching;
}

/// Watching a run. [`Testbench::watch`] shows it to any [`Observer`](observe::Observer).
pub mod observe {
    pub use multiplus_check::{Coverage, CoverageWatch};
    pub use multiplus_explain::AggregateWatch;
    pub use multiplus_testbench::{Delivery, Monitors, Next, Observer, SignalHandle, Until, Value};
    pub use multiplus_trace::{Rows, Trigger, Waveform};
    pub use multiplus_usage::{SplitBy, SplitWatch, UsageWatch};
}

/// The figures in a [`Report`] or an [`Explanation`].
pub mod results {
    pub use multiplus_explain::{Aggregate, Delay, Part, Totals};
    pub use multiplus_testbench::{
        AccessStats, Class, Ending, Evidence, Fate, FaultAccount, Latency, Measurement, MessageCounts,
        PropertyKind, PropertyTally, Saturation, Slice, Waiver,
    };
    pub use multiplus_usage::{
        Bottleneck, BusUsage, Group, InterfaceUsage, LatencySplit, LinkUsage, NetworkUsage, Usage,
    };
}
