//! The contract that every block keeps.

use crate::{Cycle, NEVER, Probe, Wires};

/// Registers between named input and output wires.
///
/// A block that needs RAM which others use too names its type as `Ram`, and is lent it at each edge.
///
/// ```
/// use multiplus_rtl::{Block, Edge, latch, wires};
///
/// wires! {
///     struct Enable { enable: bool }
/// }
/// wires! {
///     struct Count { count: u8 => count(4) }
/// }
///
/// struct Counter(u8);
///
/// impl Block for Counter {
///     type In = Enable;
///     type Out = Count;
///
///     fn outputs(&self, _: &Enable) -> Count {
///         Count { count: self.0 }
///     }
///
///     fn tick(&mut self, inputs: &Enable, _: Edge) -> bool {
///         let next = (self.0 + u8::from(inputs.enable)) % 16;
///         latch(&mut self.0, next)
///     }
/// }
///
/// let mut counter = Counter(0);
/// assert!(counter.tick(&Enable { enable: true }, Edge::at(0)));
/// assert!(!counter.tick(&Enable { enable: false }, Edge::at(1)), "it stands still, so it may sleep");
/// assert_eq!(counter.outputs(&Enable::default()).count, 1);
/// ```
pub trait Block<Ram = ()> {
    /// The wires into it.
    type In: Wires;
    /// The wires out of it.
    type Out: Wires;

    /// What it drives in this cycle. The paper's blocks drive from their registers alone; one in a
    /// [`Socket`](crate::Socket) may also use its `inputs`.
    fn outputs(&self, inputs: &Self::In) -> Self::Out;

    /// The clock edge that ends a cycle. Returns whether any register changed. If none did, the block
    /// sleeps until an input changes or its [`alarm`](Self::alarm) rings. `true` is always safe.
    fn tick(&mut self, inputs: &Self::In, edge: Edge<'_, Ram>) -> bool;

    /// The cycle in which it must be ticked though no input changes. A deadline costs nothing while
    /// it waits, where a counter would keep the block awake.
    fn alarm(&self) -> Cycle {
        NEVER
    }

    /// Gives a waveform its registers: the same signals in the same order every time.
    fn probe_registers(&self, _probe: &mut Probe) {}

    /// Gives a waveform its inputs, outputs and registers.
    fn probe(&self, inputs: &Self::In, probe: &mut Probe) {
        inputs.probe(probe);
        self.outputs(inputs).probe(probe);
        self.probe_registers(probe);
    }
}

/// A clock edge, as a [`Block`] meets it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Edge<'a, Ram = ()> {
    /// The cycle that it ends.
    pub now: Cycle,
    /// The RAM that the block is lent.
    pub ram: &'a mut Ram,
    /// For a block with two clocks: it is an edge of the faster alone, within cycle `now` of the slower.
    pub is_fast_only: bool,
}

impl Edge<'_> {
    /// The edge that ends cycle `now`, for a block that is lent nothing.
    #[inline(always)]
    pub fn at(now: Cycle) -> Self {
        // A box of nothing allocates nothing.
        Self::lending(now, Box::leak(Box::new(())))
    }

    /// An edge of a faster clock within cycle `now`.
    pub fn within(now: Cycle) -> Self {
        Self { is_fast_only: true, ..Self::at(now) }
    }
}

impl<'a, Ram> Edge<'a, Ram> {
    /// The edge that ends cycle `now`, for a block that is lent `ram`.
    #[inline(always)]
    pub fn lending(now: Cycle, ram: &'a mut Ram) -> Self {
        Self { now, ram, is_fast_only: false }
    }
}

/// Stores a register's next value, and returns whether it differs from the last.
#[inline(always)]
pub fn latch<T: PartialEq>(registers: &mut T, next: T) -> bool {
    let changed = *registers != next;
    if changed {
        *registers = next;
    }
    changed
}
