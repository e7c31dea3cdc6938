//! What a switch asks of the buffer on an input.

use std::fmt::Debug;

use multiplus_rtl::{Bits, LaneProbe, Packed};

/// The packets that one input has taken, and that have yet to leave.
pub trait Buffer<L: Packed, const N: usize>: Debug {
    /// Whether it has one read port for both outputs, and so begins to offer at most one packet in a cycle.
    const SHARES_ITS_PORT: bool = false;

    /// An empty one of `depth` packets, for this `input`.
    fn new(depth: usize, input: usize) -> Self;

    /// Whether it takes the packet on its link.
    fn ready(&self) -> L;

    /// Whether its [`head`](Self::head) for an `output` is a packet for that. `owns` are the outputs that it has.
    fn has(&self, output: usize, owns: [L; 2]) -> L;

    /// The packet that an `output` would get.
    fn head(&self, output: usize) -> &Bits<L, N>;

    /// Whether it is not ready until a packet leaves, and one that leaves by `output` would do.
    #[inline(always)]
    fn awaits(&self, output: usize, owns: [L; 2]) -> L {
        !self.ready() & self.has(output, owns)
    }

    /// A clock edge, at which each output `takes` its head or not. Returns the lanes in which its link changed anything.
    fn clock(&mut self, valid: L, packet: &Bits<L, N>, takes: [L; 2]) -> L;

    /// Gives a waveform its registers, and its packets of `width` data bits.
    fn probe(&self, width: usize, probe: &mut impl LaneProbe<L>);
}
