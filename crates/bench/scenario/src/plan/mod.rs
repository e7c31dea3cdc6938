//! A scenario that has been checked, with every default filled in: what a testbench is built from.

mod catalogue;
mod fabric;
mod fault;
mod machine;
mod op;
pub(crate) mod property;
mod software;
mod topology;

use std::path::Path;
use std::sync::Arc;

use multiplus_check::Rule;
use multiplus_input::Error;
use multiplus_property::{Kind, Statement};
use multiplus_route::Cube;
use multiplus_rtl::Cycle;

pub use catalogue::{Catalogue, Paper};
pub use fabric::{FabricPlan, Load};
pub use fault::{Effect, Fault, Site, Target};
pub use machine::MachinePlan;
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
            let plan = FabricPlan::new(given, root, seed, catalogue)?;
            let faults = Fault::all(given, root, plan.cube, None)?;
            (Hardware::Fabric(Arc::new(plan)), faults, 2 * MAX_CYCLE)
        } else {
            return Err(Error::new(&root.source.name, "a bare fabric has no nodes to run a program").into());
        };
        let (name, max_cycles) = (root.source.name.clone(), given.max_cycles.map_or(limit, |most| most.0));
        Ok(Self { name, seed, max_cycles, hardware, faults, expected, expected_assertion, properties })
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

    /// Its message or replay file.
    pub fn file(&self) -> Option<&Path> {
        match &self.hardware {
            Hardware::Fabric(fabric) => fabric.file.as_deref(),
            Hardware::Machine(machine) => machine.traffic.as_ref().and_then(Workload::file),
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
