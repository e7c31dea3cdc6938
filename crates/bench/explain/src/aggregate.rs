//! Where all the accesses or messages of a run spent their time.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::num::NonZero;

use multiplus_input::printable;
use multiplus_rtl::Cycle;
use multiplus_testbench::Report;
use serde_json::{Map, Value, json};

use crate::Delay;

/// A summary has so many places, unless the format is `{:#}`.
const MOST_PLACES: usize = 8;

/// The parts of some ops or messages, added up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// How many they are.
    pub count: u64,
    /// The sum of their latencies, from when each was offered.
    pub latency: Cycle,
    /// The same cycles, by each kind of delay that occurs.
    pub by_kind: BTreeMap<Delay, Cycle>,
}

impl Totals {
    fn to_json(&self) -> Value {
        let totals: Map<_, _> =
            self.by_kind.iter().map(|(delay, &cycles)| (delay.name().into(), cycles.into())).collect();
        json!({ "count": self.count, "latency": self.latency, "totals": totals })
    }
}

/// What an [`AggregateWatch`](crate::AggregateWatch) has followed. It displays as `multiplus explain --aggregate` prints it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Aggregate {
    pub(crate) report: Report,
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) is_machine: bool,
    /// One in so many was followed.
    pub sample: NonZero<u64>,
    /// How many ended, followed or not.
    pub ended: u64,
    /// Of all that were followed to their end.
    pub all: Totals,
    /// Of those among them that were offered in the measured cycles.
    pub measured: Totals,
    /// The cycles of `all` by kind and block, most first.
    pub places: Vec<(Delay, String, Cycle)>,
}

impl Aggregate {
    /// As one JSON object, which `docs/explain.md` describes.
    pub fn to_json(&self) -> String {
        let place = |(delay, block, cycles): &(Delay, String, Cycle)| json!({ "kind": delay.name(), "block": block, "cycles": cycles });
        let mut json = self.all.to_json();
        json["passed"] = self.report.passed().into();
        json["sample"] = self.sample.get().into();
        json["ended"] = self.ended.into();
        json["measured"] = self.measured.to_json();
        json["places"] = self.places.iter().map(place).collect();
        format!("{json:#}")
    }
}

impl Display for Aggregate {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (Totals { count, latency, by_kind }, things) =
            (&self.all, if self.is_machine { "ops" } else { "messages" });
        write!(out, "{}, seed {}: ", printable(&self.name), self.seed)?;
        match self.sample.get() {
            1 => writeln!(out, "all {count} {things} that end")?,
            sample => {
                writeln!(out, "{count} of the {} {things} that end, a sample of 1 in {sample}", self.ended)?
            }
        }
        let figures = |cycles: Cycle| {
            let (each, share) =
                (cycles as f64 / (*count).max(1) as f64, 100.0 * cycles as f64 / (*latency).max(1) as f64);
            format!("{cycles:>14} {each:>10.1} {share:>5.1}%")
        };
        writeln!(out, "\n{:<16}{:>14} {:>10}", "kind", "cycles", "each")?;
        by_kind
            .iter()
            .try_for_each(|(delay, &cycles)| writeln!(out, "{:<16}{}", delay.name(), figures(cycles)))?;
        writeln!(out, "{:<16}{}\n\nwhere most are spent", "total", figures(*latency))?;
        for (delay, block, cycles) in
            self.places.iter().take(if out.alternate() { usize::MAX } else { MOST_PLACES })
        {
            writeln!(out, "{:<16}{}  {block}", delay.name(), figures(*cycles))?;
        }
        write!(out, "\n{}", self.report.verdict())
    }
}
