//! Random runs that no scenario would allow: any word, any descriptor, and faults that defeat the checks.
//! The results may be nonsense, but model and twin must make the same nonsense.

use multiplus_fabric::{Disturbance, Fabric};
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::{Config, Machine, MasterId, Side};
use multiplus_message::{Address, LENGTHS, NODE_BYTES, Packet, Word};
use multiplus_route::{Cube, Link};
use multiplus_rtl::Cycle;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::subject::{Hardware, Subject};

/// Accesses keep to this many bytes of each memory, so that they meet, and fit the twin's own RAM.
const WINDOW: usize = 1024;

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        (self.0.next_u64() % limit as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }
}

/// How hard a run is on the links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Faults {
    None,
    /// One flipped bit at a time, and links that go dead for a while.
    Single,
    /// Also pairs of flips, and `valid` or `ready` stuck alone, which lose and invent packets.
    Wild,
}

/// Disturbs one link after another.
struct Saboteur {
    faults: Faults,
    /// The link, and the cycles that its fault still lasts.
    present: Option<(Link, usize)>,
}

impl Saboteur {
    fn change(&mut self, dice: &mut Dice, fabric: &Fabric) -> Option<(Link, Disturbance)> {
        if let Some((link, left)) = self.present.take() {
            self.present = (left > 1).then_some((link, left.saturating_sub(1)));
            return self.present.is_none().then_some((link, Disturbance::default()));
        }
        if self.faults == Faults::None || !dice.one_in(30) {
            return None;
        }
        let mut busy = Vec::new();
        fabric.visit_valid_links(|link| busy.push(link));
        let link = *busy.get(dice.below(busy.len().max(1)))?;
        let width = fabric.cube().packet_width();
        let flip = |dice: &mut Dice| 1 << dice.below(width as usize + 1);
        let flipped =
            |wires| Disturbance { flips: Packet::from_wires(wires, width), ..Disturbance::default() };
        let (disturbance, cycles) = match (dice.below(12), self.faults) {
            (0, _) => (Disturbance { valid: Some(false), ready: Some(false), ..flipped(0) }, dice.below(400)),
            (1, Faults::Wild) => (Disturbance { valid: Some(dice.one_in(2)), ..flipped(0) }, 2),
            (2, Faults::Wild) => (Disturbance { ready: Some(dice.one_in(2)), ..flipped(0) }, 2),
            (3..8, Faults::Wild) => (flipped(flip(dice) | flip(dice)), 1 + dice.below(2)),
            _ => (flipped(flip(dice)), 1),
        };
        self.present = Some((link, cycles));
        Some((link, disturbance))
    }
}

/// A machine whose processors make random accesses.
pub struct RandomMachine {
    machine: Machine,
    dice: Dice,
    cycles: Cycle,
    idle: Vec<MasterId>,
    saboteurs: [Saboteur; 2],
    slowdowns: Vec<Cycle>,
    /// The odds against an idle processor starting in a cycle.
    pause: usize,
}

impl RandomMachine {
    pub fn new(config: &Config, faults: Faults, seed: u64, cycles: Cycle) -> Self {
        let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut run = Self {
            machine: Machine::new(config),
            pause: [1, 50, 1000][dice.below(3)],
            dice,
            cycles,
            idle: config.masters().collect(),
            saboteurs: [(); 2].map(|()| Saboteur { faults, present: None }),
            slowdowns: vec![0; 8 * config.clusters],
        };
        run.drive();
        run
    }

    fn drive(&mut self) {
        for master in std::mem::take(&mut self.idle) {
            if self.dice.one_in(self.pause) { self.start(master) } else { self.idle.push(master) }
        }
        for side in Side::BOTH {
            let change = self.saboteurs[side as usize].change(&mut self.dice, self.machine.network(side));
            if let Some((link, disturbance)) = change {
                self.machine.disturb(side, link, disturbance);
            }
        }
        if self.saboteurs[0].faults != Faults::None && self.dice.one_in(150) {
            self.slow_a_memory();
        }
    }

    fn slow_a_memory(&mut self) {
        let config = self.machine.config();
        let node = 8 * self.dice.below(config.clusters) + self.dice.below(config.nodes_per_cluster);
        let slowest = config.timing.watchdog - 2 * config.timing.sync_stages as Cycle - 3;
        self.slowdowns[node] = [0, 0, 0, 0, 0, 1, 2, 5, slowest, slowest + 1][self.dice.below(10)];
        self.machine.set_wait_states(node, self.slowdowns[node]);
    }

    fn address(&mut self, cluster: usize) -> Address {
        let nodes = if self.dice.one_in(30) { 8 } else { self.machine.config().nodes_per_cluster };
        let base = if self.dice.one_in(8) { NODE_BYTES as usize - WINDOW } else { 0 };
        Address::new(8 * cluster + self.dice.below(nodes), (base + self.dice.below(WINDOW)) as u32)
    }

    fn any_address(&mut self) -> Address {
        let clusters = if self.dice.one_in(30) { 128 } else { self.machine.config().clusters };
        let cluster = self.dice.below(clusters);
        self.address(cluster)
    }

    fn descriptor(&mut self, cluster: usize) -> Descriptor {
        let (source, destination) = (self.address(cluster).bits(), self.any_address().bits());
        let longest = [4, 40, 400][self.dice.below(3)];
        let mut fields = [source, destination, self.dice.below(longest) as u64];
        if self.dice.one_in(8) {
            fields[self.dice.below(3)] ^= 1 << (26 + self.dice.below(38));
        }
        Descriptor { source: fields[0], destination: fields[1], length: fields[2] }
    }

    fn start(&mut self, master: MasterId) {
        let mut data = [0; 128];
        self.dice.0.fill_bytes(&mut data);
        let mut side = Side::BOTH[usize::from(self.dice.one_in(3))];
        let mut word = match self.dice.below(12) {
            0 => {
                data[..Descriptor::BYTES].copy_from_slice(&self.descriptor(master.cluster()).to_bytes());
                Descriptor::word(master.cluster())
            }
            1 => DmaStatus::word(master.cluster()),
            choice => {
                let address = match (choice, master.as_node()) {
                    (2, Some(node)) => Address::new(node, self.dice.below(WINDOW) as u32),
                    _ => self.any_address(),
                };
                let access = if self.dice.one_in(2) { Word::read } else { Word::write };
                // The low address bits go back in: the hardware must ignore them.
                Word(access(address, 1 << self.dice.below(8)).0 | address.bits())
            }
        };
        if word.is_control() && !self.dice.one_in(10) {
            side = Side::Data;
        }
        if self.dice.one_in(12) {
            word.0 ^= 1 << (36 + self.dice.below(28));
        }
        self.machine.start(master, side, word, &data[..word.bytes()]);
    }
}

impl Subject for RandomMachine {
    fn hardware(&self) -> Hardware<'_> {
        Hardware::Machine(&self.machine)
    }

    fn step(&mut self) -> bool {
        let more = self.machine.now() + 1 < self.cycles;
        if more {
            self.idle.extend(self.machine.finished().map(|(master, _)| master));
            self.machine.tick();
            self.drive();
        }
        more
    }

    fn slowdown(&self, node: usize) -> Option<Cycle> {
        Some(self.slowdowns[node])
    }
}

/// A fabric whose sources pause within messages, and whose sinks are not always ready.
pub struct RandomFabric {
    fabric: Fabric,
    dice: Dice,
    left: Cycle,
    /// What each source has still to send, last packet first, and whether that one is on offer.
    sources: Vec<(Vec<Packet>, bool)>,
    saboteur: Saboteur,
}

impl RandomFabric {
    pub fn new(ports: usize, depth: usize, faults: Faults, seed: u64, cycles: Cycle) -> Self {
        let mut run = Self {
            fabric: Fabric::new(Cube::new(ports).expect("a power of two"), depth),
            dice: Dice(Xoshiro256PlusPlus::seed_from_u64(seed)),
            left: cycles,
            sources: vec![(Vec::new(), false); ports],
            saboteur: Saboteur { faults, present: None },
        };
        run.drive();
        run
    }

    fn drive(&mut self) {
        let (ports, dice) = (self.sources.len(), &mut self.dice);
        for (port, (packets, offering)) in self.sources.iter_mut().enumerate() {
            if packets.is_empty() && dice.one_in(4) {
                let sizes = if dice.one_in(8) { 16 } else { 6 };
                let size = dice.below(sizes);
                packets.extend((3..LENGTHS[size]).map(|_| Packet::new(dice.below(256) as u8)));
                packets.extend(
                    [0x11 * size, 0x11 * size, dice.below(ports)].map(|data| Packet::new(data as u16)),
                );
            }
            *offering = !packets.is_empty() && (*offering || !dice.one_in(8));
            self.fabric.offer(port, packets.last().copied().filter(|_| *offering));
            self.fabric.accept(port, !dice.one_in(5));
        }
        self.fabric.settle();
        if let Some((link, disturbance)) = self.saboteur.change(dice, &self.fabric) {
            self.fabric.disturb(link, disturbance);
        }
    }
}

impl Subject for RandomFabric {
    fn hardware(&self) -> Hardware<'_> {
        Hardware::Fabric(&self.fabric)
    }

    fn step(&mut self) -> bool {
        self.left -= 1;
        if self.left > 0 {
            for (port, (packets, offering)) in self.sources.iter_mut().enumerate() {
                if *offering && self.fabric.source_ready(port) {
                    packets.pop();
                    *offering = false;
                }
            }
            self.fabric.tick();
            self.drive();
        }
        self.left > 0
    }
}
