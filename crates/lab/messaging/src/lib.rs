//! Software for the nodes of the Multiplus model: [`sync`], [`pvm`] and [`deck`], and [`applications`]
//! of those.
//!
//! Every datum and every synchronisation passes through the modelled memories, buses and networks.
//! Nodes are named by their [rank](multiplus_program::Node::rank) in the program's team.
//!
//! No word has two writers at a time, and none is reused before its last write is confirmed. So an
//! access that ends in a parity error or a time-out is simply made again.

mod access;
pub mod applications;
pub mod deck;
mod heap;
pub mod pvm;
pub mod sync;

/// The libraries keep to this much of each node's memory, and programs have what lies below it.
const LIBRARY: std::ops::Range<u32> = 16 * MIB..63 * MIB;
const MIB: u32 = 1 << 20;
