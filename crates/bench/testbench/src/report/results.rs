//! The results of a run.

use std::collections::BTreeMap;

use multiplus_check::pins::Judge;
use multiplus_fabric::Variant;
use multiplus_machine::Config;
use multiplus_measure::Meter;
use multiplus_route::Cube;
use multiplus_rtl::{CYCLE_NS, Cycle};
use multiplus_scenario::plan::{FabricPlan, Outline, Plan};
use serde::Serialize;

use super::stats::{AccessStats, Class, MessageCounts};
use crate::{
    FaultAccount, Latency, Measurement, OpKind, PropertyKind, PropertyTally, Rule, Saturation, Switching,
    Violation,
};

/// A time-out of so many cycles is worth a remark, since the run may be little else.
pub(crate) const LONG_TIMEOUT: Cycle = 1_000_000;

/// Why a run is over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It is not: it is still going, or was interrupted.
    Unfinished,
    /// All its stimulus was given, and all that this caused is over.
    Complete,
    /// It reached `max_cycles`.
    CycleLimit,
    /// A rule was broken, or the machine deadlocked.
    Violation(Violation),
}

/// A rule that replaced blocks need not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Waiver {
    /// The rule.
    pub rule: Rule,
    /// How many blocks it is waived for.
    pub blocks: usize,
    /// How often they broke it.
    pub breaches: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MachineResults {
    pub config: Config,
    pub accesses: BTreeMap<(OpKind, Class), AccessStats>,
    pub messages: MessageCounts,
    pub labelled: Vec<(String, Vec<u8>)>,
    /// What programs have recorded: node, name and value.
    pub records: Vec<(usize, String, f64)>,
    /// The expectations that were never compared.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FabricResults {
    pub cube: Cube,
    pub depth: usize,
    pub switching: Switching,
    pub variant: Option<Variant>,
    /// The network that stands in place of the n-cube.
    pub other: Option<Outline>,
    pub packets: u64,
    /// Messages that arrived with bad parity, at another port, and never.
    pub damaged: u64,
    pub misrouted: u64,
    pub lost: u64,
    /// From `at` to `delivered`.
    pub latency: Latency,
    /// From `injected` to `delivered`.
    pub network_latency: Latency,
}

impl FabricResults {
    pub fn new(plan: &FabricPlan, meter: &Meter) -> Self {
        let (&FabricPlan { cube, depth, switching, .. }, packets) = (plan, meter.ended().1);
        let (latency, network_latency) = meter.whole_run();
        Self {
            cube,
            depth,
            switching,
            variant: plan.variant,
            other: plan.topology.as_ref().map(|other| other.outline()),
            packets,
            damaged: 0,
            misrouted: 0,
            lost: 0,
            latency,
            network_latency,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Results {
    Machine(MachineResults),
    Fabric(FabricResults),
}

/// The results of a run. It displays as the summary that `multiplus run` prints.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub(super) name: String,
    pub(super) seed: u64,
    pub(super) cycles: Cycle,
    pub(super) ending: Ending,
    pub(super) expected: Option<String>,
    pub(crate) properties: Vec<PropertyTally>,
    pub(super) results: Results,
    is_open_loop: bool,
    measurement: Option<Measurement>,
    faults: Vec<FaultAccount>,
    /// The signals of the scenario's forces that the run did not reach.
    late_forces: Vec<String>,
    replaced: Vec<String>,
    waivers: Vec<Waiver>,
}

impl Report {
    pub(crate) fn new(
        plan: &Plan,
        cycles: Cycle,
        ending: Ending,
        results: Results,
        meter: &Meter,
        faults: Vec<FaultAccount>,
    ) -> Self {
        Self {
            name: plan.name.clone(),
            seed: plan.seed,
            cycles,
            is_open_loop: meter.course.is_some(),
            measurement: (ending == Ending::Complete).then(|| meter.measurement(cycles)),
            ending,
            expected: plan.expected_name().map(String::from),
            properties: Vec::new(),
            results,
            faults,
            late_forces: Vec::from_iter(
                plan.forces.iter().filter(|own| own.cycles.start >= cycles).map(|own| own.signal.clone()),
            ),
            replaced: Vec::new(),
            waivers: Vec::new(),
        }
    }

    /// Notes a block that has been replaced.
    pub(crate) fn note(&mut self, judge: &Judge) {
        self.replaced.push(judge.block().into());
        for (rule, breaches) in judge.waivers() {
            match self.waivers.iter_mut().find(|waiver| waiver.rule == rule) {
                Some(waiver) => {
                    (waiver.blocks, waiver.breaches) = (waiver.blocks + 1, waiver.breaches + breaches)
                }
                None => self.waivers.push(Waiver { rule, blocks: 1, breaches }),
            }
        }
    }

    /// The scopes of the blocks that were replaced.
    pub fn replaced(&self) -> &[String] {
        &self.replaced
    }

    /// The rules that any of those was let off. A pass says nothing about these.
    pub fn waivers(&self) -> &[Waiver] {
        &self.waivers
    }

    /// Whether the run was complete, or ended in the violation that its scenario expects.
    pub fn passed(&self) -> bool {
        match &self.ending {
            Ending::Complete => self.expected.is_none(),
            Ending::Violation(violation) => {
                violation.rule != Rule::PropertyUsable && self.expected.as_deref() == Some(&violation.name)
            }
            Ending::Unfinished | Ending::CycleLimit => false,
        }
    }

    /// How many cycles ran.
    pub fn cycles(&self) -> Cycle {
        self.cycles
    }

    /// Why the run is over.
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    /// The rule that was broken, expected or not.
    pub fn violation(&self) -> Option<&Violation> {
        if let Ending::Violation(violation) = &self.ending { Some(violation) } else { None }
    }

    /// Load and latency apart from warm-up and drain, if the run is [complete](Ending::Complete).
    pub fn measurement(&self) -> Option<&Measurement> {
        self.measurement.as_ref()
    }

    /// Whether the hardware keeps up. A steady or bursty load that was cut short leaves it open.
    pub fn saturation(&self) -> Saturation {
        let unmeasured = if self.is_open_loop { Saturation::Inconclusive } else { Saturation::NotSaturated };
        self.measurement().map_or(unmeasured, Measurement::saturation)
    }

    /// What came of each fault, in the scenario's order, and then of any jitter.
    pub fn faults(&self) -> &[FaultAccount] {
        &self.faults
    }

    /// What came of each assertion and cover.
    pub fn properties(&self) -> &[PropertyTally] {
        &self.properties
    }

    /// Each expectation that was never compared, each fault that never hit, each force that never began, and each
    /// assertion that never triggered. A pass says nothing about these.
    pub fn not_checked(&self) -> Vec<String> {
        let expectations = self.machine().into_iter().flat_map(|machine| machine.unchecked.iter().cloned());
        let missed = self.faults.iter().filter(|account| account.hits == 0);
        let failed = self.violation().map(|violation| &*violation.name);
        let idle = self.properties.iter().filter(|own| {
            own.kind == PropertyKind::Assert && own.triggered == 0 && failed != Some(&own.name)
        });
        let why =
            |own: &PropertyTally| if own.instances == 0 { "has no instance" } else { "never triggered" };
        expectations
            .chain(idle.map(|own| format!("the assertion `{}`, since it {}", own.name, why(own))))
            .chain(missed.map(|account| format!("the fault `{}`, since it never hit", account.fault)))
            .chain(self.late_forces.iter().map(|name| format!("the force on `{name}`, since it never began")))
            .collect()
    }

    /// Millions of `things` in a simulated second.
    pub(super) fn mega_rate(&self, things: u64) -> f64 {
        things as f64 * 1e3 / (self.cycles as f64 * CYCLE_NS as f64)
    }

    pub(super) fn fabric_load(&self, fabric: &FabricResults) -> f64 {
        fabric.packets as f64 / (self.cycles as f64 * fabric.cube.ports() as f64)
    }

    fn machine(&self) -> Option<&MachineResults> {
        if let Results::Machine(machine) = &self.results { Some(machine) } else { None }
    }

    /// A machine's ops, by kind and class.
    pub fn accesses(&self) -> impl Iterator<Item = (OpKind, Class, &AccessStats)> {
        self.machine()
            .into_iter()
            .flat_map(|machine| &machine.accesses)
            .map(|(&(op, class), stats)| (op, class, stats))
    }

    /// All of a machine's ops together.
    pub fn all_accesses(&self) -> AccessStats {
        self.accesses().fold(AccessStats::default(), |all, (_, _, stats)| all.merged(stats))
    }

    /// The latency of all of a machine's ops, or of a bare fabric's messages from their `at`.
    pub fn latency(&self) -> Latency {
        match &self.results {
            Results::Machine(_) => self.all_accesses().latency,
            Results::Fabric(fabric) => fabric.latency.clone(),
        }
    }

    /// What a machine's interfaces sent, outvoted and dropped.
    pub fn messages(&self) -> Option<MessageCounts> {
        self.machine().map(|machine| machine.messages)
    }

    /// The values that programs have [recorded](multiplus_program::Node::record) under `name`, by node.
    pub fn recorded(&self, name: &str) -> Vec<f64> {
        let records = self.machine().into_iter().flat_map(|machine| &machine.records);
        records.filter(|(_, known, _)| known == name).map(|&(_, _, value)| value).collect()
    }

    /// The names under which programs recorded values, in alphabetical order.
    pub fn recorded_names(&self) -> impl Iterator<Item = &str> {
        let records = self.machine().into_iter().flat_map(|machine| &machine.records);
        records.map(|(_, name, _)| name.as_str()).collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    /// What the read with this `label` gave.
    pub fn labelled(&self, label: &str) -> Option<&[u8]> {
        self.machine()?.labelled.iter().find(|(known, _)| known == label).map(|(_, bytes)| &bytes[..])
    }
}
