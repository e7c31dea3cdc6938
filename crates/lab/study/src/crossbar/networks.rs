//! The networks that are compared, and the loads that they are given.

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_sweep::{Lab, Stop};

use super::formulas::System;

pub(super) const SIZES: [usize; 3] = [8, 64, 1024];
/// The longest message, which suits a circuit best.
pub(super) const PACKETS: usize = 140;
pub(super) const RADIX: usize = 64;
pub(super) const REQUEST_CYCLES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Network {
    Crossbar,
    Wormhole,
    StoreAndForward,
}

impl Network {
    pub fn name(self) -> &'static str {
        ["crossbar", "n-cube", "n-cube, store-and-forward"][self as usize]
    }

    pub fn of(self, nodes: usize) -> ScenarioBuilder {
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

    pub fn loaded(self, nodes: usize, packets: usize, load: f64, cycles: usize) -> ScenarioBuilder {
        let traffic = self.of(nodes).set("traffic.packets", packets).set("traffic.load", load);
        traffic.set("traffic.cycles", cycles).set("traffic.drain", cycles / 4)
    }
}

/// The cycles that a network takes to deliver a message between each pair, all offered at once.
pub(super) fn time(
    lab: &Lab<'_>,
    network: &ScenarioBuilder,
    packets: usize,
    pairs: impl IntoIterator<Item = (usize, usize)>,
) -> Result<f64, Stop> {
    let scenario =
        pairs.into_iter().fold(network.clone(), |all, (from, to)| all.message(0, from, to, packets));
    Ok(lab.run(&scenario.build()?)?.cycles() as f64)
}

pub(super) fn system(nodes: usize, packets: usize) -> System {
    System { nodes, radix: RADIX, request: REQUEST_CYCLES as f64, message: packets as f64 }
}

/// How long a steady load lasts. A small network needs longer to make as many messages.
pub(super) fn cycles(lab: &Lab<'_>, nodes: usize, packets: usize) -> usize {
    packets.max(40) * if lab.quick { 40 } else { 130 } * (64 / nodes).max(1)
}
