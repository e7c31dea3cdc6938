//! A sweep's figures against one of its keys.

use multiplus_explain::Delay;
use multiplus_input::{quoted, suggest};
use multiplus_testbench::Error;

use crate::axis::normal_key;
use crate::page::Page;
use crate::picture::{Bars, Chart, Mark, Series, Stack, Title, ceiling};
use crate::plan::Plan;
use crate::plotting::Plotting;
use crate::point::{Estimate, Point};
use crate::table::Cell;
use crate::whole::{Whole, latency_p99, network, remark};

/// As many curves as have a colour of their own share a chart.
const CURVES_PER_CHART: usize = 9;
const MOST_CHARTS: usize = 6;
const MOST_BARS: usize = 40;
/// The columns of results.csv that are words.
const WORDS: [&str; 4] = ["saturated", "passed", "precise", "check"];

/// What was run, but for the keys that vary.
pub(crate) fn subject(plan: &Plan) -> String {
    Vec::from_iter([&plan.name].into_iter().chain(&plan.settings).map(String::as_str)).join(", ")
}

/// How many seeds a point has.
pub(crate) fn seeds(whole: &Whole<'_>) -> String {
    let counts = || whole.records.iter().map(Vec::len);
    match (counts().min().unwrap_or(0), counts().max().unwrap_or(0)) {
        (least, most) if least == most => most.to_string(),
        (least, most) => format!("{least} to {most}"),
    }
}

/// A column as results.csv spells it. What programs record keeps its own spelling.
fn column_name(given: &str) -> String {
    if given.starts_with("recorded.") { given.into() } else { normal_key(given) }
}

fn chosen_axis(plan: &Plan, plotting: &Plotting) -> Option<usize> {
    plan.axes.iter().position(|axis| Some(&axis.key) == plotting.x.as_deref().map(column_name).as_ref())
}

/// Refuses axes that could not be drawn, before any run is made.
pub(crate) fn check_names(plan: &Plan, plotting: &Plotting) -> Result<(), Error> {
    let columns = Whole::columns(plan);
    let numbers =
        || columns[plan.axes.len()..].iter().map(String::as_str).filter(|name| !WORDS.contains(name));
    let keys = || plan.axes.iter().map(|axis| axis.key.as_str());
    let named =
        plotting.x.iter().map(|name| ("--x", name)).chain(plotting.y.iter().map(|name| ("--y", name)));
    for (flag, name) in named.map(|(flag, name)| (flag, column_name(name))) {
        let choices = || keys().filter(|_| flag == "--x").chain(numbers());
        if plan.axes.is_empty() {
            return Err(Error::new(flag, "a sweep has plots only if it has a --vary"));
        }
        if !name.starts_with("recorded.") && !choices().any(|choice| choice == name) {
            return Err(Error::new(
                flag,
                format_args!("{} cannot be plotted; {}", quoted(&name), suggest(&name, choices())),
            ));
        }
    }
    for (place, axis) in ["x", "y"].into_iter().enumerate() {
        if plotting.logarithmic[place] == Some(true)
            && plotting.spans[place].is_some_and(|span| span.low == 0.0)
        {
            return Err(Error::new(format_args!("--{axis}-range"), "a logarithmic axis must begin above 0"));
        }
    }
    let has_bars = (plotting.x.is_none().then(|| plan.main_axis()).flatten())
        .or(chosen_axis(plan, plotting))
        .filter(|&axis| plan.axes[axis].numbers().is_none());
    match has_bars.filter(|_| plotting.spans != [None; 2] || plotting.logarithmic != [None; 2]) {
        Some(axis) => {
            let cause = "its values are no numbers, so its plots are bars, which take no range or scale";
            Err(Error::new(&plan.axes[axis].key, cause))
        }
        None => Ok(()),
    }
}

/// A figure that is plotted.
struct Figure {
    /// That of its file.
    name: String,
    title: String,
    unit: String,
    /// It grows without bound at a saturated point.
    is_latency: bool,
    /// The user's range and scale of y are for it.
    is_chosen: bool,
    /// By point.
    values: Vec<Option<Estimate>>,
}

struct Plotter<'a> {
    whole: &'a Whole<'a>,
    plotting: &'a Plotting,
    /// The one along which a curve runs.
    axis: usize,
    run: String,
}

impl Plotter<'_> {
    /// A column of results.csv, with any interval that it has.
    fn column(&self, name: &str) -> Vec<Option<Estimate>> {
        let interval = format!("{}_ci95", name.trim_end_matches("_mean"));
        let estimate = |point| {
            let row = self.whole.row(point);
            let number = |name: &str| match row.iter().find(|(own, _)| own == name)?.1 {
                Cell::Number(number) => Some(number),
                Cell::Whole(whole) => Some(whole as f64),
                _ => None,
            };
            Some(Estimate { mean: number(name)?, ci95: number(&interval) })
        };
        (0..self.whole.points.len()).map(estimate).collect()
    }

    fn unit_of(&self, column: &str) -> Option<&str> {
        match column.split(['_', '.']).next() {
            Some("latency" | "queueing" | "network" | "part") => Some("cycles"),
            Some("accepted" | "offered") => Some(self.whole.unit()),
            _ => None,
        }
    }

    fn figures(&self) -> Vec<Figure> {
        let chosen = self.plotting.y.iter().enumerate().map(|(place, name)| {
            let column = column_name(name);
            let unit = self.unit_of(&column);
            Figure {
                name: format!("chosen-{}", place + 1),
                unit: unit.unwrap_or(&column).into(),
                is_latency: unit == Some("cycles"),
                is_chosen: true,
                values: self.column(&column),
                title: column,
            }
        });
        let usual = |name: &str, title: &str, unit: &str, figure: fn(&Point) -> Option<Estimate>| Figure {
            name: name.into(),
            title: title.into(),
            unit: unit.into(),
            // Without its queueing, a saturated latency is bounded.
            is_latency: name.starts_with("latency"),
            is_chosen: name == "latency" && self.plotting.y.is_empty(),
            values: self.whole.points.iter().map(figure).collect(),
        };
        let usual = [
            usual("latency", "Mean latency", "cycles", Point::latency),
            usual("accepted", "Accepted load", self.whole.unit(), Point::accepted),
            usual("latency-p99", "99th percentile of latency", "cycles", latency_p99),
            usual("network", "Mean latency without source queueing", "cycles", network),
        ];
        chosen.chain(usual).collect()
    }

    /// The values that tell the curve which begins at `start` from the others, and its points.
    fn curve(&self, start: usize) -> (String, Vec<usize>) {
        let (plan, axis) = (self.whole.plan, self.axis);
        let others = (0..plan.axes.len()).filter(|&other| other != axis && plan.axes[other].values.len() > 1);
        let short = |other: usize| plan.axes[other].key.rsplit('.').next().unwrap_or_default();
        let name: Vec<_> =
            others.map(|other| format!("{} = {}", short(other), plan.value(start, other))).collect();
        let mut places = Vec::from_iter(0..plan.axes[axis].values.len());
        if let Some(numbers) = plan.axes[axis].numbers() {
            places.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        }
        (name.join(", "), places.into_iter().map(|place| start + place * plan.stride(axis)).collect())
    }

    fn key_label(&self) -> String {
        match self.whole.plan.axes[self.axis].key.as_str() {
            "traffic.load" => format!("offered load, {}", self.whole.unit()),
            key => key.into(),
        }
    }

    /// What lies along the bottom, and each point's place there; none if that is no number.
    fn bottom(&self) -> Option<(String, Vec<Option<f64>>)> {
        let plan = self.whole.plan;
        if let (Some(name), None) =
            (self.plotting.x.as_deref().map(column_name), chosen_axis(plan, self.plotting))
        {
            let places = self.column(&name).into_iter().map(|value| Some(value?.mean)).collect();
            return Some((
                self.unit_of(&name).map_or(name.clone(), |unit| format!("{name}, {unit}")),
                places,
            ));
        }
        let numbers = plan.axes[self.axis].numbers()?;
        Some((
            self.key_label(),
            (0..plan.points()).map(|point| Some(numbers[plan.place(point, self.axis)])).collect(),
        ))
    }

    fn chart(&self, (label, xs): &(String, Vec<Option<f64>>), starts: &[usize], figure: &Figure) -> Chart {
        let mark = |point: usize| {
            Some(Mark {
                x: xs[point]?,
                y: figure.values[point]?,
                saturation: self.whole.points[point].saturation(),
            })
        };
        let series = starts
            .iter()
            .map(|&start| self.curve(start))
            .map(|(name, points)| Series::new(name, points.into_iter().filter_map(mark)));
        let chart = Chart::new(&figure.title, label, &figure.unit).of_run(&self.run).with(series);
        let Plotting { spans: [x_span, y_span], logarithmic: [x_log, y_log], .. } = *self.plotting;
        let (y_span, y_log) = if figure.is_chosen { (y_span, y_log) } else { (None, None) };
        if figure.is_latency { chart.fitting_the_sustained() } else { chart }
            .with_axes([x_span, y_span], [x_log, y_log])
    }

    fn bars(&self, starts: &[usize], figure: &Figure) -> Bars {
        let (plan, saturation) = (self.whole.plan, |point: usize| self.whole.points[point].saturation());
        let curves = Vec::from_iter(starts.iter().map(|&start| self.curve(start)));
        let group = |(place, value): (usize, &String)| {
            let remarks: Vec<&str> =
                curves.iter().map(|(_, points)| remark(saturation(points[place]))).collect();
            match remarks.iter().all(|one| *one == remarks[0]) {
                true => format!("{value}{}", remarks[0]),
                false => format!("{value} (not all sustained)"),
            }
        };
        let groups = plan.axes[self.axis].values.iter().take(MOST_BARS).enumerate().map(group);
        let shown = curves.iter().flat_map(|(_, points)| points.iter().take(MOST_BARS));
        let lengths =
            Vec::from_iter(shown.filter_map(|&point| Some((figure.values[point]?.mean, saturation(point)))));
        let longest = figure.is_latency.then(|| ceiling(&lengths)).flatten();
        let bars = Bars::new(&figure.title, &figure.unit, groups).of_run(&self.run).cut_at(longest);
        curves.iter().fold(bars, |bars, (name, points)| {
            bars.with(
                name,
                points.iter().take(MOST_BARS).map(|&point| figure.values[point].unwrap_or(f64::NAN.into())),
            )
        })
    }

    /// A curve's latency as a stack of its parts.
    fn stack(&self, start: usize) -> Stack {
        let (whole, (name, mut points)) = (self.whole, self.curve(start));
        let height =
            |&point: &usize| Some((whole.points[point].latency()?.mean, whole.points[point].saturation()));
        let highest = ceiling(&Vec::from_iter(points.iter().filter_map(height))).unwrap_or(f64::INFINITY);
        points.retain(|point| height(point).is_some_and(|(latency, _)| latency <= highest));
        let layer = |(colour, &delay): (usize, &Delay)| {
            let cycles: Vec<f64> =
                points.iter().map(|&point| whole.part(point, delay).unwrap_or(0.0)).collect();
            cycles.iter().any(|&cycles| cycles > 0.0).then(|| (delay.name().to_string(), colour, cycles))
        };
        Stack {
            title: Title::new(
                format_args!("Where the time goes{}{name}", if name.is_empty() { "" } else { ": " }),
                &self.run,
            ),
            labels: [self.key_label(), "mean latency, cycles".into()],
            columns: points.iter().map(|&point| whole.plan.value(point, self.axis).into()).collect(),
            layers: Delay::all().iter().enumerate().filter_map(layer).collect(),
            least_top: 0.0,
        }
    }
}

/// Adds the plots of a sweep that has a key that varies.
pub(crate) fn draw(whole: &Whole<'_>, plotting: &Plotting, page: &mut Page) {
    let plan = whole.plan;
    let Some(axis) = chosen_axis(plan, plotting).or(plan.main_axis()) else { return };
    let fixed = plan
        .axes
        .iter()
        .filter(|axis| axis.values.len() == 1)
        .map(|axis| format!(", {}={}", axis.key, axis.values[0]));
    let each = if plan.seeds == 1 { "seed" } else { "seeds" };
    let run = format!("{}{}; {} {each} a point", subject(plan), fixed.collect::<String>(), seeds(whole));
    let plotter = Plotter { whole, plotting, axis, run };
    let (figures, bottom) = (plotter.figures(), plotter.bottom());
    let starts: Vec<usize> = (0..plan.points()).filter(|&point| plan.place(point, axis) == 0).collect();
    let intervals = match plan.seeds {
        1 => "One seed gives no error bars; --seeds 5 does.",
        _ => "Any error bars are 95% confidence intervals over the seeds.",
    };
    let numbered =
        |name: &str, place: usize| if place == 0 { name.into() } else { format!("{name}-{}", place + 1) };
    for (group, starts) in starts.chunks(CURVES_PER_CHART).take(MOST_CHARTS).enumerate() {
        for figure in &figures {
            let name = numbered(&figure.name, group);
            match &bottom {
                _ if figure.name.starts_with("chosen") && figure.values.iter().all(Option::is_none) => {
                    page.text(format_args!("No point has a value of {}.", figure.title))
                }
                Some(bottom) => page.figure(
                    &name,
                    plotter.chart(bottom, starts, figure),
                    format_args!("{intervals} {}", Mark::KEY),
                ),
                None => page.figure(&name, plotter.bars(starts, figure), intervals),
            }
        }
    }
    let stacked = starts.iter().take(CURVES_PER_CHART).filter(|_| plan.aggregate.is_some());
    let stacks = Vec::from_iter(stacked.map(|&start| plotter.stack(start)));
    let least_top = stacks.iter().map(Stack::top).fold(0.0, f64::max);
    for (curve, stack) in stacks.into_iter().enumerate() {
        page.figure(
            &numbered("parts", curve),
            Stack { least_top, ..stack },
            "Points beyond saturation are left out, unless all are.",
        );
    }
    if starts.len() > CURVES_PER_CHART * MOST_CHARTS {
        page.text(format_args!(
            "These are the first {} curves of {}.",
            CURVES_PER_CHART * MOST_CHARTS,
            starts.len()
        ));
    }
}
