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
//! A [`Scenario`] can also come from a TOML file, or be built in. Every run is checked against
//! the [`Rule`]s, and [`strategies`] generates scenarios for property tests. A [`Node`] can run an
//! async program, with [`sync`], [`pvm`] and [`deck`] above it. The blocks
//! themselves are in the crates `multiplus-switch`, `multiplus-route`, `multiplus-bus` and
//! `multiplus-interface`, each usable alone.

pub use multiplus_machine::{MasterId, Side};
pub use multiplus_message::Address;
pub use multiplus_messaging::{deck, pvm, sync};
pub use multiplus_program::{AccessError, Failure, Node, Watch};
pub use multiplus_rtl::{CYCLE_NS, Cycle};
/// Sweeps, reports and ready experiments.
pub use multiplus_study as study;
pub use multiplus_testbench::{
    AccessStats, Builtin, BusUsage, Checks, Class, Completion, Coverage, CoverageWatch, Delay, Delivery,
    Ending, Error, Evidence, Explanation, Fate, FaultAccount, Latency, LinkUsage, Log, Measurement,
    MessageCounts, NetworkUsage, Op, OpKind, Options, Outcome, Part, Report, Rule, Saturation, Scenario,
    ScenarioBuilder, SignalHandle, Slice, Story, Subject, Switching, Testbench, Usage, UsageWatch, Value,
    Vectors, Violation, strategies,
};
/// Waveforms of a [`Testbench`].
pub use multiplus_wave as wave;
/// The version of proptest that [`strategies`] is written for.
pub use proptest;
