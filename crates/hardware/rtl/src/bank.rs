//! Like blocks, kept together so that one tight loop clocks them.

use std::ops::Index;

use crate::{Block, Cycle, Edge, Probe, Replacement, Schedule, Socket, Sockets, latch};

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
pub struct Bank<B: Block<Ram>, Ram = ()> {
    blocks: Vec<B>,
    /// Which are awake.
    pub schedule: Schedule,
    sockets: Sockets<B::In, B::Out, Ram>,
}

impl<B: Block<Ram>, Ram> Bank<B, Ram> {
    /// `count` blocks, all awake.
    pub fn new(count: usize, block: impl FnMut(usize) -> B) -> Self {
        Self {
            blocks: (0..count).map(block).collect(),
            schedule: Schedule::new(count),
            sockets: Sockets::default(),
        }
    }

    /// Gives a place to another block. The one that was there stays at reset, and is never woken.
    pub fn replace(
        &mut self,
        place: usize,
        block: Replacement<B::In, B::Out, Ram>,
        wiring: &mut impl Wiring<B, Ram>,
    ) {
        self.schedule.remove(place);
        wiring.drive(place, self.sockets.fit(place, block).pins().1);
    }

    /// The places that have been given to other blocks.
    #[inline]
    pub fn sockets(&self) -> &Sockets<B::In, B::Out, Ram> {
        &self.sockets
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

    /// The first phase, for the sockets.
    pub fn tick_sockets(&mut self, wiring: &mut impl Wiring<B, Ram>) {
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(wiring.edge(socket.place())));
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

    /// Lets each socket answer its inputs. Returns the place of one whose outputs changed, if any did.
    pub fn settle(&mut self, wiring: &mut impl Wiring<B, Ram>) -> Option<usize> {
        let mut moved = None;
        for socket in self.sockets.iter_mut() {
            if socket.settle(wiring.inputs(socket.place())) {
                wiring.drive(socket.place(), socket.pins().1);
                moved = Some(socket.place());
            }
        }
        moved
    }

    /// Has every block ticked at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.schedule.wake_all();
        self.sockets.iter_mut().for_each(Socket::wake);
    }

    /// The first cycle from `now` on in which a block does anything, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        self.schedule.next_event(now, self.sockets.next_event(now, limit))
    }

    /// At least the places whose signals differ from the last cycle's.
    pub fn active(&self) -> impl Iterator<Item = usize> {
        self.schedule
            .awake()
            .iter()
            .map(|&place| place as usize)
            .chain(self.sockets.iter().map(Socket::place))
    }

    /// The blocks that changed at the last edge, with their places. Sockets are not among them.
    #[inline]
    pub fn changed(&self) -> impl Iterator<Item = (usize, &B)> {
        self.schedule.changed().iter().map(|&place| (place as usize, &self.blocks[place as usize]))
    }

    /// Gives a waveform the signals of whichever block is in `place`.
    pub fn probe(&self, place: usize, wiring: &impl Wiring<B, Ram>, probe: &mut Probe) {
        match self.sockets.get(place) {
            Some(socket) => socket.probe(probe),
            None => self.blocks[place].probe(&wiring.inputs(place), probe),
        }
    }
}

impl<B: Block<Ram>, Ram> Index<usize> for Bank<B, Ram> {
    type Output = B;

    #[inline(always)]
    fn index(&self, place: usize) -> &B {
        &self.blocks[place]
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
