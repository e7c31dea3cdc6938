//! Multiplus switches, wired into an inverted n-cube of 2 to 32,768 ports.
//!
//! Switches are clocked 256 or 512 at a time, as the lanes of a word, and a word in which nothing
//! moves sleeps.
//!
//! ```
//! use multiplus_fabric::Fabric;
//! use multiplus_message::{Header, Packet};
//! use multiplus_route::Cube;
//!
//! let cube = Cube::new(8).unwrap();
//! let mut fabric = Fabric::new(cube, 16);
//! let message = Header { peer: 5, ..Header::default() }.packets();
//! let (mut sent, mut arrived) = (0, Vec::new());
//! for _cycle in 0..10 {
//!     fabric.offer(3, message.get(sent).copied());
//!     fabric.settle();
//!     fabric.visit_entering(|_port, _packet| sent += 1);
//!     fabric.visit_leaving(|port, packet| arrived.push((port, packet)));
//!     fabric.tick();
//! }
//! assert_eq!(arrived.len(), 4);
//! assert_eq!((arrived[0].0, cube.source_of(arrived[0].1)), (5, 3));
//! ```

mod disturbance;
mod edge;
mod fabric;
mod gated;
mod group;
mod joined;
mod layout;
mod pins;
mod ports;
mod probe;
mod reservations;
mod sockets;
mod variant;
mod wires;
mod words;

pub use disturbance::Disturbance;
pub use fabric::{Fabric, MAX_DEPTH, MAX_PORTS_TIMES_DEPTH};
pub use group::{GROUP, PortBits, PortValues};
pub use layout::OverLanes;
pub use multiplus_message::LONGEST_MESSAGE;
pub use multiplus_rtl::{Vector, Vectors};
pub use multiplus_switch::{Standing, Switching};
pub use pins::{LinkWires, Pins};
pub use reservations::RequestState;
pub use variant::{SwitchDesign, Variant};
pub use wires::LinkState;
