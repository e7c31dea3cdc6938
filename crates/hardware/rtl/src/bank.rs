//! Like blocks, kept together so that one tight loop clocks them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::{Block, Cycle, Edge, Probe, Schedule, latch};

/// How the blocks of one kind are connected. Each has a *place*, counted from 0.
pub trait Wiring<B: Block<Ram>, Ram = ()> {
    /// The levels on a block's inputs.
    fn inputs(&self, place: usize) -> B::In;

    /// The clock edge that ends this cycle, with any RAM that the block is lent.
    fn edge(&mut self, place: usize) -> Edge<'_, Ram>;

    /// Puts a block's outputs on their wires.
    fn drive(&mut self, place: usize, outputs: &B::Out);
}

/// The blocks of one kind, of which only those that are awake cost any time.
///
/// A cycle has two phases. In [`tick`](Self::tick) each block takes its next state from the wires, and
/// in [`publish`](Self::publish) those that changed drive them. `B` drives from its registers alone,
/// so no order among banks matters within a phase. Whoever changes an input wakes its block.
#[derive(Debug)]
pub struct Bank<B, Ram = ()> {
    blocks: Vec<B>,
    /// Which are awake.
    pub schedule: Schedule,
    ram: PhantomData<Ram>,
}

impl<B: Block<Ram>, Ram> Bank<B, Ram> {
    /// `count` blocks, all awake.
    pub fn new(count: usize, block: impl FnMut(usize) -> B) -> Self {
        Self { blocks: (0..count).map(block).collect(), schedule: Schedule::new(count), ram: PhantomData }
    }

    /// The first phase.
    #[inline(always)]
    pub fn tick(&mut self, wiring: &mut impl Wiring<B, Ram>) {
        if !self.schedule.is_asleep() {
            Self::tick_awake(&mut self.schedule, &mut self.blocks, wiring);
        }
    }

    #[inline(never)]
    fn tick_awake(schedule: &mut Schedule, blocks: &mut [B], wiring: &mut impl Wiring<B, Ram>) {
        schedule.tick(
            blocks,
            #[inline(always)]
            |place, block| block.tick(&wiring.inputs(place), wiring.edge(place)),
        );
    }

    /// The second phase, at the start of cycle `now`.
    #[inline(always)]
    pub fn publish(&mut self, now: Cycle, wiring: &mut impl Wiring<B, Ram>) {
        if self.schedule.has_changed() {
            Self::publish_changed(&mut self.schedule, &self.blocks, now, wiring);
        }
    }

    #[inline(never)]
    fn publish_changed(schedule: &mut Schedule, blocks: &[B], now: Cycle, wiring: &mut impl Wiring<B, Ram>) {
        schedule.publish(
            now,
            #[inline(always)]
            |place| {
                wiring.drive(place, &blocks[place].outputs(&B::In::default()));
                blocks[place].alarm()
            },
        );
    }

    /// At least the places whose signals differ from the last cycle's.
    pub fn active(&self) -> impl Iterator<Item = usize> {
        self.schedule.awake().iter().map(|&place| place as usize)
    }

    /// The blocks that changed at the last edge, with their places.
    #[inline]
    pub fn changed(&self) -> impl Iterator<Item = (usize, &B)> {
        self.schedule.changed().iter().map(|&place| (place as usize, &self.blocks[place as usize]))
    }

    /// Gives a waveform the signals of the block in `place`.
    pub fn probe(&self, place: usize, wiring: &impl Wiring<B, Ram>, probe: &mut Probe) {
        self.blocks[place].probe(&wiring.inputs(place), probe);
    }
}

impl<B: Block<Ram>, Ram> Index<usize> for Bank<B, Ram> {
    type Output = B;

    #[inline(always)]
    fn index(&self, place: usize) -> &B {
        &self.blocks[place]
    }
}

impl<B: Block<Ram>, Ram> IndexMut<usize> for Bank<B, Ram> {
    #[inline(always)]
    fn index_mut(&mut self, place: usize) -> &mut B {
        &mut self.blocks[place]
    }
}

/// The same wires in each of many places. It notes where they change, so that their readers can be woken.
#[derive(Clone, Debug)]
pub struct Net<T> {
    levels: Vec<T>,
    changed: Vec<u32>,
}

impl<T: Clone + Default + PartialEq> Net<T> {
    /// `count` places, all low.
    pub fn new(count: usize) -> Self {
        Self { levels: vec![T::default(); count], changed: Vec::with_capacity(count) }
    }

    /// Drives the wires of one place.
    #[inline(always)]
    pub fn drive(&mut self, place: usize, level: T) {
        if latch(&mut self.levels[place], level) {
            self.changed.push(place as u32);
        }
    }

    /// Visits the places that have changed since the last call.
    #[inline(always)]
    pub fn take_changes(&mut self, mut visit: impl FnMut(usize)) {
        while let Some(place) = self.changed.pop() {
            visit(place as usize);
        }
    }
}

impl<T> Index<usize> for Net<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, place: usize) -> &T {
        &self.levels[place]
    }
}
