//! A whole sweep as results.csv and report.html.

use std::collections::BTreeSet;

use multiplus_explain::Delay;
use multiplus_testbench::Saturation;

use crate::page::{Document, Page};
use crate::parts::Parts;
use crate::picture::{Bars, Chart, Mark, Series, Stack};
use crate::plan::{Level, OTHER_RULES, Plan};
use crate::point::{Estimate, Point, Sample};
use crate::portrait::Crowding;
use crate::store::{Record, Runs};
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
    /// What a reader must know of how they came about.
    pub remarks: Vec<String>,
    /// How many runs failed, if any did, in a sentence.
    pub tally: Option<String>,
    /// For the first of those: why, and the arguments of `multiplus run SCENARIO` that make the run again.
    pub failures: Vec<(String, Vec<String>)>,
    /// `results.csv`, `report.html`, each figure as SVG, and the journal of all runs.
    pub documents: Vec<Document>,
}

/// A figure that is plotted: the name of its file, its title, its unit, and how to read it.
type Plotted<'a> = (&'a str, &'a str, &'a str, fn(&Point) -> Option<Estimate>);

fn latency_p99(point: &Point) -> Option<Estimate> {
    point.percentile(99, |sample| sample.latency_p99)
}

fn network(point: &Point) -> Option<Estimate> {
    point.per_message(|sample| sample.network_mean)
}

/// What to say after the name of something that is not sustained.
fn remark(saturation: Saturation) -> &'static str {
    match saturation {
        Saturation::Saturated => " (saturated)",
        Saturation::NotSaturated => "",
        Saturation::Inconclusive => " (inconclusive)",
    }
}

struct Whole<'a> {
    plan: &'a Plan,
    records: Vec<&'a Record>,
    points: Vec<Point>,
}

impl Results {
    pub(crate) fn of(plan: &Plan, runs: &Runs) -> Self {
        let records: Vec<&Record> = runs.records.values().collect();
        let point =
            |records: &[&Record]| Point { samples: records.iter().map(|one| one.sample.clone()).collect() };
        let whole = Whole { plan, points: records.chunks(plan.seeds).map(point).collect(), records };
        let mut table = Table::default();
        (0..plan.points()).for_each(|point| table.push(whole.row(point)));
        let failed = || whole.records.iter().filter(|record| !record.sample.passed);
        let failure = |record: &&Record| (record.failure.clone().unwrap_or_default(), whole.replay(record));
        let failures: Vec<_> = failed().take(MOST_FAILURES).map(failure).collect();
        let tally = match (failed().count(), plan.runs()) {
            (0, _) => None,
            (count @ ..=MOST_FAILURES, all) => Some(format!("{count} of {all} runs failed.")),
            (count, all) => Some(format!(
                "{count} of {all} runs failed. The first {MOST_FAILURES} are shown, and runs.jsonl has each `failure`."
            )),
        };
        let (summary, remarks) = (table.to_text(plan.axes.len() + 5), whole.remarks());
        let documents = vec![runs.whole_journal(), ("results.csv".into(), table.to_csv_of(plan.format))];
        let mut results = Self { summary, remarks, tally, failures, documents };
        results.documents.extend(whole.page(&table, &results).documents("sweep"));
        results
    }
}

impl Whole<'_> {
    fn replay(&self, record: &Record) -> Vec<String> {
        let plan = self.plan;
        let settings = plan.settings.iter().cloned().chain(plan.keys_of(record.run / plan.seeds));
        let settings =
            settings.chain([format!("seed={}", record.seed)]).flat_map(|one| ["--set".into(), one]);
        let check = (plan.check == Some(Level::Full)).then(|| ["--check", "full"].map(String::from));
        let blocks = plan.replaced_at(record.run / plan.seeds).map(|replaced| replaced.arguments.clone());
        settings.chain(check.into_iter().flatten()).chain(blocks.into_iter().flatten()).collect()
    }

    fn remarks(&self) -> Vec<String> {
        let (plan, mut remarks) = (self.plan, Vec::new());
        remarks.extend(plan.replaced.iter().map(|blocks| {
            format!(
                "Blocks are replaced: {}",
                blocks.arguments.join(" ").replace(char::is_control, "\u{fffd}")
            )
        }));
        if !plan.is_current() {
            remarks.push(format!(
                "This sweep has format {}: {OTHER_RULES}, and did not record their --check. Its figures and labels \
                 are that release's; sweep into a new folder for this one's.",
                plan.format
            ));
        }
        let open = self.points.iter().filter(|point| point.saturation() == Saturation::Inconclusive).count();
        if open > 0 {
            remarks.push(format!(
                "Saturation is inconclusive at {open} of {} points. Longer runs or more seeds may decide it.",
                plan.points()
            ));
        }
        remarks
    }

    fn row(&self, number: usize) -> Vec<(String, Cell)> {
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
            "seeds" => plan.seeds,
            "passed" => point.samples.iter().all(|sample| sample.passed),
        ]);
        let names: BTreeSet<&String> =
            point.samples.iter().flat_map(|sample| sample.recorded.keys()).collect();
        for name in names {
            let recorded = point.estimate(|sample| sample.recorded.get(name).copied());
            cells.push((format!("recorded.{name}"), mean(recorded).into()));
        }
        let records = &self.records[number * plan.seeds..][..plan.seeds];
        for &delay in Delay::all().iter().filter(|_| plan.aggregate.is_some()) {
            cells.push((Parts::column(delay), self.part(number, delay).into()));
        }
        if plan.usage {
            cells.extend(Crowding::row(
                &records.iter().filter_map(|record| record.crowding).collect::<Vec<_>>(),
                plan.is_current(),
            ));
        }
        if let Some(level) = plan.check {
            cells
                .extend(row!["failed" => total(|sample| u64::from(!sample.passed)), "check" => level.name()]);
        }
        cells
    }

    fn part(&self, point: usize, delay: Delay) -> Option<f64> {
        let records = &self.records[point * self.plan.seeds..][..self.plan.seeds];
        Parts::mean(records.iter().filter_map(|record| record.parts.as_ref()), delay)
    }

    /// A curve's latency as a stack of its parts.
    fn stack(&self, axis: usize, start: usize) -> Stack {
        let (plan, (name, points)) = (self.plan, self.curve(axis, start));
        let is_sustained: Vec<bool> = points.map(|point| !point.is_saturated()).collect();
        let places =
            (0..is_sustained.len()).filter(|&place| is_sustained[place] || !is_sustained.contains(&true));
        let shown: Vec<usize> = places.map(|place| start + place * plan.stride(axis)).collect();
        let layer = |(colour, &delay): (usize, &Delay)| {
            let cycles: Vec<f64> =
                shown.iter().map(|&point| self.part(point, delay).unwrap_or(0.0)).collect();
            cycles.iter().any(|&cycles| cycles > 0.0).then(|| (delay.name().to_string(), colour, cycles))
        };
        Stack {
            title: format!("Where the time goes{}{name}", if name.is_empty() { "" } else { ": " }),
            labels: [plan.axes[axis].key.clone(), "mean latency, cycles".into()],
            columns: shown.iter().map(|&point| plan.value(point, axis).into()).collect(),
            layers: Delay::all().iter().enumerate().filter_map(layer).collect(),
            least_top: 0.0,
        }
    }

    fn page(&self, table: &Table, results: &Results) -> Page {
        let (plan, unit) = (self.plan, self.records[0].unit.as_str());
        let mut page = Page::new(
            format_args!("Sweep of {}", plan.name),
            format_args!(
                "Points: {}. Seeds for each: {}. Check level: {}. Load is in {unit}, and latency in cycles of 40 ns, from when a \
                 message or op is offered to its end.",
                plan.points(),
                plan.seeds,
                plan.check.map_or("not recorded", Level::name)
            ),
        );
        plan.displaced
            .iter()
            .chain(&results.remarks)
            .chain(&results.tally)
            .for_each(|text| page.finding(text));
        for (why, arguments) in &results.failures {
            page.finding(format_args!("With {}: {why}", arguments.join(" ")));
        }
        if let Some(axis) = plan.main_axis() {
            self.plot_along(axis, unit, &mut page);
        }
        for record in &self.records {
            let (Some(portrait), point) = (&record.portrait, record.run / plan.seeds) else { continue };
            let state = remark(record.sample.saturation());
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
            ("latency", "Mean latency", "cycles", Point::latency),
            ("accepted", "Accepted load", unit, Point::accepted),
            ("latency-p99", "99th percentile of latency", "cycles", latency_p99),
            ("network", "Mean latency without source queueing", "cycles", network),
        ];
        let intervals = match plan.seeds {
            1 => "One seed gives no error bars; --seeds 5 does.",
            _ => "Any error bars are 95% confidence intervals over the seeds.",
        };
        for (group, starts) in starts.chunks(CURVES_PER_CHART).take(MOST_CHARTS).enumerate() {
            for figure in plotted {
                let name = if group == 0 { figure.0.into() } else { format!("{}-{}", figure.0, group + 1) };
                match plan.axes[axis].numbers() {
                    Some(xs) => {
                        let caption = format!("{intervals} {}", Mark::KEY);
                        page.figure(&name, self.chart(axis, &xs, starts, figure), caption);
                    }
                    None => page.figure(&name, self.bars(axis, starts, figure), intervals),
                }
            }
        }
        for (curve, &start) in
            starts.iter().enumerate().take(CURVES_PER_CHART).filter(|_| plan.aggregate.is_some())
        {
            let name = if curve == 0 { "parts".into() } else { format!("parts-{}", curve + 1) };
            page.figure(&name, self.stack(axis, start), "Saturated points are left out, unless all are.");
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
                Some(Mark { x, y: figure(point)?, saturation: point.saturation() })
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
        let group = |(place, value): (usize, &String)| {
            let points = starts.iter().map(|start| &self.points[start + place * self.plan.stride(axis)]);
            let remarks: Vec<&str> = points.map(|point| remark(point.saturation())).collect();
            match remarks.iter().all(|one| *one == remarks[0]) {
                true => format!("{value}{}", remarks[0]),
                false => format!("{value} (not all sustained)"),
            }
        };
        let groups = self.plan.axes[axis].values.iter().take(MOST_BARS).enumerate().map(group);
        starts.iter().fold(Bars::new(title, unit, groups), |bars, &start| {
            let (name, points) = self.curve(axis, start);
            bars.with(
                name,
                points.take(MOST_BARS).map(|point| figure(point).unwrap_or(Estimate::from(f64::NAN))),
            )
        })
    }
}
