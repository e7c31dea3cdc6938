//! What a FIFO must hold.

use multiplus_rtl::{Bits, Lanes};

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<L, const N: usize> {
    pub is_there: L,
    /// It ends its message.
    pub is_last: L,
    pub data: Bits<L, N>,
}

impl<L: Lanes, const N: usize> Entry<L, N> {
    const NONE: Self = Self { is_there: L::LOW, is_last: L::LOW, data: Bits::ZERO };
}

/// A switch's FIFO moves its packets down when one leaves. This moves them up when one comes, so
/// the oldest is the highest that is there.
#[derive(Debug)]
pub(super) struct Queue<L, const N: usize> {
    /// The packet that comes, and then as many as the fullest lane has, newest first.
    entries: Vec<Entry<L, N>>,
}

impl<L: Lanes, const N: usize> Queue<L, N> {
    pub fn new(depth: usize) -> Self {
        let mut entries = Vec::with_capacity(depth + 2);
        entries.push(Entry { is_there: L::HIGH, ..Entry::NONE });
        Self { entries }
    }

    /// The lanes that hold at least `count` packets.
    #[inline(always)]
    pub fn holds(&self, count: usize) -> L {
        if count < self.entries.len() { self.entries[count].is_there } else { L::LOW }
    }

    /// How many one lane holds.
    pub fn count(&self, lane: usize) -> usize {
        self.entries[1..].iter().filter(|entry| entry.is_there.lane(lane)).count()
    }

    /// The lanes that hold the end of a message.
    #[inline(always)]
    pub fn holds_an_end(&self) -> L {
        let mut holds = L::LOW;
        for entry in &self.entries[1..] {
            holds = holds | entry.is_there & entry.is_last;
        }
        holds
    }

    /// A clock edge. Returns the oldest packet before it.
    #[inline(always)]
    pub fn clock(&mut self, coming: &Entry<L, N>, pop: L) -> Entry<L, N> {
        let (push, mut oldest) = (coming.is_there, Entry::NONE);
        let (grows, shrinks) = (push & !pop, pop & !push);
        self.entries[0] = Entry { is_there: L::HIGH, ..*coming };
        if (grows & self.holds(self.entries.len() - 1)).any() {
            self.entries.push(Entry::NONE);
        }
        let mut above = L::LOW;
        for place in (0..self.entries.len() - 1).rev() {
            // Seen through, the loop would carry each `below` to the next round by way of the stack.
            let Some([below, own]) = std::hint::black_box(self.entries[place..].first_chunk_mut()) else {
                break;
            };
            let is_oldest = own.is_there & !above;
            (above, own.is_there) =
                (own.is_there, grows.mux(below.is_there, shrinks.mux(above, own.is_there)));
            oldest.is_last = oldest.is_last | is_oldest & own.is_last;
            own.is_last = push.mux(below.is_last, own.is_last);
            for wire in 0..N {
                oldest.data.0[wire] = oldest.data.0[wire] | is_oldest & own.data.0[wire];
                own.data.0[wire] = push.mux(below.data.0[wire], own.data.0[wire]);
            }
        }
        if !self.holds(self.entries.len() - 1).any() {
            self.entries.pop();
        }
        Entry { is_there: above, ..oldest }
    }
}
