//! The three improvements that Bronstein's paper proposes, alone and together, on the full machine.

use multiplus_testbench::{Op, Report, Scenario, ScenarioBuilder};

use crate::Stop;
use crate::lab::{Lab, reseeded};
use crate::page::{Page, Verdict};
use crate::picture::Bars;
use crate::point::Estimate;
use crate::table::{Table, rounded, row};

const CLUSTERS: usize = 128;
/// A proposal *pays* on a workload if it makes it at least this many times as fast.
const PAYS: f64 = 1.1;

/// A machine to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Version {
    /// None for a synchronous bus.
    sync_stages: Option<usize>,
    clock_ratio: usize,
    is_parallel: bool,
}

const PAPER: Version = Version { sync_stages: Some(2), clock_ratio: 1, is_parallel: false };
const ALL_THREE: Version = Version { sync_stages: None, clock_ratio: 4, is_parallel: true };
const ONE_STAGE: Version = Version { sync_stages: Some(1), ..PAPER };

const VERSIONS: [(&str, Version); 10] = [
    ("the paper's machine", PAPER),
    ("one synchroniser stage", ONE_STAGE),
    ("synchronous bus", Version { sync_stages: None, ..PAPER }),
    ("network clock x2", Version { clock_ratio: 2, ..PAPER }),
    ("network clock x4", Version { clock_ratio: 4, ..PAPER }),
    ("parallel interface", Version { is_parallel: true, ..PAPER }),
    ("all but the bus", Version { sync_stages: PAPER.sync_stages, ..ALL_THREE }),
    ("all but the clock", Version { clock_ratio: 1, ..ALL_THREE }),
    ("all but the interface", Version { is_parallel: false, ..ALL_THREE }),
    ("all three", ALL_THREE),
];

/// Each proposal's claim, and the places in [`VERSIONS`] of it alone and of the other two.
const PROPOSALS: [(&str, usize, usize); 3] = [
    ("A synchronous bus would shorten transactions significantly", 2, 6),
    ("Faster FIFOs would raise performance", 4, 7),
    ("More parallelism in the interface would raise performance", 5, 8),
];

impl Version {
    fn of(self, scenario: ScenarioBuilder) -> ScenarioBuilder {
        let (dma_blocks, reply_buffers) = if self.is_parallel { (5, 4) } else { (1, 1) };
        let scenario = match self.sync_stages {
            Some(stages) => scenario.set("bus.sync_stages", stages),
            None => scenario.set("bus.synchronous", true),
        };
        scenario
            .set("fabric.clock_ratio", self.clock_ratio)
            .set("interface.dma_blocks", dma_blocks)
            .set("interface.reply_buffers", reply_buffers)
    }
}

/// A fixed amount of work, which is timed from reset to its end.
struct Workload {
    name: &'static str,
    about: String,
    scenario: ScenarioBuilder,
    seeds: usize,
}

fn workloads(clusters: usize, quick: bool) -> Vec<Workload> {
    let (scale, seeds) = if quick { (1, 1) } else { (4, 3) };
    let (machine, nodes) = (|| Scenario::machine(clusters), 8 * clusters);
    let random = |mix: &str, size: usize, accesses: usize| {
        let traffic = machine().set("traffic.mix", mix).set("traffic.sizes", size);
        traffic.set("traffic.accesses", accesses)
    };
    let both = "{ read = 1, write = 1 }";
    let far = (1..=32)
        .map(|step| (nodes - 1) / 32 * step)
        .flat_map(|node| [Op::write(node, 0, &[1; 8]), Op::read(node, 0, 8)]);
    let copied = 2048 * scale;
    let copy = |node| Op::dma(node, 0, (node + 8) % nodes, 0, copied);
    vec![
        Workload {
            name: "hot spot",
            about: format!(
                "One node of each of the other clusters reads 32 bytes of node 0, {} times.",
                2 * scale
            ),
            scenario: (8..nodes)
                .step_by(8)
                .fold(machine(), |all, node| all.node(node, vec![Op::read(0, 0, 32); 2 * scale])),
            seeds: 1,
        },
        Workload {
            name: "bursts",
            about: format!("Every master makes {} reads and writes of 128 bytes, to any node.", 2 * scale),
            scenario: random(both, 128, 2 * scale),
            seeds,
        },
        Workload {
            name: "words",
            about: format!("Every master makes {} reads and writes of 8 bytes, to any node.", 5 * scale),
            scenario: random(both, 8, 5 * scale),
            seeds,
        },
        Workload {
            name: "mostly local",
            about: format!(
                "Every master makes {} reads and writes of 32 bytes: 80% to its node, 15% to its cluster, 5% remote.",
                20 * scale
            ),
            scenario: random(both, 32, 20 * scale)
                .set("traffic.pattern", "locality")
                .set("traffic.locality", "{ node = 80, cluster = 15, remote = 5 }"),
            seeds,
        },
        Workload {
            name: "DMA",
            about: format!("One node of each cluster copies {copied} bytes to the next cluster."),
            scenario: (0..nodes).step_by(8).fold(machine(), |all, node| all.node(node, [copy(node)])),
            seeds: 1,
        },
        Workload {
            name: "one master",
            about: "Node 0 writes and reads 8 bytes in each of 32 other clusters, and nothing else runs."
                .into(),
            scenario: machine().node(0, far),
            seeds: 1,
        },
    ]
}

/// The runs of one workload: by version, then by seed.
struct Runs<'a> {
    workload: &'a Workload,
    reports: Vec<&'a [Report]>,
}

impl Runs<'_> {
    /// How many times as fast one version is as another, seed for seed.
    fn speed_up(&self, version: usize, over: usize) -> Estimate {
        let pairs = self.reports[over].iter().zip(self.reports[version]);
        Estimate::of(pairs.map(|(slow, fast)| slow.cycles() as f64 / fast.cycles() as f64))
            .unwrap_or_default()
    }

    fn add_rows(&self, table: &mut Table) {
        for (place, ((name, version), reports)) in VERSIONS.iter().zip(&self.reports).enumerate() {
            let mean =
                |figure: fn(&Report) -> f64| Estimate::of(reports.iter().map(figure)).map(|all| all.mean);
            let speed_up = self.speed_up(place, 0);
            table.push(row![
                "workload" => self.workload.name,
                "version" => *name,
                "synchronous" => version.sync_stages.is_none(),
                "clock_ratio" => version.clock_ratio,
                "parallel" => version.is_parallel,
                "cycles" => mean(|report| report.cycles() as f64),
                "speed_up" => speed_up.mean,
                "speed_up_ci95" => speed_up.ci95,
                "latency_mean" => mean(|report| report.latency().mean()),
                "bytes_per_cycle" => mean(|report| report.all_accesses().bytes as f64 / report.cycles() as f64),
                "retries" => mean(|report| report.all_accesses().retries as f64),
            ]);
        }
    }
}

/// The speed-up on each workload, as text.
fn listed(all: &[Runs<'_>], version: usize, over: usize) -> String {
    let one =
        |runs: &Runs<'_>| format!("{} {}", runs.workload.name, rounded(runs.speed_up(version, over).mean, 3));
    all.iter().map(one).collect::<Vec<_>>().join(", ")
}

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    measure(lab, CLUSTERS)
}

fn measure(lab: &Lab<'_>, clusters: usize) -> Result<(Table, Page), Stop> {
    let (workloads, mut scenarios) = (workloads(clusters, lab.quick), Vec::new());
    for workload in &workloads {
        for (_, version) in VERSIONS {
            let scenario = version.of(workload.scenario.clone()).build()?;
            for later in 0..workload.seeds {
                scenarios.push(reseeded(&scenario, later)?);
            }
        }
    }
    let reports = lab.map(&scenarios, |scenario| lab.run(scenario))?;
    let mut rest = &reports[..];
    let runs_of = |workload| {
        let &Workload { seeds, .. } = workload;
        let own = rest.split_off(..seeds * VERSIONS.len()).unwrap_or_default();
        Runs { workload, reports: own.chunks(seeds).collect() }
    };
    let all: Vec<Runs<'_>> = workloads.iter().map(runs_of).collect();
    let mut table = Table::default();
    all.iter().for_each(|runs| runs.add_rows(&mut table));
    let page = page(&all, &table);
    Ok((table, page))
}

fn page(all: &[Runs<'_>], table: &Table) -> Page {
    let mut page = Page::new(
        "The paper's proposals for future versions",
        format_args!(
            "Section 5 of Bronstein's paper proposes a synchronous bus, faster FIFOs and a more parallel \
             interface. Here each runs on the full machine of {CLUSTERS} clusters. A speed-up is the ratio of the \
             times that the same work takes, and a claim holds for a workload if it is at least {PAYS}."
        ),
    );
    let last = VERSIONS.len() - 1;
    for (claim, alone, others) in PROPOSALS {
        page.claim(
            claim,
            Verdict::of_cases(all.iter().map(|runs| runs.speed_up(alone, 0).mean >= PAYS)),
            format_args!(
                "Alone: {}. Added to the other two: {}.",
                listed(all, alone, 0),
                listed(all, last, others)
            ),
        );
    }
    page.finding(format_args!("All three together: {}.", listed(all, last, 0)));
    page.finding(format_args!(
        "The paper gives no timing for its bus. If synchronisers had one stage and not two, a synchronous bus \
         would give: {}.",
        listed(all, PROPOSALS[0].1, 1)
    ));

    let bars = |title: &str, series: &[(&str, usize, usize)]| {
        let bars = Bars::new(title, "speed-up", all.iter().map(|runs| runs.workload.name));
        series.iter().fold(bars, |bars, &(name, version, over)| {
            bars.with(name, all.iter().map(|runs| runs.speed_up(version, over)))
        })
    };
    let alone = PROPOSALS.map(|(_, alone, _)| (VERSIONS[alone].0, alone, 0));
    page.figure(
        "alone",
        bars("Each proposal alone, and all three", &[&alone[..], &[(VERSIONS[last].0, last, 0)]].concat()),
        "Against the paper's machine. A line is a 95% interval over seeds.",
    );
    page.figure(
        "added-last",
        bars(
            "Each proposal added to the other two",
            &PROPOSALS.map(|(_, alone, others)| (VERSIONS[alone].0, last, others)),
        ),
        "Against the machine that has the other two.",
    );
    page.heading("Workloads");
    all.iter().for_each(|runs| page.text(format_args!("{}: {}", runs.workload.name, runs.workload.about)));
    page.heading("Results");
    page.text("The parallel interface has 5 DMA blocks in flight and 4 reply buffers. Cycles are the buses', of 40 ns.");
    page.table(table);
    page
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workers;

    #[test]
    fn each_proposal_is_compared_alone_and_as_the_last_of_three() {
        let changes = |a: Version, b: Version| {
            [a.sync_stages != b.sync_stages, a.clock_ratio != b.clock_ratio, a.is_parallel != b.is_parallel]
        };
        for (place, (_, alone, others)) in PROPOSALS.into_iter().enumerate() {
            let only = [0, 1, 2].map(|other| other == place);
            assert_eq!(
                [changes(PAPER, VERSIONS[alone].1), changes(VERSIONS[others].1, ALL_THREE)],
                [only; 2]
            );
        }
    }

    #[test]
    fn on_a_small_machine_each_proposal_speeds_the_work_that_it_is_for() {
        let csv = measure(&Lab::new(Workers::default(), true), 5).unwrap().0.to_csv();
        assert_eq!(csv.lines().count(), 1 + 6 * VERSIONS.len());
        let speed_up = |row: &str| -> f64 {
            csv.lines()
                .find_map(|line| line.strip_prefix(row))
                .unwrap()
                .split(',')
                .nth(4)
                .unwrap()
                .parse()
                .unwrap()
        };
        for row in ["words,synchronous bus,", "one master,network clock x4,", "DMA,parallel interface,"] {
            assert!(speed_up(row) > PAYS, "{row}\n{csv}");
        }
        assert_eq!(["bursts,the paper's machine,", "one master,parallel interface,"].map(speed_up), [1.0; 2]);
    }
}
