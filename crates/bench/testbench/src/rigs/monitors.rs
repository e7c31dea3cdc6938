//! A machine's monitors, each connected to its wires.

use multiplus_bus::{INTERFACE_MODULE, Status, Transfer};
use multiplus_check::Violation;
use multiplus_check::bus::BusWatch;
use multiplus_check::dma::DmaWatch;
use multiplus_check::network::NetworkWatch;
use multiplus_check::pins::{ArbiterWatch, InterfaceWatch, Judge, MemoryWatch, Sent, Watch};
use multiplus_check::scoreboard::{Access, Scoreboard};
use multiplus_check::transactions::{Errand, InterfaceWires, TransactionWatch};
use multiplus_check::{Checked, Names, deadlock, require, violation};
use multiplus_interface::{Descriptor, SlotState};
use multiplus_machine::{BusId, Config, Machine, MasterId, MemoryPort, Place, Side};
use multiplus_rtl::{Cycle, NEVER};

use super::sequencer::{Mishaps, dma_status};
use crate::faults::Injector;
use crate::sockets::Fitted;
use crate::{Fate, Options};

/// Every monitor of a machine, and what they know of the accesses and messages that are under way.
#[derive(Debug)]
pub struct Monitors {
    /// The pending accesses, and what memory must hold.
    pub scoreboard: Scoreboard,
    /// By [`Side`].
    pub networks: [NetworkWatch<Errand>; 2],
    buses: BusWatch,
    /// By [`BusId::index`].
    interfaces: Vec<TransactionWatch>,
    dmas: Vec<DmaWatch>,
    /// The interfaces that do not take what their link offers.
    stalled: Vec<BusId>,
    pub(super) messages: u64,
    pub(super) mishaps: Mishaps,
    /// Under jitter, by [`BusId::index`]: the bus's last grant, and its late edges until then.
    tenures: Vec<(u16, u64)>,
    /// The monitors of the pins of a cluster's blocks that have been replaced, if any has.
    replaced: Option<Box<Replaced>>,
}

/// Each in the order of the machine's sockets.
#[derive(Debug)]
struct Replaced {
    arbiters: Vec<(BusId, ArbiterWatch)>,
    interfaces: Vec<(BusId, InterfaceWatch<Access>)>,
    memories: Vec<(usize, MemoryWatch)>,
}

/// The longest that an access can take: a round of its bus before its first attempt, the time-out,
/// and two more for the repeat that just misses the outcome and the one that collects it.
fn latency_bound(config: &Config, has_slow_memory: bool) -> Cycle {
    let timing = &config.timing;
    let tenure = timing.longest_tenure(if has_slow_memory { timing.patience() } else { 0 });
    config.interface().timeout + 3 * ((config.interface().slots() as Cycle + 1) * tenure + timing.retry_wait)
}

#[cold]
fn concerned(violation: Box<Violation>, errand: Option<&Errand>) -> Box<Violation> {
    errand.into_iter().fold(violation, |violation, errand| errand.access.concerned(violation))
}

/// What a replaced interface's message is for, with what was committed for it.
fn errand_of(sent: Sent<Access>) -> Errand {
    match sent {
        Sent::Transaction(access) => Errand { access, is_reply: false },
        Sent::Reply(mut access, performed) => {
            access.data[..performed.len()].copy_from_slice(&performed);
            access.committed = performed.len().div_ceil(8) as u8;
            Errand { access, is_reply: true }
        }
    }
}

/// The member that an access is for: its master, or the one that a DMA channel copies for.
fn member_of(access: &Access, machine: &Machine) -> MasterId {
    let (cluster, module) = (access.master.cluster(), access.master.module());
    let channel = machine.dma(cluster).channels().iter().find(|channel| channel.module() == module);
    channel
        .and_then(|channel| channel.access())
        .map_or(access.master, |(member, _)| MasterId::new(cluster, member))
}

impl Monitors {
    pub(crate) fn new(machine: &Machine, options: Options, injector: &Injector, mut fitted: Fitted) -> Self {
        let config = machine.config();
        let networks = Side::BOTH.map(|side| {
            let (fabric, closeness) = (machine.network(side), options.closeness(injector.touches(side)));
            let names = Names { cube: config.cube(), machine: Some((side, config.clusters)) };
            let mut watch = NetworkWatch::new(fabric, names, closeness, fitted.take_switches(side));
            for (bus, _) in fitted.interfaces.iter().filter(|(bus, _)| bus.side == side) {
                watch.links.iter_mut().for_each(|links| links.excuse(fabric, bus.cluster));
            }
            watch
        });
        let Fitted { arbiters, interfaces, memories, .. } = fitted;
        let mut buses = BusWatch::new(2 * config.clusters, config.timing);
        arbiters.iter().for_each(|&(bus, _)| buses.excuse_arbiter(bus));
        let has_slow_memory = injector.wait_states(0).count() > 0 || !memories.is_empty();
        Self {
            scoreboard: Scoreboard::new(config.clusters, latency_bound(config, has_slow_memory)),
            networks,
            buses,
            interfaces: (0..2 * config.clusters)
                .map(|_| TransactionWatch::new(&config.interface()))
                .collect(),
            dmas: vec![DmaWatch::new(config.dma_blocks.into()); config.clusters],
            stalled: Vec::new(),
            messages: 0,
            mishaps: Mishaps::default(),
            tenures: vec![(0, 0); if config.jitter.is_some() { 2 * config.clusters } else { 0 }],
            replaced: (arbiters.len() + interfaces.len() + memories.len() > 0)
                .then(|| Box::new(Replaced { arbiters, interfaces, memories })),
        }
    }

    /// The monitor of one of the paper's interfaces.
    pub fn interface(&self, id: BusId) -> &TransactionWatch {
        &self.interfaces[id.index()]
    }

    /// The judges of the blocks that have been replaced.
    pub(crate) fn judges(&self) -> impl Iterator<Item = &Judge> {
        let in_clusters = self.replaced.iter().flat_map(|replaced| {
            let arbiters = replaced.arbiters.iter().map(|(_, watch)| watch.judge());
            let memories = replaced.memories.iter().map(|(_, watch)| watch.judge());
            arbiters.chain(memories).chain(replaced.interfaces.iter().map(|(_, watch)| watch.judge()))
        });
        in_clusters.chain(self.networks.iter().flat_map(NetworkWatch::judges))
    }

    /// A cycle that the monitor of a replaced block must see, though nothing moves until then.
    pub(crate) fn deadline(&self) -> Cycle {
        let arbiters =
            self.replaced.iter().flat_map(|replaced| &replaced.arbiters).map(|(_, watch)| watch.deadline());
        arbiters.chain(self.networks.iter().map(NetworkWatch::deadline)).fold(NEVER, Cycle::min)
    }

    /// The interfaces that owe a reply.
    fn owing(&self) -> impl Iterator<Item = BusId> {
        let own = self.interfaces.iter().enumerate().filter(|(_, watch)| !watch.is_clear());
        let replaced = self
            .replaced
            .iter()
            .flat_map(|replaced| &replaced.interfaces)
            .filter(|(_, watch)| !watch.is_clear());
        own.map(|(index, _)| BusId::from_index(index)).chain(replaced.map(|&(bus, _)| bus))
    }

    /// Whether no message is under way, and no interface owes a reply.
    pub(crate) fn is_drained(&self) -> bool {
        self.networks.iter().all(|network| network.outstanding == 0) && self.owing().next().is_none()
    }

    /// The same, of one network and its interfaces.
    pub(crate) fn is_side_drained(&self, side: Side) -> bool {
        self.networks[side as usize].outstanding == 0 && self.owing().all(|bus| bus.side != side)
    }

    /// The late edges of the bus tenures that are over.
    pub(crate) fn absorbed_edges(&self) -> u64 {
        self.tenures.iter().map(|(_, edges)| edges).sum()
    }

    fn note_tenures(&mut self, machine: &Machine) {
        for id in machine.driven_buses() {
            let (bus, (grant, edges)) = (machine.bus(id), &mut self.tenures[id.index()]);
            if std::mem::replace(grant, bus.wires().grant) & !bus.wires().grant != 0 {
                *edges = bus.delayed_edges();
            }
        }
    }

    /// For when nothing will ever move again.
    pub(crate) fn require_drained(&self, machine: &Machine) -> Checked {
        for (side, watch) in Side::BOTH.into_iter().zip(&self.networks) {
            let oldest = || watch.stranded(machine.network(side)).min_by_key(|errand| errand.access.start);
            watch.require_drained().map_err(|violation| concerned(violation, oldest()))?;
        }
        let owes = |bus: BusId| {
            violation!(OneReply, bus.interface_path(), "it will never send a reply that it owes")
        };
        self.owing().next().map(owes).map_or(Ok(()), Err)
    }

    #[inline]
    pub(crate) fn observe(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        if self.replaced.is_some() {
            self.observe_replaced(machine, injector, true)?;
        }
        if !machine.buses().is_asleep() {
            self.buses.observe(machine.buses(), machine.now())?;
            if !self.tenures.is_empty() {
                self.note_tenures(machine);
            }
        }
        injector.note_memories(machine);
        self.observe_commits(machine)?;
        self.observe_interfaces(machine, injector)?;
        self.observe_processors(machine)?;
        self.observe_dmas(machine)?;
        self.observe_networks(machine, injector)?;
        self.scoreboard.observe(machine.now())
    }

    /// For a network cycle that is not the first of its bus cycle.
    pub(crate) fn observe_links(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        self.observe_replaced(machine, injector, false)?;
        self.observe_interfaces(machine, injector)?;
        self.observe_networks(machine, injector)
    }

    /// These come before the other monitors, so that the block at fault gets the blame.
    #[inline(never)]
    fn observe_replaced(
        &mut self,
        machine: &Machine,
        injector: &mut Injector,
        is_bus_cycle: bool,
    ) -> Checked {
        let (Some(replaced), now) = (&mut self.replaced, machine.now()) else { return Ok(()) };
        if let Some(place) = machine.unsettled() {
            return Err(violation!(NoLoop, place, "its outputs never come to rest"));
        }
        for ((_, watch), socket) in replaced.arbiters.iter_mut().zip(machine.arbiter_sockets().iter()) {
            watch.observe(now, socket.pins().0, socket.pins().1)?;
        }
        for (&mut (bus, ref mut watch), socket) in
            replaced.interfaces.iter_mut().zip(machine.interface_sockets().iter())
        {
            if let Some(sent) = watch.observe_tx(socket.pins())? {
                self.networks[bus.side as usize].announce(bus.cluster, errand_of(sent));
                self.messages += 1;
            }
            if is_bus_cycle {
                let master = |module| MasterId::new(bus.cluster, module);
                let note_of = |module| self.scoreboard.access_of(master(module)).copied().unwrap_or_default();
                for (module, reply) in watch.observe_bus(now, socket.pins(), note_of)? {
                    self.scoreboard
                        .accept(bus, master(module), reply)
                        .inspect_err(|_| injector.note_mistaken(bus))?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn observe_networks(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        for side in Side::BOTH {
            self.observe_network(side, machine, injector)?;
        }
        if let Some(replaced) = &mut self.replaced {
            for ((bus, watch), socket) in
                replaced.interfaces.iter_mut().zip(machine.interface_sockets().iter())
            {
                watch.observe_rx(
                    socket.pins(),
                    self.interfaces[bus.index()].arrived.take().unwrap_or_default().access,
                );
            }
        }
        if self.stalled.is_empty() {
            return Ok(());
        }
        self.stalled.retain(|&id| !machine.interface(id).rx_ready());
        for &id in &self.stalled {
            deadlock::search(machine, id, self.networks[id.side as usize].names)?;
        }
        Ok(())
    }

    #[inline]
    fn observe_commits(&mut self, machine: &Machine) -> Checked {
        for (node, port, transfer) in machine.commits() {
            if self.replaced.is_some() && self.commit_replaced(node, port, transfer)? {
                continue;
            }
            let cluster = MasterId::node(node).cluster();
            match (port, transfer.word.module()) {
                (MemoryPort::Bus(side), INTERFACE_MODULE) => {
                    let id = BusId { cluster, side };
                    self.interfaces[id.index()].commit(id, node, transfer, &mut self.scoreboard)?;
                }
                (_, module) => self.scoreboard.commit(MasterId::new(cluster, module), node, transfer)?,
            }
        }
        Ok(())
    }

    /// Checks a commit by or for a replaced block. Returns whether nothing is left to check.
    #[inline(never)]
    fn commit_replaced(&mut self, node: usize, port: MemoryPort, transfer: Transfer) -> Checked<bool> {
        let Some(Replaced { memories, interfaces, .. }) = self.replaced.as_deref_mut() else {
            return Ok(false);
        };
        if let Ok(place) = memories.binary_search_by_key(&node, |(node, _)| *node) {
            memories[place].1.commit(transfer)?;
            // What it reads has been judged, so the scoreboard takes its word.
            let _ = self.scoreboard.shadow.commit(transfer);
        }
        let (MemoryPort::Bus(side), INTERFACE_MODULE) = (port, transfer.word.module()) else {
            return Ok(false);
        };
        let bus = BusId { cluster: MasterId::node(node).cluster(), side };
        // Pins do not tell whose transaction it is until the reply, against which their monitor checks it.
        let is_replaced = interfaces.binary_search_by_key(&bus.index(), |(bus, _)| bus.index()).is_ok();
        if is_replaced && let Err(misread) = self.scoreboard.shadow.commit(transfer) {
            return Err(violation!(ReadValue, Place::Memory(node), "{misread}"));
        }
        Ok(is_replaced)
    }

    #[inline(always)]
    fn observe_interfaces(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        for id in machine.eventful_interfaces() {
            let (interface, watch) = (machine.interface(id), &mut self.interfaces[id.index()]);
            let begun = watch.observe(id, InterfaceWires::of(interface), &mut self.scoreboard);
            if let Some(errand) = begun.inspect_err(|_| injector.note_mistaken(id))? {
                self.networks[id.side as usize].announce(id.cluster, errand);
                self.messages += 1;
            }
            if !interface.rx_ready()
                && let Err(place) = self.stalled.binary_search_by_key(&id.index(), |id| id.index())
            {
                self.stalled.insert(place, id);
            }
        }
        Ok(())
    }

    #[inline]
    fn observe_processors(&mut self, machine: &Machine) -> Checked {
        for (master, side, word) in machine.starting() {
            self.start(machine, master, side, word, machine.burst(master))?;
            if word.is_control() && !word.is_read() {
                let descriptor = Descriptor::from_bytes(&machine.burst(master).as_chunks().0[0]);
                self.dmas[master.cluster()].program(master.module(), descriptor);
            }
        }
        for (master, response) in machine.finished() {
            let access = self.scoreboard.end(master, response.status, machine.burst(master))?;
            if access.word.is_control() && access.word.is_read() && response.status == Status::Ok {
                self.dmas[master.cluster()].report(master, dma_status(access.bytes()))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn observe_dmas(&mut self, machine: &Machine) -> Checked {
        for (cluster, dma, inputs) in machine.active_dmas() {
            // A block that begins in the cycle of a failure was dealt before it, so starts come first.
            for channel in dma.channels() {
                if !self.dmas[cluster].is_pending(channel.module())
                    && let Some((member, word)) = channel.access()
                {
                    let master = MasterId::new(cluster, channel.module());
                    let access = self.start(machine, master, Side::Instruction, word, channel.burst())?;
                    self.dmas[cluster].start(member, &access)?;
                }
            }
            for (channel, response) in dma.channels().iter().zip(inputs.response).filter(|(_, it)| it.done) {
                let (master, status) = (MasterId::new(cluster, channel.module()), response.status);
                let access = self.scoreboard.end(master, status, channel.burst())?;
                self.dmas[cluster].end(&access, status);
            }
        }
        Ok(())
    }

    fn start(
        &mut self,
        machine: &Machine,
        master: MasterId,
        side: Side,
        word: multiplus_message::Word,
        burst: &[u8],
    ) -> Checked<Access> {
        for side in Side::BOTH {
            let id = BusId { cluster: master.cluster(), side };
            let is_free = machine.interface(id).slots()[master.module()].state() == SlotState::Free;
            require!(
                is_free,
                OnePending,
                id.interface_path(),
                "it still holds an access of master {master}, which starts another"
            );
        }
        self.scoreboard.start(master, side, word, burst, machine.now())
    }

    #[inline(always)]
    fn observe_network(&mut self, side: Side, machine: &Machine, injector: &mut Injector) -> Checked {
        let (watch, network) = (&mut self.networks[side as usize], machine.network(side));
        if network.is_asleep() && watch.deadline() > machine.now() {
            return Ok(());
        }
        if let Err(violation) = watch.observe(network, machine.now()) {
            injector.note_undetected(side, watch.suspect());
            return Err(concerned(violation, watch.suspect_origin()));
        }
        for arrival in &watch.arrivals {
            let id = BusId { cluster: arrival.port, side };
            if injector.touches(side) {
                let (access, way) = (&arrival.origin.access, [arrival.id.source.into(), arrival.port]);
                let is_awaited = self.scoreboard.awaits(access);
                injector.note_arrival(id, arrival.id, arrival.shows_damage, !is_awaited);
                if is_awaited && arrival.fate != Fate::Ok {
                    self.mishaps.entry(member_of(access, machine)).or_insert((arrival.fate, way));
                }
            }
            if let Some(interface) = self.interfaces.get_mut(id.index()) {
                interface.arrived = Some(arrival.origin);
            }
        }
        Ok(())
    }
}
