//! Delay against load: the crossbar, the n-cube, and formulas 11 to 13.

use multiplus_sweep::{Chart, Estimate, Lab, Mark, Page, Point, Series, Stop, Table, rounded, row};

use super::formulas::System;
use super::networks::{Network, PACKETS, SIZES, cycles, system};

const LENGTHS: [usize; 2] = [PACKETS, 12];
const NETWORKS: [Network; 2] = [Network::Crossbar, Network::Wormhole];
/// The loads, as shares of that at which a bus or a channel of the crossbar is always busy.
const SHARES: [f64; 8] = [0.1, 0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9];
/// The place among those at which the findings are given.
const HALF: usize = 3;
/// Further loads, where the crossbar cannot follow.
const BEYOND: [f64; 5] = [0.05, 0.1, 0.2, 0.3, 0.45];

type Formula = fn(System, f64) -> Option<f64>;
const FORMULAS: [(&str, Formula); 3] =
    [("11", System::delay_11), ("12", System::delay_12), ("13", System::delay_13)];

/// The paper's delay counts the cycles of both the request and the last packet.
fn delay(point: &Point) -> Option<Estimate> {
    point.latency().map(|latency| Estimate { mean: latency.mean + 1.0, ..latency })
}

fn curve(lab: &Lab<'_>, network: Network, nodes: usize, packets: usize) -> Result<Vec<(f64, Point)>, Stop> {
    let capacity = system(nodes, packets).capacity();
    let beyond = BEYOND.into_iter().filter(|&load| load > capacity && network != Network::Crossbar);
    let loads: Vec<f64> = SHARES.map(|share| share * capacity).into_iter().chain(beyond).collect();
    let scenarios =
        loads.iter().map(|&load| network.loaded(nodes, packets, load, cycles(lab, nodes, packets)).build());
    let points = lab.points(&scenarios.collect::<Result<Vec<_>, _>>()?, if lab.quick { 1 } else { 3 })?;
    Ok(loads.into_iter().zip(points).collect())
}

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    page.heading("Delay");
    page.text(
        "In formula 11 a bus's messages are its requests, the command takes a cycle at each level, and t_sm is 1 + 2i \
         cycles. Each ρ is worked out from the load, and the delay is averaged over the levels at which circuits turn. \
         Formulas 12 and 13 hold for one level, and have one ρ, for which the busier of bus and channel is taken.",
    );
    let mut findings = Vec::new();
    for (nodes, packets) in SIZES.into_iter().flat_map(|nodes| LENGTHS.map(|packets| (nodes, packets))) {
        let (system, mut series, mut at_half) = (system(nodes, packets), Vec::new(), Vec::new());
        for network in NETWORKS {
            let curve = curve(lab, network, nodes, packets)?;
            for (load, point) in &curve {
                let mut row = row![
                    "experiment" => "delay",
                    "network" => network.name(),
                    "nodes" => nodes,
                    "packets" => packets,
                    "load" => *load,
                    "accepted" => point.accepted().map(|accepted| accepted.mean),
                    "delay" => delay(point).map(|delay| delay.mean),
                    "saturated" => point.saturation(),
                ];
                for (number, formula) in FORMULAS.into_iter().filter(|_| network == Network::Crossbar) {
                    row.extend(row![format!("formula_{number}") => formula(system, *load)]);
                }
                table.push(row);
            }
            let unsaturated = curve.iter().take_while(|(_, point)| !point.is_saturated()).count();
            let mark = |(x, point): &(f64, Point)| {
                Some(Mark { x: *x, y: delay(point)?, saturation: point.saturation() })
            };
            series.push(Series::new(network.name(), curve.iter().take(unsaturated + 1).filter_map(mark)));
            let (name, point) = (network.name(), &curve[HALF].1);
            at_half.push(match (point.saturation().decided(), delay(point)) {
                (Some(false), Some(delay)) => format!("{name} {:.0}", delay.mean),
                (None, Some(delay)) => format!("{name} {:.0} (saturation inconclusive)", delay.mean),
                _ => format!("{name} saturated"),
            });
        }
        let loads = SHARES.map(|share| share * system.capacity());
        for (number, formula) in FORMULAS {
            let Some(figure) = formula(system, loads[HALF]) else { continue };
            let marks = loads.into_iter().filter_map(|load| Some((load, formula(system, load)?)));
            series.push(Series::new(format_args!("formula {number}"), marks).dashed());
            at_half.push(format!("formula {number} gives {figure:.0}"));
        }
        let title = format!("{nodes} nodes, messages of {packets} packets");
        let chart = Chart::new(title, "offered load, packets per node per cycle", "mean delay, cycles");
        page.figure(&format!("delay-{nodes}-{packets}"), chart.log_x().log_y().with(series), Mark::KEY);
        if packets == PACKETS {
            findings.push(format!(
                "{nodes} nodes at a load of {}: {}.",
                rounded(loads[HALF], 3),
                at_half.join(", ")
            ));
        }
    }
    page.finding(format_args!(
        "Delay of {PACKETS} packets in cycles, at half of what the crossbar's buses and channels could carry. {}",
        findings.join(" ")
    ));
    Ok(())
}
