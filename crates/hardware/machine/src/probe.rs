//! A machine's blocks, by name.

use multiplus_bus::{Arbiter, DMA_MODULE, DMA_SLAVE, INTERFACE_MODULE, INTERFACE_SLAVE, MEMBERS, Module};
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_rtl::{Block as _, Design, Detail, Probe, Socket, Wide, Wiring};

use crate::cluster::buses_of;
use crate::memory_core::SlavePort;
use crate::{BusId, Machine, MasterId, Memory, Place, Side};

/// A node has four blocks: processor, two masters and memory. An I/O processor lacks the last.
const PER_MEMBER: usize = 4;
/// A bus has three: its wires, its arbiter and its interface.
const PER_SIDE: usize = 3;
const SIDES_START: usize = MEMBERS * PER_MEMBER;
const PER_CLUSTER: usize = SIDES_START + 2 * PER_SIDE + 1;

/// Which of a machine's blocks a number of its [`Design`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have the names of their scopes")]
pub enum Part {
    Processor(MasterId),
    Master(MasterId, Side),
    Memory(MasterId),
    Bus(BusId),
    Arbiter(BusId),
    Interface(BusId),
    /// That of a cluster.
    Dma(usize),
    /// By its [number](multiplus_route::Cube::switch_number).
    Switch(Side, usize),
}

impl Machine {
    fn switches(&self) -> usize {
        self.nets.networks[0].blocks()
    }

    #[inline]
    fn number(&self, block: Part) -> usize {
        let member = |id: MasterId| id.cluster() * PER_CLUSTER + id.module() * PER_MEMBER;
        let side = |id: BusId| id.cluster * PER_CLUSTER + SIDES_START + id.side as usize * PER_SIDE;
        match block {
            Part::Processor(id) => member(id),
            Part::Master(id, side) => member(id) + 1 + side as usize,
            Part::Memory(id) => member(id) + 3,
            Part::Bus(id) => side(id),
            Part::Arbiter(id) => side(id) + 1,
            Part::Interface(id) => side(id) + 2,
            Part::Dma(cluster) => (cluster + 1) * PER_CLUSTER - 1,
            Part::Switch(side, switch) => {
                self.config.clusters * PER_CLUSTER + side as usize * self.switches() + switch
            }
        }
    }

    /// The block with a `number`. They go cluster by cluster, and then network by network.
    #[inline]
    pub fn part(&self, number: usize) -> Part {
        if let Some(switch) = number.checked_sub(self.config.clusters * PER_CLUSTER) {
            return Part::Switch(Side::BOTH[switch / self.switches()], switch % self.switches());
        }
        let (cluster, within) = (number / PER_CLUSTER, number % PER_CLUSTER);
        let Some(within) = within.checked_sub(SIDES_START) else {
            let id = MasterId::new(cluster, within / PER_MEMBER);
            return match within % PER_MEMBER {
                0 => Part::Processor(id),
                3 => Part::Memory(id),
                master => Part::Master(id, Side::BOTH[master - 1]),
            };
        };
        let Some(&side) = Side::BOTH.get(within / PER_SIDE) else { return Part::Dma(cluster) };
        [Part::Bus, Part::Arbiter, Part::Interface][within % PER_SIDE](BusId { cluster, side })
    }

    /// The block that has a module of a bus in it.
    #[inline(always)]
    fn block_with(bus: BusId, module: Module) -> Part {
        match module {
            Module::Arbiter => Part::Arbiter(bus),
            Module::Master(module @ ..MEMBERS) => Part::Master(MasterId::new(bus.cluster, module), bus.side),
            Module::Slave(position @ ..NODES_PER_CLUSTER) => {
                Part::Memory(MasterId::new(bus.cluster, position))
            }
            Module::Master(INTERFACE_MODULE) | Module::Slave(INTERFACE_SLAVE) => Part::Interface(bus),
            Module::Master(_) | Module::Slave(_) => Part::Dma(bus.cluster),
        }
    }

    fn probe_master(&self, bus: BusId, module: usize, probe: &mut Probe) {
        let (buses, bus) = (self.buses(), bus.index());
        probe.bit("access", buses.is_held(bus, module));
        buses.master(bus, module).probe(&buses.bus(bus).master_inputs(module), probe);
    }

    fn probe_memory(&self, node: usize, probe: &mut Probe) {
        if let Some(socket) = self.memory_sockets.get(node) {
            return socket.probe(probe);
        }
        let (id, inputs) = (MasterId::node(node), Wiring::<Memory, _>::inputs(&self.nets, node));
        let port = |side: Side| SlavePort {
            slave: self.buses().slave(BusId { cluster: id.cluster(), side }.index(), id.module()),
            inputs: inputs.buses()[side as usize],
            commit: self.commits.iter().find(|it| (it.node, it.side) == (node, side)).map(|it| it.transfer),
        };
        self.memories[node].probe_ports(&inputs.core(), port, probe);
    }

    fn probe_dma(&self, cluster: usize, probe: &mut Probe) {
        let (buses, [data, instruction]) = (self.buses(), buses_of(cluster));
        self.dmas[cluster].probe_with(
            |probe| buses.slave(data, DMA_SLAVE).probe(&buses.bus(data).slave_inputs(DMA_SLAVE), probe),
            |module, probe| {
                buses.master(instruction, module).probe(&buses.bus(instruction).master_inputs(module), probe)
            },
            probe,
        );
    }

    fn probe_arbiter(&self, bus: usize, probe: &mut Probe) {
        match self.arbiter_sockets.get(bus) {
            Some(socket) => socket.probe(probe),
            None => self.buses().arbiter(bus).probe(&Wiring::<Arbiter>::inputs(&self.nets, bus), probe),
        }
    }

    fn probe_interface(&self, bus: usize, probe: &mut Probe) {
        let (slave, master) =
            (self.buses().slave(bus, INTERFACE_SLAVE), self.buses().master(bus, INTERFACE_MODULE));
        self.interfaces.probe(bus, &slave, &master, &self.nets, probe);
    }
}

/// The blocks of absent members have no signals.
impl Design for Machine {
    fn blocks(&self) -> usize {
        self.config.clusters * PER_CLUSTER + 2 * self.switches()
    }

    fn path(&self, block: usize) -> String {
        match self.part(block) {
            Part::Processor(id) => format!("{}.processor", id.path()),
            Part::Master(id, side) => format!("{}.{}_master", id.path(), side.name()),
            Part::Memory(id) => format!("{}.memory", id.path()),
            Part::Bus(id) => id.path(),
            Part::Arbiter(id) => Place::Arbiter(id).to_string(),
            Part::Interface(id) => id.interface_path(),
            Part::Dma(cluster) => MasterId::new(cluster, DMA_MODULE).path(),
            Part::Switch(side, switch) => {
                format!("{}.{}", side.network_path(), self.network(side).path(switch))
            }
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let nets = &self.nets;
        match self.part(block) {
            Part::Processor(id) | Part::Master(id, _) | Part::Memory(id) if !self.config.has(id) => {}
            Part::Processor(id) => self.processors.probe(id.index(), nets, probe),
            Part::Master(id, side) => {
                self.probe_master(BusId { cluster: id.cluster(), side }, id.module(), probe)
            }
            Part::Memory(id) => id.as_node().into_iter().for_each(|node| self.probe_memory(node, probe)),
            Part::Bus(id) => self.bus(id).probe(probe),
            Part::Arbiter(id) => self.probe_arbiter(id.index(), probe),
            Part::Interface(id) => self.probe_interface(id.index(), probe),
            Part::Dma(cluster) => self.probe_dma(cluster, probe),
            Part::Switch(side, switch) => self.network(side).probe(switch, probe),
        }
    }

    /// The two networks' words are numbered in turn.
    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        let Part::Switch(side, switch) = self.part(block) else { return None };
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
        self.visit_active_outside_lanes(Detail::Full, visit);
        for side in Side::BOTH {
            self.network(side).visit_active(&mut |switch| visit(self.number(Part::Switch(side, switch))));
        }
    }

    fn visit_active_outside_lanes(&self, detail: Detail, visit: &mut dyn FnMut(usize)) {
        let mut visit = |block| visit(self.number(block));
        self.processors.active().for_each(|place| visit(Part::Processor(MasterId::from_index(place))));
        let committers = self.earlier_commits.iter().map(|commit| commit.node);
        for node in
            self.memories.active().chain(committers).chain(self.memory_sockets.iter().map(Socket::place))
        {
            visit(Part::Memory(MasterId::node(node)));
        }
        self.arbiter_sockets
            .iter()
            .for_each(|socket| visit(Part::Arbiter(BusId::from_index(socket.place()))));
        self.interfaces.active().for_each(|place| visit(Part::Interface(BusId::from_index(place))));
        for side in Side::BOTH.into_iter().filter(|_| detail != Detail::Brief) {
            self.network(side).visit_stirred_ports(|cluster| {
                if cluster < self.config.clusters {
                    visit(Part::Interface(BusId { cluster, side }));
                }
            });
        }
        self.dmas.active().for_each(|cluster| visit(Part::Dma(cluster)));
        self.buses().visit_active(detail, |bus, module| {
            let bus = BusId::from_index(bus);
            visit(module.map_or(Part::Bus(bus), |module| Self::block_with(bus, module)));
        });
        for side in Side::BOTH {
            self.network(side)
                .visit_active_outside_lanes(detail, &mut |switch| visit(Part::Switch(side, switch)));
        }
    }
}
