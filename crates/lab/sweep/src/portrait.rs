//! One run in detail: its latencies, and the use of its links and buses.

use std::path::Path;

use multiplus_catalogue::Scenario;
use multiplus_route::Cube;
use multiplus_testbench::{Latency, Measurement, Report, Slice, Testbench};
use multiplus_usage::{LatencySplit, LinkUsage, Usage};
use serde::{Deserialize, Serialize};

use crate::page::{Document, Page};
use crate::picture::{Bars, Chart, CubePicture, Series, Shade, Stack, Title};
use crate::point::Estimate;
use crate::table::{Cell, row};

const BINS: u64 = 60;
/// Shares of time are stored in these parts.
const PARTS: f64 = 10_000.0;

pub(crate) fn load_unit(bench: &Testbench) -> &'static str {
    if bench.machine().is_some() { "ops per master per cycle" } else { "packets per port per cycle" }
}

pub(crate) fn scenario_text(text: &str, settings: &[String]) -> String {
    const MOST_LINES: usize = 200;
    let cut = (text.lines().count() > MOST_LINES).then_some("…");
    let settings = settings.iter().map(|setting| format!("\n# --set {setting}"));
    text.lines().take(MOST_LINES).chain(cut).map(|line| format!("{line}\n")).chain(settings).collect()
}

/// How hard a run's links, FIFOs and buses were used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crowding {
    link_use_max: f64,
    link_stall_max: f64,
    fifo_mean: f64,
    fifo_max: f64,
    bus_use_mean: Option<f64>,
    bus_use_max: Option<f64>,
    /// Format 1 has none of what follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bus_refused_mean: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bus_serving_mean: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    received_mean_max: Option<f64>,
}

impl Crowding {
    pub fn of(usage: &Usage) -> Self {
        let links = || usage.networks.iter().flat_map(|network| &network.links);
        let most = |figure: fn(&LinkUsage) -> f64| links().map(figure).fold(0.0, f64::max);
        let fifos = usage.networks.iter().flat_map(|network| {
            network
                .links
                .iter()
                .filter(|link| network.fifo_levels.contains(&link.level))
                .map(|link| link.fifo_mean)
        });
        let buses = || usage.buses.iter().map(|bus| bus.used);
        Self {
            link_use_max: most(|link| link.used),
            link_stall_max: most(|link| link.stalled),
            fifo_mean: Estimate::of(fifos).unwrap_or_default().mean,
            fifo_max: most(|link| link.fifo_max as f64),
            bus_use_mean: Estimate::of(buses()).map(|buses| buses.mean),
            bus_use_max: buses().reduce(f64::max),
            bus_refused_mean: Estimate::of(usage.buses.iter().map(|bus| bus.refused)).map(|buses| buses.mean),
            bus_serving_mean: Estimate::of(usage.buses.iter().map(|bus| bus.serving)).map(|buses| buses.mean),
            received_mean_max: usage.buses.iter().map(|bus| bus.interface.received_mean).reduce(f64::max),
        }
    }

    /// The mean of each figure over some runs. Those of an earlier format keep their own columns.
    pub fn row(runs: &[Self], is_current: bool) -> Vec<(String, Cell)> {
        let mean = |figure: fn(&Self) -> Option<f64>| {
            Estimate::of(runs.iter().filter_map(figure)).map(|all| all.mean)
        };
        let mut cells = row![
            "link_use_max" => mean(|run| Some(run.link_use_max)),
            "link_stall_max" => mean(|run| Some(run.link_stall_max)),
            "fifo_mean" => mean(|run| Some(run.fifo_mean)),
            "fifo_max" => mean(|run| Some(run.fifo_max)),
            "bus_use_mean" => mean(|run| run.bus_use_mean),
            "bus_use_max" => mean(|run| run.bus_use_max),
        ];
        let later = row![
            "bus_refused_mean" => mean(|run| run.bus_refused_mean),
            "bus_serving_mean" => mean(|run| run.bus_serving_mean),
            "received_mean_max" => mean(|run| run.received_mean_max),
        ];
        cells.extend(later.into_iter().filter(|_| is_current));
        cells
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Histogram {
    first: u64,
    width: u64,
    /// Of all but the slowest thousandth, whose tail would flatten the rest.
    counts: Vec<u64>,
    total: u64,
    caption: String,
}

impl Histogram {
    fn of(latency: &Latency) -> Self {
        let (first, last) = (latency.min(), latency.percentile(99.9));
        let width = (last - first + 1).div_ceil(BINS);
        let mut counts = vec![0; ((last - first) / width + 1) as usize];
        for (cycles, count) in latency.histogram() {
            counts.get_mut(((cycles - first) / width) as usize).into_iter().for_each(|bin| *bin += count);
        }
        let [median, p99] = [50.0, 99.0].map(|percent| latency.percentile(percent));
        let caption = format!(
            "{} latencies: mean {:.1}, median {median}, 99th percentile {p99}, maximum {}. The slowest 0.1% are not drawn.",
            latency.count(),
            latency.mean(),
            latency.max()
        );
        Self { first, width, counts, total: latency.count(), caption }
    }

    fn chart(&self) -> Chart {
        let shares = self.counts.iter().map(|&count| 100.0 * count as f64 / self.total as f64);
        let y = format!("% in each bin of {}", self.width);
        let columns = Series::columns("", self.first as f64 - 0.5, self.width as f64, shares);
        Chart::new("Latency histogram", "latency, cycles", y).with([columns])
    }

    fn tail(&self) -> Chart {
        let mut slower = self.total as f64;
        let marks = (1..).zip(&self.counts).map(|(bins, &count)| {
            slower -= count as f64;
            (
                self.first as f64 + f64::from(bins) * self.width as f64 - 1.0,
                100.0 * slower / self.total as f64,
            )
        });
        Chart::new("Latency tail", "latency, cycles", "% that are slower")
            .log_y()
            .with([Series::new("", marks)])
    }
}

/// Shares of time, in [`PARTS`], by [`Cube::link_number`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Network {
    name: String,
    ports: usize,
    used: Vec<u16>,
    stalled: Vec<u16>,
}

/// What a report draws of one run. Sweeps store this, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Portrait {
    histogram: Option<Histogram>,
    networks: Vec<Network>,
    /// The share of time in which each bus was granted, cluster by cluster, the data bus first.
    buses: Vec<u16>,
    /// The parts of that which were useful, refused and serving.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    purposes: Vec<[u16; 3]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bottleneck: Option<String>,
}

/// Where on a page a portrait stands.
pub(crate) struct Setting<'a> {
    /// What the names of its figures begin with.
    pub prefix: &'a str,
    /// What was run.
    pub run: &'a str,
    /// The share that gets a heat map's darkest colour.
    pub scale: f64,
}

fn stored(share: f64) -> u16 {
    libm::round(share * PARTS) as u16
}

impl Portrait {
    pub fn of(report: &Report, usage: Option<&Usage>) -> Self {
        let latency =
            report.measurement().map_or_else(|| report.latency(), |measured| measured.latency.clone());
        let networks = usage.iter().flat_map(|usage| &usage.networks).map(|network| Network {
            name: network.name.clone(),
            ports: network.ports,
            used: network.links.iter().map(|link| stored(link.used)).collect(),
            stalled: network.links.iter().map(|link| stored(link.stalled)).collect(),
        });
        Self {
            histogram: (latency.count() > 0).then(|| Histogram::of(&latency)),
            networks: networks
                .filter(|network| network.used.iter().chain(&network.stalled).any(|&share| share > 0))
                .collect(),
            buses: usage.iter().flat_map(|usage| &usage.buses).map(|bus| stored(bus.used)).collect(),
            purposes: usage
                .iter()
                .flat_map(|usage| &usage.buses)
                .map(|bus| [bus.useful, bus.refused, bus.serving].map(stored))
                .collect(),
            bottleneck: usage.map(|usage| usage.bottleneck().to_string()),
        }
    }

    /// Whether a stored one can be drawn, and names its figures' files with plain words.
    pub fn is_sound(&self) -> bool {
        self.networks.iter().all(|Network { name, ports, used, stalled }| {
            name.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_')
                && Cube::new(*ports).is_some_and(|cube| [used.len(), stalled.len()] == [cube.links(); 2])
        })
    }

    /// One scale for all the heat maps of a page: the least round share that none exceeds.
    pub fn common_scale<'a>(all: impl IntoIterator<Item = &'a Self>) -> f64 {
        let networks = all.into_iter().flat_map(|portrait| &portrait.networks);
        let most = networks.flat_map(|network| network.used.iter().chain(&network.stalled)).max();
        [0.05, 0.1, 0.2, 0.5]
            .into_iter()
            .find(|&scale| most.is_none_or(|&most| most <= stored(scale)))
            .unwrap_or(1.0)
    }

    fn draw_buses(&self, page: &mut Page, setting: &Setting<'_>) {
        let &Setting { prefix, run, .. } = setting;
        let sides = [("data", "buses"), ("instruction", "instruction-buses")];
        for (first, (side, name)) in sides.into_iter().enumerate().take(self.buses.len()) {
            let layer = |name: &str, colour, shares: Vec<u16>| {
                let percents =
                    shares.into_iter().skip(first).step_by(2).map(|share| 100.0 * f64::from(share) / PARTS);
                (name.to_string(), colour, percents.collect())
            };
            let purpose = |(place, name)| {
                layer(name, place, self.purposes.iter().map(|shares: &[u16; 3]| shares[place]).collect())
            };
            let layers = match self.purposes.is_empty() {
                true => vec![layer("", 0, self.buses.clone())],
                false => ["useful", "refused", "serving other clusters"]
                    .into_iter()
                    .enumerate()
                    .map(purpose)
                    .collect(),
            };
            let stack = Stack {
                title: Title::new(format_args!("Use of each {side} bus"), run),
                labels: ["cluster".into(), "% of cycles granted".into()],
                columns: (0..self.buses.len() / 2).map(|cluster| cluster.to_string()).collect(),
                layers,
                least_top: 100.0,
            };
            page.figure(
                &format!("{prefix}{name}"),
                stack,
                "A tenure that is refused ends in Relinquish&Retry.",
            );
        }
    }

    pub fn draw(&self, page: &mut Page, setting: &Setting<'_>) {
        let &Setting { prefix, run, .. } = setting;
        self.bottleneck.iter().for_each(|bottleneck| page.text(format_args!("Bottleneck: {bottleneck}.")));
        if let Some(histogram) = &self.histogram {
            page.figure(&format!("{prefix}histogram"), histogram.chart().of_run(run), &histogram.caption);
            page.figure(
                &format!("{prefix}tail"),
                histogram.tail().of_run(run),
                "The curve crosses 1% at the 99th percentile.",
            );
        }
        self.draw_buses(page, setting);
        page.new_row();
        for network in &self.networks {
            let Some(cube) = Cube::new(network.ports) else { continue };
            for (shade, shares, name, caption) in [
                (
                    Shade::Use,
                    &network.used,
                    "use",
                    "The share of cycles in which a packet crosses each link.",
                ),
                (
                    Shade::Stall,
                    &network.stalled,
                    "stalls",
                    "The share of cycles in which a packet is offered and not taken.",
                ),
            ] {
                let shares: Vec<f64> = shares.iter().map(|&share| f64::from(share) / PARTS).collect();
                let title =
                    format!("Link {name}: {}, {} ports", network.name.replace('_', " "), network.ports);
                let picture =
                    CubePicture { title: Title::new(title, run), cube, shade, shares, scale: setting.scale };
                page.figure(&format!("{prefix}{}-{name}", network.name), picture, caption);
            }
        }
    }
}

fn draw_course(measured: &Measurement, unit: &str, run: &str, page: &mut Page) {
    let middle = |slice: &Slice| (slice.cycles.start + slice.cycles.end) as f64 / 2.0;
    let (warmup, measured_slices): (Vec<&Slice>, Vec<&Slice>) =
        measured.slices.iter().partition(|slice| slice.cycles.start < measured.window.start);
    let curves = |figure: fn(&Slice) -> Option<f64>| {
        let parts = [("measured", &measured_slices), ("warm-up, left out", &warmup)];
        parts.into_iter().filter(|(_, slices)| !slices.is_empty()).map(move |(name, slices)| {
            Series::new(name, slices.iter().filter_map(|slice| Some((middle(slice), figure(slice)?))))
        })
    };
    let latency = Chart::new("Latency through the run", "cycle offered", "mean latency, cycles");
    page.figure(
        "latency-by-time",
        latency.of_run(run).with(curves(|slice| slice.latency)),
        "A latency that keeps rising is saturation.",
    );
    let offered =
        [measured.slices[0].cycles.start, measured.window.end].map(|cycle| (cycle as f64, measured.offered));
    let accepted = Chart::new("Accepted load through the run", "cycle", unit)
        .of_run(run)
        .with(curves(|slice| Some(slice.accepted)))
        .with([Series::new("offered", offered).dashed().colour(6)]);
    page.figure("accepted-by-time", accepted, "Below saturation, all that is offered is accepted.");
}

fn what_was_run(scenario: &Scenario, bench: &Testbench) -> String {
    let name = Path::new(scenario.name()).file_name().unwrap_or_default().to_string_lossy();
    let size = match bench.machine() {
        Some(machine) => format!("{} nodes", machine.config().nodes().count()),
        None => format!("{} ports", bench.plan().cube().ports()),
    };
    let settings = scenario.settings().iter().filter(|setting| !setting.starts_with("seed="));
    let settings: String = settings.map(|setting| format!(", {setting}")).collect();
    format!("{name} on {size}{settings}; seed {}", scenario.seed())
}

fn draw_split(split: &LatencySplit, run: &str, page: &mut Page) {
    let (by, groups) = (split.by.name(), &split.groups);
    let title = format!("Mean latency by {by}");
    if groups.len() == split.listed.len() {
        let bars = Bars::new(title, "cycles", groups.iter().map(|group| &group.name)).of_run(run);
        let (means, rests) = (
            groups.iter().map(|group| group.mean),
            groups.iter().map(|group| group.mean - group.queueing_mean),
        );
        let bars = match groups.iter().any(|group| group.queueing_mean > 0.0) {
            true => bars.with("in all", means).with("without source queueing", rests),
            false => bars.with("", means),
        };
        return page.figure(&format!("latency-by-{by}"), bars, "");
    }
    let layers = vec![
        (
            "after the source's queue".into(),
            0,
            groups.iter().map(|group| group.mean - group.queueing_mean).collect(),
        ),
        ("source queue".into(), 8, groups.iter().map(|group| group.queueing_mean).collect()),
    ];
    let columns = groups.iter().map(|group| group.name.clone()).collect();
    let stack = Stack {
        title: Title::new(title, run),
        labels: [by.into(), "cycles".into()],
        columns,
        layers,
        least_top: 0.0,
    };
    page.figure(
        &format!("latency-by-{by}"),
        stack,
        format_args!("A {by} that has no latency has no column."),
    );
}

/// The report of a run that is over: `report.html`, and then each figure as SVG.
pub fn run_report(
    scenario: &Scenario,
    bench: &Testbench,
    usage: Option<&Usage>,
    split: Option<&LatencySplit>,
) -> Vec<Document> {
    let (report, run) = (bench.report(), what_was_run(scenario, bench));
    let mut page = Page::new(format_args!("{}, seed {}", scenario.name(), scenario.seed()), report.verdict());
    match report.saturation().decided() {
        Some(true) => page
            .finding("Saturated: the sources' queues keep growing, so latency depends on the run's length."),
        None => {
            page.finding("Inconclusive: the run does not show whether the hardware keeps up with its load.")
        }
        Some(false) => {}
    }
    page.verbatim(format_args!("{report}{}", usage.map(|usage| format!("\n\n{usage}")).unwrap_or_default()));
    if let Some(measured) = report.measurement().filter(|measured| !measured.slices.is_empty()) {
        draw_course(measured, load_unit(bench), &run, &mut page);
    }
    split.into_iter().for_each(|split| draw_split(split, &run, &mut page));
    let portrait = Portrait::of(&report, usage);
    portrait.draw(&mut page, &Setting { prefix: "", run: &run, scale: Portrait::common_scale([&portrait]) });
    page.heading("Scenario");
    page.verbatim(scenario_text(scenario.text(), scenario.settings()));
    page.documents("run")
}
