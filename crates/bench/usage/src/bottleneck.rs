//! What limits a run.
//!
//! By Little's law, the work that stands at a place on average is the time that is spent there. A bus can be granted all
//! the time and yet delay nobody much, as when it is kept busy by repeats. So on a machine the longest queue decides.

use std::fmt;

use crate::figures::spread;
use crate::{BusUsage, NetworkUsage, Usage};

/// Less work than this at a place is only what is being served there.
const QUEUE: f64 = 1.0;
/// A link that carries or is offered a packet for this share of the time is full.
const FULL: f64 = 0.75;
/// A link that is stalled for this share of the time is blocked.
const BLOCKED: f64 = 0.25;

/// The place that limits a run. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bottleneck {
    /// Its scope in a waveform, unless nothing limits the run.
    pub block: Option<String>,
    /// The figures that show it.
    pub evidence: String,
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.block.as_deref().unwrap_or("none"), self.evidence)
    }
}

fn of_network(NetworkUsage { name, ports, links, .. }: &NetworkUsage) -> Bottleneck {
    // A link that is full without being stalled is where the stalls come from. Routing stalls any link a little.
    let busiest = spread(links, |link| link.used - link.stalled / 100.0).1;
    let (used, stalled) = (100.0 * busiest.used, spread(&links[..*ports], |link| link.stalled).0);
    let place = format!("level {} line {}", busiest.level, busiest.line);
    let (is_limited, evidence) = match () {
        () if busiest.used >= FULL => {
            (true, format!("the link of {place} carries a packet in {used:.1}% of cycles"))
        }
        () if stalled >= BLOCKED => (
            true,
            format!(
                "messages block each other in its switches. Sources are stalled in {:.1}% of cycles, though no link is over {used:.1}% used",
                100.0 * stalled
            ),
        ),
        () => (
            false,
            format!(
                "no link is over {used:.1}% used, and sources are stalled in {:.1}% of cycles",
                100.0 * stalled
            ),
        ),
    };
    Bottleneck { block: is_limited.then(|| name.clone()), evidence }
}

fn time_of(bus: &BusUsage) -> String {
    let [used, useful, refused, serving] =
        [bus.used, bus.useful, bus.refused, bus.serving].map(|share| 100.0 * share);
    format!("{used:.1}% used: {useful:.1}% useful, {refused:.1}% refused and {serving:.1}% serving")
}

impl Usage {
    /// A bare fabric's busiest link, or the place of a machine at which most work stands.
    pub fn bottleneck(&self) -> Bottleneck {
        if self.buses.is_empty() {
            return of_network(&self.networks[0]);
        }
        let work = |bus: &BusUsage| {
            [bus.waiting + bus.used, bus.interface.received_mean, bus.interface.outgoing_mean]
        };
        let longest = |bus: &BusUsage| work(bus).into_iter().fold(0.0, f64::max);
        let bus = spread(&self.buses, longest).1;
        let (most, [on_bus, received, _], interface) = (longest(bus), work(bus), &bus.interface.name);
        let side = self.buses.iter().position(|other| other.name == bus.name).unwrap_or(0) % 2;
        // These tell one hot place from many that are alike.
        let peers = Vec::from_iter(self.buses.iter().skip(side).step_by(2));
        let usual = |figure: fn(&BusUsage) -> f64| spread(&peers, |bus| figure(bus)).0;
        let (block, evidence) = match () {
            () if most <= QUEUE => {
                (None, format!("no bus or interface has over {most:.2} accesses on average"))
            }
            () if most == on_bus => {
                let (own, usual, time) = (bus.waiting, usual(|bus| bus.waiting), time_of(bus));
                (
                    Some(&bus.name),
                    format!(
                        "{own:.2} masters wait for it on average, and {usual:.2} for the mean bus. It is {time}"
                    ),
                )
            }
            () if most == received => {
                let (usual, time) = (usual(|bus| bus.interface.received_mean), time_of(bus));
                let held = format!(
                    "its receive memory holds {most:.2} transactions on average, and the mean one {usual:.2}"
                );
                (Some(interface), format!("{held}. It serves one at a time, on a bus that is {time}"))
            }
            () => {
                let (usual, network) =
                    (usual(|bus| bus.interface.outgoing_mean), of_network(&self.networks[side]).evidence);
                let held = format!(
                    "{most:.2} messages wait for its link on average, and {usual:.2} for the mean link"
                );
                (Some(interface), format!("{held}. In its network, {network}"))
            }
        };
        Bottleneck { block: block.cloned(), evidence }
    }
}
