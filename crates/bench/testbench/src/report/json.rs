//! A report as JSON. Each struct is one of its objects, with the keys in their order.

use multiplus_fabric::Variant;
use multiplus_rtl::{CYCLE_NS, Cycle};
use multiplus_scenario::hex;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{AccessStats, Ending, FabricResults, MachineResults, MessageCounts, Report, Results, Waiver};
use crate::{FaultAccount, Latency, Measurement, Outcome, PropertyTally, Rule, Violation};

#[derive(Serialize)]
struct Run<'a> {
    scenario: &'a str,
    seed: u64,
    passed: bool,
    cycles: Cycle,
    ending: &'static str,
    violation: Option<&'a Violation>,
    faults: &'a [FaultAccount],
    replaced: &'a [String],
    waived: &'a [Waiver],
    properties: &'a [PropertyTally],
    not_checked: Vec<String>,
    saturated: Option<bool>,
    measurement: Option<Measured>,
    #[serde(flatten)]
    fabric: Option<Fabric>,
    #[serde(flatten)]
    machine: Option<Machine<'a>>,
}

#[derive(Serialize)]
struct Latencies {
    min: Cycle,
    mean: f64,
    p50: Cycle,
    p90: Cycle,
    p99: Cycle,
    max: Cycle,
    mean_ns: f64,
}

fn latencies(all: &Latency) -> Latencies {
    let (mean, [p50, p90, p99]) = (all.mean(), [50.0, 90.0, 99.0].map(|percent| all.percentile(percent)));
    Latencies { min: all.min(), mean, p50, p90, p99, max: all.max(), mean_ns: mean * CYCLE_NS as f64 }
}

#[derive(Serialize)]
struct Measured {
    from: Cycle,
    until: Cycle,
    offered: Option<f64>,
    accepted: f64,
    saturated: Option<bool>,
    abandoned: u64,
    fairness: f64,
    count: u64,
    latency: Latencies,
    queueing: Latencies,
    network: Latencies,
}

fn measured(measurement: &Measurement) -> Measured {
    let &Measurement { ref window, is_open_loop, offered, accepted, abandoned, fairness, .. } = measurement;
    Measured {
        from: window.start,
        until: window.end,
        offered: is_open_loop.then_some(offered),
        accepted,
        saturated: measurement.saturation().decided(),
        abandoned,
        fairness,
        count: measurement.latency.count(),
        latency: latencies(&measurement.latency),
        queueing: latencies(&measurement.queueing),
        network: latencies(&measurement.network),
    }
}

#[derive(Serialize)]
struct Fabric {
    ports: usize,
    topology: &'static str,
    switching: Option<&'static str>,
    buffers: Option<&'static str>,
    switches: usize,
    stages: usize,
    messages: u64,
    packets: u64,
    damaged: u64,
    misrouted: u64,
    lost: u64,
    throughput: f64,
    latency: Latencies,
    network_latency: Latencies,
}

fn fabric(report: &Report, results: &FabricResults) -> Fabric {
    let &FabricResults { cube, switching, ref other, packets, damaged, misrouted, lost, .. } = results;
    let cube_outline = ("n-cube", cube.switches(), cube.stages());
    let (topology, switches, stages) =
        other.as_ref().map_or(cube_outline, |own| (own.name, own.switches, own.stages));
    Fabric {
        ports: cube.ports(),
        topology,
        switching: other.is_none().then(|| switching.name()),
        buffers: other.is_none().then(|| results.variant.map_or("output", Variant::name)),
        switches,
        stages,
        messages: results.latency.count(),
        packets,
        damaged,
        misrouted,
        lost,
        throughput: report.fabric_load(results),
        latency: latencies(&results.latency),
        network_latency: latencies(&results.network_latency),
    }
}

#[derive(Serialize)]
struct Machine<'a> {
    nodes: usize,
    clusters: usize,
    masters: usize,
    switches: usize,
    switching: &'static str,
    buffers: &'static str,
    timeout: Cycle,
    megabytes_per_second: f64,
    accesses: Accesses,
    by_kind: Vec<Kind>,
    messages: MessageCounts,
    labelled: Map<String, Value>,
    records: Vec<Record<'a>>,
}

#[derive(Serialize)]
struct Kind {
    op: &'static str,
    class: &'static str,
    #[serde(flatten)]
    accesses: Accesses,
}

#[derive(Serialize)]
struct Record<'a> {
    node: usize,
    name: &'a str,
    value: f64,
}

fn machine<'a>(report: &Report, results: &'a MachineResults) -> Machine<'a> {
    let (MachineResults { config, messages, labelled, records, .. }, all) = (results, report.all_accesses());
    let kinds = report.accesses();
    Machine {
        nodes: config.nodes().count(),
        clusters: config.clusters,
        masters: config.masters().count(),
        switches: 2 * config.cube().switches(),
        switching: config.switching.name(),
        buffers: config.variant.map_or("output", Variant::name),
        timeout: config.interface().timeout,
        megabytes_per_second: report.mega_rate(all.bytes),
        accesses: accesses(&all),
        by_kind: kinds
            .map(|(op, class, own)| Kind { op: op.name(), class: class.name(), accesses: accesses(own) })
            .collect(),
        messages: *messages,
        labelled: labelled
            .iter()
            .map(|(label, bytes)| (label.clone(), hex(bytes).to_string().into()))
            .collect(),
        records: records.iter().map(|&(node, ref name, value)| Record { node, name, value }).collect(),
    }
}

#[derive(Serialize)]
struct Accesses {
    count: u64,
    bytes: u64,
    retries: u64,
    errors: u64,
    outcomes: Map<String, Value>,
    latency: Latencies,
}

fn accesses(stats @ &AccessStats { ref latency, bytes, retries, .. }: &AccessStats) -> Accesses {
    let outcomes =
        Map::from_iter(Outcome::ALL.map(|outcome| (outcome.name().into(), stats.ended(outcome).into())));
    Accesses {
        count: latency.count(),
        bytes,
        retries,
        errors: stats.errors(),
        outcomes,
        latency: latencies(latency),
    }
}

impl Report {
    /// The report as one JSON object, which `docs/scenarios.md` describes.
    pub fn to_json(&self) -> String {
        let (fabric, machine) = match &self.results {
            Results::Fabric(results) => (Some(fabric(self, results)), None),
            Results::Machine(results) => (None, Some(machine(self, results))),
        };
        let run = Run {
            scenario: &self.name,
            seed: self.seed,
            passed: self.passed(),
            cycles: self.cycles,
            ending: match &self.ending {
                Ending::Unfinished => "unfinished",
                Ending::Complete => "complete",
                Ending::CycleLimit => "cycle-limit",
                Ending::Violation(violation) if violation.rule == Rule::NoDeadlock => "deadlock",
                Ending::Violation(_) => "violation",
            },
            violation: self.violation(),
            faults: self.faults(),
            replaced: self.replaced(),
            waived: self.waivers(),
            properties: self.properties(),
            not_checked: self.not_checked(),
            saturated: self.saturation().decided(),
            measurement: self.measurement().map(measured),
            fabric,
            machine,
        };
        format!("{:#}", serde_json::json!(run))
    }
}
