//! What a stimulus has put a block through, as its pins show it. Any legal block can reach every corner.

mod arbiter;
mod interface;
mod switch;
mod tally;

pub use arbiter::ArbiterCorners;
pub use interface::InterfaceCorners;
pub use switch::SwitchCorners;
pub use tally::{Corners, Survey};
