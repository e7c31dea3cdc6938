//! The paper's buffers against Tamir and Frazier's, at equal storage.

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_sweep::{
    Bars, Chart, Estimate, Lab, Mark, Page, Point, Row, Series, Stop, Table, Verdict, row,
};

use crate::choices::{self, Choice, Trials, listed};

/// The paper's come first, and gains are over them.
const BUFFERS: [&str; 4] = ["output", "input", "safc", "damq"];
const PORTS: usize = 128;
const DEPTH: usize = 16;
const DEPTHS: [usize; 4] = [4, DEPTH, 64, 256];
const HOT_SHARE: f64 = 0.05;
const SHORT: &str = "[4]";
const MIXED: &str = "[4, 12, 44, 140]";
/// A difference of less than this share counts as none.
const SLIGHT: f64 = 0.05;
const LOAD_UNIT: &str = "packets per port per cycle";

struct Case {
    name: &'static str,
    is_hot: bool,
    packets: &'static str,
    /// The step between the loads of its curve.
    step: f64,
}

const CASES: [Case; 4] = [
    Case { name: "uniform, short", is_hot: false, packets: SHORT, step: 0.07 },
    Case { name: "uniform, mixed", is_hot: false, packets: MIXED, step: 0.035 },
    Case { name: "hot spot, short", is_hot: true, packets: SHORT, step: 0.012 },
    Case { name: "hot spot, mixed", is_hot: true, packets: MIXED, step: 0.015 },
];
const LOADS: u8 = 10;

fn aimed(scenario: ScenarioBuilder, is_hot: bool) -> ScenarioBuilder {
    match is_hot {
        true => scenario.set("traffic.pattern", "hotspot").set("traffic.hotspot_share", HOT_SHARE),
        false => scenario,
    }
}

fn accepted(point: &Point) -> Estimate {
    point.accepted().unwrap_or_default()
}

/// What each of the other buffers accepts, as a multiple of the paper's.
fn gains(points: &[Point]) -> impl Iterator<Item = (&'static str, f64)> {
    let papers = accepted(&points[0]).mean;
    BUFFERS.into_iter().zip(points).skip(1).map(move |(name, point)| (name, accepted(point).mean / papers))
}

fn told(points: &[Point]) -> String {
    listed(gains(points).map(|(name, gain)| format!("{name} {:+.1}%", 100.0 * (gain - 1.0))))
}

/// The curve of `input` lies on the paper's, which dashes let show.
fn series(name: &str, marks: impl IntoIterator<Item = Mark>) -> Series {
    if name == BUFFERS[1] { Series::new(name, marks).dashed() } else { Series::new(name, marks) }
}

fn bars<'a>(
    title: &str,
    unit: &str,
    groups: impl Iterator<Item = (&'a str, &'a [Point])> + Clone,
    figure: fn(&Point) -> Estimate,
) -> Bars {
    let empty = Bars::new(title, unit, groups.clone().map(|(name, _)| name));
    let add = |bars: Bars, (place, name)| {
        bars.with(name, groups.clone().map(|(_, points): (_, &[Point])| figure(&points[place])))
    };
    BUFFERS.into_iter().enumerate().fold(empty, add)
}

struct Experiment<'a> {
    lab: &'a Lab<'a>,
    cycles: usize,
    seeds: usize,
    table: Table,
}

impl Experiment<'_> {
    fn fabric(&self, ports: usize, case: &Case, load: f64) -> ScenarioBuilder {
        let fabric = aimed(Scenario::fabric(ports), case.is_hot).set("traffic.packets", case.packets);
        // Long messages are fewer, a small fabric has fewer sources, and only one link decides a hot spot's limit.
        let cycles = self.cycles * if case.packets == MIXED || ports < PORTS { 4 } else { 1 };
        let cycles = cycles * if case.is_hot && load >= 1.0 { 8 } else { 1 };
        let drain = if load < 1.0 { cycles / 4 } else { 0 };
        fabric.set("traffic.load", load).set("traffic.cycles", cycles).set("traffic.drain", drain)
    }

    /// Runs each scenario with each of the buffers, and adds a row for each.
    fn compare(&mut self, scenarios: Vec<(Row, ScenarioBuilder)>) -> Result<Vec<Vec<Point>>, Stop> {
        let each = |(_, scenario): &(Row, ScenarioBuilder)| {
            BUFFERS.map(|buffers| scenario.clone().set("fabric.buffers", buffers).build())
        };
        let points =
            self.lab.points(&scenarios.iter().flat_map(each).collect::<Result<Vec<_>, _>>()?, self.seeds)?;
        for ((keys, _), points) in scenarios.iter().zip(points.chunks(BUFFERS.len())) {
            for (buffers, point) in BUFFERS.into_iter().zip(points) {
                let figures = row![
                    "buffers" => buffers,
                    "accepted" => accepted(point).mean,
                    "accepted_ci95" => accepted(point).ci95,
                    "latency_mean" => point.latency().map(|latency| latency.mean),
                    "latency_ci95" => point.latency().and_then(|latency| latency.ci95),
                    "saturated" => point.saturation(),
                ];
                self.table.push([keys.clone(), figures].concat());
            }
        }
        Ok(points.chunks(BUFFERS.len()).map(Vec::from).collect())
    }

    fn at(&self, ports: usize, case: &Case, depth: usize, load: f64) -> (Row, ScenarioBuilder) {
        let keys = row!["hardware" => format!("{ports} ports"), "traffic" => case.name, "fifo_depth" => depth, "load" => load];
        (keys, self.fabric(ports, case, load).set("fabric.fifo_depth", depth))
    }

    fn one_switch(&mut self, page: &mut Page) -> Result<(), Stop> {
        /// A switch takes a cycle to route each message of 4 packets.
        const LINK_RATE: f64 = 4.0 / 5.0;
        let (keys, switch) = self.at(2, &CASES[0], 256, 1.0);
        // One switch costs little, and in a quick run chance would decide the verdict.
        let points = self.compare(vec![(keys, switch.set("traffic.cycles", 40_000))])?.concat();
        let shares: Vec<f64> = points.iter().map(|point| accepted(point).mean / LINK_RATE).collect();
        page.claim(
            "The paper's switch is not output-queued: it blocks at the head of the line, as input FIFOs do",
            Verdict::of(shares[..2].iter().all(|share| (share - 0.75).abs() < 0.02) && shares[2] > 0.95),
            format_args!(
                "One flooded switch with 256 packets for each input carries these shares of its conflict-free rate: {}. \
                 Karol, Hluchyj and Morgan give 0.75 for input FIFOs, and 1 for output queues.",
                listed(BUFFERS.iter().zip(shares).map(|(name, share)| format!("{name} {share:.3}")))
            ),
        );
        Ok(())
    }

    fn curves(&mut self, page: &mut Page) -> Result<(), Stop> {
        page.heading("Latency against load");
        for case in &CASES {
            let loads =
                Vec::from_iter((1..=LOADS).map(|step| (1e3 * case.step * f64::from(step)).round() / 1e3));
            let points =
                self.compare(loads.iter().map(|&load| self.at(PORTS, case, DEPTH, load)).collect())?;
            let curve = |(place, name): (usize, &str)| {
                let own = || points.iter().map(|points| &points[place]);
                let mark = |(&x, point): (&f64, &Point)| {
                    Some(Mark { x, y: point.latency()?, saturation: point.saturation() })
                };
                let shown = own().take_while(|point| !point.is_saturated()).count() + 1;
                series(name, loads.iter().zip(own()).take(shown).filter_map(mark))
            };
            let title = format!("Latency on {PORTS} ports: {}", case.name);
            let chart = Chart::new(title, format_args!("offered load, {LOAD_UNIT}"), "mean latency, cycles");
            page.figure(
                &format!("latency-{}", case.name.replace(", ", "-").replace(' ', "-")),
                chart.fitting_the_sustained().with(BUFFERS.into_iter().enumerate().map(curve)),
                format_args!("Bars are 95% intervals. {}", Mark::KEY),
            );
        }
        Ok(())
    }

    fn machine(&mut self, page: &mut Page) -> Result<(), Stop> {
        let (clusters, accesses) = if self.lab.quick { (8, 5) } else { (128, 10) };
        let names = ["uniform", "hot spot"];
        let scenario = |name| {
            let machine =
                aimed(Scenario::machine(clusters), name == names[1]).set("traffic.accesses", accesses);
            (
                row!["hardware" => format!("{clusters} clusters"), "traffic" => name, "fifo_depth" => DEPTH],
                machine,
            )
        };
        let points = self.compare(names.map(scenario).into())?;
        let latency = |point: &Point| point.latency().unwrap_or_default();
        let changes = |points: &[Point]| {
            Vec::from_iter(
                points[1..].iter().map(|point| latency(point).mean / latency(&points[0]).mean - 1.0),
            )
        };
        let evidence = names.iter().zip(&points).map(|(name, points)| {
            let changes = BUFFERS[1..].iter().zip(changes(points));
            format!(
                "{name}: {}",
                listed(changes.map(|(name, change)| format!("{name} {:+.1}%", 100.0 * change)))
            )
        });
        page.claim(
            "On the whole machine, the buffers make no difference",
            Verdict::of_cases(points.iter().flat_map(|points| changes(points)).map(|change| change.abs() < SLIGHT)),
            format_args!(
                "Mean latency against the paper's, on {clusters} clusters whose masters each make {accesses} accesses. {}.",
                evidence.collect::<Vec<_>>().join("; ")
            ),
        );
        page.heading("The whole machine");
        let groups = names.into_iter().zip(points.iter().map(Vec::as_slice));
        let title = format!("Mean latency on {clusters} busy clusters");
        page.figure("machine", bars(&title, "cycles", groups, latency), "Lines are 95% intervals.");
        Ok(())
    }
}

/// What each case accepts of a load of 1, with each of the buffers.
type Limits = Vec<Vec<Point>>;

fn draw_limits(page: &mut Page, trials: &Trials<Limits>) {
    let ours = trials.under(Choice::OURS);
    let evidence = |cases: std::ops::Range<usize>| {
        let told = cases.map(|case| format!("{}: {}", CASES[case].name, told(&ours[case])));
        format!(
            "What a flooded network accepts, against the paper's. {}.",
            told.collect::<Vec<_>>().join("; ")
        )
    };
    page.claim(
        "Under uniform traffic, a queue for each output carries more than the paper's FIFO",
        Verdict::of_cases(
            ours[..2].iter().flat_map(|points| gains(points).skip(1)).map(|(_, gain)| gain > 1.0 + SLIGHT),
        ),
        evidence(0..2),
    );
    page.claim(
        "No buffer helps against a hot spot",
        Verdict::of_cases(
            ours[2..].iter().flat_map(|points| gains(points)).map(|(_, gain)| gain < 1.0 + SLIGHT),
        ),
        evidence(2..4),
    );
    page.heading("What a flooded network accepts");
    let groups = CASES.iter().zip(ours).map(|(case, points)| (case.name, points.as_slice()));
    let title = format!("Accepted on {PORTS} ports, with {DEPTH} packets for each input");
    page.figure("limits", bars(&title, LOAD_UNIT, groups, accepted), "Lines are 95% intervals.");
    page.new_row();
    for (case, length) in ["short", "mixed"].into_iter().enumerate() {
        let curve = |(place, name): (usize, &str)| {
            let mark = |depth| Mark {
                y: accepted(&trials.under(depth_choice(depth))[case][place]),
                ..(depth as f64, 0.0).into()
            };
            series(name, DEPTHS.map(mark))
        };
        let chart = Chart::new(
            format_args!("Accepted on {PORTS} ports: {}", CASES[case].name),
            "fifo_depth, packets",
            LOAD_UNIT,
        );
        let chart = chart.doubling_x().with(BUFFERS.into_iter().enumerate().map(curve));
        page.figure(&format!("depth-{length}"), chart, "Every switch holds twice this depth.");
    }
}

fn depth_choice(depth: usize) -> Choice {
    if depth == DEPTH { Choice::OURS } else { Choice("fabric.fifo_depth", depth) }
}

pub(crate) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let (cycles, seeds) = if lab.quick { (1000, 1) } else { (10_000, 3) };
    let mut experiment = Experiment { lab, cycles, seeds, table: Table::default() };
    let mut page = Page::new(
        "Other buffers, at equal storage",
        format_args!(
            "Every switch holds {} packets. Short messages have 4 packets, and mixed ones 4, 12, 44 or 140, each as likely. \
             A hot spot gets {}% of the traffic. A difference below {}% counts as none.",
            2 * DEPTH,
            100.0 * HOT_SHARE,
            100.0 * SLIGHT
        ),
    );
    experiment.one_switch(&mut page)?;
    let others = Vec::from_iter(DEPTHS.into_iter().filter(|&depth| depth != DEPTH).map(depth_choice));
    let trials = Trials::run(&others, |choice| {
        let depth = choice.of("fabric.fifo_depth").unwrap_or(DEPTH);
        // A deep tree of buffers takes far longer than these runs to fill behind a hot spot.
        let cases = CASES.iter().filter(|case| !case.is_hot || depth == DEPTH);
        experiment.compare(cases.map(|case| experiment.at(PORTS, case, depth, 1.0)).collect())
    })?;
    draw_limits(&mut page, &trials);
    experiment.curves(&mut page)?;
    experiment.machine(&mut page)?;

    choices::introduce(
        &mut page,
        "Figures are what a flooded network accepts, as a multiple of the paper's.",
    );
    let figures = |points: &[Point]| gains(points).flat_map(|(name, gain)| row![name => gain]).collect();
    for (case, length) in ["short", "mixed"].into_iter().enumerate() {
        trials.judge(
            &mut page,
            format_args!("Which buffers beat the paper's with {length} messages?"),
            |limits| {
                let better = gains(&limits[case]).filter(|(_, gain)| *gain > 1.0 + SLIGHT);
                (listed(better.map(|(name, _)| format!("`{name}`"))), figures(&limits[case]))
            },
        );
    }
    page.heading("Results");
    page.table(&experiment.table);
    Ok((experiment.table, page))
}
