//! Formulas 14 to 17 and 19, and the claim that bandwidth is in proportion to the number of nodes.

use multiplus_sweep::{Chart, Lab, Page, Series, Stop, Table, Verdict, row};

use super::networks::{Network, PACKETS, RADIX, cycles, system};

const NODES: [usize; 8] = [8, 16, 32, 64, 128, 256, 512, 1024];
/// The chances that a node makes a request in a period.
const CHANCES: [f64; 2] = [1.0, 0.25];
/// The paper's period runs from a request to the end of its message: here, of one that is alone at level 1.
const PERIOD: f64 = PACKETS as f64 + 8.0;
/// Bandwidth is in proportion if each node keeps this share of what it has among 8.
pub(super) const KEPT: f64 = 0.75;

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Crossbar,
    FastBus,
    Local,
    Cube,
}

impl Variant {
    const ALL: [Self; 4] = [Self::Crossbar, Self::FastBus, Self::Local, Self::Cube];

    fn name(self) -> &'static str {
        ["crossbar", "crossbar, requests of 1 cycle", "crossbar, all traffic within 64 nodes", "n-cube"]
            [self as usize]
    }
}

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let cases = CHANCES
        .into_iter()
        .flat_map(|chance| Variant::ALL.map(|one| NODES.map(|nodes| (chance, one, nodes))));
    let cases: Vec<_> = cases.flatten().collect();
    let scenario = |&(chance, variant, nodes): &(f64, Variant, usize)| {
        let network = if variant == Variant::Cube { Network::Wormhole } else { Network::Crossbar };
        let load = chance * PACKETS as f64 / PERIOD;
        let scenario =
            network.loaded(nodes, PACKETS, load, cycles(lab, nodes, PACKETS)).set("traffic.drain", 0);
        match variant {
            Variant::FastBus => scenario.set("fabric.request_cycles", 1).build(),
            Variant::Local => scenario.set("traffic.partitions", nodes.div_ceil(RADIX)).build(),
            _ => scenario.build(),
        }
    };
    let points = lab.points(&cases.iter().map(scenario).collect::<Result<Vec<_>, _>>()?, 1)?;
    let mut measured = Vec::new();
    for (&(chance, variant, nodes), point) in cases.iter().zip(&points) {
        let (accepted, count) = (point.accepted().map_or(0.0, |accepted| accepted.mean), nodes as f64);
        let (bandwidth, formula) =
            (accepted * count * PERIOD / PACKETS as f64, system(nodes, PACKETS).bandwidth(chance));
        measured.push(bandwidth);
        table.push(row![
            "experiment" => "bandwidth",
            "network" => variant.name(),
            "nodes" => nodes,
            "packets" => PACKETS,
            "accepted" => accepted,
            "request_chance" => chance,
            "bandwidth" => bandwidth,
            "formula_16" => formula,
            "utilisation" => bandwidth / count,
            "formula_17" => formula / count,
            "acceptance" => point.offered().map(|offered| accepted / offered.mean),
            "formula_19" => formula / (chance * count),
        ]);
    }

    let curves: Vec<&[f64]> = measured.chunks(NODES.len()).take(Variant::ALL.len()).collect();
    let last = NODES.len() - 1;
    let kept =
        |curve: &[f64], place: usize| curve[place] / NODES[place] as f64 / (curve[0] / NODES[0] as f64);
    let reach =
        |curve: &[f64]| NODES[(0..=last).take_while(|&place| kept(curve, place) >= KEPT).last().unwrap_or(0)];
    let [own, fast, local, cube] = [0, 1, 2, 3].map(|variant| curves[variant]);
    page.claim(
        "Bandwidth is in proportion to the number of nodes",
        Verdict::of(reach(own) == NODES[last]),
        format_args!(
            "Under uniform traffic it is so up to {} nodes, or {} with requests of 1 cycle. The requests accepted in a \
             period are {:.1} at 8 nodes, {:.1} at 64 and {:.1} at 1024, where formula 16 gives {:.0} and the n-cube \
             {:.0}. If no message leaves its crossbar of 64, 1024 nodes have {:.0}.",
            reach(own),
            reach(fast),
            own[0],
            own[3],
            own[last],
            system(NODES[last], PACKETS).bandwidth(1.0),
            cube[last],
            local[last]
        ),
    );
    page.heading("Bandwidth");
    page.text(format_args!(
        "Formula 15 is read as E(k) = N(Nᵏ − (N − 1)ᵏ)/Nᵏ for N nodes, so that 14 and 16 give B = N(1 − (1 − p/N)ᴺ). \
         Formula 17 is then B/N, and 19 is B/(pN). They count clashes at destinations alone: not the bus, nor the three \
         channels between levels. A period is {PERIOD} cycles, the life of one message of {PACKETS} packets."
    ));
    for (chance, curves) in CHANCES.into_iter().zip(measured.chunks(Variant::ALL.len() * NODES.len())) {
        let counts = NODES.map(|nodes| nodes as f64);
        let series = Variant::ALL.into_iter().zip(curves.chunks(NODES.len()));
        let series =
            series.map(|(one, curve)| Series::new(one.name(), counts.into_iter().zip(curve.iter().copied())));
        let formula = NODES.map(|nodes| (nodes as f64, system(nodes, PACKETS).bandwidth(chance)));
        let chart =
            Chart::new(format_args!("Bandwidth at p = {chance}"), "nodes", "requests accepted in a period");
        page.figure(
            &format!("bandwidth-{}", 100.0 * chance),
            chart.doubling_x().log_y().with(series).with([Series::new("formula 16", formula).dashed()]),
            "In each period, each node makes p requests on average.",
        );
    }
    Ok(())
}
