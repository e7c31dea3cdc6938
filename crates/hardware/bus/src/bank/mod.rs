//! All the buses of a machine. No module is scheduled or woken: eight buses take their tables' rows
//! at once, and only a lane that takes one has its datapath touched.

mod buses;
mod clock;
mod group;
mod pins;
mod set;

pub use buses::Buses;
pub use clock::{Clients, Receiver};
pub use pins::Module;
pub use set::BusSet;
