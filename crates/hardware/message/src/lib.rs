//! What travels on the links and buses of Multiplus: packets, headers and address words.
//!
//! ```text
//! | route | size | size | tag | preamble: 8 packets | data: 1 to 128 packets |
//! |<------- every message --->|<--- transactions -->|<-- where there are -->|
//! ```
//!
//! ```
//! use multiplus_message::{Kind, SizeCode};
//!
//! let size = SizeCode::of(Kind::Write.packets(8)).unwrap();
//! assert_eq!(size.packets(), 20);
//! // One damaged copy of the size is outvoted.
//! assert_eq!(SizeCode::vote(size.byte() ^ 0x10, size.byte()), size);
//! ```

mod address;
mod header;
mod packet;
mod size;
mod word;

pub use address::{Address, MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};
pub use header::{HEADER_PACKETS, Header, Kind, PREAMBLE_PACKETS, Tag};
pub use packet::Packet;
pub use size::{LENGTHS, LONGEST_MESSAGE, SizeCode, vote};
pub use word::{Burst, MAX_BURST, Word};
