//! The figures of one run, and of several that differ only in their seeds.

use std::collections::BTreeMap;

use multiplus_testbench::{Evidence, Report, Saturation};
use serde::{Deserialize, Serialize};

use crate::spread::Spread;

/// Student's t for a two-sided 95% interval, from 1 degree of freedom up.
const STUDENT: [f64; 10] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281];

fn student(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    // Fisher's expansion about the normal quantile, which is good to four digits beyond the table.
    let expanded = 1.959_964 + inverse * (2.372_272 + inverse * (2.822_499 + inverse * 2.555_850));
    STUDENT.get(freedom - 1).copied().unwrap_or(expanded)
}

/// A mean over seeds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The mean itself.
    pub mean: f64,
    /// Half the width of its 95% confidence interval. One seed gives none.
    pub ci95: Option<f64>,
}

impl From<f64> for Estimate {
    fn from(mean: f64) -> Self {
        Self { mean, ci95: None }
    }
}

impl Estimate {
    /// None of no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        Self::weighted(values.into_iter().map(|value| (value, 1.0)))
    }

    /// Of values and their weights. The interval is that of a ratio of two sums.
    pub(crate) fn weighted(values: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let values: Vec<(f64, f64)> = values.into_iter().collect();
        let (first, count) = (values.first()?.0, values.len() as f64);
        let total: f64 = values.iter().map(|(_, weight)| weight).sum();
        // About the first, so that equal values give exactly themselves and no interval.
        let mean = first + values.iter().map(|(value, weight)| (value - first) * weight).sum::<f64>() / total;
        let residuals = values.iter().map(|(value, weight)| (value - mean) * weight / (total / count));
        let variance = residuals.map(|residual| residual * residual).sum::<f64>() / (count - 1.0);
        let ci95 = (values.len() > 1).then(|| student(values.len() - 1) * libm::sqrt(variance / count));
        Some(Self { mean, ci95 })
    }
}

/// What one run measured. Sweeps store this, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub passed: bool,
    pub cycles: u64,
    pub saturated: bool,
    pub abandoned: u64,
    /// How many latencies were measured.
    pub count: u64,
    pub errors: u64,
    pub retries: u64,
    pub warmup: Option<f64>,
    pub offered: Option<f64>,
    pub accepted: Option<f64>,
    pub fairness: Option<f64>,
    pub latency_mean: Option<f64>,
    pub latency_p50: Option<f64>,
    pub latency_p90: Option<f64>,
    pub latency_p99: Option<f64>,
    pub latency_max: Option<f64>,
    pub queueing_mean: Option<f64>,
    pub network_mean: Option<f64>,
    /// The mean of what programs recorded under each name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub recorded: BTreeMap<String, f64>,
    /// The cycles of its measurement. Format 1 has none of what follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    /// Only a steady or bursty load has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latencies: Option<Spread>,
}

impl Sample {
    pub fn of(report: &Report) -> Self {
        let (measured, accesses) = (report.measurement(), report.all_accesses());
        let timed = measured.filter(|measured| measured.latency.count() > 0);
        let percentile = |percent| timed.map(|timed| timed.latency.percentile(percent) as f64);
        let mean_recorded = |name: &str| Some((name.to_string(), Estimate::of(report.recorded(name))?.mean));
        Self {
            passed: report.passed(),
            cycles: report.cycles(),
            saturated: measured.is_some_and(|measured| measured.saturated),
            abandoned: measured.map_or(0, |measured| measured.abandoned),
            count: timed.map_or(0, |timed| timed.latency.count()),
            errors: accesses.errors(),
            retries: accesses.retries,
            warmup: measured.map(|measured| measured.window.start as f64),
            offered: measured.filter(|measured| measured.is_open_loop).map(|measured| measured.offered),
            accepted: measured.map(|measured| measured.accepted),
            fairness: measured.map(|measured| measured.fairness),
            latency_mean: timed.map(|timed| timed.latency.mean()),
            latency_p50: percentile(50.0),
            latency_p90: percentile(90.0),
            latency_p99: percentile(99.0),
            latency_max: percentile(100.0),
            queueing_mean: timed.map(|timed| timed.queueing.mean()),
            network_mean: timed.map(|timed| timed.network.mean()),
            // JSON has no infinity.
            recorded: report
                .recorded_names()
                .filter_map(mean_recorded)
                .filter(|(_, mean)| mean.is_finite())
                .collect(),
            window: measured.map(|measured| measured.window.end - measured.window.start),
            evidence: match measured {
                Some(measured) => measured.evidence,
                None => (report.saturation() == Saturation::Inconclusive).then(Evidence::default),
            },
            latencies: timed.map(|timed| Spread::of(&timed.latency)),
        }
    }

    pub fn saturation(&self) -> Saturation {
        match self.evidence {
            Some(evidence) => evidence.verdict(),
            None if self.saturated => Saturation::Saturated,
            None => Saturation::NotSaturated,
        }
    }
}

/// Reads a figure that a run may have.
type Figure = fn(&Sample) -> Option<f64>;

/// The runs of one scenario under several seeds.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) samples: Vec<Sample>,
}

impl Point {
    pub(crate) fn of(samples: &[Sample]) -> Self {
        Self { samples: samples.to_vec() }
    }

    /// A figure, over the runs that have it.
    pub(crate) fn estimate(&self, figure: impl Fn(&Sample) -> Option<f64>) -> Option<Estimate> {
        Estimate::of(self.samples.iter().filter_map(figure))
    }

    /// Runs differ in length, so each counts by its `weight`. Those of format 1 count alike, as they did.
    fn pooled(&self, figure: Figure, weight: fn(&Sample) -> Option<u64>) -> Option<Estimate> {
        let weighed = |sample| Some((figure(sample)?, weight(sample).unwrap_or(1).max(1) as f64));
        Estimate::weighted(self.samples.iter().filter_map(weighed))
    }

    /// A mean over all the messages or ops that were timed.
    pub(crate) fn per_message(&self, figure: Figure) -> Option<Estimate> {
        self.pooled(figure, |sample| sample.window.and(Some(sample.count)))
    }

    /// A mean over all the cycles that were measured.
    pub(crate) fn per_cycle(&self, figure: Figure) -> Option<Estimate> {
        self.pooled(figure, |sample| sample.window)
    }

    /// A percentile of all its latencies. Where those are not kept, it is the mean of each run's `own`.
    pub(crate) fn percentile(&self, percent: u8, own: Figure) -> Option<Estimate> {
        let spreads = self.samples.iter().filter_map(|sample| sample.latencies.as_ref());
        Spread::percentile(spreads, percent).map(|cycles| (cycles as f64).into()).or(self.estimate(own))
    }

    /// The mean latency, in cycles.
    pub fn latency(&self) -> Option<Estimate> {
        self.per_message(|sample| sample.latency_mean)
    }

    /// The load that was offered, if it was steady or bursty.
    pub fn offered(&self) -> Option<Estimate> {
        self.per_cycle(|sample| sample.offered)
    }

    /// The load that was accepted.
    pub fn accepted(&self) -> Option<Estimate> {
        self.per_cycle(|sample| sample.accepted)
    }

    /// The verdict of all its runs' evidence. In format 1, which kept none, one saturated run decides.
    pub fn saturation(&self) -> Saturation {
        let mut evidence = self.samples.iter().filter_map(|sample| sample.evidence).peekable();
        match evidence.peek() {
            Some(_) => evidence.sum::<Evidence>().verdict(),
            None if self.samples.iter().any(|sample| sample.saturated) => Saturation::Saturated,
            None => Saturation::NotSaturated,
        }
    }

    /// Whether that is proven. A curve ends at the first such point.
    pub fn is_saturated(&self) -> bool {
        self.saturation() == Saturation::Saturated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_students() {
        let Estimate { mean, ci95 } = Estimate::of([1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert_eq!(mean, 3.0);
        assert!((ci95.unwrap() - 1.9632).abs() < 1e-4, "{ci95:?}");
        assert_eq!(Estimate::of([7.0]), Some(Estimate { mean: 7.0, ci95: None }));
        assert_eq!(Estimate::of([0.1; 3]), Some(Estimate { mean: 0.1, ci95: Some(0.0) }));
        assert_eq!(Estimate::of([]), None);
        let Estimate { mean, ci95 } = Estimate::weighted([(10.0, 3.0), (30.0, 1.0)]).unwrap();
        assert_eq!((mean, ci95), (15.0, Some(12.7062 * 7.5)));
        for (freedom, tabled) in [(11, 2.2010), (20, 2.0860), (30, 2.0423), (120, 1.9799)] {
            assert!((student(freedom) - tabled).abs() < 2e-4, "{freedom}: {}", student(freedom));
        }
    }
}
