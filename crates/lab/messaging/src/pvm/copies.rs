//! Room for copied messages: a ring for each sender, in the receiver's memory.
//!
//! A position counts bytes from the ring's first use. Both ends work out each message's place from
//! the sizes alone, and the receiver tells the sender how far it has freed.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use multiplus_message::Address;
use multiplus_program::{AccessError, Node};

use super::layout::{COPIES, FREED};
use crate::access::{BURST, at, write};

#[derive(Debug, Default)]
struct Outgoing {
    end: u64,
    freed: u64,
}

#[derive(Debug, Default)]
struct Incoming {
    end: u64,
    told: u64,
    /// The end of each message from the oldest that is in use on, and whether it is freed.
    messages: VecDeque<(u64, bool)>,
}

#[derive(Debug)]
pub(super) struct Copies {
    node: Node,
    ring_bytes: u64,
    outgoing: BTreeMap<usize, Outgoing>,
    incoming: BTreeMap<usize, Incoming>,
}

/// The positions of a message that follows `end`. It never wraps.
fn place(end: u64, size: u32, ring_bytes: u64) -> Range<u64> {
    let size = u64::from(size.max(1).next_multiple_of(BURST));
    let start = if end % ring_bytes + size <= ring_bytes { end } else { end.next_multiple_of(ring_bytes) };
    start..start + size
}

impl Copies {
    pub fn new(node: &Node) -> Self {
        let ring_bytes = (COPIES.len() / node.team().len().next_power_of_two()) as u64;
        Self { node: node.clone(), ring_bytes, outgoing: BTreeMap::new(), incoming: BTreeMap::new() }
    }

    fn offset(&self, sender: usize, position: u64) -> u32 {
        COPIES.start + (sender as u64 * self.ring_bytes + position % self.ring_bytes) as u32
    }

    /// Takes room at a receiver, if there is any.
    pub async fn reserve(&mut self, to: usize, size: u32) -> Result<Option<Address>, AccessError> {
        let (node, ring) = (&self.node, self.outgoing.entry(to).or_default());
        let positions = place(ring.end, size, self.ring_bytes);
        if positions.end - ring.freed > self.ring_bytes {
            ring.freed = node.read_u64(node.own(FREED + 8 * to as u32)).await?;
        }
        if positions.end - ring.freed > self.ring_bytes {
            return Ok(None);
        }
        ring.end = positions.end;
        Ok(Some(at(node, to, self.offset(node.rank(), positions.start))))
    }

    /// The offset of a sender's next message, and its end, by which it is freed.
    pub fn accept(&mut self, from: usize, size: u32) -> (u32, u64) {
        let ring = self.incoming.entry(from).or_default();
        let positions = place(ring.end, size, self.ring_bytes);
        ring.end = positions.end;
        ring.messages.push_back((positions.end, false));
        (self.offset(from, positions.start), positions.end)
    }

    pub async fn free(&mut self, from: usize, end: u64) -> Result<(), AccessError> {
        let (node, ring) = (&self.node, self.incoming.entry(from).or_default());
        let index = ring.messages.partition_point(|&(other, _)| other < end);
        ring.messages[index].1 = true;
        let prefix = ring.messages.iter().take_while(|(_, is_freed)| *is_freed).count();
        match ring.messages.drain(..prefix).next_back() {
            Some((freed, _)) if freed - ring.told >= self.ring_bytes / 4 => {
                ring.told = freed;
                write(node, at(node, from, FREED + 8 * node.rank() as u32), &freed.to_be_bytes()).await
            }
            _ => Ok(()),
        }
    }
}
