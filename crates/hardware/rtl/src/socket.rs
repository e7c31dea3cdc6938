//! Places that another implementation of a block has taken.

use std::fmt;

use crate::{Block, Cycle, Edge, Probe, Wires, Wiring, latch};

/// Any block with these wires.
pub type Replacement<In, Out, Ram = ()> = Box<dyn Block<Ram, In = In, Out = Out> + Send>;

/// A place with a [`Replacement`] in it, and the levels of its pins.
///
/// Its outputs may depend on its inputs, so whoever holds sockets [settles](Self::settle) them in
/// turn until none changes.
pub struct Socket<In, Out, Ram = ()> {
    place: usize,
    block: Replacement<In, Out, Ram>,
    inputs: In,
    outputs: Out,
    is_awake: bool,
}

impl<In: Wires, Out: Wires, Ram> Socket<In, Out, Ram> {
    /// Puts `block` in `place`, with every input low.
    pub fn new(place: usize, block: Replacement<In, Out, Ram>) -> Self {
        let inputs = In::default();
        Self { place, inputs, outputs: block.outputs(&inputs), block, is_awake: true }
    }

    /// Its number among the places of its kind.
    pub fn place(&self) -> usize {
        self.place
    }

    /// Its pins in this cycle.
    pub fn pins(&self) -> (&In, &Out) {
        (&self.inputs, &self.outputs)
    }

    /// Gives the block its inputs. Returns whether its outputs have changed.
    pub fn settle(&mut self, inputs: In) -> bool {
        self.is_awake |= latch(&mut self.inputs, inputs);
        self.is_awake && latch(&mut self.outputs, self.block.outputs(&self.inputs))
    }

    /// A clock edge, which a sleeping block is spared. Returns whether it changed.
    pub fn tick(&mut self, edge: Edge<'_, Ram>) -> bool {
        if self.is_awake || self.block.alarm() <= edge.now {
            // What runs on the slower clock may yet change. So have outputs that move, whatever the block says.
            self.is_awake = edge.is_fast_only | self.block.tick(&self.inputs, edge)
                || self.block.outputs(&self.inputs) != self.outputs;
        }
        self.is_awake
    }

    /// Has the block ticked at the next edge, whether it needs it or not.
    pub fn wake(&mut self) {
        self.is_awake = true;
    }

    /// The first cycle from `now` on in which it does anything, or `limit` if that is earlier.
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        if self.is_awake { now } else { self.block.alarm().max(now).min(limit) }
    }

    /// Gives a waveform its pins and the block's registers.
    pub fn probe(&self, probe: &mut Probe) {
        self.inputs.probe(probe);
        self.outputs.probe(probe);
        self.probe_registers(probe);
    }

    /// Gives a waveform the block's registers alone.
    pub fn probe_registers(&self, probe: &mut Probe) {
        self.block.probe_registers(probe);
    }
}

impl<In: Wires, Out: Wires, Ram> fmt::Debug for Socket<In, Out, Ram> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Socket").field(&self.place).field(&self.inputs).field(&self.outputs).finish()
    }
}

/// The sockets of one kind of block, in the order of their places.
pub struct Sockets<In, Out, Ram = ()>(Vec<Socket<In, Out, Ram>>);

impl<In: Wires, Out: Wires, Ram> Sockets<In, Out, Ram> {
    /// Puts `block` in `place`, instead of any that is there.
    pub fn fit(&mut self, place: usize, block: Replacement<In, Out, Ram>) -> &Socket<In, Out, Ram> {
        let position = self.0.partition_point(|socket| socket.place < place);
        let taken = usize::from(self.get(place).is_some());
        self.0.splice(position..position + taken, [Socket::new(place, block)]);
        &self.0[position]
    }

    /// The socket in `place`, if its block has been replaced.
    #[inline]
    pub fn get(&self, place: usize) -> Option<&Socket<In, Out, Ram>> {
        self.0.binary_search_by_key(&place, |socket| socket.place).ok().map(|position| &self.0[position])
    }

    /// The first phase of an edge, for sockets that are wired as a `B` is.
    pub fn tick<B: Block<Ram, In = In, Out = Out>>(&mut self, wiring: &mut impl Wiring<B, Ram>) {
        self.0.iter_mut().for_each(|socket| _ = socket.tick(wiring.edge(socket.place)));
    }

    /// Lets each answer its inputs. Returns the place of one whose outputs changed, if any did.
    pub fn settle<B: Block<Ram, In = In, Out = Out>>(
        &mut self,
        wiring: &mut impl Wiring<B, Ram>,
    ) -> Option<usize> {
        let mut moved = None;
        for socket in &mut self.0 {
            if socket.settle(wiring.inputs(socket.place)) {
                wiring.drive(socket.place, &socket.outputs);
                moved = Some(socket.place);
            }
        }
        moved
    }

    /// The first cycle from `now` on in which any does anything, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        self.0.iter().fold(limit, |limit, socket| socket.next_event(now, limit))
    }
}

impl<In, Out, Ram> Default for Sockets<In, Out, Ram> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<In: Wires, Out: Wires, Ram> fmt::Debug for Sockets<In, Out, Ram> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<In, Out, Ram> std::ops::Deref for Sockets<In, Out, Ram> {
    type Target = [Socket<In, Out, Ram>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<In, Out, Ram> std::ops::DerefMut for Sockets<In, Out, Ram> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
