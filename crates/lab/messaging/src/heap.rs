//! A first-fit allocator for a range of a node's own memory. Only that node uses it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::access::BURST;

/// Blocks begin and end at multiples of 128. Each map gives the end of a block by its start.
#[derive(Debug)]
pub(crate) struct Heap {
    free: BTreeMap<u32, u32>,
    used: BTreeMap<u32, u32>,
}

fn rounded(size: u32) -> Option<u32> {
    size.max(1).checked_next_multiple_of(BURST)
}

impl Heap {
    pub fn new(offsets: Range<u32>) -> Self {
        Self { free: [(offsets.start, offsets.end)].into(), used: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    pub fn allocate(&mut self, size: u32) -> Option<u32> {
        let size = rounded(size)?;
        let (&start, _) = self.free.iter().find(|&(start, end)| end - start >= size)?;
        self.take(start, size);
        self.used.insert(start, start + size);
        Some(start)
    }

    /// Makes a block longer where it lies, if what follows it is free.
    pub fn grow(&mut self, start: u32, size: u32) -> bool {
        let end = self.used[&start];
        let Some(more) = rounded(size).map(|size| size - (end - start)) else { return false };
        let fits = self.free.get(&end).is_some_and(|limit| limit - end >= more);
        if fits {
            self.take(end, more);
            self.used.insert(start, end + more);
        }
        fits
    }

    fn take(&mut self, start: u32, size: u32) {
        let rest = self.free.remove(&start).filter(|&end| end > start + size);
        self.free.extend(rest.map(|end| (start + size, end)));
    }

    pub fn free(&mut self, start: u32) {
        let end = self.used.remove(&start).expect("a block is freed once");
        let end = self.free.remove(&end).unwrap_or(end);
        let before = self.free.range(..start).next_back().filter(|&(_, &end)| end == start);
        self.free.insert(before.map_or(start, |(&start, _)| start), end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_grow_in_place_and_free_ones_merge() {
        let mut heap = Heap::new(1024..2048);
        let [a, b, c] = [0, 129, 128].map(|size| heap.allocate(size).unwrap());
        assert_eq!([a, b, c], [1024, 1152, 1408]);
        assert!(!heap.grow(b, 384) && !heap.grow(c, 641) && heap.grow(c, 640));
        assert_eq!((heap.allocate(1), heap.allocate(u32::MAX)), (None, None));
        [a, c, b].into_iter().for_each(|block| heap.free(block));
        assert!(heap.is_empty());
        assert_eq!(heap.allocate(1024), Some(1024));
    }
}
