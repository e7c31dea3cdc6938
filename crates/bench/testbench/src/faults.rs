//! Injecting faults, and keeping account of what came of each.

use std::collections::BTreeSet;

use multiplus_fabric::{Disturbance, Fabric, LinkState};
use multiplus_machine::{BusId, Machine, Side};
use multiplus_message::Packet;
use multiplus_route::Link;
use multiplus_rtl::{Cycle, NEVER, Probe, mix};
use rustc_hash::FxHashMap;

use multiplus_check::MessageId;
use multiplus_check::links::Tracker;
use multiplus_scenario::plan::{Effect, Fault, Force, Plan, Target};
use multiplus_scenario::traffic::fraction;
use serde::Serialize;

use crate::forces::{Forces, Hold, Wire};

/// Stands for what a `valid` that is stuck high offers while its sender has no message.
const PHANTOM: MessageId = MessageId { source: u16::MAX, serial: 0 };

/// What came of one fault. A *hit* is a message that it damaged or held, or a transfer that it
/// slowed or left unanswered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FaultAccount {
    /// The fault's kind and place.
    pub fault: String,
    /// All its hits. Those not counted below were still under way when the run ended.
    pub hits: u64,
    /// Outvoted, or only delayed.
    pub corrected: u64,
    /// Seen by parity, a timer or a watchdog.
    pub reported: u64,
    /// Missed by the hardware, and caught by a monitor.
    pub undetected: u64,
}

/// The packets that a link has carried, and the flips on the one that it offers now.
#[derive(Clone, Copy, Debug, Default)]
struct Carried {
    packets: u64,
    flips: Option<Packet>,
    disturbance: Disturbance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Hit {
    fault: usize,
    /// Whether it flipped a bit that parity guards, rather than a size bit or nothing.
    damages: bool,
}

#[derive(Debug)]
pub(crate) struct Injector {
    faults: Vec<Fault>,
    pub forces: Forces,
    seed: u64,
    pub accounts: Vec<FaultAccount>,
    /// The cycles in which a fault or a force begins or ends, latest first.
    turns: Vec<Cycle>,
    /// By network, then link. Empty for a network that has no fault.
    links: [Vec<Carried>; 2],
    /// The links that have a fault of their own, and whether any fault covers many.
    fixed: [Vec<Link>; 2],
    sweeping: [bool; 2],
    /// The links whose disturbance was not the default in the last cycle.
    disturbed: [Vec<Link>; 2],
    /// Those that a fault may touch in this cycle.
    visited: Vec<Link>,
    hits: FxHashMap<(Side, MessageId), Vec<Hit>>,
    /// The faults that changed the last packet to be changed on each link.
    flippers: FxHashMap<(Side, Link), Vec<usize>>,
    /// The nodes that have memory faults, and the delays that their ports last showed.
    memories: Vec<(usize, [Option<Cycle>; 3])>,
    /// The faults counted as reported for the message that last arrived at each port.
    last_reported: Vec<(BusId, usize)>,
}

impl Injector {
    pub fn new(plan: &Plan) -> Self {
        let (faults, seed, links) = (&plan.faults, plan.seed, plan.cube().links());
        // Every link is then watched, so that what follows from the force is judged.
        let is_forced = plan.forces.iter().any(Force::is_on_a_link);
        let mut turns: Vec<Cycle> =
            faults.iter().flat_map(|fault| [fault.cycles.start, fault.cycles.end]).collect();
        turns.sort_unstable_by(|a, b| b.cmp(a));
        let sites = |side: Side| {
            let sites = faults
                .iter()
                .filter_map(|fault| if let Target::Link(site, _) = fault.target { Some(site) } else { None });
            sites.filter(move |site| site.side.is_none_or(|own| own == side))
        };
        let node = |fault: &Fault| if let Target::Memory(node, _) = fault.target { Some(node) } else { None };
        let nodes: BTreeSet<usize> = faults.iter().filter_map(node).collect();
        Self {
            memories: nodes.into_iter().map(|node| (node, [None; 3])).collect(),
            faults: faults.to_vec(),
            forces: Forces::default(),
            flippers: FxHashMap::default(),
            seed,
            accounts: faults
                .iter()
                .map(|fault| FaultAccount { fault: fault.to_string(), ..FaultAccount::default() })
                .collect(),
            turns,
            links: Side::BOTH.map(|side| {
                vec![Carried::default(); if is_forced || sites(side).count() > 0 { links } else { 0 }]
            }),
            fixed: Side::BOTH.map(|side| sites(side).filter_map(|site| Some(site.link()?.1)).collect()),
            sweeping: Side::BOTH.map(|side| sites(side).any(|site| site.link().is_none())),
            disturbed: Default::default(),
            visited: Vec::new(),
            hits: FxHashMap::default(),
            last_reported: Vec::new(),
        }
    }

    /// Whether a network has link faults, and so needs every link watched.
    #[inline]
    pub fn touches(&self, side: Side) -> bool {
        !self.links[side as usize].is_empty()
    }

    /// Whether a fault or a force can keep a message from ever arriving.
    pub fn blocks_for_good(&self) -> bool {
        let stalls = |hold: &Hold| matches!(hold.wire, Wire::Valid(.., false) | Wire::Ready(.., false));
        self.faults.iter().any(Fault::blocks_for_good)
            || self.forces.all.iter().any(|hold| stalls(hold) && hold.cycles.end == NEVER)
    }

    pub fn add_force(&mut self, hold: Hold) {
        self.add_turn(hold.cycles.start);
        self.add_turn(hold.cycles.end);
        self.forces.all.push(hold);
    }

    /// Ends the forces that are on a signal by cycle `end`.
    pub fn release(&mut self, signal: (usize, usize), end: Cycle) {
        let mut ends = Vec::new();
        for hold in
            self.forces.all.iter_mut().filter(|hold| hold.signal == signal && hold.cycles.contains(&end))
        {
            ends.push(std::mem::replace(&mut hold.cycles.end, end));
        }
        for old in ends {
            self.turns.iter().position(|&turn| turn == old).map(|place| self.turns.remove(place));
            self.add_turn(end);
        }
    }

    fn add_turn(&mut self, cycle: Cycle) {
        self.turns.insert(self.turns.partition_point(|&turn| turn > cycle), cycle);
    }

    /// The faults that have changed the packet on a link, if it has been changed and no force holds it.
    pub fn flippers(&self, side: Side, link: Link) -> &[usize] {
        self.flippers.get(&(side, link)).filter(|_| !self.forces.hold_data(side, link)).map_or(&[], |own| own)
    }

    /// The next cycle in which a fault begins or ends.
    #[inline]
    pub fn next_turn(&self) -> Cycle {
        self.turns.last().copied().unwrap_or(NEVER)
    }

    /// Whether a fault begins or ends in cycle `now`.
    #[inline]
    pub fn take_turn(&mut self, now: Cycle) -> bool {
        let turns = self.next_turn() <= now;
        while self.turns.pop_if(|turn| *turn <= now).is_some() {}
        if turns {
            self.forces.turn(now);
        }
        turns
    }

    /// The nodes that have memory faults, with the wait states of each in cycle `now`.
    pub fn wait_states(&self, now: Cycle) -> impl Iterator<Item = (usize, Cycle)> {
        let nodes = self.memories.iter().map(|&(node, _)| node);
        nodes.map(move |node| (node, self.slowest(node, now).map_or(0, |(_, wait_states)| wait_states)))
    }

    /// The worst fault of a node's memory in a cycle, and its wait states.
    fn slowest(&self, node: usize, cycle: Cycle) -> Option<(usize, Cycle)> {
        let own = self.faults.iter().enumerate().filter_map(|(index, fault)| match fault.target {
            Target::Memory(own, wait_states) if own == node && fault.cycles.contains(&cycle) => {
                Some((index, wait_states))
            }
            _ => None,
        });
        own.max_by_key(|&(_, wait_states)| wait_states)
    }

    /// Accounts for the transfers that memories began to delay at the last clock edge.
    #[inline]
    pub fn note_memories(&mut self, machine: &Machine) {
        for index in 0..self.memories.len() {
            let (node, last) = self.memories[index];
            let delays = machine.memory_delays(node);
            self.memories[index].1 = delays;
            for (delay, _) in delays.into_iter().zip(last).filter(|(new, old)| new.is_some() && new != old) {
                let Some((fault, _)) = self.slowest(node, machine.now() - 1) else { continue };
                let account = &mut self.accounts[fault];
                account.hits += 1;
                *if delay == Some(NEVER) { &mut account.reported } else { &mut account.corrected } += 1;
            }
        }
    }

    /// Whether a network's links may have to be disturbed.
    #[inline]
    pub fn disturbs(&self, side: Side) -> bool {
        self.touches(side) || self.forces.touch_links()
    }

    /// Works out this cycle's disturbances of one network, and gives those that change.
    pub fn disturbances(
        &mut self,
        (side, fabric): (Side, &Fabric),
        tracker: Option<&mut Tracker>,
        now: Cycle,
        changes: &mut Vec<(Link, Disturbance)>,
    ) {
        if let Some(tracker) = tracker.filter(|_| self.touches(side)) {
            tracker.follow_sockets(fabric);
            self.strike(side, fabric, tracker, now, changes);
        }
        let carried = |link| self.links[side as usize].get(fabric.cube().link_number(link));
        let faults =
            |link| carried(link).map_or(Disturbance::default(), |carried: &Carried| carried.disturbance);
        self.forces.disturb((side, fabric), faults, changes);
    }

    fn strike(
        &mut self,
        side: Side,
        fabric: &Fabric,
        tracker: &Tracker,
        now: Cycle,
        changes: &mut Vec<(Link, Disturbance)>,
    ) {
        let mut links = std::mem::take(&mut self.visited);
        links.append(&mut self.disturbed[side as usize]);
        links.extend(&self.fixed[side as usize]);
        if self.sweeping[side as usize] {
            fabric.visit_valid_links(|link| links.push(link));
        }
        links.sort_unstable();
        links.dedup();
        for &link in &links {
            let number = fabric.cube().link_number(link);
            let mut carried = self.links[side as usize][number];
            let sent = fabric.sent(link);
            let message = tracker.offered(link).filter(|_| sent.valid);
            if let (None, Some(message)) = (carried.flips, message) {
                carried.flips = Some(self.flips(
                    side,
                    link,
                    (carried.packets, sent.packet),
                    message,
                    fabric.cube().packet_width(),
                    now,
                ));
            }
            let driven = LinkState { ready: fabric.received(link).ready, ..sent };
            let id = message.map_or(PHANTOM, |(id, _)| id);
            let (valid, ready) = self.handshake(side, link, driven, id, now);
            let disturbance = Disturbance { flips: carried.flips.unwrap_or_default(), valid, ready };
            if std::mem::replace(&mut carried.disturbance, disturbance) != disturbance {
                changes.push((link, disturbance));
            }
            if disturbance != Disturbance::default() {
                self.disturbed[side as usize].push(link);
            }
            self.links[side as usize][number] = carried;
        }
        self.visited = links;
    }

    /// Counts the packets that cross, once those disturbances are on the wires.
    pub fn note_crossings(&mut self, side: Side, fabric: &Fabric) {
        self.forces.note_offers(side, fabric);
        for link in self.visited.drain(..).filter(|&link| fabric.sent(link).crosses()) {
            let carried = &mut self.links[side as usize][fabric.cube().link_number(link)];
            (carried.packets, carried.flips) = (carried.packets + 1, None);
        }
    }

    fn effect(&self, fault: usize, side: Side, link: Link, now: Cycle) -> Option<Effect> {
        match &self.faults[fault] {
            Fault { target: Target::Link(site, effect), cycles, .. }
                if cycles.contains(&now) && site.covers(side, link) =>
            {
                Some(*effect)
            }
            _ => None,
        }
    }

    /// The wires to invert for as long as a packet is offered. `count` came before it on the link.
    fn flips(
        &mut self,
        side: Side,
        link: Link,
        (count, packet): (u64, Packet),
        (id, index): (MessageId, u8),
        width: u32,
        now: Cycle,
    ) -> Packet {
        let (mut all, mut is_first) = (0, true);
        for fault in 0..self.faults.len() {
            let wires = match self.effect(fault, side, link, now) {
                Some(Effect::Flip { packet, bit }) => u16::from(packet == count) << bit,
                Some(Effect::StuckBit { bit, high }) => {
                    (packet.wires(width) ^ all ^ if high { u16::MAX } else { 0 }) & 1 << bit
                }
                Some(Effect::BitErrors { rate, single }) => {
                    let place = [fault, side as usize, link.level, link.line].map(|number| number as u64);
                    let key = place
                        .into_iter()
                        .chain([count])
                        .fold(mix(self.seed), |key, number| mix(key ^ number));
                    let wires: u16 = (0..=width)
                        .map(|bit| u16::from(fraction(mix(key ^ u64::from(bit))) < rate) << bit)
                        .sum();
                    match single && wires != 0 {
                        true if self.has_flips(side, id) => 0,
                        true => 1 << wires.trailing_zeros(),
                        false => wires,
                    }
                }
                _ => 0,
            };
            if wires != 0 {
                self.hit(side, id, Hit { fault, damages: !matches!(index, 1 | 2) });
                all ^= wires;
                let flippers = self.flippers.entry((side, link)).or_default();
                flippers.retain(|_| !is_first);
                flippers.push(fault);
                is_first = false;
            }
        }
        Packet::from_wires(all, width)
    }

    fn flips_bits(&self, fault: usize) -> bool {
        !matches!(self.faults[fault].target, Target::Link(_, Effect::Handshake { .. }))
    }

    fn has_flips(&self, side: Side, id: MessageId) -> bool {
        self.hits.get(&(side, id)).is_some_and(|hits| hits.iter().any(|hit| self.flips_bits(hit.fault)))
    }

    /// Whether it is a stall, which holds packets and so cannot corrupt them.
    fn only_holds(&self, fault: usize) -> bool {
        let target = self.faults[fault].target;
        matches!(target, Target::Link(_, Effect::Handshake { valid: Some(false), ready: Some(false) }))
    }

    /// The levels that `valid` and `ready` are stuck at.
    fn handshake(
        &mut self,
        side: Side,
        link: Link,
        driven: LinkState,
        id: MessageId,
        now: Cycle,
    ) -> (Option<bool>, Option<bool>) {
        let mut stuck = (None, None);
        for fault in 0..self.faults.len() {
            if let Some(Effect::Handshake { valid, ready }) = self.effect(fault, side, link, now) {
                stuck = (valid.or(stuck.0), ready.or(stuck.1));
                if valid == Some(!driven.valid) || driven.valid && ready == Some(!driven.ready) {
                    self.hit(side, id, Hit { fault, damages: false });
                }
            }
        }
        stuck
    }

    fn hit(&mut self, side: Side, id: MessageId, hit: Hit) {
        let hits = self.hits.entry((side, id)).or_default();
        match hits.iter_mut().find(|known| known.fault == hit.fault) {
            Some(known) => known.damages |= hit.damages,
            None => {
                hits.push(hit);
                self.accounts[hit.fault].hits += 1;
            }
        }
    }

    /// Accounts for a message that has arrived. It is `late` if its master has timed out.
    #[inline]
    pub fn note_arrival(&mut self, at: BusId, id: MessageId, shows_damage: bool, late: bool) {
        self.last_reported.retain(|(port, _)| *port != at);
        for Hit { fault, damages } in self.hits.remove(&(at.side, id)).into_iter().flatten() {
            let reported = if self.flips_bits(fault) { damages && shows_damage } else { late };
            let account = &mut self.accounts[fault];
            *if reported { &mut account.reported } else { &mut account.corrected } += 1;
            self.last_reported.extend(reported.then_some((at, fault)));
        }
    }

    /// Accounts for an interface that has taken the message that last arrived for another.
    pub fn note_mistaken(&mut self, at: BusId) {
        for (_, fault) in self.last_reported.extract_if(.., |(port, _)| *port == at) {
            self.accounts[fault].reported -= 1;
            self.accounts[fault].undetected += 1;
        }
    }

    /// Accounts for the messages that will never arrive, and whose masters have timed out.
    pub fn note_timed_out(&mut self) {
        self.hits.drain().flat_map(|(_, hits)| hits).for_each(|hit| self.accounts[hit.fault].reported += 1);
    }

    /// Accounts for the messages that will never arrive, though no fault holds them for good or
    /// no timer waits for them.
    pub fn note_lost(&mut self) {
        self.hits.drain().flat_map(|(_, hits)| hits).for_each(|hit| self.accounts[hit.fault].undetected += 1);
    }

    /// Accounts for a message that a monitor has caught the hardware mistaking. Returns whether
    /// a fault had hit it.
    pub fn note_undetected(&mut self, side: Side, id: Option<MessageId>) -> bool {
        let id = id.unwrap_or(PHANTOM);
        let was_hit = self.hits.contains_key(&(side, id));
        for Hit { fault, .. } in
            [id, PHANTOM].map(|id| self.hits.remove(&(side, id))).into_iter().flatten().flatten()
        {
            self.accounts[fault].undetected += u64::from(!self.only_holds(fault));
        }
        was_hit
    }

    /// Gives a waveform each fault's account so far.
    pub fn probe(&self, now: Cycle, probe: &mut Probe) {
        for (index, (fault, account)) in self.faults.iter().zip(&self.accounts).enumerate() {
            probe.scope(format_args!("fault_{index}"), |probe| {
                probe.bit("armed", fault.cycles.contains(&now));
                probe.count("hits", 64, account.hits);
            });
        }
    }
}
