//! The building blocks that every part of the Multiplus model is written with.
//!
//! A *block* is a `Copy` struct of registers with two functions: `outputs(registers)` and
//! `next(registers, inputs)`. Outputs never see inputs, so a tick has two phases: every block
//! takes its next state from the wires, then publishes its outputs. RAM stays outside the
//! registers and is lent to `next`.
//!
//! A block whose state did not change sleeps until an input changes or its alarm rings:
//!
//! ```
//! use multiplus_rtl::{Schedule, latch};
//!
//! let mut counters = [0_u8, 2];
//! let mut schedule = Schedule::new(counters.len());
//! for _cycle in 0..2 {
//!     schedule.evaluate(|id| {
//!         let next = counters[id].saturating_sub(1);
//!         latch(&mut counters[id], next)
//!     });
//! }
//! assert_eq!(schedule.awake(), [1], "counter 0 never moved, so it sleeps");
//! ```

mod alarm;
mod bits;
mod fifo;
mod lanes;
mod mask;
mod probe;
mod schedule;
mod synchroniser;

pub use alarm::Alarms;
pub use bits::Bits;
pub use fifo::Fifo;
pub use lanes::{Lanes, Wide};
pub use mask::{bit, ones, set_bit};
pub use probe::{Design, Format, LaneProbe, Named, Names, OneLane, Probe, Signal};
pub use schedule::{Schedule, Sleeper, latch};
pub use synchroniser::{Jitter, MAX_SYNC_STAGES, Synchroniser, mix};

/// A count of clock cycles, from 0 at reset.
pub type Cycle = u64;

/// The alarm of a block that waits for nothing.
pub const NEVER: Cycle = Cycle::MAX;

/// The clock period: the interfaces run at 25 MHz.
pub const CYCLE_NS: u64 = 40;
