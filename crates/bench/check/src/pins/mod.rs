//! Monitors that see only a block's pins, and so can judge one that somebody else wrote.
//!
//! They ask what the rest of the machine needs of a block, and not that it is the paper's to the cycle.

mod arbiter;
mod asking;
mod corners;
mod handshake;
mod interface;
mod judge;
mod memory;
mod phases;
mod serving;
mod switch;
mod transfers;

pub use arbiter::ArbiterWatch;
pub use corners::{ArbiterCorners, Corners, InterfaceCorners, Survey, SwitchCorners};
pub use handshake::Hold;
pub use interface::{InterfaceWatch, Sent};
pub use judge::{Judge, Terms, Watch};
pub use memory::MemoryWatch;
pub use switch::SwitchWatch;
