//! Header-shifting routing, and the wiring of the inverted n-cube.
//!
//! Each switch routes on bit 0 of the route packet, shifts the packet right, and puts the number
//! of the input port in at the top. The destination is used up as the source is recorded:
//!
//! ```
//! use multiplus_message::Packet;
//! use multiplus_route::Cube;
//!
//! let cube = Cube::new(8).unwrap();
//! let mut route = Packet::new(0b101_u8);
//! for hop in cube.path(0b011, 0b101) {
//!     assert_eq!(hop.output, usize::from(route.data() & 1));
//!     route = cube.shifted(route, hop.input);
//! }
//! assert_eq!(cube.source_of(route), 0b011);
//! ```

mod cube;
mod partition;
mod shift;

pub use cube::{Cube, Hop, Link, MAX_PORTS, SwitchId};
pub use partition::Partition;
pub use shift::shift_route;
