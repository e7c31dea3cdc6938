//! The building blocks that every part of the Multiplus model is written with.
//!
//! A [`Block`] is registers between named [`Wires`]. Like blocks sit in a [`Bank`], which a [`Wiring`]
//! connects, and a [`Socket`] gives a place to another block with the same wires.
//! A *cell*, such as a [`Fifo`] or a [`Synchroniser`], is a part that blocks are built from.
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
mod backlog;
mod bank;
mod bits;
mod block;
mod fifo;
mod lanes;
mod long_fifo;
mod mask;
mod packed;
mod probe;
mod schedule;
mod socket;
mod synchroniser;
mod table;
mod vector;
mod wires;

pub use alarm::Alarms;
pub use bank::{Bank, Net, Wiring};
pub use bits::Bits;
pub use block::{Block, Edge, latch};
pub use fifo::Fifo;
pub use lanes::{Lanes, Wide};
pub use long_fifo::{LongFifo, SHIFTING_SLOTS};
pub use mask::{bit, ones, set_bit};
pub use packed::{Packed, transposed};
pub use probe::{Caption, Design, Detail, Format, LaneProbe, Named, Names, OneLane, Probe, Signal};
pub use schedule::Schedule;
pub use socket::{Replacement, Socket, Sockets};
pub use synchroniser::{Jitter, MAX_SYNC_STAGES, Synchroniser, mix};
pub use table::{OneHot, Row, Table};
pub use vector::{Build, Vector, Vectors};
pub use wires::{Wire, Wires};

/// A count of clock cycles, from 0 at reset.
pub type Cycle = u64;

/// The alarm of a block that waits for nothing.
pub const NEVER: Cycle = Cycle::MAX;

/// The clock period: the interfaces run at 25 MHz.
pub const CYCLE_NS: u64 = 40;
