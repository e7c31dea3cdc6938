//! Each traffic pattern on the bare fabric, against the bound that its busiest link sets.

use std::collections::BTreeSet;

use multiplus_catalogue::Scenario;
use multiplus_route::Cube;
use multiplus_sweep::{Bars, Chart, Lab, Mark, Page, Point, Series, Stop, Table, Verdict, row};
use multiplus_testbench::Saturation;

use crate::choices::{self, Choice, Trials, yes_or_no};

const PORTS: usize = 128;
const PATTERNS: [&str; 7] =
    ["uniform", "neighbour", "tornado", "bit-complement", "shuffle", "transpose", "bit-reverse"];
const LOADS: [f64; 14] = [0.01, 0.03, 0.05, 0.08, 0.11, 0.15, 0.2, 0.3, 0.4, 0.45, 0.55, 0.7, 0.85, 1.0];
/// A switch takes a cycle to route each message of 12 packets.
const LINK_RATE: f64 = 12.0 / 13.0;
/// A load is at a bound if it is within this share of it.
const NEAR: f64 = 0.02;
const DEPTHS: [usize; 4] = [1, 2, 4, 64];

/// How many sources' worth of traffic the busiest link carries.
fn sharing(lab: &Lab<'_>, pattern: &str, cube: Cube) -> Result<usize, Stop> {
    if pattern == "uniform" {
        return Ok(1);
    }
    let one_each =
        Scenario::fabric(PORTS).set("traffic.pattern", pattern).set("traffic.messages", 1).build()?;
    let mut pairs = BTreeSet::new();
    lab.watch(&one_each, |bench| pairs.extend(bench.deliveries().iter().map(|one| (one.from, one.to))))?;
    let mut flows = vec![0; cube.links()];
    for hop in pairs.into_iter().flat_map(|(from, to)| cube.path(from, to)) {
        flows[cube.link_number(hop.switch.output(hop.output))] += 1;
    }
    Ok(flows.into_iter().max().unwrap_or(1))
}

pub(crate) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let (cycles, seeds) = if lab.quick { (3000, 1) } else { (20_000, 3) };
    let cube = Cube::new(PORTS).expect("128 is a power of two");
    let scenario = |pattern, load| {
        let traffic = Scenario::fabric(PORTS).set("traffic.pattern", pattern).set("traffic.load", load);
        traffic.set("traffic.cycles", cycles).set("traffic.drain", cycles / 4)
    };
    let scenarios = PATTERNS.iter().flat_map(|pattern| LOADS.map(|load| scenario(pattern, load).build()));
    let points = lab.points(&scenarios.collect::<Result<Vec<_>, _>>()?, seeds)?;

    let (mut table, mut curves, mut limits, mut evidence) =
        (Table::default(), Vec::new(), Vec::new(), Vec::new());
    for (pattern, points) in PATTERNS.into_iter().zip(points.chunks(LOADS.len())) {
        let bound = LINK_RATE / sharing(lab, pattern, cube)? as f64;
        for (load, point) in LOADS.into_iter().zip(points) {
            table.push(row![
                "pattern" => pattern,
                "load" => load,
                "accepted" => point.accepted().map(|accepted| accepted.mean),
                "latency_mean" => point.latency().map(|latency| latency.mean),
                "latency_ci95" => point.latency().and_then(|latency| latency.ci95),
                "saturated" => point.saturation(),
                "link_bound" => bound,
            ]);
        }
        let unsaturated = points.iter().take_while(|point| !point.is_saturated()).count();
        let mark = |(&x, point): (&f64, &Point)| {
            Some(Mark { x, y: point.latency()?, saturation: point.saturation() })
        };
        curves.push(Series::new(pattern, LOADS.iter().zip(points).take(unsaturated + 1).filter_map(mark)));
        let sustained = points.iter().rposition(|point| point.saturation() == Saturation::NotSaturated);
        let sustained = sustained.map_or(0.0, |place| LOADS[place]);
        limits.push((sustained, bound));
        let saturated = choices::listed(LOADS.get(unsaturated));
        evidence.push(format!("{pattern} {sustained} and {saturated} ({bound:.3})"));
    }

    let mut page = Page::new(
        "Traffic patterns on the inverted n-cube",
        format_args!("{PORTS} ports, FIFOs of 16, and steady messages of 12 packets for {cycles} cycles."),
    );
    page.claim(
        "No pattern is sustained beyond what its busiest link can carry",
        Verdict::of_cases(limits.iter().map(|(sustained, bound)| sustained <= bound)),
        format_args!(
            "The highest load that is sustained and the lowest that is saturated, with the bound: {}.",
            evidence.join(", ")
        ),
    );
    let chart = Chart::new(
        format_args!("Latency against load, on {PORTS} ports"),
        "offered load, packets per port per cycle",
        "mean latency, cycles",
    );
    page.figure(
        "latency",
        chart.log_y().fitting_the_sustained().with(curves),
        format_args!("Bars are 95% intervals. {}", Mark::KEY),
    );
    let bars = Bars::new("Load sustained", "packets per port per cycle", PATTERNS)
        .with("highest load tried that is sustained", limits.iter().map(|limit| limit.0))
        .with("bound of the busiest link", limits.iter().map(|limit| limit.1));
    page.figure("limits", bars, "A pattern stays below its bound if a blocked message holds up others.");

    let trials = Trials::run(&DEPTHS.map(|depth| Choice("fabric.fifo_depth", depth)), |choice| {
        let flooded = PATTERNS.iter().map(|pattern| choice.on(scenario(pattern, 1.0)).build());
        let points = lab.points(&flooded.collect::<Result<Vec<_>, _>>()?, seeds)?;
        let share =
            |(point, (_, bound)): (&Point, &(f64, f64))| point.accepted().unwrap_or_default().mean / bound;
        Ok(PATTERNS.into_iter().zip(points.iter().zip(&limits).map(share)).collect::<Vec<_>>())
    })?;
    choices::introduce(&mut page, "Figures are what is accepted of a load of 1, as a share of the bound.");
    let figures =
        |shares: &[(&str, f64)]| shares.iter().flat_map(|&(name, share)| row![name => share]).collect();
    trials.judge(&mut page, "Does uniform traffic stay well below its bound?", |shares| {
        (yes_or_no(shares[0].1 < 0.8), figures(&shares[..1]))
    });
    trials.judge(&mut page, "Which patterns reach their bound?", |shares| {
        let reaching = shares.iter().filter(|(_, share)| *share >= 1.0 - NEAR);
        (choices::listed(reaching.map(|(name, _)| name)), figures(shares))
    });
    page.heading("Results");
    page.table(&table);
    Ok((table, page))
}
