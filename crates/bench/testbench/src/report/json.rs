//! A report as JSON.

use multiplus_rtl::CYCLE_NS;
use serde_json::{Map, Value, json};

use super::{AccessStats, Ending, Latency, Measurement, MessageCounts, Report, Results};
use crate::scenario::op::hex;
use crate::{FaultAccount, Outcome, Rule};

fn latency(latency: &Latency) -> Value {
    let mean = latency.mean();
    json!({
        "min": latency.min(),
        "mean": mean,
        "p50": latency.percentile(50.0),
        "p90": latency.percentile(90.0),
        "p99": latency.percentile(99.0),
        "max": latency.max(),
        "mean_ns": mean * CYCLE_NS as f64,
    })
}

fn measurement(measurement: &Measurement) -> Value {
    json!({
        "from": measurement.window.start,
        "until": measurement.window.end,
        "offered": measurement.is_open_loop.then_some(measurement.offered),
        "accepted": measurement.accepted,
        "saturated": measurement.saturation().decided(),
        "abandoned": measurement.abandoned,
        "fairness": measurement.fairness,
        "count": measurement.latency.count(),
        "latency": latency(&measurement.latency),
        "queueing": latency(&measurement.queueing),
        "network": latency(&measurement.network),
    })
}

fn accesses(stats: &AccessStats) -> Value {
    let outcomes: Map<_, _> = Outcome::ALL
        .map(|outcome| (outcome.name().into(), stats.ended(outcome).into()))
        .into_iter()
        .collect();
    json!({
        "count": stats.latency.count(),
        "bytes": stats.bytes,
        "retries": stats.retries,
        "errors": stats.errors(),
        "outcomes": outcomes,
        "latency": latency(&stats.latency),
    })
}

fn record((node, name, value): &(usize, String, f64)) -> Value {
    json!({ "node": node, "name": name, "value": value })
}

fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

impl Report {
    /// The report as one JSON object, which `docs/scenarios.md` describes.
    pub fn to_json(&self) -> String {
        let ending = match &self.ending {
            Ending::Unfinished => "unfinished",
            Ending::Complete => "complete",
            Ending::CycleLimit => "cycle-limit",
            Ending::Violation(violation) if violation.rule == Rule::NoDeadlock => "deadlock",
            Ending::Violation(_) => "violation",
        };
        let violation = self.violation().map(|violation| {
            json!({ "rule": violation.rule.name(), "cycle": violation.cycle, "block": violation.block, "detail": violation.detail })
        });
        let fault = |FaultAccount { fault, hits, corrected, reported, undetected }: &FaultAccount| json!({ "fault": fault, "hits": hits, "corrected": corrected, "reported": reported, "undetected": undetected });
        let common = json!({
            "scenario": self.name,
            "seed": self.seed,
            "passed": self.passed(),
            "cycles": self.cycles,
            "ending": ending,
            "violation": violation,
            "faults": self.faults.iter().map(fault).collect::<Value>(),
            "not_checked": self.not_checked(),
            "saturated": self.saturation().decided(),
            "measurement": self.measurement().map(measurement),
        });
        format!("{:#}", joined(common, self.results_json()))
    }

    fn results_json(&self) -> Value {
        match &self.results {
            Results::Fabric(fabric) => json!({
                "ports": fabric.cube.ports(),
                "topology": if fabric.crossbar.is_some() { "crossbar" } else { "n-cube" },
                "switching": fabric.crossbar.is_none().then(|| fabric.switching.name()),
                "switches": fabric.crossbar.map_or(fabric.cube.switches(), |config| config.crossbars()),
                "stages": fabric.crossbar.map_or(fabric.cube.stages(), |config| config.levels()),
                "messages": fabric.latency.count(),
                "packets": fabric.packets,
                "damaged": fabric.damaged,
                "misrouted": fabric.misrouted,
                "lost": fabric.lost,
                "throughput": self.fabric_load(fabric),
                "latency": latency(&fabric.latency),
                "network_latency": latency(&fabric.network_latency),
            }),
            Results::Machine(machine) => {
                let MessageCounts { sent, outvoted, damaged, unmatched, overflowed } = machine.messages;
                let kinds = self.accesses().map(|(op, class, stats)| {
                    joined(json!({ "op": op.name(), "class": class.name() }), accesses(stats))
                });
                let labelled: Map<_, _> = machine
                    .labelled
                    .iter()
                    .map(|(label, bytes)| (label.clone(), hex(bytes).to_string().into()))
                    .collect();
                let all = self.all_accesses();
                json!({
                    "nodes": machine.config.nodes().count(),
                    "clusters": machine.config.clusters,
                    "masters": machine.config.masters().count(),
                    "switches": 2 * machine.config.cube().switches(),
                    "switching": machine.config.switching.name(),
                    "timeout": machine.config.interface().timeout,
                    "megabytes_per_second": self.mega_rate(all.bytes),
                    "accesses": accesses(&all),
                    "by_kind": kinds.collect::<Value>(),
                    "messages": { "sent": sent, "outvoted": outvoted, "damaged": damaged, "unmatched": unmatched, "overflowed": overflowed },
                    "labelled": labelled,
                    "records": machine.records.iter().map(record).collect::<Value>(),
                })
            }
        }
    }
}
