//! A complete sweep's runs, point by point, and the figures of each point.

use std::collections::BTreeSet;

use multiplus_explain::Delay;
use multiplus_testbench::Saturation;

use crate::parts::Parts;
use crate::plan::Plan;
use crate::point::{Estimate, Point, Sample};
use crate::portrait::Crowding;
use crate::store::{Record, Runs};
use crate::table::{Cell, Row, row};

pub(crate) fn latency_p99(point: &Point) -> Option<Estimate> {
    point.percentile(99, |sample| sample.latency_p99)
}

pub(crate) fn network(point: &Point) -> Option<Estimate> {
    point.per_message(|sample| sample.network_mean)
}

/// What to say after the name of something that is not sustained.
pub(crate) fn remark(saturation: Saturation) -> &'static str {
    match saturation {
        Saturation::Saturated => " (saturated)",
        Saturation::NotSaturated => "",
        Saturation::Inconclusive => " (inconclusive)",
    }
}

pub(crate) struct Whole<'a> {
    pub plan: &'a Plan,
    /// By point.
    pub records: Vec<Vec<&'a Record>>,
    pub points: Vec<Point>,
}

impl<'a> Whole<'a> {
    pub fn new(plan: &'a Plan, runs: &'a Runs) -> Self {
        let own = |point| Vec::from_iter(runs.of_point(plan, point).map(|run| &runs.records[&run]));
        let records: Vec<_> = (0..plan.points()).map(own).collect();
        let point = |records: &Vec<&Record>| Point {
            samples: records.iter().map(|one| one.sample.clone()).collect(),
        };
        Self { plan, points: records.iter().map(point).collect(), records }
    }

    /// The columns that its results will have, but for what programs record.
    pub fn columns(plan: &'a Plan) -> Vec<String> {
        let blank = Self { plan, records: vec![Vec::new()], points: vec![Point::of(&[])] };
        blank.row(0).into_iter().map(|(name, _)| name).collect()
    }

    /// What its load is in.
    pub fn unit(&self) -> &str {
        &self.records[0][0].unit
    }

    /// Whether a point has met the sweep's goal, if there is one and it has a latency.
    pub fn is_precise(&self, point: usize) -> Option<bool> {
        self.plan.goal?.is_met(&Vec::from_iter(&self.points[point].samples))
    }

    pub fn part(&self, point: usize, delay: Delay) -> Option<f64> {
        Parts::mean(self.records[point].iter().filter_map(|record| record.parts.as_ref()), delay)
    }

    pub fn row(&self, number: usize) -> Row {
        let (plan, point) = (self.plan, &self.points[number]);
        let mean = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.mean);
        let total = |count: fn(&Sample) -> u64| point.samples.iter().map(count).fold(0, u64::saturating_add);
        let varied = plan
            .axes
            .iter()
            .enumerate()
            .map(|(axis, own)| (own.key.clone(), plan.value(number, axis).into()));
        let mut cells: Vec<(String, Cell)> = varied.collect();
        cells.extend(row![
            "accepted" => mean(point.accepted()),
            "latency_mean" => mean(point.latency()),
            "latency_ci95" => point.latency().and_then(|latency| latency.ci95),
            "latency_p99" => mean(latency_p99(point)),
            "saturated" => point.saturation(),
            "offered" => mean(point.offered()),
            "accepted_ci95" => point.accepted().and_then(|accepted| accepted.ci95),
            "latency_p50" => mean(point.percentile(50, |sample| sample.latency_p50)),
            "latency_p90" => mean(point.percentile(90, |sample| sample.latency_p90)),
            "latency_max" => point.samples.iter().filter_map(|sample| sample.latency_max).reduce(f64::max),
            "queueing_mean" => mean(point.per_message(|sample| sample.queueing_mean)),
            "network_mean" => mean(network(point)),
            "fairness" => mean(point.estimate(|sample| sample.fairness)),
            "warmup" => mean(point.estimate(|sample| sample.warmup)),
            "run_cycles" => mean(point.estimate(|sample| Some(sample.cycles as f64))),
            "count" => total(|sample| sample.count),
            "abandoned" => total(|sample| sample.abandoned),
            "retries" => total(|sample| sample.retries),
            "errors" => total(|sample| sample.errors),
            "seeds" => point.samples.len(),
            "passed" => point.samples.iter().all(|sample| sample.passed),
        ]);
        let names: BTreeSet<&String> =
            point.samples.iter().flat_map(|sample| sample.recorded.keys()).collect();
        for name in names {
            let recorded = point.estimate(|sample| sample.recorded.get(name).copied());
            cells.push((format!("recorded.{name}"), mean(recorded).into()));
        }
        let records = &self.records[number];
        for &delay in Delay::all().iter().filter(|_| plan.aggregate.is_some()) {
            cells.push((Parts::column(delay), self.part(number, delay).into()));
        }
        if plan.usage {
            cells.extend(Crowding::row(
                &records.iter().filter_map(|record| record.crowding).collect::<Vec<_>>(),
                plan.is_current(),
            ));
        }
        if plan.goal.is_some() {
            cells.extend(row!["precise" => self.is_precise(number)]);
        }
        if let Some(level) = plan.check {
            cells
                .extend(row!["failed" => total(|sample| u64::from(!sample.passed)), "check" => level.name()]);
        }
        cells
    }
}
