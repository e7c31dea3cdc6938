//! What is co-simulated, and by which simulator.

use multiplus::scenario::{Builtin, Switching};
use multiplus::{Scenario, Testbench};
use multiplus_interface::WhenFull;
use multiplus_machine::Config;
use multiplus_rtl::Cycle;

use crate::random::{Faults, RandomFabric, RandomMachine};
use crate::simulator::Simulator::{self, Icarus, Verilator};
use crate::subject::{Case, Hardware, Subject};

/// The most ports of a network in `just cosim`, and the most cycles of a scenario under Icarus.
const SMALL: usize = 8;
const SHORT: Cycle = 5000;
/// With every signal traced, 1024 ports are 250 MB of C++, and take an hour to build.
const LARGEST: usize = 128;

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

impl Subject for Testbench {
    fn hardware(&self) -> Hardware<'_> {
        match self.machine() {
            Some(machine) => Hardware::Machine(machine),
            None => Hardware::Fabric(self.fabric().expect("a scenario without a machine is a bare fabric")),
        }
    }

    fn step(&mut self) -> bool {
        self.tick()
    }
}

/// The twin is of the machine that the paper describes, not of those that it proposes.
fn has_proposals(config: &Config) -> bool {
    config.timing.is_synchronous() || [config.clock_ratio, config.dma_blocks, config.reply_buffers] != [1; 3]
}

/// The built-in scenarios whose networks have up to [`SMALL`] ports, or those with more.
fn builtins(small: bool) -> impl Iterator<Item = (Case, Scenario)> {
    Builtin::all().iter().filter_map(move |builtin| {
        let (mut name, mut scenario) =
            (builtin.name().to_owned(), Scenario::builtin(builtin.name()).unwrap());
        let bench = Testbench::new(&scenario);
        let is_wormhole =
            bench.carrier().is_none() && bench.hardware().network().switching() == Switching::Wormhole;
        if !is_wormhole || bench.machine().is_some_and(|machine| has_proposals(machine.config())) {
            return None;
        }
        if bench.machine().is_some_and(|machine| machine.config().jitter.is_some()) {
            name += " without jitter";
            scenario = scenario.with(["bus.jitter=false"]).unwrap();
        }
        if bench.hardware().network().cube().ports() > LARGEST {
            name += &format!(" with {LARGEST} ports");
            scenario = scenario.with([format!("fabric.ports={LARGEST}")]).unwrap();
        }
        let copy = scenario.clone();
        let case = Case::new(format!("scenario {name}"), move || Testbench::new(&copy));
        ((bench.hardware().network().cube().ports() <= SMALL) == small).then_some((case, scenario))
    })
}

pub fn small() -> Vec<(Case, Simulator)> {
    let mut cases: Vec<_> = builtins(true).map(|(case, _)| (case, Verilator)).collect();
    let short = builtins(true).filter(|(_, scenario)| Testbench::new(scenario).run().cycles() <= SHORT);
    cases.extend(short.map(|(case, _)| (case, Icarus)));
    for (seed, (ports, depth)) in (0..).zip([(2, 1), (4, 2), (8, 5), (8, 1), (2, 16), (4, 3)]) {
        cases.push((fabric(ports, depth, seed, 1500), Icarus));
    }
    // The least size whose packets are wider than 8 bits.
    cases.push((fabric(512, 2, 0, 40), Icarus));
    cases.extend((0..3).map(|seed| (fabric(8, 16, seed, 20_000), Verilator)));
    cases.extend((0..3).map(|seed| (machine(odd_machine(), seed, 3000), Icarus)));
    cases.extend((0..30).map(|seed| (machine(odd_machine(), seed, 20_000), Verilator)));
    cases.extend((0..15).map(|seed| (machine(Config::new(2), seed, 20_000), Verilator)));
    cases.push((machine(Config::new(8), 2, 10_000), Verilator));
    cases
}

pub fn full() -> Vec<(Case, Simulator)> {
    let fabrics = (0..3).map(|seed| fabric(128, 16, seed, 20_000));
    let machines = (0..3).map(|seed| machine(Config::new(128), seed, 5000));
    let builtins = builtins(false).map(|(case, _)| case);
    fabrics.chain(machines).chain(builtins).map(|case| (case, Verilator)).collect()
}
