//! Sleeping and skipping, against the same machine with everything awake.

use std::collections::BTreeSet;

use multiplus_bus::{Status, Wires};
use multiplus_fabric::{Disturbance, Vectors};
use multiplus_interface::Descriptor;
use multiplus_machine::{BusId, Config, Machine, MasterId, Place, Side};
use multiplus_message::{Address, Packet, Word};
use multiplus_rigs::{Choices, Watcher, check, choices};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, NEVER};

use crate::rig::*;

/// Random accesses and faults come in the first part of each period, and drain in the rest.
const PERIOD: Cycle = 1000;
const LIVELY: Cycle = 250;

#[derive(Clone)]
struct Programs {
    choices: Choices,
    idle: BTreeSet<MasterId>,
    outcomes: Vec<(Cycle, MasterId, Status, Vec<u8>)>,
}

impl Programs {
    fn address(&mut self, config: &Config, cluster: usize) -> Address {
        let absent = usize::from(self.choices.one_in(8) && config.nodes_per_cluster < 8);
        Address::new(
            8 * cluster + self.choices.below(config.nodes_per_cluster) + absent,
            self.choices.below(64) as u32,
        )
    }

    fn start(&mut self, machine: &mut Machine, master: MasterId) {
        let (config, cluster) = (*machine.config(), self.choices.below(machine.config().clusters));
        let (near, far) = (self.address(&config, master.cluster()), self.address(&config, cluster));
        let (side, bytes) = (self.choices.pick(&Side::BOTH), self.choices.pick(&[1, 4, 8, 32]));
        let descriptor = Descriptor { source: near.bits(), destination: far.bits(), length: 3 };
        match self.choices.below(6) {
            0 => {
                machine.start(master, Side::Data, Descriptor::word(master.cluster()), &descriptor.to_bytes())
            }
            1 | 2 => machine.start(master, side, Word::read(far, bytes), &[]),
            _ => machine.start(master, side, Word::write(far, bytes), &self.choices.bytes(bytes)),
        }
    }

    /// Stalls and parity errors, which leave framing intact.
    fn upset(&mut self, machine: &mut Machine) {
        let (choices, config) = (&mut self.choices, *machine.config());
        let link =
            Link { level: choices.below(config.cube().stages() + 1), line: choices.below(config.clusters) };
        let sound = Disturbance::default();
        let stall = Disturbance { valid: Some(false), ready: Some(false), ..sound };
        let flip = Disturbance { flips: Packet::from_wires(0x100, 8), ..sound };
        machine.disturb(
            choices.pick(&Side::BOTH),
            link,
            choices.pick(&[stall, flip, sound, sound, sound, sound, sound]),
        );
        machine.set_wait_states(8 * choices.below(config.clusters), choices.pick(&[0, 0, 1, 9, 999]));
    }

    fn drive(&mut self, machine: &mut Machine) {
        if machine.now() % PERIOD < LIVELY {
            for master in self.idle.clone() {
                if self.choices.one_in(8) {
                    self.idle.remove(&master);
                    self.start(machine, master);
                }
            }
            if self.choices.one_in(40) {
                self.upset(machine);
            }
        }
        let mut finished: Vec<_> = machine.finished().collect();
        finished.sort_by_key(|(master, _)| *master);
        for (master, response) in finished {
            self.outcomes.push((machine.now(), master, response.status, machine.burst(master).to_vec()));
            self.idle.insert(master);
        }
    }
}

/// Returns the statuses that accesses had, and how many cycles were skipped.
pub fn check_against_awake(config: &Config, choices: Choices, cycles: Cycle) -> (BTreeSet<Status>, Cycle) {
    check_against_stock(Machine::new(config), &[], choices, cycles)
}

/// The same for a machine in which blocks have been `replaced`. A memory or an interface in a socket
/// shows other signals, and so is known by the wires that it drives.
pub fn check_against_stock(
    mut sleeper: Machine,
    replaced: &[Place],
    choices: Choices,
    cycles: Cycle,
) -> (BTreeSet<Status>, Cycle) {
    let config = *sleeper.config();
    let mut awake = Machine::new(&config);
    let unlike = replaced.iter().filter(|place| matches!(place, Place::Memory(_) | Place::Interface(_)));
    let unlike: Vec<String> = unlike.map(Place::to_string).collect();
    let alike: Vec<usize> =
        (0..awake.blocks()).filter(|&block| !unlike.contains(&awake.path(block))).collect();
    awake.use_vectors(Vectors::Portable);
    let programs = Programs { choices, idle: config.masters().collect(), outcomes: Vec::new() };
    let (mut programs, mut watchers) = ([programs.clone(), programs], <[Watcher; 2]>::default());
    let (mut lines, mut skipped) = (vec![Wires::default(); 2 * config.clusters], 0);
    for now in 0..cycles {
        let is_here = sleeper.now() == now;
        if is_here {
            programs[0].drive(&mut sleeper);
            watchers[0].sample(&sleeper);
            for (index, last) in lines.iter_mut().enumerate() {
                let (id, wires) = (BusId::from_index(index), sleeper.bus(BusId::from_index(index)).wires());
                assert!(
                    std::mem::replace(last, wires) == wires || sleeper.driven_buses().any(|bus| bus == id)
                );
            }
        } else {
            skipped += 1;
        }
        programs[1].drive(&mut awake);
        let [commits, due] = [&sleeper, &awake].map(|machine| {
            let mut commits: Vec<_> = machine.commits().collect();
            commits.sort_by_key(|&(node, ..)| node);
            commits
        });
        assert_eq!((commits, sleeper.unsettled()), (due, None), "cycle {now}");
        loop {
            awake.wake_all();
            watchers[1].sample(&awake);
            let differing =
                alike.iter().copied().find(|&block| watchers[0].values[block] != watchers[1].values[block]);
            assert_eq!(differing.map(|block| awake.path(block)), None, "cycle {now}");
            if !awake.tick_networks() {
                break;
            }
            if is_here && sleeper.tick_networks() {
                watchers[0].sample(&sleeper);
            }
        }
        awake.tick();
        if is_here {
            sleeper.tick();
            if sleeper.now() % PERIOD >= LIVELY {
                sleeper.skip_idle(sleeper.now().next_multiple_of(PERIOD));
            }
        }
    }
    assert_eq!(programs[0].outcomes, programs[1].outcomes);
    (programs[0].outcomes.iter().map(|outcome| outcome.2).collect(), skipped)
}

pub fn small(clusters: usize) -> Config {
    let mut config = Config::new(clusters);
    (config.nodes_per_cluster, config.io_per_cluster, config.fifo_depth) = (2, 1, 2);
    (config.timeout, config.timing.watchdog) = (Some(300), 40);
    config
}

#[test]
fn a_small_machine_that_sleeps_equals_one_that_is_awake() {
    let (statuses, skipped) = check(choices(), |choices| check_against_awake(&small(3), choices, 1000));
    assert!(statuses.len() > 1 && skipped > 0, "{statuses:?}, {skipped} skipped");
}

#[test]
fn an_idle_machine_has_no_event_until_it_is_woken() {
    let mut machine = machine(2, |_| {});
    access(&mut machine, MasterId::node(0), Side::Data, write(8, 0, 8));
    (0..5).for_each(|_| machine.tick());
    let (mut active, now) = (BTreeSet::new(), machine.now());
    machine.visit_active(&mut |block| _ = active.insert(block));
    assert_eq!((machine.next_event(NEVER), active.len(), machine.driven_buses().count()), (NEVER, 0, 0));
    machine.skip_idle(now - 1);
    assert_eq!(machine.now(), now, "time never goes back");
    machine.skip_idle(1 << 40);
    machine.wake_all();
    assert_eq!(machine.next_event(NEVER), 1 << 40);
    machine.tick();
    assert_eq!(machine.next_event(NEVER), NEVER);
}

#[test]
fn a_waiting_machine_skips_to_its_alarm() {
    for (node, side, deadline) in [(1, Side::Data, 202), (0, Side::Data, 222), (0, Side::Instruction, 222)] {
        let mut machine = machine(1, |_| {});
        machine.set_wait_states(1, 200);
        machine.start(MasterId::node(node), side, read(1, 0, 8), &[]);
        (0..30).for_each(|_| machine.tick());
        machine.skip_idle(NEVER);
        assert_eq!(machine.now(), deadline);
        machine.tick();
        assert_eq!(machine.commits().count(), 1);
    }
}

#[test]
fn only_the_interfaces_and_controllers_at_work_are_listed_as_changed() {
    let (mut machine, mut interfaces, mut controllers) =
        (machine(4, |_| {}), BTreeSet::new(), BTreeSet::new());
    let descriptor = Descriptor { source: 2 << 29, destination: 3 << 29, length: 1 };
    machine.start(MasterId::node(16), Side::Data, Descriptor::word(2), &descriptor.to_bytes());
    for _ in 0..250 {
        machine.tick();
        interfaces.extend(machine.eventful_interfaces().map(BusId::index));
        controllers
            .extend(machine.active_dmas().map(|(cluster, _, inputs)| (cluster, inputs.response[0].done)));
    }
    assert_eq!((interfaces, controllers), ([5, 7].into(), [(2, false), (2, true)].into()));
}

#[test]
fn no_cycle_is_skipped_while_only_a_network_is_at_work() {
    let (mut machine, port) = (machine(128, |_| {}), (MasterId::node(0), Side::Data));
    let outcome = watch(&mut machine, port, (write(1023, 0, 8), &[]), |machine| machine.skip_idle(NEVER));
    assert_eq!((outcome.status, outcome.latency), (Status::Ok, 94 + 4 * 7));
}

#[test]
fn two_clusters_that_write_to_each_other_end_as_if_awake_however_their_handshakes_overlap() {
    for delay in 0..60 {
        let ends = [false, true].map(|is_awake| {
            let (mut machine, mut ends) = (Machine::new(&small(2)), Vec::new());
            machine.start(MasterId::node(0), Side::Data, write(8, 0, 8), &data(8));
            while ends.len() < 2 && machine.now() < 300 {
                if machine.now() == delay {
                    machine.start(MasterId::node(8), Side::Data, write(0, 0, 8), &data(8));
                }
                if is_awake {
                    machine.wake_all();
                }
                machine.tick();
                ends.extend(machine.finished().map(|(_, response)| (machine.now(), response.status)));
            }
            ends
        });
        assert!(matches!(ends[0][..], [(_, Status::Ok), (_, Status::Ok)]), "{ends:?}");
        assert_eq!(ends[0], ends[1], "delay {delay}");
    }
}
