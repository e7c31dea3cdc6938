//! Switches with the buffers that Tamir and Frazier compare in *High-Performance Multi-Queue Buffers for VLSI
//! Communication Switches*. Each is a [`LaneSwitch`](multiplus_switch::LaneSwitch), made of the same cells.
//!
//! ```text
//! in_0 ──▶ buffer 0 ──┬──▶ control 0 ──▶ out_0
//!                     ╳
//! in_1 ──▶ buffer 1 ──┴──▶ control 1 ──▶ out_1
//! ```
//!
//! ```
//! use multiplus_fabric::Fabric;
//! use multiplus_route::{Cube, Link};
//!
//! let fabric = Fabric::of_variant(Cube::new(8).unwrap(), 16, multiplus_variants::damq());
//! assert!(fabric.sent(Link { level: 0, line: 3 }).ready, "an empty buffer takes a packet at once");
//! ```

mod buffer;
mod fifo;
mod queues;
mod shared;
mod split;
mod steering;
mod switch;

use multiplus_fabric::{SwitchDesign, Variant};
use multiplus_rtl::Vector;

pub use buffer::Buffer;
pub use fifo::OneQueue;
pub use shared::SharedQueues;
pub use split::SplitQueues;
pub use switch::InputBuffered;

macro_rules! variants {
    ($($(#[$doc:meta])+ $name:ident: $buffer:ident,)+) => {$(
        $(#[$doc])+
        // Its nine kinds of word are then compiled here alone.
        #[inline(never)]
        pub fn $name() -> Variant {
            struct Design;
            impl SwitchDesign for Design {
                type Switch<V: Vector, const N: usize> = InputBuffered<$buffer<V, N>, V, N>;
            }
            Variant::of::<Design>(stringify!($name))
        }
    )+};
}

variants! {
    /// A FIFO on each input.
    input: OneQueue,
    /// Statically allocated and fully connected: a fixed queue for each pair of input and output. The depth must be
    /// at least 2.
    safc: SplitQueues,
    /// Dynamically allocated multi-queue: on each input, one buffer that a queue for each output shares.
    damq: SharedQueues,
}
