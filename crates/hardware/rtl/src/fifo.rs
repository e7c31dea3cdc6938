//! A first-in, first-out buffer over lanes.

use std::hash::{Hash, Hasher};
use std::hint::black_box;

use crate::{Bits, Lanes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Slot<L, const N: usize> {
    filled: L,
    data: Bits<L, N>,
}

impl<L: Lanes, const N: usize> Slot<L, N> {
    const EMPTY: Self = Self { filled: L::LOW, data: Bits::ZERO };
}

/// A shift-register FIFO of `N`-bit entries. The head is slot 0, and an empty slot holds zero.
///
/// A clock edge visits only the slots that some lane has filled, so depth costs nothing until
/// it is used.
///
/// ```
/// use multiplus_rtl::{Bits, Fifo};
///
/// let mut fifo = Fifo::<bool, 9>::new(2);
/// fifo.clock(true, &Bits::splat(7), false);
/// fifo.clock(true, &Bits::splat(8), false);
/// assert!(fifo.full());
/// fifo.clock(false, &Bits::ZERO, true);
/// assert_eq!(fifo.head().lane(0), 8);
/// ```
#[derive(Clone, Debug)]
pub struct Fifo<L, const N: usize> {
    /// The slots used so far, and at least one empty slot above them.
    slots: Vec<Slot<L, N>>,
    /// How many slots are filled in the fullest lane.
    used: usize,
    depth: usize,
}

impl<L: Lanes, const N: usize> Fifo<L, N> {
    /// An empty FIFO.
    ///
    /// # Panics
    /// If `depth` is zero.
    pub fn new(depth: usize) -> Self {
        assert!(depth > 0, "a FIFO needs at least one slot");
        let mut slots = Vec::with_capacity(depth + 1);
        slots.push(Slot::EMPTY);
        Self { slots, used: 0, depth }
    }

    /// How many entries it can hold.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// High where it is not empty.
    #[inline(always)]
    pub fn valid(&self) -> L {
        self.slots[0].filled
    }

    /// High where every slot is filled.
    #[inline(always)]
    pub fn full(&self) -> L {
        self.slots[self.used.min(self.depth - 1)].filled
    }

    /// The oldest entry.
    #[inline(always)]
    pub fn head(&self) -> &Bits<L, N> {
        &self.slots[0].data
    }

    /// The entries of one lane, oldest first.
    pub fn entries(&self, lane: usize) -> impl Iterator<Item = u64> {
        let filled = self.slots.iter().take_while(move |slot| slot.filled.lane(lane));
        filled.map(move |slot| slot.data.lane(lane))
    }

    /// The slots that any lane has filled, from the head: where each is filled, and its entry.
    pub fn slots(&self) -> impl Iterator<Item = (L, &Bits<L, N>)> {
        self.slots[..self.used].iter().map(|slot| (slot.filled, &slot.data))
    }

    /// A clock edge. A pop while empty does nothing, and a push that finds no room is lost.
    #[inline(always)]
    pub fn clock(&mut self, push: L, data: &Bits<L, N>, pop: L) {
        let slots = &mut self.slots[..=self.used];
        let mut unplaced = push;
        for index in 0..self.used {
            // Seen through, the loop would carry each `above` to the next round by way of the stack.
            let Some([slot, above]) = black_box(slots[index..].first_chunk_mut()) else { break };
            let kept = pop.mux(above.filled, slot.filled);
            let write = unplaced & !kept;
            unplaced = unplaced & kept;
            slot.filled = kept | write;
            for wire in 0..N {
                let shifted = pop.mux(above.data.0[wire], slot.data.0[wire]);
                slot.data.0[wire] = shifted | write & data.0[wire];
            }
        }
        if self.used < self.depth && unplaced.any() {
            slots[self.used] = Slot { filled: unplaced, data: Bits::mux(unplaced, data, &Bits::ZERO) };
            self.used += 1;
            if self.slots.len() == self.used {
                self.slots.push(Slot::EMPTY);
            }
        } else if self.used > 0 && !slots[self.used - 1].filled.any() {
            self.used -= 1;
        }
    }

    fn contents(&self) -> (usize, &[Slot<L, N>]) {
        (self.depth, &self.slots[..self.used])
    }
}

impl<L: Lanes, const N: usize> PartialEq for Fifo<L, N> {
    fn eq(&self, other: &Self) -> bool {
        self.contents() == other.contents()
    }
}

impl<L: Lanes, const N: usize> Eq for Fifo<L, N> {}

impl<L: Lanes + Hash, const N: usize> Hash for Fifo<L, N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.contents().hash(state);
    }
}
