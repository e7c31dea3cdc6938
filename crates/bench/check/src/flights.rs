//! Many short queues in one pool, which reuses the places that are still in the cache.

const NONE: u32 = u32::MAX;
/// In place of the key of a node that is free. No item has it.
const FREE: u64 = u64::MAX;

#[derive(Debug)]
struct Node<T> {
    key: u64,
    item: T,
    next: u32,
}

/// A queue of items for each key.
#[derive(Debug)]
pub(crate) struct Flights<T> {
    /// The first and the last node of the keys with each hash.
    buckets: Vec<(u32, u32)>,
    nodes: Vec<Node<T>>,
    free: u32,
}

impl<T> Flights<T> {
    /// With room for about this many items.
    pub fn new(room: usize) -> Self {
        Self {
            buckets: vec![(NONE, NONE); room.next_power_of_two()],
            nodes: Vec::with_capacity(room),
            free: NONE,
        }
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.buckets.len() - 1)
    }

    #[inline]
    pub fn push(&mut self, key: u64, item: T) {
        let (node, mut place) = (Node { key, item, next: NONE }, self.free);
        match self.nodes.get_mut(place as usize) {
            Some(free) => self.free = std::mem::replace(free, node).next,
            None => {
                place = self.nodes.len() as u32;
                self.nodes.push(node);
            }
        }
        let bucket = self.bucket(key);
        let (first, last) = &mut self.buckets[bucket];
        *self.nodes.get_mut(*last as usize).map_or(first, |last| &mut last.next) = place;
        *last = place;
    }

    /// Takes the oldest item of `key`.
    #[inline(always)]
    pub fn pop(&mut self, key: u64) -> Option<&T> {
        let bucket = self.bucket(key);
        let (first, last) = &mut self.buckets[bucket];
        let (mut previous, mut place) = (NONE, *first);
        while self.nodes.get(place as usize)?.key != key {
            (previous, place) = (place, self.nodes[place as usize].next);
        }
        let node = &mut self.nodes[place as usize];
        let next = std::mem::replace(&mut node.next, self.free);
        (node.key, self.free) = (FREE, place);
        *self.nodes.get_mut(previous as usize).map_or(first, |previous| &mut previous.next) = next;
        *last = if next == NONE { previous } else { *last };
        Some(&self.nodes[place as usize].item)
    }

    /// The items of `key`, oldest first.
    pub fn queue(&self, key: u64) -> impl Iterator<Item = &T> {
        let first = self.nodes.get(self.buckets[self.bucket(key)].0 as usize);
        let chain = std::iter::successors(first, |node| self.nodes.get(node.next as usize));
        chain.filter(move |node| node.key == key).map(|node| &node.item)
    }

    /// Every item with its key, in no set order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.nodes.iter().filter(|node| node.key != FREE).map(|node| (node.key, &node.item))
    }
}
