//! A scenario that has been checked, with every default filled in: what a testbench is built from.

mod catalogue;
mod fabric;
mod fault;
mod force;
mod machine;
mod memory;
mod op;
pub(crate) mod property;
mod software;
mod topology;

use std::path::Path;
use std::sync::Arc;

use multiplus_check::{Names, Rule};
use multiplus_input::Error;
use multiplus_machine::Side;
use multiplus_property::{Kind, Statement};
use multiplus_route::Cube;
use multiplus_rtl::{Cycle, NEVER};

pub use catalogue::{Catalogue, Paper};
pub use fabric::{FabricPlan, Load};
pub use fault::{Effect, Fault, Site, Target};
pub use force::Force;
pub use machine::MachinePlan;
pub use memory::Preload;
pub use software::{Software, Team};
pub use topology::{Carrier, Hindrance, Leg, Outline, Topology};

use crate::description::{Description, MAX_CYCLE};
use crate::reading::place::{Checked, Place, Problem};
use crate::traffic::{Period, Workload};

/// The cycle limit of a scenario with a `poll`, which is the only op that can run for ever.
const POLLING_LIMIT: Cycle = 10_000_000;
/// That of a scenario with async programs, which may poll; and with only an application, which does not.
const PROGRAM_LIMIT: Cycle = 100_000_000;
const APPLICATION_LIMIT: Cycle = 1_000_000_000;
/// The cycles that a run may go on after a force for good has begun, which can keep a master asking for ever.
const FORCED_LIMIT: Cycle = 100_000_000;

/// What is built, and what runs on it.
#[derive(Debug)]
pub enum Hardware {
    /// Clusters, joined by two networks.
    Machine(Arc<MachinePlan>),
    /// One network, with a source and a sink at each port.
    Fabric(Arc<FabricPlan>),
}

/// A scenario's keys, checked and with their defaults.
#[derive(Debug)]
pub struct Plan {
    /// That of its scenario.
    pub name: String,
    /// The seed of all that is random.
    pub seed: u64,
    /// Reaching this cycle fails the run.
    pub max_cycles: Cycle,
    /// What is built, and what runs on it.
    pub hardware: Hardware,
    /// In the scenario's order.
    pub faults: Vec<Fault>,
    /// Likewise.
    pub forces: Vec<Force>,
    /// The rule that must be broken for a run to pass.
    pub expected: Option<Rule>,
    /// If that is an assertion, its name.
    expected_assertion: Option<String>,
    /// Those that were added to the scenario, and then its own assertions and covers.
    pub properties: Vec<Statement>,
}

impl Plan {
    /// `software` is the programs that were given in Rust, and `added` the properties of other files.
    pub(crate) fn new(
        root: Place<'_>,
        software: &Software,
        added: &[Statement],
        catalogue: &dyn Catalogue,
    ) -> Checked<Self> {
        let given: &Description = &root.decode()?;
        let mut properties = added.to_vec();
        property::add_statements(&mut properties, [&given.assert, &given.cover], root)?;
        let expected = expected(given, &properties, root.key("expect"))?;
        let expected_assertion = given
            .expect
            .as_ref()
            .filter(|_| expected == Some(Rule::Assertion))
            .and_then(|expect| expect.violation.clone());
        let seed = given.seed.map_or(1, |seed| seed.0);
        let (hardware, faults, limit) = if let Some(machine) = &given.machine {
            let plan = MachinePlan::new(given, machine, root, software, seed, catalogue)?;
            let faults = Fault::all(given, root, plan.config.cube(), Some(&plan.config))?;
            let limit = match () {
                () if !software.is_empty() => PROGRAM_LIMIT,
                () if plan.polls() => POLLING_LIMIT,
                () if !plan.software.is_empty() => APPLICATION_LIMIT,
                () => 2 * MAX_CYCLE,
            };
            (Hardware::Machine(Arc::new(plan)), faults, limit)
        } else if software.is_empty() {
            root.without(&["memory"], &[], "a bare fabric has no memories")?;
            let plan = FabricPlan::new(given, root, seed, catalogue)?;
            let faults = Fault::all(given, root, plan.cube, None)?;
            (Hardware::Fabric(Arc::new(plan)), faults, 2 * MAX_CYCLE)
        } else {
            return Err(Error::new(&root.source.name, "a bare fabric has no nodes to run a program").into());
        };
        let forces = Force::all(given, root)?;
        let lasting = forces.iter().filter(|force| force.cycles.end == NEVER);
        let limit =
            lasting.map(|force| force.cycles.start + FORCED_LIMIT).max().map_or(limit, |own| own.min(limit));
        let (name, max_cycles) = (root.source.name.clone(), given.max_cycles.map_or(limit, |most| most.0));
        Ok(Self {
            name,
            seed,
            max_cycles,
            hardware,
            faults,
            forces,
            expected,
            expected_assertion,
            properties,
        })
    }

    /// The name of the rule or assertion that must be broken.
    pub fn expected_name(&self) -> Option<&str> {
        self.expected_assertion.as_deref().or(self.expected.map(Rule::name))
    }

    /// The shape of its network, or of each of a machine's two.
    pub fn cube(&self) -> Cube {
        match &self.hardware {
            Hardware::Machine(machine) => machine.config.cube(),
            Hardware::Fabric(fabric) => fabric.cube,
        }
    }

    /// Whether that network is an n-cube of switches.
    pub fn has_switches(&self) -> bool {
        !matches!(&self.hardware, Hardware::Fabric(fabric) if fabric.topology.is_some())
    }

    /// The names of the blocks in one of a machine's networks, or in a bare fabric.
    pub fn names(&self, side: Side) -> Names {
        let machine = if let Hardware::Machine(own) = &self.hardware {
            Some((side, own.config.clusters))
        } else {
            None
        };
        Names { cube: self.cube(), machine }
    }

    /// The messages of a bare fabric.
    #[inline]
    pub fn load(&self) -> Option<&Load> {
        if let Hardware::Fabric(fabric) = &self.hardware { Some(&fabric.load) } else { None }
    }

    /// What the masters of a machine do that have no program.
    pub fn workload(&self) -> Option<&Workload> {
        if let Hardware::Machine(machine) = &self.hardware { machine.traffic.as_ref() } else { None }
    }

    /// Its steady or bursty load, if it has one.
    pub fn period(&self) -> Option<Period> {
        match &self.hardware {
            Hardware::Machine(machine) => machine.traffic.as_ref()?.period(),
            Hardware::Fabric(fabric) => fabric.load.period(),
        }
    }

    /// Its message or replay file, and those of its memories.
    pub fn files(&self) -> Vec<&Path> {
        match &self.hardware {
            Hardware::Fabric(fabric) => fabric.file.as_deref().into_iter().collect(),
            Hardware::Machine(machine) => {
                let images = machine.preloads.iter().filter_map(|preload| preload.file.as_deref());
                machine.traffic.as_ref().and_then(Workload::file).into_iter().chain(images).collect()
            }
        }
    }
}

fn expected(given: &Description, properties: &[Statement], at: Place<'_>) -> Checked<Option<Rule>> {
    let expect = given.expect.clone().unwrap_or_default();
    if expect.deadlock == Some(true) {
        let because = "a run ends at its first violation, and `deadlock` expects one already";
        return at.not_both(&["violation"], &["deadlock"], because).map(|()| Some(Rule::NoDeadlock));
    }
    let Some(name) = expect.violation else { return Ok(None) };
    let assertions = properties.iter().map(Statement::wording).filter(|own| own.kind == Kind::Assert);
    let assertions = Vec::from_iter(assertions.map(|own| own.name.as_str()));
    match at.key("violation").choice(&name, Rule::all(), Rule::name) {
        _ if assertions.contains(&name.as_str()) => Ok(Some(Rule::Assertion)),
        Err(Problem::Error(error)) if !assertions.is_empty() => {
            Err(error.within(format_args!("or an assertion: {}", assertions.join(", "))).into())
        }
        chosen => chosen.map(Some),
    }
}
