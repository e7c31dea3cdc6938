//! Waiting without counting.

use crate::{Cycle, NEVER};

const BUCKETS: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Node {
    due: Cycle,
    previous: u32,
    next: u32,
}

/// One alarm for each of a fixed number of owners, on a timing wheel that never allocates.
#[derive(Clone, Debug)]
pub struct Alarms {
    /// The head of each bucket's circular list, then a node for each owner.
    nodes: Vec<Node>,
    armed: usize,
}

impl Alarms {
    /// `owners` alarms, none set.
    pub fn new(owners: usize) -> Self {
        let alone = |index: usize| Node { due: NEVER, previous: index as u32, next: index as u32 };
        Self { nodes: (0..BUCKETS + owners).map(alone).collect(), armed: 0 }
    }

    /// Whether any is set.
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.armed > 0
    }

    /// Replaces the owner's alarm. [`NEVER`] clears it.
    #[inline(always)]
    pub fn set(&mut self, owner: usize, due: Cycle) {
        let index = BUCKETS + owner;
        let old = self.nodes[index];
        if old.due == due {
            return;
        }
        if old.due != NEVER {
            self.nodes[old.previous as usize].next = old.next;
            self.nodes[old.next as usize].previous = old.previous;
            self.armed -= 1;
        }
        self.nodes[index].due = due;
        if due != NEVER {
            let head = due as usize % BUCKETS;
            let next = std::mem::replace(&mut self.nodes[head].next, index as u32);
            self.nodes[next as usize].previous = index as u32;
            self.nodes[index] = Node { due, previous: head as u32, next };
            self.armed += 1;
        }
    }

    /// Clears each alarm that is set for exactly `now`, and passes its owner to `wake`.
    #[inline(always)]
    pub fn ring(&mut self, now: Cycle, wake: impl FnMut(usize)) {
        let head = now as usize % BUCKETS;
        if self.armed > 0 && self.nodes[head].next as usize != head {
            self.ring_bucket(head, now, wake);
        }
    }

    #[inline]
    fn ring_bucket(&mut self, head: usize, now: Cycle, mut wake: impl FnMut(usize)) {
        let mut index = self.nodes[head].next as usize;
        while index != head {
            let node = self.nodes[index];
            if node.due == now {
                self.set(index - BUCKETS, NEVER);
                wake(index - BUCKETS);
            }
            index = node.next as usize;
        }
    }

    /// The earliest alarm, or `limit` if that is earlier. None may be set before `now`.
    pub fn earliest(&self, now: Cycle, limit: Cycle) -> Cycle {
        let mut earliest = limit;
        if self.armed == 0 {
            return earliest;
        }
        for cycle in now..now + BUCKETS as Cycle {
            if earliest <= cycle {
                break;
            }
            let head = cycle as usize % BUCKETS;
            let mut index = self.nodes[head].next as usize;
            while index != head {
                earliest = earliest.min(self.nodes[index].due);
                index = self.nodes[index].next as usize;
            }
        }
        earliest
    }
}
