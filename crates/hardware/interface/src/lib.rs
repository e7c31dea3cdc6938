//! The network interface (NI) of Multiplus, and its DMA controller.
//!
//! A cluster has one [`Interface`] for each bus, and one [`Dma`]. An interface is a set of
//! independent state machines that share RAM:
//!
//! ```text
//!        ┌─▶ acceptor ──▶ slots, with timers ──▶ serialiser ──▶ tx link
//!  bus ──┤                    ▲                     ▲
//!        └── server ◀─────────┼─── reply buffer ────┘
//!              ▲              │
//!        receive memory ◀── deserialiser ◀───────────────────── rx link
//! ```
//!
//! Here a read arrives from cluster 1 of 2, and the interface asks for its bus:
//!
//! ```
//! use multiplus_interface::{Config, Inputs, Interface};
//! use multiplus_message::{Address, Header, Kind, Packet, Tag, Word};
//!
//! let mut interface = Interface::new(Config::new(2));
//! let tag = Tag { kind: Kind::Read, ..Tag::default() };
//! let header = Header { peer: 0x80, size: Kind::Read.size(8), tag }.packets();
//! let preamble = Word::read(Address::new(0, 0), 8).0.to_be_bytes().map(Packet::new);
//! let mut packets = header.into_iter().chain(preamble);
//! for now in 0..14 {
//!     interface.clock(now, &Inputs { rx: packets.next(), ..Inputs::default() });
//! }
//! assert!(interface.master_outputs().request);
//! ```

mod acceptor;
mod bank;
mod channel;
mod config;
mod core;
mod descriptor;
mod deserialiser;
mod dma;
mod interface;
mod ram;
mod serialiser;
mod server;
mod slot;
mod slots;

pub use self::core::{Core, CoreInputs};
pub use bank::{InterfaceWiring, Interfaces, Readers};
pub use channel::{Channel, DmaState};
pub use config::{CLOCK_RATIOS, Config, MAX_DMA_BLOCKS, MAX_RECEIVE_SLOTS, MAX_REPLY_BUFFERS, WhenFull};
pub use descriptor::{Descriptor, DmaStatus};
pub use deserialiser::{Counters, ReceiverState};
pub use dma::{Dma, DmaInputs, DmaOutputs};
pub use interface::{Inputs, Interface, Outputs};
pub use serialiser::SenderState;
pub use server::ServerState;
pub use slot::{Arrival, Command, SLOTS, Slot, SlotInputs, SlotState};
