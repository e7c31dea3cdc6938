//! The conclusions again, with other times for a request and other FIFOs in the n-cube.

use multiplus_catalogue::ScenarioBuilder;
use multiplus_sweep::{Lab, Page, Row, Stop, Table, row};

use super::bandwidth::KEPT;
use super::formulas::System;
use super::networks::Network::{self, Crossbar, StoreAndForward, Wormhole};
use super::networks::{PACKETS, REQUEST_CYCLES, SIZES, cycles, system, time};
use super::speed_up::{Phases, QUOTED};
use crate::choices::{self, Choice, Trials, listed, yes_or_no};

const REQUEST: &str = "fabric.request_cycles";
const DEPTH: &str = "fabric.fifo_depth";
const CHOICES: [Choice; 4] =
    [Choice(REQUEST, 1), Choice(REQUEST, 16), Choice(DEPTH, 4), Choice(DEPTH, 2 * PACKETS)];
const LENGTHS: [usize; 2] = [PACKETS, 12];

/// A figure at each of [`SIZES`].
type BySize = [f64; 3];

struct Figures {
    /// The crossbar's speed over store-and-forward's at 8 nodes: for a message alone, and flooded.
    gains: [f64; 2],
    /// What each node of the crossbar accepts of a load of 1, in long messages.
    accepted: BySize,
    /// For each of [`LENGTHS`], what the crossbar accepts over what the n-cube does.
    leads: Vec<BySize>,
    /// The speed-up over that of formula 1.
    speed_up: BySize,
}

impl Network {
    /// The scenario with a choice, if this network has such a thing to choose.
    fn choosing(self, choice: Choice, scenario: ScenarioBuilder) -> ScenarioBuilder {
        match (self, choice) {
            (Crossbar, Choice(REQUEST, _)) | (Wormhole, Choice(DEPTH, _)) => choice.on(scenario),
            (StoreAndForward, Choice(DEPTH, depth)) => scenario.set(DEPTH, depth.max(PACKETS)),
            _ => scenario,
        }
    }
}

fn measure(lab: &Lab<'_>, choice: Choice) -> Result<Figures, Stop> {
    let flooded = |network: Network, nodes, packets| {
        let scenario =
            network.loaded(nodes, packets, 1.0, cycles(lab, nodes, packets)).set("traffic.drain", 0);
        let report = lab.run(&network.choosing(choice, scenario).build()?)?;
        Ok::<_, Stop>(report.measurement().map_or(0.0, |measured| measured.accepted))
    };
    let by_size = |figure: &(dyn Fn(usize) -> Result<f64, Stop> + Sync)| {
        lab.map(&SIZES, |&nodes| figure(nodes)).map(|all| [all[0], all[1], all[2]])
    };
    let idle = |network: Network, nodes| network.choosing(choice, network.of(nodes));
    let alone = |network| time(lab, &idle(network, 8), PACKETS, [(0, 7)]);
    let accepted = by_size(&|nodes| flooded(Crossbar, nodes, PACKETS))?;
    let lead = |packets| {
        by_size(&|nodes| Ok(flooded(Crossbar, nodes, packets)? / flooded(Wormhole, nodes, packets)?))
    };
    let request = choice.of(REQUEST).unwrap_or(REQUEST_CYCLES) as f64;
    Ok(Figures {
        gains: [
            alone(StoreAndForward)? / alone(Crossbar)?,
            accepted[0] / flooded(StoreAndForward, 8, PACKETS)?,
        ],
        accepted,
        leads: LENGTHS.into_iter().map(lead).collect::<Result<_, _>>()?,
        speed_up: by_size(&|nodes| {
            let efficiency = Phases::measure(lab, &idle(Crossbar, nodes), nodes)?.efficiency(1, QUOTED);
            Ok(nodes as f64 * efficiency / System { request, ..system(nodes, PACKETS) }.speed_up(1, QUOTED))
        })?,
    })
}

fn cells(what: &str, figures: BySize) -> Row {
    SIZES
        .into_iter()
        .zip(figures)
        .flat_map(|(nodes, figure)| row![format!("{what}, {nodes} nodes") => figure])
        .collect()
}

/// The sizes at which a figure is above `least`.
fn above(least: f64, figures: BySize) -> String {
    listed(SIZES.into_iter().zip(figures).filter(|&(_, figure)| figure > least).map(|(nodes, _)| nodes))
}

pub(super) fn run(lab: &Lab<'_>, _: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let others = if lab.quick { &CHOICES[..1] } else { &CHOICES };
    let trials = Trials::run(others, |choice| measure(lab, choice))?;
    choices::introduce(
        page,
        "Each network is offered a load of 1. Store-and-forward's FIFOs hold at least a message.",
    );
    trials.judge(
        page,
        "At 8 nodes, has it ten times the speed of store-and-forward?",
        |Figures { gains, .. }| {
            (
                yes_or_no(gains.iter().any(|&gain| gain > 10.0)),
                row!["gain alone" => gains[0], "gain flooded" => gains[1]],
            )
        },
    );
    trials.judge(
        page,
        "Is its bandwidth in proportion up to 1024 nodes?",
        |&Figures { accepted, .. }| {
            (yes_or_no(accepted[2] >= KEPT * accepted[0]), cells("accepted", accepted))
        },
    );
    for (place, packets) in LENGTHS.into_iter().enumerate() {
        let question = format!(
            "At how many nodes does it carry more than the n-cube, in messages of {packets} packets?"
        );
        trials.judge(page, question, |all| (above(1.0, all.leads[place]), cells("ratio", all.leads[place])));
    }
    trials.judge(page, "At how many nodes is the speed-up within a tenth of formula 1?", |all| {
        (above(0.9, all.speed_up), cells("ratio", all.speed_up))
    });
    Ok(())
}
