//! An input's queue for each output.

use multiplus_rtl::{Bits, LaneProbe, LongFifo, Packed};
use multiplus_switch::probe_fifo;

use crate::steering::Steering;

/// Sorts the messages on a link by their outputs. The buffer around it says when there is room.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Queues<L: Packed, const N: usize> {
    pub steering: Steering<L>,
    /// By output.
    pub fifos: [LongFifo<L, N>; 2],
}

impl<L: Packed, const N: usize> Queues<L, N> {
    pub fn new(depths: [usize; 2]) -> Self {
        Self { steering: Steering::RESET, fifos: depths.map(LongFifo::new) }
    }

    /// A clock edge. Returns the lanes in which the link changed anything.
    #[inline(always)]
    pub fn clock(&mut self, valid: L, crosses: L, packet: &Bits<L, N>, takes: [L; 2]) -> L {
        let changed = crosses | valid & !self.steering.is_routed;
        let target = self.steering.clock(valid, crosses, &packet.slice(0));
        for (output, fifo) in self.fifos.iter_mut().enumerate() {
            fifo.clock(crosses & (target ^ L::splat(output == 0)), *packet, takes[output]);
        }
        changed
    }

    pub fn probe(&self, width: usize, probe: &mut impl LaneProbe<L>) {
        probe.details(|probe| {
            self.steering.probe(probe);
            for (output, fifo) in self.fifos.iter().enumerate() {
                probe.scope(format_args!("queue_{output}"), |probe| probe_fifo(fifo, width, probe));
            }
        });
    }
}
