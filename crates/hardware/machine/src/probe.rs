//! A machine's blocks, by name.

use multiplus_bus::{DMA_MODULE, MEMBERS};
use multiplus_rtl::{Design, Detail, Probe, Wide};

use crate::ids::PortId;
use crate::{BusId, Machine, MasterId, Place, Side};

/// A node has four blocks: processor, two masters and memory. An I/O processor lacks the last.
const PER_MEMBER: usize = 4;
/// A bus has three: its wires, its arbiter and its interface.
const PER_SIDE: usize = 3;
const SIDES_START: usize = MEMBERS * PER_MEMBER;
const PER_CLUSTER: usize = SIDES_START + 2 * PER_SIDE + 1;

/// Blocks are numbered cluster by cluster, and then network by network.
#[derive(Clone, Copy)]
enum Block {
    Processor(MasterId),
    Master(MasterId, Side),
    Memory(MasterId),
    Bus(BusId),
    Arbiter(BusId),
    Interface(BusId),
    Dma(usize),
    Switch(Side, usize),
}

impl Machine {
    fn switches(&self) -> usize {
        self.nets.networks[0].blocks()
    }

    #[inline]
    fn number(&self, block: Block) -> usize {
        let member = |id: MasterId| id.cluster() * PER_CLUSTER + id.module() * PER_MEMBER;
        let side = |id: BusId| id.cluster * PER_CLUSTER + SIDES_START + id.side as usize * PER_SIDE;
        match block {
            Block::Processor(id) => member(id),
            Block::Master(id, side) => member(id) + 1 + side as usize,
            Block::Memory(id) => member(id) + 3,
            Block::Bus(id) => side(id),
            Block::Arbiter(id) => side(id) + 1,
            Block::Interface(id) => side(id) + 2,
            Block::Dma(cluster) => (cluster + 1) * PER_CLUSTER - 1,
            Block::Switch(side, switch) => {
                self.config.clusters * PER_CLUSTER + side as usize * self.switches() + switch
            }
        }
    }

    #[inline]
    fn block(&self, number: usize) -> Block {
        if let Some(switch) = number.checked_sub(self.config.clusters * PER_CLUSTER) {
            return Block::Switch(Side::BOTH[switch / self.switches()], switch % self.switches());
        }
        let (cluster, within) = (number / PER_CLUSTER, number % PER_CLUSTER);
        let Some(within) = within.checked_sub(SIDES_START) else {
            let id = MasterId::new(cluster, within / PER_MEMBER);
            return match within % PER_MEMBER {
                0 => Block::Processor(id),
                3 => Block::Memory(id),
                master => Block::Master(id, Side::BOTH[master - 1]),
            };
        };
        let Some(&side) = Side::BOTH.get(within / PER_SIDE) else { return Block::Dma(cluster) };
        [Block::Bus, Block::Arbiter, Block::Interface][within % PER_SIDE](BusId { cluster, side })
    }
}

/// The blocks of absent members have no signals.
impl Design for Machine {
    fn blocks(&self) -> usize {
        self.config.clusters * PER_CLUSTER + 2 * self.switches()
    }

    fn path(&self, block: usize) -> String {
        match self.block(block) {
            Block::Processor(id) => format!("{}.processor", id.path()),
            Block::Master(id, side) => format!("{}.{}_master", id.path(), side.name()),
            Block::Memory(id) => format!("{}.memory", id.path()),
            Block::Bus(id) => id.path(),
            Block::Arbiter(id) => Place::Arbiter(id).to_string(),
            Block::Interface(id) => id.interface_path(),
            Block::Dma(cluster) => MasterId::new(cluster, DMA_MODULE).path(),
            Block::Switch(side, switch) => {
                format!("{}.{}", side.network_path(), self.network(side).path(switch))
            }
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let nets = &self.nets;
        match self.block(block) {
            Block::Processor(id) | Block::Master(id, _) | Block::Memory(id) if !self.config.has(id) => {}
            Block::Processor(id) => self.processors.probe(id.index(), nets, probe),
            Block::Master(id, side) => self.ports.probe(PortId::of(id.index())[side as usize], nets, probe),
            Block::Memory(id) => {
                id.as_node().into_iter().for_each(|node| self.memories.probe(node, nets, probe))
            }
            Block::Bus(id) => self.bus(id).probe(probe),
            Block::Arbiter(id) => self.arbiters.probe(id.index(), nets, probe),
            Block::Interface(id) => self.interfaces.probe(id.index(), nets, probe),
            Block::Dma(cluster) => self.dmas.probe(cluster, nets, probe),
            Block::Switch(side, switch) => self.network(side).probe(switch, probe),
        }
    }

    /// The two networks' words are numbered in turn.
    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        let Block::Switch(side, switch) = self.block(block) else { return None };
        self.network(side).lane_of(switch).map(|(word, lane)| (2 * word + side as usize, lane))
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.nets.networks[word % 2].is_word_active(word / 2)
    }

    fn probe_word(&self, word: usize, detail: Detail, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        self.nets.networks[word % 2].probe_word(word / 2, detail, visit);
    }

    fn clock_phase(&self) -> (u8, u8) {
        (self.phase, self.config.clock_ratio)
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.visit_active_outside_lanes(visit);
        for side in Side::BOTH {
            self.network(side).visit_active(&mut |switch| visit(self.number(Block::Switch(side, switch))));
        }
    }

    fn visit_active_outside_lanes(&self, visit: &mut dyn FnMut(usize)) {
        let mut visit = |block| visit(self.number(block));
        let (processor, buses) = (MasterId::from_index, &self.nets.buses);
        self.processors.active().for_each(|place| visit(Block::Processor(processor(place))));
        for port in self.ports.active() {
            visit(Block::Master(processor(PortId::processor_of(port)), Side::of_number(port)));
        }
        self.memories.active().for_each(|node| visit(Block::Memory(MasterId::node(node))));
        self.arbiters.active().for_each(|place| visit(Block::Arbiter(BusId::from_index(place))));
        self.interfaces.active().for_each(|place| visit(Block::Interface(BusId::from_index(place))));
        self.dmas.active().for_each(|cluster| visit(Block::Dma(cluster)));
        // A bus sleeps from the cycle in which an edge leaves its synchronisers.
        let moving = buses.moving.awake().iter().map(|&bus| bus as usize);
        moving
            .chain(buses.stirred().iter().map(|&(bus, _)| bus))
            .for_each(|bus| visit(Block::Bus(BusId::from_index(bus))));
        for side in Side::BOTH {
            self.network(side).visit_active_outside_lanes(&mut |switch| visit(Block::Switch(side, switch)));
        }
    }
}
