//! All the buses of a machine. No module is scheduled or woken: 16 buses take their tables' rows
//! at once, and only a lane that takes one has its datapath touched.

mod buses;
mod clock;
mod command;
mod forces;
mod group;
mod master_wires;
mod pins;
mod set;

pub use buses::Buses;
pub use command::{Clients, Receiver};
pub use master_wires::MasterWire;
pub use pins::Module;
