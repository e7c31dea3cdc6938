//! Liu's programmed crossbar, against the n-cube and against the paper's formulas.

mod bandwidth;
mod choices;
mod delay;
mod formulas;
mod speed_up;
mod ten_times;

use multiplus_testbench::{Scenario, ScenarioBuilder};

use self::formulas::System;
use crate::Stop;
use crate::lab::Lab;
use crate::page::Page;
use crate::table::Table;

const SIZES: [usize; 3] = [8, 64, 1024];
/// The longest message, which suits a circuit best.
const PACKETS: usize = 140;
const RADIX: usize = 64;
const REQUEST_CYCLES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Network {
    Crossbar,
    Wormhole,
    StoreAndForward,
}

impl Network {
    fn name(self) -> &'static str {
        ["crossbar", "n-cube", "n-cube, store-and-forward"][self as usize]
    }

    fn of(self, nodes: usize) -> ScenarioBuilder {
        let fabric = Scenario::fabric(nodes);
        match self {
            Self::Crossbar => {
                let crossbar = fabric.set("fabric.topology", "crossbar");
                crossbar.set("fabric.radix", RADIX).set("fabric.request_cycles", REQUEST_CYCLES)
            }
            Self::Wormhole => fabric,
            Self::StoreAndForward => {
                fabric.set("fabric.switching", "store-and-forward").set("fabric.fifo_depth", 2 * PACKETS)
            }
        }
    }

    fn loaded(self, nodes: usize, packets: usize, load: f64, cycles: usize) -> ScenarioBuilder {
        let traffic = self.of(nodes).set("traffic.packets", packets).set("traffic.load", load);
        traffic.set("traffic.cycles", cycles).set("traffic.drain", cycles / 4)
    }
}

/// The cycles that a network takes to deliver a message between each pair, all offered at once.
fn time(
    lab: &Lab<'_>,
    network: &ScenarioBuilder,
    packets: usize,
    pairs: impl IntoIterator<Item = (usize, usize)>,
) -> Result<f64, Stop> {
    let scenario =
        pairs.into_iter().fold(network.clone(), |all, (from, to)| all.message(0, from, to, packets));
    Ok(lab.run(&scenario.build()?)?.cycles() as f64)
}

fn system(nodes: usize, packets: usize) -> System {
    System { nodes, radix: RADIX, request: REQUEST_CYCLES as f64, message: packets as f64 }
}

/// How long a steady load lasts. A small network needs longer to make as many messages.
fn cycles(lab: &Lab<'_>, nodes: usize, packets: usize) -> usize {
    packets.max(40) * if lab.quick { 40 } else { 130 } * (64 / nodes).max(1)
}

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let mut table = Table::default();
    let mut page = Page::new(
        "The programmed crossbar",
        format_args!(
            "Liu's crossbars of up to {RADIX} nodes, with requests of {REQUEST_CYCLES} cycles, against the paper's \
             claims and formulas, and against the wormhole n-cube with FIFOs of 16. Channels and links both carry \
             a packet in a cycle."
        ),
    );
    for part in [ten_times::run, bandwidth::run, delay::run, speed_up::run, choices::run] {
        part(lab, &mut table, &mut page)?;
    }
    page.finding(
        "Left out, for want of a sound reading: formula 18, the response time, and the permutation count in \
         formulas 3 and 4.",
    );
    Ok((table, page))
}
