//! What bears on a violation.

use std::ops::RangeInclusive;

use multiplus_check::{Attempt, Concern, Rule, Violation};
use multiplus_rtl::Cycle;
use multiplus_scenario::Scenario;
use multiplus_scenario::plan::{Fault, Hardware, Plan, Target};
use multiplus_testbench::{Error, Observer, Options, Replace, Report, Testbench};
use serde::Serialize;

use super::damage::{DamageWatch, Damaged};
use super::tenures::{Tenure, TenureWatch};
use super::writes::{Write, WriteWatch};
use crate::subject::Proceed;

/// The rules that wrong bytes break.
const OF_DATA: [Rule; 4] = [Rule::ExpectedData, Rule::ReadValue, Rule::ForbiddenOutcome, Rule::CommitOnce];

/// A run's violation, traced to its cause. It displays as `multiplus explain --violation` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub(super) scenario: String,
    pub(super) seed: u64,
    passed: bool,
    pub(super) violation: Violation,
    pub(super) accesses: Vec<String>,
    pub(super) paths: Vec<Path>,
    pub(super) damaged: Vec<Damaged>,
    /// Only if data are wrong.
    pub(super) memory: Option<History>,
    pub(super) ring: Vec<Wait>,
    pub(super) bus: Vec<Tenure>,
    pub(super) faults: Vec<String>,
    pub(super) forces: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Path {
    pub from: usize,
    pub to: usize,
    pub switches: Vec<String>,
}

/// How some bytes came to hold what they do.
#[derive(Clone, Debug, Serialize)]
pub(super) struct History {
    pub address: u64,
    pub size: usize,
    pub is_preloaded: bool,
    pub writes: Vec<Write>,
}

/// A block in a deadlock, and the link that it cannot send on.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Wait {
    pub block: String,
    pub link: String,
}

impl Diagnosis {
    /// Runs the scenario to its violation. `proceed` sees the testbench now and then, and gives the work up by
    /// returning false; the result is then `None`. A run without a violation is an error.
    pub fn of<C>(
        scenario: &Scenario<C>,
        options: Options,
        blocks: &[Replace],
        mut proceed: impl FnMut(&Testbench) -> bool,
    ) -> Result<Option<Self>, Error> {
        let (bench, mut proceed) =
            (|| Testbench::with_blocks(scenario, options, blocks), Proceed::new(&mut proceed));
        let report = bench()?.watch(&mut [&mut proceed]);
        let violation = match report.violation() {
            _ if proceed.has_stopped => return Ok(None),
            Some(violation) => violation,
            None => {
                let error = Error::new(scenario.name(), "this run has no violation to explain");
                return Err(error.within(report.verdict()));
            }
        };
        let (mut again, mut damage) = (bench()?, DamageWatch::new(violation));
        let wrong = attempts(violation).next().filter(|_| OF_DATA.contains(&violation.rule));
        let mut writes = wrong.map(WriteWatch::new);
        let mut tenures = again.machine().and_then(|machine| TenureWatch::new(machine, &violation.block));
        let observers: [Option<&mut dyn Observer>; _] = [
            Some(&mut damage),
            writes.as_mut().map(|own| own as _),
            tenures.as_mut().map(|own| own as _),
            Some(&mut proceed),
        ];
        again.watch(&mut Vec::from_iter(observers.into_iter().flatten()));

        let plan = scenario.plan();
        let history = |(attempt, watch): (Attempt, WriteWatch)| History {
            address: attempt.address.bits(),
            size: attempt.size,
            is_preloaded: is_preloaded(plan, attempt),
            writes: watch.last.into(),
        };
        let wait = |concern: &Concern| match *concern {
            Concern::Link(side, link) => {
                Some(Wait { block: plan.names(side).sender(link), link: link.to_string() })
            }
            _ => None,
        };
        let began = plan.forces.iter().filter(|force| force.cycles.start <= violation.cycle);
        Ok((!proceed.has_stopped).then(|| Self {
            scenario: plan.name.clone(),
            seed: plan.seed,
            passed: report.passed(),
            violation: violation.clone(),
            accesses: attempts(violation).map(describe).collect(),
            paths: paths(plan, violation),
            damaged: damage.finish(),
            memory: wrong.zip(writes).map(history),
            ring: violation.concerns.iter().filter_map(wait).collect(),
            bus: tenures.map_or(Vec::new(), TenureWatch::finish),
            faults: faults(plan, &report, violation),
            forces: began.map(|force| force.to_string()).collect(),
        }))
    }

    /// What it explains.
    pub fn violation(&self) -> &Violation {
        &self.violation
    }

    /// The cycles that show how it came about.
    pub fn cycles(&self) -> RangeInclusive<Cycle> {
        self.violation.lead_up()..=self.violation.cycle
    }
}

fn attempts(violation: &Violation) -> impl Iterator<Item = Attempt> {
    violation
        .concerns
        .iter()
        .filter_map(|concern| if let Concern::Access(own) = *concern { Some(own) } else { None })
}

fn describe(Attempt { master, is_read, address, size, start, .. }: Attempt) -> String {
    let (verb, node, offset) = (if is_read { "read" } else { "write" }, address.node(), address.offset());
    format!(
        "the {verb} of {size} bytes at offset {offset:#x} of node {node}, by master {master} from cycle {start}"
    )
}

fn paths(plan: &Plan, violation: &Violation) -> Vec<Path> {
    let mut paths = Vec::new();
    for (side, from, to) in violation.ways(plan.cube()) {
        let switches = plan.cube().path(from, to).map(|hop| plan.names(side).switch(hop.switch)).collect();
        let path = Path { from, to, switches };
        paths.extend((!paths.contains(&path) && plan.has_switches()).then_some(path));
    }
    paths
}

fn is_preloaded(plan: &Plan, Attempt { address, size, .. }: Attempt) -> bool {
    let Hardware::Machine(machine) = &plan.hardware else { return false };
    let mut runs = machine.preloads.iter().flat_map(|preload| &preload.runs);
    runs.any(|(first, bytes)| {
        first.bits() < address.bits() + size as u64 && address.bits() < first.bits() + bytes.len() as u64
    })
}

/// The faults that have hit, and that lie on the way of what the violation concerns.
fn faults(plan: &Plan, report: &Report, violation: &Violation) -> Vec<String> {
    let cube = plan.cube();
    let is_on_the_way = |fault: &Fault| match fault.target {
        _ if violation.concerns.is_empty() => true,
        Target::Memory(node, _) => attempts(violation).any(|attempt| attempt.address.node() == node),
        Target::Link(site, _) => violation.ways(cube).any(|(side, from, to)| {
            let mut links = cube.path(from, to).map(|hop| hop.switch.input(hop.input)).chain([cube.exit(to)]);
            links.any(|link| site.covers(side, link))
        }),
    };
    let all = plan.faults.iter().zip(report.faults()).enumerate();
    let hit = all.filter(|(_, (fault, account))| account.hits > 0 && is_on_the_way(fault));
    hit.map(|(number, (fault, account))| format!("fault {number} ({fault}); hits: {}", account.hits))
        .collect()
}
