//! A point's latency, by the kinds of delay that it is made of.

use std::collections::BTreeMap;

use multiplus_explain::{Aggregate, Delay};
use serde::{Deserialize, Serialize};

/// The sums of one run's measurement. Sweeps store this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parts {
    count: u64,
    /// By the name of their kind.
    cycles: BTreeMap<String, u64>,
}

impl Parts {
    pub fn of(Aggregate { measured, .. }: &Aggregate) -> Self {
        let cycles = measured.by_kind.iter().map(|(delay, &cycles)| (delay.name().into(), cycles));
        Self { count: measured.count, cycles: cycles.collect() }
    }

    /// The cycles of a kind in each op or message of some runs, unless they have none.
    pub fn mean<'a>(runs: impl Iterator<Item = &'a Self>, delay: Delay) -> Option<f64> {
        let sum = |(count, cycles), run: &Self| {
            (count + run.count as f64, cycles + run.cycles.get(delay.name()).map_or(0.0, |&own| own as f64))
        };
        let (count, cycles) = runs.fold((0.0, 0.0), sum);
        (count > 0.0).then(|| cycles / count)
    }

    /// The column of results.csv for a kind.
    pub fn column(delay: Delay) -> String {
        format!("part.{}", delay.name().replace(' ', "_"))
    }
}
