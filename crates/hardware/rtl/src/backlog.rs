//! The entries of a deep FIFO that wait behind its shift register.

use std::collections::VecDeque;

use wide::bytemuck::cast;

use crate::{Bits, Packed, transposed};

/// The lanes that are handled together.
const CHUNK: usize = 128;

/// A queue for each lane, so that its cost does not grow with what it holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Backlog<L> {
    /// How many entries each lane has here.
    pub count: Bits<L, 16>,
    /// The lanes that have any, and those that have no room.
    pub waiting: L,
    pub full: L,
    room: usize,
    queues: Vec<VecDeque<u16>>,
}

impl<L: Packed> Backlog<L> {
    pub fn new(room: usize) -> Self {
        Self {
            count: Bits::ZERO,
            waiting: L::LOW,
            full: L::LOW,
            room,
            queues: vec![VecDeque::new(); L::CHUNKS * CHUNK],
        }
    }

    /// A clock edge. The lanes that `push` store their `data`, and those that `pop` get their oldest entry in its place.
    #[inline(always)]
    pub fn clock<const N: usize>(&mut self, push: L, data: &mut Bits<L, N>, pop: L) {
        for (chunk, queues) in self.queues.as_chunks_mut().0.iter_mut().enumerate() {
            if (push | pop).chunk(chunk) != 0 {
                let mut wires = [0; 16];
                for (lanes, wire) in wires.iter_mut().zip(&data.0) {
                    *lanes = wire.chunk(chunk);
                }
                exchange(queues, push.chunk(chunk), &mut wires, pop.chunk(chunk));
                for (wire, &lanes) in data.0.iter_mut().zip(&wires) {
                    wire.set_chunk(chunk, lanes);
                }
            }
        }
        let mut carry = push ^ pop;
        for bit in &mut self.count.0 {
            (*bit, carry) = (*bit ^ carry, carry & (*bit ^ pop));
        }
        (self.waiting, self.full) = (!self.count.equals(0), self.count.equals(self.room as u64));
    }

    /// The entry of each lane that has so many before it, or zero.
    pub fn entry<const N: usize>(&self, place: usize) -> Bits<L, N> {
        let mut entry = Bits::<L, N>::ZERO;
        for (chunk, queues) in self.queues.chunks(CHUNK).enumerate() {
            let mut values = [0; CHUNK];
            queues
                .iter()
                .enumerate()
                .for_each(|(lane, queue)| values[place_of(lane)] = *queue.get(place).unwrap_or(&0));
            let wires: [u128; 16] = cast(transposed(values));
            entry.0.iter_mut().zip(wires).for_each(|(wire, lanes)| wire.set_chunk(chunk, lanes));
        }
        entry
    }

    /// The most entries that a lane has here.
    pub fn longest(&self) -> usize {
        self.queues.iter().map(VecDeque::len).max().unwrap_or(0)
    }
}

#[inline(never)]
fn exchange(queues: &mut [VecDeque<u16>; CHUNK], push: u128, wires: &mut [u128; 16], pop: u128) {
    let mut values = transposed(cast(*wires));
    for (half, first) in [(push as u64, 0), ((push >> 64) as u64, 64)] {
        crate::ones(half)
            .map(|lane| first + lane % 64)
            .for_each(|lane| queues[lane].push_back(values[place_of(lane)]));
    }
    for (half, first) in [(pop as u64, 0), ((pop >> 64) as u64, 64)] {
        for lane in crate::ones(half).map(|lane| first + lane % 64) {
            values[place_of(lane)] = queues[lane].pop_front().unwrap_or(0);
        }
    }
    *wires = cast(transposed(values));
}

/// Where [`transposed`] puts the value of a lane.
#[inline(always)]
fn place_of(lane: usize) -> usize {
    lane % 16 * 8 + lane / 16 % 8
}
