//! The FIFO, against a queue.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use multiplus_rigs::{Model, Rule, Searched, check, ensure, search, steps, wide};
use multiplus_rtl::{Bits, Fifo, Lanes, LongFifo, Wide};
use proptest::array::{uniform3, uniform4};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Queue {
    entries: VecDeque<u64>,
    depth: usize,
}

impl Queue {
    fn new(depth: usize) -> Self {
        Self { entries: VecDeque::new(), depth }
    }

    fn clock(&mut self, push: bool, data: u64, pop: bool) {
        if pop {
            self.entries.pop_front();
        }
        if push && self.entries.len() < self.depth {
            self.entries.push_back(data);
        }
    }

    fn check<L: Lanes, const N: usize>(&self, fifo: &Fifo<L, N>, lane: usize) -> Result<(), Rule> {
        ensure(fifo.entries(lane).eq(self.entries.iter().copied()), "entries keep their order")?;
        ensure(fifo.valid().lane(lane) != self.entries.is_empty(), "valid means not empty")?;
        ensure(fifo.full().lane(lane) == (self.entries.len() == self.depth), "full means depth entries")?;
        ensure(fifo.head().lane(lane) == *self.entries.front().unwrap_or(&0), "the head is oldest, or zero")
    }
}

/// A FIFO of 2-bit entries under any push and pop, also those that overflow and underflow.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pair(Fifo<bool, 2>, Queue);

impl Model for Pair {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        self.1.check(&self.0, 0)?;
        for choice in 0..16 {
            let (push, pop, data) = (choice & 4 != 0, choice & 8 != 0, choice & 3);
            let Self(mut fifo, mut queue) = self.clone();
            fifo.clock(push, &Bits::splat(data), pop);
            queue.clock(push, data, pop);
            next.push(Self(fifo, queue));
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        !self.0.valid()
    }
}

#[test]
fn every_reachable_state_of_a_fifo_is_that_of_a_queue() {
    for depth in 1..=5 {
        // One state for each sequence of up to `depth` entries, so history leaves no trace.
        let states = (0..=depth as u32).map(|length| 4_usize.pow(length)).sum();
        let expected = Searched { states, transitions: 16 * states };
        assert_eq!(search(Pair(Fifo::new(depth), Queue::new(depth))), Ok(expected));
    }
}

#[test]
fn the_search_finds_a_fifo_that_is_one_slot_short() {
    assert_eq!(search(Pair(Fifo::new(2), Queue::new(3))), Err("full means depth entries"));
}

#[test]
fn each_lane_is_a_queue_of_its_own() {
    for depth in [1, 2, 7, 16] {
        check(steps((uniform4(wide()), uniform3(wide())), 8 * depth), |steps| {
            let (mut fifo, mut queues) = (Fifo::<Wide, 3>::new(depth), vec![Queue::new(depth); 512]);
            assert_eq!(fifo.depth(), depth);
            for (cycle, ([a, b, c, d], data)) in steps.into_iter().enumerate() {
                let (often, seldom, data) = (a | b, c & d, Bits(data));
                let (push, pop) = if cycle < 4 * depth { (often, seldom) } else { (seldom, often) };
                fifo.clock(push, &data, pop);
                for (lane, queue) in queues.iter_mut().enumerate().step_by(7) {
                    queue.clock(push.lane(lane), data.lane(lane), pop.lane(lane));
                    assert_eq!(queue.check(&fifo, lane), Ok(()), "depth {depth}, cycle {cycle}, lane {lane}");
                }
            }
        });
    }
}

#[test]
fn fifos_compare_and_hash_by_depth_and_entries() {
    let holding = |depth: usize, entry: u64| {
        let mut fifo = Fifo::<bool, 2>::new(depth);
        fifo.clock(true, &Bits::splat(entry), false);
        fifo
    };
    let hasher = RandomState::new();
    assert_eq!(holding(2, 1), holding(2, 1));
    for other in [holding(2, 3), holding(3, 1), Fifo::new(2)] {
        assert_ne!(holding(2, 1), other);
        assert_ne!(hasher.hash_one(holding(2, 1)), hasher.hash_one(other));
    }
}

#[test]
#[should_panic(expected = "at least one slot")]
fn depth_zero_is_refused() {
    Fifo::<bool, 9>::new(0);
}

#[test]
fn the_slots_in_use_show_each_lanes_entries_from_the_oldest() {
    let mut fifo = Fifo::<u16, 2>::new(4);
    fifo.clock(0b11, &Bits::splat(2), 0);
    fifo.clock(0b10, &Bits::splat(1), 0);
    let slots: Vec<_> =
        fifo.slots().map(|(filled, data)| (filled, [0, 1].map(|lane| data.lane(lane)))).collect();
    assert_eq!(slots, [(0b11, [2, 2]), (0b10, [0, 1])]);
}

#[test]
fn a_long_fifo_is_a_shift_register_of_its_depth_however_it_is_read() {
    for depth in [3, 16, 17, 40] {
        check(steps((uniform4(wide()), uniform3(wide())), 8 * depth), |steps| {
            let (mut long, mut plain) = (LongFifo::<Wide, 3>::new(depth), Fifo::<Wide, 3>::new(depth));
            let mut was_full = false;
            for (cycle, ([a, b, c, d], data)) in steps.into_iter().enumerate() {
                let (push, pop) = if cycle < 4 * depth { (a | b, c & d) } else { (c & d, a | b) };
                long.clock(push, Bits(data), pop);
                plain.clock(push, &Bits(data), pop);
                assert_eq!(
                    (long.valid(), long.full(), long.head()),
                    (plain.valid(), plain.full(), plain.head())
                );
                assert!(long.front().copied().chain(long.back()).eq(plain.slots().map(|(_, entry)| *entry)));
                let filled = plain.slots().map(|(filled, _)| filled).chain(std::iter::repeat(Wide::LOW));
                assert!(filled.take(depth + 1).eq((0..=depth).map(|count| long.holds_over(count))));
                assert!(
                    (0..512)
                        .step_by(7)
                        .all(|lane| long.count().lane(lane) == plain.entries(lane).count() as u64)
                );
                was_full |= long.full().any();
            }
            assert!(was_full);
        });
    }
}
