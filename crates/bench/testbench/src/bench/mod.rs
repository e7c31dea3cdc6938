//! A scenario's hardware, with its stimulus, faults and monitors, ticking.

mod crossbar;
pub(crate) mod fabric;
pub(crate) mod machine;
mod monitors;
pub(crate) mod programs;
mod sequencer;
mod signals;
mod sources;
pub(crate) mod supply;
mod unchecked;

use multiplus_crossbar::Crossbar;
use multiplus_fabric::{Fabric, Vectors};
use multiplus_machine::{Machine, Side};
use multiplus_rtl::{Cycle, NEVER};

use crossbar::CrossbarBench;
pub use fabric::Delivery;
use fabric::FabricBench;
use machine::MachineBench;
pub use sequencer::Completion;
pub use signals::{SignalHandle, Value};

use crate::faults::Injector;
use crate::monitor::Checked;
use crate::report::{Ending, Meter, Report, Results};
use crate::scenario::Hardware;
use crate::scenario::fabric::Load;
use crate::{Scenario, Violation};

/// Which monitors run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checks {
    /// All but those that watch every link. A network that has link faults gets those too.
    #[default]
    Default,
    /// All of them.
    Full,
}

/// How a scenario is run. None of these changes a result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which monitors run.
    pub checks: Checks,
    /// Evaluates every block in every cycle: the slow reference that sleeping is tested against.
    pub all_awake: bool,
    /// The widest instructions that the networks may use.
    pub vectors: Vectors,
}

impl Options {
    /// The default options, with every monitor.
    pub fn full() -> Self {
        Self { checks: Checks::Full, ..Self::default() }
    }
}

/// What the machine's and the bare fabric's testbenches both do.
trait Bench {
    fn now(&self) -> Cycle;
    /// Applies this cycle's stimulus and faults, and checks its wires.
    fn observe(&mut self, injector: &mut Injector) -> Checked;
    /// Whether all the stimulus has been given, and all that it caused is over.
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool>;
    /// A clock edge; then passes over idle cycles, to `limit` at most.
    fn advance(&mut self, limit: Cycle, all_awake: bool);
    /// Work done, and all there is.
    fn progress(&self) -> (u64, u64);
}

#[derive(Debug)]
enum Rig {
    Machine(Box<MachineBench>),
    Fabric(Box<FabricBench>),
    Crossbar(Box<CrossbarBench>),
}

/// A running scenario.
///
/// Between ticks the wires show the present [`cycle`](Self::cycle), with its stimulus and faults
/// applied and its checks made.
#[derive(Debug)]
pub struct Testbench {
    scenario: Scenario,
    options: Options,
    rig: Rig,
    injector: Injector,
    ending: Option<Ending>,
}

impl Testbench {
    /// Builds a scenario's hardware, in cycle 0.
    pub fn new(scenario: &Scenario) -> Self {
        Self::with_options(scenario, Options::default())
    }

    /// The same, with options.
    pub fn with_options(scenario: &Scenario, options: Options) -> Self {
        let plan = &scenario.plan;
        let cube = match &plan.hardware {
            Hardware::Machine(machine) => machine.config.cube(),
            Hardware::Fabric(fabric) => fabric.cube,
        };
        let injector = Injector::new(&plan.faults, plan.seed, cube.links());
        let rig = match &plan.hardware {
            Hardware::Machine(machine) => {
                Rig::Machine(Box::new(MachineBench::new(machine, plan, options, &injector)))
            }
            Hardware::Fabric(fabric) => match fabric.crossbar {
                None => Rig::Fabric(Box::new(FabricBench::new(fabric, plan, options, &injector))),
                Some(config) => Rig::Crossbar(Box::new(CrossbarBench::new(fabric, config, plan))),
            },
        };
        let mut bench = Self { scenario: scenario.clone(), options, rig, injector, ending: None };
        bench.step(None);
        bench
    }

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The cycle that the wires show.
    #[inline]
    pub fn cycle(&self) -> Cycle {
        match &self.rig {
            Rig::Machine(bench) => bench.now(),
            Rig::Fabric(bench) => bench.now(),
            Rig::Crossbar(bench) => bench.now(),
        }
    }

    /// Whether this is the run's last cycle.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.ending.is_some()
    }

    /// Goes on by one cycle. Returns false, and stays, if the run is done.
    pub fn tick(&mut self) -> bool {
        self.advance(0)
    }

    /// Goes on to the next cycle in which anything happens, or to cycle `limit` if that comes
    /// first; but by one cycle at least. Returns false, and stays, if the run is done.
    #[inline]
    pub fn advance(&mut self, limit: Cycle) -> bool {
        while self.tick_networks() {}
        let goes_on = !self.is_done();
        if goes_on {
            self.step(Some(limit));
        }
        goes_on
    }

    /// Goes on by one cycle of a faster network clock (`fabric.clock_ratio`), within the present
    /// cycle. Returns false, and stays, if this is the last such, or the run is done.
    ///
    /// [`advance`](Self::advance) passes through these cycles unseen. Whatever watches links,
    /// switches, serialisers or deserialisers must step through them itself. All else, such as
    /// buses, slots and [`completions`](Self::completions), stays as it was in the first.
    ///
    /// ```
    /// # use multiplus_testbench::{Op, Scenario, Testbench};
    /// let scenario = Scenario::machine(2).set("fabric.clock_ratio", 4).node(0, [Op::write(8, 0, &[7])]);
    /// let mut bench = Testbench::new(&scenario.build()?);
    /// let link = ["valid", "ready"].map(|wire| bench.signal(&format!("cluster_0.data_interface.tx_{wire}")).unwrap());
    /// let mut packets = 0;
    /// while bench.tick_networks() || bench.advance(u64::MAX) {
    ///     packets += usize::from(link.iter().all(|&wire| bench.read(wire) == 1));
    /// }
    /// assert_eq!(packets, 13);
    /// # Ok::<(), multiplus_testbench::Error>(())
    /// ```
    #[inline]
    pub fn tick_networks(&mut self) -> bool {
        let Rig::Machine(bench) = &mut self.rig else { return false };
        let goes_on = bench.has_network_edge() && self.ending.is_none();
        if goes_on && let Err(violation) = bench.tick_networks(&mut self.injector, self.options.all_awake) {
            self.ending = Some(Ending::Violation(Violation { cycle: bench.now(), ..*violation }));
        }
        goes_on
    }

    /// Runs to the end.
    pub fn run(&mut self) -> Report {
        while self.advance(NEVER) {}
        self.report()
    }

    fn step(&mut self, limit: Option<Cycle>) {
        let last = self.scenario.plan.max_cycles - 1;
        let limit = limit.map(|limit| limit.min(last).min(self.injector.next_turn()));
        let ending = match &mut self.rig {
            Rig::Machine(bench) => {
                step(bench.as_mut(), &mut self.injector, limit, last, self.options.all_awake)
            }
            Rig::Crossbar(bench) => bench.step(&mut self.injector, limit, last, self.options.all_awake),
            Rig::Fabric(bench) => {
                step(bench.as_mut(), &mut self.injector, limit, last, self.options.all_awake)
            }
        };
        if ending.is_some() {
            self.ending = ending;
        }
    }

    /// The ops or messages that are over, and how many there are; or, under a steady or
    /// bursty load, cycles, which double while saturation is undecided; or, where there are async programs, those.
    pub fn progress(&self) -> (u64, u64) {
        match &self.rig {
            Rig::Machine(bench) => bench.progress(),
            Rig::Fabric(bench) => bench.progress(),
            Rig::Crossbar(bench) => bench.progress(),
        }
    }

    /// The results so far.
    pub fn report(&self) -> Report {
        let mut faults = self.injector.accounts.clone();
        let results = match &self.rig {
            Rig::Machine(bench) => {
                faults.extend(bench.jitter_account(self.ending == Some(Ending::Complete)));
                Results::Machine(bench.results())
            }
            Rig::Fabric(bench) => Results::Fabric(bench.results()),
            Rig::Crossbar(bench) => Results::Fabric(bench.results()),
        };
        let ending = self.ending.clone().unwrap_or(Ending::Unfinished);
        Report::new(&self.scenario, self.cycle() + 1, ending, results, self.meter(), faults)
    }

    pub(crate) fn meter(&self) -> &Meter {
        match &self.rig {
            Rig::Machine(bench) => &bench.meter,
            Rig::Fabric(bench) => &bench.supplies.meter,
            Rig::Crossbar(bench) => &bench.supplies.meter,
        }
    }

    /// The ops that end in this cycle, by master.
    #[inline]
    pub fn completions(&self) -> &[Completion] {
        if let Rig::Machine(bench) = &self.rig { &bench.sequencers.completions } else { &[] }
    }

    /// The messages of a bare fabric that are delivered in this cycle.
    #[inline]
    pub fn deliveries(&self) -> &[Delivery] {
        match &self.rig {
            Rig::Machine(_) => &[],
            Rig::Fabric(bench) => &bench.supplies.deliveries,
            Rig::Crossbar(bench) => &bench.supplies.deliveries,
        }
    }

    /// The machine, unless the scenario is a bare fabric.
    pub fn machine(&self) -> Option<&Machine> {
        if let Rig::Machine(bench) = &self.rig { Some(&bench.machine) } else { None }
    }

    /// For the monitors' tests to tamper with.
    #[cfg(test)]
    pub(crate) fn machine_mut(&mut self) -> Option<&mut Machine> {
        if let Rig::Machine(bench) = &mut self.rig { Some(&mut bench.machine) } else { None }
    }

    pub(crate) fn machine_bench(&self) -> Option<&MachineBench> {
        if let Rig::Machine(bench) = &self.rig { Some(bench) } else { None }
    }

    pub(crate) fn fabric_bench(&self) -> Option<&FabricBench> {
        if let Rig::Fabric(bench) = &self.rig { Some(bench) } else { None }
    }

    pub(crate) fn crossbar_bench(&self) -> Option<&CrossbarBench> {
        if let Rig::Crossbar(bench) = &self.rig { Some(bench) } else { None }
    }

    /// The bare fabric, if the scenario is one and is an n-cube.
    pub fn fabric(&self) -> Option<&Fabric> {
        if let Rig::Fabric(bench) = &self.rig { Some(&bench.fabric) } else { None }
    }

    /// The programmed crossbar, if the scenario is one.
    pub fn crossbar(&self) -> Option<&Crossbar> {
        if let Rig::Crossbar(bench) = &self.rig { Some(&bench.crossbar) } else { None }
    }

    /// The messages of a bare fabric, of either topology.
    #[inline]
    pub(crate) fn load(&self) -> Option<&Load> {
        if let Hardware::Fabric(plan) = &self.scenario.plan.hardware { Some(&plan.load) } else { None }
    }

    pub(crate) fn has_link_faults(&self) -> bool {
        Side::BOTH.into_iter().any(|side| self.injector.touches(side))
    }

    /// The messages that a bare fabric with faults has lost, or still has.
    pub(crate) fn undelivered(&self) -> Vec<Delivery> {
        self.fabric_bench()
            .filter(|_| self.has_link_faults())
            .map(FabricBench::undelivered)
            .unwrap_or_default()
    }

    /// Says so, if an access has nothing left to wait for but a time-out that is very far off.
    /// It looks at every master, so do not ask in every cycle.
    pub fn long_wait(&self) -> Option<String> {
        self.machine_bench()?.long_wait(&self.injector)
    }

    /// No message that is still to be delivered has an earlier `at`.
    pub(crate) fn earliest_undelivered(&self) -> Cycle {
        match &self.rig {
            Rig::Machine(_) => NEVER,
            Rig::Fabric(bench) => bench.earliest_undelivered(),
            Rig::Crossbar(bench) => bench.earliest_undelivered(),
        }
    }
}

#[inline]
fn step(
    bench: &mut impl Bench,
    injector: &mut Injector,
    limit: Option<Cycle>,
    last: Cycle,
    all_awake: bool,
) -> Option<Ending> {
    if let Some(limit) = limit {
        bench.advance(if all_awake { 0 } else { limit }, all_awake);
    }
    match bench.observe(injector).and_then(|()| bench.is_complete(injector)) {
        Ok(true) => Some(Ending::Complete),
        Ok(false) => (bench.now() >= last).then_some(Ending::CycleLimit),
        Err(violation) => Some(Ending::Violation(Violation { cycle: bench.now(), ..*violation })),
    }
}
