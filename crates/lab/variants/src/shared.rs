//! Queues that share their storage: the buffer of DAMQ.

use multiplus_rtl::{Bits, LaneProbe, Packed};
use multiplus_switch::probe_count;

use crate::Buffer;
use crate::queues::Queues;

/// Either queue may take all the storage, which is what linked lists in one RAM give.
///
/// The message that is arriving is never starved of room. It asks for its output only once its route packet has a
/// slot, and from then on the other queue can only shrink.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SharedQueues<L: Packed, const N: usize> {
    queues: Queues<L, N>,
    /// The packets in both.
    count: Bits<L, 16>,
    full: L,
}

impl<L: Packed, const N: usize> Buffer<L, N> for SharedQueues<L, N> {
    const SHARES_ITS_PORT: bool = true;

    fn new(depth: usize, _: usize) -> Self {
        Self { queues: Queues::new([depth; 2]), count: Bits::ZERO, full: L::LOW }
    }

    #[inline(always)]
    fn ready(&self) -> L {
        !self.full
    }

    #[inline(always)]
    fn has(&self, output: usize, _: [L; 2]) -> L {
        self.queues.fifos[output].valid()
    }

    #[inline(always)]
    fn head(&self, output: usize) -> &Bits<L, N> {
        self.queues.fifos[output].head()
    }

    #[inline(always)]
    fn clock(&mut self, valid: L, packet: &Bits<L, N>, takes: [L; 2]) -> L {
        let (crosses, depth) = (valid & !self.full, self.queues.fifos[0].depth());
        let (mut carry, mut first, mut second) = (crosses, takes[0], takes[1]);
        self.full = L::HIGH;
        for (place, bit) in self.count.0[..=depth.ilog2() as usize].iter_mut().enumerate() {
            (*bit, first) = (*bit ^ first, first & !*bit);
            (*bit, second) = (*bit ^ second, second & !*bit);
            (*bit, carry) = (*bit ^ carry, carry & *bit);
            self.full = self.full & (*bit ^ L::splat(depth >> place & 1 == 0));
        }
        self.queues.clock(valid, crosses, packet, takes)
    }

    #[inline(always)]
    fn probe(&self, width: usize, probe: &mut impl LaneProbe<L>) {
        probe_count(&self.count, self.queues.fifos[0].depth(), self.full, probe);
        self.queues.probe(width, probe);
    }
}
