//! A machine's monitors, each connected to its wires.

use std::collections::BTreeMap;

use multiplus_bus::{INTERFACE_MODULE, Status};
use multiplus_interface::{Descriptor, SlotState};
use multiplus_machine::{BusId, Config, Machine, MasterId, MemoryPort, Side};
use multiplus_rtl::Cycle;

use super::sequencer::dma_status;
use crate::Fate;
use crate::faults::Injector;
use crate::monitor::bus::BusWatch;
use crate::monitor::dma::DmaWatch;
use crate::monitor::network::{Names, NetworkWatch};
use crate::monitor::rule::Violation;
use crate::monitor::scoreboard::{Access, Scoreboard};
use crate::monitor::transactions::{Errand, InterfaceWires, TransactionWatch};
use crate::monitor::{Checked, deadlock, require};

/// For each master whose op has had a message go wrong: the first one's fate, and the ports that
/// it went between.
pub(super) type Mishaps = BTreeMap<MasterId, (Fate, [usize; 2])>;

#[derive(Debug)]
pub(crate) struct Monitors {
    pub scoreboard: Scoreboard,
    pub networks: [NetworkWatch<Errand>; 2],
    /// By [`BusId::index`].
    buses: Vec<BusWatch>,
    interfaces: Vec<TransactionWatch>,
    dmas: Vec<DmaWatch>,
    /// The interfaces that do not take what their link offers.
    stalled: Vec<BusId>,
    pub messages: u64,
    pub(super) mishaps: Mishaps,
    /// Under jitter, by [`BusId::index`]: the bus's last grant, and its late edges until then.
    tenures: Vec<(u16, u64)>,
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

/// The member that an access is for: its master, or the one that a DMA channel copies for.
fn member_of(access: &Access, machine: &Machine) -> MasterId {
    let (cluster, module) = (access.master.cluster(), access.master.module());
    let channel = machine.dma(cluster).channels().iter().find(|channel| channel.module() == module);
    channel
        .and_then(|channel| channel.access())
        .map_or(access.master, |(member, _)| MasterId::new(cluster, member))
}

#[inline(never)]
fn observe_buses(watches: &mut [BusWatch], machine: &Machine) -> Checked {
    let (now, timing) = (machine.now(), &machine.config().timing);
    machine
        .driven_buses()
        .try_for_each(|id| watches[id.index()].observe(id, machine.bus(id).wires(), now, timing))
}

impl Monitors {
    pub fn new(config: &Config, every_link: bool, injector: &Injector) -> Self {
        let network = |side: Side| {
            let names = Names { cube: config.cube(), machine: Some((side, config.clusters)) };
            NetworkWatch::new(names, config.fifo_depth, every_link || injector.touches(side))
        };
        Self {
            scoreboard: Scoreboard::new(
                config.clusters,
                latency_bound(config, injector.wait_states(0).count() > 0),
            ),
            networks: Side::BOTH.map(network),
            buses: vec![BusWatch::default(); 2 * config.clusters],
            interfaces: (0..2 * config.clusters)
                .map(|_| TransactionWatch::new(&config.interface()))
                .collect(),
            dmas: vec![DmaWatch::new(config.dma_blocks.into()); config.clusters],
            stalled: Vec::new(),
            messages: 0,
            mishaps: Mishaps::default(),
            tenures: vec![(0, 0); if config.jitter.is_some() { 2 * config.clusters } else { 0 }],
        }
    }

    pub fn interface(&self, id: BusId) -> &TransactionWatch {
        &self.interfaces[id.index()]
    }

    /// Whether no message is under way, and no interface owes a reply.
    pub fn is_drained(&self) -> bool {
        self.networks.iter().all(|network| network.outstanding == 0)
            && self.interfaces.iter().all(TransactionWatch::is_clear)
    }

    /// The same, of one network and its interfaces.
    pub fn is_side_drained(&self, side: Side) -> bool {
        let mut own =
            self.interfaces.iter().enumerate().filter(|(index, _)| BusId::from_index(*index).side == side);
        self.networks[side as usize].outstanding == 0 && own.all(|(_, interface)| interface.is_clear())
    }

    /// The late edges of the bus tenures that are over.
    pub fn absorbed_edges(&self) -> u64 {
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
    pub fn require_drained(&self, machine: &Machine) -> Checked {
        for (side, watch) in Side::BOTH.into_iter().zip(&self.networks) {
            let oldest = || watch.stranded(machine.network(side)).min_by_key(|errand| errand.access.start);
            watch.require_drained().map_err(|violation| concerned(violation, oldest()))?;
        }
        for (index, interface) in self.interfaces.iter().enumerate() {
            require!(
                interface.is_clear(),
                OneReply,
                BusId::from_index(index).interface_path(),
                "it will never send a reply that it owes"
            );
        }
        Ok(())
    }

    #[inline]
    pub fn observe(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        if machine.driven_buses().next().is_some() {
            observe_buses(&mut self.buses, machine)?;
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
    pub fn observe_links(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        self.observe_interfaces(machine, injector)?;
        self.observe_networks(machine, injector)
    }

    #[inline(always)]
    fn observe_networks(&mut self, machine: &Machine, injector: &mut Injector) -> Checked {
        for side in Side::BOTH {
            self.observe_network(side, machine, injector)?;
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
        for (cluster, dma) in machine.changed_dmas() {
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
            for channel in dma.channels().iter().filter(|channel| channel.response().done) {
                let (master, status) = (MasterId::new(cluster, channel.module()), channel.response().status);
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
        if network.is_asleep() {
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
