//! A whole sweep as results.csv and report.html.

use std::collections::BTreeSet;

use super::plan::Plan;
use super::store::{Record, Runs};
use crate::Document;
use crate::page::Page;
use crate::picture::{Bars, Chart, Mark, Series};
use crate::point::{Estimate, Point, Sample};
use crate::portrait::Crowding;
use crate::table::{Cell, Table, row};

/// As many curves as have a colour of their own share a chart.
const CURVES_PER_CHART: usize = 9;
const MOST_CHARTS: usize = 6;
const MOST_BARS: usize = 40;
const MOST_FAILURES: usize = 5;

/// The results of a complete sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results {
    /// The main columns, as text.
    pub summary: String,
    /// For the first runs that did not pass: why, and the settings that make the run again.
    pub failures: Vec<(String, Vec<String>)>,
    /// `results.csv`, `report.html`, each figure as SVG, and the journal of all runs.
    pub documents: Vec<Document>,
}

/// A figure that is plotted: the name of its file, its title, its unit, and how to read it.
type Plotted<'a> = (&'a str, &'a str, &'a str, fn(&Sample) -> Option<f64>);

struct Whole<'a> {
    plan: &'a Plan,
    records: Vec<&'a Record>,
    points: Vec<Point>,
}

impl Results {
    pub(super) fn of(plan: &Plan, runs: &Runs) -> Self {
        let records: Vec<&Record> = runs.records.values().collect();
        let point =
            |records: &[&Record]| Point { samples: records.iter().map(|one| one.sample.clone()).collect() };
        let whole = Whole { plan, points: records.chunks(plan.seeds).map(point).collect(), records };
        let mut table = Table::default();
        (0..plan.points()).for_each(|point| table.push(whole.row(point)));
        let failure = |record: &&Record| {
            let varied = plan.settings_of(record.run / plan.seeds);
            let settings =
                plan.settings.iter().cloned().chain(varied).chain([format!("seed={}", record.seed)]);
            Some((record.failure.clone()?, settings.collect()))
        };
        let failures: Vec<_> = whole.records.iter().filter_map(failure).take(MOST_FAILURES).collect();
        let mut documents = vec![runs.whole_journal(), ("results.csv".into(), table.to_csv())];
        documents.extend(whole.page(&table, &failures).documents("sweep"));
        Self { summary: table.to_text(plan.axes.len() + 5), failures, documents }
    }
}

impl Whole<'_> {
    fn row(&self, number: usize) -> Vec<(String, Cell)> {
        let (plan, point) = (self.plan, &self.points[number]);
        let mean = |figure: fn(&Sample) -> Option<f64>| point.estimate(figure).map(|estimate| estimate.mean);
        let total = |count: fn(&Sample) -> u64| point.samples.iter().map(count).fold(0, u64::saturating_add);
        let varied = plan
            .axes
            .iter()
            .enumerate()
            .map(|(axis, own)| (own.key.clone(), plan.value(number, axis).into()));
        let mut cells: Vec<(String, Cell)> = varied.collect();
        cells.extend(row![
            "accepted" => mean(|sample| sample.accepted),
            "latency_mean" => mean(|sample| sample.latency_mean),
            "latency_ci95" => point.latency().and_then(|latency| latency.ci95),
            "latency_p99" => mean(|sample| sample.latency_p99),
            "saturated" => point.is_saturated(),
            "offered" => mean(|sample| sample.offered),
            "accepted_ci95" => point.accepted().and_then(|accepted| accepted.ci95),
            "latency_p50" => mean(|sample| sample.latency_p50),
            "latency_p90" => mean(|sample| sample.latency_p90),
            "latency_max" => point.samples.iter().filter_map(|sample| sample.latency_max).reduce(f64::max),
            "queueing_mean" => mean(|sample| sample.queueing_mean),
            "network_mean" => mean(|sample| sample.network_mean),
            "fairness" => mean(|sample| sample.fairness),
            "warmup" => mean(|sample| sample.warmup),
            "run_cycles" => mean(|sample| Some(sample.cycles as f64)),
            "count" => total(|sample| sample.count),
            "abandoned" => total(|sample| sample.abandoned),
            "retries" => total(|sample| sample.retries),
            "errors" => total(|sample| sample.errors),
            "seeds" => plan.seeds,
            "passed" => point.samples.iter().all(|sample| sample.passed),
        ]);
        let names: BTreeSet<&String> =
            point.samples.iter().flat_map(|sample| sample.recorded.keys()).collect();
        for name in names {
            let recorded = point.estimate(|sample| sample.recorded.get(name).copied());
            cells.push((format!("recorded.{name}"), recorded.map(|recorded| recorded.mean).into()));
        }
        if plan.usage {
            let records = &self.records[number * plan.seeds..][..plan.seeds];
            cells.extend(Crowding::row(
                &records.iter().filter_map(|record| record.crowding).collect::<Vec<_>>(),
            ));
        }
        cells
    }

    fn page(&self, table: &Table, failures: &[(String, Vec<String>)]) -> Page {
        let (plan, unit) = (self.plan, self.records[0].unit.as_str());
        let mut page = Page::new(
            format_args!("Sweep of {}", plan.name),
            format_args!(
                "Points: {}. Seeds for each: {}. Load is in {unit}, and latency in cycles of 40 ns, from when a \
                 message or op is offered to its end.",
                plan.points(),
                plan.seeds
            ),
        );
        for (why, settings) in failures {
            page.finding(format_args!("With {}: {why}", settings.join(" ")));
        }
        if let Some(axis) = plan.main_axis() {
            self.plot_along(axis, unit, &mut page);
        }
        for record in &self.records {
            let (Some(portrait), point) = (&record.portrait, record.run / plan.seeds) else { continue };
            let state = if record.sample.saturated { ", saturated" } else { "" };
            page.heading(format_args!("{} seed={}{state}", plan.settings_of(point).join(" "), record.seed));
            portrait.draw(&mut page, &format!("point-{point}-"));
        }
        page.heading("Results");
        page.table(table);
        page.heading("Scenario");
        page.verbatim(crate::portrait::scenario_text(&plan.scenario, &plan.settings));
        page
    }

    fn plot_along(&self, axis: usize, unit: &str, page: &mut Page) {
        let plan = self.plan;
        let starts: Vec<usize> = (0..plan.points()).filter(|&point| plan.place(point, axis) == 0).collect();
        let plotted: [Plotted<'_>; 4] = [
            ("latency", "Mean latency", "cycles", |sample| sample.latency_mean),
            ("accepted", "Accepted load", unit, |sample| sample.accepted),
            ("latency-p99", "99th percentile of latency", "cycles", |sample| sample.latency_p99),
            ("network", "Mean latency without source queueing", "cycles", |sample| sample.network_mean),
        ];
        let intervals = match plan.seeds {
            1 => "One seed gives no error bars; --seeds 5 does.",
            _ => "Error bars are 95% confidence intervals over the seeds.",
        };
        for (group, starts) in starts.chunks(CURVES_PER_CHART).take(MOST_CHARTS).enumerate() {
            for figure in plotted {
                let name = if group == 0 { figure.0.into() } else { format!("{}-{}", figure.0, group + 1) };
                match plan.axes[axis].numbers() {
                    Some(xs) => {
                        let caption = format!("{intervals} Hollow points are saturated.");
                        page.figure(&name, self.chart(axis, &xs, starts, figure), caption);
                    }
                    None => page.figure(&name, self.bars(axis, starts, figure), intervals),
                }
            }
        }
        if starts.len() > CURVES_PER_CHART * MOST_CHARTS {
            page.text(format_args!(
                "These are the first {} curves of {}.",
                CURVES_PER_CHART * MOST_CHARTS,
                starts.len()
            ));
        }
    }

    /// The points of the curve that begins at `start`, and the values that tell it from the others.
    fn curve(&self, axis: usize, start: usize) -> (String, impl Iterator<Item = &Point>) {
        let plan = self.plan;
        let others = (0..plan.axes.len()).filter(|&other| other != axis && plan.axes[other].values.len() > 1);
        let short = |other: usize| plan.axes[other].key.rsplit('.').next().unwrap_or_default();
        let name: Vec<_> =
            others.map(|other| format!("{} = {}", short(other), plan.value(start, other))).collect();
        (
            name.join(", "),
            self.points[start..].iter().step_by(plan.stride(axis)).take(plan.axes[axis].values.len()),
        )
    }

    fn chart(
        &self,
        axis: usize,
        xs: &[f64],
        starts: &[usize],
        (_, title, unit, figure): Plotted<'_>,
    ) -> Chart {
        let series = starts.iter().map(|&start| {
            let (name, points) = self.curve(axis, start);
            let mark = |(&x, point): (&f64, &Point)| {
                Some(Mark { x, y: point.estimate(figure)?, is_saturated: point.is_saturated() })
            };
            let mut marks: Vec<Mark> = xs.iter().zip(points).filter_map(mark).collect();
            marks.sort_by(|a, b| a.x.total_cmp(&b.x));
            Series::new(name, marks)
        });
        let x = match self.plan.axes[axis].key.as_str() {
            "traffic.load" => format!("offered load, {}", self.records[0].unit),
            key => key.into(),
        };
        Chart::new(title, x, unit).with(series).with_fitting_scales()
    }

    fn bars(&self, axis: usize, starts: &[usize], (_, title, unit, figure): Plotted<'_>) -> Bars {
        let is_saturated = |place: usize| {
            starts.iter().any(|start| self.points[start + place * self.plan.stride(axis)].is_saturated())
        };
        let values = self.plan.axes[axis].values.iter().take(MOST_BARS).enumerate();
        let groups =
            values.map(
                |(place, value)| {
                    if is_saturated(place) { format!("{value} (saturated)") } else { value.clone() }
                },
            );
        starts.iter().fold(Bars::new(title, unit, groups), |bars, &start| {
            let (name, points) = self.curve(axis, start);
            bars.with(
                name,
                points
                    .take(MOST_BARS)
                    .map(|point| point.estimate(figure).unwrap_or(Estimate::from(f64::NAN))),
            )
        })
    }
}
