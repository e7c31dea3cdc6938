//! Liu's programmed crossbar: one to three levels of crossbars, each with a manager on a control bus.
//!
//! ```text
//!            control bus ═══╦═══════╦═══════╦═══ manager ── to the bus above
//!                         node 0  node 1  node 2    │ closes and opens crosspoints
//!  three channels each      │││     │││     │││     ▼
//!                         ┌─┴┴┴─────┴┴┴─────┴┴┴───────┐
//!                         │         crossbar          ├≡≡≡ to the crossbar above
//!                         └───────────────────────────┘
//! ```
//!
//! A source asks over the bus, the managers pick and set a free path, and the message goes straight
//! through with no buffer.
//!
//! ```
//! use multiplus_crossbar::{Config, Crossbar, Message};
//! use multiplus_message::SizeCode;
//!
//! let mut crossbar = Crossbar::new(Config::new(8, 64).unwrap());
//! crossbar.start(3, Message { to: 5, size: SizeCode::of(4).unwrap(), tag: 0 });
//! let mut arrived = Vec::new();
//! for cycle in 0..20 {
//!     arrived.extend(crossbar.arrivals().iter().map(|(channel, _)| (cycle, channel.member.index)));
//!     crossbar.tick();
//! }
//! assert_eq!(arrived, [(8, 5), (9, 5), (10, 5), (11, 5)]);
//! ```

mod bus;
mod config;
mod crossbar;
mod manager;
pub mod monitor;
mod netlist;
mod node;
mod probe;
mod topology;

pub use config::{Channel, Config, MAX_LEVELS, MAX_NODES, MAX_RADIX, Member, PATHS};
pub use crossbar::Crossbar;
pub use netlist::Offer;
pub use node::Message;
