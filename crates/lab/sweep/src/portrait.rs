//! One run in detail: its latencies, and the use of its links and buses.

use multiplus_catalogue::Scenario;
use multiplus_route::Cube;
use multiplus_testbench::{Latency, LinkUsage, Measurement, Report, Slice, Testbench, Usage};
use serde::{Deserialize, Serialize};

use crate::page::{Document, Page};
use crate::picture::{Chart, CubePicture, Series, Shade};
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
        }
    }

    /// The mean of each figure over some runs.
    pub fn row(runs: &[Self]) -> Vec<(String, Cell)> {
        let mean = |figure: fn(&Self) -> Option<f64>| {
            Estimate::of(runs.iter().filter_map(figure)).map(|all| all.mean)
        };
        row![
            "link_use_max" => mean(|run| Some(run.link_use_max)),
            "link_stall_max" => mean(|run| Some(run.link_stall_max)),
            "fifo_mean" => mean(|run| Some(run.fifo_mean)),
            "fifo_max" => mean(|run| Some(run.fifo_max)),
            "bus_use_mean" => mean(|run| run.bus_use_mean),
            "bus_use_max" => mean(|run| run.bus_use_max),
        ]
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
        }
    }

    /// Whether a stored one can be drawn, and names its figures' files with plain words.
    pub fn is_sound(&self) -> bool {
        self.networks.iter().all(|Network { name, ports, used, stalled }| {
            name.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_')
                && Cube::new(*ports).is_some_and(|cube| [used.len(), stalled.len()] == [cube.links(); 2])
        })
    }

    /// The names of its figures begin with `prefix`.
    pub fn draw(&self, page: &mut Page, prefix: &str) {
        if let Some(histogram) = &self.histogram {
            page.figure(&format!("{prefix}histogram"), histogram.chart(), &histogram.caption);
            page.figure(
                &format!("{prefix}tail"),
                histogram.tail(),
                "The curve crosses 1% at the 99th percentile.",
            );
        }
        if !self.buses.is_empty() {
            let side = |(first, name): (usize, &str)| {
                let shares =
                    self.buses.iter().skip(first).step_by(2).map(|&share| 100.0 * f64::from(share) / PARTS);
                Series::new(name, (0..).map(f64::from).zip(shares))
            };
            let sides = ["data bus", "instruction bus"].into_iter().enumerate().map(side);
            let chart = Chart::new("Use of each bus", "cluster", "% of cycles granted").with(sides);
            page.figure(
                &format!("{prefix}buses"),
                chart,
                "A bus near 100% limits the machine, whatever its network can carry.",
            );
        }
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
                let picture = CubePicture { title, cube, shade, shares };
                page.figure(&format!("{prefix}{}-{name}", network.name), picture, caption);
            }
        }
    }
}

fn draw_course(measured: &Measurement, unit: &str, page: &mut Page) {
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
        latency.with(curves(|slice| slice.latency)),
        "A latency that keeps rising is saturation.",
    );
    let offered =
        [measured.slices[0].cycles.start, measured.window.end].map(|cycle| (cycle as f64, measured.offered));
    let accepted = Chart::new("Accepted load through the run", "cycle", unit)
        .with(curves(|slice| Some(slice.accepted)))
        .with([Series::new("offered", offered).dashed().colour(6)]);
    page.figure("accepted-by-time", accepted, "Below saturation, all that is offered is accepted.");
}

/// The report of a run that is over: `report.html`, and then each figure as SVG.
pub fn run_report(scenario: &Scenario, bench: &Testbench, usage: Option<&Usage>) -> Vec<Document> {
    let report = bench.report();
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
        draw_course(measured, load_unit(bench), &mut page);
    }
    Portrait::of(&report, usage).draw(&mut page, "");
    page.heading("Scenario");
    page.verbatim(scenario_text(scenario.text(), scenario.settings()));
    page.documents("run")
}
