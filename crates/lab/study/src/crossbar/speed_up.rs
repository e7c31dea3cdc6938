//! Speed-up and efficiency, by formulas 1 to 4 and with the communication timed on the hardware.

use multiplus_catalogue::ScenarioBuilder;
use multiplus_sweep::{Chart, Lab, Page, Series, Stop, Table, Verdict, row};

use super::networks::{Network, PACKETS, SIZES, system, time};

const NETWORKS: [Network; 2] = [Network::Crossbar, Network::Wormhole];
/// The cycles of work in each step of each node.
const GRAINS: [f64; 6] = [1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
/// The grain at which the findings are given.
pub(super) const QUOTED: f64 = 1e4;
/// One step is formulas 1 and 2; more are 3 and 4.
const STEPS: [usize; 2] = [1, 10];

/// The cycles that each phase of a task's communication takes.
#[derive(Clone, Copy)]
pub(super) struct Phases {
    scatter: f64,
    exchange: f64,
    gather: f64,
}

impl Phases {
    pub fn measure(lab: &Lab<'_>, network: &ScenarioBuilder, nodes: usize) -> Result<Self, Stop> {
        Ok(Self {
            scatter: time(lab, network, PACKETS, (1..nodes).map(|node| (0, node)))?,
            exchange: time(lab, network, PACKETS, (0..nodes).map(|node| (node, (node + 1) % nodes)))?,
            gather: time(lab, network, PACKETS, (1..nodes).map(|node| (node, 0)))?,
        })
    }

    /// The phases follow one another, as in the formulas.
    pub fn efficiency(self, steps: usize, grain: f64) -> f64 {
        let work = steps as f64 * grain;
        work / (self.scatter + work + (steps - 1) as f64 * self.exchange + self.gather)
    }
}

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let cases: Vec<_> =
        SIZES.into_iter().flat_map(|nodes| NETWORKS.map(|network| (nodes, network))).collect();
    let phases = lab.map(&cases, |&(nodes, network)| Phases::measure(lab, &network.of(nodes), nodes))?;
    let formula = |nodes: usize, steps, grain| system(nodes, PACKETS).speed_up(steps, grain);
    for (&(nodes, network), phases) in cases.iter().zip(&phases) {
        for (steps, grain) in STEPS.into_iter().flat_map(|steps| GRAINS.map(|grain| (steps, grain))) {
            let liu = (network == Network::Crossbar).then(|| formula(nodes, steps, grain));
            table.push(row![
                "experiment" => "speed-up",
                "network" => network.name(),
                "nodes" => nodes,
                "packets" => PACKETS,
                "steps" => steps,
                "grain" => grain,
                "scatter" => phases.scatter,
                "exchange" => phases.exchange,
                "gather" => phases.gather,
                "speed_up" => nodes as f64 * phases.efficiency(steps, grain),
                "formula_1_3" => liu,
                "efficiency" => phases.efficiency(steps, grain),
                "formula_2_4" => liu.map(|speed_up| speed_up / nodes as f64),
            ]);
        }
    }

    let by_size = || SIZES.into_iter().zip(phases.chunks(NETWORKS.len()));
    let speed_up = |nodes: usize, phases: Phases| nodes as f64 * phases.efficiency(1, QUOTED);
    let figures = by_size().map(|(nodes, phases)| {
        let (own, cube) = (speed_up(nodes, phases[0]), speed_up(nodes, phases[1]));
        format!("{nodes} nodes {own:.1} (formula {:.1}, n-cube {cube:.1})", formula(nodes, 1, QUOTED))
    });
    page.claim(
        "Formulas 1 to 4 give the speed-up, to within a tenth",
        Verdict::of_cases(by_size().map(|(nodes, phases)| speed_up(nodes, phases[0]) > 0.9 * formula(nodes, 1, QUOTED))),
        format_args!(
            "With one step of {QUOTED} cycles: {}. The formulas share the task's data among all the paths, but \
             the node that holds them has three.",
            figures.collect::<Vec<_>>().join(", ")
        ),
    );
    page.heading("Speed-up and efficiency");
    page.text(format_args!(
        "Node 0 sends every other node {PACKETS} packets, and gets as many back. Between steps, each sends as many to \
         the next. These phases are timed on the hardware and added to the work. Formula 1 is read with the plus sign \
         that 2 has, and t_b and t_r as the times of all the data; 4 divides by the number of nodes; and the exchange \
         term of 3 and 4 is one message for each step but the last."
    ));
    for steps in STEPS {
        let series = by_size().enumerate().flat_map(|(colour, (nodes, phases))| {
            let measured = GRAINS.map(|grain| (grain, phases[0].efficiency(steps, grain)));
            let liu = GRAINS.map(|grain| (grain, formula(nodes, steps, grain) / nodes as f64));
            let formula = Series::new(format_args!("{nodes} nodes, formula"), liu).dashed();
            [Series::new(format_args!("{nodes} nodes"), measured), formula]
                .map(|series| series.colour(colour))
        });
        let title =
            if steps == 1 { "One step: formula 2".into() } else { format!("{steps} steps: formula 4") };
        let chart =
            Chart::new(title, "grain, cycles of work in a step", "efficiency of the crossbar").log_x();
        page.figure(&format!("efficiency-{steps}"), chart.with(series), "Speed-up is this times the nodes.");
    }
    Ok(())
}
