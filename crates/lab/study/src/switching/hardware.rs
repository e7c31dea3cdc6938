//! The five strategies on the n-cube: latency, saturation, and the buffer that each needs.

use multiplus_catalogue::Scenario;
use multiplus_sweep::{Chart, Lab, Mark, Page, Point, Series, Stop, Table, Verdict, row};
use multiplus_testbench::Error;
use multiplus_testbench::Switching::{self, Circuit, CutThrough, Rendezvous, StoreAndForward, Wormhole};

use super::claims::{self, Comparison};
use crate::choices::{Choice, Trials, listed, yes_or_no};

const PORTS: usize = 128;
const LOADS: [f64; 13] = [0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7];
/// The length of the messages that try these depths.
const SHORT: usize = 12;
const DEPTHS: [usize; 9] = [1, 2, 4, 8, 12, 16, 24, 48, 96];
/// A load is level with another if it is this share of it.
const LEVEL: f64 = 0.98;
/// The FIFOs of Multiplus.
const BUILT: usize = 16;

/// How many messages fit in a FIFO of store-and-forward or cut-through.
const STORED: &str = "messages stored";
const WORMHOLE_DEPTH: &str = "wormhole's depth";
const CHOICES: [Choice; 4] =
    [Choice(STORED, 1), Choice(STORED, 8), Choice(WORMHOLE_DEPTH, BUILT), Choice(WORMHOLE_DEPTH, 4 * SHORT)];

/// Each strategy with a depth: the paper's four in the order of its models, and with buffers like
/// those it assumes; then its suggested improvement; then Multiplus.
fn contenders(packets: usize, choice: Choice) -> [(Switching, usize); 6] {
    let stored = choice.of(STORED).unwrap_or(4) * packets;
    [
        (StoreAndForward, stored),
        (CutThrough, stored),
        (Wormhole, choice.of(WORMHOLE_DEPTH).unwrap_or(2)),
        (Rendezvous, packets),
        (Circuit, 2),
        (Wormhole, BUILT),
    ]
}

#[derive(Clone, Copy, PartialEq)]
struct Setting {
    switching: Switching,
    depth: usize,
    packets: usize,
    load: f64,
}

pub(super) struct Experiment {
    lengths: &'static [usize],
    /// Each contender at each load.
    curves: Vec<(Setting, Point)>,
    /// Each strategy at each depth, offered all that its sources can give.
    limits: Vec<(Setting, Point)>,
}

fn measure(lab: &Lab<'_>, settings: Vec<Setting>) -> Result<Vec<(Setting, Point)>, Stop> {
    let (messages, seeds) = if lab.quick { (300, 1) } else { (1000, 3) };
    let scenario = |&Setting { switching, depth, packets, load }: &Setting| {
        let fabric =
            Scenario::fabric(PORTS).set("fabric.switching", switching).set("fabric.fifo_depth", depth);
        let traffic = fabric.set("traffic.packets", packets).set("traffic.load", load);
        traffic.set("traffic.cycles", messages * packets).set("traffic.drain", 60 * packets).build()
    };
    let points = lab.points(&settings.iter().map(scenario).collect::<Result<Vec<_>, Error>>()?, seeds)?;
    Ok(settings.into_iter().zip(points).collect())
}

/// Each contender at each load.
fn curves(packets: usize, choice: Choice) -> impl Iterator<Item = Setting> {
    let curve = move |(switching, depth)| LOADS.map(|load| Setting { switching, depth, packets, load });
    contenders(packets, choice).into_iter().flat_map(curve)
}

fn accepted(point: &Point) -> f64 {
    point.accepted().map_or(0.0, |accepted| accepted.mean)
}

/// Where saturation is inconclusive, it counts as measured.
fn latency(point: &Point) -> f64 {
    point.latency().filter(|_| !point.is_saturated()).map_or(f64::INFINITY, |latency| latency.mean)
}

impl Experiment {
    pub fn run(lab: &Lab<'_>) -> Result<Self, Stop> {
        let lengths: &[usize] = if lab.quick { &[SHORT] } else { &[SHORT, 44] };
        let curves = lengths.iter().flat_map(|&packets| curves(packets, Choice::OURS));
        let limits = Switching::all().iter().flat_map(|&switching| {
            let depths = DEPTHS.into_iter().filter(move |&depth| depth >= switching.depth_needed(SHORT));
            depths.map(move |depth| Setting { switching, depth, packets: SHORT, load: 1.0 })
        });
        Ok(Self { lengths, curves: measure(lab, curves.collect())?, limits: measure(lab, limits.collect())? })
    }

    /// For each length, the curve of each of its [`contenders`].
    fn by_length(&self) -> impl Iterator<Item = (usize, Vec<&[(Setting, Point)]>)> {
        let curves = self.curves.chunks(self.curves.len() / self.lengths.len());
        self.lengths.iter().copied().zip(curves.map(|curves| curves.chunks(LOADS.len()).collect()))
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.by_length().map(|(packets, curves)| {
            let row =
                |(place, load)| (load, std::array::from_fn(|one| latency(&curves[one][place as usize].1)));
            Comparison {
                setting: format!("Hardware, {packets} packets"),
                rows: (0_u8..).zip(LOADS).map(row).collect(),
            }
        })
    }

    fn limits_of(&self, switching: Switching) -> impl Iterator<Item = (usize, f64)> {
        let own = self.limits.iter().filter(move |(setting, _)| setting.switching == switching);
        own.map(|(setting, point)| (setting.depth, accepted(point)))
    }

    /// The load that a strategy accepts with FIFOs of `depth`.
    fn limit(&self, switching: Switching, depth: usize) -> f64 {
        self.limits_of(switching).find(|limit| limit.0 == depth).map_or(f64::NAN, |limit| limit.1)
    }

    /// The latency of short messages at the lowest load.
    fn unloaded(&self, switching: Switching) -> f64 {
        self.curves
            .iter()
            .find(|(one, _)| one.switching == switching)
            .map_or(f64::NAN, |(_, point)| latency(point))
    }

    fn judge(&self, page: &mut Page) {
        let [circuit, rendezvous] =
            [Circuit, Rendezvous].map(|one| (self.unloaded(one), self.limit(one, BUILT)));
        page.claim(
            "One circuit from end to end improves on rendezvous",
            Verdict::of_cases([circuit.0 < rendezvous.0, circuit.1 > rendezvous.1]),
            format_args!(
                "With {SHORT} packets it takes {:.0} cycles against {:.0} at a load of {}, and saturates at {:.3} against {:.3}.",
                circuit.0, rendezvous.0, LOADS[0], circuit.1, rendezvous.1
            ),
        );
        let is_best = |(depth, load): (usize, f64)| {
            Switching::all()
                .iter()
                .flat_map(|&one| self.limits_of(one))
                .all(|other| other.0 != depth || other.1 * LEVEL <= load)
        };
        let (deepest, lowest) = (DEPTHS[DEPTHS.len() - 1], LOADS[0]);
        page.claim(
            "Wormhole was the right choice: with the same FIFOs, no other strategy accepts more",
            Verdict::of_cases(self.limits_of(Wormhole).map(is_best)),
            format_args!(
                "Depths of {} to {deepest} were tried, with 2% for chance. At {deepest}, wormhole \
                 accepts {:.3}, cut-through {:.3} and store-and-forward {:.3}. At a load of {lowest} they take {:.0}, \
                 {:.0} and {:.0} cycles.",
                DEPTHS[0],
                self.limit(Wormhole, deepest),
                self.limit(CutThrough, deepest),
                self.limit(StoreAndForward, deepest),
                self.unloaded(Wormhole),
                self.unloaded(CutThrough),
                self.unloaded(StoreAndForward)
            ),
        );
        let limits = Switching::all().iter().map(|&one| format!("{one} {:.3}", self.limit(one, BUILT)));
        page.finding(format_args!(
            "With the FIFOs of Multiplus, {BUILT} packets, and messages of {SHORT}, the most load accepted is: {}. \
             Only wormhole and circuit could carry its longest message in them; the others need {} packets.",
            limits.collect::<Vec<_>>().join(", "),
            CutThrough.depth_needed(140)
        ));
    }

    pub fn against_choices(&self, lab: &Lab<'_>, page: &mut Page) -> Result<(), Stop> {
        let trials = Trials::run(if lab.quick { &CHOICES[1..3] } else { &CHOICES }, |choice| {
            let is_new = |setting: &Setting| self.curves.iter().all(|known| known.0 != *setting);
            let new = measure(lab, curves(SHORT, choice).filter(is_new).collect())?;
            let run = |setting| self.curves.iter().chain(&new).find(|known| known.0 == setting).cloned();
            let curves = curves(SHORT, choice).filter_map(run).collect();
            Ok(Self { lengths: &[SHORT], curves, limits: Vec::new() }.comparisons().collect())
        })?;
        claims::judge_choices(&trials, "on the hardware", page);

        const DEPTH: &str = "fabric.fifo_depth";
        let depths = DEPTHS.into_iter().filter(|&depth| depth >= SHORT && depth != BUILT);
        let depths: Vec<_> = depths.map(|depth| Choice(DEPTH, depth)).collect();
        let trials = Trials::run(&depths, |choice| Ok(choice.of(DEPTH).unwrap_or(BUILT)))?;
        let figures = |of: &[Switching], depth| {
            of.iter().flat_map(|&one| row![one.name() => self.limit(one, depth)]).collect()
        };
        trials.judge(page, "With the same FIFOs, which strategies accept more than wormhole?", |&depth| {
            let is_better = |&&one: &&Switching| self.limit(one, depth) * LEVEL > self.limit(Wormhole, depth);
            (listed(Switching::all().iter().filter(is_better)), figures(Switching::all(), depth))
        });
        trials.judge(page, "Does one circuit accept more than rendezvous?", |&depth| {
            (
                yes_or_no(self.limit(Circuit, depth) > self.limit(Rendezvous, depth)),
                figures(&[Circuit, Rendezvous], depth),
            )
        });
        Ok(())
    }

    fn summary(&self) -> Table {
        let mut table = Table::default();
        for &switching in Switching::all() {
            let (least, deepest) = (switching.depth_needed(SHORT), DEPTHS[DEPTHS.len() - 1]);
            let enough = self.limits_of(switching).find(|limit| limit.1 >= 0.5).map(|limit| limit.0);
            table.push(row![
                "switching" => switching.name(),
                format!("latency at {}", LOADS[0]) => self.unloaded(switching),
                "least depth" => least,
                "saturation at that depth" => self.limit(switching, least),
                format!("at {BUILT}") => self.limit(switching, BUILT),
                format!("at {deepest}") => self.limit(switching, deepest),
                "depth tried that accepts 0.5" => enough,
                "least depth in a machine" => switching.depth_needed(140),
            ]);
        }
        table
    }

    pub fn report(&self, table: &mut Table, page: &mut Page) {
        self.judge(page);
        let open = self.curves.iter().filter(|(_, point)| point.saturation().decided().is_none()).count();
        page.finding(format_args!(
            "Saturation is inconclusive at {open} of the hardware's {} points. Their latency counts as measured.",
            self.curves.len()
        ));
        page.heading("The hardware");
        page.text(format_args!(
            "{PORTS} ports, so 8 hops, under uniform traffic. The conclusions are tested with buffers like the \
             paper's: four messages for store-and-forward and cut-through, and two packets for wormhole."
        ));
        for (packets, curves) in self.by_length() {
            let series = curves.into_iter().map(|curve| {
                let unsaturated = curve.iter().take_while(|(_, point)| !point.is_saturated()).count();
                let marks = curve.iter().take(unsaturated + 1).filter_map(|(setting, point)| {
                    Some(Mark { x: setting.load, y: point.latency()?, saturation: point.saturation() })
                });
                Series::new(format_args!("{}, depth {}", curve[0].0.switching, curve[0].0.depth), marks)
            });
            let (title, load) =
                (format!("Messages of {packets} packets"), "offered load, packets per port per cycle");
            let chart = Chart::new(title, load, "mean latency, cycles").log_y().with(series);
            page.figure(&format!("latency-{packets}"), chart, Mark::KEY);
        }
        let series =
            contenders(SHORT, Choice::OURS).into_iter().take(Switching::all().len()).map(|(switching, _)| {
                Series::new(switching, self.limits_of(switching).map(|(depth, load)| (depth as f64, load)))
            });
        let chart =
            Chart::new("Saturation against buffer", "FIFO depth, packets", "load accepted").doubling_x();
        page.figure(
            "buffer",
            chart.with(series),
            format_args!("Messages of {SHORT} packets, offered at a load of 1."),
        );
        page.table(&self.summary());
        for (experiment, runs) in [("latency", &self.curves), ("saturation", &self.limits)] {
            for (setting, point) in runs {
                table.push(row![
                    "experiment" => experiment,
                    "switching" => setting.switching.name(),
                    "load" => setting.load,
                    "packets" => setting.packets,
                    "fifo_depth" => setting.depth,
                    "accepted" => accepted(point),
                    "latency_mean" => point.latency().map(|latency| latency.mean),
                    "latency_ci95" => point.latency().and_then(|latency| latency.ci95),
                    "saturated" => point.saturation(),
                ]);
            }
        }
    }
}
