//! Locks, barriers and queues for a program's team, from reads and writes alone.
//!
//! Each member makes its own handle with the same arguments, once, and keeps it. The `offset` is a
//! multiple of 128, and what lies there must be zeros in every member's memory. A member waits only on
//! its own memory. Parity errors and time-outs are tried again, and a bus error is returned.

mod barrier;
mod lock;
mod queue;

pub use barrier::Barrier;
pub use lock::Lock;
use multiplus_message::NODE_BYTES;
use multiplus_program::Node;
pub use queue::Queue;

use crate::access::BURST;

#[track_caller]
fn reserve(node: &Node, owner: &'static str, offset: u32, bytes: u32) {
    assert!(offset.is_multiple_of(BURST), "the offset {offset:#x} is not a multiple of 128");
    assert!(offset.saturating_add(bytes) <= NODE_BYTES, "{bytes} bytes at {offset:#x} leave a node's memory");
    if let Err(overlap) = node.reserve(owner, offset..offset + bytes) {
        panic!("{overlap}");
    }
}

/// The height of a binary tree over so many members.
fn levels(members: usize) -> u32 {
    members.next_power_of_two().ilog2()
}
