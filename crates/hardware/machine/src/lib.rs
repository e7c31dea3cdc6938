//! The Multiplus machine: processors, memories, buses and interfaces in clusters, and the two
//! networks that join them.
//!
//! ```
//! use multiplus_machine::{Config, Machine, MasterId, Side};
//! use multiplus_message::{Address, Word};
//!
//! let mut machine = Machine::new(&Config::new(128));
//! let node = MasterId::node(0);
//! let address = Address::new(1023, 0x100);
//! for (word, data) in [(Word::write(address, 2), &[0xca, 0xfe][..]), (Word::read(address, 2), &[0, 0])] {
//!     machine.start(node, Side::Data, word, data);
//!     while machine.finished().next().is_none() {
//!         machine.tick();
//!     }
//!     machine.tick();
//! }
//! assert_eq!(machine.burst(node)[..2], [0xca, 0xfe]);
//! ```

mod clients;
mod cluster;
mod config;
mod ids;
mod machine;
mod memory;
mod memory_core;
mod observe;
mod probe;
mod processor;
mod sockets;
mod storage;
mod tick;

pub use config::Config;
pub use ids::{BusId, MasterId, Place, Side};
pub use machine::Machine;
pub use memory::{Memory, MemoryInputs, MemoryOutputs, MemoryPort};
pub use memory_core::NodePortState;
pub use probe::Part;
pub use processor::ProcessorState;
pub use storage::{Storage, Store};
