//! A ring for each pair of members, in the receiver's memory.

use std::collections::VecDeque;

use multiplus_message::MAX_BURST;
use multiplus_program::{AccessError, Node, Watch};

use super::reserve;
use crate::access::{BURST, at, read, read_array, write};

/// A queue on each member, to which every member can push. One sender's entries keep their order.
///
/// A push is two writes: the entry, and then the sender's count of pushes. The receiver tells a
/// sender its count of pops after each half of the ring.
#[derive(Debug)]
pub struct Queue {
    node: Node,
    /// The offsets of a byte for each sender, of a byte for each receiver, and of the rings.
    counts: u32,
    credits: u32,
    rings: u32,
    entry_bytes: u32,
    slots: u8,
    watch: Watch,
    peers: Vec<Peer>,
    /// The sender of each entry that has been seen and not popped.
    ready: VecDeque<usize>,
}

/// Counts of entries, modulo 256.
#[derive(Clone, Copy, Debug, Default)]
struct Peer {
    pushed: u8,
    credited: u8,
    seen: u8,
    popped: u8,
}

impl Queue {
    /// This member's handle. Each sender has `slots` entries of `entry_bytes` at each receiver.
    ///
    /// # Panics
    /// Unless both are powers of two up to 128, and `offset` is a multiple of 128 with room after it
    /// that no other handle has had.
    #[track_caller]
    pub fn new(node: &Node, offset: u32, entry_bytes: usize, slots: usize) -> Self {
        let is_fit = |number: usize| number.is_power_of_two() && number <= MAX_BURST;
        assert!(is_fit(entry_bytes) && is_fit(slots), "entry bytes and slots are powers of two up to 128");
        reserve(node, "a `Queue`", offset, Self::bytes(node.team().len(), entry_bytes, slots));
        Self::within_library(node, offset, entry_bytes, slots)
    }

    /// The same, in memory that a library has reserved.
    pub(crate) fn within_library(node: &Node, offset: u32, entry_bytes: usize, slots: usize) -> Self {
        let members = node.team().len();
        let table = (members as u32).next_multiple_of(BURST);
        Self {
            node: node.clone(),
            counts: offset,
            credits: offset + table,
            rings: offset + 2 * table,
            entry_bytes: entry_bytes as u32,
            slots: slots as u8,
            watch: node.watch(offset..offset + 2 * table),
            peers: vec![Peer::default(); members],
            ready: VecDeque::new(),
        }
    }

    /// The memory that it takes on each of so many members.
    pub fn bytes(members: usize, entry_bytes: usize, slots: usize) -> u32 {
        (2 * members.next_multiple_of(MAX_BURST) + members * entry_bytes * slots) as u32
    }

    /// Whether a push to this rank would not wait.
    ///
    /// # Panics
    /// If the team has no such rank.
    pub async fn has_room(&mut self, to: usize) -> Result<bool, AccessError> {
        assert!(to < self.peers.len(), "a team of {} has no rank {to}", self.peers.len());
        let peer = &mut self.peers[to];
        if peer.pushed.wrapping_sub(peer.credited) == self.slots {
            [peer.credited] = read_array(&self.node, self.node.own(self.credits + to as u32)).await?;
        }
        Ok(peer.pushed.wrapping_sub(peer.credited) < self.slots)
    }

    /// Waits for room, and pushes an entry. Any bytes of the slot that follow it are undefined.
    ///
    /// # Panics
    /// If the team has no such rank, or the entry is longer than a slot.
    pub async fn push(&mut self, to: usize, entry: &[u8]) -> Result<(), AccessError> {
        assert!(entry.len() <= self.entry_bytes as usize, "an entry has at most {} bytes", self.entry_bytes);
        while !self.has_room(to).await? {
            self.changed().await;
        }
        let (node, mut burst) = (&self.node, [0; MAX_BURST]);
        burst[..entry.len()].copy_from_slice(entry);
        let slot = self.slot(node.rank(), self.peers[to].pushed);
        write(node, at(node, to, slot), &burst[..entry.len().next_power_of_two()]).await?;
        let pushed = &mut self.peers[to].pushed;
        *pushed = pushed.wrapping_add(1);
        write(node, at(node, to, self.counts + node.rank() as u32), &[*pushed]).await
    }

    /// Fills `entry` from the next slot, if there is one, and gives its sender's rank.
    ///
    /// # Panics
    /// If `entry` is longer than a slot.
    pub async fn try_pop(&mut self, entry: &mut [u8]) -> Result<Option<usize>, AccessError> {
        assert!(entry.len() <= self.entry_bytes as usize, "an entry has at most {} bytes", self.entry_bytes);
        if self.ready.is_empty() {
            self.scan().await?;
        }
        let Some(from) = self.ready.pop_front() else { return Ok(None) };
        let node = &self.node;
        read(node, node.own(self.slot(from, self.peers[from].popped)), entry).await?;
        let popped = &mut self.peers[from].popped;
        *popped = popped.wrapping_add(1);
        if popped.is_multiple_of(self.slots.div_ceil(2)) {
            write(node, at(node, from, self.credits + node.rank() as u32), &[*popped]).await?;
        }
        Ok(Some(from))
    }

    /// Like [`try_pop`](Self::try_pop), but waits for an entry.
    pub async fn pop(&mut self, entry: &mut [u8]) -> Result<usize, AccessError> {
        loop {
            if let Some(from) = self.try_pop(entry).await? {
                return Ok(from);
            }
            self.changed().await;
        }
    }

    /// Waits until an entry or room may have come since the last wait. Look for both before the next.
    pub async fn changed(&mut self) {
        self.watch.changed().await;
    }

    fn slot(&self, sender: usize, count: u8) -> u32 {
        self.rings
            + (sender as u32 * u32::from(self.slots) + u32::from(count % self.slots)) * self.entry_bytes
    }

    /// Reads every sender's count.
    async fn scan(&mut self) -> Result<(), AccessError> {
        let mut counts = [0; MAX_BURST];
        for (first, peers) in (0..).step_by(MAX_BURST).zip(self.peers.chunks_mut(MAX_BURST)) {
            read(&self.node, self.node.own(self.counts).plus(first), &mut counts[..peers.len()]).await?;
            for ((from, peer), count) in (first..).zip(peers).zip(counts) {
                let new = count.wrapping_sub(std::mem::replace(&mut peer.seen, count));
                self.ready.extend(std::iter::repeat_n(from, new.into()));
            }
        }
        Ok(())
    }
}
