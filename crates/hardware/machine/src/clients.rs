//! The netlist of a cluster, behind its buses' masters and slaves.

use multiplus_bus::{
    Answer, Clients, DMA_SLAVE, INTERFACE_MODULE, INTERFACE_SLAVE, MEMBERS, Receiver, Transfer,
};
use multiplus_interface::{Dma, Interfaces};
use multiplus_message::{Burst, NODES_PER_CLUSTER};
use multiplus_rtl::{Bank, Cycle, Schedule};

use crate::memory_core::MemoryCore;
use crate::{BusId, MasterId, Side};

/// A transfer that a memory has committed for a bus.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Commit {
    pub node: usize,
    pub side: Side,
    pub transfer: Transfer,
}

pub(crate) struct BusClients<'a> {
    pub processors: &'a mut Schedule,
    /// By processor.
    pub bursts: &'a mut [Burst],
    pub memories: &'a mut Bank<MemoryCore, Burst>,
    pub commits: &'a mut Vec<Commit>,
    pub interfaces: &'a mut Interfaces,
    pub dmas: &'a mut Bank<Dma>,
    pub now: Cycle,
}

impl Clients for BusClients<'_> {
    #[inline(always)]
    fn burst(&mut self, bus: usize, module: usize) -> &mut [u8] {
        let cluster = BusId::from_index(bus).cluster;
        match module {
            ..MEMBERS => &mut self.bursts[MasterId::new(cluster, module).index()],
            INTERFACE_MODULE => self.interfaces.burst(bus),
            _ => self.dmas[cluster].burst(module),
        }
    }

    #[inline(always)]
    fn respond(&mut self, bus: usize, slave: usize, transfer: Transfer) -> Answer {
        let BusId { cluster, side } = BusId::from_index(bus);
        match slave {
            INTERFACE_SLAVE => self.interfaces.respond(bus, transfer),
            DMA_SLAVE => {
                self.dmas.schedule.wake(cluster);
                self.dmas[cluster].respond(self.now, transfer)
            }
            position => {
                let node = cluster * NODES_PER_CLUSTER + position;
                let transfer = self.memories[node].perform(transfer);
                self.commits.push(Commit { node, side, transfer });
                Answer::data(transfer.data)
            }
        }
    }

    #[inline(always)]
    fn wake(&mut self, bus: usize, receiver: Receiver) {
        let cluster = BusId::from_index(bus).cluster;
        match receiver {
            Receiver::Master(module @ ..MEMBERS) => {
                self.processors.wake(MasterId::new(cluster, module).index())
            }
            Receiver::Master(INTERFACE_MODULE) => self.interfaces.readers().response.wake(bus),
            Receiver::DoneAck => self.interfaces.readers().done_ack.wake(bus),
            Receiver::Master(_) => self.dmas.schedule.wake(cluster),
        }
    }
}
