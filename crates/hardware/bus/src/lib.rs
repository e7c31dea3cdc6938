//! The bus of a Multiplus cluster: an asynchronous version of SPARC MBus.
//!
//! ```text
//! request         _/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\____
//! grant           ____/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\_
//! address_strobe  _______/‾‾‾‾‾\______________________
//! data_strobe     ___________________/‾‾‾‾‾\__________
//! ack             __________/‾‾‾‾‾\_____/‾‾‾‾‾\_______
//! ad              -------<word >--------<data >-------   (a read)
//! ```
//!
//! With no synchronisers ([`Timing::is_synchronous`]) it is a synchronous bus, as MBus itself is.
//! Each `ack` then lasts one cycle, answers the strobe last taken, and takes the present one:
//!
//! ```text
//! address_strobe  ___/‾‾‾\________________
//! data_strobe     _______/‾‾‾‾‾‾‾\________
//! ack             _______/‾‾‾‾‾‾‾‾‾‾‾\____
//! ad              ---<wrd>---< 0 X 1 >----   (a read of two beats)
//! ```
//!
//! A [`Backplane`] holds the wires and the synchronisers through which every receiver sees
//! them. [`Master`], [`Slave`] and [`Arbiter`] are the state machines on it:
//!
//! ```
//! use multiplus_bus::*;
//! use multiplus_message::{Address, Word};
//!
//! let (timing, mut bus) = (Timing::default(), Backplane::new(Decoder::new(0, 8, false), 2));
//! let (mut arbiter, mut master, mut slave) = (Arbiter::default(), Master::default(), Slave::default());
//! let (request, mut burst) = (Some(Word::read(Address::new(3, 0), 8)), [0; 8]);
//! let mut now = 0;
//! while !master.response().done {
//!     arbiter = arbiter.next(bus.seen_requests());
//!     master = master.next(now, request, &bus.master_inputs(0), &mut burst, &timing);
//!     slave = slave.next(now, &bus.slave_inputs(3), WaitStates::None, &timing, |_| Answer::data(42));
//!     bus.clock();
//!
//!     bus.drive_grant(arbiter.grant());
//!     bus.drive_master(0, &master.outputs());
//!     bus.drive_slave(3, &slave.outputs());
//!     bus.publish();
//!     now += 1;
//! }
//! assert_eq!((u64::from_be_bytes(burst), now), (42, 31));
//! ```
//!
//! Each state machine is one table over lanes. Those three take it with one lane, and a machine's
//! [`Buses`] with a lane for every module of 16 buses.

mod arbiter;
mod backplane;
mod backplanes;
mod bank;
mod force;
mod levels;
mod masks;
mod master;
mod protocol;
mod slave;
mod wires;

pub use arbiter::{Arbiter, ArbiterInputs, ArbiterOutputs, Arbiters};
pub use backplane::Backplane;
pub use backplanes::Bus;
pub use bank::{Buses, Clients, MasterWire, Module, Receiver};
pub use force::{Force, Line};
pub use masks::{Masks, Modules};
pub use master::{Master, MasterInputs, MasterOutputs, MasterState, Response};
pub use protocol::{
    Completions, DMA_MODULE, DMA_SLAVE, Decoder, INTERFACE_MODULE, INTERFACE_SLAVE, MEMBERS, MODULES, SLAVES,
    Status, Timing,
};
pub use slave::{Answer, Slave, SlaveInputs, SlaveOutputs, SlaveState, Transfer, WaitStates};
pub use wires::{LaneWires, Wires};
