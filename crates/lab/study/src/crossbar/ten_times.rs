//! The claim of more than ten times store-and-forward's speed at 8 nodes.

use multiplus_sweep::{Chart, Lab, Page, Series, Stop, Table, Verdict, row};

use super::networks::{Network, PACKETS, SIZES, cycles, time};

const LENGTHS: [usize; 6] = [4, 8, 12, 28, 68, PACKETS];
const RIVALS: [Network; 2] = [Network::StoreAndForward, Network::Crossbar];

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let cases: Vec<_> = SIZES.into_iter().flat_map(|nodes| LENGTHS.map(|packets| (nodes, packets))).collect();
    let times = lab.map(&cases, |&(nodes, packets)| {
        let [stored, crossbar] =
            RIVALS.map(|network| time(lab, &network.of(nodes), packets, [(0, nodes - 1)]));
        Ok([stored?, crossbar?])
    })?;
    for (&(nodes, packets), times) in cases.iter().zip(&times) {
        for (network, &time) in RIVALS.into_iter().zip(times) {
            table.push(row![
                "experiment" => "alone", "network" => network.name(), "nodes" => nodes, "packets" => packets, "delay" => time
            ]);
        }
    }
    let flooded = RIVALS.map(|network| network.loaded(8, PACKETS, 1.0, cycles(lab, 8, PACKETS)).build());
    let points = lab.points(&flooded.into_iter().collect::<Result<Vec<_>, _>>()?, 1)?;
    let [stored, crossbar] =
        [0, 1].map(|rival| points[rival].accepted().map_or(0.0, |accepted| accepted.mean));
    for (network, accepted) in RIVALS.into_iter().zip([stored, crossbar]) {
        table.push(row![
            "experiment" => "flooded", "network" => network.name(), "nodes" => 8_usize, "packets" => PACKETS, "accepted" => accepted
        ]);
    }

    let gains: Vec<Vec<f64>> = times
        .chunks(LENGTHS.len())
        .map(|times| times.iter().map(|[stored, own]| stored / own).collect())
        .collect();
    let best: Vec<f64> = gains.iter().map(|gains| gains.iter().copied().fold(0.0, f64::max)).collect();
    page.claim(
        "At 8 nodes it has more than ten times the speed of store-and-forward",
        Verdict::of_cases([best[0] > 10.0, crossbar / stored > 10.0]),
        format_args!(
            "A message alone is {:.1} to {:.1} times as fast, by its length, as the n-cube has only 4 links to store \
             it on. Offered a load of 1, the crossbar accepts {crossbar:.2} against {stored:.2}. The gain alone \
             reaches {:.1} at {} nodes, and {:.1} at {}.",
            gains[0][0], best[0], best[1], SIZES[1], best[2], SIZES[2]
        ),
    );
    page.heading("Against store-and-forward");
    let series = SIZES.into_iter().zip(gains).map(|(nodes, gains)| {
        Series::new(
            format_args!("{nodes} nodes"),
            LENGTHS.map(|packets| packets as f64).into_iter().zip(gains),
        )
    });
    let claimed =
        Series::new("the claim, for 8 nodes", [(LENGTHS[0] as f64, 10.0), (PACKETS as f64, 10.0)]).dashed();
    let chart = Chart::new("A message alone", "packets", "store-and-forward's time ÷ the crossbar's");
    page.figure(
        "ten-times",
        chart.doubling_x().with(series).with([claimed]),
        "Store-and-forward is in hardware here. The paper does not describe the one that it measured.",
    );
    Ok(())
}
