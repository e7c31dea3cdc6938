//! A FIFO whose cost does not grow with its depth.

use crate::backlog::Backlog;
use crate::{Bits, Fifo, Packed};

/// The slots of a [`LongFifo`] that are a shift register.
pub const SHIFTING_SLOTS: usize = 16;

/// A [`Fifo`] of up to 65,535 entries of up to 16 bits. In a shift register every lane pays for the
/// fullest, so entries beyond the [`SHIFTING_SLOTS`] wait in a queue for each lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LongFifo<L: Packed, const N: usize> {
    front: Fifo<L, N>,
    depth: usize,
    backlog: Option<Box<Backlog<L>>>,
}

impl<L: Packed, const N: usize> LongFifo<L, N> {
    /// An empty FIFO.
    ///
    /// # Panics
    /// If `depth` is zero, or it or `N` is too great.
    pub fn new(depth: usize) -> Self {
        assert!(depth < 1 << 16 && N <= 16, "a FIFO has up to 65,535 entries of up to 16 bits");
        let backlog = (depth > SHIFTING_SLOTS).then(|| Box::new(Backlog::new(depth - SHIFTING_SLOTS)));
        Self { front: Fifo::new(depth.min(SHIFTING_SLOTS)), depth, backlog }
    }

    /// How many entries it can hold.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// High where it is not empty.
    #[inline(always)]
    pub fn valid(&self) -> L {
        self.front.valid()
    }

    /// High where every slot is filled.
    #[inline(always)]
    pub fn full(&self) -> L {
        match &self.backlog {
            None => self.front.full(),
            Some(backlog) => backlog.full,
        }
    }

    /// The oldest entry.
    #[inline(always)]
    pub fn head(&self) -> &Bits<L, N> {
        self.front.head()
    }

    /// How many entries each lane has.
    #[inline(always)]
    pub fn count(&self) -> Bits<L, 16> {
        let mut count = Bits::<L, 16>::ZERO;
        for (number, (filled, _)) in (1_usize..).zip(self.front.slots()) {
            // Counting a filled slot toggles the bits up to the lowest that is set in the new count.
            for bit in &mut count.0[..=number.trailing_zeros() as usize] {
                *bit = *bit ^ filled;
            }
        }
        match &self.backlog {
            None => count,
            Some(backlog) => count.plus(&backlog.count),
        }
    }

    /// High where it has more than `count` entries.
    #[inline(always)]
    pub fn holds_over(&self, count: usize) -> L {
        match (&self.backlog, count.checked_sub(SHIFTING_SLOTS), self.front.slots().nth(count)) {
            (Some(backlog), Some(beyond), _) => backlog.count.exceeds(beyond as u64),
            (.., Some((filled, _))) => filled,
            _ => L::LOW,
        }
    }

    /// The [`SHIFTING_SLOTS`] that any lane has filled, from the head. An empty slot holds zero.
    pub fn front(&self) -> impl Iterator<Item = &Bits<L, N>> {
        self.front.slots().map(|(_, entry)| entry)
    }

    /// The same of those behind them. Each takes a look at every lane's queue.
    pub fn back(&self) -> impl Iterator<Item = Bits<L, N>> {
        self.backlog.iter().flat_map(|backlog| (0..backlog.longest()).map(|place| backlog.entry(place)))
    }

    /// A clock edge. A pop while empty does nothing, and a push that finds no room is lost.
    #[inline(always)]
    pub fn clock(&mut self, mut push: L, mut data: Bits<L, N>, pop: L) {
        if let Some(backlog) = &mut self.backlog {
            let (queues, refills) =
                (push & (backlog.waiting | self.front.full() & !pop), pop & backlog.waiting);
            if (queues | refills).any() {
                backlog.clock(queues & (pop | !backlog.full), &mut data, refills);
                push = push & !queues | refills;
            }
        }
        self.front.clock(push, &data, pop);
    }
}
