//! Fixed queues: the buffer of SAFC.

use multiplus_rtl::{Bits, LaneProbe, Packed};
use multiplus_switch::probe_count;

use crate::Buffer;
use crate::queues::Queues;

/// Half the storage for each output, and a read port for each. An odd packet goes to the straight path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SplitQueues<L: Packed, const N: usize>(Queues<L, N>);

impl<L: Packed, const N: usize> Buffer<L, N> for SplitQueues<L, N> {
    fn new(depth: usize, input: usize) -> Self {
        Self(Queues::new([0, 1].map(|output| (depth + usize::from(output == input)) / 2)))
    }

    /// `ready` comes from registers, so if one queue is full, a route packet waits a cycle to show which it needs.
    #[inline(always)]
    fn ready(&self) -> L {
        let (Queues { steering, fifos }, room) = (&self.0, !self.0.fifos[0].full());
        steering.is_routed.mux(steering.target.mux(!fifos[1].full(), room), room & !fifos[1].full())
    }

    #[inline(always)]
    fn has(&self, output: usize, _: [L; 2]) -> L {
        self.0.fifos[output].valid()
    }

    #[inline(always)]
    fn head(&self, output: usize) -> &Bits<L, N> {
        self.0.fifos[output].head()
    }

    #[inline(always)]
    fn awaits(&self, output: usize, _: [L; 2]) -> L {
        let Queues { steering, fifos } = &self.0;
        steering.is_routed & (steering.target ^ L::splat(output == 0)) & fifos[output].full()
    }

    #[inline(always)]
    fn clock(&mut self, valid: L, packet: &Bits<L, N>, takes: [L; 2]) -> L {
        self.0.clock(valid, valid & self.ready(), packet, takes)
    }

    #[inline(always)]
    fn probe(&self, width: usize, probe: &mut impl LaneProbe<L>) {
        let [low, high] = &self.0.fifos;
        probe_count(
            &low.count().plus(&high.count()),
            low.depth() + high.depth(),
            low.full() & high.full(),
            probe,
        );
        self.0.probe(width, probe);
    }
}
