//! A scenario's hardware, with its stimulus, faults and monitors, ticking.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use multiplus_check::network::NetworkWatch;
use multiplus_fabric::Fabric;
use multiplus_machine::{Machine, MasterId, Side};
use multiplus_property::{Checker, Statement};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, NEVER};
use multiplus_scenario::Scenario;
use multiplus_scenario::plan::{Carrier, Hardware, Plan};
use multiplus_scenario::traffic::Message;

use crate::faults::Injector;
use crate::rigs::{CarriedRig, FabricRig, MachineRig, Monitors, Rig};
use crate::sockets::Hearing;
use crate::{Completion, Delivery, Ending, Error, OpKind, Options, Replace, Report, Rule, Violation};

/// A running scenario.
///
/// Between ticks the wires show the present [`cycle`](Self::cycle), with its stimulus and faults
/// applied and its checks made.
#[derive(Debug)]
pub struct Testbench {
    plan: Arc<Plan>,
    options: Options,
    pub(crate) rig: Box<dyn Rig>,
    pub(crate) injector: Injector,
    now: Cycle,
    has_faster_clock: bool,
    /// Only if there are replaced blocks.
    hearing: Option<Hearing>,
    /// Only if there are properties.
    pub(crate) checker: Option<Box<Checker>>,
    pub(crate) ending: Option<Ending>,
}

impl Testbench {
    /// Builds a scenario's hardware, in cycle 0. If a property or a force names a signal that this lacks, the run has
    /// failed already; [`with_blocks`](Self::with_blocks) returns that as an error.
    pub fn new<C>(scenario: &Scenario<C>) -> Self {
        Self::with_options(scenario, Options::default())
    }

    /// The same, with options.
    pub fn with_options<C>(scenario: &Scenario<C>, options: Options) -> Self {
        let mut bench =
            Self::build(Arc::clone(scenario.plan()), options, &[]).expect("only a block can be refused");
        if let Err(error) = bench.start() {
            let violation = Violation::boxed(Rule::PropertyUsable, &"testbench", format_args!("{error}"));
            bench.ending = Some(Ending::Violation(*violation));
        }
        bench
    }

    /// The same, with blocks of your own in some places.
    pub fn with_blocks<C>(
        scenario: &Scenario<C>,
        options: Options,
        blocks: &[Replace],
    ) -> Result<Self, Error> {
        let mut bench = Self::build(Arc::clone(scenario.plan()), options, blocks)?;
        bench.start().map(|()| bench)
    }

    fn build(plan: Arc<Plan>, options: Options, blocks: &[Replace]) -> Result<Self, Error> {
        let hearing = Hearing::default();
        let blocks: Vec<_> = blocks.iter().map(|block| block.heard_by(&hearing)).collect();
        let (hearing, blocks) = ((!blocks.is_empty()).then_some(hearing), &blocks[..]);
        let injector = Injector::new(&plan);
        let rig: Box<dyn Rig> = match &plan.hardware {
            Hardware::Machine(machine) => {
                Box::new(MachineRig::new(machine, &plan, options, &injector, blocks)?)
            }
            Hardware::Fabric(fabric) => match (&fabric.topology, blocks) {
                (None, _) => Box::new(FabricRig::new(fabric, &plan, options, &injector, blocks)?),
                (Some(other), []) => Box::new(CarriedRig::new(fabric, other.build(), &plan)),
                (Some(other), [block, ..]) => {
                    let cause = format!("a {} has no such block", other.outline().name);
                    return Err(Error::new(format_args!("{block:?}"), cause));
                }
            },
        };
        let has_faster_clock = rig.hardware().clock_phase().1 > 1;
        Ok(Self {
            plan,
            options,
            rig,
            injector,
            now: 0,
            has_faster_clock,
            hearing,
            checker: None,
            ending: None,
        })
    }

    /// Shows the properties the wires at reset, and begins cycle 0.
    fn start(&mut self) -> Result<(), Error> {
        self.apply_scenario_forces()?;
        if !self.plan.properties.is_empty() {
            self.checker = Some(Checker::new(&self.plan.properties, self, self.machine())?.into());
        }
        self.step(None);
        Ok(())
    }

    /// A checker of other `statements`, to be shown a testbench of the same scenario and blocks from cycle 0 on.
    pub fn checker_for<C>(
        scenario: &Scenario<C>,
        blocks: &[Replace],
        statements: &[Statement],
    ) -> Result<Checker, Error> {
        let at_reset = Self::build(Arc::clone(scenario.plan()), Options::default(), blocks)?;
        Checker::new(statements, &at_reset, at_reset.machine())
    }

    /// What it was built from.
    #[inline]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The cycle that the wires show.
    #[inline]
    pub fn cycle(&self) -> Cycle {
        self.now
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
    /// [`advance`](Self::advance) passes through these cycles unseen, and [`watch`](Self::watch)
    /// shows them all. Only links, switches, serialisers and deserialisers move in them. All else, such as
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
        self.has_faster_clock && self.ending.is_none() && self.tick_faster_clock()
    }

    fn tick_faster_clock(&mut self) -> bool {
        let rig = (self.rig.as_mut() as &mut dyn Any).downcast_mut::<MachineRig>();
        let Some(rig) = rig.filter(|rig| rig.has_network_edge()) else { return false };
        if let Err(violation) = rig.tick_networks(&mut self.injector, self.options.all_awake) {
            self.ending = Some(Ending::Violation(violation.at(self.now)));
        }
        self.hear(self.now);
        true
    }

    /// Runs to the end.
    pub fn run(&mut self) -> Report {
        while self.advance(NEVER) {}
        self.report()
    }

    fn step(&mut self, limit: Option<Cycle>) {
        let (last, all_awake) = (self.plan.max_cycles - 1, self.options.all_awake);
        let alarm = self.checker.as_ref().map_or(NEVER, |checker| checker.alarm());
        let furthest = if all_awake { 0 } else { last.min(self.injector.next_turn()).min(alarm) };
        let before = self.now;
        let is_complete;
        (self.now, is_complete) =
            self.rig.step(&mut self.injector, limit.map(|limit| limit.min(furthest)), all_awake);
        match is_complete {
            Ok(false) if self.now < last => {}
            Ok(false) => self.ending = Some(Ending::CycleLimit),
            Ok(true) => self.ending = Some(Ending::Complete),
            Err(violation) => self.ending = Some(Ending::Violation(violation.at(self.now))),
        }
        self.hear(before);
    }

    /// Takes what forces have broken and what replaced blocks have said since cycle `before`, and then judges the
    /// properties.
    #[inline]
    fn hear(&mut self, before: Cycle) {
        if let Some((side, link)) = self.injector.forces.withdrawn
            && !matches!(self.ending, Some(Ending::Violation(_)))
        {
            let detail = format_args!("a forced `valid` on {link} falls before the packet is taken");
            let violation = Violation::boxed(Rule::LinkHold, &self.plan.names(side).sender(link), detail);
            self.ending = Some(Ending::Violation(violation.at(self.now)));
        }
        if let Some(hearing) = &self.hearing {
            hearing.amend(&mut self.ending, [before, self.now]);
        }
        if let Some(mut checker) = self.checker.take() {
            let ending =
                crate::properties::judge(&mut checker, self, self.machine(), self.now, self.ending.as_ref());
            self.checker = Some(checker);
            ending.into_iter().for_each(|ending| self.ending = Some(ending));
        }
    }

    /// The ops or messages that are over, and how many there are; or, under a steady or
    /// bursty load, cycles, which double while saturation is undecided; or, where there are async programs, those.
    pub fn progress(&self) -> (u64, u64) {
        self.rig.progress()
    }

    /// The results so far.
    pub fn report(&self) -> Report {
        let ending = self.ending.clone().unwrap_or(Ending::Unfinished);
        let jitter = self.rig::<MachineRig>().and_then(|rig| rig.jitter_account(ending == Ending::Complete));
        let faults = self.injector.accounts.iter().cloned().chain(jitter).collect();
        let mut report =
            Report::new(&self.plan, self.now + 1, ending, self.rig.results(), self.rig.meter(), faults);
        self.rig.judges().into_iter().for_each(|judge| report.note(judge));
        report.properties = self.checker.as_ref().map_or(Vec::new(), |checker| checker.tallies());
        report
    }

    /// The scenario's properties, if it has any.
    pub fn checker(&self) -> Option<&Checker> {
        self.checker.as_deref()
    }

    /// The ops that end in this cycle, by master.
    #[inline]
    pub fn completions(&self) -> &[Completion] {
        self.rig.completions()
    }

    /// The [number](Completion::number) and the kind of the op that a master has begun, and that has not ended.
    pub fn running(&self, master: MasterId) -> Option<(u64, OpKind)> {
        self.rig::<MachineRig>()?.sequencers.running(master)
    }

    /// The cycles that are measured, as far as that is decided: all, unless there is a steady or bursty load.
    #[inline]
    pub fn window(&self) -> Range<Cycle> {
        self.rig.meter().course.as_ref().map_or(0..NEVER, |course| course.window.clone())
    }

    pub(crate) fn forget_completions(&mut self) {
        self.rig_mut::<MachineRig>().into_iter().for_each(|rig| rig.sequencers.completions.clear());
    }

    /// The messages of a bare fabric that are delivered in this cycle.
    #[inline]
    pub fn deliveries(&self) -> &[Delivery] {
        self.rig.deliveries()
    }

    /// The messages that a bare fabric with faults has lost, or still has.
    pub fn undelivered(&self) -> Vec<Delivery> {
        if self.has_link_faults() { self.rig.undelivered() } else { Vec::new() }
    }

    pub(crate) fn has_link_faults(&self) -> bool {
        Side::BOTH.into_iter().any(|side| self.injector.touches(side))
    }

    /// Says so, if an access has nothing left to wait for but a time-out that is very far off.
    /// It looks at every master, so do not ask in every cycle.
    pub fn long_wait(&self) -> Option<String> {
        self.rig::<MachineRig>()?.long_wait(&self.injector)
    }

    pub(crate) fn rig<R: Rig>(&self) -> Option<&R> {
        (self.rig.as_ref() as &dyn Any).downcast_ref()
    }

    fn rig_mut<R: Rig>(&mut self) -> Option<&mut R> {
        (self.rig.as_mut() as &mut dyn Any).downcast_mut()
    }

    /// The machine, unless the scenario is a bare fabric.
    pub fn machine(&self) -> Option<&Machine> {
        self.rig().map(|rig: &MachineRig| &rig.machine)
    }

    /// The same, to tamper with. The monitors are not told.
    pub fn machine_mut(&mut self) -> Option<&mut Machine> {
        self.rig_mut().map(|rig: &mut MachineRig| &mut rig.machine)
    }

    /// One of a machine's networks, or a bare fabric's n-cube.
    pub fn network(&self, side: Side) -> Option<&Fabric> {
        self.machine().map(|machine| machine.network(side)).or_else(|| self.fabric())
    }

    /// The faults, by their places in the scenario, that have changed the packet on a link, if it is changed.
    /// There are none if a force has.
    pub fn faults_on(&self, side: Side, link: Link) -> &[usize] {
        self.injector.flippers(side, link)
    }

    /// The machine's monitors.
    pub fn monitors(&self) -> Option<&Monitors> {
        self.rig().map(|rig: &MachineRig| &rig.monitors)
    }

    /// The bare fabric, if the scenario is one and is an n-cube.
    pub fn fabric(&self) -> Option<&Fabric> {
        self.rig().map(|rig: &FabricRig| &rig.fabric)
    }

    /// That fabric's monitor.
    pub fn fabric_monitor(&self) -> Option<&NetworkWatch<Message>> {
        self.rig().map(|rig: &FabricRig| &rig.watch)
    }

    /// The network of a bare fabric that is not an n-cube.
    pub fn carrier(&self) -> Option<&dyn Carrier> {
        self.rig().map(|rig: &CarriedRig| rig.carrier.as_ref())
    }
}
