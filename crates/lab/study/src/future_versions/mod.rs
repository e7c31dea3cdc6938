//! The three improvements that Bronstein's paper proposes, alone and together, on the full machine.

mod pause;
mod workloads;

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_sweep::{Bars, Chart, Estimate, Lab, Page, Row, Series, Stop, Table, Verdict, rounded, row};
use multiplus_testbench::Op;

use self::pause::{DEFAULT, Run, Timing};
use self::workloads::{Workload, workloads};
use crate::choices::{self, Choice, Trials, listed};

const CLUSTERS: usize = 128;
/// A proposal *pays* on a workload if it makes it at least this many times as fast.
const PAYS: f64 = 1.1;
const PAUSES: [usize; 9] = [1, 8, DEFAULT, 64, 128, 256, 512, 768, 1024];
const QUICK_PAUSES: [usize; 3] = [DEFAULT, 128, 512];
const ONE_PAUSE: Choice = Choice("bus.retry_wait", DEFAULT);
/// The quick form has the first two.
const CHOICES: [Choice; 5] = [
    ONE_PAUSE,
    Choice("bus.sync_stages", 1),
    Choice("bus.sync_stages", 3),
    Choice("fabric.fifo_depth", 4),
    Choice("fabric.fifo_depth", 64),
];

/// A machine to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Version {
    is_synchronous: bool,
    clock_ratio: usize,
    is_parallel: bool,
}

const PAPER: Version = Version { is_synchronous: false, clock_ratio: 1, is_parallel: false };
const ALL_THREE: Version = Version { is_synchronous: true, clock_ratio: 4, is_parallel: true };

const VERSIONS: [(&str, Version); 9] = [
    ("the paper's machine", PAPER),
    ("synchronous bus", Version { is_synchronous: true, ..PAPER }),
    ("network clock x2", Version { clock_ratio: 2, ..PAPER }),
    ("network clock x4", Version { clock_ratio: 4, ..PAPER }),
    ("parallel interface", Version { is_parallel: true, ..PAPER }),
    ("all but the bus", Version { is_synchronous: false, ..ALL_THREE }),
    ("all but the clock", Version { clock_ratio: 1, ..ALL_THREE }),
    ("all but the interface", Version { is_parallel: false, ..ALL_THREE }),
    ("all three", ALL_THREE),
];
const LAST: usize = VERSIONS.len() - 1;

/// Each proposal's claim, and the places in [`VERSIONS`] of it alone and of the other two.
const PROPOSALS: [(&str, usize, usize); 3] = [
    ("A synchronous bus would shorten transactions significantly", 1, 5),
    ("Faster FIFOs would raise performance", 3, 6),
    ("More parallelism in the interface would raise performance", 4, 7),
];

impl Version {
    fn of(self, scenario: ScenarioBuilder) -> ScenarioBuilder {
        let (dma_blocks, reply_buffers) = if self.is_parallel { (5, 4) } else { (1, 1) };
        scenario
            .set("bus.synchronous", self.is_synchronous)
            .set("fabric.clock_ratio", self.clock_ratio)
            .set("interface.dma_blocks", dma_blocks)
            .set("interface.reply_buffers", reply_buffers)
    }
}

/// One workload on one version.
struct Case<'a> {
    workload: &'a Workload,
    version: Version,
    /// The first seed at each pause that was tried.
    survey: Vec<Timing>,
    default: Timing,
    best: Timing,
    /// The cycles of a remote read on an idle machine: at the default pause, and at the best.
    unloaded: [f64; 2],
}

fn pauses(lab: &Lab<'_>) -> &'static [usize] {
    if lab.quick { &QUICK_PAUSES } else { &PAUSES }
}

impl<'a> Case<'a> {
    fn measure(
        lab: &Lab<'_>,
        workload: &'a Workload,
        version: Version,
        clusters: usize,
    ) -> Result<Self, Stop> {
        let scenario = version.of(workload.scenario.clone());
        let survey = Timing::survey(lab, &scenario, pauses(lab))?;
        let default = survey.iter().find(|timing| timing.pause == DEFAULT).expect("it is always tried");
        let default = default.under(workload.seeds, lab, &scenario)?;
        // The first seed may have favoured a pause by chance.
        let best = match Timing::fastest(&survey) {
            timing if timing.pause == DEFAULT => default.clone(),
            timing => {
                Timing::fastest(&[default.clone(), timing.under(workload.seeds, lab, &scenario)?]).clone()
            }
        };
        let read = version.of(Scenario::machine(clusters).node(0, [Op::read(8 * clusters - 1, 0, 8)]));
        let unloaded =
            [Run::of(lab, &read, DEFAULT, 1)?.latency, Run::of(lab, &read, best.pause, 1)?.latency];
        Ok(Self { workload, version, survey, default, best, unloaded })
    }

    /// Its time with another choice, whose best pause is sought next to ours.
    fn with(&self, lab: &Lab<'_>, choice: Choice) -> Result<Timing, Stop> {
        // No question is asked of the clock x2.
        let is_moot = self.version.clock_ratio == 2
            || self.version.is_synchronous && choice.of("bus.sync_stages").is_some();
        if choice == ONE_PAUSE {
            return Ok(self.default.clone());
        } else if choice == Choice::OURS || is_moot {
            return Ok(self.best.clone());
        }
        let (all, reach) = (pauses(lab), usize::from(!lab.quick));
        let place = all.partition_point(|&pause| pause < self.best.pause);
        let near = &all[place.saturating_sub(reach)..all.len().min(place + reach + 1)];
        let scenario = choice.on(self.version.of(self.workload.scenario.clone()));
        Timing::fastest(&Timing::survey(lab, &scenario, near)?).under(self.workload.seeds, lab, &scenario)
    }

    fn row(&self, name: &str, paper: &Self) -> Row {
        let (speed_up, best) = (self.default.speed_up(&paper.default), self.best.speed_up(&paper.best));
        row![
            "workload" => self.workload.name,
            "version" => name,
            "synchronous" => self.version.is_synchronous,
            "clock_ratio" => self.version.clock_ratio,
            "parallel" => self.version.is_parallel,
            "cycles" => self.default.cycles(),
            "speed_up" => speed_up.mean,
            "speed_up_ci95" => speed_up.ci95,
            "latency_mean" => self.default.mean(|run| run.latency),
            "bytes_per_cycle" => self.default.mean(|run| run.bytes / run.cycles),
            "retries" => self.default.mean(|run| run.retries),
            "retry_wait" => DEFAULT,
            "unloaded_read" => self.unloaded[0],
            "best_retry_wait" => self.best.pause,
            "best_cycles" => self.best.cycles(),
            "best_speed_up" => best.mean,
            "best_speed_up_ci95" => best.ci95,
            "best_unloaded_read" => self.unloaded[1],
        ]
    }
}

/// The time of every case under one set of choices: by workload, then by version.
struct Times<'a> {
    workloads: &'a [Workload],
    timings: Vec<Timing>,
}

impl Times<'_> {
    /// How many times as fast one version is as another, on each workload.
    fn gains(&self, version: usize, over: usize) -> impl Iterator<Item = (&'static str, Estimate)> {
        let each = self.workloads.iter().zip(self.timings.chunks(VERSIONS.len()));
        each.map(move |(workload, timings)| (workload.name, timings[version].speed_up(&timings[over])))
    }

    fn text(&self, version: usize, over: usize) -> String {
        listed(self.gains(version, over).map(|(name, gain)| format!("{name} {}", rounded(gain.mean, 3))))
    }

    fn paying(&self, version: usize, over: usize) -> (String, Row) {
        let names = self.gains(version, over).filter(|(_, gain)| gain.mean >= PAYS).map(|(name, _)| name);
        (listed(names), self.gains(version, over).flat_map(|(name, gain)| row![name => gain.mean]).collect())
    }

    /// The workloads on which the bus gains more than either other proposal, and by what factor.
    fn bus_first(&self) -> (String, Row) {
        let [bus, clock, interface] = PROPOSALS.map(|(_, alone, _)| self.gains(alone, 0));
        let rival = clock.zip(interface).map(|(clock, interface)| clock.1.mean.max(interface.1.mean));
        let leads: Vec<_> = bus.zip(rival).map(|((name, bus), rival)| (name, bus.mean / rival)).collect();
        let names = leads.iter().filter(|(_, lead)| *lead > 1.0).map(|(name, _)| name);
        (listed(names), leads.iter().flat_map(|&(name, lead)| row![name => lead]).collect())
    }

    fn bars(&self, title: &str, series: &[(&str, usize, usize)]) -> Bars {
        let bars = Bars::new(title, "speed-up", self.workloads.iter().map(|workload| workload.name));
        series.iter().fold(bars, |bars, &(name, version, over)| {
            bars.with(name, self.gains(version, over).map(|(_, gain)| gain))
        })
    }
}

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    measure(lab, CLUSTERS)
}

fn measure(lab: &Lab<'_>, clusters: usize) -> Result<(Table, Page), Stop> {
    let workloads = &workloads(clusters, lab.quick)[..];
    let pairs: Vec<_> =
        workloads.iter().flat_map(|one| VERSIONS.map(|(_, version)| (one, version))).collect();
    let cases = lab.map(&pairs, |&(workload, version)| Case::measure(lab, workload, version, clusters))?;
    let times = |choice| Ok(Times { workloads, timings: lab.map(&cases, |case| case.with(lab, choice))? });
    let trials = Trials::run(if lab.quick { &CHOICES[..2] } else { &CHOICES }, times)?;

    let mut page = Page::new(
        "The paper's proposals for future versions",
        format_args!(
            "Section 5 of Bronstein's paper proposes a synchronous bus, faster FIFOs and a more parallel \
             interface. Here each runs on the full machine of {clusters} clusters. A speed-up is the ratio of the \
             times that the same work takes, and a proposal pays on a workload if it is at least {PAYS}. The paper \
             does not say how long a master pauses before it repeats a read, so on each workload each design has \
             the best bus.retry_wait of {}. Our default is {DEFAULT}.",
            listed(pauses(lab))
        ),
    );
    compare(trials.under(Choice::OURS), trials.under(ONE_PAUSE), &mut page);
    show_pauses(&cases, &mut page);
    choices::introduce(
        &mut page,
        "Figures are speed-ups, but for the first table's: the bus's over the next best.",
    );
    trials.judge(&mut page, "Where does the synchronous bus gain the most of the three?", Times::bus_first);
    for (_, alone, others) in PROPOSALS {
        let name = VERSIONS[alone].0;
        trials.judge(&mut page, format_args!("Where does the {name} pay alone?"), |one| one.paying(alone, 0));
        let question = format!("Where does the {name} pay when added to the other two?");
        trials.judge(&mut page, question, |one| one.paying(LAST, others));
    }

    let mut table = Table::default();
    for cases in cases.chunks(VERSIONS.len()) {
        VERSIONS.iter().zip(cases).for_each(|((name, _), case)| table.push(case.row(name, &cases[0])));
    }
    page.heading("Workloads");
    workloads.iter().for_each(|workload| page.text(format_args!("{}: {}", workload.name, workload.about)));
    page.heading("Results");
    page.text("The parallel interface has 5 DMA blocks in flight and 4 reply buffers. Cycles are the buses', of 40 ns.");
    page.table(&table);
    Ok((table, page))
}

fn compare(best: &Times<'_>, default: &Times<'_>, page: &mut Page) {
    let both = |version, over| {
        format!(
            "each design at its best pause: {}. With a pause of {DEFAULT} for all: {}.",
            best.text(version, over),
            default.text(version, over)
        )
    };
    for (claim, alone, others) in PROPOSALS {
        page.claim(
            claim,
            Verdict::of_cases(best.gains(alone, 0).map(|(_, gain)| gain.mean >= PAYS)),
            format_args!("Alone, {}\n  Added to the other two, {}", both(alone, 0), both(LAST, others)),
        );
    }
    page.finding(format_args!("All three together, {}", both(LAST, 0)));

    let alone = PROPOSALS.map(|(_, alone, _)| (VERSIONS[alone].0, alone, 0));
    let alone = [&alone[..], &[(VERSIONS[LAST].0, LAST, 0)]].concat();
    let added = PROPOSALS.map(|(_, alone, others)| (VERSIONS[alone].0, LAST, others));
    for (name, title, series, caption) in [
        (
            "alone",
            "Each alone, and all three",
            &alone[..],
            "Against the paper's machine. A line is a 95% interval over seeds.",
        ),
        ("added-last", "Each added to the other two", &added, "Against the machine that has the other two."),
    ] {
        page.figure(name, best.bars(&format!("{title}: best pauses"), series), caption);
        let title = format!("{title}: a pause of {DEFAULT}");
        page.figure(&format!("{name}-default-pause"), default.bars(&title, series), caption);
    }
}

/// What the pause gains under load, and what it costs a read that has the machine to itself.
fn show_pauses(cases: &[Case<'_>], page: &mut Page) {
    let shown = [0, PROPOSALS[0].1, LAST];
    for version in shown {
        let own = || cases.iter().skip(version).step_by(VERSIONS.len());
        let gain = |case: &Case<'_>| case.default.cycles() / case.best.cycles();
        let most = own().max_by(|a, b| gain(a).total_cmp(&gain(b))).expect("there are workloads");
        page.finding(format_args!(
            "Best pauses of {}: {}. The most is gained on {}, in {:.0} cycles against {:.0}, and with that pause an \
             unloaded remote read takes {:.0} cycles against {:.0}.",
            VERSIONS[version].0.replace("synchronous", "the synchronous"),
            listed(own().map(|case| format!("{} {}", case.workload.name, case.best.pause))),
            most.workload.name,
            most.best.cycles(),
            most.default.cycles(),
            most.unloaded[1],
            most.unloaded[0]
        ));
    }
    page.heading("The pause");
    for cases in cases.chunks(VERSIONS.len()).filter(|cases| cases[0].default.mean(|run| run.retries) > 0.0) {
        let series = shown.map(|version| {
            let marks = cases[version].survey.iter().map(|timing| (timing.pause as f64, timing.cycles()));
            Series::new(VERSIONS[version].0, marks)
        });
        let name = cases[0].workload.name;
        page.figure(
            &format!("pause-{}", name.replace(' ', "-")),
            Chart::new(name, "bus.retry_wait, cycles", "cycles for the work")
                .doubling_x()
                .log_y()
                .with(series),
            "One seed. A curve ends once longer pauses only add idle time.",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use multiplus_sweep::Workers;

    #[test]
    fn each_proposal_is_compared_alone_and_as_the_last_of_three() {
        let changes = |a: Version, b: Version| {
            [
                a.is_synchronous != b.is_synchronous,
                a.clock_ratio != b.clock_ratio,
                a.is_parallel != b.is_parallel,
            ]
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
    fn on_a_small_machine_each_proposal_speeds_its_work_and_a_long_pause_takes_from_the_buss_gain() {
        let (table, page) = measure(&Lab::new(Workers::default(), true), 5).unwrap();
        let csv = table.to_csv();
        assert_eq!(csv.lines().count(), 1 + 6 * VERSIONS.len());
        let cell = |row: &str, column: &str| -> f64 {
            let place = table.columns().iter().position(|name| name == column).unwrap();
            csv.lines()
                .find(|line| line.starts_with(row))
                .unwrap()
                .split(',')
                .nth(place)
                .unwrap()
                .parse()
                .unwrap()
        };
        for row in ["words,synchronous bus,", "one master,network clock x4,", "DMA,parallel interface,"] {
            assert!(cell(row, "speed_up").min(cell(row, "best_speed_up")) > PAYS, "{row}\n{csv}");
        }
        assert_eq!(cell("one master,parallel interface,", "best_speed_up"), 1.0);
        let (paper, bus) = ("words,the paper's machine,", "words,synchronous bus,");
        assert!(cell(bus, "best_speed_up") < 0.8 * cell(bus, "speed_up"), "{csv}");
        assert_eq!(cell(paper, "best_retry_wait"), 512.0);
        assert!(cell(paper, "unloaded_read") < 200.0 && cell(paper, "best_unloaded_read") > 512.0);
        assert!(page.summary.contains(&format!("read takes {} cycles", cell(paper, "best_unloaded_read"))));
    }
}
