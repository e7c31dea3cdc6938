//! One FIFO for both outputs.

use multiplus_rtl::{Bits, LaneProbe, LongFifo, Packed};
use multiplus_switch::probe_fifo;

use crate::Buffer;

/// The message at its head holds up all those behind it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OneQueue<L: Packed, const N: usize>(LongFifo<L, N>);

impl<L: Packed, const N: usize> Buffer<L, N> for OneQueue<L, N> {
    fn new(depth: usize, _: usize) -> Self {
        Self(LongFifo::new(depth))
    }

    #[inline(always)]
    fn ready(&self) -> L {
        !self.0.full()
    }

    #[inline(always)]
    fn has(&self, output: usize, owns: [L; 2]) -> L {
        // While it owns no output, its head is a route packet.
        let is_named = self.0.head().0[0] ^ L::splat(output == 0);
        self.0.valid() & (owns[output] | !owns[1 - output] & is_named)
    }

    #[inline(always)]
    fn head(&self, _: usize) -> &Bits<L, N> {
        self.0.head()
    }

    #[inline(always)]
    fn clock(&mut self, valid: L, packet: &Bits<L, N>, takes: [L; 2]) -> L {
        let crosses = valid & self.ready();
        self.0.clock(crosses, *packet, takes[0] | takes[1]);
        crosses
    }

    #[inline(always)]
    fn probe(&self, width: usize, probe: &mut impl LaneProbe<L>) {
        probe_fifo(&self.0, width, probe);
    }
}
