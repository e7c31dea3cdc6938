//! Waking the block behind each synchroniser of a bus.
//!
//! Bundled lines wake nobody: a receiver reads them only on the edge of their strobe.

use multiplus_bus::{Backplane, DMA_MODULE, INTERFACE_MODULE, INTERFACE_SLAVE, MEMBERS, Receiver, Stirred};
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_rtl::Schedule;

use crate::machine::{Bank, Machine};

/// A block, as the place of its schedule in [`Receivers`], and its number there:
/// `per_cluster` × cluster + `per_side` × side + `offset`.
#[derive(Clone, Copy)]
struct Target {
    schedule: u8,
    per_cluster: u8,
    per_side: u8,
    offset: u8,
}

const fn target(receiver: Receiver) -> Target {
    let (schedule, per_cluster, per_side, offset) = match receiver {
        Receiver::Arbiter => (0, 2, 1, 0),
        Receiver::Slave(INTERFACE_SLAVE) => (1, 2, 1, 0),
        Receiver::Master(INTERFACE_MODULE) => (2, 2, 1, 0),
        Receiver::DoneAck => (3, 2, 1, 0),
        Receiver::Master(module @ ..DMA_MODULE) => (4, 2 * MEMBERS, 1, 2 * module),
        Receiver::Slave(node @ ..NODES_PER_CLUSTER) => (5, NODES_PER_CLUSTER, 0, node),
        Receiver::Master(_) | Receiver::Slave(_) => (6, 1, 0, 0),
    };
    Target { schedule, per_cluster: per_cluster as u8, per_side, offset: offset as u8 }
}

/// A look-up takes the place of branches on the kind of receiver, which cannot be predicted.
const TARGETS: [Target; Stirred::LINES] = {
    let (mut targets, mut line) = ([target(Receiver::Arbiter); Stirred::LINES], 0);
    while line < Stirred::LINES {
        targets[line] = target(Receiver::of_line(line));
        line += 1;
    }
    targets
};

/// The buses on which a receiver sees a line change in this cycle, each with those lines.
#[derive(Debug)]
pub(crate) struct StirredBuses {
    room: Vec<(usize, Stirred)>,
    count: usize,
}

impl StirredBuses {
    pub fn new(buses: usize) -> Self {
        Self { room: vec![(0, Stirred::default()); buses], count: 0 }
    }

    /// Clocks the synchronisers and shows their outputs, so it must follow every block that reads them.
    #[inline(always)]
    pub fn clock(&mut self, buses: &mut Bank<Backplane>) {
        self.count = 0;
        if !buses.schedule.is_asleep() {
            self.count = clock_synchronisers(&mut buses.schedule, &mut buses.blocks, &mut self.room);
        }
    }

    #[inline(always)]
    pub fn all(&self) -> &[(usize, Stirred)] {
        &self.room[..self.count]
    }
}

/// Half of the buses are stirred, in no pattern, so they are listed without a branch.
#[inline(never)]
fn clock_synchronisers(
    schedule: &mut Schedule,
    buses: &mut [Backplane],
    room: &mut [(usize, Stirred)],
) -> usize {
    let mut count = 0;
    schedule.evaluate(|index| {
        let (stirred, is_moving) = buses[index].tick();
        room[count] = (index, stirred);
        count += usize::from(stirred.any());
        is_moving
    });
    count
}

pub(crate) struct Receivers<'a>([&'a mut Schedule; 7]);

impl<'a> Receivers<'a> {
    /// The schedules of all that is on a machine's buses.
    #[inline(always)]
    pub fn of(machine: &'a mut Machine) -> (Self, &'a StirredBuses) {
        let Machine { arbiters, interfaces, masters, memories, dmas, stirred, .. } = machine;
        let [acceptors, servers, _, _, slots] = &mut interfaces.schedules;
        let (masters, memories, dmas) = (&mut masters.schedule, &mut memories.schedule, &mut dmas.schedule);
        (Self([&mut arbiters.schedule, acceptors, servers, slots, masters, memories, dmas]), stirred)
    }

    #[inline(always)]
    pub fn wake(&mut self, bus: usize, stirred: Stirred) {
        for line in stirred.lines() {
            let Target { schedule, per_cluster, per_side, offset } = TARGETS[line];
            let block = usize::from(per_cluster) * (bus / 2)
                + usize::from(per_side) * (bus % 2)
                + usize::from(offset);
            self.0[usize::from(schedule)].wake(block);
        }
    }
}
