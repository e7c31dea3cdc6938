//! What is co-simulated, and by which simulator.

use multiplus_interface::WhenFull;
use multiplus_machine::Config;
use multiplus_rtl::Cycle;

use crate::random::{Faults, RandomFabric, RandomMachine};
use crate::simulator::Simulator::{self, Icarus, Verilator};
use crate::subject::Case;

const FAULTS: [Faults; 3] = [Faults::None, Faults::Single, Faults::Wild];

/// A machine with an unused port, absent members, short FIFOs and short synchronisers.
pub fn odd_machine() -> Config {
    let mut config = Config::new(3);
    (config.nodes_per_cluster, config.io_per_cluster, config.fifo_depth) = (2, 1, 3);
    config.timing.sync_stages = 1;
    config
}

/// The seed also picks the faults, and the settings that need no build of their own.
pub fn machine(mut config: Config, seed: u64, cycles: Cycle) -> Case {
    let pick = |choices: u64, step: u64| (seed / step % choices) as usize;
    let faults = FAULTS[pick(3, 1)];
    config.timeout = [Some(1500), Some(400), Some(90), Some(3000), None][pick(5, 1)];
    config.receive_slots = [None, Some(1), Some(3), None][pick(4, 1)];
    config.when_full = [WhenFull::Drop, WhenFull::Stall][pick(2, 4)];
    config.timing.retry_wait = [32, 1, 7][pick(3, 2)];
    config.timing.watchdog = [256, 30][pick(2, 3)];
    let name = format!("random machine of {}, seed {seed}, faults {faults:?}", config.clusters);
    Case::new(name, move || RandomMachine::new(&config, faults, seed, cycles))
}

pub fn fabric(ports: usize, depth: usize, seed: u64, cycles: Cycle) -> Case {
    let faults = FAULTS[seed as usize % 3];
    let name = format!("random fabric of {ports}, depth {depth}, seed {seed}, faults {faults:?}");
    Case::new(name, move || RandomFabric::new(ports, depth, faults, seed, cycles))
}

pub fn small() -> Vec<(Case, Simulator)> {
    let mut cases = Vec::new();
    for (seed, (ports, depth)) in (0..).zip([(2, 1), (4, 2), (8, 5), (8, 1), (2, 16), (4, 3)]) {
        cases.push((fabric(ports, depth, seed, 1500), Icarus));
    }
    cases.extend((0..3).map(|seed| (fabric(8, 16, seed, 20_000), Verilator)));
    cases.extend((0..3).map(|seed| (machine(odd_machine(), seed, 3000), Icarus)));
    cases.extend((0..60).map(|seed| (machine(odd_machine(), seed, 20_000), Verilator)));
    cases.extend((0..15).map(|seed| (machine(Config::new(2), seed, 20_000), Verilator)));
    cases
}

pub fn full() -> Vec<(Case, Simulator)> {
    // Beyond 256 ports a packet widens.
    let fabrics = (0..3).map(|seed| fabric(128, 16, seed, 20_000)).chain([fabric(512, 2, 2, 2000)]);
    let machines = (0..3).map(|seed| machine(Config::new(128), seed, 10_000));
    fabrics.chain(machines).map(|case| (case, Verilator)).collect()
}
