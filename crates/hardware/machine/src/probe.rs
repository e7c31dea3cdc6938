//! A machine's blocks, by name.

use multiplus_bus::{DMA_MODULE, MEMBERS};
use multiplus_rtl::{Design, Probe, Wide};

use crate::machine::{master_at, master_index};
use crate::{BusId, Machine, MasterId, Side};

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
        self.wiring.networks[0].blocks()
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
            Block::Arbiter(id) => format!("{}.arbiter", id.path()),
            Block::Interface(id) => id.interface_path(),
            Block::Dma(cluster) => MasterId::new(cluster, DMA_MODULE).path(),
            Block::Switch(side, switch) => {
                format!("{}.{}", side.network_path(), self.network(side).path(switch))
            }
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let wiring = &self.wiring;
        match self.block(block) {
            Block::Processor(id) | Block::Master(id, _) | Block::Memory(id) if !self.config.has(id) => {}
            Block::Processor(id) => {
                self.processors.blocks[id.index()].probe(&wiring.processors[id.index()].inputs, probe)
            }
            Block::Master(id, side) => {
                let port = &self.masters.blocks[master_index(id, side)];
                probe.bit("access", port.access.is_some());
                let bus = wiring.bus(id.cluster(), side).master_inputs(id.module());
                port.master.probe(&bus, probe);
            }
            Block::Memory(id) => {
                if let Some(node) = id.as_node() {
                    self.memories.blocks[node].probe(&wiring.memory_inputs(node), probe);
                }
            }
            Block::Bus(id) => self.bus(id).probe(probe),
            Block::Arbiter(id) => self.arbiters.blocks[id.index()].probe(self.bus(id).seen_requests(), probe),
            Block::Interface(id) => self.interface(id).probe(&wiring.interface_inputs()(id.index()), probe),
            Block::Dma(cluster) => {
                let (data_bus, instruction_bus) = wiring.dma_inputs(cluster);
                self.dmas.blocks[cluster].probe(&data_bus, instruction_bus, probe)
            }
            Block::Switch(side, switch) => self.network(side).probe(switch, probe),
        }
    }

    /// The two networks' words are numbered in turn.
    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        let Block::Switch(side, switch) = self.block(block) else { return None };
        self.network(side).lane_of(switch).map(|(word, lane)| (2 * word + side as usize, lane))
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.wiring.networks[word % 2].is_word_active(word / 2)
    }

    fn probe_word(&self, word: usize, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        self.wiring.networks[word % 2].probe_word(word / 2, visit);
    }

    fn clock_phase(&self) -> (u8, u8) {
        (self.phase, self.config.clock_ratio)
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        let mut each = |awake: &[u32], block: fn(usize) -> Block| {
            awake.iter().for_each(|&index| visit(self.number(block(index as usize))));
        };
        each(self.processors.schedule.awake(), |index| Block::Processor(MasterId::from_index(index)));
        each(self.masters.schedule.awake(), |index| Block::Master(master_at(index).0, master_at(index).1));
        each(self.memories.schedule.awake(), |node| Block::Memory(MasterId::node(node)));
        each(self.wiring.buses.schedule.awake(), |index| Block::Bus(BusId::from_index(index)));
        each(self.arbiters.schedule.awake(), |index| Block::Arbiter(BusId::from_index(index)));
        for schedule in &self.interfaces.schedules {
            each(schedule.awake(), |index| Block::Interface(BusId::from_index(index)));
        }
        each(self.dmas.schedule.awake(), Block::Dma);
        // A bus sleeps from the cycle in which an edge leaves its synchronisers.
        self.stirred
            .all()
            .iter()
            .for_each(|&(bus, _)| visit(self.number(Block::Bus(BusId::from_index(bus)))));
        for side in Side::BOTH {
            self.network(side).visit_active(&mut |switch| visit(self.number(Block::Switch(side, switch))));
        }
    }
}
