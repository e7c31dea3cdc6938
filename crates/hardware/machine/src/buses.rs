//! A machine's backplanes, of which only those with a line in motion cost any time.

use std::ops::Index;

use multiplus_bus::{Backplane, Decoder, MasterOutputs, SlaveOutputs, Stirred};
use multiplus_rtl::{Jitter, Schedule, bit};

use crate::{BusId, Config, Side};

#[derive(Debug)]
pub(crate) struct Buses {
    /// By [`BusId::index`].
    backplanes: Vec<Backplane>,
    is_synchronous: bool,
    /// Those whose synchronisers have yet to come to rest.
    pub moving: Schedule,
    /// Those on which a block has driven its lines since the last edge.
    pub driven: Schedule,
    /// Those on which a receiver sees a line change in this cycle: the first `stirred_count`.
    stirred: Vec<(usize, Stirred)>,
    stirred_count: usize,
}

impl Buses {
    pub fn new(config: &Config) -> Self {
        let backplane = |index: usize| {
            let BusId { cluster, side } = BusId::from_index(index);
            let decoder = Decoder::new(cluster, config.nodes_per_cluster, side == Side::Data);
            let mut backplane = Backplane::new(decoder, config.timing.sync_stages);
            if let Some(seed) = config.jitter {
                backplane.set_jitter(Jitter::new(seed, index as u64));
            }
            backplane
        };
        let count = 2 * config.clusters;
        Self {
            backplanes: (0..count).map(backplane).collect(),
            is_synchronous: config.timing.is_synchronous(),
            moving: Schedule::new(count),
            driven: Schedule::new(count),
            stirred: vec![Default::default(); count],
            stirred_count: 0,
        }
    }

    /// A bus on which a block is about to drive its lines.
    #[inline(always)]
    pub fn drive(&mut self, bus: BusId) -> &mut Backplane {
        self.driven.wake(bus.index());
        &mut self.backplanes[bus.index()]
    }

    /// For a slave of a block that has other ports: it leaves the bus asleep if its lines stay low.
    #[inline(always)]
    pub fn drive_slave(&mut self, bus: BusId, slave: usize, lines: &SlaveOutputs) {
        let wires = self[bus].wires();
        if lines.selected
            | lines.ack
            | lines.drive
            | bit(wires.selected | wires.ack | wires.slave_drive, slave)
        {
            self.drive(bus).drive_slave(slave, lines);
        }
    }

    /// The same for a master.
    #[inline(always)]
    pub fn drive_master(&mut self, bus: BusId, module: usize, lines: &MasterOutputs) {
        let wires = self[bus].wires();
        if lines.request | lines.done_ack | bit(wires.request | wires.done_ack, module) {
            self.drive(bus).drive_master(module, lines);
        }
    }

    /// Clocks the synchronisers and shows their outputs, so it must follow every block that reads them.
    #[inline(always)]
    pub fn tick(&mut self) {
        self.stirred_count = 0;
        if self.is_synchronous {
            self.moving.evaluate(|_| false);
        } else if !self.moving.is_asleep() {
            self.stirred_count =
                tick_synchronisers(&mut self.moving, &mut self.backplanes, &mut self.stirred);
        }
        self.driven.evaluate(|_| false);
    }

    /// Lets the lines that have been driven go on their way. With no synchronisers they arrive at once.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.driven.awake().iter().for_each(|&index| self.moving.wake(index as usize));
        if self.is_synchronous {
            self.stirred_count = self.driven.awake().len();
            for (stirred, &index) in self.stirred.iter_mut().zip(self.driven.awake()) {
                *stirred = (index as usize, self.backplanes[index as usize].publish_lines());
            }
        }
    }

    /// The buses on which a receiver sees a line change, each with those lines.
    #[inline(always)]
    pub fn stirred(&self) -> &[(usize, Stirred)] {
        &self.stirred[..self.stirred_count]
    }
}

/// Half of the buses are stirred, in no pattern, so they are listed without a branch. Returns how many are.
#[inline(never)]
fn tick_synchronisers(
    moving: &mut Schedule,
    backplanes: &mut [Backplane],
    stirred: &mut [(usize, Stirred)],
) -> usize {
    let mut count = 0;
    moving.evaluate(|index| {
        let (lines, is_moving) = backplanes[index].tick();
        stirred[count] = (index, lines);
        count += usize::from(lines.any());
        is_moving
    });
    count
}

impl Index<BusId> for Buses {
    type Output = Backplane;

    #[inline(always)]
    fn index(&self, bus: BusId) -> &Backplane {
        &self.backplanes[bus.index()]
    }
}
